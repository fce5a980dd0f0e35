#include "symbolize/dwarf/debug_info.h"

#include "symbolize/dwarf/ranges.h"
#include "symbolize/dwarf/split.h"

struct code_unit {
	const struct elf_file *elf;
	struct dwarf_unit *linked;  // the unit in the module's own file, which has the lines
	struct dwarf_unit *entries; // the same, or its split unit; NULL until claimed
	struct scope_index scopes;
	struct line_table lines;
};

struct debug_info {
	const struct notes *notes;
	const struct elf_file *elf;
	struct dwarf_file file, supplement;
	struct split_dwarf split;
	// From the last to the first. Where units describe one piece of code, the linker kept the
	// first one's copy, and so that has the highest id.
	VEC(struct code_unit) units;
	struct range_map map;
	bool has_reported_damage, has_reported_split;
};

static struct pm_error *find_entries(struct debug_info *info, struct code_unit *unit)
{
	struct dwarf_entry root;
	unit->entries = unit->linked;
	dwarf_entry_at(unit->linked, unit->linked->root_offset, &root);
	const char *name = dwarf_entry_string(unit->linked, &root, FIELD_SPLIT_NAME);
	if (!name)
		return NULL;
	struct dwarf_unit *split;
	TRY(split_dwarf_find(&info->split, unit->linked,
			     dwarf_entry_string(unit->linked, &root, FIELD_DIRECTORY), name,
			     &split));
	unit->entries = split ?: unit->linked;
	if (!split && !info->has_reported_split)
		note_warning(info->notes,
			     "%s needs %s to name inlined functions, but that file is missing or "
			     "from another build",
			     info->elf->path, name);
	info->has_reported_split |= !split;
	return NULL;
}

static struct pm_error *index_unit(struct code_unit *unit, const struct symbol *at_zero)
{
	TRY(scope_index_build(&unit->scopes, unit->entries, unit->elf, at_zero));
	return line_table_read(&unit->lines, unit->linked, unit->elf, unit->scopes.at_zero);
}

struct pm_error *code_unit_index(struct code_unit *unit)
{
	return index_unit(unit, NULL);
}

// Assembly may have lines but no functions. Its claim to address 0 is believed if it has no rival.
static struct pm_error *accept_assembly_at_zero(struct code_unit *unit)
{
	line_table_deinit(&unit->lines);
	return line_table_read(&unit->lines, unit->linked, unit->elf, (struct first_function){1});
}

// Of the CLAIMANTS to address 0, adds the range of the one whose code is really there.
static struct pm_error *place_code_at_zero(struct debug_info *info, const id_vec *claimants,
					   const struct symbol *at_zero, id_range_vec *ranges)
{
	struct code_unit *owner = NULL, *assembly = NULL;
	size_t assembly_count = 0;
	for (size_t i = claimants->count; i-- && !owner;) {
		struct code_unit *unit = &info->units.at[claimants->at[i]];
		TRY(find_entries(info, unit));
		TRY(index_unit(unit, at_zero));
		owner = unit->scopes.at_zero.end ? unit : NULL;
		assembly = unit->scopes.has_functions ? assembly : unit;
		assembly_count += !unit->scopes.has_functions;
	}
	if (!owner && assembly_count == 1) {
		owner = assembly;
		TRY(accept_assembly_at_zero(owner));
	}
	if (!owner)
		return NULL;
	struct id_range range = {0, owner->scopes.at_zero.end, owner - info->units.at};
	if (owner->lines.sequences.count && !owner->lines.sequences.at[0].start)
		range.end = owner->lines.sequences.at[0].end;
	TRY_ALLOC(vec_push(ranges, range));
	return NULL;
}

struct unit_survey {
	id_range_vec ranges;
	id_vec claimants; // of address 0
	dwarf_range_vec unit_ranges;
};

static void unit_survey_deinit(struct unit_survey *survey)
{
	vec_free(&survey->ranges);
	vec_free(&survey->claimants);
	vec_free(&survey->unit_ranges);
}

static struct pm_error *survey_unit(struct debug_info *info, struct dwarf_unit *unit,
				    struct unit_survey *survey)
{
	struct dwarf_entry root;
	TRY(dwarf_unit_open(unit));
	dwarf_entry_at(unit, unit->root_offset, &root);
	TRY_ALLOC(dwarf_entry_ranges(unit, &root, &survey->unit_ranges));
	if (!survey->unit_ranges.count)
		return NULL;
	uint32_t id = info->units.count;
	TRY_ALLOC(vec_push(&info->units, (struct code_unit){info->elf, unit}));
	bool claims_zero = false;
	vec_each(range, &survey->unit_ranges) {
		claims_zero |= range->is_from_zero;
		if (!range->is_from_zero && elf_file_is_code(info->elf, range->start))
			TRY_ALLOC(vec_push(&survey->ranges,
					   (struct id_range){range->start, range->end, id}));
	}
	TRY_ALLOC(!claims_zero || vec_push(&survey->claimants, id));
	return NULL;
}

// .debug_aranges would be quicker to read, but clang writes none, and a link may have only some.
static struct pm_error *map_units(struct debug_info *info, const struct symbol *at_zero)
{
	AUTO(unit_survey_deinit) struct unit_survey survey = {0};
	for (size_t i = info->file.units.count; i--;)
		TRY(survey_unit(info, &info->file.units.at[i], &survey));
	if (at_zero)
		TRY(place_code_at_zero(info, &survey.claimants, at_zero, &survey.ranges));
	TRY_ALLOC(range_map_build(&info->map, &survey.ranges));
	return NULL;
}

struct pm_error *debug_info_open(struct workspace *workspace, struct debug_files files,
				 const struct symbol *at_zero, struct debug_info **ret)
{
	OWNED(debug_info_close) struct debug_info *info = calloc(1, sizeof(*info));
	TRY_ALLOC(info);
	info->notes = &workspace->notes;
	info->elf = files.elf;
	info->split.store = workspace->objects;
	info->split.module = files.module;
	if (files.supplement) {
		TRY(dwarf_file_map(&info->supplement, files.supplement, false));
		TRY(dwarf_file_list_units(&info->supplement));
		info->file.supplement = &info->supplement;
	}
	TRY(dwarf_file_map(&info->file, files.elf, false));
	TRY(dwarf_file_list_units(&info->file));
	TRY(map_units(info, at_zero));
	*ret = TAKE(info);
	return NULL;
}

void debug_info_close(struct debug_info *info)
{
	if (!info)
		return;
	vec_each(unit, &info->units) {
		scope_index_deinit(&unit->scopes);
		line_table_deinit(&unit->lines);
	}
	vec_free(&info->units);
	range_map_deinit(&info->map);
	split_dwarf_deinit(&info->split);
	dwarf_file_deinit(&info->file);
	dwarf_file_deinit(&info->supplement);
	free(info);
}

static struct code_unit *unit_at(const struct debug_info *info, uint64_t address)
{
	uint32_t id = range_map_find(&info->map, address);
	return id == NO_ID ? NULL : &info->units.at[id];
}

struct pm_error *debug_info_claim(struct debug_info *info, uint64_t address, struct code_unit **ret)
{
	struct code_unit *unit = unit_at(info, address);
	*ret = unit && !unit->entries ? unit : NULL;
	return *ret ? find_entries(info, unit) : NULL;
}

static struct pm_error *collect_frames(struct code_unit *unit, uint64_t address,
				       source_frame_vec *frames)
{
	const struct line_row *row = line_table_find(&unit->lines, address);
	uint32_t file = row ? row->file : NO_ID, line = row ? row->line : 0;
	uint32_t id = range_map_find(&unit->scopes.map, address);
	size_t count = id == NO_ID ? 1 : unit->scopes.scopes.at[id].depth + 1;
	TRY_ALLOC(vec_extend(frames, count, 0));
	for (size_t depth = count; depth--;) {
		frames->at[depth] =
			(struct source_frame){NULL, line_table_file(&unit->lines, file), line};
		if (id == NO_ID)
			break;
		const struct scope *scope = &unit->scopes.scopes.at[id];
		struct dwarf_function function;
		TRY(dwarf_describe_function(unit->entries, scope->entry_offset, &function));
		frames->at[depth].name = function.name && *function.name ? function.name : NULL;
		// Code inlined from a function that cannot be named counts as its caller's.
		if (depth && !frames->at[depth].name)
			frames->count = depth;
		file = scope->call_file;
		line = scope->call_line;
		id = scope->caller;
	}
	return NULL;
}

static void report_damage(struct debug_info *info, const struct code_unit *unit)
{
	bool is_damaged = info->file.is_damaged || info->supplement.is_damaged ||
			  (unit && unit->entries->file->is_damaged);
	if (is_damaged && !info->has_reported_damage)
		note_warning(info->notes,
			     "%s: the debug information is damaged, so some inlined functions and "
			     "lines are missing",
			     info->elf->path);
	info->has_reported_damage |= is_damaged;
}

struct pm_error *debug_info_frames(struct debug_info *info, uint64_t address, source_frame_vec *ret)
{
	struct code_unit *unit;
	TRY(debug_info_claim(info, address, &unit));
	if (unit)
		TRY(code_unit_index(unit));
	ret->count = 0;
	unit = unit_at(info, address);
	if (unit)
		TRY(collect_frames(unit, address, ret));
	report_damage(info, unit);
	return NULL;
}
