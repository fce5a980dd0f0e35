// Redox samples as a source. A context is a process; without contexts, each CPU is a thread.
#include "source/formats.h"
#include "source/image.h"
#include "source/redox/reader.h"

enum {
	LINES_TO_DETECT = 32
};

struct redox {
	struct source source;
	struct workspace *workspace;
	const struct source_options *options;
	struct redox_reader reader;
	uint32_t kind;
	bool has_mapped_kernel, holds_sample;
	struct string_table contexts; // a context's pid is its id plus one
	raw_frame_vec frames;
};

static bool looks_like_sample(struct text line)
{
	// `perf script` can print hex fields alone too, but in columns.
	if (!redox_layout_of(line) || text_find(line, "     "))
		return false;
	text_take_word(&line);
	bool has_long_number = false;
	for (struct text word; (word = text_take_word(&line)).length;) {
		uint64_t number;
		if (!text_to_hex(word, &number))
			return false;
		has_long_number |= word.length > 4;
	}
	return has_long_number;
}

static bool redox_detect(struct text head)
{
	int good = 0, bad = 0;
	while (head.length && good + bad < LINES_TO_DETECT) {
		struct text line = text_trim(lines_take_from_head(&head));
		if (line.length && looks_like_sample(line))
			good++;
		else
			bad += line.length > 0;
	}
	return good && 2 * good >= bad;
}

static bool is_elf_file(const char *path)
{
	AUTO(file_unmap) struct mapped_file file = {0};
	OWNED(pm_error_free) struct pm_error *error = file_map(path, &file);
	return !error && bytes_start_with(file.bytes, "\177ELF", 4);
}

static struct pm_error *map_context(struct redox *redox, uint32_t context, struct event *ret)
{
	struct text name = redox->contexts.texts.at[context];
	struct module module = {MODULE_SUPPLIED, .path = name.at};
	vec_each(option, &redox->options->user_symbols) {
		struct text path = text_of(*option);
		if (!text_equal(text_take_until(&path, '='), name))
			continue;
		module.kind = MODULE_IMAGE;
		module.elf_path = is_elf_file(path.at) ? path.at : NULL;
		module.symbols_path = module.elf_path ? NULL : path.at;
	}
	return image_map(&redox->workspace->profile, (int32_t)context + 1, module, ret);
}

static struct pm_error *make_sample(struct redox *redox, uint32_t context, struct event *ret)
{
	const struct redox_reader *reader = &redox->reader;
	struct profile *profile = &redox->workspace->profile;
	int32_t cpu = (int32_t)MIN(reader->cpu, INT32_MAX);
	struct thread thread = {0, cpu, NO_ID};
	if (reader->layout == 2) {
		thread.pid = thread.tid = (int32_t)context + 1;
		TRY_ID(thread.name = profile_string(profile, reader->context));
	}
	TRY_ALLOC(vec_reserve(&redox->frames, reader->addresses.count + 1));
	for (size_t i = 0; i < reader->addresses.count; i++) {
		uint64_t address = reader->addresses.at[i];
		redox->frames.at[i] = (struct raw_frame){
			address, .flags = (i ? FRAME_RETURN : 0) |
					  (redox_is_user(reader, address) ? 0 : FRAME_KERNEL)};
	}
	double ghz = redox->options->ghz;
	*ret = (struct event){EVENT_SAMPLE, thread.pid, .evidence = {STACK_FRAMES}};
	ret->sample = (struct sample){
		redox->kind,
		profile_thread(profile, thread),
		cpu,
		.count = 1,
		.period = 1,
		.time = ghz ? (uint64_t)MIN(reader->tsc / (long double)ghz, INT64_MAX) : 0,
		.ip = reader->addresses.count ? reader->addresses.at[0] : 0,
		.frames = redox->frames.at,
		.frame_count = reader->addresses.count};
	TRY_ID(ret->sample.thread);
	return NULL;
}

static struct pm_error *redox_next(struct source *source, struct event *ret)
{
	struct redox *redox = CONTAINER_OF(source, struct redox, source);
	if (!redox->has_mapped_kernel) {
		struct module kernel = image_from_options(&redox->workspace->options, "[kernel]");
		kernel.is_kernel = redox->has_mapped_kernel = true;
		return image_map(&redox->workspace->profile, KERNEL_PID, kernel, ret);
	}
	if (!redox->holds_sample)
		TRY(redox_reader_next(&redox->reader, &redox->holds_sample));
	ret->type = EVENT_END;
	if (!redox->holds_sample)
		return NULL;
	size_t known = redox->contexts.texts.count;
	uint32_t context = redox->reader.layout == 2
				   ? string_table_intern(&redox->contexts, redox->reader.context)
				   : 0;
	TRY_ID(context);
	if (redox->contexts.texts.count > known)
		return map_context(redox, context, ret);
	redox->holds_sample = false;
	return make_sample(redox, context, ret);
}

static void redox_describe(struct source *source, bool after_reading, struct fields *fields)
{
	if (after_reading)
		field_uint(fields, "layout",
			   CONTAINER_OF(source, struct redox, source)->reader.layout);
}

static void redox_close(struct source *source)
{
	struct redox *redox = CONTAINER_OF(source, struct redox, source);
	redox_reader_deinit(&redox->reader);
	string_table_deinit(&redox->contexts);
	vec_free(&redox->frames);
	free(redox);
}

static struct pm_error *redox_open(struct input *input, const struct source_options *options,
				   struct workspace *workspace, struct source **ret)
{
	static const struct source_ops ops = {redox_next, redox_close, redox_describe};
	vec_each(option, &options->user_symbols) {
		if (!strchr(*option, '='))
			return error_new(PM_ERROR_ARGUMENT,
					 "--user-symbols wants CONTEXT=FILE, not '%s'", *option);
	}
	uint32_t kind =
		profile_kind(&workspace->profile,
			     (struct event_kind){"samples", "samples", .has_call_graph = true});
	TRY_ID(kind);
	struct redox *redox = malloc(sizeof(*redox));
	TRY_ALLOC(redox);
	*redox = (struct redox){{&ops}, workspace, options, {{input}}, kind};
	struct origin *origin = &workspace->profile.origin;
	origin->arch = "x86_64";
	origin->has_addresses = origin->has_cpus = true;
	origin->has_times = options->ghz > 0;
	origin->lacks_clock_rate = !origin->has_times;
	image_remark_if_unnamed(workspace, input);
	*ret = &redox->source;
	return NULL;
}

const struct source_format redox_source_format = {"redox", redox_detect, redox_open};
