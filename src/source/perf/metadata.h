// What a perf.data says about itself: its events and its feature sections. A file has these at
// fixed places; a pipe sends them as records.
#pragma once

#include "base/input.h"
#include "base/string_table.h"
#include "format/perf.h"
#include "model/module.h"

struct perf_event {
	struct perf_attr attr;
	const char *name; // as stored, or else made from the attr
	u64_vec ids;
};

struct perf_build_id {
	const char *path;
	struct build_id id;
	bool is_kernel;
};

// Strings that the file lacks are NULL.
struct perf_metadata {
	bool swap, is_pipe, is_simpleperf;
	uint64_t data_offset, data_size; // file mode; a size of 0 means that perf was killed
	uint64_t revision;		 // rises with each record that changes any of this
	bool lacks_features;		 // their table is cut off or damaged

	VEC(struct perf_event) events;
	struct id_map event_of_id;

	const char *hostname, *os_release, *version, *arch, *cpu_description, *cpu_id;
	uint32_t cpus_available, cpus_online;
	uint64_t memory_kb;
	string_vec command_line;
	string_vec core_siblings, thread_siblings;
	uint64_t first_sample_time, last_sample_time;
	int64_t wall_clock_offset;
	bool is_split; // its records go on in data.0, data.1, ...
	uint32_t unknown_features;

	VEC(struct perf_build_id) build_ids;
	struct string_table build_id_paths; // with the ids of build_ids
	struct bytes simpleperf_files, simpleperf_files2, simpleperf_init_maps; // in the mapping

	struct arena storage;
};

bool perf_has_magic(struct bytes head);

// Reads the header, and in file mode all that it points to. Leaves INPUT at the first record.
struct pm_error *perf_metadata_read(struct perf_metadata *meta, struct input *input);

// Takes in a record of the tool's that describes the recording, and ignores any other.
struct pm_error *perf_metadata_apply(struct perf_metadata *meta, uint32_t type, uint16_t misc,
				     struct bytes body);

void perf_metadata_deinit(struct perf_metadata *meta);

// NULL if the file lists none for PATH.
const struct build_id *perf_metadata_build_id(const struct perf_metadata *meta, struct text path);

// For the files that read the parts of a header.

struct pm_error *perf_metadata_add_event(struct perf_metadata *meta, struct bytes attr,
					 struct bytes ids);

struct pm_error *perf_metadata_add_build_id(struct perf_metadata *meta, uint16_t misc,
					    struct bytes body);

// A damaged section yields what can be read of it, and sets BODY's overrun.
struct pm_error *perf_feature_read(struct perf_metadata *meta, uint64_t feature,
				   struct cursor *body);
