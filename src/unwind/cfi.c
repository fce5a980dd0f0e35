// Finds and reads the entries of a CFI section.
#include "unwind/cfi.h"

#include <dwarf.h>

#include "base/sort.h"

enum {
	TABLE_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4, // the one that linkers write
	TABLE_ROW_SIZE = 8,
	LONGEST_CIE_HEADER = 256, // a CIE is read again for each FDE, so that must stay cheap
};

struct entry {
	struct cursor body;
	bool is_cie;
	uint64_t cie_offset;
	size_t next;
};

uint64_t cfi_read_pointer(const struct cfi_section *section, struct cursor *c, uint8_t encoding,
			  uint8_t address_size)
{
	uint64_t value = 0;
	if ((encoding & 0x70) == DW_EH_PE_pcrel)
		value = section->address + (c->at - section->bytes.data);
	else if (encoding & 0x70)
		cursor_fail(c);
	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
		value += cursor_uint(c, address_size);
		break;
	case DW_EH_PE_uleb128:
		value += cursor_uleb(c);
		break;
	case DW_EH_PE_sleb128:
		value += cursor_sleb(c);
		break;
	case DW_EH_PE_udata2:
		value += cursor_u16(c);
		break;
	case DW_EH_PE_sdata2:
		value += (int16_t)cursor_u16(c);
		break;
	case DW_EH_PE_udata4:
		value += cursor_u32(c);
		break;
	case DW_EH_PE_sdata4:
		value += (int32_t)cursor_u32(c);
		break;
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		value += cursor_u64(c);
		break;
	default:
		cursor_fail(c);
	}
	return address_size == 4 ? (uint32_t)value : value;
}

// An entry of length 0 reads as an empty CIE.
static bool read_entry(const struct cfi_section *section, uint64_t offset, struct entry *ret)
{
	struct cursor c = cursor_over(bytes_from(section->bytes, offset), section->swap);
	uint64_t length = cursor_u32(&c);
	bool is_64bit = length == UINT32_MAX;
	ret->body = cursor_split(&c, is_64bit ? cursor_u64(&c) : length);
	if (c.overrun)
		return false;
	ret->next = c.at - section->bytes.data;
	uint64_t id_offset = ret->body.at - section->bytes.data;
	uint64_t id = cursor_uint(&ret->body, is_64bit && !section->is_eh_frame ? 8 : 4);
	uint64_t cie_id = section->is_eh_frame ? 0 : is_64bit ? UINT64_MAX : UINT32_MAX;
	ret->is_cie = ret->body.overrun || id == cie_id;
	ret->cie_offset = section->is_eh_frame ? id_offset - id : id;
	return true;
}

static bool read_augmentation(const struct cfi_section *section, const char *letters,
			      struct cursor data, struct fde *ret)
{
	for (; *letters; letters++) {
		if (*letters == 'R') {
			ret->encoding = cursor_u8(&data);
		} else if (*letters == 'P') {
			uint8_t format = cursor_u8(&data) & 0x0f;
			cfi_read_pointer(section, &data, format, ret->address_size);
		} else if (*letters == 'L') {
			cursor_u8(&data);
		} else if (*letters == 'S') {
			ret->is_signal_frame = true;
		} else if (*letters != 'B' && *letters != 'G') { // AArch64's marks have no data
			break;
		}
	}
	return !data.overrun;
}

static bool read_cie(const struct cfi_section *section, uint64_t offset, struct fde *ret,
		     bool *is_augmented)
{
	struct entry entry;
	if (!read_entry(section, offset, &entry) || !entry.is_cie)
		return false;
	struct cursor c = entry.body;
	c.end = c.at + MIN(cursor_left(&c), LONGEST_CIE_HEADER);
	uint8_t version = cursor_u8(&c);
	const char *letters = cursor_string(&c);
	*ret = (struct fde){.address_size = section->address_size};
	if (version >= 4) {
		ret->address_size = cursor_u8(&c);
		if (cursor_u8(&c) || (ret->address_size != 4 && ret->address_size != 8))
			return false;
	}
	ret->code_factor = cursor_uleb(&c);
	ret->data_factor = cursor_sleb(&c);
	ret->return_column = version == 1 ? cursor_u8(&c) : cursor_uleb(&c);
	*is_augmented = letters[0] == 'z';
	if (*is_augmented) {
		if (!read_augmentation(section, letters + 1, cursor_split(&c, cursor_uleb(&c)),
				       ret))
			return false;
	} else if (strcmp(letters, "S") == 0) {
		ret->is_signal_frame = true;
	} else if (letters[0]) {
		return false;
	}
	ret->initial_program = (struct bytes){c.at, entry.body.end - c.at};
	return !c.overrun && version >= 1 && version <= 5;
}

static bool read_fde(const struct cfi_section *section, struct entry *entry, struct fde *ret)
{
	bool is_augmented;
	if (entry->is_cie || !read_cie(section, entry->cie_offset, ret, &is_augmented))
		return false;
	struct cursor *c = &entry->body;
	ret->start = cfi_read_pointer(section, c, ret->encoding, ret->address_size);
	ret->size = cfi_read_pointer(section, c, ret->encoding & 0x0f, ret->address_size);
	if (is_augmented)
		cursor_skip(c, cursor_uleb(c));
	ret->program = cursor_rest(c);
	return !c->overrun;
}

bool cfi_read_header(struct cfi *cfi, const struct cfi_section *header, uint64_t *eh_frame)
{
	struct cursor c = cursor_over(header->bytes, header->swap);
	uint8_t version = cursor_u8(&c), pointer_encoding = cursor_u8(&c);
	uint8_t count_encoding = cursor_u8(&c), table_encoding = cursor_u8(&c);
	if (version != 1)
		return false;
	*eh_frame = cfi_read_pointer(header, &c, pointer_encoding, header->address_size);
	if (c.overrun)
		return false;
	uint64_t count = cfi_read_pointer(header, &c, count_encoding, header->address_size);
	const uint8_t *rows = cursor_array(&c, count, TABLE_ROW_SIZE);
	if (!c.overrun && table_encoding == TABLE_ENCODING) {
		cfi->table = (struct bytes){rows, count * TABLE_ROW_SIZE};
		cfi->table_base = header->address;
	}
	return true;
}

// Linkers move the entries of discarded functions to address 0, where firmware may have a live
// one. If several pass the filter, nothing tells which is right.
static void drop_rivals_at_zero(struct cfi *cfi)
{
	size_t rivals = vec_count_up_to(&cfi->ranges, 0);
	for (size_t i = 0; rivals > 1 && i < rivals; i++)
		cfi->ranges.at[i].size = 0;
}

struct pm_error *cfi_index(struct cfi *cfi, const struct cfi_filter *filter)
{
	struct entry entry;
	for (size_t offset = 0; read_entry(&cfi->section, offset, &entry); offset = entry.next) {
		struct fde fde;
		if (read_fde(&cfi->section, &entry, &fde) && fde.size &&
		    (!filter || filter->is_live(filter, fde.start, fde.size)))
			TRY_ALLOC(vec_push(&cfi->ranges,
					   (struct cfi_range){fde.start, fde.size, offset}));
	}
	TRY_ALLOC(vec_sort_by_key(&cfi->ranges));
	drop_rivals_at_zero(cfi);
	return NULL;
}

void cfi_deinit(struct cfi *cfi)
{
	vec_free(&cfi->ranges);
}

static uint64_t table_field(const struct cfi *cfi, size_t row, size_t field)
{
	const uint8_t *at = cfi->table.data + row * TABLE_ROW_SIZE + field * 4;
	uint64_t value = cfi->table_base + (int32_t)load_u32(at, cfi->section.swap);
	return cfi->section.address_size == 4 ? (uint32_t)value : value;
}

static size_t count_starts_up_to(const struct cfi *cfi, uint64_t address)
{
	if (!cfi->table.size)
		return vec_count_up_to(&cfi->ranges, address);
	size_t low = 0, high = cfi->table.size / TABLE_ROW_SIZE;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (table_field(cfi, middle, 0) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool cfi_find(const struct cfi *cfi, uint64_t address, struct fde *ret)
{
	size_t count = count_starts_up_to(cfi, address);
	if (!count || (!cfi->table.size && !cfi->ranges.at[count - 1].size))
		return false;
	uint64_t offset = cfi->table.size ? table_field(cfi, count - 1, 1) - cfi->section.address
					  : cfi->ranges.at[count - 1].offset;
	struct entry entry;
	return read_entry(&cfi->section, offset, &entry) && read_fde(&cfi->section, &entry, ret) &&
	       address - ret->start < ret->size;
}

bool cfi_starts_between(const struct cfi *cfi, uint64_t low, uint64_t high)
{
	return count_starts_up_to(cfi, low) != count_starts_up_to(cfi, high);
}
