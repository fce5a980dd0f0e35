// The public face of source/perf/reader.h, whose own structs are free to change.
#include <profmill/perf.h>

#include "api/options.h"
#include "model/event.h"
#include "source/perf/reader.h"

struct pm_perf {
	struct note_relay relay;
	struct notes notes;
	struct input *input;
	struct perf_reader *reader;

	struct pm_perf_info info;
	string_vec lists[3];
	VEC(struct pm_perf_event) events;
	VEC(struct pm_perf_build_id) build_ids;
	struct arena storage;
	struct pm_perf_totals totals;

	struct pm_perf_record record;
	struct pm_perf_sample sample;
	struct pm_perf_mmap mmap;
	struct pm_perf_comm comm;
	struct pm_perf_task task;
	u64_vec words;
	VEC(char) text;
	char build_id[BUILD_ID_TEXT_SIZE];
};

DEFINE_GUARD(pm_perf_close, struct pm_perf)

struct pm_error *pm_perf_probe(const char *path, bool *is_perf_data)
{
	const struct notes quiet = {0};
	OWNED(input_close) struct input *input = NULL;
	*is_perf_data = false;
	TRY(input_open(path, &quiet, &input));
	if (input->is_directory) {
		OWNED(perf_reader_close) struct perf_reader *reader = NULL;
		OWNED(pm_error_free)
		struct pm_error *error = perf_reader_open(input, true, &reader);
		*is_perf_data = !error;
		return NULL;
	}
	TRY(input_fill(input, PERF_MAGIC_SIZE));
	*is_perf_data = perf_has_magic(input->window);
	return NULL;
}

static struct pm_error *mirror_info(struct pm_perf *perf)
{
	const struct perf_metadata *meta = &perf->reader->meta;
	const string_vec *lists[] = {&meta->command_line, &meta->core_siblings,
				     &meta->thread_siblings};
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		perf->lists[i].count = 0;
		TRY_ALLOC(vec_append(&perf->lists[i], lists[i]->at, lists[i]->count) &&
			  vec_push(&perf->lists[i], NULL));
	}
	perf->info = (struct pm_perf_info){
		meta->hostname,	       meta->os_release,  meta->version,	meta->arch,
		meta->cpu_description, meta->cpu_id,	  meta->cpus_available, meta->cpus_online,
		meta->memory_kb,       perf->lists[0].at, perf->lists[1].at,	perf->lists[2].at};
	return NULL;
}

static struct pm_error *mirror_metadata(struct pm_perf *perf)
{
	const struct perf_metadata *meta = &perf->reader->meta;
	perf->events.count = 0;
	vec_each(event, &meta->events) {
		const struct perf_attr *attr = &event->attr;
		struct pm_perf_event mirror = {event->name,	     event->ids.at,
					       event->ids.count,     attr->type,
					       attr->config,	     attr->config1,
					       attr->config2,	     attr->period,
					       attr->sample_type,    attr->read_format,
					       attr->flags,	     attr->branch_sample_type,
					       attr->user_registers, attr->interrupt_registers,
					       attr->user_stack_size};
		TRY_ALLOC(vec_push(&perf->events, mirror));
	}
	while (perf->build_ids.count < meta->build_ids.count) {
		const struct perf_build_id *entry = &meta->build_ids.at[perf->build_ids.count];
		const char *id = arena_text(&perf->storage,
					    text_of(build_id_format(&entry->id, perf->build_id)));
		TRY_ALLOC(id &&
			  vec_push(&perf->build_ids, (struct pm_perf_build_id){entry->path, id}));
	}
	return mirror_info(perf);
}

struct pm_error *pm_perf_open(const char *path, const struct pm_perf_options *options,
			      struct pm_perf **ret)
{
	struct pm_perf_options ours;
	*ret = NULL;
	TRY(options_copy(&ours, sizeof(ours), options, PM_PERF_FILE_ORDER));
	OWNED(pm_perf_close) struct pm_perf *perf = calloc(1, sizeof(*perf));
	TRY_ALLOC(perf);
	perf->relay = (struct note_relay){ours.note, ours.note_context};
	perf->notes = note_relay_notes(&perf->relay);
	TRY(input_open(path, &perf->notes, &perf->input));
	TRY(perf_reader_open(perf->input, ours.flags & PM_PERF_FILE_ORDER, &perf->reader));
	TRY(mirror_metadata(perf));
	*ret = TAKE(perf);
	return NULL;
}

void pm_perf_close(struct pm_perf *perf)
{
	if (!perf)
		return;
	perf_reader_close(perf->reader);
	input_close(perf->input);
	for (size_t i = 0; i < ARRAY_SIZE(perf->lists); i++)
		vec_free(&perf->lists[i]);
	vec_free(&perf->events);
	vec_free(&perf->build_ids);
	vec_free(&perf->words);
	vec_free(&perf->text);
	arena_deinit(&perf->storage);
	free(perf);
}

const struct pm_perf_info *pm_perf_get_info(const struct pm_perf *perf)
{
	return &perf->info;
}

const struct pm_perf_event *pm_perf_get_event(const struct pm_perf *perf, size_t index)
{
	return index < perf->events.count ? &perf->events.at[index] : NULL;
}

const struct pm_perf_build_id *pm_perf_get_build_id(const struct pm_perf *perf, size_t index)
{
	return index < perf->build_ids.count ? &perf->build_ids.at[index] : NULL;
}

const struct pm_perf_totals *pm_perf_get_totals(const struct pm_perf *perf)
{
	return &perf->totals;
}

// Aligned and in our byte order. The room is reserved, so earlier copies stay where they are.
static const uint64_t *copy_words(struct pm_perf *perf, struct perf_words words, size_t count)
{
	uint64_t *copy = perf->words.at + perf->words.count;
	for (size_t i = 0; i < count; i++)
		copy[i] = perf_word(words, i, perf->reader->meta.swap);
	perf->words.count += count;
	return copy;
}

static struct pm_error *mirror_sample(struct pm_perf *perf, const struct perf_record *record)
{
	const struct perf_sample *from = &record->sample;
	struct pm_perf_sample *to = &perf->sample;
	*to = (struct pm_perf_sample){from->fields, from->pid, from->tid,      from->cpu,
				      from->time,   from->id,  from->stream_id};
	perf->record.sample = to;
	if (record->raw.type != RECORD_SAMPLE)
		return NULL;
	perf->words.count = 0;
	TRY_ALLOC(vec_reserve(&perf->words, record->raw.body.size / sizeof(uint64_t) + 1));
	to->ip = from->ip;
	to->address = from->fields & SAMPLE_ADDR ? from->address : 0;
	to->period = from->period;
	to->callchain_length = from->chain.count;
	to->callchain = copy_words(perf, from->chain, to->callchain_length);
	to->branch_count = from->fields & SAMPLE_BRANCH_STACK ? from->branches.count : 0;
	to->branches = copy_words(perf, from->branches, 3 * to->branch_count);
	to->user_register_count =
		from->fields & SAMPLE_REGS_USER ? from->user_registers.values.count : 0;
	to->user_registers = copy_words(perf, from->user_registers.values, to->user_register_count);
	if (from->fields & SAMPLE_STACK_USER) {
		to->user_stack = from->user_stack.data;
		to->user_stack_size = from->user_stack.size;
	}
	if (from->fields & SAMPLE_RAW) {
		to->raw = from->raw.data;
		to->raw_size = from->raw.size;
	}
	return NULL;
}

static struct pm_error *terminate(struct pm_perf *perf, struct text text)
{
	perf->text.count = 0;
	TRY_ALLOC(vec_append(&perf->text, text.at, text.length) && vec_push(&perf->text, 0));
	return NULL;
}

static struct pm_error *mirror_body(struct pm_perf *perf, const struct perf_record *record)
{
	uint32_t type = record->raw.type;
	if (type == RECORD_MMAP || type == RECORD_MMAP2) {
		const struct perf_mmap *from = &record->mmap;
		TRY(terminate(perf, from->path));
		perf->mmap = (struct pm_perf_mmap){
			from->pid,
			from->tid,
			from->start,
			from->size,
			from->offset,
			perf->text.at,
			from->build_id.size ? build_id_format(&from->build_id, perf->build_id)
					    : NULL,
			from->major,
			from->minor,
			from->protection,
			from->flags,
			from->inode,
			from->generation};
		perf->record.mmap = &perf->mmap;
	} else if (type == RECORD_COMM) {
		TRY(terminate(perf, record->comm.name));
		perf->comm =
			(struct pm_perf_comm){record->comm.pid, record->comm.tid, perf->text.at};
		perf->record.comm = &perf->comm;
	} else if (type == RECORD_FORK || type == RECORD_EXIT) {
		const struct perf_task *from = &record->task;
		perf->task = (struct pm_perf_task){from->pid, from->parent_pid, from->tid,
						   from->parent_tid, from->time};
		perf->record.task = &perf->task;
	}
	return NULL;
}

static void count(struct pm_perf *perf, const struct perf_record *record)
{
	const struct perf_counts *counts = &perf->reader->counts;
	struct pm_perf_totals *totals = &perf->totals;
	totals->records = counts->records;
	totals->unknown_records = counts->unknown;
	totals->malformed_records = counts->malformed;
	totals->lost_samples = perf_counts_lost(counts);
	totals->throttlings = counts->throttlings;
	totals->is_damaged = perf->reader->is_damaged;
	if (!record || record->is_malformed)
		return;
	totals->samples += record->raw.type == RECORD_SAMPLE;
	uint64_t time = record->raw.type == RECORD_SAMPLE ? record->sample.time
			: record->raw.type == RECORD_EXIT ? record->task.time
							  : 0;
	if (time && time < FIRST_FAKE_TIME) {
		totals->start_ns = totals->start_ns ? MIN(totals->start_ns, time) : time;
		totals->end_ns = MAX(totals->end_ns, time);
	}
}

struct pm_error *pm_perf_next(struct pm_perf *perf, const struct pm_perf_record **ret)
{
	const struct perf_record *record;
	*ret = NULL;
	if (perf->reader->finished)
		return NULL;
	uint64_t revision = perf->reader->meta.revision;
	TRY(perf_reader_next(perf->reader, &record));
	if (revision != perf->reader->meta.revision)
		TRY(mirror_metadata(perf));
	count(perf, record);
	if (!record)
		return NULL;
	const struct raw_record *raw = &record->raw;
	perf->record = (struct pm_perf_record){
		raw->type,   raw->misc,		perf_record_type_name(raw->type),
		raw->offset, record->body.data, record->body.size};
	if (!record->is_malformed) {
		perf->record.event = pm_perf_get_event(perf, record->event);
		if (raw->type == RECORD_SAMPLE || record->sample.fields)
			TRY(mirror_sample(perf, record));
		TRY(mirror_body(perf, record));
	}
	*ret = &perf->record;
	return NULL;
}
