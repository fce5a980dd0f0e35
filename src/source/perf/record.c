#include "source/perf/record.h"

#include <sys/mman.h>

enum {
	WORD = sizeof(uint64_t),
	BRANCH_SIZE = 3 * WORD,
};

// The room that the fields in MASK take, at a word each.
static size_t bytes_of(uint64_t mask)
{
	size_t size = 0;
	for (; mask; mask &= mask - 1)
		size += WORD;
	return size;
}

static size_t trailer_size(const struct perf_attr *attr)
{
	return attr->flags & ATTR_SAMPLE_ID_ALL
		       ? bytes_of(attr->sample_type & SAMPLE_TRAILER_FIELDS)
		       : 0;
}

// Where a record keeps its event's id, or past its end if it has none. Events may differ in all
// else, but must agree on this.
static size_t id_offset(const struct perf_attr *first, const struct raw_record *raw)
{
	uint64_t type = first->sample_type;
	if (!(type & (SAMPLE_IDENTIFIER | SAMPLE_ID)))
		return SIZE_MAX;
	if (raw->type == RECORD_SAMPLE)
		return type & SAMPLE_IDENTIFIER ? 0
						: bytes_of(type & (SAMPLE_IP | SAMPLE_TID |
								   SAMPLE_TIME | SAMPLE_ADDR));
	if (!(first->flags & ATTR_SAMPLE_ID_ALL))
		return SIZE_MAX;
	size_t after =
		type & SAMPLE_IDENTIFIER ? 0 : bytes_of(type & (SAMPLE_STREAM_ID | SAMPLE_CPU));
	return raw->body.size - after - WORD;
}

static uint32_t find_event(const struct perf_metadata *meta, const struct raw_record *raw)
{
	if (LIKELY(meta->events.count <= 1))
		return meta->events.count ? 0 : NO_ID;
	struct bytes field = bytes_slice(raw->body, id_offset(&meta->events.at[0].attr, raw), WORD);
	uint64_t id = field.data ? load_u64(field.data, meta->swap) : 0;
	uint32_t event = id_map_get(&meta->event_of_id, id);
	// Records that the tool made up have id 0. A mapping is worth having whoever reported it.
	return event == NO_ID && (!id || raw->type != RECORD_SAMPLE) ? 0 : event;
}

uint64_t perf_record_time(const struct perf_metadata *meta, const struct raw_record *raw)
{
	uint32_t event = raw->type < RECORD_FIRST_OF_TOOL ? find_event(meta, raw) : NO_ID;
	if (event == NO_ID)
		return 0;
	const struct perf_attr *attr = &meta->events.at[event].attr;
	uint64_t type = attr->sample_type;
	// Without trailers, only the file's order relates samples to mappings.
	if (!(type & SAMPLE_TIME) || !(attr->flags & ATTR_SAMPLE_ID_ALL))
		return 0;
	size_t offset = raw->type == RECORD_SAMPLE
				? bytes_of(type & (SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID))
				: raw->body.size - trailer_size(attr) + bytes_of(type & SAMPLE_TID);
	struct bytes field = bytes_slice(raw->body, offset, WORD);
	uint64_t time = field.data ? load_u64(field.data, meta->swap) : 0;
	return time == UINT64_MAX ? 0 : time;
}

static inline uint64_t word_if(struct cursor *c, uint64_t present)
{
	return present ? cursor_u64(c) : 0;
}

static inline struct perf_words take_words(struct cursor *c, uint64_t count, size_t width)
{
	const uint8_t *data = cursor_array(c, count, width);
	return (struct perf_words){data, data ? count : 0};
}

static inline void decode_task_and_time(struct cursor *c, struct perf_sample *sample)
{
	bool has_task = sample->fields & SAMPLE_TID;
	sample->pid = has_task ? (int32_t)cursor_u32(c) : -1;
	sample->tid = has_task ? (int32_t)cursor_u32(c) : -1;
	sample->time = word_if(c, sample->fields & SAMPLE_TIME);
}

static inline void decode_ids_and_cpu(struct cursor *c, struct perf_sample *sample)
{
	if (sample->fields & SAMPLE_ID)
		sample->id = cursor_u64(c);
	sample->stream_id = word_if(c, sample->fields & SAMPLE_STREAM_ID);
	sample->cpu = UINT32_MAX;
	if (sample->fields & SAMPLE_CPU) {
		sample->cpu = cursor_u32(c);
		cursor_u32(c);
	}
}

void perf_counters_decode(struct cursor *c, uint64_t read_format, struct perf_counters *ret)
{
	const uint8_t *start = c->at;
	uint64_t count = cursor_u64(c); // or the one value
	ret->time_enabled = word_if(c, read_format & READ_TIME_ENABLED);
	ret->time_running = word_if(c, read_format & READ_TIME_RUNNING);
	// A single counter has the times between its value and its id.
	size_t head = read_format & READ_GROUP ? WORD : (size_t)(c->at - start);
	ret->id_offset = read_format & READ_ID ? head : 0;
	ret->lost_offset = read_format & READ_LOST ? head + bytes_of(read_format & READ_ID) : 0;
	ret->stride = head + bytes_of(read_format & (READ_ID | READ_LOST));
	if (read_format & READ_GROUP) {
		ret->members = take_words(c, count, ret->stride);
	} else {
		cursor_skip(c, ret->stride - head);
		ret->members = (struct perf_words){start, !c->overrun};
	}
}

static void decode_branches(struct cursor *c, uint64_t branch_type, struct perf_words *ret)
{
	uint64_t count = cursor_u64(c);
	word_if(c, branch_type & BRANCH_HW_INDEX);
	*ret = take_words(c, count, BRANCH_SIZE);
	if (branch_type & BRANCH_COUNTERS)
		cursor_array(c, count, WORD);
}

// Gives false if the ABI announces data whose size we cannot know.
static bool decode_registers(struct cursor *c, uint64_t mask, struct perf_registers *ret)
{
	ret->abi = cursor_u64(c);
	ret->values = take_words(c, ret->abi ? __builtin_popcountll(mask) : 0, WORD);
	return ret->abi <= ABI_64;
}

static void decode_user_stack(struct cursor *c, struct bytes *ret)
{
	*ret = cursor_bytes(c, cursor_u64(c));
	uint64_t valid = word_if(c, ret->size);
	ret->size = MIN(ret->size, valid);
}

// The fields after the call chain, which most recordings do not have.
static void decode_sample_tail(struct cursor *c, const struct perf_attr *attr,
			       struct perf_sample *sample)
{
	const uint64_t fields = sample->fields;
	const uint64_t last_fields = SAMPLE_PHYS_ADDR | SAMPLE_CGROUP | SAMPLE_DATA_PAGE_SIZE |
				     SAMPLE_CODE_PAGE_SIZE | SAMPLE_AUX;
	if (fields & SAMPLE_RAW)
		sample->raw = cursor_bytes(c, cursor_u32(c));
	if (fields & SAMPLE_BRANCH_STACK)
		decode_branches(c, attr->branch_sample_type, &sample->branches);
	if (fields & SAMPLE_REGS_USER &&
	    !decode_registers(c, attr->user_registers, &sample->user_registers)) {
		sample->fields &= (SAMPLE_STACK_USER - 1) | SAMPLE_IDENTIFIER;
		return;
	}
	if (fields & SAMPLE_STACK_USER)
		decode_user_stack(c, &sample->user_stack);
	sample->weight = word_if(c, fields & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT));
	sample->data_source = word_if(c, fields & SAMPLE_DATA_SRC);
	sample->transaction = word_if(c, fields & SAMPLE_TRANSACTION);
	if (fields & SAMPLE_REGS_INTR &&
	    !decode_registers(c, attr->interrupt_registers, &sample->interrupt_registers)) {
		sample->fields &= ~last_fields;
		return;
	}
	sample->physical_address = word_if(c, fields & SAMPLE_PHYS_ADDR);
	sample->cgroup = word_if(c, fields & SAMPLE_CGROUP);
	sample->data_page_size = word_if(c, fields & SAMPLE_DATA_PAGE_SIZE);
	sample->code_page_size = word_if(c, fields & SAMPLE_CODE_PAGE_SIZE);
	if (fields & SAMPLE_AUX)
		sample->aux = cursor_bytes(c, cursor_u64(c));
}

static bool decode_sample(struct cursor c, const struct perf_attr *attr, struct perf_sample *sample)
{
	const uint64_t fields = sample->fields = attr->sample_type;
	sample->id = word_if(&c, fields & SAMPLE_IDENTIFIER);
	sample->ip = word_if(&c, fields & SAMPLE_IP);
	decode_task_and_time(&c, sample);
	sample->address = word_if(&c, fields & SAMPLE_ADDR);
	decode_ids_and_cpu(&c, sample);
	sample->period = fields & SAMPLE_PERIOD ? cursor_u64(&c) : attr->period;
	if (UNLIKELY(fields & SAMPLE_READ)) {
		struct cursor rest = c; // a copy, so that C itself can live in registers
		perf_counters_decode(&rest, attr->read_format, &sample->counters);
		c = rest;
	}
	sample->chain = take_words(&c, word_if(&c, fields & SAMPLE_CALLCHAIN), WORD);
	if (LIKELY((fields & ~(uint64_t)SAMPLE_IDENTIFIER) < SAMPLE_RAW))
		return !c.overrun;
	struct cursor rest = c;
	decode_sample_tail(&rest, attr, sample);
	return !rest.overrun;
}

static void split_trailer(struct perf_record *record, const struct perf_attr *attr, bool swap)
{
	size_t size = trailer_size(attr);
	struct cursor c = cursor_over(bytes_from(record->body, record->body.size - size), swap);
	if (!cursor_left(&c)) {
		record->is_malformed = size > 0;
		return;
	}
	record->body.size -= size;
	struct perf_sample *sample = &record->sample;
	sample->fields = attr->sample_type & SAMPLE_TRAILER_FIELDS;
	decode_task_and_time(&c, sample);
	decode_ids_and_cpu(&c, sample);
	if (sample->fields & SAMPLE_IDENTIFIER)
		sample->id = cursor_u64(&c);
}

static void decode_mmap(struct cursor *c, const struct raw_record *raw, struct perf_mmap *mmap)
{
	*mmap = (struct perf_mmap){.is_executable = !(raw->misc & MISC_MMAP_DATA)};
	mmap->pid = (int32_t)cursor_u32(c);
	mmap->tid = (int32_t)cursor_u32(c);
	mmap->start = cursor_u64(c);
	mmap->size = cursor_u64(c);
	mmap->offset = cursor_u64(c);
	if (raw->type == RECORD_MMAP2) {
		if (raw->misc & MISC_MMAP_BUILD_ID) {
			const uint8_t *field = cursor_skip(c, 4 + PERF_BUILD_ID_SIZE);
			if (field)
				mmap->build_id =
					build_id_from(field + 4, MIN(field[0], PERF_BUILD_ID_SIZE));
		} else {
			mmap->major = cursor_u32(c);
			mmap->minor = cursor_u32(c);
			mmap->inode = cursor_u64(c);
			mmap->generation = cursor_u64(c);
		}
		mmap->protection = cursor_u32(c);
		mmap->flags = cursor_u32(c);
		mmap->is_executable |= (mmap->protection & PROT_EXEC) != 0;
	}
	mmap->path = text_in_field(c->at, cursor_left(c));
}

static void decode_body(struct perf_record *record, bool swap)
{
	struct cursor c = cursor_over(record->body, swap);
	switch (record->raw.type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		decode_mmap(&c, &record->raw, &record->mmap);
		break;
	case RECORD_COMM:
		record->comm.pid = (int32_t)cursor_u32(&c);
		record->comm.tid = (int32_t)cursor_u32(&c);
		record->comm.name = text_in_field(c.at, cursor_left(&c));
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		record->task.pid = (int32_t)cursor_u32(&c);
		record->task.parent_pid = (int32_t)cursor_u32(&c);
		record->task.tid = (int32_t)cursor_u32(&c);
		record->task.parent_tid = (int32_t)cursor_u32(&c);
		record->task.time = cursor_u64(&c);
		break;
	default:
		break;
	}
	record->is_malformed |= c.overrun;
}

void perf_record_decode(const struct perf_metadata *meta, struct perf_record *record)
{
	const struct raw_record *raw = &record->raw;
	record->body = raw->body;
	record->event = raw->type < RECORD_FIRST_OF_TOOL ? find_event(meta, raw) : NO_ID;
	const struct perf_attr *attr =
		record->event == NO_ID ? NULL : &meta->events.at[record->event].attr;
	if (LIKELY(raw->type == RECORD_SAMPLE && attr)) {
		record->is_malformed =
			!decode_sample(cursor_over(raw->body, meta->swap), attr, &record->sample);
		return;
	}
	record->is_malformed = raw->type == RECORD_SAMPLE;
	record->sample = (struct perf_sample){.pid = -1, .tid = -1};
	if (attr)
		split_trailer(record, attr, meta->swap);
	decode_body(record, meta->swap);
}
