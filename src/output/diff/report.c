#include "output/diff/report.h"

#include <math.h>
#include <stdio.h>

#include "base/escape.h"
#include "base/json.h"

static uint64_t rounded(double value)
{
	return (uint64_t)MIN(fabs(value) + 0.5, 0x1p63);
}

struct amount diff_amount(const struct verdicts *verdicts, double value, bool is_change)
{
	struct amount amount, size = amount_of(rounded(value), verdicts->summary.unit);
	snprintf(amount.text, sizeof(amount.text), "%s%.30s",
		 !is_change || !rounded(value) ? ""
		 : value < 0		       ? "-"
					       : "+",
		 rounded(value) ? size.text : "0");
	return amount;
}

void diff_write_headline(const struct verdicts *verdicts, struct writer *out)
{
	const struct change *whole = &verdicts->whole;
	if (verdicts->comparison->normalizes) {
		write_format(out, "Shares are compared: each run is scaled to the base's %s.",
			     diff_amount(verdicts, whole->base, false).text);
		return;
	}
	write_format(out, "Overall: %s -> %s a run, %+.1f%% (%+.1f%% to %+.1f%%), %s.",
		     diff_amount(verdicts, whole->base, false).text,
		     diff_amount(verdicts, whole->new, false).text,
		     100 * whole->excess / whole->base,
		     100 * (whole->excess - whole->margin) / whole->base,
		     100 * (whole->excess + whole->margin) / whole->base,
		     !whole->is_significant ? "within noise"
		     : whole->excess > 0    ? "slower"
					    : "faster");
}

static void write_preamble(const struct verdicts *verdicts, const char *line_end,
			   struct writer *out)
{
	const struct noise_model *model = &verdicts->model;
	const size_t *runs = verdicts->comparison->run_count;
	double common = 100 * (model->common_ratio - 1);
	diff_write_headline(verdicts, out);
	write_string(out, line_end);
	if (model->is_common_significant)
		write_format(out,
			     "Everything %s alike by %.1f%%, as with another machine, load or "
			     "compiler flag. Changes below are beyond that.%s",
			     common > 0 ? "slowed" : "sped up", fabs(common), line_end);
	else if (fabs(common) >= 0.5)
		write_format(out,
			     "All code drifted by %+.1f%%, within noise. Changes below are beyond "
			     "that.%s",
			     common, line_end);
	if (model->own_freedom)
		write_format(out, "Noise is measured over %zu base and %zu new runs.%s",
			     runs[SIDE_BASE], runs[SIDE_NEW], line_end);
	else
		write_format(out,
			     "With one run a side, run-to-run noise is unknown: only sampling "
			     "error is allowed for.%s",
			     line_end);
	if (!verdicts->significant)
		write_format(out, "No function changed significantly.%s", line_end);
	write_char(out, '\n');
}

static const char *status_of(const struct verdict *verdict)
{
	return !verdict->total.base ? "new" : !verdict->total.new ? "vanished" : "both";
}

static const char *word_for(const struct verdict *verdict)
{
	const struct change *change =
		verdict->self.is_significant ? &verdict->self : &verdict->total;
	if (!verdict->total.base || !verdict->total.new)
		return change->is_significant ? status_of(verdict)
		       : verdict->total.base  ? "(vanished)"
					      : "(new)";
	return !change->is_significant ? "" : change->excess > 0 ? "slower" : "faster";
}

// In a code span nothing is markup, except that a bar still ends the cell.
static void write_markdown_name(struct writer *out, const char *name)
{
	AUTO(writer_deinit) struct writer printable = {0};
	write_printable(&printable, text_of(name));
	write_char(out, '`');
	for (const char *at = writer_text(&printable).at; *at; at++) {
		if (*at == '|' || *at == '`' || (*at == '\\' && at[1] == '|'))
			write_format(out, "\\x%02x", *at);
		else
			write_char(out, *at);
	}
	write_char(out, '`');
}

static void write_change(const struct verdicts *verdicts, const struct change *change,
			 const char *layout, struct writer *out)
{
	write_format(out, layout, diff_amount(verdicts, change->base, false).text,
		     diff_amount(verdicts, change->new, false).text,
		     diff_amount(verdicts, change->excess, true).text,
		     diff_amount(verdicts, change->margin, false).text);
}

static void write_row(const struct verdicts *verdicts, const struct verdict *verdict,
		      const struct report_options *options, struct writer *out)
{
	bool is_significant = verdict_is_significant(verdict);
	if (options->style == REPORT_MARKDOWN) {
		write_format(out, is_significant ? "| **%s** | " : "| %s | ", word_for(verdict));
		write_markdown_name(out, verdict->name);
		write_change(verdicts, &verdict->self, " | %s | %s | %s ± %s", out);
		write_change(verdicts, &verdict->total, " | %s | %s | %s ± %s", out);
		write_string(out, " |\n");
		return;
	}
	double excess = verdict->self.is_significant ? verdict->self.excess : verdict->total.excess;
	if (options->colour)
		write_string(out, !is_significant ? "\033[2m"
				  : excess > 0	  ? "\033[1;31m"
						  : "\033[1;34m");
	write_change(verdicts, &verdict->self, "%9s %9s %9s ±%-8s", out);
	write_change(verdicts, &verdict->total, " %9s %9s %9s ±%-8s", out);
	write_format(out, " %-10s ", word_for(verdict));
	write_printable(out, text_of(verdict->name));
	write_string(out, options->colour ? "\033[m\n" : "\n");
}

static void write_json_change(struct json *json, const char *key, const struct change *change)
{
	json_open(json, key, '{');
	json_real(json, "change", change->new - change->base);
	json_real(json, "excess", change->excess);
	json_real(json, "low", change->excess - change->margin);
	json_real(json, "high", change->excess + change->margin);
	json_bool(json, "significant", change->is_significant);
	json_close(json, '}');
}

static void write_json(const struct verdicts *verdicts, size_t rows, struct writer *out)
{
	struct json json = {out};
	json_open(&json, NULL, '{');
	json_string(&json, "event", verdicts->summary.event);
	json_string(&json, "unit", verdicts->summary.unit);
	json_bool(&json, "normalized", verdicts->comparison->normalizes);
	json_uint(&json, "base_runs", verdicts->comparison->run_count[SIDE_BASE]);
	json_uint(&json, "new_runs", verdicts->comparison->run_count[SIDE_NEW]);
	json_uint(&json, "base_weight", rounded(verdicts->whole.base));
	json_uint(&json, "new_weight", rounded(verdicts->whole.new));
	write_json_change(&json, "overall", &verdicts->whole);
	json_real(&json, "common_ratio", verdicts->model.common_ratio);
	json_bool(&json, "common_significant", verdicts->model.is_common_significant);
	json_open(&json, "rows", '[');
	for (const struct verdict *verdict = verdicts->functions.at; rows--; verdict++) {
		json_open(&json, NULL, '{');
		json_string(&json, "name", verdict->name);
		json_uint(&json, "base_self", rounded(verdict->self.base));
		json_uint(&json, "new_self", rounded(verdict->self.new));
		json_uint(&json, "base_total", rounded(verdict->total.base));
		json_uint(&json, "new_total", rounded(verdict->total.new));
		json_bool(&json, "significant", verdict_is_significant(verdict));
		json_string(&json, "status", status_of(verdict));
		write_json_change(&json, "self", &verdict->self);
		write_json_change(&json, "total", &verdict->total);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
}

struct pm_error *diff_write_table(const struct verdicts *verdicts,
				  const struct report_options *options, struct writer *out)
{
	size_t all = verdicts->functions.count,
	       rows = options->most_rows ? MIN(options->most_rows, all) : all;
	if (options->style == REPORT_JSON) {
		write_json(verdicts, rows, out);
		return NULL;
	}
	bool is_markdown = options->style == REPORT_MARKDOWN;
	write_preamble(verdicts, is_markdown ? "  \n" : "\n", out);
	write_string(out, is_markdown ? "| | function | self before | self after | change | total "
					"before | total after | change |\n"
					"|---|---|--:|--:|--:|--:|--:|--:|\n"
				      : "self base       new    change          total base       "
					"new    change                      function\n");
	for (size_t i = 0; i < rows; i++)
		write_row(verdicts, &verdicts->functions.at[i], options, out);
	if (rows < all)
		write_format(out, "%s(%zu more, %zu of them significant; -n 0 shows all)\n",
			     is_markdown ? "\n" : "", all - rows,
			     verdicts->significant - MIN(verdicts->significant, rows));
	return NULL;
}
