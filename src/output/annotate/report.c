// An annotation as text and as JSON.
#include "base/escape.h"
#include "base/json.h"
#include "output/amount.h"
#include "output/annotate/view.h"

static void write_row(const struct view_row *row, bool colour, struct writer *out)
{
	static const char *const colours[] = {"", "", "\033[33m", "\033[1;31m"};
	const char *style = !colour		       ? ""
			    : row->kind == VIEW_SOURCE ? "\033[36m"
						       : colours[row->heat];
	write_string(out, style);
	if (row->samples)
		write_format(out, "%6.2f%% %9s  ", row->share, amount_grouped(row->samples).text);
	else
		write_repeated(out, ' ', 19);
	write_repeated(out, ' ', row->kind == VIEW_INSTRUCTION ? 2 : 0);
	write_printable(out, text_of(row->place));
	write_string(out, row->text.length ? "  " : "");
	write_printable(out, row->text);
	if (row->inlined) {
		write_string(out, "  [");
		write_printable(out, text_of(row->inlined));
		write_string(out, ", inlined]");
	}
	write_string(out, *style ? "\033[m\n" : "\n");
}

static void write_heading(const struct annotation *annotation,
			  const struct annotated_function *function, struct writer *out)
{
	const struct profile *profile = &annotation->summary->workspace->profile;
	const struct function *named = &profile->functions.at[function->function];
	const char *excuse = view_excuse(annotation, function);
	write_string(out, annotation->options->colour ? "\033[1m" : "");
	write_printable(out, profile_text(profile, named->name));
	write_string(out, annotation->options->colour ? "\033[m in " : " in ");
	write_printable(out, text_of(profile->modules.at[named->module]->name));
	write_format(out, ": %s samples, %.2f%% of the profile\n",
		     amount_grouped(function->samples).text,
		     percent(function->weight, annotation->summary->weight));
	if (excuse)
		write_format(out, "%s\n", excuse);
	write_char(out, '\n');
}

struct pm_error *annotation_write_text(struct annotation *annotation, struct writer *out)
{
	AUTO_VEC view_row_vec rows = {0};
	vec_each(function, &annotation->functions) {
		TRY(view_build(annotation, function, &rows));
		write_heading(annotation, function, out);
		for (size_t i = 0, instructions; i < rows.count;) {
			if (i && rows.at[i - 1].kind == VIEW_HOT_LINE &&
			    rows.at[i].kind != VIEW_HOT_LINE)
				write_char(out, '\n');
			if (!rows.at[i].is_cold) {
				write_row(&rows.at[i++], annotation->options->colour, out);
				continue;
			}
			i += view_stretch(&rows, i, &instructions);
			write_format(out, "%21s... %zu instructions without samples\n", "",
				     instructions);
		}
		write_char(out, '\n');
	}
	if (annotation->left_out)
		write_format(out,
			     "%zu more functions have samples; name one, or use -n 0 for all.\n",
			     annotation->left_out);
	return NULL;
}

static void write_counts(struct json *json, uint64_t weight, uint64_t samples)
{
	json_uint(json, "self", weight);
	json_uint(json, "samples", samples);
}

static void write_line(struct json *json, struct line_count line)
{
	json_string(json, "file", line.file);
	json_optional_uint(json, "line", line.file, line.line);
}

static void write_function(const struct annotation *annotation,
			   const struct annotated_function *function, struct json *json)
{
	const struct profile *profile = &annotation->summary->workspace->profile;
	json_text(json, "name", profile_function_name(profile, function->function));
	json_string(json, "module",
		    profile->modules.at[profile->functions.at[function->function].module]->name);
	write_counts(json, function->weight, function->samples);
	json_open(json, "instructions", '[');
	vec_each(row, &function->rows) {
		json_open(json, NULL, '{');
		json_address(json, "address", row->address);
		json_string(json, "text", row->text ?: "");
		write_counts(json, row->weight, row->samples);
		write_line(json, line_count_at(profile, annotation_frame(annotation, row)));
		json_close(json, '}');
	}
	json_close(json, ']');
	json_open(json, "lines", '[');
	vec_each(line, &function->lines) {
		json_open(json, NULL, '{');
		write_line(json, *line);
		write_counts(json, line->weight, line->samples);
		json_close(json, '}');
	}
	json_close(json, ']');
}

struct pm_error *annotation_write_json(struct annotation *annotation, struct writer *out)
{
	struct json json = {out};
	json_open(&json, NULL, '{');
	json_uint(&json, "samples", annotation->summary->samples);
	json_uint(&json, "weight", annotation->summary->weight);
	json_string(&json, "unit", annotation->summary->unit);
	json_open(&json, "functions", '[');
	vec_each(function, &annotation->functions) {
		json_open(&json, NULL, '{');
		write_function(annotation, function, &json);
		json_close(&json, '}');
	}
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
	return NULL;
}
