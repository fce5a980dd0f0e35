// A core dump as a source: one sample for each thread.
#include <elf.h>
#include <stdio.h>

#include "source/core/dump.h"
#include "source/formats.h"

struct core {
	struct source source;
	struct memory memory;
	struct dump dump;
	struct code_layout layout;
	raw_frame_vec frames;
	uint32_t kind;
	size_t next_thread;
};

static bool core_detect(struct text head)
{
	struct bytes bytes = {(const uint8_t *)head.at, head.length};
	return probe_rs_dump_detect(bytes) || elf_core_detect(bytes);
}

// A word may lie in several pieces.
static bool read_memory(struct memory *memory, uint64_t address, void *to, size_t size)
{
	const struct dump *dump = &CONTAINER_OF(memory, struct core, memory)->dump;
	for (size_t done = 0; done < size;) {
		struct bytes piece = dump_bytes_at(dump, address + done);
		if (!piece.size)
			return false;
		piece.size = MIN(piece.size, size - done);
		memcpy((char *)to + done, piece.data, piece.size);
		done += piece.size;
	}
	return true;
}

static struct pm_error *identify(struct core *core, uint32_t id, uint32_t *ret)
{
	struct profile *profile = &core->layout.workspace->profile;
	const struct dump *dump = &core->dump;
	struct thread thread = {dump->pid, (int32_t)id, NO_ID};
	char name[32];
	// ESP-IDF's id is the address of the task's control block.
	if (!dump->auxiliary.size && id > 1 << 22) {
		snprintf(name, sizeof(name), "task 0x%x", id);
		thread.tid = (int32_t)core->next_thread;
		TRY_ID(thread.name = profile_string(profile, text_of(name)));
	} else if (dump->command.length) {
		TRY_ID(thread.name = profile_string(profile, dump->command));
	}
	TRY_ID(*ret = profile_thread(profile, thread));
	return NULL;
}

static struct pm_error *core_next(struct source *source, struct event *ret)
{
	struct core *core = CONTAINER_OF(source, struct core, source);
	int32_t pid = MAX(core->dump.pid, 0);
	if (code_layout_announce(&core->layout, pid, ret))
		return NULL;
	ret->type = EVENT_END;
	if (core->next_thread == core->dump.threads.count)
		return NULL;
	const struct dump_thread *thread = &core->dump.threads.at[core->next_thread++];
	struct walk walk = {.registers = thread->registers,
			    .memory = &core->memory,
			    .register_file = thread->file.count ? &thread->file : NULL};
	*ret = (struct event){EVENT_SAMPLE, pid, .evidence = {STACK_FRAMES}};
	TRY(code_layout_walk(&core->layout, &walk, &core->frames, &ret->sample));
	ret->sample.kind = core->kind;
	return identify(core, thread->id, &ret->sample.thread);
}

static void core_close(struct source *source)
{
	struct core *core = CONTAINER_OF(source, struct core, source);
	vec_free(&core->dump.threads);
	vec_free(&core->dump.pieces);
	range_map_deinit(&core->dump.piece_map);
	arena_deinit(&core->dump.storage);
	code_layout_deinit(&core->layout);
	vec_free(&core->frames);
	free(core);
}

static struct pm_error *read_dump(struct dump *dump, const struct elf_file *program)
{
	const struct arch *built_for = dump->arch = program ? arch_of_program(program) : NULL;
	if (probe_rs_dump_detect(dump->input->window))
		TRY(probe_rs_dump_read(dump));
	else if (elf_core_detect(dump->input->window))
		TRY(elf_core_read(dump));
	else
		return error_new(PM_ERROR_BAD_DATA,
				 "%s: neither an ELF core nor a dump from probe-rs",
				 dump->input->name);
	if (program && (!built_for || built_for->machine != dump->arch->machine ||
			built_for->word_size != dump->arch->word_size))
		return error_new(PM_ERROR_UNSUPPORTED, "%s: it is from %s, but %s is for %s",
				 dump->input->name, dump->arch->name, program->path,
				 built_for ? built_for->name : "another CPU");
	if (built_for == &arch_cortex_m)
		dump->arch = built_for;
	AUTO_VEC id_range_vec ranges = {0};
	vec_each(piece, &dump->pieces)
		TRY_ALLOC(vec_push(&ranges, (struct id_range){piece->address,
							      saturating_add(piece->address,
									     piece->bytes.size),
							      piece - dump->pieces.at}));
	TRY_ALLOC(range_map_build(&dump->piece_map, &ranges));
	return NULL;
}

static struct pm_error *lay_out_code(struct core *core, const struct elf_file *program)
{
	const struct name_options *options = &core->layout.workspace->options;
	const struct dump *dump = &core->dump;
	if (dump->files.size)
		return linux_add_mappings(dump, program ? program->path : NULL, &core->layout);
	if (!program)
		note_warning(dump->input->notes,
			     "%s: it does not say what program ran; name that with --elf",
			     dump->input->name);
	for (size_t i = 0; program && i < options->elves.count; i++) {
		struct elf_option image = options->elves.at[i];
		const struct elf_file *added;
		if (!i && !image.offset && program->type == ET_DYN && linux_entry_address(dump))
			image.offset = linux_entry_address(dump) - program->entry;
		TRY(code_layout_add_image(&core->layout, image, &added));
	}
	return NULL;
}

static struct pm_error *core_open(struct input *input, const struct source_options *options,
				  struct workspace *workspace, struct source **ret)
{
	static const struct source_ops ops = {core_next, core_close};
	struct core *core = malloc(sizeof(*core));
	TRY_ALLOC(core);
	*core = (struct core){{&ops}, {.read = read_memory}, {input}};
	OWNED(source_close) struct source *source = &core->source;
	OWNED(elf_file_close) struct elf_file *program = NULL;
	code_layout_init(&core->layout, workspace,
			 options->by_frame_pointers ? UNWIND_FRAME_POINTERS : UNWIND_DWARF);
	if (workspace->options.elves.count)
		TRY(elf_file_open(workspace->options.elves.at[0].path, &program));
	TRY(input_make_mapped(input));
	TRY(read_dump(&core->dump, program));
	core->memory.swap = core->dump.swap;
	core->layout.arch = core->dump.arch;
	TRY(lay_out_code(core, program));
	TRY_ID(core->kind = profile_kind(
		       &workspace->profile,
		       (struct event_kind){"samples", "samples", .has_call_graph = true}));
	workspace->profile.origin.arch = core->dump.arch->name;
	workspace->profile.origin.is_truncated |= core->dump.is_truncated;
	*ret = TAKE(source);
	return NULL;
}

const struct source_format core_source_format = {"core", core_detect, core_open};
