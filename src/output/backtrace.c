// Each sample as a thread's stack, innermost frame first, as text or JSON.
#include <inttypes.h>

#include "arch/arch.h"
#include "base/escape.h"
#include "base/json.h"
#include "output/formats.h"
#include "symbolize/symbolizer.h"

struct backtrace {
	struct json json;
	bool has_begun;
};

// One function of a frame: there are several where calls were inlined.
struct level {
	const struct raw_frame *raw;
	const struct module *module; // or NULL
	struct text name;
	const char *file; // or NULL
	uint32_t line;
	bool is_inlined;
	bool was_interrupted; // by the frames before it, which it did not call
};

typedef VEC(struct level) level_vec;

static struct pm_error *gather_levels(struct workspace *workspace, const struct sample *sample,
				      level_vec *ret)
{
	const struct profile *profile = &workspace->profile;
	uint32_t stack = sample->stack;
	for (size_t i = 0; i < sample->frame_count; i++, stack = profile->stacks.at[stack].caller) {
		uint32_t location = profile->stacks.at[stack].location;
		TRY(symbolize(workspace->symbolizer, location));
		size_t count = profile->namings.at[location].frame_count;
		for (size_t depth = count; depth--;) {
			const struct frame *frame = &profile_frames(profile, location)[depth];
			struct level level = {
				&sample->frames[i],
				profile->locations.at[location].module == NO_MODULE
					? NULL
					: profile_module_of(profile, location),
				profile_function_name(profile, frame->function),
				frame->file == NO_ID ? NULL : profile_text(profile, frame->file).at,
				frame->line,
				depth > 0,
				i && depth == count - 1 &&
					!(sample->frames[i].flags & FRAME_RETURN)};
			TRY_ALLOC(vec_push(ret, level));
		}
	}
	return NULL;
}

static void write_level(struct writer *out, const struct level *level, size_t number, int digits)
{
	if (level->was_interrupted)
		write_string(out, "       <exception or signal>\n");
	write_format(out, "  #%-3zu 0x%0*" PRIx64 "  ", number, digits, level->raw->pc);
	write_printable(out, level->name);
	write_string(out, level->is_inlined ? " (inlined)" : "");
	if (level->file || level->module) {
		write_string(out, level->file ? " at " : " in ");
		write_printable(out, text_of(level->file ?: level->module->name));
	}
	if (level->file && level->line)
		write_format(out, ":%u", level->line);
	write_char(out, '\n');
}

static struct pm_error *text_sample(struct output *output, const struct sample *sample)
{
	struct backtrace *backtrace = output->state;
	const struct profile *profile = &output->workspace->profile;
	const struct thread *thread = &profile->threads.at[sample->thread];
	const struct arch *arch = arch_by_name(profile->origin.arch);
	AUTO_VEC level_vec levels = {0};
	TRY(gather_levels(output->workspace, sample, &levels));
	write_format(output->out, "%sThread %d", backtrace->has_begun ? "\n" : "", thread->tid);
	backtrace->has_begun = true;
	if (thread->name != NO_ID) {
		write_string(output->out, " (");
		write_printable(output->out, profile_text(profile, thread->name));
		write_char(output->out, ')');
	}
	write_char(output->out, '\n');
	vec_each(level, &levels)
		write_level(output->out, level, level - levels.at, arch ? 2 * arch->word_size : 16);
	if (stack_is_cut(sample->end))
		write_format(output->out, "       " MARKER_NAME " %s\n",
			     sample->end == END_COPY_TOO_SMALL
				     ? "the rest of the stack could not be read"
				     : stack_end_describe(sample->end));
	return NULL;
}

static struct json *begin_json(struct output *output)
{
	struct backtrace *backtrace = output->state;
	if (!backtrace->has_begun) {
		*backtrace = (struct backtrace){{output->out}, true};
		json_open(&backtrace->json, NULL, '{');
		json_open(&backtrace->json, "threads", '[');
	}
	return &backtrace->json;
}

static struct pm_error *json_sample(struct output *output, const struct sample *sample)
{
	const struct profile *profile = &output->workspace->profile;
	const struct thread *thread = &profile->threads.at[sample->thread];
	AUTO_VEC level_vec levels = {0};
	TRY(gather_levels(output->workspace, sample, &levels));
	struct json *json = begin_json(output);
	json_open(json, NULL, '{');
	json_int(json, "id", thread->tid);
	json_string(json, "name",
		    thread->name == NO_ID ? NULL : profile_text(profile, thread->name).at);
	json_bool(json, "complete", sample->end == END_WHOLE);
	json_string(json, "end", stack_end_name(sample->end));
	json_open(json, "frames", '[');
	vec_each(level, &levels) {
		json_open(json, NULL, '{');
		json_address(json, "address", level->raw->pc);
		json_text(json, "name", level->name);
		json_string(json, "module", level->module ? level->module->path : NULL);
		json_string(json, "file", level->file);
		json_optional_uint(json, "line", level->file && level->line, level->line);
		json_bool(json, "inlined", level->is_inlined);
		json_bool(json, "interrupted", level->was_interrupted);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_close(json, '}');
	return NULL;
}

static struct pm_error *json_finish(struct output *output, const struct summary *summary)
{
	struct json *json = begin_json(output);
	json_close(json, ']');
	json_close(json, '}');
	json_end_line(json);
	return NULL;
}

const struct output_format backtrace_output_format = {
	"backtrace", "", OUTPUT_WANTS_FRAMES, sizeof(struct backtrace), .sample = text_sample};

const struct output_format backtrace_json_output_format = {
	"backtrace",	       "",
	OUTPUT_WANTS_FRAMES,   sizeof(struct backtrace),
	.sample = json_sample, .finish = json_finish,
};
