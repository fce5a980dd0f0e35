#include "symbolize/plt.h"

#include <elf.h>

#include "base/bounds.h"
#include "base/hash.h"
#include "object/elf_symtab.h"
#include "symbolize/spelling.h"

static const char *const section_names[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};

struct stub {
	uint64_t start, end;
	uint64_t slot;
};

struct plt {
	struct elf_file *elf;
	uint64_t got;	   // what %ebx holds in 32-bit x86 code
	struct bytes lazy; // the relocations that lazy x86 stubs refer to by number
	VEC(struct stub) stubs;
	struct id_map wanted; // from a slot to its entry in targets
	string_vec targets;
};

// Each decoder says whether a stub starts at ADDRESS, where C stands, and gives its slot.
struct stub_format {
	uint16_t machine;
	uint8_t alignment, longest;
	bool (*decode)(const struct plt *plt, struct cursor *c, uint64_t address, uint64_t *slot);
};

static bool take(struct cursor *c, const char *code)
{
	return bytes_start_with(cursor_rest(c), code, strlen(code)) && cursor_skip(c, strlen(code));
}

static bool decode_x86(const struct plt *plt, struct cursor *c, uint64_t address, uint64_t *slot)
{
	const uint8_t *start = c->at;
	bool is_x86_64 = plt->elf->machine == EM_X86_64;
	bool has_landing_pad = take(c, "\xf3\x0f\x1e\xfa") || take(c, "\xf3\x0f\x1e\xfb");
	if (has_landing_pad && take(c, "\x68")) { // push: the lazy half of a stub in .plt.sec
		uint64_t offset = (uint64_t)cursor_u32(c) * (is_x86_64 ? sizeof(Elf64_Rela) : 1);
		struct cursor relocation = cursor_over(bytes_from(plt->lazy, offset), c->swap);
		*slot = cursor_uint(&relocation, plt->elf->is_64bit ? 8 : 4);
		return true;
	}
	if (take(c, "\x41\xbb")) // mov $number, %r11d
		cursor_u32(c);
	take(c, "\xf2"); // bnd
	bool from_got = !is_x86_64 && take(c, "\xff\xa3");
	if (!from_got && !take(c, "\xff\x25"))
		return false;
	int32_t operand = (int32_t)cursor_u32(c);
	*slot = is_x86_64 ? address + (c->at - start) + operand
			  : (uint32_t)((from_got ? plt->got : 0) + operand);
	return true;
}

static bool decode_aarch64(const struct plt *plt, struct cursor *c, uint64_t address,
			   uint64_t *slot)
{
	address += take(c, "\x5f\x24\x03\xd5") ? 4 : 0; // bti c
	uint32_t adrp = cursor_u32(c), ldr = cursor_u32(c);
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
		return false;
	int64_t pages = (int32_t)((adrp >> 5 << 2 | (adrp >> 29 & 3)) << 11) >> 11;
	*slot = (address & ~0xfffull) + pages * 4096 + (ldr >> 10 & 0xfff) * 8;
	return true;
}

static bool decode_arm(const struct plt *plt, struct cursor *c, uint64_t address, uint64_t *slot)
{
	uint32_t sum = address + 8, word = cursor_u32(c);
	if (word >> 12 != 0xe28fc) // add ip, pc, #n
		return false;
	for (int i = 0; i < 3 && (!i || word >> 12 == 0xe28cc); i++) { // add ip, ip, #n
		uint32_t value = word & 0xff, rotation = (word >> 8 & 0xf) * 2;
		sum += value >> rotation | value << (-rotation & 31);
		word = cursor_u32(c);
	}
	*slot = sum + (word & 0xfff);
	return word >> 12 == 0xe5bcf; // ldr pc, [ip, #n]!
}

static bool decode_riscv(const struct plt *plt, struct cursor *c, uint64_t address, uint64_t *slot)
{
	uint32_t auipc = cursor_u32(c), load = cursor_u32(c); // both of register t3
	*slot = address + (int32_t)(auipc & ~0xfffu) + ((int32_t)load >> 20);
	return (auipc & 0xfff) == 0xe17 && (load & 0xfefff) == 0xe2e03;
}

static const struct stub_format formats[] = {
	{EM_X86_64, 8, 16, decode_x86},	     {EM_386, 8, 16, decode_x86},
	{EM_AARCH64, 4, 24, decode_aarch64}, {EM_ARM, 4, 16, decode_arm},
	{EM_RISCV, 16, 16, decode_riscv},
};

static struct pm_error *find_stubs(struct plt *plt, const struct stub_format *format,
				   const struct elf_section *section)
{
	struct bytes code;
	TRY(elf_file_section_bytes(plt->elf, section, &code));
	for (size_t at = 0; at < code.size;) {
		// Instructions are little-endian on all of these CPUs.
		struct cursor c = cursor_over(bytes_from(code, at), HOST_IS_BIG_ENDIAN);
		struct stub stub = {section->address + at};
		stub.end = stub.start + MIN(format->longest, code.size - at);
		if (!format->decode(plt, &c, stub.start, &stub.slot) || c.overrun) {
			at += format->alignment;
			continue;
		}
		TRY_ALLOC(vec_push(&plt->stubs, stub));
		TRY_ALLOC(id_map_set(&plt->wanted, stub.slot, plt->targets.count));
		TRY_ALLOC(vec_push(&plt->targets, NULL));
		at = (c.at - code.data + format->alignment - 1) & -(size_t)format->alignment;
	}
	return NULL;
}

// A relocation without a symbol calls a resolver in this file, whose symbol has the name.
static struct pm_error *name_resolver(struct symbol_table *functions, uint64_t address,
				      const char **ret)
{
	const struct symbol *resolver;
	TRY(symbol_table_find(functions, address, &resolver));
	*ret = resolver && resolver->start == address ? resolver->name : NULL;
	return NULL;
}

static struct pm_error *read_relocations(struct plt *plt, const struct elf_section *section,
					 const elf_symbol_vec *imports,
					 struct symbol_table *functions)
{
	struct elf_file *elf = plt->elf;
	struct bytes entries;
	TRY(elf_file_section_bytes(elf, section, &entries));
	size_t word = elf->is_64bit ? 8 : 4;
	for (struct cursor c = cursor_over(entries, elf->swap); cursor_left(&c);) {
		uint64_t slot = cursor_uint(&c, word);
		uint64_t symbol = cursor_uint(&c, word) >> (elf->is_64bit ? 32 : 8);
		uint64_t addend = section->type == SHT_RELA ? cursor_uint(&c, word) : 0;
		uint32_t target = id_map_get(&plt->wanted, slot);
		if (target == NO_ID || c.overrun)
			continue;
		if (section->type == SHT_REL) {
			struct cursor stored = cursor_over(elf_file_bytes_at(elf, slot), elf->swap);
			addend = cursor_uint(&stored, word);
			addend &= elf->machine == EM_ARM ? ~1ull : ~0ull; // the Thumb bit
		}
		if (!symbol)
			TRY(name_resolver(functions, addend, &plt->targets.at[target]));
		else if (symbol < imports->count)
			plt->targets.at[target] = imports->at[symbol].name;
	}
	return NULL;
}

static struct pm_error *find_targets(struct plt *plt, struct symbol_table *functions)
{
	static const char *const names[] = {".rela.dyn", ".rel.dyn",   ".rela.plt",
					    ".rel.plt",	 ".rela.iplt", ".rel.iplt"};
	AUTO_VEC elf_symbol_vec imports = {0};
	TRY(elf_file_read_symbols(plt->elf, SHT_DYNSYM, &imports));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct elf_section *section = elf_file_find_section(plt->elf, names[i]);
		if (section && (section->type == SHT_RELA || section->type == SHT_REL))
			TRY(read_relocations(plt, section, &imports, functions));
	}
	return NULL;
}

static struct pm_error *add_stubs(const struct plt *plt, struct symbol_table *table)
{
	for (size_t i = 0; i < plt->stubs.count; i++) {
		struct stub stub = plt->stubs.at[i];
		const char *target = plt->targets.at[id_map_get(&plt->wanted, stub.slot)];
		if (!target || !*target)
			continue;
		if (i + 1 < plt->stubs.count && plt->stubs.at[i + 1].start > stub.start)
			stub.end = MIN(stub.end, plt->stubs.at[i + 1].start);
		struct text name = symbol_without_version(text_in_field(target, LIMIT_NAME_BYTES));
		struct symbol symbol = {stub.start, stub.end, .rank = RANK_SIZED};
		symbol.name = arena_printf(&table->names, "%.*s@plt", TEXT_ARG(name));
		TRY_ALLOC(symbol.name && vec_push(&table->symbols, symbol));
	}
	TRY_ALLOC(symbol_table_finish(table));
	return NULL;
}

static void plt_deinit(struct plt *plt)
{
	vec_free(&plt->stubs);
	vec_free(&plt->targets);
	id_map_deinit(&plt->wanted);
}

struct pm_error *plt_load(struct elf_file *binary, struct symbol_table *functions,
			  struct symbol_table *stubs)
{
	const struct stub_format *format = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		format = formats[i].machine == binary->machine ? &formats[i] : format;
	if (!format)
		return NULL;
	const struct elf_section *got =
		elf_file_find_section(binary, ".got.plt") ?: elf_file_find_section(binary, ".got");
	AUTO(plt_deinit) struct plt plt = {binary, got ? got->address : 0};
	const char *lazy = binary->machine == EM_386 ? ".rel.plt" : ".rela.plt";
	TRY(elf_file_section_bytes(binary, elf_file_find_section(binary, lazy), &plt.lazy));
	for (size_t i = 0; i < ARRAY_SIZE(section_names); i++)
		TRY(find_stubs(&plt, format, elf_file_find_section(binary, section_names[i])));
	TRY(find_targets(&plt, functions));
	return add_stubs(&plt, stubs);
}
