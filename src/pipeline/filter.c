#include "pipeline/filter.h"

#include "symbolize/symbolizer.h"

enum {
	FOCUS,
	IGNORE,
};

// In the tables of verdicts and matches, 0 means not yet tested.
enum {
	VERDICT_KEEP = 1,
	VERDICT_DROP = 2,
	MATCHES_TESTED = 1 << 2, // beside 1 << FOCUS and 1 << IGNORE
};

static struct pm_error *compile(struct filter *filter, int which, const char *flag,
				const char *pattern)
{
	if (!pattern)
		return NULL;
	int status = regcomp(&filter->patterns[which], pattern, REG_EXTENDED | REG_NOSUB);
	TRY_ALLOC(status != REG_ESPACE);
	if (status) {
		char cause[128];
		regerror(status, &filter->patterns[which], cause, sizeof(cause));
		return error_new(PM_ERROR_ARGUMENT, "%s '%s': %s", flag, pattern, cause);
	}
	filter->has_pattern[which] = filter->looks_at_stacks = true;
	return NULL;
}

struct pm_error *filter_init(struct filter *filter, const struct filter_options *options,
			     struct workspace *workspace)
{
	*filter = (struct filter){.options = options, .workspace = workspace};
	filter->looks_at_headers = options->event || options->pids.count || options->tids.count ||
				   options->cpus.count || options->comms.count || options->has_time;
	TRY(compile(filter, FOCUS, "--focus", options->focus));
	return compile(filter, IGNORE, "--ignore", options->ignore);
}

void filter_deinit(struct filter *filter)
{
	for (size_t i = 0; i < ARRAY_SIZE(filter->patterns); i++) {
		if (filter->has_pattern[i])
			regfree(&filter->patterns[i]);
	}
	vec_free(&filter->kind_verdicts);
	vec_free(&filter->thread_verdicts);
	vec_free(&filter->function_matches);
	vec_free(&filter->stack_matches);
	vec_free(&filter->path);
}

struct pm_error *filter_check_origin(const struct filter *filter, const struct origin *origin)
{
	if (filter->options->has_time && !origin->has_times)
		return error_new(PM_ERROR_UNSUPPORTED, "%s: --time needs times, which %s",
				 origin->name,
				 origin->lacks_clock_rate ? "need --ghz" : "this input lacks");
	if (filter->options->cpus.count && !origin->has_cpus)
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: --cpu needs CPU numbers, which this input lacks "
				 "(perf records them with --sample-cpu)",
				 origin->name);
	return NULL;
}

// "cycles" stands for "cycles:u" and "cycles/period=1/" too.
static bool is_spelling_of(const char *wanted, const char *name)
{
	struct text rest = text_of(name);
	return text_take_prefix(&rest, wanted) && (!rest.length || strchr(":/", rest.at[0]));
}

bool filter_allows_kind(const struct filter *filter, uint32_t kind)
{
	const struct profile *profile = &filter->workspace->profile;
	const char *wanted = filter->options->event;
	if (!wanted)
		return true;
	for (uint32_t other = profile->first_kind; other < profile->kinds.count; other++) {
		if (strcmp(profile->kinds.at[other].name, wanted) == 0)
			return other == kind || strcmp(profile->kinds.at[kind].family, wanted) == 0;
	}
	return is_spelling_of(wanted, profile->kinds.at[kind].name) ||
	       is_spelling_of(wanted, profile->kinds.at[kind].family);
}

static bool allows_number(const u64_vec *wanted, int32_t number)
{
	vec_each(value, wanted) {
		if (*value == (uint64_t)number)
			return true;
	}
	return !wanted->count;
}

static bool allows_thread(const struct filter *filter, uint32_t id)
{
	const struct profile *profile = &filter->workspace->profile;
	const struct filter_options *options = filter->options;
	const struct thread *thread = &profile->threads.at[id];
	bool name_fits = !options->comms.count;
	vec_each(comm, &options->comms)
		name_fits |= thread->name != NO_ID &&
			     text_is(profile_text(profile, thread->name), *comm);
	return name_fits && allows_number(&options->pids, thread->pid) &&
	       allows_number(&options->tids, thread->tid);
}

struct pm_error *filter_test_header(struct filter *filter, const struct sample *sample, bool *ret)
{
	const struct filter_options *options = filter->options;
	TRY_ALLOC(vec_extend(&filter->kind_verdicts, (size_t)sample->kind + 1, 0) &&
		  vec_extend(&filter->thread_verdicts, (size_t)sample->thread + 1, 0));
	uint8_t *kind = &filter->kind_verdicts.at[sample->kind];
	uint8_t *thread = &filter->thread_verdicts.at[sample->thread];
	if (!*kind)
		*kind = filter_allows_kind(filter, sample->kind) ? VERDICT_KEEP : VERDICT_DROP;
	if (!*thread)
		*thread = allows_thread(filter, sample->thread) ? VERDICT_KEEP : VERDICT_DROP;
	*ret = *kind == VERDICT_KEEP && *thread == VERDICT_KEEP &&
	       allows_number(&options->cpus, sample->cpu) &&
	       (!options->has_time ||
		(sample->time >= options->start_ns && sample->time <= options->end_ns));
	return NULL;
}

static uint8_t match_name(const struct filter *filter, const char *name)
{
	uint8_t matches = MATCHES_TESTED;
	for (size_t i = 0; i < ARRAY_SIZE(filter->patterns); i++) {
		if (filter->has_pattern[i] && regexec(&filter->patterns[i], name, 0, NULL, 0) == 0)
			matches |= 1 << i;
	}
	return matches;
}

static struct pm_error *match_location(struct filter *filter, uint32_t location, uint8_t *matches)
{
	const struct profile *profile = &filter->workspace->profile;
	TRY(symbolize(filter->workspace->symbolizer, location));
	TRY_ALLOC(vec_extend(&filter->function_matches, profile->functions.count, 0));
	for (size_t i = 0; i < profile->namings.at[location].frame_count; i++) {
		uint32_t function = profile_frames(profile, location)[i].function;
		uint8_t *known = &filter->function_matches.at[function];
		if (!*known)
			*known = match_name(filter, profile_function_name(profile, function).at);
		*matches |= *known;
	}
	return NULL;
}

struct pm_error *filter_test_stack(struct filter *filter, uint32_t stack, bool *ret)
{
	const struct profile *profile = &filter->workspace->profile;
	TRY_ALLOC(vec_extend(&filter->stack_matches, (size_t)stack + 1, 0));
	uint8_t *known = filter->stack_matches.at;
	for (; stack != EMPTY_STACK && !known[stack]; stack = profile->stacks.at[stack].caller)
		TRY_ALLOC(vec_push(&filter->path, stack));
	uint8_t matches = known[stack];
	while (filter->path.count) {
		stack = filter->path.at[--filter->path.count];
		TRY(match_location(filter, profile->stacks.at[stack].location, &matches));
		known[stack] = matches;
	}
	*ret = (matches & 1 << FOCUS || !filter->has_pattern[FOCUS]) && !(matches & 1 << IGNORE);
	return NULL;
}
