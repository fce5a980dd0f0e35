// The Firefox Profiler's processed format, version 60: a timeline of samples for each thread.
#include <stdio.h>

#include "base/sort.h"
#include "output/firefox/columns.h"
#include "output/firefox/tables.h"
#include "output/formats.h"

enum {
	MILLISECOND = 1000000
};

struct tick {
	uint64_t time; // in microseconds, which is finer than any sampler and compresses far better
	uint32_t stack, count;
};

typedef VEC(struct tick) tick_vec;

// A thread, whatever names it had.
struct track {
	struct thread thread; // with its last name
	// For each sample, as LEB128: the time since the last, its stack, its kind and its count.
	struct writer packed;
	uint64_t last_time;
	size_t samples;
};

struct firefox {
	VEC(struct track) tracks;
	id_vec track_of_thread;
	struct id_map track_of_ids;
};

static struct pm_error *find_track(struct firefox *firefox, const struct profile *profile,
				   uint32_t id)
{
	struct thread thread = profile->threads.at[id];
	// Threads without an id have only their names to tell them apart.
	uint64_t key = thread.tid < 0 ? id_pair(NO_ID - 1, id) : id_pair(thread.pid, thread.tid);
	uint32_t track = id_map_get(&firefox->track_of_ids, key);
	if (track == NO_ID) {
		track = firefox->tracks.count;
		TRY_ALLOC(vec_push(&firefox->tracks, (struct track){0}) &&
			  id_map_set(&firefox->track_of_ids, key, track));
	}
	firefox->tracks.at[track].thread = thread;
	firefox->track_of_thread.at[id] = track;
	return NULL;
}

static struct pm_error *firefox_sample(struct output *output, const struct sample *sample)
{
	struct firefox *firefox = output->state;
	TRY_ALLOC(vec_extend(&firefox->track_of_thread, (size_t)sample->thread + 1, 0xff));
	if (UNLIKELY(firefox->track_of_thread.at[sample->thread] == NO_ID))
		TRY(find_track(firefox, &output->workspace->profile, sample->thread));
	struct track *track = &firefox->tracks.at[firefox->track_of_thread.at[sample->thread]];
	uint64_t time = sample->time / 1000;
	write_varint(&track->packed, time - track->last_time);
	write_varint(&track->packed, sample->stack);
	write_varint(&track->packed, sample->kind);
	write_varint(&track->packed, sample->count);
	track->last_time = time;
	track->samples++;
	TRY_ALLOC(!track->packed.failure);
	return NULL;
}

// Gives the ticks of the chosen event, in order. An input without times gets one after another.
static struct pm_error *unpack_track(struct track *track, const struct summary *summary,
				     uint64_t interval, tick_vec *ret)
{
	const struct profile *profile = &summary->workspace->profile;
	struct cursor c = cursor_over(
		(struct bytes){(const uint8_t *)track->packed.data, track->packed.size}, false);
	bool is_sorted = true;
	TRY_ALLOC(vec_reserve(ret, track->samples));
	for (uint64_t time = 0; cursor_left(&c);) {
		time += cursor_uleb(&c);
		uint64_t stack = cursor_uleb(&c), kind = cursor_uleb(&c), count = cursor_uleb(&c);
		if (!profile->kinds.at[kind].is_chosen)
			continue;
		if (count >= UINT32_MAX)
			return error_new(PM_ERROR_UNSUPPORTED,
					 "%s: a stack's count is too large for Firefox output; its "
					 "counts look like periods, so fold with --weight samples",
					 profile->origin.name);
		struct tick tick = {ret->count * interval / 1000, stack, count};
		if (summary->end_ns)
			tick.time = MIN(time, summary->end_ns / 1000) -
				    MIN(time, summary->start_ns / 1000);
		is_sorted &= !ret->count || tick.time >= vec_last(ret).time;
		ret->at[ret->count++] = tick;
	}
	writer_deinit(&track->packed);
	TRY_ALLOC(is_sorted || vec_sort_by_key(ret));
	return NULL;
}

static void write_milliseconds(struct json *json, const char *key, uint64_t nanoseconds)
{
	json_key(json, key);
	char *to = writer_reserve(json->out, 32);
	if (!to)
		return;
	to = put_decimal(to, nanoseconds / MILLISECOND, 0, ' ');
	if (nanoseconds % MILLISECOND) {
		*to++ = '.';
		to = put_decimal(to, nanoseconds % MILLISECOND, 6, '0');
		while (to[-1] == '0')
			to--;
	}
	writer_commit(json->out, to);
}

static void write_samples(struct json *json, const tick_vec *ticks, const id_vec *row_of_stack)
{
	bool has_weights = false;
	uint64_t last = 0;
	json_open(json, "samples", '{');
	json_open(json, "stack", '[');
	vec_each(tick, ticks)
		column_put_row(json, row_of_stack->at[tick->stack]);
	json_close(json, ']');
	json_open(json, "timeDeltas", '[');
	vec_each(tick, ticks) {
		write_milliseconds(json, NULL, (tick->time - last) * 1000);
		last = tick->time;
		has_weights |= tick->count != 1;
	}
	json_close(json, ']');
	if (has_weights) {
		json_open(json, "weight", '[');
		vec_each(tick, ticks)
			column_put_row(json, tick->count);
		json_close(json, ']');
	} else {
		json_literal(json, "weight", "null");
	}
	json_string(json, "weightType", "samples");
	columns_close(json, ticks->count);
}

static struct text name_of(const struct profile *profile, struct thread thread)
{
	return thread.name == NO_ID ? text_base_name(text_of(profile->origin.name))
				    : profile_text(profile, thread.name);
}

static void write_track(struct json *json, const struct firefox *firefox,
			const struct profile *profile, const struct track *track,
			const tick_vec *ticks, const id_vec *row_of_stack)
{
	struct thread thread = track->thread;
	uint32_t leader = id_map_get(&firefox->track_of_ids, id_pair(thread.pid, thread.pid));
	char pid[16];
	snprintf(pid, sizeof(pid), "%d", MAX(thread.pid, 0));
	json_open(json, NULL, '{');
	json_text(json, "name", name_of(profile, thread));
	json_text(json, "processName",
		  name_of(profile, leader == NO_ID ? thread : firefox->tracks.at[leader].thread));
	json_string(json, "processType", "default");
	json_bool(json, "isMainThread", thread.pid >= 0 && thread.pid == thread.tid);
	json_string(json, "pid", pid);
	json_int(json, "tid", thread.tid < 0 ? track - firefox->tracks.at : thread.tid);
	json_uint(json, "processStartupTime", 0);
	json_literal(json, "processShutdownTime", "null");
	json_uint(json, "registerTime", 0);
	json_literal(json, "unregisterTime", "null");
	json_literal(json, "pausedRanges", "[]");
	write_samples(json, ticks, row_of_stack);
	json_literal(json, "markers",
		     "{\"data\":[],\"name\":[],\"startTime\":[],\"endTime\":[],\"phase\":[],"
		     "\"category\":[],\"length\":0}");
	json_close(json, '}');
}

static uint64_t find_interval(const struct summary *summary)
{
	vec_each(kind, &summary->workspace->profile.kinds) {
		if (kind->is_chosen && kind->interval_ns)
			return kind->interval_ns;
	}
	if (summary->samples && strcmp(summary->unit, "nanoseconds") == 0)
		return MAX(summary->weight / summary->samples, 1);
	return summary->end_ns > summary->start_ns && summary->samples > 1
		       ? MAX((summary->end_ns - summary->start_ns) / (summary->samples - 1), 1)
		       : MILLISECOND;
}

static void write_meta(struct json *json, const struct output *output,
		       const struct summary *summary, uint64_t interval)
{
	const struct origin *origin = &summary->workspace->profile.origin;
	json_open(json, "meta", '{');
	json_uint(json, "preprocessedProfileVersion", 60);
	json_uint(json, "version", 24);
	write_milliseconds(json, "interval", interval);
	write_milliseconds(json, "startTime",
			   origin->wall_clock_offset_ns
				   ? summary->start_ns + origin->wall_clock_offset_ns
				   : 0);
	json_uint(json, "processType", 0);
	json_string(json, "product", output->options->title ?: origin->command ?: origin->name);
	json_uint(json, "stackwalk", 1);
	// Otherwise the profiler sends addresses to a symbol server, and replaces our names.
	json_bool(json, "symbolicated", true);
	json_bool(json, "usesOnlyOneStackType", true);
	json_bool(json, "sourceCodeIsNotOnSearchfox", true);
	json_literal(json, "markerSchema", "[]");
	firefox_write_categories(json);
	json_close(json, '}');
}

static struct pm_error *firefox_finish(struct output *output, const struct summary *summary)
{
	struct firefox *firefox = output->state;
	const struct workspace *workspace = summary->workspace;
	struct json json = {output->out};
	AUTO_VEC id_vec row_of_stack = {0};
	uint64_t interval = find_interval(summary);
	if (!summary->end_ns && summary->samples)
		note_remark(&workspace->notes,
			    "%s: it has no times, so the profiler's timeline means nothing",
			    workspace->profile.origin.name);
	json_open(&json, NULL, '{');
	write_meta(&json, output, summary, interval);
	TRY(firefox_write_tables(&json, summary, &row_of_stack));
	json_open(&json, "threads", '[');
	vec_each(track, &firefox->tracks) {
		AUTO_VEC tick_vec ticks = {0};
		TRY(unpack_track(track, summary, interval, &ticks));
		if (ticks.count)
			write_track(&json, firefox, &workspace->profile, track, &ticks,
				    &row_of_stack);
	}
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
	return NULL;
}

static void firefox_deinit(struct output *output)
{
	struct firefox *firefox = output->state;
	vec_each(track, &firefox->tracks)
		writer_deinit(&track->packed);
	vec_free(&firefox->tracks);
	vec_free(&firefox->track_of_thread);
	id_map_deinit(&firefox->track_of_ids);
}

const struct output_format firefox_output_format = {
	"firefox",
	".json",
	OUTPUT_SHOWS_TIMES,
	sizeof(struct firefox),
	.sample = firefox_sample,
	.finish = firefox_finish,
	.deinit = firefox_deinit,
};

const struct output_format firefox_gzip_output_format = {
	"firefox-gzip",
	".json.gz",
	OUTPUT_SHOWS_TIMES | OUTPUT_GZIP,
	sizeof(struct firefox),
	.sample = firefox_sample,
	.finish = firefox_finish,
	.deinit = firefox_deinit,
};
