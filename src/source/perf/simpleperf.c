#include "source/perf/simpleperf.h"

#include "format/protobuf.h"
#include "symbolize/symbolizer.h"

enum file_field {
	FILE_PATH = 1,
	FILE_KIND = 2,
	FILE_LOWEST_ADDRESS = 3,
	FILE_SYMBOL = 4,
	FILE_ELF = 6,
	FILE_KERNEL_MODULE = 7,
};

enum symbol_field {
	SYMBOL_ADDRESS = 1,
	SYMBOL_SIZE = 2,
	SYMBOL_NAME = 3,
};

struct carried_symbol {
	uint64_t address, size;
	struct text name;
};

// Android is little-endian.
static struct cursor cursor_at(struct bytes bytes)
{
	return cursor_over(bytes, HOST_IS_BIG_ENDIAN);
}

static struct carried_symbol take_plain_symbol(struct cursor *c)
{
	struct carried_symbol symbol;
	symbol.address = cursor_u64(c);
	symbol.size = cursor_u32(c);
	symbol.name = text_of(cursor_string(c));
	return symbol;
}

static struct text read_plain_file(struct cursor c, struct carried_file *file)
{
	struct text path = text_of(cursor_string(&c));
	file->kind = cursor_u32(&c);
	file->lowest_address = cursor_u64(&c);
	uint32_t count = cursor_u32(&c);
	const uint8_t *start = c.at;
	while (count-- && !c.overrun)
		take_plain_symbol(&c);
	file->symbols = (struct bytes){start, c.at - start};
	if (file->kind != CARRIED_DEX && cursor_left(&c) >= sizeof(uint64_t))
		file->lowest_offset = cursor_u64(&c);
	return path;
}

static struct text read_protobuf_file(struct cursor c, struct carried_file *file)
{
	struct text path = text_of("");
	file->symbols = cursor_rest(&c);
	file->is_protobuf = true;
	for (struct proto_field field, inner; proto_next(&c, &field);) {
		struct cursor nested = proto_open(&field);
		if (field.number == FILE_PATH)
			path = proto_text(&field);
		else if (field.number == FILE_KIND)
			file->kind = field.value;
		else if (field.number == FILE_LOWEST_ADDRESS)
			file->lowest_address = field.value;
		else if (field.number == FILE_ELF || field.number == FILE_KERNEL_MODULE)
			file->lowest_offset = proto_next(&nested, &inner) ? inner.value : 0;
	}
	return path;
}

static struct pm_error *index_section(struct carried_symbols *carried, struct bytes section,
				      struct text (*read)(struct cursor, struct carried_file *))
{
	for (struct cursor c = cursor_at(section); cursor_left(&c);) {
		struct carried_file file = {.lowest_offset = UINT64_MAX};
		struct text path = read(cursor_split(&c, cursor_u32(&c)), &file);
		uint32_t row = string_table_intern(&carried->paths, path);
		TRY_ID(row);
		TRY_ALLOC(vec_extend(&carried->files, (size_t)row + 1, 0));
		carried->files.at[row] = file;
	}
	return NULL;
}

struct pm_error *carried_symbols_index(struct carried_symbols *carried,
				       const struct perf_metadata *meta)
{
	TRY(index_section(carried, meta->simpleperf_files, read_plain_file));
	return index_section(carried, meta->simpleperf_files2, read_protobuf_file);
}

struct pm_error *carried_symbols_keep_kallsyms(struct carried_symbols *carried, struct bytes body)
{
	struct cursor c = cursor_at(body);
	struct bytes text = cursor_bytes(&c, cursor_u32(&c));
	if (text.size && !carried->kallsyms)
		TRY_ALLOC(carried->kallsyms = strndup((const char *)text.data, text.size));
	return NULL;
}

const struct carried_file *carried_symbols_find(const struct carried_symbols *carried,
						struct text path)
{
	uint32_t row = string_table_find(&carried->paths, path);
	return row == NO_ID ? NULL : &carried->files.at[row];
}

static bool next_protobuf_symbol(struct cursor *c, struct carried_symbol *ret)
{
	struct proto_field field;
	do {
		if (!proto_next(c, &field))
			return false;
	} while (field.number != FILE_SYMBOL);
	*ret = (struct carried_symbol){.name = text_of("")};
	for (struct cursor symbol = proto_open(&field); proto_next(&symbol, &field);) {
		if (field.number == SYMBOL_ADDRESS)
			ret->address = field.value;
		else if (field.number == SYMBOL_SIZE)
			ret->size = field.value;
		else if (field.number == SYMBOL_NAME)
			ret->name = proto_text(&field);
	}
	return true;
}

struct pm_error *carried_file_supply(const struct carried_file *file, uint64_t shift,
				     struct workspace *workspace, uint32_t module)
{
	for (struct cursor c = cursor_at(file->symbols); cursor_left(&c);) {
		struct carried_symbol symbol;
		if (!file->is_protobuf)
			symbol = take_plain_symbol(&c);
		else if (!next_protobuf_symbol(&c, &symbol))
			break;
		// Only symbols that were sampled are stored, so a sizeless one would cover
		// strangers.
		if (symbol.name.length && symbol.size)
			TRY(symbolizer_add_symbol(workspace->symbolizer, module,
						  symbol.address + shift, symbol.size,
						  symbol.name));
	}
	return NULL;
}

struct pm_error *carried_kallsyms_supply(const struct carried_symbols *carried,
					 struct workspace *workspace, uint32_t module)
{
	for (struct text rest = text_of(carried->kallsyms ? carried->kallsyms : ""); rest.length;) {
		struct text line = text_take_until(&rest, '\n');
		uint64_t address;
		if (!text_to_hex(text_take_word(&line), &address) || !address)
			continue;
		struct text type = text_take_word(&line), name = text_take_word(&line);
		if (type.length == 1 && strchr("tTwW", type.at[0]) && name.length)
			TRY(symbolizer_add_symbol(workspace->symbolizer, module, address, 0, name));
	}
	return NULL;
}

void carried_symbols_deinit(struct carried_symbols *carried)
{
	vec_free(&carried->files);
	string_table_deinit(&carried->paths);
	free(carried->kallsyms);
}
