#include "output/firefox/tables.h"

#include "output/call_tree.h"
#include "output/firefox/columns.h"
#include "output/firefox/libraries.h"

// The first that matches a frame's flags is its category. The profiler wants a grey one.
static const struct {
	const char *name, *colour;
	unsigned flags;
} categories[] = {
	{"Other", "grey", LABEL_MARKER},
	{"Inferred", "purple", LABEL_REPAIRED},
	{"Kernel", "orange", LABEL_KERNEL},
	{"JIT", "green", LABEL_JIT},
	{"User", "yellow", 0},
};

void firefox_write_categories(struct json *json)
{
	json_open(json, "categories", '[');
	for (size_t i = 0; i < ARRAY_SIZE(categories); i++) {
		json_open(json, NULL, '{');
		json_string(json, "name", categories[i].name);
		json_string(json, "color", categories[i].colour);
		json_literal(json, "subcategories", "[\"Other\"]");
		json_close(json, '}');
	}
	json_close(json, ']');
}

struct frame_row {
	int64_t address, depth, category, function, symbol, line;
};

struct function_row {
	int64_t name, resource, source;
};

struct symbol_row {
	int64_t library, address, name, size;
};

// A resource or a source file.
struct name_row {
	int64_t name, row;
};

struct tables {
	const struct workspace *workspace;
	const struct profile *profile;
	struct usage usage;
	struct string_table strings;
	VEC(struct frame_row) frames;
	VEC(struct function_row) functions;
	VEC(struct symbol_row) symbols;
	VEC(struct name_row) resources, sources;
	id_vec resource_of_module, first_frame_of_location;
	struct id_map function_rows, source_rows, symbol_rows;
};

static void tables_deinit(struct tables *tables)
{
	usage_deinit(&tables->usage);
	string_table_deinit(&tables->strings);
	vec_free(&tables->frames);
	vec_free(&tables->functions);
	vec_free(&tables->symbols);
	vec_free(&tables->resources);
	vec_free(&tables->sources);
	vec_free(&tables->resource_of_module);
	vec_free(&tables->first_frame_of_location);
	id_map_deinit(&tables->function_rows);
	id_map_deinit(&tables->source_rows);
	id_map_deinit(&tables->symbol_rows);
}

static uint32_t add_string(struct tables *tables, uint32_t string)
{
	return string_table_intern(&tables->strings, profile_text(tables->profile, string));
}

static struct pm_error *write_libraries(struct tables *tables, struct json *json)
{
	const struct profile *profile = tables->profile;
	TRY_ALLOC(vec_extend(&tables->resource_of_module, profile->modules.count, 0xff));
	json_open(json, "libs", '[');
	for (size_t id = NO_MODULE + 1; id < profile->modules.count; id++) {
		if (!tables->usage.modules.at[id].is_used)
			continue;
		library_write(json, profile, id, &tables->usage.modules.at[id]);
		uint32_t name = string_table_intern(&tables->strings,
						    text_of(profile->modules.at[id]->name));
		uint32_t row = tables->resource_of_module.at[id] = tables->resources.count;
		TRY_ALLOC(name != NO_ID &&
			  vec_push(&tables->resources, (struct name_row){name, row}));
	}
	json_close(json, ']');
	return NULL;
}

static struct pm_error *find_source(struct tables *tables, uint32_t file, int64_t *ret)
{
	*ret = id_map_get(&tables->source_rows, file);
	if (*ret != NO_ID)
		return NULL;
	uint32_t name = add_string(tables, file);
	*ret = tables->sources.count;
	TRY_ALLOC(name != NO_ID && vec_push(&tables->sources, (struct name_row){name}) &&
		  id_map_set(&tables->source_rows, file, *ret));
	return NULL;
}

// The call tree merges by function, and a function has one file: lines of others are left out.
static struct pm_error *place_frame(struct tables *tables, const struct frame *frame,
				    struct frame_row *row)
{
	const struct function *function = &tables->profile->functions.at[frame->function];
	row->function = id_map_get(&tables->function_rows, frame->function);
	if (row->function == NO_ID) {
		struct function_row added = {
			add_string(tables, function->name),
			(int32_t)tables->resource_of_module.at[function->module], NULL_CELL};
		row->function = tables->functions.count;
		TRY_ALLOC(added.name != NO_ID && vec_push(&tables->functions, added) &&
			  id_map_set(&tables->function_rows, frame->function, row->function));
	}
	if (frame->file == NO_ID)
		return NULL;
	int64_t source, *known = &tables->functions.at[row->function].source;
	TRY(find_source(tables, frame->file, &source));
	if (*known == NULL_CELL)
		*known = source;
	if (*known == source && frame->line)
		row->line = frame->line;
	return NULL;
}

static struct pm_error *find_symbol(struct tables *tables, uint32_t id, struct frame_row *row)
{
	const struct location *location = &tables->profile->locations.at[id];
	const struct naming *naming = &tables->profile->namings.at[id];
	uint64_t offset = frame_lookup_address(naming->symbol_offset, location->flags);
	if (naming->symbol == NO_ID || row->address < 0 || offset > (uint64_t)row->address)
		return NULL;
	struct symbol_row symbol = {tables->resource_of_module.at[location->module],
				    row->address - (int64_t)offset,
				    add_string(tables, naming->symbol),
				    naming->symbol_size ? naming->symbol_size : NULL_CELL};
	uint64_t key = id_pair(symbol.library, symbol.address);
	row->symbol = id_map_get(&tables->symbol_rows, key);
	if (row->symbol != NO_ID)
		return NULL;
	row->symbol = tables->symbols.count;
	TRY_ALLOC(symbol.name != NO_ID && vec_push(&tables->symbols, symbol) &&
		  id_map_set(&tables->symbol_rows, key, row->symbol));
	return NULL;
}

static struct pm_error *add_frames(struct tables *tables, uint32_t id)
{
	const struct profile *profile = tables->profile;
	struct frame_row row = {
		library_address(tables->workspace, &tables->usage, profile->locations.at[id]),
		.symbol = NULL_CELL};
	unsigned flags = label_flags_of(profile, id, 0);
	while (categories[row.category].flags && !(categories[row.category].flags & flags))
		row.category++;
	TRY(find_symbol(tables, id, &row));
	tables->first_frame_of_location.at[id] = tables->frames.count;
	for (; row.depth < profile->namings.at[id].frame_count; row.depth++) {
		row.line = NULL_CELL;
		TRY(place_frame(tables, &profile_frames(profile, id)[row.depth], &row));
		TRY_ALLOC(vec_push(&tables->frames, row));
	}
	return NULL;
}

static void write_stacks(const struct tables *tables, struct json *json, uint32_t *row_of_stack)
{
	const struct profile *profile = tables->profile;
	uint32_t rows = 0;
	json_open(json, "stackTable", '{');
	json_open(json, "prefix", '[');
	for (size_t id = 1; id < profile->stacks.count; id++) {
		struct stack stack = profile->stacks.at[id];
		if (!tables->usage.stacks.at[id])
			continue;
		row_of_stack[id] = row_of_stack[stack.caller];
		for (size_t i = profile->namings.at[stack.location].frame_count; i--;) {
			column_put_row(json, row_of_stack[id]);
			row_of_stack[id] = rows++;
		}
	}
	json_close(json, ']');
	json_open(json, "frame", '[');
	for (size_t id = 1; id < profile->stacks.count; id++) {
		uint32_t location = profile->stacks.at[id].location;
		for (size_t i = 0;
		     tables->usage.stacks.at[id] && i < profile->namings.at[location].frame_count;
		     i++)
			column_put_row(json, tables->first_frame_of_location.at[location] + i);
	}
	json_close(json, ']');
	columns_close(json, rows);
}

static void write_code_tables(const struct tables *tables, struct json *json)
{
	json_open(json, "frameTable", '{');
	COLUMN(json, "address", &tables->frames, address);
	COLUMN(json, "inlineDepth", &tables->frames, depth);
	COLUMN(json, "category", &tables->frames, category);
	column_repeat(json, "subcategory", "0", tables->frames.count);
	COLUMN(json, "func", &tables->frames, function);
	COLUMN(json, "nativeSymbol", &tables->frames, symbol);
	column_repeat(json, "innerWindowID", "0", tables->frames.count);
	COLUMN(json, "line", &tables->frames, line);
	column_repeat(json, "column", "null", tables->frames.count);
	columns_close(json, tables->frames.count);

	json_open(json, "funcTable", '{');
	COLUMN(json, "name", &tables->functions, name);
	column_repeat(json, "isJS", "false", tables->functions.count);
	column_repeat(json, "relevantForJS", "false", tables->functions.count);
	COLUMN(json, "resource", &tables->functions, resource);
	COLUMN(json, "source", &tables->functions, source);
	column_repeat(json, "lineNumber", "null", tables->functions.count);
	column_repeat(json, "columnNumber", "null", tables->functions.count);
	columns_close(json, tables->functions.count);

	json_open(json, "nativeSymbols", '{');
	COLUMN(json, "libIndex", &tables->symbols, library);
	COLUMN(json, "address", &tables->symbols, address);
	COLUMN(json, "name", &tables->symbols, name);
	COLUMN(json, "functionSize", &tables->symbols, size);
	columns_close(json, tables->symbols.count);
}

static void write_name_tables(const struct tables *tables, struct json *json)
{
	json_open(json, "resourceTable", '{');
	column_repeat(json, "type", "1", tables->resources.count);
	COLUMN(json, "lib", &tables->resources, row);
	COLUMN(json, "name", &tables->resources, name);
	column_repeat(json, "host", "null", tables->resources.count);
	columns_close(json, tables->resources.count);

	json_open(json, "sources", '{');
	COLUMN(json, "filename", &tables->sources, name);
	column_repeat(json, "uuid", "null", tables->sources.count);
	columns_close(json, tables->sources.count);

	json_open(json, "stringArray", '[');
	vec_each(text, &tables->strings.texts)
		json_text(json, NULL, *text);
	json_close(json, ']');
}

struct pm_error *firefox_write_tables(struct json *json, const struct summary *summary,
				      id_vec *row_of_stack)
{
	const struct profile *profile = &summary->workspace->profile;
	AUTO(tables_deinit) struct tables tables = {summary->workspace, profile};
	TRY(usage_find(&tables.usage, summary));
	TRY(write_libraries(&tables, json));
	TRY_ALLOC(vec_extend(&tables.first_frame_of_location, profile->locations.count, 0) &&
		  vec_extend(row_of_stack, profile->stacks.count, 0xff));
	for (size_t id = 0; id < profile->locations.count; id++) {
		if (tables.usage.locations.at[id])
			TRY(add_frames(&tables, id));
	}
	json_open(json, "shared", '{');
	write_stacks(&tables, json, row_of_stack->at);
	write_code_tables(&tables, json);
	write_name_tables(&tables, json);
	json_close(json, '}');
	return NULL;
}
