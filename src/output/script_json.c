// `script --json`: an object for each sample, with its named frames, leaf first.
#include "base/json.h"
#include "object/store.h"
#include "output/call_tree.h"
#include "output/formats.h"
#include "symbolize/symbolizer.h"

static struct pm_error *write_location(struct json *json, struct workspace *workspace, uint32_t id)
{
	const struct profile *profile = &workspace->profile;
	struct location location = profile->locations.at[id];
	const struct object *object;
	TRY(symbolize(workspace->symbolizer, id));
	TRY(object_store_binary(workspace->objects, location.module, &object));
	// A return address may lie just past its segment.
	uint64_t lookup = frame_lookup_address(location.address, location.flags), in_elf;
	bool is_in_elf =
		object_store_elf_address(workspace->objects, location.module, lookup, &in_elf);
	for (size_t i = profile->namings.at[id].frame_count; i--;) {
		const struct frame *frame = &profile_frames(profile, id)[i];
		unsigned flags = label_flags_of(profile, id, i);
		json_open(json, NULL, '{');
		json_address(json, "address", location.address);
		if (is_in_elf)
			json_address(json, "elf_address", in_elf + location.address - lookup);
		else
			json_literal(json, "elf_address", "null");
		json_string(json, "module", profile_module_of(profile, id)->path);
		json_text(json, "name", profile_function_name(profile, frame->function));
		json_string(json, "file",
			    frame->file == NO_ID ? NULL : profile_text(profile, frame->file).at);
		json_optional_uint(json, "line", frame->line, frame->line);
		json_bool(json, "inlined", flags & LABEL_INLINED);
		json_bool(json, "return_address", location.flags & FRAME_RETURN);
		json_bool(json, "kernel", flags & LABEL_KERNEL);
		json_bool(json, "repaired", flags & LABEL_REPAIRED);
		json_close(json, '}');
	}
	return NULL;
}

static struct pm_error *write_sample(struct output *output, const struct sample *sample)
{
	const struct profile *profile = &output->workspace->profile;
	const struct thread *thread = &profile->threads.at[sample->thread];
	struct json json = {output->out};
	json_open(&json, NULL, '{');
	json_string(&json, "event", profile->kinds.at[sample->kind].name);
	json_string(&json, "comm",
		    thread->name == NO_ID ? NULL : profile_text(profile, thread->name).at);
	json_optional_uint(&json, "pid", thread->pid >= 0, thread->pid);
	json_optional_uint(&json, "tid", thread->tid >= 0, thread->tid);
	json_optional_uint(&json, "cpu", sample->cpu >= 0, sample->cpu);
	json_optional_uint(&json, "time_ns", profile->origin.has_times, sample->time);
	json_uint(&json, "period", sample->period);
	json_bool(&json, "truncated", stack_is_cut(sample->end));
	json_string(&json, "end", stack_end_name(sample->end));
	json_open(&json, "frames", '[');
	for (uint32_t at = sample->stack; at != EMPTY_STACK; at = profile->stacks.at[at].caller) {
		if (!profile_is_marker(profile, profile->stacks.at[at].location))
			TRY(write_location(&json, output->workspace,
					   profile->stacks.at[at].location));
	}
	json_close(&json, ']');
	json_close(&json, '}');
	json_end_line(&json);
	return NULL;
}

const struct output_format script_json_output_format = {
	"script",
	".jsonl",
	OUTPUT_NEEDS_ADDRESSES | OUTPUT_SHOWS_TIMES | OUTPUT_ALL_EVENTS,
	.sample = write_sample,
};
