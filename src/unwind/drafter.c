#include "unwind/drafter.h"

#include <elf.h>

#include "unwind/code_reader.h"
#include "unwind/stubs.h"

enum {
	LONGEST_CALL = 7,
	LONGEST_ENTRY_CODE = 96,
	LONGEST_TRAP_HANDLER = 16 << 10,
	XTENSA_ENTRY = 0x36,
};

struct drafter {
	struct tables *tables;
	const struct arch *arch;
	uint64_t address;
	struct function_extent function; // of size 0 while unknown
	bool starts_bare; // it is entered without a frame, unlike a part split off another
	struct draft *draft;
};

static struct bytes function_bytes(const struct drafter *d)
{
	struct bytes rest = elf_file_bytes_at(d->tables->elf, d->function.start);
	return bytes_slice(rest, 0, MIN(rest.size, d->function.size));
}

static struct function_code function_code(const struct drafter *d)
{
	return (struct function_code){
		d->arch, d->function.is_thumb ? d->arch->decode_thumb : d->arch->decode,
		function_bytes(d)};
}

// Where instructions are aligned, a return address that was moved back is odd.
static bool may_be_mid_frame(const struct drafter *d)
{
	return d->arch->decode && d->address % 2 == 0;
}

static struct pm_error *find_symbol(struct drafter *d, const struct function_extent **ret)
{
	TRY(tables_load_functions(d->tables));
	*ret = function_table_find(&d->tables->functions, d->address);
	return NULL;
}

static bool draft_from_cfi(struct drafter *d, const struct cfi *cfi)
{
	struct fde fde;
	if (!cfi_find(cfi, d->address, &fde) ||
	    !cfi_draft(&cfi->section, &fde, d->arch, d->address, d->draft))
		return false;
	d->function.start = fde.start;
	d->function.size = fde.size;
	struct draft first;
	d->starts_bare = may_be_mid_frame(d) &&
			 cfi_draft(&cfi->section, &fde, d->arch, fde.start, &first) &&
			 first.cfa.source == d->arch->sp && !first.cfa.offset;
	return true;
}

static bool same_recovery(struct recovery a, struct recovery b)
{
	return a.how == b.how && a.source == b.source && a.offset == b.offset;
}

// clang before version 15 or so describes a prologue only at its end, and an epilogue never.
static struct pm_error *correct_cfi(struct drafter *d)
{
	struct draft *draft = d->draft, read;
	if (!may_be_mid_frame(d) || draft->kind == RULE_OUTERMOST || draft->flags ||
	    draft->return_column != d->arch->link)
		return NULL;
	if (d->arch->decode_thumb && d->arch->decode != d->arch->decode_thumb) {
		const struct function_extent *symbol;
		TRY(find_symbol(d, &symbol));
		if (!symbol)
			return NULL;
		d->function.is_thumb = symbol->is_thumb;
	}
	struct function_code code = function_code(d);
	size_t offset = d->address - d->function.start;
	if (read_epilogue(&code, offset, &read)) {
		if (!same_recovery(read.cfa, draft->cfa))
			*draft = read;
		return NULL;
	}
	enum code_place place = read_prologue(&code, offset, &read);
	bool lags = place == PLACE_PROLOGUE && draft->cfa.how == HOW_REGISTER &&
		    draft->cfa.source == d->arch->sp && read.cfa.source == d->arch->sp &&
		    read.cfa.offset > draft->cfa.offset;
	if (lags || (place == PLACE_EXIT && d->starts_bare))
		*draft = read;
	return NULL;
}

// On x86, the return address is on top at a function's first instruction and at a `ret`.
static bool is_without_frame(const struct drafter *d)
{
	struct bytes code = elf_file_bytes_at(d->tables->elf, d->address);
	return d->arch->link == NO_REGISTER && d->function.size &&
	       (d->address == d->function.start ||
		(d->address + 1 == d->function.start + d->function.size &&
		 bytes_start_with(code, "\xc3", 1)));
}

static enum code_place draft_from_code(struct drafter *d)
{
	if (is_without_frame(d)) {
		*d->draft = draft_at_entry(d->arch);
		return PLACE_EXIT;
	}
	if (!d->arch->decode || !d->function.size)
		return PLACE_UNKNOWN;
	struct function_code code = function_code(d);
	size_t offset = d->address - d->function.start;
	return may_be_mid_frame(d) && read_epilogue(&code, offset, d->draft)
		       ? PLACE_EXIT
		       : read_prologue(&code, offset, d->draft);
}

static bool draft_from_exidx(struct drafter *d)
{
	if (!exidx_draft(&d->tables->exidx, d->address, d->draft))
		return false;
	struct draft body = *d->draft;
	enum code_place place =
		may_be_mid_frame(d) && !body.flags ? draft_from_code(d) : PLACE_UNKNOWN;
	// A table that goes by a frame pointer warns of alloca, which the path that was read may
	// miss.
	bool has_frame = d->draft->registers[d->arch->link].how != HOW_SAME;
	if (place == PLACE_UNKNOWN ||
	    (place == PLACE_BODY && has_frame && body.cfa.source != d->arch->sp))
		*d->draft = body;
	return true;
}

// Old linkers give every library an entry point: the start of its .text.
static bool has_real_entry(const struct elf_file *elf)
{
	if (elf->type == ET_EXEC)
		return true;
	vec_each(segment, &elf->segments) {
		if (segment->type == PT_INTERP)
			return true;
	}
	const struct elf_section *text = elf_file_find_section(elf, ".text");
	return elf->entry && text && text->address != elf->entry;
}

static bool is_in_entry_function(const struct drafter *d)
{
	const struct tables *tables = d->tables;
	uint64_t entry = arch_code_address(d->arch, tables->elf->entry);
	bool is_near =
		d->function.size
			? entry - d->function.start < d->function.size
			: d->address - entry < LONGEST_ENTRY_CODE &&
				  !cfi_starts_between(&tables->eh_frame, entry, d->address) &&
				  !cfi_starts_between(&tables->debug_frame, entry, d->address);
	return is_near && has_real_entry(tables->elf);
}

static void draft_guess(struct drafter *d)
{
	*d->draft = (struct draft){.kind = RULE_GUESS, .cause = END_NO_UNWIND_INFO};
	if (d->arch->link == NO_REGISTER &&
	    x86_has_record(function_bytes(d), d->address - d->function.start))
		d->draft->flags = RULE_HAS_RECORD;
}

static void draft_window(struct drafter *d)
{
	struct bytes code = function_bytes(d);
	bool is_at_entry =
		d->address == d->function.start && code.size && *code.data == XTENSA_ENTRY;
	*d->draft = (struct draft){.kind = is_at_entry ? RULE_WINDOW_ENTRY : RULE_WINDOW};
}

static struct pm_error *draft_without_eh_frame(struct drafter *d, enum unwind_method method)
{
	struct tables *tables = d->tables;
	const struct function_extent *symbol;
	TRY(find_symbol(d, &symbol));
	if (symbol)
		d->function = *symbol;
	bool uses_tables = method == UNWIND_DWARF && !d->arch->has_register_windows;
	if (uses_tables)
		TRY(tables_load_debug_frame(tables));

	if (d->arch->has_register_windows)
		draft_window(d);
	else if (uses_tables && draft_from_cfi(d, &tables->debug_frame))
		TRY(correct_cfi(d));
	else if (!draft_plt_stub(d->arch, tables->elf, d->address, d->draft) &&
		 !(uses_tables && draft_from_exidx(d)) && draft_from_code(d) == PLACE_UNKNOWN)
		draft_guess(d);
	d->draft->flags |= d->function.rule_flags;
	// Every Go function that has a frame keeps a frame pointer.
	if (tables->is_go && d->draft->cfa.offset > d->arch->word_size)
		d->draft->flags |= RULE_HIDES_RECORD;

	// A return address may be planted at the very start of a function that ends a thread.
	symbol = function_table_find(&tables->functions, d->address + 1);
	if (symbol && symbol->start == d->address + 1 && symbol->ends_threads)
		d->draft->flags |= RULE_STARTS_THREADS;
	return NULL;
}

// A handler's CFI is that of any function, but it returns to where the trap came from.
static void note_trap_return(struct drafter *d)
{
	struct bytes code = function_bytes(d);
	for (size_t i = 0; i < d->arch->trap_return_count && code.size <= LONGEST_TRAP_HANDLER;
	     i++) {
		const struct trap_return *trap = &d->arch->trap_returns[i];
		const uint8_t *found =
			code.size ? memmem(code.data, code.size, trap->code, sizeof(trap->code))
				  : NULL;
		if (found && (found - code.data) % 2 == 0)
			d->draft->trap_pc = trap->pc;
	}
}

static void note_call(struct drafter *d)
{
	struct bytes before = {0};
	for (size_t size = LONGEST_CALL; size >= 2 && !before.data; size--)
		before = bytes_slice(elf_file_bytes_at(d->tables->elf, d->address + 1 - size), 0,
				     size);
	if (!before.data || !d->arch->ends_in_call)
		d->draft->flags |= RULE_CODE_UNSEEN;
	else if (d->arch->ends_in_call(before, &d->draft->call_distance))
		d->draft->flags |= RULE_AFTER_CALL;
	if (d->arch->link == NO_REGISTER) // only a link register is judged by it
		d->draft->call_distance = 0;
}

struct pm_error *draft_rule(struct tables *tables, const struct arch *arch,
			    enum unwind_method method, uint64_t address, struct draft *ret)
{
	struct drafter d = {tables, arch, address, .draft = ret};
	if (draft_signal_return(arch, tables->elf, address, ret))
		return NULL;
	if (method == UNWIND_DWARF && !arch->has_register_windows &&
	    draft_from_cfi(&d, &tables->eh_frame))
		TRY(correct_cfi(&d));
	else
		TRY(draft_without_eh_frame(&d, method));
	if (is_in_entry_function(&d))
		ret->kind = RULE_OUTERMOST;
	note_trap_return(&d);
	if (ret->kind != RULE_GUESS || elf_file_is_code(tables->elf, address))
		note_call(&d);
	return NULL;
}
