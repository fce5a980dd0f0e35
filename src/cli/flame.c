#include <errno.h>
#include <spawn.h>
#include <unistd.h>

#include "cli/invocation.h"
#include "output/formats.h"

struct flame {
	const char *path, *format;
	bool opens;
	struct output_options options;
};

// The path is absolute, so it cannot be taken for a flag, and no shell sees it.
static struct pm_error *open_in_browser(const char *path)
{
	AUTO_FREE char *absolute = realpath(path, NULL);
	if (!absolute)
		return error_system("%s", path);
	const char *browser = getenv("BROWSER");
	char *words[] = {(char *)(browser && *browser ? browser : "xdg-open"), absolute, NULL};
	pid_t child;
	errno = posix_spawnp(&child, words[0], NULL, NULL, words, environ);
	return errno ? error_system("cannot run %s to show %s", words[0], path) : NULL;
}

static struct pm_error *draw(struct invocation *invocation, const struct flame *flame)
{
	bool is_file = strcmp(flame->path, "-") != 0;
	const struct output_format *format = &html_output_format;
	struct pm_error *unknown = output_format_find(flame->format, flame->path, &format);
	if (unknown && flame->format)
		return unknown;
	if (unknown)
		format = &html_output_format;
	pm_error_free(unknown);
	if (format != &html_output_format && format != &svg_output_format)
		return error_new(PM_ERROR_ARGUMENT, "flame writes .html or .svg; export writes %s",
				 format->suffix);
	if (flame->opens && !is_file)
		return error_new(PM_ERROR_ARGUMENT, "--open needs a file to show, not -o -");
	TRY(invocation_take_inputs(invocation, false));
	TRY(invocation_convert(invocation, format, &flame->options, flame->path));
	if (is_file && isatty(STDERR_FILENO))
		console_say(&invocation->console, "wrote %s", flame->path);
	OWNED(pm_error_free)
	struct pm_error *unseen = flame->opens ? open_in_browser(flame->path) : NULL;
	if (unseen)
		note_warning(&invocation->job.notes, "%s", unseen->message);
	return NULL;
}

static int run(int argc, char **argv)
{
	struct flame flame = {"flame.html"};
	const struct flag flags[] = {
		{"output", 'o', "FILE", ".html (default: flame.html) or .svg",
		 .string = &flame.path},
		{"to", 0, "html|svg", "the format, where the name does not tell",
		 .string = &flame.format},
		{"title", 0, "TEXT", "the heading (default: the input's name)",
		 .string = &flame.options.title},
		{"open", 0, NULL, "show it in the browser", .on = &flame.opens},
		{0},
	};
	AUTO(invocation_deinit) struct invocation invocation = {0};
	int status = invocation_parse(&invocation, &flame_command, flags, argc, argv);
	if (status != STATUS_CONTINUE)
		return status;
	return console_finish(&invocation.console, draw(&invocation, &flame));
}

const struct command flame_command = {
	"flame",
	"[INPUT...]",
	"a flame graph, as one HTML page or an SVG",
	"  perf record --call-graph dwarf -- ./app && profmill flame --open\n"
	"  profmill flame perf.data --comm worker -o worker.svg\n",
	OPTIONS_ALL,
	run,
};
