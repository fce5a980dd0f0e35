#include "source/script/grammar.h"

// With the blanks before them. Where no time stands between two numbers, only these tell them
// apart.
enum {
	PERIOD_WIDTH = 10,
	ADDRESS_WIDTH = 16,
	LONGEST_ESCAPED_COMM = 256,
};

struct words {
	struct text word, rest;
	size_t width; // of the word and the blanks before it
};

static void advance(struct words *words)
{
	const char *start = words->rest.at;
	words->word = text_take_word(&words->rest);
	words->width = words->rest.at - start;
}

static bool parse_id(struct text text, int32_t *ret)
{
	uint64_t value;
	bool is_negative = text_take_prefix(&text, "-");
	if (!text_to_decimal(text, &value) || value > INT32_MAX)
		return false;
	*ret = is_negative ? -1 : (int32_t)value;
	return true;
}

static bool parse_ids(const struct words *words, struct script_header *header)
{
	struct text tid = words->word, pid = text_take_until(&tid, '/');
	if (pid.length < words->word.length)
		return parse_id(pid, &header->pid) && parse_id(tid, &header->tid);
	return (words->width <= PERIOD_WIDTH || memchr(words->rest.at, '.', words->rest.length)) &&
	       parse_id(pid, &header->tid);
}

static bool parse_cpu(struct text word, int32_t *ret)
{
	return text_take_prefix(&word, "[") && text_take_suffix(&word, "]") && parse_id(word, ret);
}

static bool parse_time(struct text word, uint64_t *ret)
{
	return text_take_suffix(&word, ":") && memchr(word.at, '.', word.length) &&
	       text_to_time(word, ret);
}

static bool is_event(struct text word)
{
	uint64_t time;
	return word.length > 1 && text_ends_with(word, ":") && !parse_time(word, &time);
}

static bool is_period(const struct words *words, unsigned fields, uint64_t *ret)
{
	struct text rest = words->rest;
	if (!text_to_decimal(words->word, ret))
		return false;
	if (fields & SCRIPT_TIME && is_event(text_take_word(&rest)))
		return true;
	return words->width >= PERIOD_WIDTH && words->width < ADDRESS_WIDTH;
}

// A tracepoint's own text comes first, so the frame starts at the last address in full width.
static bool find_frame(struct words words, bool has_event, struct text *ret)
{
	const char *end = text_end(words.rest), *found = NULL;
	for (bool is_first = true; words.word.length; advance(&words), is_first = false) {
		uint64_t address;
		bool is_likely =
			words.width >= ADDRESS_WIDTH || (is_first && has_event && end[-1] == ')');
		if (is_likely && text_to_hex(words.word, &address))
			found = words.word.at;
		if (!has_event && !found)
			break;
	}
	if (found)
		*ret = text_between(found, end);
	return found;
}

static void accept(struct words *words, struct script_header *header, unsigned field, bool matches)
{
	if (!matches)
		return;
	header->fields |= field;
	advance(words);
}

static struct script_header parse_fields(struct words words)
{
	struct script_header header = {.pid = -1, .tid = -1, .cpu = -1, .event = text_of("")};
	accept(&words, &header, SCRIPT_TID, parse_ids(&words, &header));
	accept(&words, &header, SCRIPT_CPU, parse_cpu(words.word, &header.cpu));
	accept(&words, &header, SCRIPT_TIME, parse_time(words.word, &header.time));
	accept(&words, &header, SCRIPT_PERIOD, is_period(&words, header.fields, &header.period));
	if (is_event(words.word))
		header.event = (struct text){words.word.at, words.word.length - 1};
	accept(&words, &header, SCRIPT_EVENT, header.event.length);
	header.rest = text_between(words.word.at, text_end(words.rest));
	if (find_frame(words, header.event.length, &header.rest))
		header.fields |= SCRIPT_FRAME;
	else if (header.rest.length && !(header.fields & SCRIPT_TIME) && !header.event.length)
		header.fields = 0;
	return header;
}

bool script_header_parse(struct text line, struct script_header *ret)
{
	while (line.length && is_blank(line.at[line.length - 1]))
		line.length--;
	*ret = (struct script_header){0};
	struct words words = {.rest = line};
	for (int best = 0;;) {
		struct text comm = text_trim(text_between(line.at, words.rest.at));
		advance(&words);
		if (!words.word.length || comm.length > LONGEST_ESCAPED_COMM ||
		    (best > 2 && comm.length > LONGEST_COMM && !text_find(comm, "\\x")))
			return best;
		struct script_header header = parse_fields(words);
		int score = __builtin_popcount(header.fields);
		bool is_later_copy = header.fields == ret->fields && comm.length <= LONGEST_COMM;
		if (score > best || (score && is_later_copy)) {
			best = score;
			*ret = header;
			ret->comm = comm;
		}
	}
}

// The path may hold blanks and brackets itself, as in "(/opt/my app (x86)/lib.so (deleted))".
static struct text take_module(struct text *line)
{
	if (!text_ends_with(*line, ")"))
		return text_of("");
	const char *open = text_find(*line, " (/");
	for (size_t at = line->length, depth = 0; !open && at > 1; at--) {
		depth += (line->at[at - 1] == ')') - (line->at[at - 1] == '(');
		if (!depth && line->at[at - 2] != ' ')
			return text_of(""); // an argument list
		if (!depth)
			open = line->at + at - 2;
	}
	if (!open)
		return text_of("");
	struct text module = text_between(open + 2, text_end(*line) - 1);
	*line = text_between(line->at, open);
	return module;
}

bool script_frame_parse(struct text line, struct script_frame *ret)
{
	*ret = (struct script_frame){0};
	line = text_trim(line);
	if (!text_to_hex(text_take_word(&line), &ret->address) || memchr(line.at, 0, line.length))
		return false;
	ret->module = take_module(&line);
	ret->name = text_trim(line);
	const char *plus = memrchr(ret->name.at, '+', ret->name.length);
	if (!plus)
		return true;
	struct text offset = text_between(plus + 1, text_end(ret->name));
	ret->has_offset = text_take_prefix(&offset, "0x") && text_to_hex(offset, &ret->offset);
	if (ret->has_offset)
		ret->name = text_between(ret->name.at, plus);
	return true;
}
