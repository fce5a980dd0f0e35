#include "symbolize/perf_map.h"

#include "base/lines.h"

static struct pm_error *add_line(struct line_reader *lines, struct text line,
				 struct symbol_table *table)
{
	uint64_t start, size;
	if (!text_to_address(text_take_word(&line), &start) ||
	    !text_to_address(text_take_word(&line), &size)) {
		// A process that is killed, or still running, leaves half a line.
		if (!lines->unterminated)
			lines_reject(lines, "not an address, a size and a name");
		return NULL;
	}
	struct symbol symbol = {start, saturating_add(start, size), .rank = RANK_SIZED};
	struct text name = text_trim(line);
	TRY_ALLOC(!name.length || symbol_table_add_copy(table, symbol, name));
	return NULL;
}

struct pm_error *perf_map_read(struct input *input, struct symbol_table *table)
{
	struct line_reader lines = {input};
	for (;;) {
		struct text line;
		TRY(lines_next(&lines, &line));
		if (!line.at)
			break;
		if (text_trim(line).length)
			TRY(add_line(&lines, line, table));
	}
	TRY_ALLOC(symbol_table_finish_log(table));
	return NULL;
}
