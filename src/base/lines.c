#include "base/lines.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/bounds.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
	REJECTIONS_SHOWN = 10,
	FETCH_AHEAD = 2048,
	TERMINATOR_SEARCH = 64 << 10,
};

static char find_terminator(struct text head)
{
	head.length = MIN(head.length, TERMINATOR_SEARCH);
	const char *cr = memchr(head.at, '\r', head.length);
	bool lone_cr = cr && !memchr(head.at, '\n', head.length) && cr + 1 < text_end(head);
	return lone_cr ? '\r' : '\n';
}

// Joined files have a mark in the middle, and text converted twice ends in CR CR LF.
static struct text tidy(struct text line)
{
	text_take_prefix(&line, BYTE_ORDER_MARK);
	while (line.length && (line.at[line.length - 1] == '\r' || text_ends_with(line, "\x1a")))
		line.length--;
	return line;
}

struct text lines_take_from_head(struct text *head)
{
	return tidy(text_take_until(head, find_terminator(*head)));
}

// Finds the end of the line that the window starts with, but gives up soon after the limit.
static struct pm_error *measure_line(struct line_reader *lines, size_t *length)
{
	struct input *input = lines->input;
	for (size_t searched = 0;;) {
		const uint8_t *end = memchr(input->window.data + searched, lines->terminator,
					    input->window.size - searched);
		*length = end ? (size_t)(end - input->window.data) : input->window.size;
		if (end || input->ended || *length > LIMIT_LINE_BYTES)
			return NULL;
		searched = input->window.size;
		TRY(input_fill(input, searched + 1));
	}
}

static struct pm_error *skip_long_line(struct line_reader *lines, size_t length)
{
	struct input *input = lines->input;
	lines_reject(lines, "it is longer than the limit of %d MiB", LIMIT_LINE_BYTES >> 20);
	while (length && length == input->window.size) {
		input_advance(input, length);
		TRY(measure_line(lines, &length));
	}
	input_advance(input, MIN(length + 1, input->window.size));
	return NULL;
}

struct pm_error *lines_next(struct line_reader *lines, struct text *ret)
{
	struct input *input = lines->input;
	if (UNLIKELY(!lines->terminator)) {
		TRY(input_fill(input, TERMINATOR_SEARCH));
		lines->terminator = find_terminator(
			(struct text){(const char *)input->window.data, input->window.size});
	}
	input_release(input);
	// The CPU does not fetch ahead across the small pages of a mapped file.
	if (input->window.size > FETCH_AHEAD + 64) {
		__builtin_prefetch(input->window.data + FETCH_AHEAD);
		__builtin_prefetch(input->window.data + FETCH_AHEAD + 64);
	}
	for (size_t length;;) {
		TRY(measure_line(lines, &length));
		if (!input->window.size)
			break;
		lines->number++;
		if (UNLIKELY(length > LIMIT_LINE_BYTES)) {
			TRY(skip_long_line(lines, length));
			continue;
		}
		*ret = tidy((struct text){(const char *)input->window.data, length});
		lines->unterminated = length == input->window.size;
		input_advance(input, length + !lines->unterminated);
		return NULL;
	}
	if (lines->rejected > REJECTIONS_SHOWN)
		note_warning(input->notes, "%s: %" PRIu64 " lines were skipped in all", input->name,
			     lines->rejected);
	lines->rejected = MIN(lines->rejected, REJECTIONS_SHOWN);
	*ret = (struct text){0};
	return NULL;
}

void lines_reject(struct line_reader *lines, const char *format, ...)
{
	if (++lines->rejected > REJECTIONS_SHOWN)
		return;
	char cause[256];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	note_warning(lines->input->notes, "%s: line %" PRIu64 " skipped: %s", lines->input->name,
		     lines->number, cause);
}
