#include "object/elf_headers.h"

#include <elf.h>

// Where the program headers or the section headers are.
struct header_table {
	uint64_t offset, count;
	size_t entry_size;
};

static struct cursor table_entry(const struct elf_file *elf, struct header_table table,
				 uint64_t index)
{
	struct bytes all = bytes_from(elf->image, table.offset);
	return cursor_over(bytes_slice(all, index * table.entry_size, table.entry_size), elf->swap);
}

static bool table_fits(const struct elf_file *elf, struct header_table table, size_t least_size)
{
	return table.offset && table.entry_size >= least_size &&
	       table.count <= bytes_from(elf->image, table.offset).size / table.entry_size;
}

static struct elf_segment read_segment(const struct elf_file *elf, struct cursor c)
{
	struct elf_segment segment = {.type = cursor_u32(&c)};
	if (elf->is_64bit)
		segment.flags = cursor_u32(&c);
	segment.offset = elf_read_word(elf, &c);
	segment.address = elf_read_word(elf, &c);
	segment.physical_address = elf_read_word(elf, &c);
	segment.file_size = elf_read_word(elf, &c);
	segment.memory_size = elf_read_word(elf, &c);
	if (!elf->is_64bit)
		segment.flags = cursor_u32(&c);
	return segment;
}

static struct elf_section read_section(const struct elf_file *elf, struct cursor c,
				       struct bytes names)
{
	struct elf_section section = {.name = bytes_string_at(names, cursor_u32(&c)) ?: ""};
	section.type = cursor_u32(&c);
	section.flags = elf_read_word(elf, &c);
	section.address = elf_read_word(elf, &c);
	section.offset = elf_read_word(elf, &c);
	section.size = elf_read_word(elf, &c);
	section.link = cursor_u32(&c);
	section.info = cursor_u32(&c);
	section.alignment = elf_read_word(elf, &c);
	section.entry_size = elf_read_word(elf, &c);
	return section;
}

struct bytes elf_stored_bytes(const struct elf_file *elf, const struct elf_section *section)
{
	if (section->type == SHT_NOBITS || section->type == SHT_NULL)
		return (struct bytes){0};
	return bytes_slice(elf->image, section->offset, section->size);
}

struct bytes bytes_up_to_last_nul(struct bytes strings)
{
	while (strings.size && strings.data[strings.size - 1])
		strings.size--;
	return strings;
}

// A file whose section headers are cut off or damaged still runs, so it just has no sections.
static struct pm_error *read_sections(struct elf_file *elf, struct header_table table,
				      uint32_t names_index)
{
	// Numbers too large for the file header are kept in section 0.
	struct elf_section first = read_section(elf, table_entry(elf, table, 0), (struct bytes){0});
	table.count = table.count ?: first.size;
	names_index = names_index == SHN_XINDEX ? first.link : names_index;
	if (!table_fits(elf, table, elf->is_64bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr)))
		return NULL;
	struct elf_section holder =
		read_section(elf, table_entry(elf, table, names_index), (struct bytes){0});
	struct bytes names = bytes_up_to_last_nul(elf_stored_bytes(elf, &holder));
	for (uint64_t i = 0; i < table.count; i++) {
		struct elf_section section = read_section(elf, table_entry(elf, table, i), names);
		TRY_ALLOC(vec_push(&elf->sections, section));
	}
	return NULL;
}

static struct pm_error *read_segments(struct elf_file *elf, struct header_table table)
{
	if (table.count == PN_XNUM && elf->sections.count)
		table.count = elf->sections.at[0].info;
	if (table.count &&
	    !table_fits(elf, table, elf->is_64bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)))
		return error_new(PM_ERROR_BAD_DATA, "%s: the program headers are damaged",
				 elf->path);
	for (uint64_t i = 0; i < table.count; i++)
		TRY_ALLOC(vec_push(&elf->segments, read_segment(elf, table_entry(elf, table, i))));
	return NULL;
}

static struct pm_error *read_headers(struct elf_file *elf)
{
	const uint8_t *ident = elf->image.data;
	if (elf->image.size < EI_NIDENT || !bytes_start_with(elf->image, ELFMAG, SELFMAG) ||
	    (ident[EI_CLASS] != ELFCLASS32 && ident[EI_CLASS] != ELFCLASS64) ||
	    (ident[EI_DATA] != ELFDATA2LSB && ident[EI_DATA] != ELFDATA2MSB))
		return error_new(PM_ERROR_BAD_DATA, "%s: not an ELF file", elf->path);
	elf->is_64bit = ident[EI_CLASS] == ELFCLASS64;
	elf->swap = (ident[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN;

	struct cursor c = cursor_over(bytes_from(elf->image, EI_NIDENT), elf->swap);
	struct header_table segments, sections;
	elf->type = cursor_u16(&c);
	elf->machine = cursor_u16(&c);
	cursor_u32(&c); // version
	elf->entry = elf_read_word(elf, &c);
	segments.offset = elf_read_word(elf, &c);
	sections.offset = elf_read_word(elf, &c);
	elf->flags = cursor_u32(&c);
	cursor_u16(&c); // size of this header
	segments.entry_size = cursor_u16(&c);
	segments.count = cursor_u16(&c);
	sections.entry_size = cursor_u16(&c);
	sections.count = cursor_u16(&c);
	uint16_t names_index = cursor_u16(&c);
	if (c.overrun)
		return error_new(PM_ERROR_BAD_DATA, "%s: the ELF header is cut short", elf->path);
	TRY(read_sections(elf, sections, names_index));
	return read_segments(elf, segments);
}

struct build_id build_id_in_notes(struct bytes notes, bool swap)
{
	// Linkers put the id first or nearly so. The bound keeps overlapping note sections cheap.
	enum {
		MOST_NOTES = 256
	};
	struct cursor c = cursor_over(notes, swap);
	for (int i = 0; i < MOST_NOTES && cursor_left(&c); i++) {
		uint32_t name_size = cursor_u32(&c), size = cursor_u32(&c), type = cursor_u32(&c);
		struct bytes name = cursor_bytes(&c, name_size);
		cursor_skip(&c, -name_size & 3);
		struct bytes content = cursor_bytes(&c, size);
		if (type == NT_GNU_BUILD_ID && name_size == 4 && bytes_start_with(name, "GNU", 4))
			return build_id_from(content.data, content.size);
		cursor_skip(&c, -size & 3);
	}
	return (struct build_id){0};
}

static void find_build_id(struct elf_file *elf)
{
	vec_each(section, &elf->sections) {
		if (section->type == SHT_NOTE && !elf->build_id.size)
			elf->build_id =
				build_id_in_notes(elf_stored_bytes(elf, section), elf->swap);
	}
	vec_each(segment, &elf->segments) {
		struct bytes notes = bytes_slice(elf->image, segment->offset, segment->file_size);
		if (segment->type == PT_NOTE && !elf->build_id.size)
			elf->build_id = build_id_in_notes(notes, elf->swap);
	}
}

// A kernel module has no addresses until it is loaded. Linux then puts its code sections one after
// another, apart from those that it frees once the module has started.
static void lay_out_code(struct elf_file *elf)
{
	uint64_t next = 0;
	vec_each(section, &elf->sections) {
		if (strncmp(section->name, ".init", strlen(".init")) == 0)
			section->flags &= ~(uint64_t)SHF_EXECINSTR;
		if (!(section->flags & SHF_EXECINSTR))
			continue;
		uint64_t alignment = section->alignment ?: 1;
		section->address = (next + alignment - 1) & -alignment;
		next = section->address + section->size;
	}
}

struct pm_error *elf_headers_read(struct elf_file *elf)
{
	TRY(read_headers(elf));
	find_build_id(elf);
	if (elf->type == ET_REL)
		lay_out_code(elf);
	return NULL;
}
