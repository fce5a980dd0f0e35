// perf.data with unwound call chains and no stack copies. It holds addresses, not names.
#include <elf.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

#include "object/store.h"
#include "output/formats.h"
#include "output/perf/header.h"

enum {
	// A record's size has 16 bits.
	MOST_CHAIN_WORDS = 8170,
	SAMPLES_PER_ROUND = 4096,
};

struct perf_writer {
	struct perf_layout layout;
	bool has_begun;
	VEC(struct event) early; // events that came before the first sample, and so before its kind
	struct writer body;
	u64_vec chain;
	struct id_map thread_of_tid; // under the name that was last written
	uint64_t time, samples, too_deep;
};

static void write_ids(struct writer *out, int32_t pid, int32_t tid)
{
	write_u32(out, pid);
	write_u32(out, tid);
}

static void end_record(struct output *output, uint32_t type, uint16_t misc, int32_t pid,
		       int32_t tid)
{
	struct perf_writer *perf = output->state;
	write_ids(&perf->body, pid, tid);
	if (perf->layout.sample_type & SAMPLE_TIME)
		write_u64(&perf->body, perf->time);
	if (perf->layout.sample_type & SAMPLE_CPU)
		write_u64(&perf->body, 0);
	write_u64(&perf->body, perf_id_of_kind(0));
	write_record(output->out, type, misc, &perf->body);
}

// MODULE is NULL for a range that holds no code.
static void write_mmap(struct output *output, int32_t pid, struct mapping mapping,
		       const struct module *module, const char *path)
{
	struct writer *body = &((struct perf_writer *)output->state)->body;
	uint16_t misc =
		(pid == KERNEL_PID ? MISC_KERNEL : MISC_USER) | (module ? 0 : MISC_MMAP_DATA);
	uint8_t identity[24] = {0};
	if (module && module->build_id.size) {
		misc |= MISC_MMAP_BUILD_ID;
		identity[0] = MIN(module->build_id.size, PERF_BUILD_ID_SIZE);
		memcpy(identity + 4, module->build_id.bytes, identity[0]);
	} else if (module) {
		memcpy(identity + 8, &module->inode, sizeof(module->inode));
	}
	write_ids(body, pid, MAX(pid, 0));
	write_u64(body, mapping.start);
	write_u64(body, mapping.size);
	write_u64(body, mapping.offset);
	write_bytes(body, identity, sizeof(identity));
	write_u32(body, module ? PROT_READ | PROT_EXEC : PROT_READ);
	write_u32(body, MAP_PRIVATE);
	write_padded(body, text_in_field(path, PATH_MAX));
	end_record(output, RECORD_MMAP2, misc, pid, MAX(pid, 0));
}

// perf.data knows only mapped files, so firmware is written as if each segment were one.
static struct pm_error *write_image(struct output *output, const struct event *event,
				    struct module module)
{
	const struct object *binary;
	TRY(object_store_binary(output->workspace->objects, event->mapping.module, &binary));
	if (!binary->elf) {
		write_mmap(output, event->pid, event->mapping, &module, module.path);
		return NULL;
	}
	module.build_id = binary->elf->build_id;
	vec_each(segment, &binary->elf->segments) {
		struct mapping mapping = {segment->address + module.bias, segment->file_size,
					  segment->offset};
		if (segment->type == PT_LOAD && mapping.size &&
		    mapping.start - event->mapping.start < event->mapping.size)
			write_mmap(output, event->pid, mapping, &module, module.path);
	}
	return NULL;
}

static void write_program(struct output *output, const struct event *event,
			  const struct module *module)
{
	struct writer *body = &((struct perf_writer *)output->state)->body;
	const uint16_t kind_and_flags[] = {1, 0}; // BPF, added
	write_u64(body, event->mapping.start);
	write_u32(body, event->mapping.size);
	write_bytes(body, kind_and_flags, sizeof(kind_and_flags));
	write_padded(body, text_in_field(module->path, PATH_MAX));
	end_record(output, RECORD_KSYMBOL, 0, KERNEL_PID, 0);
}

static struct pm_error *write_mapping(struct output *output, const struct event *event)
{
	const struct module *module = output->workspace->profile.modules.at[event->mapping.module];
	struct mapping mapping = event->mapping;
	bool is_image = module->kind == MODULE_IMAGE;
	char path[PATH_MAX];
	if (module->kind == MODULE_KERNEL || (is_image && module->is_kernel)) {
		snprintf(path, sizeof(path), "[kernel.kallsyms]%s",
			 module->reference_symbol ?: "_text");
		mapping.offset = module->reference_address;
		write_mmap(output, KERNEL_PID, mapping, module, path);
	} else if (is_image) {
		return write_image(output, event, *module);
	} else if (module->kind == MODULE_SUPPLIED && module->is_kernel) {
		write_program(output, event, module);
	} else if (module->kind == MODULE_NONE || module->kind == MODULE_JIT) {
		write_mmap(output, event->pid, mapping, module->kind == MODULE_JIT ? module : NULL,
			   "//anon");
	} else {
		mapping.offset = module->is_kernel ? 0 : mapping.offset;
		write_mmap(output, event->pid, mapping, module, module->path);
	}
	return NULL;
}

static struct pm_error *write_comm(struct output *output, uint32_t id, uint16_t misc)
{
	struct perf_writer *perf = output->state;
	const struct profile *profile = &output->workspace->profile;
	struct thread thread = profile->threads.at[id];
	TRY_ALLOC(id_map_set(&perf->thread_of_tid, (uint32_t)thread.tid, id));
	if (thread.name == NO_ID && !misc)
		return NULL;
	write_ids(&perf->body, thread.pid, thread.tid);
	write_padded(
		&perf->body,
		text_in_field(thread.name == NO_ID ? "" : profile_text(profile, thread.name).at,
			      PATH_MAX));
	end_record(output, RECORD_COMM, misc, thread.pid, thread.tid);
	return NULL;
}

static struct pm_error *write_task(struct output *output, const struct event *event)
{
	struct perf_writer *perf = output->state;
	// Its next sample brings its name.
	uint32_t nameless = profile_thread(&output->workspace->profile,
					   (struct thread){event->pid, event->pid, NO_ID});
	TRY_ID(nameless);
	if (event->type == EVENT_EXEC)
		return write_comm(output, nameless, MISC_COMM_EXEC);
	write_ids(&perf->body, event->pid, event->parent_pid);
	write_ids(&perf->body, event->pid, event->parent_pid);
	write_u64(&perf->body, perf->time);
	end_record(output, RECORD_FORK, 0, event->pid, event->pid);
	return write_comm(output, nameless, 0);
}

static struct pm_error *perf_event(struct output *output, const struct event *event)
{
	struct perf_writer *perf = output->state;
	if (!perf->has_begun) {
		TRY_ALLOC(vec_push(&perf->early, *event));
		return NULL;
	}
	if (event->time < FIRST_FAKE_TIME)
		perf->time = MAX(perf->time, event->time);
	if (event->type == EVENT_JITDUMP)
		write_mmap(output, event->pid, event->mapping, &(struct module){0},
			   event->jitdump_path);
	if (event->type == EVENT_FORK || event->type == EVENT_EXEC)
		return write_task(output, event);
	return event->type == EVENT_MAPPING ? write_mapping(output, event) : NULL;
}

static struct pm_error *begin(struct output *output)
{
	struct perf_writer *perf = output->state;
	perf->has_begun = true;
	perf_layout_begin(&perf->layout, output->out, &output->workspace->profile);
	vec_each(event, &perf->early)
		TRY(perf_event(output, event));
	vec_free(&perf->early);
	return NULL;
}

static uint64_t marker_of(const struct raw_frame *frame)
{
	return frame->flags & FRAME_ELSEWHERE ? CHAIN_HYPERVISOR
	       : frame->flags & FRAME_KERNEL  ? CHAIN_KERNEL
					      : CHAIN_USER;
}

// Gives the value of the ADDR field; see PERF_OUR_VERSION.
static uint64_t build_chain(struct perf_writer *perf, const struct sample *sample)
{
	u64_vec *chain = &perf->chain;
	uint64_t inferred = 0;
	chain->count = 0;
	for (const struct raw_frame *frame = sample->frames;
	     frame < sample->frames + sample->frame_count; frame++) {
		if (chain->count + 2 > MOST_CHAIN_WORDS) {
			perf->too_deep++;
			return inferred << 8 | END_DEPTH_LIMIT;
		}
		// Only the frame after a marker is taken as an exact pc.
		if (!(frame->flags & FRAME_RETURN) || frame == sample->frames ||
		    marker_of(frame) != marker_of(frame - 1))
			chain->at[chain->count++] = marker_of(frame);
		chain->at[chain->count++] = frame->pc;
		inferred += (frame->flags & FRAME_REPAIRED) != 0;
	}
	return inferred << 8 | sample->end;
}

static void write_sample(struct output *output, const struct sample *sample)
{
	struct perf_writer *perf = output->state;
	const struct profile *profile = &output->workspace->profile;
	const struct thread *thread = &profile->threads.at[sample->thread];
	struct writer *body = &perf->body;
	uint64_t context = sample->frame_count ? marker_of(sample->frames) : CHAIN_USER;
	write_u64(body, perf_id_of_kind(sample->kind));
	write_u64(body, sample->ip);
	write_ids(body, thread->pid, thread->tid);
	if (perf->layout.sample_type & SAMPLE_TIME)
		write_u64(body, sample->time);
	write_u64(body, build_chain(perf, sample));
	if (perf->layout.sample_type & SAMPLE_CPU)
		write_ids(body, sample->cpu, 0);
	write_u64(body, sample->period);
	if (profile->kinds.at[sample->kind].has_call_graph) {
		write_u64(body, perf->chain.count);
		write_bytes(body, perf->chain.at, perf->chain.count * sizeof(uint64_t));
	}
	write_record(output->out, RECORD_SAMPLE,
		     context == CHAIN_KERNEL ? MISC_KERNEL
		     : context == CHAIN_USER ? MISC_USER
					     : MISC_HYPERVISOR,
		     body);
}

static struct pm_error *perf_sample(struct output *output, const struct sample *sample)
{
	struct perf_writer *perf = output->state;
	const struct profile *profile = &output->workspace->profile;
	if (UNLIKELY(!sample->frames))
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: perf output needs run-time addresses and mappings, which "
				 "this input lacks",
				 profile->origin.name);
	if (UNLIKELY(!perf->has_begun))
		TRY(begin(output));
	perf_layout_update(&perf->layout, output->out, profile);
	TRY_ALLOC(vec_reserve(&perf->chain, MOST_CHAIN_WORDS));
	perf->time = sample->time;
	if (id_map_get(&perf->thread_of_tid, (uint32_t)profile->threads.at[sample->thread].tid) !=
	    sample->thread)
		TRY(write_comm(output, sample->thread, 0));
	write_sample(output, sample);
	if (++perf->samples % SAMPLES_PER_ROUND == 0)
		write_record(output->out, RECORD_FINISHED_ROUND, 0, &perf->body);
	if (output->is_live)
		writer_flush(output->out);
	return NULL;
}

static struct pm_error *perf_finish(struct output *output, const struct summary *summary)
{
	struct perf_writer *perf = output->state;
	const struct workspace *workspace = output->workspace;
	if (!perf->has_begun)
		TRY(begin(output));
	if (workspace->profile.origin.lost_samples) {
		write_u64(&perf->body, workspace->profile.origin.lost_samples);
		end_record(output, RECORD_LOST_SAMPLES, 0, 0, 0);
	}
	write_record(output->out, RECORD_FINISHED_ROUND, 0, &perf->body);
	perf_layout_end(&perf->layout, output->out, &workspace->profile);
	if (perf->too_deep)
		note_warning(&workspace->notes,
			     "%" PRIu64 " stacks are too deep for perf.data, and were cut",
			     perf->too_deep);
	return NULL;
}

static void perf_deinit(struct output *output)
{
	struct perf_writer *perf = output->state;
	vec_free(&perf->early);
	writer_deinit(&perf->body);
	vec_free(&perf->chain);
	id_map_deinit(&perf->thread_of_tid);
}

const struct output_format perf_output_format = {
	"perf",
	".data",
	OUTPUT_NEEDS_ADDRESSES | OUTPUT_SHOWS_TIMES | OUTPUT_WANTS_FRAMES | OUTPUT_ALL_EVENTS |
		OUTPUT_ONE_INPUT,
	sizeof(struct perf_writer),
	perf_event,
	perf_sample,
	perf_finish,
	perf_deinit,
};
