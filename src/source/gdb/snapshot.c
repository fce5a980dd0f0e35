#include "source/gdb/snapshot.h"

enum {
	LARGEST_FRAME = 64 << 10,
	LARGEST_BLOCK = 8 << 10,
	NEAR = 1024,
	SAVED_REGISTERS = 128, // may lie this far below the slot that is asked for
	MOST_KNOWN_STACKS = 256,
};

#define FPCCR_ADDRESS 0xe000ef34
#define FPCAR_ADDRESS 0xe000ef38

static void add_stack(struct snapshot *snapshot, uint64_t start)
{
	if (!vec_push(&snapshot->walked, (struct ram_range){start, start}) && !snapshot->error)
		snapshot->error = error_no_memory();
}

static uint64_t ceiling_above(const struct snapshot *snapshot, uint64_t address)
{
	const struct arch *arch = snapshot->registers->arch;
	uint64_t lowest = arch_word_mask(arch);
	// The architecture sets these ranges aside for devices.
	if (arch->has_exception_frames)
		lowest = address < 0x60000000 ? 0x40000000 : 0xa0000000;
	vec_each(ceiling, &snapshot->ceilings) {
		if (*ceiling >= address)
			lowest = MIN(lowest, *ceiling);
	}
	return lowest;
}

// The stack that SIZE bytes at ADDRESS can belong to, or NULL.
static struct ram_range *find_stack(const struct snapshot *snapshot, uint64_t address, size_t size)
{
	struct ram_range *found = NULL;
	vec_each(stack, &snapshot->walked) {
		uint64_t ceiling = ceiling_above(snapshot, stack->start);
		if (address >= stack->start &&
		    address < saturating_add(stack->end, LARGEST_FRAME) && address <= ceiling &&
		    size <= ceiling - address && (!found || stack->start > found->start))
			found = stack;
	}
	return found;
}

static uint64_t likely_end(const struct snapshot *snapshot, const struct ram_range *stack,
			   uint64_t address)
{
	uint64_t ceiling = ceiling_above(snapshot, stack->start), end = UINT64_MAX;
	vec_each(known, &snapshot->known_stacks) {
		if (known->end > address && known->start <= saturating_add(address, NEAR))
			end = MIN(end, known->end);
	}
	if (end == UINT64_MAX)
		return ceiling - address <= NEAR ? ceiling : address;
	return MIN(MIN(end, ceiling), saturating_add(address, LARGEST_BLOCK));
}

static bool copy_out(const struct snapshot *snapshot, uint64_t address, void *to, size_t size)
{
	for (size_t i = snapshot->pieces.count; i--;) {
		const struct fetched_piece *piece = &snapshot->pieces.at[i];
		struct bytes found =
			bytes_slice((struct bytes){snapshot->bytes.at + piece->offset, piece->size},
				    address - piece->address, size);
		if (found.data)
			return memcpy(to, found.data, size);
	}
	return false;
}

static struct pm_error *fetch(struct snapshot *snapshot, uint64_t start, uint64_t end)
{
	struct fetched_piece piece = {start, 0, snapshot->bytes.count};
	TRY_ALLOC(vec_reserve(&snapshot->bytes, piece.offset + (end - start)));
	TRY(session_read(snapshot->session, start, snapshot->bytes.at + piece.offset, end - start,
			 &piece.size));
	snapshot->bytes.count += piece.size;
	TRY_ALLOC(vec_push(&snapshot->pieces, piece));
	return NULL;
}

static bool read_memory(struct memory *memory, uint64_t address, void *to, size_t size)
{
	struct snapshot *snapshot = CONTAINER_OF(memory, struct snapshot, memory);
	struct ram_range *stack = snapshot->error ? NULL : find_stack(snapshot, address, size);
	if (!stack)
		return false;
	uint64_t start = address - MIN(address - stack->start, SAVED_REGISTERS);
	uint64_t end = MAX(likely_end(snapshot, stack, address), address + size);
	bool is_read = copy_out(snapshot, address, to, size);
	if (!is_read)
		is_read = !(snapshot->error = fetch(snapshot, start, end)) &&
			  copy_out(snapshot, address, to, size);
	// A server refuses a whole block for one bad address in it.
	if (!is_read && !snapshot->error && end > address + size)
		is_read = !(snapshot->error = fetch(snapshot, start, address + size)) &&
			  copy_out(snapshot, address, to, size);
	if (is_read)
		stack->end = MAX(stack->end, address + size);
	return is_read;
}

static struct pm_error *read_special(struct snapshot *snapshot, unsigned number, uint64_t *ret,
				     bool *is_known)
{
	const struct register_map *map = snapshot->registers;
	if (!map->arch->has_exception_frames || number < CORTEX_M_FPCAR)
		return register_map_read_one(map, snapshot->session, number, ret, is_known);
	uint8_t word[4] = {0};
	size_t size;
	TRY(session_read(snapshot->session,
			 number == CORTEX_M_FPCAR ? FPCAR_ADDRESS : FPCCR_ADDRESS, word,
			 sizeof(word), &size));
	*is_known = size == sizeof(word);
	*ret = load_u32(word, map->swap);
	return NULL;
}

static void note_stack_register(struct snapshot *snapshot, unsigned number, uint64_t value)
{
	if (!snapshot->registers->arch->has_exception_frames || number == CORTEX_M_FPCCR || !value)
		return;
	// FPCAR points into an exception's frame, above its core registers.
	add_stack(snapshot, number == CORTEX_M_FPCAR ? value - MIN(value, 0x48) : value);
}

static bool read_register(struct memory *memory, unsigned number, uint64_t *ret)
{
	struct snapshot *snapshot = CONTAINER_OF(memory, struct snapshot, memory);
	bool is_known = false;
	if (!snapshot->error)
		snapshot->error = read_special(snapshot, number, ret, &is_known);
	if (is_known)
		note_stack_register(snapshot, number, *ret);
	return is_known;
}

void snapshot_begin(struct snapshot *snapshot, const struct registers *registers)
{
	const struct arch *arch = snapshot->registers->arch;
	snapshot->memory = (struct memory){.swap = snapshot->registers->swap,
					   .read = read_memory,
					   .read_register = read_register};
	snapshot->walked.count = snapshot->pieces.count = snapshot->bytes.count = 0;
	// Xtensa keeps a caller's registers just below the stack pointer.
	uint64_t sp = registers->value[arch->sp];
	add_stack(snapshot, sp - MIN(sp, arch->has_register_windows ? 16u : 0));
	for (unsigned number = CORTEX_M_PSP; number < CORTEX_M_FPCAR; number++) {
		if (registers->known & register_bit(number) && registers->value[number] != sp)
			note_stack_register(snapshot, number, registers->value[number]);
	}
}

static struct pm_error *remember(struct snapshot *snapshot, struct ram_range stack)
{
	size_t kept = 0;
	vec_each(known, &snapshot->known_stacks) {
		if (known->start < stack.end && stack.start < known->end)
			stack = (struct ram_range){MIN(stack.start, known->start),
						   MAX(stack.end, known->end)};
		else
			snapshot->known_stacks.at[kept++] = *known;
	}
	snapshot->known_stacks.count = MIN(kept, MOST_KNOWN_STACKS);
	TRY_ALLOC(vec_push(&snapshot->known_stacks, stack));
	return NULL;
}

struct pm_error *snapshot_end(struct snapshot *snapshot)
{
	TRY(TAKE(snapshot->error));
	vec_each(stack, &snapshot->walked) {
		if (stack->end > stack->start)
			TRY(remember(snapshot, *stack));
	}
	return NULL;
}

void snapshot_deinit(struct snapshot *snapshot)
{
	pm_error_free(snapshot->error);
	vec_free(&snapshot->ceilings);
	vec_free(&snapshot->known_stacks);
	vec_free(&snapshot->walked);
	vec_free(&snapshot->pieces);
	vec_free(&snapshot->bytes);
}
