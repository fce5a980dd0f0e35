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
	uint64_t time;
	uint32_t stack, kind;
};

// A thread, whatever names it had.
struct track {
	struct thread thread; // with its last name
	VEC(struct tick) ticks;
	u64_vec counts; // of the ticks, as far as any was not 1
	bool is_unsorted;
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
	track->is_unsorted |= track->ticks.count && sample->time < vec_last(&track->ticks).time;
	while (UNLIKELY(sample->count != 1) && track->counts.count <= track->ticks.count)
		TRY_ALLOC(vec_push(&track->counts,
				   track->counts.count < track->ticks.count ? 1 : sample->count));
	TRY_ALLOC(
		vec_push(&track->ticks, (struct tick){sample->time, sample->stack, sample->kind}));
	return NULL;
}

// Keeps the ticks of the chosen event, in order. Each then has its count in place of its kind, and
// an input without times gets one tick after another.
static struct pm_error *settle_track(struct track *track, const struct summary *summary,
				     uint64_t interval)
{
	const struct profile *profile = &summary->workspace->profile;
	uint64_t clock = 0;
	size_t kept = 0;
	for (size_t i = 0; i < track->ticks.count; i++) {
		struct tick tick = track->ticks.at[i];
		if (!profile->kinds.at[tick.kind].is_chosen)
			continue;
		uint64_t count = i < track->counts.count ? track->counts.at[i] : 1;
		if (count > UINT32_MAX - 1)
			return error_new(PM_ERROR_UNSUPPORTED,
					 "%s: a stack's count is too large for Firefox output; its "
					 "counts look like periods, so fold with --weight samples",
					 profile->origin.name);
		tick.kind = count;
		tick.time = summary->end_ns ? MIN(tick.time, summary->end_ns) -
						      MIN(tick.time, summary->start_ns)
					    : clock;
		clock += interval;
		track->ticks.at[kept++] = tick;
	}
	track->ticks.count = kept;
	TRY_ALLOC(!track->is_unsorted || vec_sort_by_key(&track->ticks));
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

static void write_samples(struct json *json, const struct track *track, const id_vec *row_of_stack)
{
	json_open(json, "samples", '{');
	json_open(json, "stack", '[');
	vec_each(tick, &track->ticks)
		column_put_row(json, row_of_stack->at[tick->stack]);
	json_close(json, ']');
	json_open(json, "timeDeltas", '[');
	// To the microsecond, which is finer than any sampler and compresses far better.
	uint64_t last = 0;
	vec_each(tick, &track->ticks) {
		uint64_t time = tick->time - tick->time % 1000;
		write_milliseconds(json, NULL, time - last);
		last = time;
	}
	json_close(json, ']');
	if (track->counts.count) {
		json_open(json, "weight", '[');
		vec_each(tick, &track->ticks)
			column_put_row(json, tick->kind);
		json_close(json, ']');
	} else {
		json_literal(json, "weight", "null");
	}
	json_string(json, "weightType", "samples");
	columns_close(json, track->ticks.count);
}

static struct text name_of(const struct profile *profile, struct thread thread)
{
	return thread.name == NO_ID ? text_base_name(text_of(profile->origin.name))
				    : profile_text(profile, thread.name);
}

static void write_track(struct json *json, const struct firefox *firefox,
			const struct profile *profile, const struct track *track,
			const id_vec *row_of_stack)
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
	write_samples(json, track, row_of_stack);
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
		TRY(settle_track(track, summary, interval));
		if (track->ticks.count)
			write_track(&json, firefox, &workspace->profile, track, &row_of_stack);
		vec_free(&track->ticks);
	}
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
	return NULL;
}

static void firefox_deinit(struct output *output)
{
	struct firefox *firefox = output->state;
	vec_each(track, &firefox->tracks) {
		vec_free(&track->ticks);
		vec_free(&track->counts);
	}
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
