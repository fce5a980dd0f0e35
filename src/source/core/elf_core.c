// ELF core files, as Linux, gdb, QEMU and ESP-IDF write them.
#include <elf.h>

#include "source/core/dump.h"

enum {
	LONGEST_FLASH_HEADER = 32, // which ESP-IDF puts before the file
	XTENSA_FILE_WORD = 64,
	COMMAND_FROM_END = 96,
};

static struct bytes without_flash_header(struct bytes file)
{
	for (size_t at = 0; at <= LONGEST_FLASH_HEADER; at += 4) {
		if (bytes_start_with(bytes_from(file, at), ELFMAG, SELFMAG))
			return bytes_from(file, at);
	}
	return (struct bytes){0};
}

bool elf_core_detect(struct bytes head)
{
	struct bytes type = bytes_slice(without_flash_header(head), EI_NIDENT, 2);
	return type.data &&
	       (load_u16(type.data, false) == ET_CORE || load_u16(type.data, true) == ET_CORE);
}

static struct pm_error *read_thread(struct dump *dump, struct bytes status)
{
	const struct arch *arch = dump->arch;
	struct dump_thread thread = {0};
	struct cursor id =
		cursor_over(bytes_from(status, arch->word_size == 8 ? 32 : 24), dump->swap);
	struct cursor words = cursor_over(bytes_from(status, arch->word_size == 8 ? 112 : 72),
					  dump->swap),
		      file = words;
	thread.id = cursor_u32(&id);
	for (size_t i = 0; i < arch->core_order.count; i++)
		registers_set(arch, &thread.registers, arch->core_order.numbers[i],
			      cursor_uint(&words, arch->word_size));
	if (arch->has_register_windows) {
		cursor_skip(&file, XTENSA_FILE_WORD * sizeof(uint32_t));
		while (thread.file.count < ARRAY_SIZE(thread.file.value))
			thread.file.value[thread.file.count++] = cursor_u32(&file);
		registers_from_file(&thread.file, &thread.registers);
	}
	if (words.overrun || file.overrun)
		note_warning(dump->input->notes,
			     "%s: a thread's note is too short for its registers",
			     dump->input->name);
	else
		TRY_ALLOC(vec_push(&dump->threads, thread));
	return NULL;
}

static struct pm_error *read_notes(struct dump *dump, struct bytes notes)
{
	for (struct cursor c = cursor_over(notes, dump->swap); cursor_left(&c);) {
		uint64_t name_size = cursor_u32(&c), size = cursor_u32(&c), type = cursor_u32(&c);
		struct bytes name = cursor_bytes(&c, (name_size + 3) & ~3ull),
			     body = cursor_bytes(&c, size);
		if (c.overrun)
			break;
		cursor_skip(&c, MIN(-size % 4, cursor_left(&c)));
		if (!text_is(text_in_field(name.data, name.size), "CORE"))
			continue;
		if (type == NT_PRSTATUS)
			TRY(read_thread(dump, body));
		else if (type == NT_FILE)
			dump->files = body;
		else if (type == NT_AUXV)
			dump->auxiliary = body;
		if (type == NT_PRPSINFO && size >= COMMAND_FROM_END + 16) {
			dump->command = text_in_field(body.data + size - COMMAND_FROM_END, 16);
			dump->pid = (int32_t)load_u32(body.data + size - COMMAND_FROM_END - 16,
						      dump->swap);
		}
	}
	return NULL;
}

struct pm_error *elf_core_read(struct dump *dump)
{
	const char *name = dump->input->name;
	struct bytes image = without_flash_header(dump->input->window);
	OWNED(elf_file_close) struct elf_file *elf = NULL;
	TRY(elf_file_open_memory(name, image, &elf));
	dump->arch = arch_by_elf(elf->machine, elf->is_64bit);
	dump->swap = elf->swap;
	if (!dump->arch)
		return error_new(PM_ERROR_UNSUPPORTED,
				 "%s: stacks of its CPU (ELF machine %u) cannot be unwound", name,
				 elf->machine);
	uint64_t notes_size = 0;
	vec_each(segment, &elf->segments) {
		struct bytes content = bytes_from(image, segment->offset);
		dump->is_truncated |= content.size < segment->file_size;
		content.size = MIN(content.size, segment->file_size);
		// Notes that overlap would be read over and over.
		if (segment->type == PT_NOTE && (notes_size += content.size) <= image.size)
			TRY(read_notes(dump, content));
		if (segment->type == PT_LOAD && content.size)
			TRY_ALLOC(vec_push(&dump->pieces,
					   (struct dump_piece){segment->address, content}));
	}
	if (dump->is_truncated)
		note_warning(dump->input->notes, "%s: it is cut short at byte %zu", name,
			     dump->input->window.size);
	return dump->threads.count ? NULL
				   : error_new(PM_ERROR_BAD_DATA,
					       "%s: it has the registers of no thread", name);
}
