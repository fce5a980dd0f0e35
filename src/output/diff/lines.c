#include <math.h>

#include "base/escape.h"
#include "base/json.h"
#include "output/annotate/source_texts.h"
#include "output/diff/matching.h"
#include "output/diff/report.h"
#include "output/ranking.h"

static struct pm_error *add_function(struct line_comparison *lines, struct comparison *comparison,
				     const struct summary *summary, const char *name)
{
	AUTO_VEC line_count_vec counts = {0};
	TRY(line_counts_of_function(summary, name, &counts));
	vec_each(count, &counts) {
		struct compared_line line = {*count, NULL, comparison->runs.count - 1};
		if (count->file) {
			TRY_ALLOC(line.path = profile_keep(&comparison->workspace.profile,
							   text_of(count->file)));
			line.place.file = text_base_name(text_of(line.path)).at;
		}
		TRY_ALLOC(vec_push(&lines->lines, line));
	}
	return NULL;
}

struct pm_error *line_comparison_add(struct line_comparison *lines, struct comparison *comparison,
				     const struct summary *summary, const char *function)
{
	const struct profile *profile = &summary->workspace->profile;
	AUTO_VEC byte_vec is_added = {0};
	TRY_ALLOC(vec_extend(&is_added, profile->strings.texts.count, 0));
	vec_each(candidate, &profile->functions) {
		struct text name = profile_text(profile, candidate->name);
		if (!is_added.at[candidate->name] &&
		    text_is(matching_name(name, &comparison->scratch), function))
			TRY(add_function(lines, comparison, summary, name.at));
		is_added.at[candidate->name] = true;
	}
	return NULL;
}

static int compare_lines(const void *left, const void *right)
{
	const struct compared_line *a = left, *b = right;
	return line_counts_compare(&a->place, &b->place) ?: COMPARE(a->run, b->run);
}

struct line_row {
	const struct compared_line *last; // of the new side, if that has the line
	double cost[SIDE_COUNT];
	struct text source;
};

static void write_text_row(const struct verdicts *verdicts, const struct line_row *row,
			   struct writer *out)
{
	write_format(out, "%9s %9s %9s  ", diff_amount(verdicts, row->cost[SIDE_BASE], false).text,
		     diff_amount(verdicts, row->cost[SIDE_NEW], false).text,
		     diff_amount(verdicts, row->cost[SIDE_NEW] - row->cost[SIDE_BASE], true).text);
	write_printable(out, text_of(row->last->place.file ?: "(no line information)"));
	if (row->last->path)
		write_format(out, ":%u  ", row->last->place.line);
	write_printable(out, row->source);
	write_char(out, '\n');
}

static void write_json_row(const struct line_row *row, struct json *json)
{
	json_open(json, NULL, '{');
	json_string(json, "file", row->last->path);
	json_optional_uint(json, "line", row->last->path, row->last->place.line);
	json_real(json, "base", round(row->cost[SIDE_BASE]));
	json_real(json, "new", round(row->cost[SIDE_NEW]));
	json_text(json, "text", row->source);
	json_close(json, '}');
}

static struct pm_error *write_rows(const struct verdicts *verdicts,
				   const struct line_comparison *lines,
				   const struct report_options *options, struct json *json)
{
	AUTO(source_texts_deinit) struct source_texts sources = {&options->source_maps};
	struct line_row row = {0};
	vec_each(line, &lines->lines) {
		row.cost[verdicts->comparison->runs.at[line->run].side] +=
			(double)line->place.weight * verdicts->model.factor[line->run];
		if (line < &vec_last(&lines->lines) &&
		    line_counts_compare(&line->place, &line[1].place) == 0)
			continue;
		const struct source_text *file = &(struct source_text){0};
		if (line->path)
			TRY(source_texts_get(&sources, line->path, &file));
		row.last = line;
		row.source = text_trim(source_text_line(file, line->place.line));
		if (options->style == REPORT_JSON)
			write_json_row(&row, json);
		else
			write_text_row(verdicts, &row, json->out);
		row = (struct line_row){0};
	}
	return NULL;
}

struct pm_error *diff_write_lines(const struct verdicts *verdicts, struct line_comparison *lines,
				  const struct report_options *options, struct writer *out)
{
	if (!lines->lines.count) {
		TRY(ranking_check_name(&verdicts->summary, options->function));
		return error_new(PM_ERROR_UNSUPPORTED, "%s has no self cost on either side",
				 options->function);
	}
	vec_sort(&lines->lines, compare_lines);
	struct json json = {out};
	const char *fence = options->style == REPORT_MARKDOWN ? "~~~~~~~~\n" : "";
	if (options->style != REPORT_JSON) {
		write_format(out, "%s     base       new    change  self cost of ", fence);
		write_printable(out, text_of(options->function));
		write_string(out, ", a run\n");
		TRY(write_rows(verdicts, lines, options, &json));
		write_string(out, fence);
		return NULL;
	}
	json_open(&json, NULL, '{');
	json_string(&json, "name", options->function);
	json_string(&json, "unit", verdicts->summary.unit);
	json_open(&json, "lines", '[');
	TRY(write_rows(verdicts, lines, options, &json));
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
	return NULL;
}
