// The text of `perf script` as a source. A sample ends where the next header begins.
#include "base/bounds.h"
#include "base/lines.h"
#include "format/perf.h"
#include "source/formats.h"
#include "source/script/frames.h"
#include "source/script/grammar.h"

enum {
	LINES_TO_DETECT = 200
};

struct draft {
	struct sample sample;
	bool is_open, is_flat;
};

struct script {
	struct source source;
	struct profile *profile;
	struct line_reader lines;
	struct frame_lines frames;
	struct draft draft;
	id_vec rows; // the draft's frames
	bool has_headers, has_modules;
	bool skips_frames; // their header could not be read
	uint32_t last_kind;
	// Short lines that may be the start of a thread's name, since perf prints its newlines as
	// they are.
	char fragment[2 * LONGEST_COMM];
	size_t fragment_length;
	uint64_t fragment_line;
};

static bool is_sure(const struct script_header *header)
{
	return header->fields & SCRIPT_TIME ||
	       (header->fields & SCRIPT_EVENT && header->fields & (SCRIPT_PERIOD | SCRIPT_FRAME));
}

static bool script_detect(struct text head)
{
	int good = 0, bad = 0;
	for (int seen = 0; head.length && seen < LINES_TO_DETECT; seen++) {
		struct text line = lines_take_from_head(&head);
		struct script_header header;
		struct script_frame frame;
		if (!text_trim(line).length || line.at[0] == '#')
			continue;
		bool is_chain = is_blank(line.at[0]) && script_frame_parse(line, &frame) &&
				(line.at[0] == '\t' || frame.module.length);
		if (is_chain || (script_header_parse(line, &header) &&
				 (is_sure(&header) || header.fields & SCRIPT_FRAME)))
			good += 2;
		else
			bad++;
	}
	return good > bad;
}

static struct pm_error *find_kind(struct script *script, const struct script_header *header,
				  uint32_t *ret)
{
	struct profile *profile = script->profile;
	struct text event = header->event.length ? header->event : text_of("samples");
	if (script->last_kind == NO_ID ||
	    !text_is(event, profile->kinds.at[script->last_kind].name)) {
		AUTO_FREE char *name = strndup(event.at, event.length);
		TRY_ALLOC(name);
		char unit[256], family[256];
		bool has_period = header->fields & SCRIPT_PERIOD;
		struct event_kind kind = {
			name, has_period ? perf_event_unit(name, unit, sizeof(unit)) : "samples",
			perf_event_family(name, family, sizeof(family)), .has_period = has_period};
		TRY_ID(script->last_kind = profile_kind(profile, kind));
	}
	*ret = script->last_kind;
	return NULL;
}

static struct pm_error *finish_sample(struct script *script, struct event *ret)
{
	struct draft *draft = &script->draft;
	if (!draft->is_open)
		return NULL;
	draft->is_open = false;
	*ret = (struct event){.type = EVENT_SAMPLE, .sample = draft->sample};
	if (script->rows.count)
		ret->sample.ip = script->frames.rows.at[script->rows.at[0]].address;
	if (draft->is_flat)
		ret->sample.end = END_NO_CALL_GRAPH;
	else if (script->rows.count)
		script->profile->kinds.at[ret->sample.kind].has_call_graph = true;
	TRY(frame_lines_stack(&script->frames, &script->rows, stack_is_cut(ret->sample.end),
			      &ret->sample.stack));
	script->rows.count = 0;
	return NULL;
}

static void drop_fragment(struct script *script)
{
	if (!script->fragment_length)
		return;
	uint64_t present = script->lines.number;
	script->lines.number = script->fragment_line;
	lines_reject(&script->lines, "it is neither a sample's header nor a frame");
	script->lines.number = present;
	script->fragment_length = 0;
}

static struct text whole_comm(struct script *script, struct text comm)
{
	if (script->fragment_length + comm.length > LONGEST_COMM)
		drop_fragment(script);
	if (!script->fragment_length)
		return comm;
	char *end = mempcpy(script->fragment + script->fragment_length, comm.at, comm.length);
	script->fragment_length = 0;
	return text_between(script->fragment, end);
}

static struct pm_error *begin_sample(struct script *script, const struct script_header *header)
{
	struct profile *profile = script->profile;
	struct text comm = whole_comm(script, header->comm);
	struct thread thread = {header->pid, header->tid, NO_ID};
	if (comm.length && !text_is(comm, UNKNOWN_NAME))
		TRY_ID(thread.name = profile_string(profile, comm));
	struct sample sample = {.cpu = header->cpu, .time = header->time, .count = 1};
	sample.period = header->fields & SCRIPT_PERIOD ? header->period : 1;
	TRY_ID(sample.thread = profile_thread(profile, thread));
	TRY(find_kind(script, header, &sample.kind));
	profile->origin.has_times |= (header->fields & SCRIPT_TIME) != 0;
	profile->origin.has_cpus |= (header->fields & SCRIPT_CPU) != 0;
	script->draft = (struct draft){sample, true, header->fields & SCRIPT_FRAME};
	script->skips_frames = false;
	if (!script->draft.is_flat)
		return NULL;
	uint32_t row;
	TRY(frame_lines_find(&script->frames, header->rest, &row));
	TRY_ALLOC(row == NO_ID || vec_push(&script->rows, row));
	return NULL;
}

// With -F comm,ip or -F ip, nothing marks a header.
static struct pm_error *begin_bare_sample(struct script *script)
{
	char comm[sizeof(script->fragment)];
	size_t length = script->fragment_length - (script->fragment_length > 0);
	memcpy(comm, script->fragment, length);
	script->fragment_length = 0;
	return begin_sample(script,
			    &(struct script_header){0, text_trim((struct text){comm, length}),
						    text_of(""), -1, -1, -1});
}

static struct pm_error *take_frame(struct script *script, uint32_t row)
{
	struct draft *draft = &script->draft;
	if (UNLIKELY(!draft->is_open)) {
		if (script->has_headers && !script->skips_frames && !script->fragment_length)
			lines_reject(&script->lines, "it is a frame that follows no header");
		if (script->has_headers || script->skips_frames) {
			drop_fragment(script);
			script->skips_frames = true;
			return NULL;
		}
		TRY(begin_bare_sample(script));
	}
	bool has_module = script->frames.rows.at[row].has_module;
	if (UNLIKELY(script->lines.unterminated && script->has_modules && !has_module)) {
		lines_reject(&script->lines, "the text ends within it");
		script->profile->origin.is_truncated = true;
		draft->sample.end = END_CUT;
		return NULL;
	}
	script->has_modules = has_module;
	if (UNLIKELY(draft->is_flat)) {
		draft->is_flat = false;
		script->rows.count = 0;
	}
	if (UNLIKELY(script->rows.count == LIMIT_STACK_DEPTH))
		draft->sample.end = END_DEPTH_LIMIT;
	else
		TRY_ALLOC(vec_push(&script->rows, row));
	return NULL;
}

static struct pm_error *take_unreadable(struct script *script, struct text line, struct event *ret)
{
	if (line.at[0] == '\t' && script->draft.is_open) {
		// Leaving it out would make its callee seem to be called by its caller.
		uint32_t row;
		lines_reject(&script->lines,
			     "it is not a frame; " UNKNOWN_NAME " stands in for it");
		TRY(frame_lines_find(&script->frames,
				     text_of("0 " UNKNOWN_NAME " (" UNKNOWN_NAME ")"), &row));
		return take_frame(script, row);
	}
	struct text word = text_trim(line);
	if (script->fragment_length + word.length > LONGEST_COMM)
		drop_fragment(script);
	if (word.length <= LONGEST_COMM) {
		if (!script->fragment_length)
			script->fragment_line = script->lines.number;
		*(char *)mempcpy(script->fragment + script->fragment_length, word.at, word.length) =
			'\n';
		script->fragment_length += word.length + 1;
	} else {
		lines_reject(&script->lines, "it is neither a sample's header nor a frame");
		script->skips_frames = true;
	}
	return finish_sample(script, ret);
}

static struct pm_error *take_other_line(struct script *script, struct text line, struct event *ret)
{
	if (!text_trim(line).length) {
		script->skips_frames &= script->has_headers;
		return script->has_headers ? NULL : finish_sample(script, ret);
	}
	struct script_header header;
	bool is_header = script_header_parse(line, &header);
	bool is_certain = is_header && is_sure(&header);
	if (line.at[0] == '#' &&
	    !(is_certain && header.fields & SCRIPT_TID && header.comm.length <= LONGEST_COMM))
		return NULL;
	if (is_header && text_starts_with(header.rest, "PERF_RECORD_"))
		return NULL;
	if (!is_certain && script->rows.count) {
		bool is_source;
		TRY(frame_lines_add_source(&script->frames, vec_last(&script->rows), line,
					   &is_source));
		if (is_source)
			return NULL;
	}
	// Pasting may have turned a frame's tab into blanks.
	if (!is_certain && is_blank(line.at[0]) && script->draft.is_open &&
	    !script->draft.is_flat) {
		uint32_t row;
		TRY(frame_lines_find(&script->frames, line, &row));
		if (row != NO_ID)
			return take_frame(script, row);
	}
	if (!is_header || (script->profile->origin.has_times && !(header.fields & SCRIPT_TIME)))
		return take_unreadable(script, line, ret);
	script->has_headers = true;
	TRY(finish_sample(script, ret));
	return begin_sample(script, &header);
}

static struct pm_error *script_next(struct source *source, struct event *ret)
{
	struct script *script = CONTAINER_OF(source, struct script, source);
	for (ret->type = EVENT_END; ret->type == EVENT_END;) {
		struct text line;
		TRY(lines_next(&script->lines, &line));
		if (!line.at) {
			drop_fragment(script);
			return finish_sample(script, ret);
		}
		uint32_t row = NO_ID;
		if (LIKELY(line.length && line.at[0] == '\t'))
			TRY(frame_lines_find(&script->frames, line, &row));
		TRY(row != NO_ID ? take_frame(script, row) : take_other_line(script, line, ret));
	}
	return NULL;
}

static void script_close(struct source *source)
{
	struct script *script = CONTAINER_OF(source, struct script, source);
	frame_lines_deinit(&script->frames);
	vec_free(&script->rows);
	free(script);
}

static struct pm_error *script_open(struct input *input, const struct source_options *options,
				    struct workspace *workspace, struct source **ret)
{
	static const struct source_ops ops = {script_next, script_close};
	struct script *script = malloc(sizeof(*script));
	TRY_ALLOC(script);
	*script = (struct script){
		{&ops}, &workspace->profile, {input}, {workspace}, .last_kind = NO_ID};
	workspace->profile.origin.has_addresses = true;
	*ret = &script->source;
	return NULL;
}

const struct source_format script_source_format = {"script", script_detect, script_open};
