// Evaluates the DWARF expressions of CFI, which describe PLT stubs, realigned stacks and signals.
#include "unwind/walker.h"

#include <dwarf.h>

enum {
	STACK_DEPTH = 32,
	MOST_OPERATIONS = 256, // branches can loop
};

// Any fault in the expression fails the cursor.
struct evaluator {
	struct walker *walker;
	const uint8_t *start;
	struct cursor code;
	size_t depth;
	uint64_t stack[STACK_DEPTH];
};

static void push(struct evaluator *e, uint64_t value)
{
	if (e->depth == STACK_DEPTH)
		cursor_fail(&e->code);
	else
		e->stack[e->depth++] = value & e->walker->word_mask;
}

static uint64_t peek(struct evaluator *e, size_t below)
{
	if (below < e->depth)
		return e->stack[e->depth - 1 - below];
	cursor_fail(&e->code);
	return 0;
}

static uint64_t pop(struct evaluator *e)
{
	uint64_t value = peek(e, 0);
	e->depth -= e->depth > 0;
	return value;
}

static int64_t as_signed(const struct evaluator *e, uint64_t value)
{
	return e->walker->arch->word_size == 4 ? (int32_t)value : (int64_t)value;
}

static uint64_t combine(struct evaluator *e, uint8_t operation)
{
	uint64_t b = pop(e), a = pop(e);
	int64_t signed_a = as_signed(e, a), signed_b = as_signed(e, b);
	switch (operation) {
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return signed_a >> MIN(b, 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return signed_a < signed_b;
	case DW_OP_le:
		return signed_a <= signed_b;
	case DW_OP_gt:
		return signed_a > signed_b;
	case DW_OP_ge:
		return signed_a >= signed_b;
	default:
		if (operation == DW_OP_mod && b)
			return a % b;
		if (operation == DW_OP_div && b)
			return signed_b == -1 ? -a : (uint64_t)(signed_a / signed_b);
		cursor_fail(&e->code);
		return 0;
	}
}

static uint64_t read_constant(struct cursor *c, uint8_t operation)
{
	if (operation >= DW_OP_constu)
		return cursor_leb(c, operation == DW_OP_consts);
	unsigned size = 1u << (operation - DW_OP_const1u) / 2, spare = 64 - 8 * size;
	uint64_t value = cursor_uint(c, size);
	bool is_signed = (operation - DW_OP_const1u) % 2;
	return is_signed ? (uint64_t)((int64_t)(value << spare) >> spare) : value;
}

static void jump(struct evaluator *e, bool is_taken)
{
	int16_t distance = (int16_t)cursor_u16(&e->code);
	if (!is_taken || e->code.overrun)
		return;
	if (distance < e->start - e->code.at || distance > e->code.end - e->code.at)
		cursor_fail(&e->code);
	else
		e->code.at += distance;
}

// Moves the top entry down to be the COUNTth.
static void rotate(struct evaluator *e, size_t count)
{
	if (e->depth < count) {
		cursor_fail(&e->code);
		return;
	}
	uint64_t *first = &e->stack[e->depth - count], top = peek(e, 0);
	memmove(first + 1, first, (count - 1) * sizeof(*first));
	*first = top;
}

static void compute(struct evaluator *e, uint8_t operation)
{
	switch (operation) {
	case DW_OP_nop:
		break;
	case DW_OP_lit0 ... DW_OP_lit31:
		push(e, operation - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_consts:
		push(e, read_constant(&e->code, operation));
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(e, peek(e, operation == DW_OP_over));
		break;
	case DW_OP_pick:
		push(e, peek(e, cursor_u8(&e->code)));
		break;
	case DW_OP_drop:
		pop(e);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		rotate(e, operation == DW_OP_swap ? 2 : 3);
		break;
	case DW_OP_abs:
		if (as_signed(e, peek(e, 0)) < 0)
			push(e, -pop(e));
		break;
	case DW_OP_neg:
		push(e, -pop(e));
		break;
	case DW_OP_not:
		push(e, ~pop(e));
		break;
	case DW_OP_plus_uconst:
		push(e, pop(e) + cursor_uleb(&e->code));
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		jump(e, operation == DW_OP_skip || pop(e));
		break;
	default:
		push(e, combine(e, operation));
	}
}

static bool push_register(struct evaluator *e, uint64_t number)
{
	struct walker *w = e->walker;
	uint64_t value = w->registers->pc;
	if (number >= w->arch->general_count)
		return walker_stop(w, END_BAD_FRAME);
	if (number != w->arch->pc && !walker_get(w, number, &value))
		return false;
	push(e, value + cursor_sleb(&e->code));
	return true;
}

static bool push_memory(struct evaluator *e, size_t size)
{
	uint64_t value = pop(e);
	if (e->code.overrun || !size || size > 8)
		return walker_stop(e->walker, END_BAD_FRAME);
	if (!walker_read_sized(e->walker, value, size, &value))
		return false;
	push(e, value);
	return true;
}

static bool run_operation(struct evaluator *e)
{
	uint8_t operation = cursor_u8(&e->code);
	switch (operation) {
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(e, operation - DW_OP_breg0);
	case DW_OP_bregx:
		return push_register(e, cursor_uleb(&e->code));
	case DW_OP_deref:
		return push_memory(e, e->walker->arch->word_size);
	case DW_OP_deref_size:
		return push_memory(e, cursor_u8(&e->code));
	default:
		compute(e, operation);
		return true;
	}
}

bool evaluate_expression(struct walker *w, const struct recovery *recovery, const uint64_t *initial,
			 uint64_t *ret)
{
	struct bytes code = {recovery->expression, recovery->offset};
	struct evaluator e = {w, code.data, cursor_over(code, w->walk->memory->swap)};
	if (initial)
		push(&e, *initial);
	for (unsigned count = 0; cursor_left(&e.code); count++) {
		if (count == MOST_OPERATIONS)
			return walker_stop(w, END_BAD_FRAME);
		if (!run_operation(&e))
			return false;
	}
	*ret = pop(&e);
	return !e.code.overrun || walker_stop(w, END_BAD_FRAME);
}
