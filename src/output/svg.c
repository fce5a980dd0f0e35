// A flame graph as a picture. A browser can also zoom and search it.
#include <inttypes.h>

#include "base/escape.h"
#include "output/amount.h"
#include "output/formats.h"
#include "output/graphs.h"
#include "output/viewer.h"

enum {
	WIDTH = 1200,
	MARGIN = 10,
	ROW = 17,
	HEADER = 58,
	FOOTER = 28,
	TEXT_INSET = 3,
};

#define CHARACTER_WIDTH 7.2
// In pixels. The page keeps every frame; a picture that did would be huge and look the same.
#define NARROWEST_FRAME 0.1

struct picture {
	const struct summary *summary;
	const struct call_tree *tree;
	struct writer *out;
	const struct svg_painter *painter; // or NULL
	double scale;			   // pixels for each unit of weight
	size_t bottom;
};

// Colours follow the page: warm for user code, and a family each for kernel, inlined and JIT code.
static void write_fill(struct writer *out, const struct label *label)
{
	static const struct {
		unsigned flags;
		uint8_t from[3], to[3];
	} families[] = {
		{LABEL_MARKER, {244, 170, 170}, {244, 170, 170}},
		{LABEL_THREAD, {205, 212, 222}, {205, 212, 222}},
		{LABEL_UNNAMED, {222, 222, 222}, {206, 206, 206}},
		{LABEL_REPAIRED, {226, 200, 240}, {208, 180, 232}},
		{LABEL_KERNEL, {160, 200, 244}, {136, 176, 232}},
		{LABEL_JIT, {170, 222, 160}, {136, 204, 150}},
		{LABEL_INLINED, {255, 232, 178}, {252, 212, 170}},
		{0, {252, 200, 96}, {244, 140, 96}},
	};
	size_t family = 0;
	while (families[family].flags && !(families[family].flags & label->flags))
		family++;
	unsigned mix = hash_bytes(label->text.at, label->text.length, 0) & 0xff;
	write_char(out, '#');
	for (size_t i = 0; i < 3; i++)
		write_format(
			out, "%02x",
			(families[family].from[i] * (255 - mix) + families[family].to[i] * mix) /
				255);
}

static void write_fitted(struct writer *out, struct text name, double width)
{
	size_t room =
		width > 2 * TEXT_INSET ? (size_t)((width - 2 * TEXT_INSET) / CHARACTER_WIDTH) : 0;
	if (room < 3)
		return;
	if (printable_width(name) <= room) {
		write_markup(out, name);
		return;
	}
	struct text start = {name.at, 0};
	for (size_t used = 0;;) {
		struct text next = text_after(name, start.length);
		next.length = MAX(text_utf8_length(next), 1);
		used += printable_width(next);
		if (used > room - 2)
			break;
		start.length += next.length;
	}
	write_markup(out, start);
	write_string(out, "..");
}

static void write_figures(struct writer *out, const struct summary *summary,
			  const struct label *label, uint64_t weight)
{
	write_string(out, amount_of(weight, summary->unit).text);
	if (strcmp(summary->unit, "nanoseconds") != 0) {
		write_char(out, ' ');
		write_markup(out, text_of(summary->unit));
	}
	write_format(out, ", %.2f%%%s%s%s%s", percent(weight, summary->weight),
		     label->flags & LABEL_KERNEL ? ", kernel" : "",
		     label->flags & LABEL_INLINED ? ", inlined" : "",
		     label->flags & LABEL_JIT ? ", JIT" : "",
		     label->flags & LABEL_REPAIRED ? ", inferred" : "");
}

static void write_frame(const struct picture *picture, const struct label *label, uint64_t start,
			uint32_t node, size_t depth)
{
	const struct svg_painter *painter = picture->painter;
	struct writer *out = picture->out;
	uint64_t weight = picture->tree->total[node];
	double x = MARGIN + (double)start * picture->scale, width = (double)weight * picture->scale;
	size_t y = picture->bottom - (depth + 1) * ROW;
	write_format(out, "<g data-x=\"%" PRIu64 "\" data-w=\"%" PRIu64 "\" data-d=\"%zu\"><title>",
		     start, weight, depth);
	write_markup(out, label->text);
	write_string(out, " (");
	if (painter)
		painter->write_figures(painter, node, out);
	else
		write_figures(out, picture->summary, label, weight);
	write_string(out, ")</title>");
	write_format(out, "<rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" fill=\"", x, y,
		     width, ROW - 1);
	if (painter)
		painter->write_fill(painter, node, out);
	else
		write_fill(out, label);
	write_format(out, "\"/><text x=\"%.1f\" y=\"%zu\">", x + TEXT_INSET, y + ROW - 5);
	write_fitted(out, label->text, width);
	write_string(out, "</text></g>\n");
}

static void write_head(const struct picture *picture, const char *title)
{
	const struct summary *summary = picture->summary;
	struct writer *out = picture->out;
	size_t height = picture->bottom + FOOTER;
	write_format(out,
		     "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
		     "viewBox=\"0 0 %d %zu\" font-family=\"monospace\" font-size=\"12\">\n"
		     "<style>#frames g,.control{cursor:pointer}#frames g:hover rect{stroke:#000}"
		     "rect{rx:2px}.control{fill:#2458b3}</style>\n"
		     "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		     "<text x=\"%d\" y=\"24\" font-family=\"sans-serif\" font-size=\"17\" "
		     "font-weight=\"bold\">",
		     WIDTH, height, WIDTH, height, MARGIN);
	write_markup(out, text_of(title));
	write_format(out, "</text>\n<text x=\"%d\" y=\"43\" fill=\"#555\">", MARGIN);
	if (picture->painter)
		write_markup(out, text_of(picture->painter->subtitle));
	else
		write_format(out, "%s samples", amount_grouped(summary->samples).text);
	if (!picture->painter && strcmp(summary->event, "samples") != 0) {
		write_string(out, " of ");
		write_markup(out, text_of(summary->event));
	}
	write_format(out,
		     "</text>\n<text id=\"reset\" class=\"control\" x=\"%d\" y=\"24\" "
		     "text-anchor=\"end\" "
		     "visibility=\"hidden\">Reset zoom</text>\n"
		     "<text id=\"search\" class=\"control\" x=\"%d\" y=\"24\" "
		     "text-anchor=\"end\">Search</text>\n"
		     "<text id=\"status\" x=\"%d\" y=\"%zu\"> </text>\n",
		     WIDTH - 80, WIDTH - MARGIN, MARGIN, height - 9);
}

static bool is_drawn(const struct picture *picture, uint32_t node)
{
	return (double)picture->tree->total[node] * picture->scale >= NARROWEST_FRAME;
}

static struct pm_error *write_frames(const struct picture *picture, const visit_vec *visits)
{
	const struct call_tree *tree = picture->tree;
	AUTO_VEC u64_vec next_start = {0}; // by depth
	TRY_ALLOC(vec_extend(&next_start, 2, 0));
	write_string(picture->out, "<g id=\"frames\">\n");
	write_frame(picture, &(struct label){text_of("all"), NO_ID, LABEL_THREAD}, 0, 0, 0);
	vec_each(visit, visits) {
		uint64_t start = next_start.at[visit->depth], weight = tree->total[visit->node];
		next_start.at[visit->depth] += weight;
		next_start.count = visit->depth + 1;
		TRY_ALLOC(vec_push(&next_start, start + tree->self[visit->node]));
		if (is_drawn(picture, visit->node))
			write_frame(picture, &tree->labels.at[tree->nodes.at[visit->node].label],
				    start, visit->node, visit->depth);
	}
	write_string(picture->out, "</g>\n");
	return NULL;
}

struct pm_error *svg_write(const struct summary *summary, const struct call_tree *tree,
			   const char *title, const struct svg_painter *painter, struct writer *out)
{
	AUTO_VEC visit_vec visits = {0};
	TRY(call_tree_order(tree, summary->entry_count, ORDER_BY_NAME, &visits));
	struct picture picture = {summary, tree, out, painter,
				  (WIDTH - 2 * MARGIN) / (double)MAX(tree->total[0], 1)};
	size_t deepest = 0;
	vec_each(visit, &visits) {
		if (visit->depth > deepest && is_drawn(&picture, visit->node))
			deepest = visit->depth;
	}
	picture.bottom = HEADER + (deepest + 1) * ROW;
	write_head(&picture, title);
	TRY(write_frames(&picture, &visits));
	write_format(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", viewer_svg_script);
	return NULL;
}

static struct pm_error *svg_finish(struct output *output, const struct summary *summary)
{
	AUTO(call_tree_deinit) struct call_tree tree = {0};
	TRY(call_tree_build(&tree, summary, (struct call_tree_options){LABEL_BY_FUNCTION}));
	TRY(call_tree_add_up(&tree));
	return svg_write(summary, &tree,
			 output->options->title ?: summary->workspace->profile.origin.name, NULL,
			 output->out);
}

const struct output_format svg_output_format = {"svg", ".svg", .finish = svg_finish};
