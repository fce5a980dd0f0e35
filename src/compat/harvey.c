// Harvey's `profile`: a line for each record of a trace.
#include <elf.h>
#include <inttypes.h>

#include "base/arena.h"
#include "base/escape.h"
#include "compat/tools.h"
#include "object/elf_file.h"
#include "object/elf_symtab.h"
#include "source/harvey/reader.h"
#include "symbolize/range_map.h"

struct kernel_names {
	elf_symbol_vec symbols; // the candidates, the best last
	VEC(struct text) names; // printable
	struct range_map covering, preceding;
	bool has_short_addresses;
	struct arena storage;
};

static void kernel_names_deinit(struct kernel_names *names)
{
	vec_free(&names->symbols);
	vec_free(&names->names);
	range_map_deinit(&names->covering);
	range_map_deinit(&names->preceding);
	arena_deinit(&names->storage);
}

static uint64_t preference(const struct elf_symbol *symbol)
{
	return (symbol->type == STT_FUNC) << 2 | (symbol->binding == STB_GLOBAL) << 1 |
	       (symbol->binding == STB_WEAK);
}

static bool is_candidate(const struct elf_file *elf, const struct elf_symbol *symbol)
{
	return symbol->name[0] && (symbol->type == STT_FUNC || symbol->type == STT_NOTYPE) &&
	       symbol->section != SHN_UNDEF && symbol->section < elf->sections.count &&
	       elf->sections.at[symbol->section].flags & SHF_EXECINSTR;
}

// By value, then by preference, and the earliest in the table last.
static struct pm_error *rank_candidates(struct elf_file *elf, elf_symbol_vec *ret)
{
	AUTO_VEC elf_symbol_vec all = {0};
	AUTO_VEC VEC(struct keyed_id) order = {0};
	TRY(elf_file_read_symbols(elf, SHT_SYMTAB, &all));
	for (size_t i = all.count; i--;)
		TRY_ALLOC(!is_candidate(elf, &all.at[i]) ||
			  vec_push(&order, (struct keyed_id){preference(&all.at[i]), i}));
	TRY_ALLOC(vec_sort_by_key(&order));
	vec_each(entry, &order)
		entry->key = all.at[entry->id].value;
	TRY_ALLOC(vec_sort_by_key(&order));
	vec_each(entry, &order)
		TRY_ALLOC(vec_push(ret, all.at[entry->id]));
	return NULL;
}

static struct pm_error *kernel_names_read(struct kernel_names *names, struct elf_file *elf)
{
	AUTO_VEC id_range_vec covering = {0};
	AUTO_VEC id_range_vec preceding = {0};
	AUTO(writer_deinit) struct writer scratch = {0};
	TRY(rank_candidates(elf, &names->symbols));
	names->has_short_addresses =
		!names->symbols.count || vec_last(&names->symbols).value <= UINT32_MAX;
	vec_each(symbol, &names->symbols) {
		const struct elf_section *section = &elf->sections.at[symbol->section];
		struct id_range range = {MAX(symbol->value, section->address),
					 saturating_add(section->address, section->size),
					 names->names.count};
		TRY_ALLOC(vec_push(&preceding, range));
		range.end = MIN(range.end, saturating_add(symbol->value, symbol->size));
		scratch.size = 0;
		write_printable(&scratch, text_of(symbol->name));
		struct text name = {arena_text(&names->storage, writer_text(&scratch)),
				    scratch.size};
		TRY_ALLOC(name.at && !scratch.failure && vec_push(&covering, range) &&
			  vec_push(&names->names, name));
	}
	TRY_ALLOC(range_map_build(&names->covering, &covering) &&
		  range_map_build(&names->preceding, &preceding));
	return NULL;
}

static struct text look_up(const struct kernel_names *names, uint64_t address)
{
	uint32_t id = NO_ID;
	if (!names->has_short_addresses || address >> 63) {
		address &= names->has_short_addresses ? UINT32_MAX : UINT64_MAX;
		id = range_map_find(&names->covering, address);
		if (id == NO_ID)
			id = range_map_find(&names->preceding, address);
	}
	return id == NO_ID ? text_of("*** Not Found ***") : names->names.at[id];
}

static void write_line(struct writer *out, const struct kernel_names *names,
		       const struct harvey_record *record)
{
	write_string(out, "0x");
	write_hex(out, record->time);
	write_string(out, ": ");
	for (size_t i = 0; i < record->count; i++) {
		struct text name = look_up(names, record->addresses[i]);
		char *to = writer_reserve(out, name.length + 32);
		if (!to)
			return;
		to = put_hex(mempcpy(to, "[0x", 3), record->addresses[i], 0, ' ');
		to = mempcpy(mempcpy(to, ", ", 2), name.at, name.length);
		writer_commit(out, mempcpy(to, "] ", 2));
	}
	write_char(out, '\n');
}

struct pm_error *compat_harvey(const struct harvey_job *job, const struct notes *notes,
			       struct writer *out)
{
	OWNED(elf_file_close) struct elf_file *elf = NULL;
	OWNED(input_close) struct input *input = NULL;
	AUTO(kernel_names_deinit) struct kernel_names names = {0};
	TRY(elf_file_open(job->kernel, &elf));
	TRY(input_open(job->trace, notes, &input));
	TRY(kernel_names_read(&names, elf));
	if (!names.symbols.count)
		note_warning(notes, "%s: it has no symbols for code, so nothing will be found",
			     job->kernel);
	struct harvey_reader reader = {input};
	for (const struct harvey_record *record = &reader.record; !out->failure;) {
		bool found;
		TRY(harvey_reader_next(&reader, &found));
		if (!found)
			break;
		if (job->headers)
			write_format(job->headers, "%" PRIu64 ": {%u %u %u %u %u %u %" PRIu64 "}\n",
				     reader.records - 1, record->count, record->unused,
				     record->core, record->type, record->version, record->marker,
				     record->time);
		write_line(out, &names, record);
	}
	return NULL;
}
