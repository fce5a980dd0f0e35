#include "source/oprofile/report.h"

#include <strings.h>

static bool word_is(struct text word, const char *wanted)
{
	return word.length == strlen(wanted) && strncasecmp(word.at, wanted, word.length) == 0;
}

bool report_is_heading(struct text line)
{
	struct text first = text_take_word(&line), last = text_take_last_word(&line);
	return (word_is(first, "vma") || word_is(first, "samples")) && word_is(last, "name") &&
	       word_is(text_take_last_word(&line), "symbol") && memchr(line.at, '%', line.length);
}

static struct pm_error *read_heading(struct report_reader *reader, struct text line)
{
	size_t columns = 0;
	for (struct text word, before = {0}; (word = text_take_word(&line)).length; before = word) {
		columns += word_is(word, "samples") && !word_is(before, "cum.");
		reader->has_addresses |= word_is(word, "vma");
		reader->is_accumulated |= word_is(word, "cum.");
		reader->has_lines |= word_is(word, "linenr");
		reader->has_images |= word_is(word, "image");
		reader->has_applications |= word_is(word, "app");
	}
	if (!columns)
		return error_new(PM_ERROR_BAD_DATA, "%s: its heading has no samples column",
				 reader->lines.input->name);
	TRY_ALLOC(reader->events.count || vec_push(&reader->events, "samples"));
	if (reader->classes.count != columns || reader->events.count > 1) {
		reader->classes.count = 0;
		for (size_t i = 0; i < columns; i++) {
			uint32_t event = reader->events.count == 1  ? 0
					 : i < reader->events.count ? i
								    : NO_ID;
			TRY_ALLOC(vec_push(&reader->classes,
					   (struct report_class){event, -1, -1, -1}));
		}
	}
	TRY_ALLOC(vec_extend(&reader->counts, columns, 0));
	return NULL;
}

static struct pm_error *read_preamble_line(struct report_reader *reader, struct text line)
{
	struct text rest = line;
	if (word_is(text_take_word(&rest), "Counted")) {
		const char *name = arena_text(&reader->storage, text_take_word(&rest));
		TRY_ALLOC(name && vec_push(&reader->events, name));
		return NULL;
	}
	uint64_t number;
	int32_t id = text_to_decimal(text_take_last_word(&rest), &number) && number <= INT32_MAX
			     ? (int32_t)number
			     : -1;
	struct report_class class = {0, -1, -1, -1};
	if (text_starts_with(line, "Samples on CPU"))
		class.cpu = id;
	else if (text_starts_with(line, "Processes with a thread group"))
		class.pid = class.tid = id;
	else if (text_starts_with(line, "Processes with a thread"))
		class.tid = id;
	else
		return NULL;
	TRY_ALLOC(vec_push(&reader->classes, class));
	return NULL;
}

struct pm_error *report_reader_begin(struct report_reader *reader)
{
	for (;;) {
		struct text line;
		TRY(lines_next(&reader->lines, &line));
		if (!line.at)
			return error_new(PM_ERROR_BAD_DATA,
					 "%s: it has no heading like \"vma samples %% symbol "
					 "name\"; make it with opreport --details",
					 reader->lines.input->name);
		if (report_is_heading(line))
			return read_heading(reader, line);
		TRY(read_preamble_line(reader, text_trim(line)));
	}
}

// 12.5000, 100.000, 2.7e-04 or 0; with a comma in some locales.
static bool is_percentage(struct text word)
{
	for (size_t i = 0; i < word.length; i++) {
		if (!is_digit(word.at[i]) && !strchr(".,eE+-", word.at[i]))
			return false;
	}
	return word.length;
}

static bool take_numbers(struct report_reader *reader, struct text *line)
{
	reader->address = 0;
	if (reader->has_addresses && !text_to_hex(text_take_word(line), &reader->address))
		return false;
	vec_each(count, &reader->counts) {
		if (!text_to_decimal(text_take_word(line), count))
			return false;
		for (int rest = reader->is_accumulated ? 3 : 1; rest--;) {
			if (!is_percentage(text_take_word(line)))
				return false;
		}
	}
	return true;
}

// A file's name may hold blanks, so it runs to the first word that ends in a line number.
static bool take_source_line(struct report_reader *reader, struct text *line)
{
	reader->file = text_of("");
	reader->line = 0;
	*line = text_trim(*line);
	if (!reader->has_lines || text_take_prefix(line, "(no location information)"))
		return true;
	const char *start = line->at;
	for (struct text word; (word = text_take_word(line)).length;) {
		const char *colon = memrchr(word.at, ':', word.length);
		uint64_t number;
		if (colon && text_to_decimal(text_between(colon + 1, text_end(word)), &number)) {
			reader->file = text_between(start, colon);
			reader->line = number <= UINT32_MAX ? number : 0;
			return true;
		}
	}
	return false;
}

// One word, or "NAME (tgid:N range:0xLOW-0xHIGH)".
static struct text take_image(struct text *line, bool *is_anonymous, uint64_t *low)
{
	struct text name = text_take_word(line), rest = *line;
	struct text process = text_take_word(&rest), range = text_take_word(&rest);
	*is_anonymous = text_starts_with(process, "(tgid:") && text_take_prefix(&range, "range:") &&
			text_to_address(text_take_until(&range, '-'), low);
	if (!*is_anonymous)
		return name;
	*line = rest;
	return text_between(name.at, rest.at);
}

bool report_is_loader(struct text base_name)
{
	return text_is(base_name, "sel_ldr") || text_is(base_name, "chrome") ||
	       text_is(base_name, "nacl_helper_bootstrap");
}

static bool take_symbol(struct report_reader *reader, struct text line)
{
	struct report_symbol *symbol = &reader->symbol;
	*symbol = (struct report_symbol){text_of(""), text_of(""), .address = reader->address};
	if (reader->has_images || reader->has_applications)
		symbol->image = take_image(&line, &symbol->is_anonymous, &symbol->low);
	bool is_anonymous;
	uint64_t low;
	if (reader->has_applications)
		symbol->application =
			reader->has_images ? take_image(&line, &is_anonymous, &low) : symbol->image;
	symbol->name = text_trim(line);
	symbol->is_sandbox = symbol->is_anonymous && text_starts_with(symbol->image, "anon ") &&
			     (!reader->has_applications || !reader->has_images ||
			      report_is_loader(text_base_name(symbol->application)));
	return symbol->name.length;
}

// Sets FAULT to what is wrong with LINE, or NULL.
static struct pm_error *parse_row(struct report_reader *reader, struct text line,
				  const char **fault)
{
	bool is_detail = reader->has_addresses && is_blank(line.at[0]);
	reader->kind = is_detail ? REPORT_DETAIL : REPORT_SYMBOL;
	if (!is_detail) {
		reader->has_symbol = false;
		reader->symbol_line.count = 0;
		TRY_ALLOC(vec_append(&reader->symbol_line, line.at, line.length));
		line.at = reader->symbol_line.at;
	}
	if (!take_numbers(reader, &line) || !take_source_line(reader, &line))
		*fault = "its columns do not match the heading";
	else if (is_detail)
		*fault = !reader->has_symbol ? "it is a detail of no symbol"
			 : text_trim(line).length
				 ? "it is indented like a detail, but has more columns"
				 : NULL;
	else
		*fault = (reader->has_symbol = take_symbol(reader, line)) ? NULL
									  : "it has no symbol name";
	return NULL;
}

struct pm_error *report_reader_next(struct report_reader *reader)
{
	for (;;) {
		struct text line;
		const char *fault;
		TRY(lines_next(&reader->lines, &line));
		reader->kind = REPORT_END;
		if (!line.at)
			return NULL;
		if (!text_trim(line).length)
			continue;
		TRY(parse_row(reader, line, &fault));
		if (!fault)
			return NULL;
		lines_reject(&reader->lines, "%s", fault);
	}
}

void report_reader_deinit(struct report_reader *reader)
{
	vec_free(&reader->events);
	vec_free(&reader->classes);
	vec_free(&reader->counts);
	vec_free(&reader->symbol_line);
	arena_deinit(&reader->storage);
}

uint64_t report_count(const struct report_reader *reader)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < reader->counts.count; i++)
		sum = saturating_add(sum, reader->classes.at[i].event ? 0 : reader->counts.at[i]);
	return sum;
}
