// What the unwinder needs to know about a CPU, as one table for each.
#pragma once

#include "arch/instruction.h"
#include "base/text.h"

enum {
	REGISTER_COUNT = 40,
	NO_REGISTER = 0xff,
};

// Registers that unwind tables never mention. Their numbers lie above every general register's.
enum {
	CORTEX_M_PSP = 33,
	CORTEX_M_MSP_NS,
	CORTEX_M_PSP_NS,
	CORTEX_M_MSP_S,
	CORTEX_M_PSP_S,
	CORTEX_M_FPCAR,
	CORTEX_M_FPCCR,

	RISCV_MEPC = 33,
	RISCV_SEPC,

	XTENSA_PS = 33,
	XTENSA_WINDOWBASE,
	XTENSA_WINDOWSTART,
};

// General registers by DWARF number, as far as they fit.
struct registers {
	uint64_t pc;
	uint64_t known; // a bit for each value
	uint64_t value[REGISTER_COUNT];
};

static inline uint64_t register_bit(unsigned number)
{
	return 1ull << number;
}

// The registers in an array of words. Words of no interest are NO_REGISTER.
struct register_order {
	const uint8_t *numbers;
	size_t count;
};

// Versions of the formatter disagree on this line.
// clang-format off
#define REGISTER_ORDER(array) {array, ARRAY_SIZE(array)}
// clang-format on

struct register_name {
	const char *name;
	uint8_t number;
};

// Where a function that keeps a frame pointer puts its caller's. Offsets are from the pointer.
struct frame_record {
	uint8_t pointer; // the register
	int8_t caller_pointer, return_address, cfa;
	bool is_leaf; // has no return address, which stays in the link register
};

// The code that a Linux signal handler returns to, and where it finds the interrupted registers.
struct signal_return {
	struct bytes code;
	uint16_t offset; // from the stack pointer
	struct register_order saved;
};

// The instruction that returns from a trap which pushed nothing.
struct trap_return {
	uint8_t code[4];
	uint8_t pc; // the register that holds the interrupted address
};

struct arch {
	const char *name; // as `uname -m` spells it
	uint8_t word_size;
	const struct arch *compat; // that of 32-bit tasks under this kernel, or NULL
	uint16_t machine;	   // EM_*

	uint8_t general_count; // unwind tables' rules for higher numbers are ignored
	uint8_t sp, pc;
	uint8_t link; // holds the return address after a call; NO_REGISTER if a call pushes it
	uint64_t callee_saved;

	uint64_t code_mask; // the bits of a code pointer that are its address
	bool signs_pointers;
	bool has_exception_frames; // Cortex-M
	bool has_register_windows; // Xtensa

	const struct frame_record *records; // the likeliest first
	size_t record_count;
	bool record_floats; // a record may lie anywhere in its frame, so its cfa is a lower bound

	struct signal_return signal_return;
	const struct trap_return *trap_returns;
	size_t trap_return_count;

	// NULL where instructions are not decoded. The second is for functions at odd addresses.
	instruction_decoder *decode, *decode_thumb;
	// Whether CODE ends in a call. Sets DISTANCE, from CODE's end, if the call is direct.
	bool (*ends_in_call)(struct bytes code, int32_t *distance);

	struct register_order perf_order;
	struct register_order core_order; // in an ELF core's NT_PRSTATUS
	struct register_order gdb_order;  // of a GDB server that does not describe its registers
	char register_prefix;		  // with a number, names a general register
	const struct register_name *register_names; // ends with a NULL name
};

extern const struct arch arch_x86_64, arch_i386, arch_aarch64, arch_arm, arch_cortex_m,
	arch_riscv32, arch_riscv64, arch_xtensa;

// NULL for a CPU that cannot be unwound.
const struct arch *arch_by_name(const char *uname_machine);
const struct arch *arch_by_elf(uint16_t machine, bool is_64bit);

// The number of the register that a debugger calls NAME, or NO_REGISTER.
uint8_t arch_register_by_name(const struct arch *arch, struct text name);

// NUMBER may be the pc's, or NO_REGISTER.
void registers_set(const struct arch *arch, struct registers *registers, uint8_t number,
		   uint64_t value);

// Whether the pc and the stack pointer have been set.
bool registers_can_start_walk(const struct arch *arch, const struct registers *registers);

// VALUES holds a 64-bit word for each bit of perf's register MASK. Gives false if the pc or the
// stack pointer is not among them.
bool registers_from_perf(const struct arch *arch, uint64_t mask, const uint8_t *values, bool swap,
			 struct registers *ret);

static inline uint64_t arch_word_mask(const struct arch *arch)
{
	return arch->word_size == 8 ? UINT64_MAX : UINT32_MAX;
}

// ADDRESS, from a call chain, without Thumb or signature bits.
static inline uint64_t arch_code_address(const struct arch *arch, uint64_t address)
{
	// Bit 55 is never part of a signature, and tells the kernel's half from the user's.
	if (arch->signs_pointers && (address >> 55 & 1))
		return address | ~arch->code_mask;
	return address & arch->code_mask;
}
