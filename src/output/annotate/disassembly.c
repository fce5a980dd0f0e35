// Fills in an annotation's instructions, from objdump or from one pass over a listing.
#include "base/lines.h"
#include "base/sort.h"
#include "format/listing.h"
#include "object/store.h"
#include "output/annotate/annotation.h"
#include "output/annotate/objdump.h"
#include "symbolize/symbolizer.h"

enum {
	// Ranges this close are disassembled in one run, since starting objdump costs more.
	BRIDGED_GAP = 16 << 10
};

static uint32_t module_of(const struct annotation *annotation,
			  const struct annotated_function *function)
{
	return annotation->summary->workspace->profile.functions.at[function->function].module;
}

// Tabs become blanks, so that the operands line up wherever the text goes.
static const char *keep_text(struct arena *storage, struct text text)
{
	struct text operands = text, mnemonic = text_take_word(&operands);
	operands = text_trim(operands);
	char *copy =
		arena_printf(storage, "%-*.*s%s%.*s", operands.length ? 6 : 0, TEXT_ARG(mnemonic),
			     operands.length ? " " : "", TEXT_ARG(operands));
	for (char *at = copy; at && (at = strchr(at, '\t'));)
		*at = ' ';
	return copy;
}

static struct pm_error *add_instruction(struct annotation *annotation,
					struct annotated_function *function,
					const struct code_range *range,
					const struct listing_line *line)
{
	struct profile *profile = &annotation->summary->workspace->profile;
	struct text text = listing_instruction(line->text);
	if (!text.length)
		return NULL;
	struct instruction_row row = {line->address, keep_text(&annotation->storage, text)};
	row.location =
		profile_location(profile, (struct location){line->address + range->shift,
							    module_of(annotation, function)});
	TRY_ALLOC(row.text && row.location != NO_ID && vec_push(&function->rows, row));
	return NULL;
}

// RANGES are near one another.
static struct pm_error *disassemble_ranges(struct annotation *annotation,
					   struct annotated_function *function,
					   const struct elf_file *elf,
					   const struct code_range *ranges, size_t count)
{
	OWNED(input_close) struct input *input = NULL;
	TRY(objdump_run(annotation->options->objdump, elf, ranges[0].start, ranges[count - 1].end,
			&annotation->summary->workspace->notes, &input));
	for (struct line_reader lines = {input};;) {
		struct text text;
		TRY(lines_next(&lines, &text));
		if (!text.at)
			return NULL;
		struct listing_line line = listing_line_parse(text);
		size_t before =
			line.kind == LISTING_ADDRESS
				? count_keys_up_to(ranges, count, sizeof(*ranges), line.address)
				: 0;
		// The last instruction of a range without a size may be cut in two.
		if (before &&
		    line.address < ranges[before - 1].end - (ranges[before - 1].is_sized ? 0 : 16))
			TRY(add_instruction(annotation, function, &ranges[before - 1], &line));
	}
}

static struct pm_error *disassemble_function(struct annotation *annotation,
					     struct annotated_function *function)
{
	const struct object *binary;
	TRY(object_store_binary(annotation->summary->workspace->objects,
				module_of(annotation, function), &binary));
	const struct code_range *ranges = function->ranges.at;
	for (size_t first = 0, end = 1; binary->elf && first < function->ranges.count;
	     first = end++) {
		while (end < function->ranges.count &&
		       ranges[end].start - ranges[end - 1].end < BRIDGED_GAP)
			end++;
		if (elf_file_is_code(binary->elf, ranges[first].start))
			TRY(disassemble_ranges(annotation, function, binary->elf, ranges + first,
					       end - first));
	}
	return NULL;
}

struct wanted_range {
	uint64_t start;
	struct annotated_function *function;
	const struct code_range *range;
};

typedef VEC(struct wanted_range) wanted_vec;

// A label must agree in address and name, so that another program's listing is never shown.
static struct pm_error *match_label(const struct annotation *annotation, const wanted_vec *wanted,
				    const struct listing_line *label,
				    const struct wanted_range **present)
{
	struct workspace *workspace = annotation->summary->workspace;
	if (*present && !((*present)->range->is_sized && label->address < (*present)->range->end &&
			  label->address > (*present)->start))
		*present = NULL;
	for (size_t i = vec_count_up_to(wanted, label->address);
	     i && wanted->at[i - 1].start == label->address; i--) {
		const struct annotated_function *function = wanted->at[i - 1].function;
		uint32_t named = symbolizer_function(workspace->symbolizer,
						     module_of(annotation, function), label->text);
		TRY_ID(named);
		if (named == function->function)
			*present = &wanted->at[i - 1];
	}
	return NULL;
}

static struct pm_error *read_listing(struct annotation *annotation)
{
	AUTO_VEC wanted_vec wanted = {0};
	vec_each(function, &annotation->functions) {
		vec_each(range, &function->ranges)
			TRY_ALLOC(vec_push(&wanted,
					   (struct wanted_range){range->start, function, range}));
	}
	TRY_ALLOC(vec_sort_by_key(&wanted));
	OWNED(input_close) struct input *input = NULL;
	TRY(input_open(annotation->options->listing, &annotation->summary->workspace->notes,
		       &input));
	const struct wanted_range *present = NULL;
	for (struct line_reader lines = {input};;) {
		struct text text;
		TRY(lines_next(&lines, &text));
		if (!text.at)
			return NULL;
		struct listing_line line = listing_line_parse(text);
		if (line.kind == LISTING_LABEL)
			TRY(match_label(annotation, &wanted, &line, &present));
		else if (line.kind == LISTING_SECTION)
			present = NULL;
		else if (line.kind == LISTING_ADDRESS && present &&
			 (!present->range->is_sized || line.address < present->range->end))
			TRY(add_instruction(annotation, present->function, present->range, &line));
	}
}

struct pm_error *annotation_disassemble(struct annotation *annotation)
{
	if (annotation->options->listing)
		return read_listing(annotation);
	vec_each(function, &annotation->functions)
		TRY(disassemble_function(annotation, function));
	return NULL;
}
