#include "format/listing.h"

static bool take_address(struct text *line, uint64_t *ret)
{
	size_t digits = 0;
	*ret = 0;
	for (int value; digits < line->length && (value = hex_value(line->at[digits])) >= 0;
	     digits++)
		*ret = *ret << 4 | value;
	*line = text_after(*line, digits);
	return digits && digits <= 16;
}

// llvm-objdump puts a blank after the colon, and a tab only after the bytes.
static bool has_llvm_bytes(struct text rest)
{
	size_t at = 0;
	while (at < rest.length && (rest.at[at] == ' ' || hex_value(rest.at[at]) >= 0))
		at++;
	return at > 1 && at < rest.length && rest.at[0] == ' ' && rest.at[at - 1] == ' ' &&
	       rest.at[at] == '\t';
}

struct listing_line listing_line_parse(struct text line)
{
	struct listing_line parsed = {0};
	if (text_starts_with(line, "Disassembly of section "))
		return (struct listing_line){LISTING_SECTION};
	while (line.length && line.at[0] == ' ')
		line = text_after(line, 1);
	if (!take_address(&line, &parsed.address))
		return parsed;
	if (text_take_prefix(&line, ":")) {
		if (text_take_prefix(&line, "\t") || has_llvm_bytes(line))
			parsed.kind = LISTING_ADDRESS;
	} else if (text_take_prefix(&line, " <")) {
		line = text_trim(line);
		if (text_take_suffix(&line, ">:"))
			parsed.kind = LISTING_LABEL;
	}
	parsed.text = line;
	return parsed;
}

struct text listing_instruction(struct text text)
{
	struct text rest = text, bytes = text_take_until(&rest, '\t');
	// Without bytes, ARM's "add" is hex too, but no blank follows it.
	if (!text_ends_with(bytes, " ") && (rest.length || bytes.length < 2))
		return text_trim(text);
	for (struct text word; (word = text_take_word(&bytes)).length;) {
		uint64_t value;
		if (word.length % 2 || !text_to_hex(word, &value))
			return text_trim(text);
	}
	return text_trim(rest);
}

bool listing_function_step(struct listing_function *present, const struct listing_line *line,
			   struct listing_function *ended)
{
	if (line->kind == LISTING_ADDRESS && present->is_open && line->address >= present->low) {
		present->high = line->address;
		present->has_code = true;
	}
	if (line->kind != LISTING_LABEL && line->kind != LISTING_SECTION)
		return false;
	*ended = *present;
	*present = (struct listing_function){line->address, .is_open = line->kind == LISTING_LABEL};
	return ended->has_code;
}
