// redox-kprofiling: Redox samples as text in the manner of `perf script`.
#include <math.h>

#include "base/escape.h"
#include "base/sort.h"
#include "compat/tools.h"
#include "source/redox/reader.h"
#include "symbolize/symbol_text.h"

struct function_symbol {
	uint64_t start, size;
	struct text name; // printable
};

// Each by start, and then in the order of the listing.
struct symbols {
	VEC(struct function_symbol) sized, sizeless;
};

struct converter {
	const struct notes *notes;
	struct writer *out;
	double ghz;
	bool shows_offsets, splits_offsets, drops_outside, includes_user, keeps_unknown_user;
	struct redox_reader reader;
	struct symbols kernel;
	struct string_table contexts, omitted;
	VEC(struct symbols) of_context;
	struct writer scratch;
	struct arena names;
};

static void symbols_deinit(struct symbols *symbols)
{
	vec_free(&symbols->sized);
	vec_free(&symbols->sizeless);
}

static void converter_deinit(struct converter *converter)
{
	symbols_deinit(&converter->kernel);
	vec_each(symbols, &converter->of_context)
		symbols_deinit(symbols);
	vec_free(&converter->of_context);
	string_table_deinit(&converter->contexts);
	string_table_deinit(&converter->omitted);
	redox_reader_deinit(&converter->reader);
	writer_deinit(&converter->scratch);
	arena_deinit(&converter->names);
}

static struct text printable(struct converter *converter, struct text text)
{
	converter->scratch.size = 0;
	write_printable(&converter->scratch, text);
	return writer_text(&converter->scratch);
}

static struct pm_error *read_symbols(struct converter *converter, const char *path,
				     struct symbols *symbols)
{
	OWNED(input_close) struct input *input = NULL;
	TRY(input_open(path, converter->notes, &input));
	struct line_reader lines = {input};
	for (;;) {
		struct symbol_line entry;
		TRY(symbol_lines_next(&lines, &entry));
		if (!entry.name.at)
			break;
		if ((entry.type | 0x20) != 't' && (entry.type | 0x20) != 'w')
			continue;
		struct function_symbol symbol = {entry.address, entry.size,
						 printable(converter, entry.name)};
		TRY_ALLOC(!converter->scratch.failure &&
			  (symbol.name.at = arena_text(&converter->names, symbol.name)));
		TRY_ALLOC(entry.size ? vec_push(&symbols->sized, symbol)
				     : vec_push(&symbols->sizeless, symbol));
	}
	if (!symbols->sized.count && !symbols->sizeless.count)
		note_warning(converter->notes,
			     "%s: it has no symbols for code; make it with nm -CS", input->name);
	TRY_ALLOC(vec_sort_by_key(&symbols->sized) && vec_sort_by_key(&symbols->sizeless));
	return NULL;
}

static struct pm_error *read_user_list(struct converter *converter, const char *path)
{
	OWNED(input_close) struct input *input = NULL;
	TRY(input_open(path, converter->notes, &input));
	for (struct line_reader lines = {input};;) {
		struct text line;
		TRY(lines_next(&lines, &line));
		if (!line.at)
			return NULL;
		struct text context = text_trim(text_take_until(&line, '='));
		line = text_trim(line);
		if (!line.length) {
			if (context.length)
				lines_reject(&lines, "it is not CONTEXT=PATH");
			continue;
		}
		uint32_t id = string_table_intern(&converter->contexts, context);
		const char *symbols_path = arena_text(&converter->names, line);
		TRY_ALLOC(id != NO_ID && symbols_path &&
			  vec_extend(&converter->of_context, (size_t)id + 1, 0));
		symbols_deinit(&converter->of_context.at[id]);
		TRY(read_symbols(converter, symbols_path, &converter->of_context.at[id]));
	}
}

// Gives the nearest symbol at or below ADDRESS, or NULL.
static const struct function_symbol *look_up(const struct symbols *symbols, uint64_t address,
					     bool *is_inside)
{
	size_t sized_count = vec_count_up_to(&symbols->sized, address);
	const struct function_symbol *sized =
		sized_count ? &symbols->sized.at[sized_count - 1] : NULL;
	*is_inside = sized && address - sized->start < sized->size;
	if (*is_inside)
		return sized;
	size_t count = vec_count_up_to(&symbols->sizeless, address);
	if (!count || (sized && sized->start >= symbols->sizeless.at[count - 1].start))
		return sized;
	*is_inside = sized_count < symbols->sized.count || count < symbols->sizeless.count;
	return &symbols->sizeless.at[count - 1];
}

// OFFSET may be NULL.
static void write_frame(const struct converter *converter, uint64_t address, struct text name,
			const uint64_t *offset, struct text module)
{
	char *to = writer_reserve(converter->out, name.length + module.length + 64);
	if (!to)
		return;
	*to++ = '\t';
	to = mempcpy(put_hex(to, address, 0, ' '), " [", 2);
	to = mempcpy(to, name.at, name.length);
	if (offset && converter->reader.layout == 1)
		to = put_decimal(mempcpy(to, "+", 1), *offset, 0, ' ');
	else if (offset)
		to = put_hex(mempcpy(to, "+0x", 3), *offset, 0, ' ');
	to = mempcpy(mempcpy(to, "] (", 3), module.at, module.length);
	writer_commit(converter->out, mempcpy(to, ")\n", 2));
}

static void write_frames(const struct converter *converter, const struct symbols *user,
			 struct text context)
{
	const struct redox_reader *reader = &converter->reader;
	for (size_t i = 0; i < reader->addresses.count; i++) {
		uint64_t address = reader->addresses.at[i];
		bool is_user = redox_is_user(reader, address), is_inside;
		if (is_user && !converter->includes_user)
			return;
		struct text module = is_user ? context : text_of("[kernel]");
		const struct function_symbol *symbol = look_up(
			is_user ? user : &converter->kernel, address - (i && address), &is_inside);
		if (!symbol) {
			write_frame(converter, address, text_of("unknown"), NULL, module);
			continue;
		}
		if (!is_inside && converter->drops_outside) {
			if (reader->layout == 2)
				return;
			continue;
		}
		uint64_t offset = address - symbol->start;
		bool is_split = converter->splits_offsets && offset;
		write_frame(converter, address, symbol->name,
			    is_split || converter->shows_offsets ? &offset : NULL, module);
		if (is_split)
			write_frame(converter, symbol->start, symbol->name, NULL, module);
	}
}

static void write_header(const struct converter *converter, struct text comm)
{
	double time = MIN((double)converter->reader.tsc / (converter->ghz * 1e9), 1e19),
	       seconds = trunc(time);
	write_text(converter->out, comm);
	char *to = writer_reserve(converter->out, 64);
	if (!to)
		return;
	*to++ = ' ';
	to = put_decimal(to, converter->reader.cpu, 0, ' ');
	*to++ = ' ';
	to = put_decimal(to, (uint64_t)seconds, 0, ' ');
	*to++ = '.';
	to = put_decimal(to, (uint64_t)((time - seconds) * 1e6), 6, '0');
	writer_commit(converter->out, mempcpy(to, ":\n", 2));
}

static struct pm_error *write_sample(struct converter *converter)
{
	static const struct symbols none;
	const struct redox_reader *reader = &converter->reader;
	uint32_t id = string_table_find(&converter->contexts, reader->context);
	if (reader->addresses.count && redox_is_user(reader, reader->addresses.at[0])) {
		if (!converter->includes_user)
			return NULL;
		if (id == NO_ID && !converter->keeps_unknown_user &&
		    !text_is(reader->context, "[kmain]")) {
			if (string_table_find(&converter->omitted, reader->context) == NO_ID)
				note_remark(converter->notes,
					    "leaving out the user samples of %.*s, which has no "
					    "symbols; the letter u keeps them",
					    TEXT_ARG(reader->context));
			TRY_ID(string_table_intern(&converter->omitted, reader->context));
			return NULL;
		}
	}
	struct text context = printable(converter, reader->context);
	TRY_ALLOC(!converter->scratch.failure);
	write_header(converter,
		     reader->layout == 2 && converter->includes_user ? context : text_of("kernel"));
	write_frames(converter, id == NO_ID ? &none : &converter->of_context.at[id], context);
	write_char(converter->out, '\n');
	return NULL;
}

struct pm_error *compat_redox(const struct redox_job *job, const struct notes *notes,
			      struct writer *out)
{
	const char *letters = job->letters;
	OWNED(input_close) struct input *input = NULL;
	AUTO(converter_deinit)
	struct converter converter = {notes,
				      out,
				      job->ghz,
				      strchr(letters, 'o'),
				      strchr(letters, 'x'),
				      strchr(letters, 'i'),
				      strchr(letters, 'U'),
				      strchr(letters, 'u')};
	TRY(input_open(job->samples, notes, &input));
	converter.reader.lines.input = input;
	TRY(read_symbols(&converter, job->symbols, &converter.kernel));
	if (job->user_list)
		TRY(read_user_list(&converter, job->user_list));
	while (!out->failure) {
		bool found;
		TRY(redox_reader_next(&converter.reader, &found));
		if (!found)
			break;
		TRY(write_sample(&converter));
	}
	return NULL;
}
