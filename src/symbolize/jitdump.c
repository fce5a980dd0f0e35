#include "symbolize/jitdump.h"

enum {
	MAGIC = 0x4a695444,
	HEADER_SIZE = 40,
	RECORD_HEADER_SIZE = 16,
	FLAG_TSC_TIMES = 1,
	RECORD_LOAD = 0,
	RECORD_MOVE = 1,
};

struct reader {
	struct jitdump *dump;
	const struct tsc_conversion *to_time; // NULL if the times need none
	struct id_map loads;		      // by the number that the JIT gave the code
};

static uint64_t convert_time(const struct tsc_conversion *tsc, uint64_t stamp)
{
	if (!tsc)
		return stamp;
	return tsc->zero + (uint64_t)((__uint128_t)stamp * tsc->multiplier >> (tsc->shift & 63));
}

static struct pm_error *read_record(struct reader *reader, uint32_t kind, uint64_t time,
				    struct cursor *c)
{
	struct symbol_table *loads = &reader->dump->loads;
	if (kind != RECORD_LOAD && kind != RECORD_MOVE)
		return NULL;
	cursor_skip(c, kind == RECORD_MOVE ? 24 : 16); // pid, tid, mapping, and any old address
	struct symbol code = {cursor_u64(c), .rank = RANK_SIZED};
	code.end = saturating_add(code.start, cursor_u64(c));
	uint64_t number = cursor_u64(c);
	const char *name = kind == RECORD_LOAD ? cursor_string(c) : NULL;
	uint32_t moved = name ? NO_ID : id_map_get(&reader->loads, number);
	if (c->overrun || (name ? !*name : moved == NO_ID))
		return NULL;
	uint32_t index = loads->symbols.count;
	code.name = name ? arena_text(&loads->names, text_of(name)) : loads->symbols.at[moved].name;
	TRY_ALLOC(code.name && vec_push(&loads->symbols, code));
	TRY_ALLOC(vec_push(&reader->dump->by_time, (struct keyed_id){time, index}));
	TRY_ALLOC(id_map_set(&reader->loads, number, index));
	return NULL;
}

// Leaves C at the first record that is not whole.
static struct pm_error *read_records(struct reader *reader, struct cursor *c)
{
	while (cursor_left(c)) {
		struct cursor next = *c;
		uint32_t kind = cursor_u32(&next), size = cursor_u32(&next);
		uint64_t time = convert_time(reader->to_time, cursor_u64(&next));
		struct cursor body = cursor_split(&next, (uint64_t)size - RECORD_HEADER_SIZE);
		TRY(read_record(reader, kind, time, &body));
		if (body.overrun)
			break;
		*c = next;
	}
	return NULL;
}

static struct pm_error *index_loads(struct jitdump *dump)
{
	AUTO_VEC id_range_vec ranges = {0};
	TRY_ALLOC(vec_sort_by_key(&dump->by_time));
	vec_each(entry, &dump->by_time) {
		const struct symbol *code = &dump->loads.symbols.at[entry->id];
		TRY_ALLOC(vec_push(&ranges, (struct id_range){code->start, code->end}));
	}
	range_history_deinit(&dump->history);
	TRY_ALLOC(range_history_build(&dump->history, &ranges));
	return NULL;
}

static void reader_deinit(struct reader *reader)
{
	id_map_deinit(&reader->loads);
}

struct pm_error *jitdump_read(struct jitdump *dump, const char *name, struct bytes file,
			      const struct tsc_conversion *to_time, const struct notes *notes)
{
	struct cursor c = cursor_over(file, false);
	uint32_t magic = cursor_u32(&c);
	c.swap = magic != MAGIC;
	cursor_u32(&c); // version
	uint32_t header_size = cursor_u32(&c);
	cursor_skip(&c, 20); // machine, padding, pid, time
	bool has_tsc_times = cursor_u64(&c) & FLAG_TSC_TIMES;
	cursor_skip(&c, (uint64_t)header_size - HEADER_SIZE);
	if (c.overrun || (c.swap && __builtin_bswap32(magic) != MAGIC)) {
		note_warning(notes, "%s: not a jitdump file", name);
		return NULL;
	}
	AUTO(reader_deinit) struct reader reader = {dump, has_tsc_times ? to_time : NULL};
	TRY(read_records(&reader, &c));
	if (cursor_left(&c))
		note_warning(notes, "%s: cut short or damaged at byte %zu", name,
			     file.size - cursor_left(&c));
	return index_loads(dump);
}

uint32_t jitdump_find(const struct jitdump *dump, uint64_t address, uint64_t time)
{
	const struct range_history *history = &dump->history;
	uint32_t age = range_history_find(history, address, vec_count_up_to(&dump->by_time, time));
	if (age == NO_ID) {
		// The clocks may differ, but an address that was used only once needs no clock.
		age = range_history_find(history, address, dump->by_time.count);
		if (age == NO_ID || range_history_find(history, address, age) != NO_ID)
			return NO_ID;
	}
	return dump->by_time.at[age].id;
}

void jitdump_deinit(struct jitdump *dump)
{
	symbol_table_deinit(&dump->loads);
	vec_free(&dump->by_time);
	range_history_deinit(&dump->history);
}
