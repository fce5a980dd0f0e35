#include "source/script/frames.h"

#include "base/bounds.h"
#include "source/named_module.h"
#include "source/script/grammar.h"
#include "symbolize/spelling.h"
#include "symbolize/symbolizer.h"

static struct pm_error *add_row(struct frame_lines *lines, struct script_frame frame)
{
	struct profile *profile = &lines->workspace->profile;
	struct frame_line row = {frame.address, frame.offset, NO_ID, .file = NO_ID,
				 .location = NO_ID};
	row.has_offset = frame.has_offset;
	row.has_module = frame.module.length;
	row.is_inlined = text_is(frame.module, "inlined");
	row.is_repaired = text_take_suffix(&frame.name, "_[r]");
	if (frame.name.length && !text_is(frame.name, UNKNOWN_NAME))
		TRY_ID(row.name = profile_string(profile, frame.name));
	if (!row.is_inlined)
		TRY_ID(row.module = module_by_path(profile, frame.module,
						   (struct module){MODULE_SUPPLIED}));
	TRY_ALLOC(vec_push(&lines->rows, row));
	return NULL;
}

struct pm_error *frame_lines_find(struct frame_lines *lines, struct text line, uint32_t *ret)
{
	uint32_t text = string_table_intern(&lines->texts, line);
	TRY_ID(text);
	if (UNLIKELY(text == lines->row_of_text.count)) {
		struct script_frame frame;
		bool is_frame = script_frame_parse(line, &frame);
		TRY_ALLOC(vec_push(&lines->row_of_text, is_frame ? lines->rows.count : NO_ID));
		if (is_frame)
			TRY(add_row(lines, frame));
	}
	*ret = lines->row_of_text.at[text];
	return NULL;
}

struct pm_error *frame_lines_add_source(struct frame_lines *lines, uint32_t row, struct text line,
					bool *ret)
{
	*ret = false;
	if (!text_take_prefix(&line, "  ") || !line.length || is_blank(line.at[0]))
		return NULL;
	bool is_inlined = text_take_suffix(&line, " (inlined)");
	const char *colon = memrchr(line.at, ':', line.length);
	uint64_t number = 0;
	*ret = colon ? text_to_decimal(text_between(colon + 1, text_end(line)), &number)
		     : text_ends_with(line, "]") || !memchr(line.at, ' ', line.length);
	if (!*ret)
		return NULL;
	lines->rows.at[row].is_inlined |= is_inlined;
	if (number && number <= UINT32_MAX) {
		lines->rows.at[row].line = number;
		TRY_ID(lines->rows.at[row].file = profile_string(&lines->workspace->profile,
								 text_between(line.at, colon)));
	}
	return NULL;
}

static uint32_t take_scratch(struct frame_lines *lines)
{
	struct text text = writer_text(&lines->scratch);
	lines->scratch.size = 0;
	return lines->scratch.failure ? NO_ID : profile_string(&lines->workspace->profile, text);
}

static struct pm_error *gather_frames(struct frame_lines *lines, const uint32_t *group,
				      size_t count, uint32_t module)
{
	struct workspace *workspace = lines->workspace;
	size_t first = workspace->options.no_inline ? count - 1 : 0;
	lines->frames.count = 0;
	for (size_t i = count; i-- > first;) {
		const struct frame_line *row = &lines->rows.at[group[i]];
		uint32_t function =
			row->name == NO_ID
				? profile_unnamed_function(&workspace->profile, module)
				: symbolizer_function(workspace->symbolizer, module,
						      profile_text(&workspace->profile, row->name));
		TRY_ALLOC(function != NO_ID &&
			  vec_push(&lines->frames, (struct frame){function, row->file, row->line}));
		write_format(&lines->scratch, "%u:%u:%u ", function, row->file, row->line);
	}
	return NULL;
}

// GROUP is a real function, last, and before it those inlined into it.
static struct pm_error *add_location(struct frame_lines *lines, const uint32_t *group, size_t count,
				     uint32_t *ret)
{
	struct profile *profile = &lines->workspace->profile;
	const struct frame_line *real = &lines->rows.at[group[count - 1]];
	const struct module *module = profile->modules.at[real->module];
	TRY(gather_frames(lines, group, count, real->module));
	write_hex(&lines->scratch, real->offset);
	struct location location = {real->address, real->module, take_scratch(lines)};
	TRY_ID(location.variant++);
	location.flags =
		(module->is_kernel ? FRAME_KERNEL : 0) | (real->is_repaired ? FRAME_REPAIRED : 0);
	TRY_ID(*ret = profile_location(profile, location));
	struct naming naming = {
		.frame_count = lines->frames.count, .symbol = NO_ID, .symbol_offset = real->offset};
	if (real->has_offset && real->name != NO_ID) {
		write_spelling(&lines->scratch, profile_text(profile, real->name),
			       SPELL_SYMBOL | (module->kind == MODULE_JIT ? SPELL_VERBATIM : 0));
		TRY_ID(naming.symbol = take_scratch(lines));
	}
	TRY_ALLOC(profile->namings.at[*ret].frame_count ||
		  profile_name_location(profile, *ret, naming, lines->frames.at));
	return NULL;
}

static struct pm_error *locate(struct frame_lines *lines, const uint32_t *group, size_t count,
			       uint32_t *ret)
{
	if (LIKELY(count == 1)) {
		uint32_t *known = &lines->rows.at[*group].location;
		if (UNLIKELY(*known == NO_ID))
			TRY(add_location(lines, group, 1, known));
		*ret = *known;
		return NULL;
	}
	uint64_t key = hash_bytes(group, count * sizeof(*group), 0);
	*ret = id_map_get(&lines->location_of_group, key);
	if (*ret != NO_ID)
		return NULL;
	TRY(add_location(lines, group, count, ret));
	TRY_ALLOC(id_map_set(&lines->location_of_group, key, *ret));
	return NULL;
}

// perf sometimes marks the real function as inlined too, so a group also ends with its address.
static size_t group_start(const struct frame_lines *lines, const uint32_t *rows, size_t end)
{
	uint64_t address = lines->rows.at[rows[end - 1]].address;
	size_t start = end - 1;
	while (start && end - start < LIMIT_INLINE_DEPTH &&
	       lines->rows.at[rows[start - 1]].is_inlined &&
	       lines->rows.at[rows[start - 1]].address == address)
		start--;
	return start;
}

struct pm_error *frame_lines_stack(struct frame_lines *lines, const id_vec *rows, bool is_cut,
				   uint32_t *ret)
{
	struct profile *profile = &lines->workspace->profile;
	uint32_t root = is_cut ? profile_cut_stack(profile) : EMPTY_STACK;
	TRY_ALLOC(root != NO_ID && stack_path_begin(&lines->path, profile, root, rows->count));
	for (size_t end = rows->count, start; end; end = start) {
		uint32_t location;
		start = group_start(lines, rows->at, end);
		TRY(locate(lines, rows->at + start, end - start, &location));
		stack_path_add(&lines->path, location);
	}
	stack_path_fetch_slots(&lines->path, profile);
	TRY_ID(*ret = stack_path_intern(&lines->path, profile));
	return NULL;
}

void frame_lines_deinit(struct frame_lines *lines)
{
	string_table_deinit(&lines->texts);
	vec_free(&lines->row_of_text);
	vec_free(&lines->rows);
	id_map_deinit(&lines->location_of_group);
	vec_free(&lines->frames);
	writer_deinit(&lines->scratch);
	vec_free(&lines->path.steps);
}
