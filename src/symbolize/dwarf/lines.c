#include "symbolize/dwarf/lines.h"

#include <dwarf.h>
#include <limits.h>

struct program {
	struct line_table *table;
	const struct dwarf_unit *unit;
	const struct elf_file *elf;
	const char *root;
	string_vec directories;

	struct dwarf_format format;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	const uint8_t *operand_counts;

	struct line_row state;
	size_t first_row; // of the current sequence
	struct first_function at_zero;
	struct line_sequence best_at_zero;
};

static void program_deinit(struct program *program)
{
	vec_free(&program->directories);
}

static bool add_file(struct program *program, const char *name, uint64_t directory)
{
	struct source_file file = {program->root, NULL, name};
	if (directory < program->directories.count)
		file.directory = program->directories.at[directory];
	// Directory 0 is the root itself.
	if (!directory && file.directory)
		file.root = NULL;
	return vec_push(&program->table->files, file);
}

// Before version 5, both lists count from 1.
static bool read_old_lists(struct program *program, struct cursor *c)
{
	bool ok = vec_push(&program->directories, NULL) && add_file(program, NULL, 0);
	for (const char *name; ok && *(name = cursor_string(c));)
		ok = vec_push(&program->directories, name);
	for (const char *name; ok && *(name = cursor_string(c));) {
		ok = add_file(program, name, cursor_uleb(c));
		cursor_uleb(c); // time
		cursor_uleb(c); // size
	}
	return ok;
}

static bool read_list(struct program *program, struct cursor *c, bool of_files)
{
	uint8_t field_count = cursor_u8(c);
	struct cursor layout = *c;
	for (int i = 0; i < 2 * field_count; i++)
		cursor_uleb(c);
	for (uint64_t count = cursor_uleb(c); count && !c->overrun; count--) {
		struct cursor fields = layout;
		const uint8_t *start = c->at;
		const char *name = NULL;
		uint64_t directory = 0;
		for (int i = 0; i < field_count; i++) {
			uint64_t content = cursor_uleb(&fields), form = cursor_uleb(&fields);
			struct dwarf_value value = dwarf_read_value(c, form, program->format);
			if (content == DW_LNCT_path)
				name = dwarf_string(program->unit, value);
			else if (content == DW_LNCT_directory_index)
				directory = value.number;
		}
		if (c->at == start) // or the count alone would bound the loop
			cursor_fail(c);
		if (!(of_files ? add_file(program, name, directory)
			       : vec_push(&program->directories, name)))
			return false;
	}
	return true;
}

// Leaves C at the first opcode, or failed.
static bool read_header(struct program *program, struct cursor *c)
{
	program->format.version = cursor_u16(c);
	program->format.address_size = program->unit->format.address_size;
	cursor_skip(c, program->format.version >= 5 ? 2 : 0); // address and segment sizes
	struct cursor header = cursor_split(c, cursor_uint(c, program->format.offset_size));
	program->instruction_size = cursor_u8(&header);
	cursor_skip(&header, program->format.version >= 4 ? 2 : 1); // bundle size, is_stmt
	program->line_base = (int8_t)cursor_u8(&header);
	program->line_range = cursor_u8(&header);
	program->opcode_base = cursor_u8(&header);
	program->operand_counts = cursor_skip(&header, program->opcode_base - 1ull);
	bool ok = program->format.version < 5
			  ? read_old_lists(program, &header)
			  : read_list(program, &header, false) && read_list(program, &header, true);
	if (header.overrun || !program->line_range || program->format.version < 2 ||
	    program->format.version > 5)
		cursor_fail(c);
	return ok;
}

static void start_sequence(struct program *program)
{
	program->state = (struct line_row){0, 1, 1};
	program->first_row = program->table->rows.count;
}

static inline bool add_row(struct program *program)
{
	__auto_type rows = &program->table->rows;
	// Of the rows for one address, the last counts.
	if (rows->count > program->first_row && vec_last(rows).address == program->state.address)
		rows->count--;
	return vec_push(rows, program->state);
}

// How unlike the function at address 0 a sequence is that claims to start there.
static uint64_t distance_from_first(const struct program *program, struct line_sequence sequence)
{
	int64_t lines =
		(int64_t)program->table->rows.at[sequence.first_row].line - program->at_zero.line;
	uint64_t excess = sequence.end - program->at_zero.end;
	return (uint64_t)(excess != 0) << 63 | (uint64_t)llabs(lines) << 24 | MIN(excess, 0xffffff);
}

static bool end_sequence(struct program *program)
{
	struct line_table *table = program->table;
	struct line_sequence sequence = {0, program->state.address, program->first_row,
					 table->rows.count - program->first_row};
	sequence.start =
		sequence.row_count ? table->rows.at[sequence.first_row].address : UINT64_MAX;
	bool is_kept =
		sequence.start < sequence.end && elf_file_is_code(program->elf, sequence.start);
	if (is_kept && !sequence.start) {
		struct line_sequence *best = &program->best_at_zero;
		is_kept = program->at_zero.end && sequence.end >= program->at_zero.end &&
			  (!best->end || distance_from_first(program, sequence) <
						 distance_from_first(program, *best));
		*best = is_kept ? sequence : *best;
	} else if (is_kept && !vec_push(&table->sequences, sequence)) {
		return false;
	}
	if (!is_kept)
		table->rows.count = program->first_row;
	start_sequence(program);
	return true;
}

static bool run_extended(struct program *program, struct cursor *c)
{
	struct cursor operands = cursor_split(c, cursor_uleb(c));
	switch (cursor_u8(&operands)) {
	case DW_LNE_end_sequence:
		return end_sequence(program);
	case DW_LNE_set_address:
		program->state.address = cursor_uint(&operands, MIN(cursor_left(&operands), 8));
		return true;
	case DW_LNE_define_file: {
		const char *name = cursor_string(&operands);
		return add_file(program, name, cursor_uleb(&operands));
	}
	default:
		return true;
	}
}

static void advance(struct program *program, uint64_t instructions)
{
	program->state.address += instructions * program->instruction_size;
}

static inline bool run_opcode(struct program *program, uint8_t opcode, struct cursor *c)
{
	if (opcode >= program->opcode_base) {
		uint8_t special = opcode - program->opcode_base;
		advance(program, special / program->line_range);
		program->state.line += program->line_base + special % program->line_range;
		return add_row(program);
	}
	switch (opcode) {
	case 0:
		return run_extended(program, c);
	case DW_LNS_copy:
		return add_row(program);
	case DW_LNS_advance_pc:
		advance(program, cursor_uleb(c));
		break;
	case DW_LNS_advance_line:
		program->state.line += (uint32_t)cursor_sleb(c);
		break;
	case DW_LNS_set_file:
		program->state.file = cursor_uleb(c);
		break;
	case DW_LNS_const_add_pc:
		advance(program, (255 - program->opcode_base) / program->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		program->state.address += cursor_u16(c);
		break;
	default:
		for (int i = 0; i < program->operand_counts[opcode - 1]; i++)
			cursor_uleb(c);
	}
	return true;
}

struct pm_error *line_table_read(struct line_table *table, const struct dwarf_unit *unit,
				 const struct elf_file *elf, struct first_function at_zero)
{
	struct dwarf_file *file = unit->file;
	struct dwarf_entry root;
	dwarf_entry_at(unit, unit->root_offset, &root);
	if (!dwarf_entry_has(&root, FIELD_LINE_PROGRAM))
		return NULL;
	AUTO(program_deinit)
	struct program program = {table, unit, elf,
				  dwarf_entry_string(unit, &root, FIELD_DIRECTORY),
				  .at_zero = at_zero};
	uint64_t offset = dwarf_entry_number(&root, FIELD_LINE_PROGRAM);
	struct cursor all = cursor_over(bytes_from(file->sections[DEBUG_LINE], offset), file->swap);
	struct cursor c = dwarf_read_extent(&all, &program.format.offset_size);
	if (!dwarf_file_spend(file, cursor_left(&c)))
		return NULL;
	TRY_ALLOC(read_header(&program, &c));
	start_sequence(&program);
	while (cursor_left(&c))
		TRY_ALLOC(run_opcode(&program, cursor_u8(&c), &c));
	if (c.overrun)
		file->is_damaged = true;
	if (program.best_at_zero.end)
		TRY_ALLOC(vec_push(&table->sequences, program.best_at_zero));
	TRY_ALLOC(vec_sort_by_key(&table->sequences));
	return NULL;
}

const struct line_row *line_table_find(const struct line_table *table, uint64_t address)
{
	size_t count = vec_count_up_to(&table->sequences, address);
	if (!count || address >= table->sequences.at[count - 1].end)
		return NULL;
	const struct line_sequence *sequence = &table->sequences.at[count - 1];
	const struct line_row *rows = &table->rows.at[sequence->first_row];
	count = count_keys_up_to(rows, sequence->row_count, sizeof(*rows), address);
	return count ? &rows[count - 1] : NULL;
}

const struct source_file *line_table_file(const struct line_table *table, uint32_t number)
{
	return number < table->files.count && table->files.at[number].name
		       ? &table->files.at[number]
		       : NULL;
}

void line_table_deinit(struct line_table *table)
{
	vec_free(&table->files);
	vec_free(&table->rows);
	vec_free(&table->sequences);
}

// Firmware is often built on Windows.
static bool is_absolute(const char *path)
{
	return path[0] == '/' || (path[0] && path[1] == ':' && (path[2] == '/' || path[2] == '\\'));
}

void write_source_path(struct writer *out, const struct source_file *file)
{
	const char *parts[] = {file->root ?: "", file->directory ?: "", file->name};
	size_t first = ARRAY_SIZE(parts) - 1;
	while (first && !is_absolute(parts[first]))
		first--;
	for (size_t i = first; i < ARRAY_SIZE(parts); i++) {
		struct text part = text_in_field(parts[i], PATH_MAX);
		write_text(out, part);
		if (part.length && i + 1 < ARRAY_SIZE(parts) && !text_ends_with(part, "/"))
			write_char(out, '/');
	}
}
