// perf.data as a source: turns its records into events.
#include "source/formats.h"

#include <inttypes.h>
#include <stdio.h>

#include "source/perf/deferred.h"
#include "source/perf/describe.h"
#include "source/perf/evidence.h"
#include "source/perf/mappings.h"
#include "source/perf/tasks.h"

struct perf_source {
	struct source source;
	struct workspace *workspace;
	struct perf_reader *reader;
	struct task_table tasks;
	struct mapping_reader mappings;
	struct evidence_reader evidence;
	struct deferred_chains deferred;
	id_vec kind_of_event;

	// A sample that reads counters stands for one sample of each.
	const struct perf_record *counted;
	size_t next_counter;
	u64_vec last_values;
	struct id_map value_of_counter;
};

static uint64_t intended_interval(const struct perf_attr *attr, const char *unit)
{
	if (attr->flags & ATTR_FREQ)
		return attr->period ? 1000000000 / attr->period : 0;
	return strcmp(unit, "nanoseconds") == 0 ? attr->period : 0;
}

static struct pm_error *add_kind(struct perf_source *perf, const struct perf_event *event)
{
	struct profile *profile = &perf->workspace->profile;
	const struct perf_attr *attr = &event->attr;
	char unit[256], family[256], numbered[256];
	struct event_kind kind = {
		.name = event->name,
		.unit = perf_event_unit(event->name, unit, sizeof(unit)),
		.family = perf_event_family(event->name, family, sizeof(family)),
		.has_call_graph = perf_attr_has_call_graph(attr),
		.has_period = true,
		.is_tracepoint = attr->type == TYPE_TRACEPOINT,
	};
	if (attr->type == TYPE_SOFTWARE && attr->config <= 1)
		kind.unit = "nanoseconds"; // the two clocks, whatever the user called them
	kind.interval_ns = intended_interval(attr, kind.unit);
	size_t known = profile->kinds.count;
	uint32_t id = profile_kind(profile, kind);
	if (id < known) {
		// Two events of one name are still two, unless they count on two kinds of core.
		snprintf(numbered, sizeof(numbered), "%.200s#%zu", event->name,
			 perf->kind_of_event.count + 1);
		kind.name = numbered;
		if (attr->type != TYPE_HARDWARE || !(attr->config >> 32))
			kind.family = NULL;
		id = profile_kind(profile, kind);
	}
	TRY_ID(id);
	TRY_ALLOC(vec_push(&perf->kind_of_event, id));
	struct origin *origin = &profile->origin;
	origin->has_times |= (attr->sample_type & SAMPLE_TIME) != 0;
	origin->has_cpus |= (attr->sample_type & SAMPLE_CPU) != 0;
	if (attr->sample_type & SAMPLE_STACK_USER)
		origin->stack_copy_size = MAX(origin->stack_copy_size, attr->user_stack_size);
	return NULL;
}

static struct pm_error *keep(struct profile *profile, const char *string, const char **ret)
{
	if (string)
		TRY_ALLOC(*ret = profile_keep(profile, text_of(string)));
	return NULL;
}

// Called again for the first sample of each later event, since a pipe can send metadata late.
static struct pm_error *take_metadata(struct perf_source *perf)
{
	const struct perf_metadata *meta = &perf->reader->meta;
	struct profile *profile = &perf->workspace->profile;
	AUTO(writer_deinit) struct writer command = {0};
	vec_each(word, &meta->command_line)
		write_format(&command, "%s%s", command.size ? " " : "", *word);
	TRY(writer_check(&command, "the command line"));
	TRY(keep(profile, command.size ? writer_text(&command).at : NULL,
		 &profile->origin.command));
	TRY(keep(profile, meta->arch, &profile->origin.arch));
	TRY(keep(profile, meta->os_release, &profile->origin.kernel_release));
	profile->origin.wall_clock_offset_ns = meta->wall_clock_offset;
	profile->origin.has_addresses = true;
	evidence_reader_init(&perf->evidence, meta);
	return NULL;
}

static struct pm_error *add_new_kinds(struct perf_source *perf)
{
	const struct perf_metadata *meta = &perf->reader->meta;
	while (perf->kind_of_event.count < meta->events.count)
		TRY(add_kind(perf, &meta->events.at[perf->kind_of_event.count]));
	return take_metadata(perf);
}

static inline struct pm_error *begin_sample(struct perf_source *perf,
					    const struct perf_sample *sample, uint32_t event,
					    struct event *ret)
{
	if (UNLIKELY(event >= perf->kind_of_event.count))
		TRY(add_new_kinds(perf));
	ret->type = EVENT_SAMPLE;
	ret->pid = sample->pid;
	ret->sample = (struct sample){
		.kind = perf->kind_of_event.at[event],
		.thread = task_table_thread(&perf->tasks, sample->pid, sample->tid),
		.cpu = (int32_t)sample->cpu,
		.time = sample->time,
		.count = 1,
		.ip = sample->ip,
	};
	TRY_ID(ret->sample.thread);
	return NULL;
}

// Leaves RET's type alone if the sample has to wait for the rest of its chain.
static struct pm_error *translate_sample(struct perf_source *perf, const struct perf_record *record,
					 uint32_t event, uint64_t period, struct event *ret)
{
	const struct perf_sample *sample = &record->sample;
	TRY(begin_sample(perf, sample, event, ret));
	ret->sample.period = period;
	TRY(evidence_read(&perf->evidence, record, ret));
	if (UNLIKELY(chain_is_deferred(ret->evidence.chain))) {
		TRY(deferred_hold(&perf->deferred, sample->tid, ret));
		ret->type = EVENT_END;
	}
	return NULL;
}

// Counters are running totals, so a member's period is what it gained since its last sample.
static struct pm_error *translate_counter(struct perf_source *perf, struct event *ret)
{
	const struct perf_metadata *meta = &perf->reader->meta;
	const struct perf_record *record = perf->counted;
	const struct perf_counters *counters = &record->sample.counters;
	size_t member = perf->next_counter++;
	if (perf->next_counter == counters->members.count)
		perf->counted = NULL;
	uint64_t id = perf_counter_field(counters, member, counters->id_offset, meta->swap);
	uint32_t event = id_map_get(&meta->event_of_id, id);
	if (event == NO_ID && member)
		return NULL;
	if (event == NO_ID)
		event = record->event;
	// Inherited counters run for each thread on its own.
	if (meta->events.at[event].attr.flags & ATTR_INHERIT)
		id = hash_pair(id, (uint32_t)record->sample.tid);
	uint32_t row = id_map_get(&perf->value_of_counter, id);
	if (row == NO_ID) {
		row = perf->last_values.count;
		TRY_ALLOC(vec_push(&perf->last_values, 0) &&
			  id_map_set(&perf->value_of_counter, id, row));
	}
	uint64_t last = perf->last_values.at[row];
	uint64_t value = perf->last_values.at[row] =
		perf_counter_field(counters, member, 0, meta->swap);
	if (value == last)
		return NULL;
	// A total that falls belongs to a new thread with an old id.
	return translate_sample(perf, record, event, value > last ? value - last : value, ret);
}

static struct pm_error *translate_other(struct perf_source *perf, const struct perf_record *record,
					struct event *ret)
{
	bool swap = perf->reader->meta.swap;
	struct cursor c = cursor_over(record->body, swap);
	switch (record->raw.type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
	case RECORD_KSYMBOL:
		return mapping_reader_translate(&perf->mappings, record, ret);
	case RECORD_COMM:
		// The tool marks the processes that it found running too, but gives those no time.
		if (record->raw.misc & MISC_COMM_EXEC && record->sample.time) {
			ret->type = EVENT_EXEC;
			ret->pid = record->comm.pid;
		}
		return task_table_apply(&perf->tasks, record);
	case RECORD_FORK:
		if (record->task.pid != record->task.parent_pid &&
		    !(record->raw.misc & MISC_FORK_SYNTHESIZED) &&
		    record->task.pid == record->task.tid) {
			ret->type = EVENT_FORK;
			ret->pid = record->task.pid;
			ret->parent_pid = record->task.parent_pid;
		}
		return task_table_apply(&perf->tasks, record);
	case RECORD_CALLCHAIN_DEFERRED: {
		uint64_t cookie = cursor_u64(&c);
		return deferred_complete(&perf->deferred, record->sample.tid, cookie,
					 perf_counted_words(&c), swap);
	}
	case RECORD_TIME_CONV:
		perf->mappings.tsc.shift = cursor_u64(&c);
		perf->mappings.tsc.multiplier = cursor_u64(&c);
		perf->mappings.tsc.zero = cursor_u64(&c);
		return NULL;
	case RECORD_SIMPLEPERF_KALLSYMS:
		return carried_symbols_keep_kallsyms(&perf->mappings.carried, record->body);
	default:
		return NULL;
	}
}

static struct pm_error *translate(struct perf_source *perf, const struct perf_record *record,
				  struct event *ret)
{
	const struct perf_sample *sample = &record->sample;
	if (UNLIKELY(record->is_malformed))
		return NULL;
	ret->time = sample->time;
	if (record->raw.type != RECORD_SAMPLE)
		return translate_other(perf, record, ret);
	if (UNLIKELY(sample->fields & SAMPLE_READ) && sample->counters.id_offset &&
	    sample->counters.members.count) {
		perf->counted = record;
		perf->next_counter = 0;
		return NULL;
	}
	return translate_sample(perf, record, record->event, sample->period, ret);
}

static struct pm_error *finish(struct perf_source *perf)
{
	const struct perf_counts *counts = &perf->reader->counts;
	struct origin *origin = &perf->workspace->profile.origin;
	origin->is_truncated |= perf->reader->is_damaged;
	origin->lost_samples = saturating_add(origin->lost_samples, perf_counts_lost(counts));
	origin->throttlings += counts->throttlings;
	return add_new_kinds(perf);
}

static struct pm_error *perf_next(struct source *source, struct event *ret)
{
	struct perf_source *perf = CONTAINER_OF(source, struct perf_source, source);
	for (ret->type = EVENT_END; ret->type == EVENT_END;) {
		const struct perf_record *record;
		if (UNLIKELY(perf->deferred.ready.first)) {
			deferred_take(&perf->deferred, ret);
		} else if (UNLIKELY(perf->counted)) {
			TRY(translate_counter(perf, ret));
		} else if (UNLIKELY(perf->reader->finished)) {
			return finish(perf);
		} else {
			TRY(perf_reader_next(perf->reader, &record));
			if (LIKELY(record))
				TRY(translate(perf, record, ret));
			else
				deferred_give_up(&perf->deferred);
		}
	}
	return NULL;
}

static struct pm_error *perf_describe_next(struct source *source, struct fields *fields,
					   struct event *ret)
{
	struct perf_source *perf = CONTAINER_OF(source, struct perf_source, source);
	const struct profile *profile = &perf->workspace->profile;
	const struct perf_record *record;
	TRY(perf_reader_next(perf->reader, &record));
	ret->type = record ? EVENT_OTHER : EVENT_END;
	if (!record)
		return finish(perf);
	struct text comm = {0};
	if (!record->is_malformed && record->raw.type == RECORD_SAMPLE) {
		TRY(begin_sample(perf, &record->sample, record->event, ret));
		comm = profile_text(profile, profile->threads.at[ret->sample.thread].name);
	} else if (!record->is_malformed) {
		TRY(task_table_apply(&perf->tasks, record));
	}
	perf_describe_record(&perf->reader->meta, record, comm, fields);
	return NULL;
}

static void perf_describe(struct source *source, bool after_reading, struct fields *fields)
{
	perf_describe_file(CONTAINER_OF(source, struct perf_source, source)->reader, after_reading,
			   fields);
}

static double perf_progress(const struct source *source)
{
	return perf_reader_progress(CONTAINER_OF(source, struct perf_source, source)->reader);
}

static void perf_close(struct source *source)
{
	struct perf_source *perf = CONTAINER_OF(source, struct perf_source, source);
	deferred_deinit(&perf->deferred);
	evidence_reader_deinit(&perf->evidence);
	carried_symbols_deinit(&perf->mappings.carried);
	task_table_deinit(&perf->tasks);
	vec_free(&perf->kind_of_event);
	vec_free(&perf->last_values);
	id_map_deinit(&perf->value_of_counter);
	perf_reader_close(perf->reader);
	free(perf);
}

static struct pm_error *perf_open(struct input *input, const struct source_options *options,
				  struct workspace *workspace, struct source **ret)
{
	static const struct source_ops ops = {perf_next, perf_close, perf_describe,
					      perf_describe_next, perf_progress};
	struct perf_source *perf = calloc(1, sizeof(*perf));
	TRY_ALLOC(perf);
	OWNED(source_close) struct source *source = &perf->source;
	source->ops = &ops;
	perf->workspace = perf->mappings.workspace = workspace;
	perf->tasks.profile = &workspace->profile;
	TRY(perf_reader_open(input, options->file_order, &perf->reader));
	perf->mappings.reader = perf->reader;
	TRY(carried_symbols_index(&perf->mappings.carried, &perf->reader->meta));
	TRY(take_metadata(perf));
	*ret = TAKE(source);
	return NULL;
}

static bool perf_detect(struct text head)
{
	return perf_has_magic((struct bytes){(const uint8_t *)head.at, head.length});
}

const struct source_format perf_source_format = {"perf", perf_detect, perf_open};
