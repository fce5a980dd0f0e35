#include "source/gdb/firmware.h"

#include <elf.h>
#include <inttypes.h>

#include "object/elf_symtab.h"

enum {
	PIECE_SIZE = 1000,
	MOST_PIECES = 32,
};

static bool names_stack_top(const char *name)
{
	static const char *const names[] = {
		"_estack",   "__StackTop", "_stack_start", "__stack_top",  "_stack_top",
		"stack_top", "__stack",	   "_sp",	   "__initial_sp", "__stack_end__"};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcmp(name, names[i]) == 0)
			return true;
	}
	return false;
}

// A vector table begins with the stack pointer and then the entry point.
static struct pm_error *find_initial_sp(const struct elf_file *elf, u64_vec *ret)
{
	vec_each(section, &elf->sections) {
		struct bytes start = section->flags & SHF_ALLOC && section->type == SHT_PROGBITS
					     ? bytes_slice(elf->image, section->offset, 8)
					     : (struct bytes){0};
		if (start.data && load_u32(start.data + 4, elf->swap) == (elf->entry | 1))
			TRY_ALLOC(vec_push(ret, load_u32(start.data, elf->swap)));
	}
	return NULL;
}

struct pm_error *firmware_find_stack_tops(const struct elf_file *elf, uint64_t bias,
					  bool has_vectors, u64_vec *ret)
{
	AUTO_VEC elf_symbol_vec symbols = {0};
	TRY(error_if_fatal(elf_file_read_symbols((struct elf_file *)elf, SHT_SYMTAB, &symbols)));
	vec_each(symbol, &symbols) {
		if (symbol->section != SHN_UNDEF && symbol->type == STT_NOTYPE &&
		    names_stack_top(symbol->name))
			TRY_ALLOC(vec_push(ret, symbol->value + bias));
	}
	return has_vectors ? find_initial_sp(elf, ret) : NULL;
}

// Code that start-up copies elsewhere may not be there yet, and code that can be written may
// differ.
static struct bytes fixed_code(const struct elf_file *elf, const struct elf_section *section)
{
	if (section->type != SHT_PROGBITS ||
	    (section->flags & (SHF_ALLOC | SHF_EXECINSTR | SHF_WRITE)) !=
		    (SHF_ALLOC | SHF_EXECINSTR))
		return (struct bytes){0};
	vec_each(segment, &elf->segments) {
		if (segment->type == PT_LOAD &&
		    section->address - segment->address < segment->file_size &&
		    segment->address == segment->physical_address)
			return bytes_slice(elf->image, section->offset, section->size);
	}
	return (struct bytes){0};
}

struct pm_error *firmware_compare(const struct elf_file *elf, uint64_t bias,
				  struct session *session, const struct notes *notes)
{
	uint64_t total = 0;
	vec_each(section, &elf->sections)
		total += fixed_code(elf, section).size;
	uint64_t stride = MAX(total / MOST_PIECES & ~7ull, PIECE_SIZE);
	vec_each(section, &elf->sections) {
		struct bytes code = fixed_code(elf, section);
		for (uint64_t at = 0; at < code.size; at += stride) {
			uint8_t found[PIECE_SIZE];
			size_t size, same = 0;
			TRY(session_read(session, section->address + bias + at, found,
					 MIN(PIECE_SIZE, code.size - at), &size));
			while (same < size && found[same] == code.data[at + same])
				same++;
			if (same == size)
				continue;
			note_warning(
				notes,
				"%s: the code on the target differs from this file at 0x%" PRIx64
				", so names and stacks may be wrong; flash it again",
				elf->path, section->address + bias + at + same);
			return NULL;
		}
	}
	return NULL;
}
