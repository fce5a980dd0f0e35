// The records of a perf.data, in file, pipe or directory mode, one at a time.
#ifndef PROFMILL_PERF_H
#define PROFMILL_PERF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <profmill/error.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pm_perf;

// As they are stored, and not in time order.
#define PM_PERF_FILE_ORDER 1

struct pm_perf_options {
	size_t size; // sizeof(struct pm_perf_options)
	uint64_t flags;
	pm_note_fn *note; // may be NULL
	void *note_context;
};

// A string that the file lacks is NULL, and a number 0. Lists end with NULL.
struct pm_perf_info {
	const char *hostname, *os_release, *perf_version, *arch, *cpu_description, *cpu_id;
	uint32_t cpus_available, cpus_online;
	uint64_t memory_kb;
	const char *const *command_line;
	const char *const *core_siblings, *const *thread_siblings; // such as "0-3"
};

// The members from `type` on are those of the kernel's perf_event_attr.
struct pm_perf_event {
	const char *name;
	const uint64_t *ids;
	size_t id_count;
	uint32_t type;
	uint64_t config, config1, config2;
	uint64_t period; // a frequency if bit 10 of flags is set
	uint64_t sample_type, read_format, flags, branch_sample_type;
	uint64_t sample_regs_user, sample_regs_intr;
	uint32_t sample_stack_user;
};

struct pm_perf_build_id {
	const char *path;
	const char *build_id; // lower-case hex
};

// A sample's fields, or the few that other records carry in their trailer.
struct pm_perf_sample {
	uint64_t fields; // PERF_SAMPLE_* bits: which members were recorded
	int32_t pid, tid;
	uint32_t cpu;
	uint64_t time_ns, id, stream_id, ip, address;
	uint64_t period;	   // the event's own if none was recorded
	const uint64_t *callchain; // as stored, with its context markers
	size_t callchain_length;
	const uint64_t *branches; // three words each: from, to and flags
	size_t branch_count;
	const uint64_t *user_registers; // one for each bit of sample_regs_user
	size_t user_register_count;
	const void *user_stack, *raw; // in the recorder's byte order
	size_t user_stack_size, raw_size;
};

struct pm_perf_mmap {
	int32_t pid, tid;
	uint64_t start, size, offset;
	const char *path;
	const char *build_id; // or NULL
	uint32_t major, minor, protection, flags;
	uint64_t inode, generation;
};

struct pm_perf_comm {
	int32_t pid, tid;
	const char *name;
};

struct pm_perf_task {
	int32_t pid, parent_pid, tid, parent_tid;
	uint64_t time_ns;
};

// The commonest of the kernel's and perf's numbers.
enum pm_perf_record_type {
	PM_PERF_MMAP = 1,
	PM_PERF_LOST = 2,
	PM_PERF_COMM = 3,
	PM_PERF_EXIT = 4,
	PM_PERF_FORK = 7,
	PM_PERF_SAMPLE = 9,
	PM_PERF_MMAP2 = 10,
	PM_PERF_FINISHED_ROUND = 68,
};

struct pm_perf_record {
	uint32_t type;
	uint16_t misc;
	const char *type_name; // such as "mmap2"; NULL for an unknown type
	uint64_t offset;       // in the file
	const void *body;      // without header and trailer, in the recorder's byte order
	size_t body_size;
	// Each is NULL where it does not apply, and all are if the record is malformed.
	const struct pm_perf_event *event;
	const struct pm_perf_sample *sample;
	const struct pm_perf_mmap *mmap;
	const struct pm_perf_comm *comm;
	const struct pm_perf_task *task; // of a fork or exit
};

// Of the records read so far.
struct pm_perf_totals {
	uint64_t records, samples, unknown_records, malformed_records, lost_samples, throttlings;
	uint64_t start_ns, end_ns; // the least and greatest time of a sample or exit, or 0
	bool is_damaged;	   // the file is cut short or damaged; a note has said where
};

// Whether PATH is a perf.data. An error means that it could not be read at all.
PM_API struct pm_error *pm_perf_probe(const char *path, bool *is_perf_data);

// Reads the metadata and no records. PATH "-" is standard input, and OPTIONS may be NULL.
PM_API struct pm_error *pm_perf_open(const char *path, const struct pm_perf_options *options,
				     struct pm_perf **ret);

// Accepts NULL.
PM_API void pm_perf_close(struct pm_perf *perf);

// What these four give lasts until the next pm_perf_next, since a pipe can add to its metadata.
// Past the last INDEX, the result is NULL.
PM_API const struct pm_perf_info *pm_perf_get_info(const struct pm_perf *perf);
PM_API const struct pm_perf_event *pm_perf_get_event(const struct pm_perf *perf, size_t index);
PM_API const struct pm_perf_build_id *pm_perf_get_build_id(const struct pm_perf *perf,
							   size_t index);
PM_API const struct pm_perf_totals *pm_perf_get_totals(const struct pm_perf *perf);

// Gives the next record, which lasts until the next call, or NULL at the end. After an error,
// only close the handle.
PM_API struct pm_error *pm_perf_next(struct pm_perf *perf, const struct pm_perf_record **ret);

#ifdef __cplusplus
}
#endif

#endif
