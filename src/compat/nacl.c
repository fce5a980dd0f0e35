// Native Client's process_oprofile_x86_64.py: the hottest functions, and a listing with counts.
#include <inttypes.h>

#include "base/escape.h"
#include "base/lines.h"
#include "base/sort.h"
#include "compat/nacl_counts.h"
#include "format/listing.h"
#include "symbolize/demangle.h"

enum {
	TABLE_ROWS = 30
};

struct row {
	struct text name;
	uint64_t count, low, high;
	bool is_host;
};

struct annotator {
	struct nacl_counts counts;
	byte_vec is_claimed; // by sandbox address: some function holds it
	VEC(struct row) rows;
	struct writer label;
	struct arena names;
};

static void annotator_deinit(struct annotator *annotator)
{
	nacl_counts_deinit(&annotator->counts);
	vec_free(&annotator->is_claimed);
	vec_free(&annotator->rows);
	writer_deinit(&annotator->label);
	arena_deinit(&annotator->names);
}

static struct pm_error *add_function(struct annotator *annotator, struct listing_function function)
{
	const struct address_count *sandbox = annotator->counts.sandbox.at;
	struct row row = {writer_text(&annotator->label), 0, function.low, function.high};
	// Stopping at a claimed address keeps overlapping functions from costing more than one
	// pass.
	for (size_t i = vec_count_up_to(&annotator->counts.sandbox, function.high);
	     i && sandbox[i - 1].address >= function.low && !annotator->is_claimed.at[i - 1]; i--) {
		row.count = saturating_add(row.count, sandbox[i - 1].count);
		annotator->is_claimed.at[i - 1] = true;
	}
	TRY_ALLOC(!row.count || (!annotator->label.failure &&
				 (row.name.at = arena_text(&annotator->names, row.name)) &&
				 vec_push(&annotator->rows, row)));
	return NULL;
}

static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static void write_line(const struct annotator *annotator, struct text text,
		       const struct listing_line *line, struct writer *out)
{
	while (text.length && is_space(text.at[0]))
		text = text_after(text, 1);
	while (text.length && is_space(text.at[text.length - 1]))
		text.length--;
	write_text(out, text);
	size_t count = line->kind == LISTING_ADDRESS
			       ? vec_count_up_to(&annotator->counts.sandbox, line->address)
			       : 0;
	if (count && annotator->counts.sandbox.at[count - 1].address == line->address) {
		write_string(out, "    #; EVENTS: ");
		write_decimal(out, annotator->counts.sandbox.at[count - 1].count);
	}
	write_char(out, '\n');
}

static struct pm_error *annotate(struct annotator *annotator, struct input *input,
				 struct writer *out)
{
	struct line_reader lines = {input};
	struct listing_function present = {0}, ended;
	for (;;) {
		struct text text;
		TRY(lines_next(&lines, &text));
		struct listing_line line =
			text.at ? listing_line_parse(text) : (struct listing_line){LISTING_SECTION};
		if (listing_function_step(&present, &line, &ended))
			TRY(add_function(annotator, ended));
		if (!text.at)
			return NULL;
		if (line.kind == LISTING_LABEL) {
			annotator->label.size = 0;
			write_text(&annotator->label, line.text);
		}
		write_line(annotator, text, &line, out);
	}
}

static void remark_on_strays(const struct annotator *annotator, const struct notes *notes)
{
	uint64_t samples = 0, first = 0;
	for (size_t i = annotator->counts.sandbox.count; i--;) {
		if (!annotator->is_claimed.at[i]) {
			samples = saturating_add(samples, annotator->counts.sandbox.at[i].count);
			first = annotator->counts.sandbox.at[i].address;
		}
	}
	if (samples)
		note_remark(notes,
			    "%" PRIu64
			    " sandbox samples lie in no function, the first at 0x%" PRIx64
			    " (below 0x20000 are the system call trampolines)",
			    samples, first);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	return COMPARE(b->count, a->count) ?: strcmp(a->name.at, b->name.at) ?: COMPARE(a->low, b->low);
}

static void write_table(const struct annotator *annotator, struct writer *out)
{
	const struct nacl_counts *counts = &annotator->counts;
	AUTO(writer_deinit) struct writer name = {0};
	double cumulative = 0;
	write_string(out, "============= Top 30 Functions ===============\n"
			  "EVENTS\t\tPCT\tCUM\tFUNC [LOW_VMA, UPPER_VMA]\n");
	for (size_t i = 0; i < MIN(annotator->rows.count, TABLE_ROWS); i++) {
		const struct row *row = &annotator->rows.at[i];
		double share = percent(row->count, counts->total);
		cumulative += share;
		write_format(out, "%" PRIu64 "\t\t%.2f\t%.2f\t", row->count, share, cumulative);
		name.size = 0;
		bool is_demangled =
			!row->is_host && write_demangled_in_full(&name, row->name) && !name.failure;
		write_printable(out, is_demangled ? writer_text(&name) : row->name);
		write_format(out, " [0x%" PRIx64 ", 0x%" PRIx64 "]\n", row->low, row->high);
	}
	write_format(out, "%" PRIu64 " samples filtered (%.2f%% of all samples)\n",
		     counts->filtered,
		     percent(counts->filtered, saturating_add(counts->filtered, counts->total)));
}

struct pm_error *compat_nacl(const struct nacl_job *job, const struct notes *notes,
			     struct writer *table, struct writer *listing)
{
	AUTO(annotator_deinit) struct annotator annotator = {0};
	OWNED(input_close) struct input *input = NULL;
	const struct nacl_counts *counts = &annotator.counts;
	TRY(nacl_counts_read(&annotator.counts, job, notes));
	TRY_ALLOC(vec_extend(&annotator.is_claimed, counts->sandbox.count, 0));
	TRY(input_open(job->listing, notes, &input));
	TRY(annotate(&annotator, input, listing));
	remark_on_strays(&annotator, notes);
	for (size_t id = 0; id < counts->hosts.count; id++) {
		struct row row = {counts->host_names.texts.at[id], counts->hosts.at[id].count,
				  .is_host = true};
		TRY_ALLOC(!row.count || vec_push(&annotator.rows, row));
	}
	vec_sort(&annotator.rows, compare_rows);
	write_table(&annotator, table);
	return NULL;
}
