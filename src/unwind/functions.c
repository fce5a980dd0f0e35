#include "unwind/functions.h"

#include <elf.h>

#include "base/sort.h"
#include "object/elf_symtab.h"
#include "unwind/rule.h"

// These have no unwind data, or data that does not say what they are.
static const struct runtime_function {
	const char *name;
	uint8_t flags;
	bool ends_threads;
} runtime_functions[] = {
	{"_start", RULE_STARTS_THREADS},
	{"_dl_start_user", RULE_STARTS_THREADS},
	{"clone", RULE_STARTS_THREADS},
	{"__clone", RULE_STARTS_THREADS},
	{"__clone3", RULE_STARTS_THREADS},
	{"__start_context", RULE_STARTS_THREADS, true},
	{"__startcontext", RULE_STARTS_THREADS, true},
	{"prvTaskExitError", RULE_STARTS_THREADS, true},
	{"runtime.goexit", RULE_STARTS_THREADS},
	{"runtime.mstart", RULE_STARTS_THREADS},
	{"runtime.rt0_go", RULE_STARTS_THREADS},
	{"runtime.clone", RULE_STARTS_THREADS},
	{"runtime.mcall", RULE_STARTS_THREADS},
	{"runtime.morestack", RULE_SWITCHES_STACKS},
	{"runtime.systemstack", RULE_SWITCHES_STACKS},
	{"runtime.asmcgocall", RULE_SWITCHES_STACKS},
};

static struct runtime_function role_of(const char *symbol)
{
	struct text name = text_in_field(symbol, 32);
	text_take_suffix(&name, ".abi0");
	for (size_t i = 0; i < ARRAY_SIZE(runtime_functions); i++) {
		if (text_is(name, runtime_functions[i].name))
			return runtime_functions[i];
	}
	return (struct runtime_function){0};
}

static struct pm_error *add_symbol(const struct elf_file *binary, const struct elf_symbol *symbol,
				   function_table *table)
{
	bool is_function = symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
	if (symbol->section == SHN_UNDEF || symbol->section == SHN_ABS ||
	    (!is_function && symbol->type != STT_NOTYPE))
		return NULL;
	struct runtime_function role = role_of(symbol->name);
	if (!is_function && symbol->binding == STB_LOCAL && !role.name)
		return NULL;
	bool is_thumb = binary->machine == EM_ARM && (symbol->value & 1);
	struct function_extent function = {symbol->value - is_thumb, symbol->size, is_thumb,
					   role.ends_threads, role.flags};
	if (is_function || elf_file_is_code(binary, function.start))
		TRY_ALLOC(vec_push(table, function));
	return NULL;
}

// Merges aliases, and drops labels inside functions. Assembly often gives no size, and then
// reaches to the next function.
static void settle(function_table *table)
{
	enum {
		LONGEST_UNSIZED = 1024
	};
	size_t kept = 0;
	vec_each(function, table) {
		struct function_extent *last = kept ? &table->at[kept - 1] : NULL;
		if (last && last->start == function->start) {
			last->size = MAX(last->size, function->size);
			last->is_thumb |= function->is_thumb;
			last->ends_threads |= function->ends_threads;
			last->rule_flags |= function->rule_flags;
		} else if (!last || function->size || function->start - last->start >= last->size) {
			table->at[kept++] = *function;
		}
	}
	table->count = kept;
	for (size_t i = 0; i < kept; i++) {
		uint64_t gap =
			i + 1 < kept ? table->at[i + 1].start - table->at[i].start : UINT64_MAX;
		if (!table->at[i].size)
			table->at[i].size = MIN(gap, LONGEST_UNSIZED);
	}
}

struct pm_error *function_table_read(struct elf_file *binary, struct elf_file *symbols,
				     function_table *ret)
{
	AUTO_VEC elf_symbol_vec found = {0};
	TRY(elf_file_read_symbols(symbols, SHT_SYMTAB, &found));
	if (!found.count)
		TRY(elf_file_read_symbols(binary, SHT_SYMTAB, &found));
	if (!found.count)
		TRY(elf_file_read_symbols(binary, SHT_DYNSYM, &found));
	vec_each(symbol, &found)
		TRY(add_symbol(binary, symbol, ret));
	TRY_ALLOC(vec_sort_by_key(ret));
	settle(ret);
	return NULL;
}

const struct function_extent *function_table_find(const function_table *table, uint64_t address)
{
	size_t count = vec_count_up_to(table, address);
	const struct function_extent *function = count ? &table->at[count - 1] : NULL;
	return function && address - function->start < function->size ? function : NULL;
}
