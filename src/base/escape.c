#include "base/escape.h"

enum context {
	CONTEXT_TERMINAL,
	CONTEXT_MARKUP,
	CONTEXT_JSON,
};

// The length of the printable character that TEXT starts with, or 0.
static size_t printable_length(struct text text)
{
	uint8_t first = text.at[0];
	if (first < 0x80)
		return first >= 0x20 && first != 0x7f;
	size_t length = text_utf8_length(text);
	bool is_c1_control = length == 2 && first == 0xc2 && (uint8_t)text.at[1] < 0xa0;
	bool is_noncharacter =
		length == 3 && text_starts_with(text, "\xef\xbf") && (uint8_t)text.at[2] >= 0xbe;
	return is_c1_control || is_noncharacter ? 0 : length;
}

static const char *replacement(char c, enum context context)
{
	bool json = context == CONTEXT_JSON;
	if (context == CONTEXT_TERMINAL)
		return NULL;
	switch (c) {
	case '<':
		return json ? "\\u003c" : "&lt;";
	case '>':
		return json ? NULL : "&gt;";
	case '&':
		return json ? NULL : "&amp;";
	case '"':
		return json ? "\\\"" : "&quot;";
	case '\'':
		return json ? NULL : "&#39;";
	case '\\':
		return json ? "\\\\" : NULL;
	default:
		return NULL;
	}
}

static inline void write_escaped(struct writer *writer, struct text text, enum context context)
{
	const char *unwritten = text.at;
	while (text.length) {
		size_t length = printable_length(text);
		const char *instead = replacement(text.at[0], context);
		if (!length || instead) {
			uint8_t byte = text.at[0];
			write_text(writer, text_between(unwritten, text.at));
			if (instead)
				write_string(writer, instead);
			else if (context != CONTEXT_JSON)
				write_format(writer, "\\x%02x", byte);
			else
				write_format(writer, byte < 0x80 ? "\\u%04x" : "\\\\x%02x", byte);
			length = 1;
			unwritten = text.at + 1;
		}
		text = text_after(text, length);
	}
	write_text(writer, text_between(unwritten, text.at));
}

void write_printable(struct writer *writer, struct text text)
{
	write_escaped(writer, text, CONTEXT_TERMINAL);
}

void write_markup(struct writer *writer, struct text text)
{
	write_escaped(writer, text, CONTEXT_MARKUP);
}

void write_json_text(struct writer *writer, struct text text)
{
	write_char(writer, '"');
	write_escaped(writer, text, CONTEXT_JSON);
	write_char(writer, '"');
}

// Takes a character off REST, and gives its width.
static size_t take_character(struct text *rest)
{
	size_t length = printable_length(*rest);
	*rest = text_after(*rest, MAX(length, 1));
	return length ? 1 : strlen("\\xNN");
}

size_t printable_width(struct text text)
{
	size_t width = 0;
	while (text.length)
		width += take_character(&text);
	return width;
}

// The end keeps the larger part, since that is where a qualified name has the function.
void write_printable_within(struct writer *writer, struct text text, size_t width)
{
	size_t left = printable_width(text), head = 0;
	struct text rest = text;
	if (left > width) {
		while (head < width / 3)
			head += take_character(&rest);
		write_printable(writer, text_between(text.at, rest.at));
		write_string(writer, "...");
		for (left -= head; left && head + strlen("...") + left > width;)
			left -= take_character(&rest);
	}
	write_printable(writer, rest);
}
