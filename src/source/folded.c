// Folded stacks: "root;...;leaf COUNT". Nothing tells a thread's name from a function's, so every
// name is a frame, spelled as it stands. Marks such as _[k] become flags again.
#include <inttypes.h>

#include "base/bounds.h"
#include "base/lines.h"
#include "source/formats.h"

enum {
	LINES_TO_DETECT = 32
};

// A real frame with the inlined ones after it is one location.
struct step {
	size_t end; // within the line
	uint32_t stack;
	bool is_cut;
};

struct folded {
	struct source source;
	struct workspace *workspace;
	struct line_reader lines;
	uint32_t kind, thread, marker;
	id_vec location_of_string;
	VEC(struct frame) frames;
	// Sorted lines begin alike, so each line starts from the steps of the one before.
	VEC(char) previous;
	VEC(struct step) steps;
	uint64_t rounded, with_one_count, with_two_counts;
};

struct folded_line {
	struct text stack;
	uint64_t count;
	bool is_rounded;
};

static bool is_skipped(struct text line)
{
	bool is_comment = text_is(line, "#") ||
			  (text_starts_with(line, "# ") && !memchr(line.at, ';', line.length));
	return is_comment || !text_trim(line).length;
}

// Gives what is wrong with the line, or NULL. flamegraph.pl allows a count to have a fraction.
static const char *split_line(struct text line, struct folded_line *ret)
{
	struct text fraction = text_take_last_word(&line);
	struct text whole = text_take_until(&fraction, '.');
	bool is_number = whole.length && line.length;
	*ret = (struct folded_line){0};
	for (size_t i = 0; i < whole.length; i++)
		is_number &= is_digit(whole.at[i]);
	for (size_t i = 0; i < fraction.length; i++) {
		is_number &= is_digit(fraction.at[i]);
		ret->is_rounded |= fraction.at[i] != '0';
	}
	if (!is_number)
		return "it does not end in a blank and a count";
	if (!text_to_decimal(whole, &ret->count))
		return "its count does not fit in 64 bits";
	ret->count = saturating_add(ret->count, fraction.length && fraction.at[0] >= '5');
	while (line.length && is_blank(line.at[line.length - 1]))
		line.length--;
	text_take_suffix(&line, ";");
	ret->stack = line;
	return memchr(line.at, 0, line.length) ? "it holds a NUL byte" : NULL;
}

static bool folded_detect(struct text head)
{
	int good = 0, bad = 0;
	while (head.length && good + bad < LINES_TO_DETECT) {
		struct text line = lines_take_from_head(&head);
		struct folded_line parts;
		if (is_skipped(line))
			continue;
		bool has_frames = memchr(line.at, ';', line.length);
		// The head may end within a long line.
		bool is_long = !head.length && line.length > 1024 && has_frames &&
			       !memchr(line.at, 0, line.length);
		if (is_long || !split_line(line, &parts))
			good += has_frames ? 3 : 1;
		else
			bad++;
	}
	return good > bad;
}

// Removes the mark from NAME and gives its letter, or 0.
static char take_mark(struct text *name)
{
	if (name->length < 5 || text_end(*name)[-1] != ']')
		return 0;
	const char *mark = text_end(*name) - 4;
	if (mark[0] != '_' || mark[1] != '[' || !strchr("kijr", mark[2]))
		return 0;
	name->length -= 4;
	return mark[2];
}

static struct text take_group(struct text *rest)
{
	struct text group = text_take_until(rest, ';');
	if (text_is(group, MARKER_NAME))
		return group;
	for (int depth = 1; rest->length && depth < LIMIT_INLINE_DEPTH; depth++) {
		struct text after = *rest;
		struct text name = text_take_until(&after, ';');
		if (!text_ends_with(name, "_[i]") || name.length == strlen("_[i]"))
			break;
		group = text_between(group.at, text_end(name));
		*rest = after;
	}
	return group;
}

static struct pm_error *add_frame(struct folded *folded, uint32_t module, struct text name)
{
	struct profile *profile = &folded->workspace->profile;
	uint32_t function =
		!name.length || text_is(name, UNKNOWN_NAME)
			? profile_unnamed_function(profile, NO_MODULE)
			: profile_function(profile, (struct function){profile_string(profile, name),
								      NO_ID, module});
	TRY_ALLOC(function != NO_ID && vec_push(&folded->frames, (struct frame){function, NO_ID}));
	return NULL;
}

static struct pm_error *add_location(struct folded *folded, struct text group, uint32_t string,
				     uint32_t *ret)
{
	struct profile *profile = &folded->workspace->profile;
	struct text name = text_take_until(&group, ';');
	char mark = take_mark(&name);
	struct location location = {.variant = string + 1};
	location.flags = mark == 'k' ? FRAME_KERNEL : mark == 'r' ? FRAME_REPAIRED : 0;
	if (mark == 'j')
		TRY_ID(location.module = profile_module(
			       profile, &(struct module){.kind = MODULE_JIT, .path = "[jit]"}));
	folded->frames.count = 0;
	TRY(add_frame(folded, location.module, name));
	while (group.length && !folded->workspace->options.no_inline) {
		name = text_take_until(&group, ';');
		take_mark(&name);
		TRY(add_frame(folded, location.module, name));
	}
	TRY_ID(*ret = profile_location(profile, location));
	struct naming naming = {.frame_count = folded->frames.count, .symbol = NO_ID};
	TRY_ALLOC(profile->namings.at[*ret].frame_count ||
		  profile_name_location(profile, *ret, naming, folded->frames.at));
	return NULL;
}

static struct pm_error *locate(struct folded *folded, struct text group, uint32_t *ret)
{
	uint32_t string = profile_string(&folded->workspace->profile, group);
	TRY_ID(string);
	TRY_ALLOC(vec_extend(&folded->location_of_string, (size_t)string + 1, 0xff));
	uint32_t *known = &folded->location_of_string.at[string];
	if (*known == NO_ID && text_is(group, MARKER_NAME))
		*known = folded->marker;
	if (*known == NO_ID)
		TRY(add_location(folded, group, string, known));
	*ret = *known;
	return NULL;
}

// Drops the outermost frames of a stack that is too deep, and says whether it did.
static bool limit_depth(struct text *stack)
{
	size_t depth = 1;
	for (size_t at = stack->length >= LIMIT_STACK_DEPTH ? stack->length : 0; at; at--) {
		if (stack->at[at - 1] == ';' && ++depth > LIMIT_STACK_DEPTH) {
			*stack = text_after(*stack, at);
			return true;
		}
	}
	return false;
}

// Keeps the steps that STACK shares with the line before. The name after a step decides where it
// ends, so that must be shared too.
static void keep_shared_steps(struct folded *folded, struct text stack)
{
	size_t most = MIN(stack.length, folded->previous.count), same = 0;
	while (same + 8 <= most && memcmp(stack.at + same, folded->previous.at + same, 8) == 0)
		same += 8;
	while (folded->steps.count && vec_last(&folded->steps).end >= same)
		folded->steps.count--;
	folded->steps.count -= folded->steps.count > 0;
}

static struct pm_error *read_stack(struct folded *folded, struct text stack, struct sample *sample)
{
	struct profile *profile = &folded->workspace->profile;
	bool is_too_deep = limit_depth(&stack);
	struct step step = {0};
	keep_shared_steps(folded, is_too_deep ? text_of("") : stack);
	if (folded->steps.count)
		step = vec_last(&folded->steps);
	if (is_too_deep)
		TRY_ID(step.stack = profile_cut_stack(profile));
	for (struct text rest = text_after(stack, step.end); rest.length;) {
		uint32_t location;
		TRY(locate(folded, take_group(&rest), &location));
		TRY_ID(step.stack = profile_stack(profile, step.stack, location));
		step.end = rest.at - stack.at;
		step.is_cut |= location == folded->marker;
		TRY_ALLOC(vec_push(&folded->steps, step));
	}
	folded->previous.count = 0;
	TRY_ALLOC(is_too_deep || vec_append(&folded->previous, stack.at, stack.length));
	sample->stack = step.stack;
	sample->end = is_too_deep ? END_DEPTH_LIMIT : step.is_cut ? END_CUT : END_UNKNOWN;
	return NULL;
}

static void warn_at_end(struct folded *folded)
{
	const struct input *input = folded->lines.input;
	if (folded->rounded)
		note_warning(input->notes, "%s: %" PRIu64 " counts were rounded to whole numbers",
			     input->name, folded->rounded);
	if (folded->with_two_counts > 1 && !folded->with_one_count)
		note_warning(input->notes,
			     "%s: every line ends in two numbers, as in a differential profile; "
			     "the first was taken as part of a name",
			     input->name);
}

static struct pm_error *folded_next(struct source *source, struct event *ret)
{
	struct folded *folded = CONTAINER_OF(source, struct folded, source);
	struct folded_line parts, inner;
	for (;;) {
		struct text line;
		TRY(lines_next(&folded->lines, &line));
		if (!line.at) {
			warn_at_end(folded);
			ret->type = EVENT_END;
			return NULL;
		}
		if (is_skipped(line))
			continue;
		const char *fault = split_line(line, &parts);
		if (!fault)
			break;
		lines_reject(&folded->lines, "%s", fault);
	}
	folded->rounded += parts.is_rounded;
	if (folded->with_one_count || split_line(parts.stack, &inner))
		folded->with_one_count++;
	else
		folded->with_two_counts++;
	*ret = (struct event){
		.type = EVENT_SAMPLE,
		.sample = {folded->kind, folded->thread, -1, .count = parts.count,
			   .period = parts.count},
	};
	return read_stack(folded, parts.stack, &ret->sample);
}

static void folded_close(struct source *source)
{
	struct folded *folded = CONTAINER_OF(source, struct folded, source);
	vec_free(&folded->location_of_string);
	vec_free(&folded->frames);
	vec_free(&folded->previous);
	vec_free(&folded->steps);
	free(folded);
}

static struct pm_error *folded_open(struct input *input, const struct source_options *options,
				    struct workspace *workspace, struct source **ret)
{
	static const struct source_ops ops = {folded_next, folded_close};
	struct profile *profile = &workspace->profile;
	struct folded folded = {{&ops}, workspace, {input}};
	struct event_kind kind = {"samples", "samples", .has_call_graph = true};
	uint32_t cut_stack = profile_cut_stack(profile);
	TRY_ID(cut_stack);
	folded.marker = profile->stacks.at[cut_stack].location;
	TRY_ID(folded.kind = profile_kind(profile, kind));
	TRY_ID(folded.thread = profile_thread(profile, (struct thread){-1, -1, NO_ID}));
	profile->origin.counts_are_weights = true;
	struct folded *copy = malloc(sizeof(*copy));
	TRY_ALLOC(copy);
	*copy = folded;
	*ret = &copy->source;
	return NULL;
}

const struct source_format folded_source_format = {"folded", folded_detect, folded_open};
