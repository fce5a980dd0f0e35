#include "output/annotate/annotation.h"

#include "base/sort.h"
#include "object/store.h"
#include "output/ranking.h"
#include "symbolize/symbolizer.h"

enum {
	// Code without a symbol is shown from each sampled address, which surely starts an
	// instruction.
	UNNAMED_REACH = 48,
	LARGEST_FUNCTION = 4 << 20,
};

static bool is_wanted(const struct annotation *annotation, uint32_t location)
{
	const struct profile *profile = &annotation->summary->workspace->profile;
	const struct naming *naming = &profile->namings.at[location];
	vec_each(name, &annotation->options->names) {
		for (size_t i = 0; i < naming->frame_count; i++) {
			if (text_is(profile_function_name(
					    profile, profile_frames(profile, location)[i].function),
				    *name))
				return true;
		}
		if (naming->symbol != NO_ID &&
		    text_is(profile_text(profile, naming->symbol), *name))
			return true;
	}
	return !annotation->options->names.count;
}

static int compare_functions(const void *left, const void *right)
{
	const struct annotated_function *a = left, *b = right;
	return COMPARE(b->weight, a->weight) ?: COMPARE(a->function, b->function);
}

static void function_deinit(struct annotated_function *function)
{
	vec_free(&function->ranges);
	vec_free(&function->rows);
	vec_free(&function->lines);
}

// Leaves a row for each sampled location, and only the functions to be shown.
static struct pm_error *choose_functions(struct annotation *annotation)
{
	const struct summary *summary = annotation->summary;
	const struct profile *profile = &summary->workspace->profile;
	AUTO_VEC VEC(struct instruction_row) of_location = {0};
	AUTO_VEC id_vec index_of_function = {0};
	TRY_ALLOC(vec_extend(&of_location, profile->locations.count, 0) &&
		  vec_extend(&index_of_function, profile->functions.count, 0xff));
	summary_each(entry, summary) {
		if (entry->stack == EMPTY_STACK)
			continue;
		struct instruction_row *row =
			&of_location.at[profile->stacks.at[entry->stack].location];
		row->weight = saturating_add(row->weight, summary_weight(summary, entry));
		row->samples = saturating_add(row->samples, entry->count);
	}
	for (size_t id = 0; id < of_location.count; id++) {
		uint32_t function = profile_frames(profile, id)->function,
			 *index = &index_of_function.at[function];
		if (*index == NO_ID &&
		    (of_location.at[id].samples || annotation->options->names.count) &&
		    !profile_is_marker(profile, id) && is_wanted(annotation, id)) {
			*index = annotation->functions.count;
			TRY_ALLOC(vec_push(&annotation->functions,
					   (struct annotated_function){function}));
		}
	}
	for (size_t id = 0; id < of_location.count; id++) {
		uint32_t index = index_of_function.at[profile_frames(profile, id)->function];
		if (index == NO_ID)
			continue;
		struct annotated_function *function = &annotation->functions.at[index];
		of_location.at[id].location = id;
		function->weight = saturating_add(function->weight, of_location.at[id].weight);
		function->samples = saturating_add(function->samples, of_location.at[id].samples);
		TRY_ALLOC(vec_push(&function->rows, of_location.at[id]));
	}
	vec_sort(&annotation->functions, compare_functions);
	for (; annotation->options->most && annotation->functions.count > annotation->options->most;
	     annotation->left_out++)
		function_deinit(&annotation->functions.at[--annotation->functions.count]);
	return NULL;
}

static struct pm_error *add_range(struct annotated_function *function, struct workspace *workspace,
				  struct instruction_row *row)
{
	const struct location *location = &workspace->profile.locations.at[row->location];
	const struct naming *naming = &workspace->profile.namings.at[row->location];
	const struct module *module = profile_module_of(&workspace->profile, row->location);
	const struct object *binary;
	TRY(object_store_binary(workspace->objects, location->module, &binary));
	if (!object_store_elf_address(workspace->objects, location->module, location->address,
				      &row->address))
		row->address =
			location->address - (module->kind == MODULE_IMAGE ? module->bias : 0);
	struct code_range range = {row->address, saturating_add(row->address, UNNAMED_REACH),
				   location->address - row->address};
	if (naming->symbol != NO_ID &&
	    naming->symbol_offset <= MIN(row->address, LARGEST_FUNCTION)) {
		range.start -= naming->symbol_offset;
		range.is_sized = naming->symbol_size && naming->symbol_size <= LARGEST_FUNCTION;
		if (range.is_sized)
			range.end = saturating_add(range.start, naming->symbol_size);
	} else if (!row->samples) {
		return NULL;
	}
	TRY_ALLOC(vec_push(&function->ranges, range));
	return NULL;
}

static struct pm_error *find_ranges(struct annotated_function *function,
				    struct workspace *workspace)
{
	size_t kept = 0;
	vec_each(row, &function->rows) {
		TRY(add_range(function, workspace, row));
		if (row->samples)
			function->rows.at[kept++] = *row;
	}
	function->rows.count = kept;
	TRY_ALLOC(vec_sort_by_key(&function->ranges));
	kept = 0;
	vec_each(range, &function->ranges) {
		struct code_range *last = kept ? &function->ranges.at[kept - 1] : NULL;
		if (last && range->start < last->end)
			last->end = MAX(last->end, range->end);
		else
			function->ranges.at[kept++] = *range;
	}
	function->ranges.count = kept;
	return NULL;
}

const struct frame *annotation_frame(const struct annotation *annotation,
				     const struct instruction_row *row)
{
	const struct profile *profile = &annotation->summary->workspace->profile;
	return &profile_frames(profile,
			       row->location)[profile->namings.at[row->location].frame_count - 1];
}

// The sampled rows came first, so the stable sort leaves each before its instruction.
static struct pm_error *merge_rows(struct annotated_function *function)
{
	TRY_ALLOC(vec_sort_by_key(&function->rows));
	size_t kept = 0;
	vec_each(row, &function->rows) {
		struct instruction_row *last = kept ? &function->rows.at[kept - 1] : NULL;
		function->has_code |= row->text != NULL;
		if (!last || last->address != row->address) {
			function->rows.at[kept++] = *row;
			continue;
		}
		last->text = last->text ?: row->text;
		last->weight = saturating_add(last->weight, row->weight);
		last->samples = saturating_add(last->samples, row->samples);
	}
	function->rows.count = kept;
	return NULL;
}

static int compare_by_weight(const void *left, const void *right)
{
	const struct line_count *a = left, *b = right;
	return COMPARE(b->weight, a->weight) ?: line_counts_compare(a, b);
}

static struct pm_error *count_lines(struct annotation *annotation,
				    struct annotated_function *function)
{
	struct workspace *workspace = annotation->summary->workspace;
	vec_each(row, &function->rows) {
		TRY(symbolize(workspace->symbolizer, row->location));
		struct line_count line =
			line_count_at(&workspace->profile, annotation_frame(annotation, row));
		line.weight = row->weight;
		line.samples = row->samples;
		TRY_ALLOC(!line.samples || !line.file || vec_push(&function->lines, line));
	}
	line_counts_merge(&function->lines);
	vec_sort(&function->lines, compare_by_weight);
	return NULL;
}

struct pm_error *annotation_build(struct annotation *annotation)
{
	struct workspace *workspace = annotation->summary->workspace;
	const struct origin *origin = &workspace->profile.origin;
	annotation->sources.maps = &annotation->options->source_maps;
	if (!origin->has_addresses)
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: annotate needs addresses, which this input lacks",
				 origin->name);
	vec_each(name, &annotation->options->names)
		TRY(ranking_check_name(annotation->summary, *name));
	TRY(choose_functions(annotation));
	vec_each(function, &annotation->functions)
		TRY(find_ranges(function, workspace));
	TRY(annotation_disassemble(annotation));
	vec_each(function, &annotation->functions) {
		TRY(merge_rows(function));
		TRY(count_lines(annotation, function));
	}
	return NULL;
}

void annotation_deinit(struct annotation *annotation)
{
	vec_each(function, &annotation->functions)
		function_deinit(function);
	vec_free(&annotation->functions);
	source_texts_deinit(&annotation->sources);
	arena_deinit(&annotation->storage);
}
