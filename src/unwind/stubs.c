#include "unwind/stubs.h"

bool draft_signal_return(const struct arch *arch, const struct elf_file *elf, uint64_t address,
			 struct draft *ret)
{
	// The address is one before the code if a handler returns there, and else at one of its
	// two instructions, or past the system call.
	const struct signal_return *signal = &arch->signal_return;
	size_t call_size = arch->link == NO_REGISTER ? 2 : 4;
	const uint64_t starts[] = {address + 1, address, address - (signal->code.size - call_size)};
	bool found = false;
	for (size_t i = 0; i < ARRAY_SIZE(starts) && signal->code.size && !found; i++)
		found = bytes_start_with(elf_file_bytes_at(elf, starts[i]), signal->code.data,
					 signal->code.size);
	if (!found)
		return false;
	*ret = (struct draft){.cfa = recovery_by(HOW_REGISTER, arch->sp, signal->offset),
			      .flags = RULE_INTERRUPTS,
			      .return_column = arch->pc};
	for (size_t i = 0; i < signal->saved.count; i++)
		ret->registers[signal->saved.numbers[i]] = recovery_at_cfa(i * arch->word_size);
	return true;
}

// How many words x86's lazy binding has pushed by OFFSET of .plt. An entry is 16 bytes: an
// indirect jump or a landing pad, a push, and a jump to the first, which pushes once more.
static unsigned x86_lazy_pushes(struct bytes entry, uint64_t offset)
{
	if (offset < 16)
		return offset < 6 ? 1 : 2;
	size_t push = bytes_start_with(entry, "\xf3\x0f\x1e", 3) ? 4 : 6;
	return entry.size > push && entry.data[push] == 0x68 && offset % 16 > push;
}

bool draft_plt_stub(const struct arch *arch, const struct elf_file *elf, uint64_t address,
		    struct draft *ret)
{
	static const char *const names[] = {".plt", ".plt.got", ".plt.sec", ".iplt"};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const struct elf_section *section = elf_file_find_section(elf, names[i]);
		if (!section || address - section->address >= section->size)
			continue;
		uint64_t offset = address - section->address;
		*ret = draft_at_entry(arch);
		ret->flags = RULE_FROM_INSTRUCTIONS;
		if (i > 0)
			return true;
		struct bytes first = elf_file_bytes_at(elf, section->address);
		if (arch->link != NO_REGISTER) // the first entry may push, and runs once per symbol
			return offset >= 20 || arch->trap_return_count || !offset;
		bool is_lazy =
			first.size > 1 && first.data[0] == 0xff && (first.data[1] & 0x38) == 0x30;
		if (is_lazy)
			ret->cfa.offset += arch->word_size *
					   x86_lazy_pushes(bytes_from(first, offset & ~15), offset);
		return true;
	}
	return false;
}

bool x86_has_record(struct bytes code, size_t offset)
{
	enum {
		PUSH_BP = 0x55,
		RETURN = 0xc3,
		SCHEDULING_SLACK = 24, // compilers put other instructions between the two
	};
	size_t at = bytes_start_with(code, "\xf3\x0f\x1e", 3) ? 4 : 0;
	if (offset >= code.size || offset <= at || code.data[at] != PUSH_BP ||
	    code.data[offset] == RETURN)
		return false;
	return memmem(code.data + at, MIN(offset - at, SCHEDULING_SLACK), "\x89\xe5", 2);
}
