#include "output/health.h"

#include "base/memory.h"
#include "base/writer.h"
#include "symbolize/symbolizer.h"
#include "unwind/unwinder.h"

enum {
	WARN_ABOVE_PERCENT = 5
};

enum location_trait {
	IS_UNNAMED = 1,
	IS_USER = 2,
	IS_REPAIRED = 4,
	IS_START = 8,	 // a function that threads begin in
	IS_PRELUDE = 16, // may lie outside the program's own frames: start-up code, or junk
	IS_LIBC = 32,
};

// What holds for a stack. The first four are inherited from its locations.
enum stack_trait {
	HAS_UNNAMED = IS_UNNAMED,
	HAS_USER = IS_USER,
	HAS_REPAIRED = IS_REPAIRED,
	HAS_START = IS_START,
	PAST_PRELUDE = 16,
	PRELUDE_HAS_LIBC = 32,
};

struct assessor {
	struct health *health;
	struct workspace *workspace;
	const struct arch *arch;
	uint8_t *of_location, *of_stack;
	uint32_t *outermost; // by stack: its outermost location that lies in a mapping, or NO_ID
	bool with_blames;
	struct id_map blame_of_key;
	id_vec last_entry; // by blame: the last entry that it counted
	uint32_t entry, causes_of_entry;
};

static void assessor_deinit(struct assessor *assessor)
{
	free(assessor->of_location);
	free(assessor->of_stack);
	free(assessor->outermost);
	id_map_deinit(&assessor->blame_of_key);
	vec_free(&assessor->last_entry);
}

static bool is_start_function(struct text name)
{
	static const char *const names[] = {
		"main",		"_start",	  "__libc_start_main", "__libc_start_call_main",
		"__libc_init",	"start_thread",	  "__start_thread",    "clone",
		"clone3",	"__clone",	  "__clone3",	       "thread_start",
		"_dl_start",	"_dl_start_user", "runtime.goexit",    "runtime.mstart",
		"runtime.main", "runtime.mcall",  "__start_context",
	};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (text_is(name, names[i]))
			return true;
	}
	return false;
}

static uint8_t traits_of_location(const struct profile *profile, uint32_t id)
{
	const struct location *location = &profile->locations.at[id];
	if (location->flags & FRAME_MARKER)
		return 0;
	const struct module *module = profile->modules.at[location->module];
	uint32_t function = profile_frames(profile, id)->function;
	uint8_t traits = location->flags & FRAME_REPAIRED ? IS_REPAIRED : 0;
	if (!(location->flags & FRAME_KERNEL) && !module->is_kernel)
		traits |= IS_USER;
	if (is_start_function(profile_function_name(profile, function)))
		return traits | IS_START | IS_PRELUDE;
	if (!profile->functions.at[function].is_unnamed)
		return traits;
	if (text_starts_with(text_of(module->name), "libc."))
		traits |= IS_LIBC | IS_PRELUDE;
	return traits | IS_UNNAMED | (module->kind == MODULE_NONE ? IS_PRELUDE : 0);
}

static struct pm_error *find_traits(struct assessor *assessor)
{
	const struct profile *profile = &assessor->workspace->profile;
	size_t stacks = profile->stacks.count;
	TRY_ALLOC(assessor->of_location = malloc(profile->locations.count + 1));
	TRY_ALLOC(assessor->of_stack = table_resize(NULL, stacks, 1));
	TRY_ALLOC(assessor->outermost = table_resize(NULL, stacks, sizeof(uint32_t)));
	for (size_t id = 0; id < profile->locations.count; id++)
		assessor->of_location[id] = traits_of_location(profile, id);
	assessor->of_stack[EMPTY_STACK] = 0;
	assessor->outermost[EMPTY_STACK] = NO_ID;
	for (size_t id = 1; id < stacks; id++) {
		struct stack stack = profile->stacks.at[id];
		unsigned own = assessor->of_location[stack.location];
		unsigned traits = assessor->of_stack[stack.caller];
		traits |= own & (HAS_USER | HAS_REPAIRED | HAS_START);
		if (traits & PAST_PRELUDE || !(own & IS_PRELUDE))
			traits |= PAST_PRELUDE | (own & HAS_UNNAMED);
		else if (own & IS_LIBC)
			traits |= PRELUDE_HAS_LIBC;
		assessor->of_stack[id] = traits;
		uint32_t outermost = assessor->outermost[stack.caller];
		if (outermost == NO_ID && profile->locations.at[stack.location].module != NO_MODULE)
			outermost = stack.location;
		assessor->outermost[id] = outermost;
	}
	return NULL;
}

static struct pm_error *blame(struct assessor *assessor, unsigned cause, uint32_t location,
			      uint64_t samples)
{
	struct health *health = assessor->health;
	if (!(assessor->causes_of_entry & 1u << cause))
		health->of_cause[cause] = saturating_add(health->of_cause[cause], samples);
	assessor->causes_of_entry |= 1u << cause;
	if (!assessor->with_blames)
		return NULL;
	uint32_t module = location == NO_ID
				  ? NO_MODULE
				  : assessor->workspace->profile.locations.at[location].module;
	uint32_t id = id_map_get(&assessor->blame_of_key, id_pair(cause, module));
	if (id == NO_ID) {
		id = health->blames.count;
		TRY_ALLOC(vec_push(&health->blames, (struct blame){cause, module, location}) &&
			  vec_push(&assessor->last_entry, NO_ID) &&
			  id_map_set(&assessor->blame_of_key, id_pair(cause, module), id));
	}
	if (assessor->last_entry.at[id] != assessor->entry)
		health->blames.at[id].samples =
			saturating_add(health->blames.at[id].samples, samples);
	assessor->last_entry.at[id] = assessor->entry;
	return NULL;
}

static unsigned why_unnamed(const struct workspace *workspace, uint32_t module)
{
	enum module_kind kind = workspace->profile.modules.at[module]->kind;
	if (kind == MODULE_NONE && workspace->profile.origin.has_addresses)
		return END_UNMAPPED;
	enum names_outcome outcome = symbolizer_outcome(workspace->symbolizer, module);
	if (outcome == NAMES_MISMATCH)
		return END_BUILD_ID_MISMATCH;
	return outcome == NAMES_MISSING_FILE && kind == MODULE_FILE ? END_MISSING_BINARY
								    : CAUSE_NO_SYMBOLS;
}

// The kernel follows frame pointers until they stop making sense, and does not say why it stopped.
// A chain is whole if it reaches start-up code, or ends in a function that does keep the pointer.
static struct pm_error *judge_chain(struct assessor *assessor, uint32_t stack, unsigned *cause)
{
	struct workspace *workspace = assessor->workspace;
	unsigned traits = assessor->of_stack[stack];
	uint32_t outermost = assessor->outermost[stack];
	*cause = CAUSE_NONE;
	if (traits & HAS_START || !(traits & HAS_USER) ||
	    (traits & PRELUDE_HAS_LIBC && traits & PAST_PRELUDE))
		return NULL;
	struct location location = outermost == NO_ID ? (struct location){0}
						      : workspace->profile.locations.at[outermost];
	enum module_kind kind = workspace->profile.modules.at[location.module]->kind;
	if (kind != MODULE_FILE && kind != MODULE_VDSO && kind != MODULE_JIT)
		return NULL;
	*cause = why_unnamed(workspace, location.module);
	if (*cause != CAUSE_NO_SYMBOLS)
		return NULL;
	const struct rule *rule = NULL;
	if (assessor->arch)
		TRY(unwinder_rule(workspace->unwinder, assessor->arch, location.module,
				  frame_lookup_address(location.address, location.flags), &rule));
	enum frame_pointer_use use = rule ? rule_frame_pointer_use(rule) : FRAME_POINTER_UNKNOWN;
	*cause = use == FRAME_POINTER_OMITTED ? CAUSE_NO_FRAME_POINTERS : CAUSE_NONE;
	return NULL;
}

// On x86 the kernel finds no trace of the caller of a function that has no frame record.
static struct pm_error *check_leaf(struct assessor *assessor, const struct tally_entry *entry)
{
	struct workspace *workspace = assessor->workspace;
	const struct profile *profile = &workspace->profile;
	struct stack leaf = profile->stacks.at[entry->stack];
	while (leaf.caller != NO_ID && !(assessor->of_location[leaf.location] & IS_USER))
		leaf = profile->stacks.at[leaf.caller];
	if (!assessor->arch || assessor->arch->link != NO_REGISTER || leaf.caller == NO_ID ||
	    leaf.caller == EMPTY_STACK)
		return NULL;
	// Chains from the CPU's branch record have exact addresses, and skip nothing.
	struct location location = profile->locations.at[leaf.location];
	if (location.flags ||
	    profile->locations.at[profile->stacks.at[leaf.caller].location].flags != FRAME_RETURN)
		return NULL;
	const struct rule *rule;
	TRY(unwinder_rule(workspace->unwinder, assessor->arch, location.module, location.address,
			  &rule));
	if (rule_frame_pointer_use(rule) == FRAME_POINTER_OMITTED)
		assessor->health->skip_a_caller += entry->count;
	return NULL;
}

// Blames the modules of the unnamed frames, as far out as the program's own frames go.
static struct pm_error *blame_names(struct assessor *assessor, const struct tally_entry *entry)
{
	const struct profile *profile = &assessor->workspace->profile;
	for (uint32_t at = entry->stack;
	     at == entry->stack || (at != EMPTY_STACK && assessor->of_stack[at] & HAS_UNNAMED);
	     at = profile->stacks.at[at].caller) {
		uint32_t location = profile->stacks.at[at].location;
		if (assessor->of_location[location] & IS_UNNAMED)
			TRY(blame(assessor,
				  why_unnamed(assessor->workspace,
					      profile->locations.at[location].module),
				  location, entry->count));
	}
	return NULL;
}

static struct pm_error *assess_entry(struct assessor *assessor, const struct tally_entry *entry)
{
	struct health *health = assessor->health;
	const struct profile *profile = &assessor->workspace->profile;
	unsigned traits = assessor->of_stack[entry->stack], cause = entry->end;
	if (cause == END_UNKNOWN)
		TRY(judge_chain(assessor, entry->stack, &cause));
	if (cause != CAUSE_NONE)
		TRY(blame(assessor, cause, assessor->outermost[entry->stack], entry->count));
	bool is_cut = cause != CAUSE_NONE && cause != END_NO_CALL_GRAPH;
	bool is_unnamed =
		traits & HAS_UNNAMED ||
		(entry->stack != EMPTY_STACK &&
		 assessor->of_location[profile->stacks.at[entry->stack].location] & IS_UNNAMED);
	if (is_unnamed && assessor->with_blames)
		TRY(blame_names(assessor, entry));
	if (assessor->with_blames && entry->end == END_UNKNOWN && cause == CAUSE_NONE)
		TRY(check_leaf(assessor, entry));
	health->knows_ends |= entry->end != END_UNKNOWN;
	health->complete += cause == CAUSE_NONE ? entry->count : 0;
	health->repaired += traits & HAS_REPAIRED ? entry->count : 0;
	health->cut += is_cut ? entry->count : 0;
	health->unnamed += is_unnamed ? entry->count : 0;
	health->affected += is_cut || is_unnamed ? entry->count : 0;
	return NULL;
}

struct pm_error *health_assess(struct health *health, const struct summary *summary,
			       bool with_blames)
{
	const struct origin *origin = &summary->workspace->profile.origin;
	AUTO(assessor_deinit)
	struct assessor assessor = {health, summary->workspace, .with_blames = with_blames};
	assessor.arch = origin->arch ? arch_by_name(origin->arch) : NULL;
	*health = (struct health){.knows_ends =
					  origin->format && strcmp(origin->format, "perf") == 0};
	TRY(find_traits(&assessor));
	summary_each(entry, summary) {
		assessor.entry = entry - summary->entries;
		assessor.causes_of_entry = 0;
		TRY(assess_entry(&assessor, entry));
	}
	return NULL;
}

void health_deinit(struct health *health)
{
	vec_free(&health->blames);
}

static const char *main_reason_for_cuts(const struct health *health)
{
	unsigned main = END_CUT;
	for (unsigned cause = END_CUT; cause <= CAUSE_NO_FRAME_POINTERS; cause++) {
		if (health->of_cause[cause] > health->of_cause[main])
			main = cause;
	}
	return main == CAUSE_NO_FRAME_POINTERS ? "code has no frame pointers"
					       : stack_end_describe(main);
}

struct pm_error *health_warn(const struct summary *summary)
{
	AUTO(health_deinit) struct health health = {0};
	TRY(health_assess(&health, summary, false));
	if (percent(health.affected, summary->samples) <= WARN_ABOVE_PERCENT)
		return NULL;
	double cut = percent(health.cut, summary->samples);
	double unnamed = percent(health.unnamed, summary->samples);
	AUTO(writer_deinit) struct writer text = {0};
	if (cut >= 1)
		write_format(&text, "%.0f%% of stacks are cut short (mostly: %s)", cut,
			     main_reason_for_cuts(&health));
	if (unnamed >= 1)
		write_format(&text,
			     cut >= 1 ? " and %.0f%% have unnamed frames"
				      : "%.0f%% of stacks have unnamed frames",
			     unnamed);
	const struct workspace *workspace = summary->workspace;
	note_warning(&workspace->notes, "%s: %s; `profmill doctor` gives the fix",
		     workspace->profile.origin.name, writer_text(&text).at);
	return NULL;
}
