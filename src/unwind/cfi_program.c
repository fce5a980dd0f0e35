// Runs the program of a CFI entry, which builds a row of rules for each address in turn.
#include "unwind/cfi.h"

#include <dwarf.h>

enum {
	MOST_REMEMBERED = 16,
	LONGEST_PROGRAM = 1 << 20,
};

struct row {
	struct recovery cfa;
	struct recovery registers[REGISTER_COUNT];
};

struct machine {
	const struct cfi_section *section;
	const struct fde *fde;
	const struct arch *arch;
	struct cursor code;
	uint64_t location;
	struct row row, initial;
	size_t depth;
	struct row *remembered;
};

static int32_t narrow(struct machine *m, int64_t value)
{
	if (value != (int32_t)value)
		cursor_fail(&m->code);
	return (int32_t)value;
}

static int32_t factored(struct machine *m, uint64_t value)
{
	return narrow(m, (int64_t)(value * (uint64_t)m->fde->data_factor));
}

static void set(struct machine *m, uint64_t column, struct recovery recovery)
{
	if (column < m->arch->general_count)
		m->row.registers[column] = recovery;
}

static void restore(struct machine *m, uint64_t column)
{
	if (column < m->arch->general_count)
		m->row.registers[column] = m->initial.registers[column];
}

// A register that is not tracked becomes NO_REGISTER, whose value is never known.
static uint8_t read_source(struct machine *m)
{
	uint64_t column = cursor_uleb(&m->code);
	return column < m->arch->general_count ? column : NO_REGISTER;
}

static struct recovery read_expression(struct machine *m, enum how how)
{
	struct bytes block = cursor_bytes(&m->code, cursor_uleb(&m->code));
	return (struct recovery){block.data, narrow(m, (int64_t)block.size), how};
}

static void run_register_operation(struct machine *m, uint8_t operation)
{
	struct cursor *c = &m->code;
	uint64_t column = cursor_uleb(c);
	switch (operation) {
	case DW_CFA_offset_extended:
		set(m, column, recovery_at_cfa(factored(m, cursor_uleb(c))));
		break;
	case DW_CFA_offset_extended_sf:
		set(m, column, recovery_at_cfa(factored(m, cursor_sleb(c))));
		break;
	case DW_CFA_GNU_negative_offset_extended:
		set(m, column, recovery_at_cfa(factored(m, -cursor_uleb(c))));
		break;
	case DW_CFA_val_offset:
		set(m, column, recovery_by(HOW_CFA, 0, factored(m, cursor_uleb(c))));
		break;
	case DW_CFA_val_offset_sf:
		set(m, column, recovery_by(HOW_CFA, 0, factored(m, cursor_sleb(c))));
		break;
	case DW_CFA_restore_extended:
		restore(m, column);
		break;
	case DW_CFA_undefined:
		set(m, column, recovery_by(HOW_UNDEFINED, 0, 0));
		break;
	case DW_CFA_same_value:
		set(m, column, recovery_by(HOW_SAME, 0, 0));
		break;
	case DW_CFA_register:
		set(m, column, recovery_by(HOW_REGISTER, read_source(m), 0));
		break;
	case DW_CFA_expression:
		set(m, column, read_expression(m, HOW_AT_EXPRESSION));
		break;
	case DW_CFA_val_expression:
		set(m, column, read_expression(m, HOW_EXPRESSION));
		break;
	default:
		cursor_fail(c);
	}
}

static bool run_cfa_operation(struct machine *m, uint8_t operation)
{
	struct cursor *c = &m->code;
	struct recovery *cfa = &m->row.cfa;
	if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_sf ||
	    operation == DW_CFA_def_cfa_register)
		*cfa = recovery_by(HOW_REGISTER, read_source(m), cfa->expression ? 0 : cfa->offset);
	switch (operation) {
	case DW_CFA_def_cfa_register:
		return true;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_offset:
		cfa->offset = narrow(m, (int64_t)cursor_uleb(c));
		break;
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_offset_sf:
		cfa->offset = factored(m, cursor_sleb(c));
		break;
	case DW_CFA_def_cfa_expression:
		*cfa = read_expression(m, HOW_EXPRESSION);
		return true;
	default:
		return false;
	}
	if (cfa->expression) // has no offset to change
		cursor_fail(c);
	return true;
}

static void advance(struct machine *m, uint64_t steps)
{
	m->location = saturating_add(m->location, steps * m->fde->code_factor);
}

static void run_extended_operation(struct machine *m, uint8_t operation)
{
	struct cursor *c = &m->code;
	switch (operation) {
	case DW_CFA_nop:
	case DW_CFA_GNU_window_save: // on AArch64, marks a signed address; all get stripped
		break;
	case DW_CFA_GNU_args_size:
		cursor_uleb(c);
		break;
	case DW_CFA_set_loc:
		m->location =
			cfi_read_pointer(m->section, c, m->fde->encoding, m->fde->address_size);
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		advance(m, cursor_uint(c, 1u << (operation - DW_CFA_advance_loc1)));
		break;
	case DW_CFA_remember_state:
		if (m->depth == MOST_REMEMBERED)
			cursor_fail(c);
		else
			m->remembered[m->depth++] = m->row;
		break;
	case DW_CFA_restore_state:
		if (m->depth)
			m->row = m->remembered[--m->depth];
		else
			cursor_fail(c);
		break;
	default:
		if (!run_cfa_operation(m, operation))
			run_register_operation(m, operation);
	}
}

static bool run(struct machine *m, struct bytes program, uint64_t address)
{
	if (program.size > LONGEST_PROGRAM)
		return false;
	m->code = cursor_over(program, m->section->swap);
	while (cursor_left(&m->code) && m->location <= address) {
		uint8_t operation = cursor_u8(&m->code), operand = operation & 0x3f;
		switch (operation & 0xc0) {
		case DW_CFA_advance_loc:
			advance(m, operand);
			break;
		case DW_CFA_offset:
			set(m, operand, recovery_at_cfa(factored(m, cursor_uleb(&m->code))));
			break;
		case DW_CFA_restore:
			restore(m, operand);
			break;
		default:
			run_extended_operation(m, operation);
		}
	}
	return !m->code.overrun;
}

bool cfi_draft(const struct cfi_section *section, const struct fde *fde, const struct arch *arch,
	       uint64_t address, struct draft *ret)
{
	struct row remembered[MOST_REMEMBERED];
	struct machine m = {section, fde, arch, .location = fde->start, .remembered = remembered};
	if (fde->return_column >= arch->general_count || !run(&m, fde->initial_program, address))
		return false;
	m.initial = m.row;
	if (!run(&m, fde->program, address))
		return false;

	bool is_outermost = m.row.registers[fde->return_column].how == HOW_UNDEFINED;
	*ret = (struct draft){.cfa = m.row.cfa,
			      .kind = is_outermost ? RULE_OUTERMOST : RULE_GENERAL,
			      .flags = fde->is_signal_frame ? RULE_INTERRUPTS : 0,
			      .return_column = fde->return_column};
	memcpy(ret->registers, m.row.registers, sizeof(ret->registers));
	// Some compilers call the stack pointer undefined or unchanged, and mean the cfa.
	if (ret->registers[arch->sp].how == HOW_UNDEFINED)
		ret->registers[arch->sp].how = HOW_SAME;
	return is_outermost || (ret->cfa.how != HOW_SAME && ret->cfa.source != NO_REGISTER);
}
