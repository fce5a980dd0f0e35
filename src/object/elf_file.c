#include "object/elf_file.h"

#include <elf.h>
#include <pthread.h>

#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "object/inflate.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

struct code_range {
	uint64_t start, end;
};

struct elf_file_state {
	struct mapped_file file;
	byte_vec unpacked;	     // the image, where the file is compressed as a whole
	VEC(struct code_range) code; // sorted; each end is the highest so far
	pthread_mutex_t lock;	     // for what follows, which fills in later
	VEC(struct bytes) inflated;  // by section index
	struct elf_file *embedded;
};

// Where the program headers or the section headers are.
struct header_table {
	uint64_t offset, count;
	size_t entry_size;
};

static uint64_t read_word(const struct elf_file *elf, struct cursor *c)
{
	return elf->is_64bit ? cursor_u64(c) : cursor_u32(c);
}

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
	segment.offset = read_word(elf, &c);
	segment.address = read_word(elf, &c);
	segment.physical_address = read_word(elf, &c);
	segment.file_size = read_word(elf, &c);
	segment.memory_size = read_word(elf, &c);
	if (!elf->is_64bit)
		segment.flags = cursor_u32(&c);
	return segment;
}

static struct elf_section read_section(const struct elf_file *elf, struct cursor c,
				       struct bytes names)
{
	struct elf_section section = {.name = bytes_string_at(names, cursor_u32(&c)) ?: ""};
	section.type = cursor_u32(&c);
	section.flags = read_word(elf, &c);
	section.address = read_word(elf, &c);
	section.offset = read_word(elf, &c);
	section.size = read_word(elf, &c);
	section.link = cursor_u32(&c);
	section.info = cursor_u32(&c);
	section.alignment = read_word(elf, &c);
	section.entry_size = read_word(elf, &c);
	return section;
}

static struct bytes stored_bytes(const struct elf_file *elf, const struct elf_section *section)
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
	struct bytes names = bytes_up_to_last_nul(stored_bytes(elf, &holder));
	for (uint64_t i = 0; i < table.count; i++) {
		struct elf_section section = read_section(elf, table_entry(elf, table, i), names);
		TRY_ALLOC(vec_push(&elf->sections, section));
	}
	TRY_ALLOC(vec_extend(&elf->state->inflated, elf->sections.count, 0));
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
	elf->entry = read_word(elf, &c);
	segments.offset = read_word(elf, &c);
	sections.offset = read_word(elf, &c);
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
			elf->build_id = build_id_in_notes(stored_bytes(elf, section), elf->swap);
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

static struct pm_error *index_code(struct elf_file *elf)
{
	__auto_type code = &elf->state->code;
	vec_each(section, &elf->sections) {
		uint64_t end = saturating_add(section->address, section->size);
		if (section->flags & SHF_EXECINSTR)
			TRY_ALLOC(vec_push(code, (struct code_range){section->address, end}));
	}
	vec_each(segment, &elf->segments) {
		uint64_t end = saturating_add(segment->address, segment->memory_size);
		if (elf->sections.count <= 1 && segment->type == PT_LOAD && (segment->flags & PF_X))
			TRY_ALLOC(vec_push(code, (struct code_range){segment->address, end}));
	}
	TRY_ALLOC(vec_sort_by_key(code));
	for (size_t i = 1; i < code->count; i++)
		code->at[i].end = MAX(code->at[i].end, code->at[i - 1].end);
	return NULL;
}

static struct elf_file *elf_file_create(const char *name)
{
	OWNED(elf_file_close) struct elf_file *elf = calloc(1, sizeof(*elf));
	if (!elf)
		return NULL;
	elf->state = calloc(1, sizeof(*elf->state));
	if (elf->state)
		elf->state->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	elf->path = strdup(name);
	return elf->state && elf->path ? TAKE(elf) : NULL;
}

static struct pm_error *load(struct elf_file *elf, struct bytes image)
{
	if (compression_of_file(image) != COMPRESSION_NONE) {
		TRY(inflate_file(elf->path, image, &elf->state->unpacked));
		image = (struct bytes){elf->state->unpacked.at, elf->state->unpacked.count};
	}
	elf->image = image;
	TRY(read_headers(elf));
	find_build_id(elf);
	if (elf->type == ET_REL)
		lay_out_code(elf);
	return index_code(elf);
}

struct pm_error *elf_file_open(const char *path, struct elf_file **ret)
{
	OWNED(elf_file_close) struct elf_file *elf = elf_file_create(path);
	TRY_ALLOC(elf);
	TRY(file_map(path, &elf->state->file));
	elf->inode = elf->state->file.inode;
	elf->modified = elf->state->file.modified;
	TRY(load(elf, elf->state->file.bytes));
	*ret = TAKE(elf);
	return NULL;
}

struct pm_error *elf_file_open_memory(const char *name, struct bytes image, struct elf_file **ret)
{
	OWNED(elf_file_close) struct elf_file *elf = elf_file_create(name);
	TRY_ALLOC(elf);
	TRY(load(elf, image));
	*ret = TAKE(elf);
	return NULL;
}

struct pm_error *elf_file_open_embedded(struct elf_file *outer, struct bytes image,
					struct elf_file **ret)
{
	struct elf_file_state *state = outer->state;
	pthread_mutex_lock(&state->lock);
	struct pm_error *error =
		state->embedded ? NULL : elf_file_open_memory(outer->path, image, &state->embedded);
	*ret = state->embedded;
	pthread_mutex_unlock(&state->lock);
	return error;
}

void elf_file_close(struct elf_file *elf)
{
	if (!elf)
		return;
	if (elf->state) {
		elf_file_close(elf->state->embedded);
		vec_each(bytes, &elf->state->inflated)
			free((void *)bytes->data);
		vec_free(&elf->state->inflated);
		vec_free(&elf->state->code);
		vec_free(&elf->state->unpacked);
		file_unmap(&elf->state->file);
	}
	vec_free(&elf->segments);
	vec_free(&elf->sections);
	free(elf->state);
	free(elf->path);
	free(elf);
}

static bool has_gnu_compression(const struct elf_section *section)
{
	return strncmp(section->name, ".zdebug_", strlen(".zdebug_")) == 0;
}

const struct elf_section *elf_file_find_section(const struct elf_file *elf, const char *name)
{
	vec_each(section, &elf->sections) {
		bool named = strcmp(section->name, name) == 0 ||
			     (has_gnu_compression(section) && name[0] == '.' &&
			      strcmp(section->name + 2, name + 1) == 0);
		if (named && stored_bytes(elf, section).size)
			return section;
	}
	return NULL;
}

bool elf_section_is_compressed(const struct elf_section *section)
{
	return (section->flags & SHF_COMPRESSED) || has_gnu_compression(section);
}

// Reads the header in front of a compressed section's data.
static enum compression read_compression(const struct elf_file *elf,
					 const struct elf_section *section, struct cursor *c,
					 uint64_t *size)
{
	if (!(section->flags & SHF_COMPRESSED)) {
		bool marked = bytes_start_with(cursor_bytes(c, 4), "ZLIB", 4);
		c->swap = !HOST_IS_BIG_ENDIAN;
		*size = cursor_u64(c);
		return marked ? COMPRESSION_ZLIB : COMPRESSION_NONE;
	}
	uint32_t type = cursor_u32(c);
	cursor_skip(c, elf->is_64bit ? 4 : 0);
	*size = read_word(elf, c);
	read_word(elf, c); // alignment
	if (type == ELFCOMPRESS_ZLIB)
		return COMPRESSION_ZLIB;
	return type == ELFCOMPRESS_ZSTD ? COMPRESSION_ZSTD : COMPRESSION_NONE;
}

// Keeps OFFERED as the section's content unless it has one already, and returns what it has then.
static struct bytes keep_inflated(struct elf_file *elf, const struct elf_section *section,
				  struct bytes offered)
{
	struct bytes *kept = &elf->state->inflated.at[section - elf->sections.at];
	pthread_mutex_lock(&elf->state->lock);
	if (kept->data)
		free((void *)offered.data);
	else
		*kept = offered;
	struct bytes content = *kept;
	pthread_mutex_unlock(&elf->state->lock);
	return content;
}

struct pm_error *elf_file_section_bytes(struct elf_file *elf, const struct elf_section *section,
					struct bytes *ret)
{
	struct bytes stored = section ? stored_bytes(elf, section) : (struct bytes){0};
	if (!stored.size || !elf_section_is_compressed(section)) {
		*ret = stored;
		return NULL;
	}
	*ret = keep_inflated(elf, section, (struct bytes){0});
	if (ret->data)
		return NULL;
	struct cursor c = cursor_over(stored, elf->swap);
	uint64_t size;
	uint8_t *block;
	enum compression method = read_compression(elf, section, &c, &size);
	TRY(inflate_exactly(elf->path, method, cursor_rest(&c), size, &block));
	*ret = keep_inflated(elf, section, (struct bytes){block, size});
	return NULL;
}

static const struct elf_segment *segment_at_address(const struct elf_file *elf, uint64_t address)
{
	vec_each(segment, &elf->segments) {
		if (segment->type == PT_LOAD && address >= segment->address &&
		    address - segment->address < segment->file_size)
			return segment;
	}
	return NULL;
}

struct bytes elf_file_bytes_at(const struct elf_file *elf, uint64_t address)
{
	const struct elf_segment *segment = segment_at_address(elf, address);
	if (!segment)
		return (struct bytes){0};
	// A core file that is cut short still has the start of its last segment.
	struct bytes stored = bytes_from(elf->image, segment->offset);
	stored.size = MIN(stored.size, segment->file_size);
	return bytes_from(stored, address - segment->address);
}

bool elf_file_offset_to_address(const struct elf_file *elf, uint64_t offset, uint64_t *ret)
{
	vec_each(segment, &elf->segments) {
		if (segment->type == PT_LOAD && offset >= segment->offset &&
		    offset - segment->offset < segment->file_size) {
			*ret = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

bool elf_file_address_to_offset(const struct elf_file *elf, uint64_t address, uint64_t *ret)
{
	const struct elf_segment *segment = segment_at_address(elf, address);
	if (segment)
		*ret = address - segment->address + segment->offset;
	return segment;
}

bool elf_file_is_code(const struct elf_file *elf, uint64_t address)
{
	size_t count = vec_count_up_to(&elf->state->code, address);
	return count && address < elf->state->code.at[count - 1].end;
}

const struct elf_section *elf_file_find_section_of_type(const struct elf_file *elf, uint32_t type)
{
	vec_each(section, &elf->sections) {
		if (section->type == type && stored_bytes(elf, section).size)
			return section;
	}
	return NULL;
}

static struct elf_symbol read_symbol(const struct elf_file *elf, struct cursor *c,
				     struct bytes names)
{
	struct elf_symbol symbol = {.name = bytes_string_at(names, cursor_u32(c)) ?: ""};
	if (!elf->is_64bit) {
		symbol.value = cursor_u32(c);
		symbol.size = cursor_u32(c);
	}
	uint8_t info = cursor_u8(c);
	symbol.type = ELF64_ST_TYPE(info);
	symbol.binding = ELF64_ST_BIND(info);
	cursor_u8(c); // visibility
	symbol.section = cursor_u16(c);
	if (elf->is_64bit) {
		symbol.value = cursor_u64(c);
		symbol.size = cursor_u64(c);
	}
	return symbol;
}

struct pm_error *elf_file_read_symbols(struct elf_file *elf, uint32_t section_type,
				       elf_symbol_vec *ret)
{
	const struct elf_section *table = elf_file_find_section_of_type(elf, section_type);
	if (!table || table->link >= elf->sections.count)
		return NULL;
	const struct elf_section *extension = elf_file_find_section_of_type(elf, SHT_SYMTAB_SHNDX);
	struct bytes entries, names, indexes;
	TRY(elf_file_section_bytes(elf, table, &entries));
	TRY(elf_file_section_bytes(elf, &elf->sections.at[table->link], &names));
	TRY(elf_file_section_bytes(elf, extension, &indexes));
	names = bytes_up_to_last_nul(names);

	size_t count = entries.size / (elf->is_64bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
	TRY_ALLOC(vec_reserve(ret, ret->count + count));
	struct cursor c = cursor_over(entries, elf->swap), wide = cursor_over(indexes, elf->swap);
	for (size_t i = 0; i < count; i++) {
		struct elf_symbol symbol = read_symbol(elf, &c, names);
		uint32_t wide_index = cursor_u32(&wide);
		if (symbol.section == SHN_XINDEX)
			symbol.section = wide_index;
		ret->at[ret->count++] = symbol;
	}
	return NULL;
}
