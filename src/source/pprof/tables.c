#include "source/pprof/tables.h"

#include "base/bounds.h"
#include "source/named_module.h"
#include "symbolize/symbolizer.h"

struct pprof_numbers pprof_numbers_read(struct bytes message)
{
	struct pprof_numbers numbers = {0};
	struct cursor c = cursor_over(message, false);
	for (struct proto_field field; proto_next(&c, &field);) {
		if (field.number <= PPROF_LAST_FIELD)
			numbers.of[field.number] = field.value;
	}
	return numbers;
}

static bool add_row(struct pprof_table *table, struct bytes row)
{
	return id_map_set(&table->row_of_id, pprof_numbers_read(row).of[PPROF_ID],
			  table->rows.count) &&
	       vec_push(&table->rows, row);
}

static bool index_field(struct pprof_tables *tables, const struct proto_field *field)
{
	switch (field->type == WIRE_BYTES ? field->number : 0) {
	case PPROF_SAMPLE_TYPE:
		return vec_push(&tables->types, field->bytes);
	case PPROF_MAPPING:
		return add_row(&tables->mappings, field->bytes);
	case PPROF_LOCATION:
		tables->workspace->profile.origin.has_addresses |=
			pprof_numbers_read(field->bytes).of[LOCATION_ADDRESS] != 0;
		return add_row(&tables->locations, field->bytes);
	case PPROF_FUNCTION:
		return add_row(&tables->functions, field->bytes);
	case PPROF_STRING:
		return vec_push(&tables->strings, proto_text(field));
	case PPROF_PERIOD_TYPE:
		tables->period_type = field->bytes;
		return true;
	default:
		return true;
	}
}

struct pm_error *pprof_tables_index(struct pprof_tables *tables, const struct input *input)
{
	struct cursor c = cursor_over(input->window, false);
	tables->whole = (struct bytes){c.at, 0};
	for (struct proto_field field; proto_next(&c, &field);) {
		TRY_ALLOC(index_field(tables, &field));
		tables->whole.size = c.at - tables->whole.data;
	}
	if (c.overrun) {
		tables->workspace->profile.origin.is_truncated = true;
		note_warning(input->notes,
			     "%s: the field at byte %zu is cut short or damaged; reading what lies "
			     "before it",
			     input->name, tables->whole.size);
	}
	tables->top = pprof_numbers_read(tables->whole);
	TRY_ALLOC(vec_extend(&tables->location_of_row, tables->locations.rows.count, 0xff));
	return NULL;
}

void pprof_tables_deinit(struct pprof_tables *tables)
{
	struct pprof_table *all[] = {&tables->mappings, &tables->locations, &tables->functions};
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		vec_free(&all[i]->rows);
		id_map_deinit(&all[i]->row_of_id);
	}
	vec_free(&tables->strings);
	vec_free(&tables->types);
	vec_free(&tables->location_of_row);
	vec_free(&tables->frames);
}

struct text pprof_string(const struct pprof_tables *tables, uint64_t index)
{
	if (index >= tables->strings.count)
		return text_of("");
	struct text text = tables->strings.at[index];
	return (struct text){text.at, MIN(text.length, LIMIT_NAME_BYTES)};
}

static struct pprof_numbers find_row(struct pprof_tables *tables, const struct pprof_table *table,
				     uint64_t id)
{
	uint32_t row = id_map_get(&table->row_of_id, id);
	tables->dangling += id && row == NO_ID;
	return pprof_numbers_read(row == NO_ID ? (struct bytes){0} : table->rows.at[row]);
}

static struct build_id parse_build_id(struct text hex)
{
	struct build_id id = {0};
	for (; hex.length >= 2 && id.size < sizeof(id.bytes); hex = text_after(hex, 2)) {
		uint64_t byte;
		if (!text_to_hex((struct text){hex.at, 2}, &byte))
			return (struct build_id){0};
		id.bytes[id.size++] = byte;
	}
	return id;
}

static struct pm_error *place(struct pprof_tables *tables, struct pprof_numbers numbers,
			      struct location *ret)
{
	struct profile *profile = &tables->workspace->profile;
	struct pprof_numbers mapping =
		find_row(tables, &tables->mappings, numbers.of[LOCATION_MAPPING]);
	struct module module = {
		MODULE_FILE,
		.build_id = parse_build_id(pprof_string(tables, mapping.of[MAPPING_BUILD_ID])),
		.start = mapping.of[MAPPING_START],
		.size = mapping.of[MAPPING_LIMIT] - mapping.of[MAPPING_START],
		.file_offset = mapping.of[MAPPING_OFFSET]};
	*ret = (struct location){numbers.of[LOCATION_ADDRESS]};
	TRY_ID(ret->module = module_by_path(profile, pprof_string(tables, mapping.of[MAPPING_PATH]),
					    module));
	if (profile->modules.at[ret->module]->kind == MODULE_FILE)
		ret->address += module.file_offset - module.start;
	if (profile->modules.at[ret->module]->is_kernel)
		ret->flags = FRAME_KERNEL;
	return NULL;
}

static struct pm_error *add_frame(struct pprof_tables *tables, struct bytes message,
				  uint32_t module)
{
	struct workspace *workspace = tables->workspace;
	struct profile *profile = &workspace->profile;
	struct pprof_numbers line = pprof_numbers_read(message);
	struct pprof_numbers function =
		find_row(tables, &tables->functions, line.of[LINE_FUNCTION]);
	struct text name = pprof_string(tables, function.of[FUNCTION_NAME]);
	struct text mangled = pprof_string(tables, function.of[FUNCTION_SYSTEM_NAME]);
	struct text file = pprof_string(tables, function.of[FUNCTION_FILE]);
	struct frame frame = {profile_unnamed_function(profile, module), NO_ID};
	TRY_ID(frame.function);
	if (text_starts_with(mangled, "_Z") || text_starts_with(mangled, "_R") ||
	    (!name.length && mangled.length))
		frame.function = symbolizer_function(workspace->symbolizer, module, mangled);
	else if (name.length && !text_equal(name, profile_function_name(profile, frame.function)))
		frame.function = profile_function(
			profile, (struct function){profile_string(profile, name), NO_ID, module});
	if (file.length) {
		frame.line = line.of[LINE_NUMBER] <= UINT32_MAX ? line.of[LINE_NUMBER] : 0;
		TRY_ID(frame.file = profile_string(profile, file));
	}
	TRY_ALLOC(frame.function != NO_ID && vec_push(&tables->frames, frame));
	return NULL;
}

// Leaves the frames outermost first.
static struct pm_error *read_frames(struct pprof_tables *tables, struct bytes message,
				    uint32_t module)
{
	struct cursor c = cursor_over(message, false);
	tables->frames.count = 0;
	for (struct proto_field field; proto_next(&c, &field);) {
		if (field.number == LOCATION_LINE)
			TRY(add_frame(tables, field.bytes, module));
	}
	struct frame *frames = tables->frames.at;
	for (size_t i = 0, count = tables->frames.count; i < count / 2; i++) {
		struct frame inner = frames[i];
		frames[i] = frames[count - 1 - i];
		frames[count - 1 - i] = inner;
	}
	tables->frames.count = MIN(tables->frames.count,
				   tables->workspace->options.no_inline ? 1 : LIMIT_INLINE_DEPTH);
	return NULL;
}

static struct pm_error *add_location(struct pprof_tables *tables, struct bytes message,
				     uint32_t *ret)
{
	struct profile *profile = &tables->workspace->profile;
	struct location location;
	TRY(place(tables, pprof_numbers_read(message), &location));
	TRY(read_frames(tables, message, location.module));
	struct naming naming = {.frame_count = tables->frames.count, .symbol = NO_ID};
	if (naming.frame_count == 1 &&
	    text_is(profile_function_name(profile, tables->frames.at->function), MARKER_NAME)) {
		uint32_t cut = profile_cut_stack(profile);
		TRY_ID(cut);
		*ret = profile->stacks.at[cut].location;
		return NULL;
	}
	// A location without lines stays unnamed here, and is looked up in its file like any other.
	if (naming.frame_count) {
		struct text identity = {(const char *)tables->frames.at,
					naming.frame_count * sizeof(struct frame)};
		location.variant = profile_string(profile, identity);
		TRY_ID(location.variant++);
	}
	TRY_ID(*ret = profile_location(profile, location));
	TRY_ALLOC(!naming.frame_count || profile->namings.at[*ret].frame_count ||
		  profile_name_location(profile, *ret, naming, tables->frames.at));
	return NULL;
}

struct pm_error *pprof_location(struct pprof_tables *tables, uint64_t id, uint32_t *ret)
{
	uint32_t row = id_map_get(&tables->locations.row_of_id, id);
	if (row == NO_ID) {
		tables->dangling++;
		return add_location(tables, (struct bytes){0}, ret);
	}
	if (tables->location_of_row.at[row] == NO_ID)
		TRY(add_location(tables, tables->locations.rows.at[row],
				 &tables->location_of_row.at[row]));
	*ret = tables->location_of_row.at[row];
	return NULL;
}
