#include "object/elf_file.h"

#include <elf.h>
#include <pthread.h>

#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "object/elf_headers.h"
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
	TRY(elf_headers_read(elf));
	TRY_ALLOC(vec_extend(&elf->state->inflated, elf->sections.count, 0));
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
		if (named && elf_stored_bytes(elf, section).size)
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
	*size = elf_read_word(elf, c);
	elf_read_word(elf, c); // alignment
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
	struct bytes stored = section ? elf_stored_bytes(elf, section) : (struct bytes){0};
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

bool elf_file_is_code(const struct elf_file *elf, uint64_t address)
{
	size_t count = vec_count_up_to(&elf->state->code, address);
	return count && address < elf->state->code.at[count - 1].end;
}

const struct elf_section *elf_file_find_section_of_type(const struct elf_file *elf, uint32_t type)
{
	vec_each(section, &elf->sections) {
		if (section->type == type && elf_stored_bytes(elf, section).size)
			return section;
	}
	return NULL;
}
