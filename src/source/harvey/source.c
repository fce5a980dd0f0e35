// A Harvey trace as a source. Each core is a thread. Callers are taken as stored, because Harvey
// has already moved them back.
#include <elf.h>

#include "object/elf_file.h"
#include "source/formats.h"
#include "source/harvey/reader.h"
#include "source/image.h"
#include "symbolize/symbol_text.h"

struct harvey {
	struct source source;
	struct workspace *workspace;
	struct harvey_reader reader;
	uint32_t kind;
	bool has_mapped_kernel, holds_record;
	struct raw_frame frames[UINT8_MAX];
};

static bool harvey_detect(struct text head)
{
	static const char signature[] = {0, 0, HARVEY_VERSION, (char)HARVEY_MARKER};
	return head.length >= 8 && memcmp(head.at + 4, signature, sizeof(signature)) == 0;
}

// The copy of the kernel that Harvey boots is an ELF32, whose addresses have lost their upper half.
static struct pm_error *has_short_addresses(const struct module *kernel, bool *ret)
{
	*ret = kernel->kind == MODULE_IMAGE;
	if (kernel->elf_path) {
		OWNED(elf_file_close) struct elf_file *elf = NULL;
		TRY(elf_file_open(kernel->elf_path, &elf));
		vec_each(section, &elf->sections)
			*ret &= !(section->flags & SHF_EXECINSTR) || section->address <= UINT32_MAX;
	} else if (kernel->symbols_path) {
		// Only a file can be read twice.
		const struct notes quiet = {0};
		OWNED(input_close) struct input *input = NULL;
		TRY(error_if_fatal(input_open_regular(kernel->symbols_path, &quiet, &input)));
		struct line_reader lines = {input};
		*ret = input;
		for (struct symbol_line entry = {.name = text_of("")}; *ret && entry.name.at;) {
			TRY(symbol_lines_next(&lines, &entry));
			*ret = entry.address <= UINT32_MAX;
		}
	}
	return NULL;
}

static struct pm_error *map_kernel(struct harvey *harvey, uint64_t address, struct event *ret)
{
	struct module kernel = image_from_options(&harvey->workspace->options, "[kernel]");
	bool is_short;
	TRY(has_short_addresses(&kernel, &is_short));
	if (is_short && !kernel.bias)
		kernel.bias = address & ~(uint64_t)UINT32_MAX;
	kernel.is_kernel = harvey->has_mapped_kernel = true;
	return image_map(&harvey->workspace->profile, KERNEL_PID, kernel, ret);
}

static struct pm_error *read_record(struct harvey *harvey)
{
	struct pm_error *error = harvey_reader_next(&harvey->reader, &harvey->holds_record);
	if (!error || error->code != PM_ERROR_BAD_DATA)
		return error;
	note_warning(&harvey->workspace->notes, "%s; using the records before it", error->message);
	harvey->workspace->profile.origin.is_truncated = true;
	pm_error_free(error);
	return NULL;
}

static struct pm_error *harvey_next(struct source *source, struct event *ret)
{
	struct harvey *harvey = CONTAINER_OF(source, struct harvey, source);
	const struct harvey_record *record = &harvey->reader.record;
	if (!harvey->holds_record)
		TRY(read_record(harvey));
	ret->type = EVENT_END;
	if (!harvey->holds_record)
		return NULL;
	for (size_t i = 0; i < record->count; i++) {
		bool is_kernel = record->addresses[i] >> 63;
		if (is_kernel && !harvey->has_mapped_kernel)
			return map_kernel(harvey, record->addresses[i], ret);
		harvey->frames[i] = (struct raw_frame){record->addresses[i],
						       .flags = is_kernel ? FRAME_KERNEL : 0};
	}
	harvey->holds_record = false;
	uint32_t thread = profile_thread(&harvey->workspace->profile,
					 (struct thread){0, record->core, NO_ID});
	TRY_ID(thread);
	*ret = (struct event){EVENT_SAMPLE, .evidence = {STACK_FRAMES}};
	ret->sample = (struct sample){harvey->kind,
				      thread,
				      record->core,
				      .time = record->time,
				      .count = 1,
				      .period = 1,
				      .ip = record->count ? record->addresses[0] : 0,
				      .frames = harvey->frames,
				      .frame_count = record->count};
	return NULL;
}

static void harvey_close(struct source *source)
{
	free(CONTAINER_OF(source, struct harvey, source));
}

static struct pm_error *harvey_open(struct input *input, const struct source_options *options,
				    struct workspace *workspace, struct source **ret)
{
	static const struct source_ops ops = {harvey_next, harvey_close};
	uint32_t kind =
		profile_kind(&workspace->profile,
			     (struct event_kind){"samples", "samples", .has_call_graph = true});
	TRY_ID(kind);
	struct harvey *harvey = malloc(sizeof(*harvey));
	TRY_ALLOC(harvey);
	*harvey = (struct harvey){{&ops}, workspace, {input}, kind};
	struct origin *origin = &workspace->profile.origin;
	origin->has_addresses = origin->has_times = origin->has_cpus = true;
	image_remark_if_unnamed(workspace, input);
	*ret = &harvey->source;
	return NULL;
}

const struct source_format harvey_source_format = {"harvey", harvey_detect, harvey_open};
