// Decodes one record. The result points into the record's bytes, which keep the file's byte order.
#pragma once

#include "source/perf/metadata.h"
#include "source/perf/stream.h"

struct perf_words {
	const uint8_t *data;
	uint64_t count;
};

enum register_abi {
	ABI_NONE,
	ABI_32,
	ABI_64,
};

struct perf_registers {
	uint64_t abi;
	struct perf_words values;
};

struct perf_counters {
	uint64_t time_enabled, time_running;
	struct perf_words members;	       // count is that of members, each of `stride` bytes
	size_t stride, id_offset, lost_offset; // an offset is 0 if that field is absent
};

// A sample's fields, or the few that other records carry in their trailer.
struct perf_sample {
	uint64_t fields; // enum perf_sample_field: those that are valid below
	int32_t pid, tid;
	uint32_t cpu;
	uint64_t id, stream_id, ip, time, address;
	uint64_t period; // valid in every sample: the event's own where none is stored
	struct perf_counters counters;
	struct perf_words chain;
	struct bytes raw;
	struct perf_words branches; // count is that of (from, to, flags) entries
	struct perf_registers user_registers, interrupt_registers;
	struct bytes user_stack; // the valid part
	uint64_t weight, data_source, transaction, physical_address, cgroup;
	uint64_t data_page_size, code_page_size;
	struct bytes aux;
};

struct perf_mmap {
	int32_t pid, tid;
	uint64_t start, size, offset;
	uint32_t major, minor, protection, flags;
	uint64_t inode, generation;
	struct build_id build_id;
	bool is_executable;
	struct text path;
};

struct perf_comm {
	int32_t pid, tid;
	struct text name;
};

struct perf_task {
	int32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

struct perf_record {
	struct raw_record raw;
	uint32_t event;	   // an index into the metadata's events, or NO_ID
	bool is_malformed; // it is too short for its fields, or belongs to no event
	struct bytes body; // without the trailer
	struct perf_sample sample;
	union {
		struct perf_mmap mmap; // RECORD_MMAP, RECORD_MMAP2
		struct perf_comm comm;
		struct perf_task task; // RECORD_FORK, RECORD_EXIT
	};
};

// Fills in the rest of RECORD from its raw member.
void perf_record_decode(const struct perf_metadata *meta, struct perf_record *record);

// The time to sort RAW by, at a fraction of the cost of decoding it. 0 if it has none.
uint64_t perf_record_time(const struct perf_metadata *meta, const struct raw_record *raw);

void perf_counters_decode(struct cursor *c, uint64_t read_format, struct perf_counters *ret);

static inline uint64_t perf_word(struct perf_words words, size_t index, bool swap)
{
	return load_u64(words.data + index * sizeof(uint64_t), swap);
}

// The value (OFFSET 0) or another field of a counter.
static inline uint64_t perf_counter_field(const struct perf_counters *counters, size_t member,
					  size_t offset, bool swap)
{
	return load_u64(counters->members.data + member * counters->stride + offset, swap);
}

// A count and that many words; none if they do not fit.
static inline struct perf_words perf_counted_words(struct cursor *c)
{
	uint64_t count = cursor_u64(c);
	const uint8_t *data = cursor_array(c, count, sizeof(uint64_t));
	return (struct perf_words){data, data ? count : 0};
}
