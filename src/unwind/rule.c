#include "unwind/rule.h"

#include "unwind/unwinder.h"

_Static_assert(sizeof(struct rule) == sizeof(struct recovery) + 24, "a rule has no padding");

struct draft draft_at_entry(const struct arch *arch)
{
	struct draft draft = {.cfa = recovery_by(HOW_REGISTER, arch->sp, 0),
			      .return_column = arch->link};
	if (arch->link == NO_REGISTER) {
		draft.cfa.offset = arch->word_size;
		draft.return_column = arch->pc;
		draft.registers[arch->pc] = recovery_at_cfa(-arch->word_size);
	}
	return draft;
}

static size_t rule_size(const struct rule *rule)
{
	return sizeof(*rule) + rule->count * sizeof(struct recovery);
}

// Saving the frame pointer next to the return address may be chance, so the cfa has to be based
// on it too. AArch64 is the exception: there compilers keep the cfa on the stack pointer.
static void find_record(const struct arch *arch, const struct draft *draft, struct rule *rule)
{
	struct recovery link = draft->registers[draft->return_column];
	for (size_t i = 0; i < arch->record_count && link.how == HOW_AT_CFA; i++) {
		const struct frame_record *record = &arch->records[i];
		struct recovery pointer = draft->registers[record->pointer];
		bool is_base =
			draft->cfa.how == HOW_REGISTER && draft->cfa.source == record->pointer;
		bool is_adjacent = pointer.how == HOW_AT_CFA && !record->is_leaf &&
				   (int64_t)link.offset - pointer.offset ==
					   record->return_address - record->caller_pointer;
		if (is_base || (is_adjacent && arch == &arch_aarch64)) {
			rule->flags |= RULE_HAS_RECORD;
			rule->record_pointer = record->pointer;
			rule->record_offset =
				is_base ? (int32_t)(0u - draft->cfa.offset) : pointer.offset;
			return;
		}
	}
}

static void pack_recoveries(const struct arch *arch, const struct draft *draft, struct rule *rule)
{
	rule->cfa = draft->cfa;
	rule->return_column = draft->return_column;
	rule->trap_pc = draft->trap_pc;
	bool is_plain = draft->cfa.how == HOW_REGISTER && !draft->trap_pc &&
			!(draft->flags & RULE_INTERRUPTS);
	for (unsigned number = 0; number < REGISTER_COUNT; number++) {
		struct recovery recovery = draft->registers[number];
		if (recovery.how == HOW_SAME)
			continue;
		recovery.target = number;
		rule->recoveries[rule->count++] = recovery;
		rule->recovered |= register_bit(number);
		is_plain &= recovery.how == HOW_AT_CFA && number != arch->sp;
	}
	rule->kind = is_plain ? RULE_PLAIN : RULE_GENERAL;
	find_record(arch, draft, rule);
}

uint32_t rule_table_intern(struct rule_table *table, const struct arch *arch,
			   const struct draft *draft)
{
	union {
		struct rule rule;
		char room[sizeof(struct rule) + sizeof(draft->registers)];
	} packed = {.rule = {.kind = draft->kind, .flags = draft->flags}};
	struct rule *rule = &packed.rule;
	if (draft->kind <= RULE_GENERAL) {
		pack_recoveries(arch, draft, rule);
	} else if (draft->kind == RULE_GUESS) {
		rule->cause = draft->cause;
		rule->call_distance = draft->call_distance;
	}

	size_t size = rule_size(rule);
	struct probe probe = index_probe(&table->index, hash_bytes(rule, size, 0));
	for (uint32_t id; (id = index_next(&table->index, &probe)) != NO_ID;) {
		const struct rule *known = table->rules.at[id];
		if (known->count == rule->count && memcmp(known, rule, size) == 0)
			return id;
	}
	uint32_t id = table->rules.count;
	const struct rule *kept = arena_copy(&table->storage, rule, size);
	return kept && vec_push(&table->rules, kept) && index_add(&table->index, &probe, id)
		       ? id
		       : NO_ID;
}

void rule_table_deinit(struct rule_table *table)
{
	vec_free(&table->rules);
	index_deinit(&table->index);
	arena_deinit(&table->storage);
}

enum frame_pointer_use rule_frame_pointer_use(const struct rule *rule)
{
	if (rule->kind == RULE_OUTERMOST || (rule->flags & RULE_STARTS_THREADS))
		return FRAME_POINTER_OUTERMOST;
	if (rule->flags & RULE_HAS_RECORD)
		return FRAME_POINTER_KEPT;
	return rule->kind == RULE_PLAIN &&
			       !(rule->flags & (RULE_FROM_INSTRUCTIONS | RULE_HIDES_RECORD))
		       ? FRAME_POINTER_OMITTED
		       : FRAME_POINTER_UNKNOWN;
}

bool rule_returns_by_link(const struct rule *rule, const struct arch *arch)
{
	return (rule->kind == RULE_PLAIN || rule->kind == RULE_GENERAL) &&
	       rule->return_column == arch->link && !(rule->recovered & register_bit(arch->link));
}
