#include "output/annotate/view.h"

#include <inttypes.h>

enum {
	HOT_LINES = 5,
	CONTEXT_ROWS = 3,
	SHORTEST_FOLD = 4,
	LONGEST_INSTRUCTION = 16,
};

static struct view_row weighed(enum view_row_kind kind, uint64_t weight, uint64_t samples,
			       const struct annotated_function *function)
{
	double share = percent(weight, function->weight);
	enum heat heat = share >= 10  ? HEAT_HOT
			 : share >= 2 ? HEAT_WARM
			 : samples    ? HEAT_SAMPLED
				      : HEAT_NONE;
	return (struct view_row){kind, false, heat, samples, share, .text = text_of("")};
}

static struct pm_error *add_source(struct annotation *annotation, struct view_row row,
				   struct line_count line, view_row_vec *rows)
{
	const struct source_text *file;
	TRY(source_texts_get(&annotation->sources, line.file, &file));
	row.text = text_trim(source_text_line(file, line.line));
	row.place = arena_printf(&annotation->storage, "%s:%u",
				 text_base_name(text_of(line.file)).at, line.line);
	TRY_ALLOC(row.place && vec_push(rows, row));
	return NULL;
}

static struct pm_error *find_cold(const struct annotated_function *function, byte_vec *is_cold)
{
	size_t count = function->rows.count;
	TRY_ALLOC(vec_extend(is_cold, count, 0));
	for (size_t start = 0, end; start < count; start = end + 1) {
		for (end = start; end < count && !function->rows.at[end].samples;)
			end++;
		size_t from = start ? start + CONTEXT_ROWS : 0,
		       to = end < count ? end - MIN(end, CONTEXT_ROWS) : end;
		if (from + SHORTEST_FOLD <= to)
			memset(is_cold->at + from, true, to - from);
	}
	return NULL;
}

static struct line_count line_of(const struct annotation *annotation,
				 const struct instruction_row *row)
{
	return line_count_at(&annotation->summary->workspace->profile,
			     annotation_frame(annotation, row));
}

struct pm_error *view_build(struct annotation *annotation,
			    const struct annotated_function *function, view_row_vec *ret)
{
	const struct profile *profile = &annotation->summary->workspace->profile;
	AUTO_VEC byte_vec is_cold = {0};
	TRY(find_cold(function, &is_cold));
	ret->count = 0;
	for (size_t i = 0; i < MIN(function->lines.count, HOT_LINES); i++) {
		struct line_count line = function->lines.at[i];
		TRY(add_source(annotation,
			       weighed(VIEW_HOT_LINE, line.weight, line.samples, function), line,
			       ret));
	}
	struct line_count last = {0};
	for (size_t i = 0; i < function->rows.count; i++) {
		const struct instruction_row *instruction = &function->rows.at[i];
		struct line_count line = line_of(annotation, instruction);
		bool cold = is_cold.at[i] && function->samples && !annotation->options->shows_all;
		if (i && function->has_code &&
		    instruction->address - instruction[-1].address > LONGEST_INSTRUCTION) {
			struct view_row gap = {VIEW_SOURCE, cold, .place = "...",
					       .text = text_of("")};
			TRY_ALLOC(vec_push(ret, gap));
		}
		if (line.file &&
		    (line_counts_compare(&line, &last) != 0 || (!cold && vec_last(ret).is_cold))) {
			uint32_t owner = annotation_frame(annotation, instruction)->function;
			struct view_row source = {VIEW_SOURCE, cold};
			source.inlined = owner == function->function
						 ? NULL
						 : profile_function_name(profile, owner).at;
			TRY(add_source(annotation, source, line, ret));
		}
		last = line;
		struct view_row row = weighed(VIEW_INSTRUCTION, instruction->weight,
					      instruction->samples, function);
		row.is_cold = cold;
		row.text = text_of(
			instruction->text ?: (function->has_code ? "(within an instruction)" : ""));
		row.place = arena_printf(&annotation->storage, "%" PRIx64, instruction->address);
		TRY_ALLOC(row.place && vec_push(ret, row));
	}
	return NULL;
}

size_t view_stretch(const view_row_vec *rows, size_t first, size_t *instructions)
{
	size_t end = first;
	for (*instructions = 0;
	     end < rows->count && rows->at[end].is_cold == rows->at[first].is_cold; end++)
		*instructions += rows->at[end].kind == VIEW_INSTRUCTION;
	return end - first;
}

const char *view_excuse(const struct annotation *annotation,
			const struct annotated_function *function)
{
	const struct profile *profile = &annotation->summary->workspace->profile;
	const struct module *module =
		profile->modules.at[profile->functions.at[function->function].module];
	if (function->has_code)
		return NULL;
	if (annotation->options->listing)
		return "The listing does not have this code.";
	if (module->kind == MODULE_JIT)
		return "JIT code is in no file, so there are only addresses.";
	return module->kind == MODULE_KERNEL ? "No vmlinux was found; --elf can name one."
					     : "Its binary was not found; --elf, --symfs or "
					       "--listing can supply the code.";
}
