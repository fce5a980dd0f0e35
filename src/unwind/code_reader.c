#include "unwind/code_reader.h"

enum {
	LONGEST_FUNCTION = 64 << 10,
	LONGEST_EPILOGUE = 24, // instructions
	MOST_PATHS = 128,
	GENERAL_REGISTERS = 32,
	LARGEST_FRAME = 1 << 28,
};

// What is known on one path through the function. Offsets are from the cfa.
struct path {
	size_t at;
	bool has_sp, has_pointer, has_turned, has_released, follows_call, lost_link;
	uint8_t pointer; // a register that was set from the stack pointer
	uint8_t guarded; // how many of the next instructions are conditional
	int32_t sp_offset, pointer_offset;
	uint32_t saved; // a bit for each slot
	int32_t slots[GENERAL_REGISTERS];
};

struct search {
	const struct function_code *code;
	size_t goal;
	struct path pending[MOST_PATHS];
	size_t pending_count;
	// The targets of a jump table are not followed, but have the frame that its jump has.
	struct path at_table;
	bool has_table;
	uint8_t visited[LONGEST_FUNCTION / 16];
};

static bool lists(const struct instruction *instruction, unsigned number)
{
	return memchr(instruction->list, (int)number, instruction->count);
}

static bool is_frame_pointer(const struct arch *arch, unsigned number)
{
	for (size_t i = 0; i < arch->record_count; i++) {
		if (arch->records[i].pointer == number)
			return true;
	}
	return false;
}

static bool offset_of(const struct arch *arch, const struct path *path, unsigned base,
		      int32_t amount, int32_t *ret)
{
	bool is_sp = base == arch->sp;
	int64_t offset = (int64_t)(is_sp ? path->sp_offset : path->pointer_offset) + amount;
	*ret = (int32_t)offset;
	return (is_sp ? path->has_sp : path->has_pointer && base == path->pointer) &&
	       llabs(offset) < LARGEST_FRAME;
}

static void assign(const struct arch *arch, struct path *path, unsigned target, bool is_known,
		   int32_t offset)
{
	if (target == arch->sp) {
		path->has_released |= is_known && path->sp_offset < 0 && !offset;
		path->has_sp = is_known;
		path->sp_offset = offset;
	} else if (is_known && is_frame_pointer(arch, target) && (path->saved >> target & 1) &&
		   (!path->has_pointer || path->pointer == target)) {
		path->has_pointer = true;
		path->pointer = target;
		path->pointer_offset = offset;
	} else if (target == path->pointer) {
		path->has_pointer = false;
	} else if (target == arch->link) {
		path->lost_link = true;
	}
}

static void transfer(const struct arch *arch, struct path *path, const struct instruction *move)
{
	int32_t slot, moved;
	bool is_in_frame = offset_of(arch, path, move->base, move->offset, &slot);
	if (move->writeback) {
		bool is_known = offset_of(arch, path, move->base, move->writeback, &moved);
		assign(arch, path, move->base, is_known, moved);
	}
	for (size_t i = 0; i < move->count; i++, slot += is_in_frame ? arch->word_size : 0) {
		unsigned number = move->list[i];
		if (number >= GENERAL_REGISTERS)
			continue;
		bool is_saved = path->saved >> number & 1;
		bool is_callers =
			number == arch->link ? !path->lost_link : arch->callee_saved >> number & 1;
		if (move->action == ACTION_LOAD) {
			assign(arch, path, number, false, 0);
			if (is_in_frame && is_saved && path->slots[number] == slot) {
				path->saved &= ~(1u << number);
				path->lost_link &= number != arch->link;
			}
		} else if (is_in_frame && is_callers && !is_saved) {
			path->saved |= 1u << number;
			path->slots[number] = slot;
		}
	}
}

static void postpone(struct search *search, const struct path *path, size_t at, bool follows_call)
{
	if (at < search->code->bytes.size && search->pending_count < MOST_PATHS) {
		struct path *later = &search->pending[search->pending_count++];
		*later = *path;
		later->at = at;
		later->follows_call |= follows_call;
		later->guarded = 0;
	}
}

static void note_table(struct search *search, const struct path *path)
{
	if (!search->has_table || path->sp_offset < search->at_table.sp_offset)
		search->at_table = *path;
	search->has_table = true;
}

// Gives false where the path ends.
static bool execute(struct search *search, struct path *path, const struct instruction *next)
{
	const struct arch *arch = search->code->arch;
	int32_t offset;
	bool is_conditional = next->is_conditional || path->guarded;
	path->guarded = path->guarded ? path->guarded - 1 : next->guards;
	path->has_turned |= next->action >= ACTION_CALL || is_conditional;
	if (next->action == ACTION_JUMP)
		postpone(search, path, path->at + next->offset, false);
	if (next->action == ACTION_JUMP_INDIRECT ||
	    (next->action == ACTION_LOAD && lists(next, arch->pc) && next->base != arch->sp))
		note_table(search, path);
	path->at += next->size;
	if (is_conditional) // what compilers make conditional on the stack is an early return
		return true;
	switch (next->action) {
	case ACTION_ADD:
	case ACTION_CLOBBER: {
		bool is_known = next->action == ACTION_ADD &&
				offset_of(arch, path, next->base, next->offset, &offset);
		assign(arch, path, next->target, is_known, is_known ? offset : 0);
		return true;
	}
	case ACTION_STORE:
	case ACTION_LOAD:
		transfer(arch, path, next);
		return next->action == ACTION_STORE || !lists(next, arch->pc);
	case ACTION_CALL:
		path->lost_link = true;
		postpone(search, path, path->at, true);
		return false;
	default:
		return next->action == ACTION_OTHER;
	}
}

static bool follow(struct search *search, struct path *path)
{
	for (;;) {
		struct instruction next =
			search->code->decode(bytes_from(search->code->bytes, path->at));
		if (!next.size)
			return false;
		if (search->goal - path->at < next.size)
			return true;
		uint8_t *visited = &search->visited[path->at / 16], bit = 1u << path->at / 2 % 8;
		if (*visited & bit)
			return false;
		*visited |= bit;
		if (!execute(search, path, &next))
			return false;
	}
}

// A call may never return, and then unrelated code follows it: so paths without one go first.
static struct path take_pending(struct search *search)
{
	size_t chosen = search->pending_count - 1;
	for (size_t i = 0; i < search->pending_count; i++) {
		if (!search->pending[i].follows_call)
			chosen = i;
	}
	struct path path = search->pending[chosen];
	search->pending[chosen] = search->pending[--search->pending_count];
	return path;
}

static bool draft_from_path(const struct arch *arch, const struct path *path, struct draft *ret)
{
	if ((!path->has_sp && !path->has_pointer) ||
	    (path->lost_link && !(path->saved >> arch->link & 1)))
		return false;
	*ret = draft_at_entry(arch);
	ret->flags = RULE_FROM_INSTRUCTIONS;
	// The pointer may be an ordinary variable that has changed since, so it is the last resort.
	ret->cfa = path->has_sp ? recovery_by(HOW_REGISTER, arch->sp, -path->sp_offset)
				: recovery_by(HOW_REGISTER, path->pointer, -path->pointer_offset);
	for (unsigned number = 0; number < GENERAL_REGISTERS; number++) {
		if (path->saved >> number & 1)
			ret->registers[number] = recovery_at_cfa(path->slots[number]);
	}
	return true;
}

static enum code_place place_of(const struct path *path)
{
	if (path->has_released && path->has_sp && !path->sp_offset && !path->saved)
		return PLACE_EXIT;
	return path->has_turned ? PLACE_BODY : PLACE_PROLOGUE;
}

enum code_place read_prologue(const struct function_code *code, size_t offset, struct draft *ret)
{
	if (code->bytes.size > LONGEST_FUNCTION)
		return PLACE_UNKNOWN;
	struct search search = {code, offset, {{.has_sp = true, .pointer = NO_REGISTER}}, 1};
	while (search.pending_count) {
		struct path path = take_pending(&search);
		if (follow(&search, &path))
			return draft_from_path(code->arch, &path, ret) ? place_of(&path)
								       : PLACE_UNKNOWN;
	}
	return search.has_table && draft_from_path(code->arch, &search.at_table, ret)
		       ? PLACE_BODY
		       : PLACE_UNKNOWN;
}

// In an epilogue, offsets count from the present stack pointer.
static bool undo(const struct arch *arch, struct draft *draft, const struct instruction *next)
{
	bool is_move = next->action == ACTION_LOAD || next->action == ACTION_STORE;
	if (!is_move) {
		if (next->action == ACTION_OTHER)
			return !next->guards;
		if (next->target != arch->sp)
			return next->target != arch->link;
		bool releases = next->action == ACTION_ADD && next->base == arch->sp &&
				next->offset >= 0 &&
				next->offset < LARGEST_FRAME / LONGEST_EPILOGUE;
		draft->cfa.offset += releases ? next->offset : 0;
		return releases;
	}
	bool is_load = next->action == ACTION_LOAD;
	if (next->base != arch->sp)
		return !is_load ||
		       !(lists(next, arch->sp) || lists(next, arch->link) || lists(next, arch->pc));
	if (!is_load || next->writeback < 0 || lists(next, arch->sp))
		return false;
	for (size_t i = 0; i < next->count; i++) {
		unsigned number = next->list[i] == arch->pc ? arch->link : next->list[i];
		if (number == arch->link ||
		    (number < GENERAL_REGISTERS && arch->callee_saved >> number & 1))
			draft->registers[number] = recovery_at_cfa(
				draft->cfa.offset + next->offset + (int32_t)i * arch->word_size);
	}
	draft->cfa.offset += next->writeback;
	return true;
}

bool read_epilogue(const struct function_code *code, size_t offset, struct draft *ret)
{
	const struct arch *arch = code->arch;
	*ret = draft_at_entry(arch);
	for (unsigned count = 0;; count++) {
		struct instruction next = code->decode(bytes_from(code->bytes, offset));
		if (!next.size || next.is_conditional || count == LONGEST_EPILOGUE)
			return false;
		// A jump may go to a part split off the function, with the frame still in place.
		// It is a tail call if the frame was seen to go.
		bool jumps = next.action == ACTION_JUMP || next.action == ACTION_JUMP_INDIRECT;
		if (next.action == ACTION_RETURN || (jumps && ret->cfa.offset &&
						     (next.action == ACTION_JUMP_INDIRECT ||
						      offset + next.offset >= code->bytes.size)))
			break;
		if (next.action >= ACTION_CALL || !undo(arch, ret, &next))
			return false;
		if (next.action == ACTION_LOAD && lists(&next, arch->pc))
			break;
		offset += next.size;
	}
	for (unsigned number = 0; number < GENERAL_REGISTERS; number++) {
		if (ret->registers[number].how == HOW_AT_CFA)
			ret->registers[number].offset -= ret->cfa.offset;
	}
	ret->flags = RULE_FROM_INSTRUCTIONS;
	return true;
}
