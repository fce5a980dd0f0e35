#include "source/redox/reader.h"

#include "base/bounds.h"

enum {
	CPU_DIGITS = 8
};

int redox_layout_of(struct text line)
{
	uint64_t number;
	text_take_word(&line);
	struct text second = text_take_word(&line);
	if (!text_to_hex(second, &number) || !text_to_hex(text_take_word(&line), &number))
		return 0;
	return second.length > CPU_DIGITS ? 1 : 2;
}

// Sets FAULT to what is wrong with LINE, or NULL.
static struct pm_error *parse(struct redox_reader *reader, struct text line, const char **fault)
{
	struct text first = text_take_word(&line), second = text_take_word(&line);
	uint64_t cpu, address = 0;
	*fault = "it does not begin with a CPU, an address and a time, or a context, a CPU and a "
		 "time";
	if (!reader->layout || !text_to_hex(text_take_word(&line), &reader->tsc) ||
	    !text_to_hex(reader->layout == 1 ? first : second, &cpu) || cpu > UINT32_MAX ||
	    (reader->layout == 1 && !text_to_hex(second, &address)))
		return NULL;
	reader->cpu = cpu;
	reader->context = reader->layout == 2 ? first : text_of("");
	reader->addresses.count = 0;
	TRY_ALLOC(reader->layout == 2 || vec_push(&reader->addresses, address));
	*fault = "a frame is not a hex address";
	for (struct text word; (word = text_take_word(&line)).length;) {
		if (!text_to_hex(word, &address))
			return NULL;
		TRY_ALLOC(vec_push(&reader->addresses, address));
	}
	*fault = reader->addresses.count > LIMIT_STACK_DEPTH ? "its stack is deeper than the limit"
							     : NULL;
	return NULL;
}

struct pm_error *redox_reader_next(struct redox_reader *reader, bool *found)
{
	for (;;) {
		struct text line;
		const char *fault;
		TRY(lines_next(&reader->lines, &line));
		*found = line.at;
		if (!line.at)
			return NULL;
		if (!text_trim(line).length)
			continue;
		if (!reader->layout)
			reader->layout = redox_layout_of(line);
		TRY(parse(reader, line, &fault));
		if (!fault)
			return NULL;
		lines_reject(&reader->lines, "%s", fault);
	}
}

void redox_reader_deinit(struct redox_reader *reader)
{
	vec_free(&reader->addresses);
}
