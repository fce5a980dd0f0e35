#include "arch/arch.h"

// Cortex-M comes after ARM, since an ELF header does not tell them apart.
static const struct arch *const arches[] = {
	&arch_x86_64,	&arch_i386,    &arch_aarch64, &arch_arm,
	&arch_cortex_m, &arch_riscv32, &arch_riscv64, &arch_xtensa,
};

const struct arch *arch_by_name(const char *uname_machine)
{
	if (!uname_machine)
		return NULL;
	struct text name = text_of(uname_machine);
	for (size_t i = 0; i < ARRAY_SIZE(arches); i++) {
		if (text_is(name, arches[i]->name))
			return arches[i];
	}
	if (text_is(name, "amd64"))
		return &arch_x86_64;
	if (text_is(name, "x86") || (name.at[0] == 'i' && text_ends_with(name, "86")))
		return &arch_i386;
	if (text_is(name, "arm64") || text_starts_with(name, "aarch64"))
		return &arch_aarch64;
	return text_starts_with(name, "arm") ? &arch_arm : NULL;
}

const struct arch *arch_by_elf(uint16_t machine, bool is_64bit)
{
	for (size_t i = 0; i < ARRAY_SIZE(arches); i++) {
		if (arches[i]->machine == machine && (arches[i]->word_size == 8) == is_64bit)
			return arches[i];
	}
	return NULL;
}

uint8_t arch_register_by_name(const struct arch *arch, struct text name)
{
	for (const struct register_name *known = arch->register_names; known->name; known++) {
		if (strlen(known->name) == name.length &&
		    strncasecmp(known->name, name.at, name.length) == 0)
			return known->number;
	}
	uint64_t number;
	if (name.length && (name.at[0] | 0x20) == arch->register_prefix &&
	    text_to_decimal(text_after(name, 1), &number) && number < arch->general_count)
		return number;
	return NO_REGISTER;
}

void registers_set(const struct arch *arch, struct registers *registers, uint8_t number,
		   uint64_t value)
{
	if (number == NO_REGISTER)
		return;
	registers->value[number] = value & arch_word_mask(arch);
	registers->known |= register_bit(number);
	if (number == arch->pc)
		registers->pc = registers->value[number];
}

bool registers_can_start_walk(const struct arch *arch, const struct registers *registers)
{
	uint64_t needed = register_bit(arch->pc) | register_bit(arch->sp);
	return (registers->known & needed) == needed;
}

bool registers_from_perf(const struct arch *arch, uint64_t mask, const uint8_t *values, bool swap,
			 struct registers *ret)
{
	const struct register_order order = arch->perf_order;
	uint64_t known = 0, word_mask = arch_word_mask(arch);
	for (mask &= register_bit(order.count) - 1; mask; mask &= mask - 1, values += 8) {
		uint8_t number = order.numbers[__builtin_ctzll(mask)];
		if (number != NO_REGISTER) {
			ret->value[number] = load_u64(values, swap) & word_mask;
			known |= register_bit(number);
		}
	}
	ret->known = known;
	ret->pc = known & register_bit(arch->pc) ? ret->value[arch->pc] : 0;
	return registers_can_start_walk(arch, ret);
}
