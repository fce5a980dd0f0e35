// An annotation as one HTML file. It has no script: cold stretches fold with <details>.
#include "base/escape.h"
#include "output/amount.h"
#include "output/annotate/view.h"

static const char head[] =
	"<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
	"'unsafe-inline'\">\n"
	"<meta name=\"viewport\" content=\"width=device-width\">\n<style>\n"
	":root{color-scheme:light dark}body{font:14px system-ui,sans-serif;margin:1.5em}\n"
	"h1{font-size:1.3em}h2{font-size:1.1em;margin:2em 0 .2em;overflow-wrap:anywhere}\n"
	"p{margin:.2em 0 .8em;opacity:.75}a{color:inherit}\n"
	".r,summary{font:12px/1.5 ui-monospace,monospace;white-space:pre;min-width:max-content}\n"
	".r i{display:inline-block;width:9ch;text-align:right;font-style:normal}\n"
	".r b{font-weight:400;opacity:.7;margin:0 2ch}.k2 b{margin-left:4ch}\n"
	".k1{color:#2f7fc1}.k0+:not(.k0){margin-top:1em}\n"
	".h1{background:#f0a0301a}.h2{background:#f0902845}.h3{background:#ea502470;font-weight:"
	"600}\n"
	"summary{margin-left:22ch;opacity:.6;cursor:pointer}\n</style>\n<title>";

static void write_row(const struct view_row *row, struct writer *out)
{
	write_format(out, "<div class=\"r k%d h%d\">", row->kind, row->heat);
	if (row->samples)
		write_format(out, "<i>%.2f%%</i><i>%s</i><b>", row->share,
			     amount_grouped(row->samples).text);
	else
		write_string(out, "<i></i><i></i><b>");
	write_markup(out, text_of(row->place));
	write_string(out, "</b>");
	write_markup(out, row->text);
	if (row->inlined) {
		write_string(out, "<b>");
		write_markup(out, text_of(row->inlined));
		write_string(out, ", inlined</b>");
	}
	write_string(out, "</div>\n");
}

static void write_rows(const view_row_vec *rows, struct writer *out)
{
	for (size_t i = 0, instructions; i < rows->count;) {
		bool is_cold = rows->at[i].is_cold;
		size_t end = i + view_stretch(rows, i, &instructions);
		if (is_cold)
			write_format(
				out,
				"<details><summary>%zu instructions without samples</summary>\n",
				instructions);
		for (; i < end; i++)
			write_row(&rows->at[i], out);
		write_string(out, is_cold ? "</details>\n" : "");
	}
}

static void write_contents(const struct annotation *annotation, struct writer *out)
{
	const struct summary *summary = annotation->summary;
	const struct profile *profile = &summary->workspace->profile;
	write_markup(out, text_of(profile->origin.name));
	write_string(out, "</title>\n<h1>");
	write_markup(out, text_of(profile->origin.name));
	write_format(out, "</h1>\n<p>%s samples</p>\n", amount_grouped(summary->samples).text);
	vec_each(function, &annotation->functions) {
		write_format(out,
			     "<div class=\"r\"><i>%.2f%%</i><i>%s</i><b></b><a href=\"#f%td\">",
			     percent(function->weight, summary->weight),
			     amount_grouped(function->samples).text,
			     function - annotation->functions.at);
		write_markup(out, profile_function_name(profile, function->function));
		write_string(out, "</a></div>\n");
	}
}

struct pm_error *annotation_write_page(struct annotation *annotation, struct writer *out)
{
	const struct profile *profile = &annotation->summary->workspace->profile;
	AUTO_VEC view_row_vec rows = {0};
	write_string(out, head);
	write_contents(annotation, out);
	vec_each(function, &annotation->functions) {
		TRY(view_build(annotation, function, &rows));
		write_format(out, "<h2 id=\"f%td\">", function - annotation->functions.at);
		write_markup(out, profile_function_name(profile, function->function));
		write_string(out, "</h2>\n<p>");
		write_markup(out,
			     text_of(profile->modules
					     .at[profile->functions.at[function->function].module]
					     ->name));
		write_format(out, ": %s samples, %.2f%% of the profile. %s</p>\n",
			     amount_grouped(function->samples).text,
			     percent(function->weight, annotation->summary->weight),
			     view_excuse(annotation, function) ?: "");
		write_rows(&rows, out);
	}
	write_string(out, "</html>\n");
	return NULL;
}
