// The layout of perf.data, which the reader and the writer share. The kernel's own header is not
// used, because the files we read come from newer kernels than the one we are built against.
#pragma once

#include "base/cursor.h"

#define PERF_MAGIC_LITTLE "PERFILE2"
#define PERF_MAGIC_BIG "2ELIFREP"
#define PERF_MAGIC_OBSOLETE "PERFFILE"

// How the version feature of our own exports begins. In those, a sample's ADDR field holds its enum
// stack_end in the low byte, and above that the number of outermost frames that were inferred.
#define PERF_OUR_VERSION "profmill "

enum {
	PERF_MAGIC_SIZE = 8,
	PERF_PIPE_HEADER_SIZE = 16,
	PERF_FILE_HEADER_SIZE = 104,
	PERF_RECORD_HEADER_SIZE = 8,
	PERF_SMALLEST_ATTR = 64,
	PERF_BUILD_ID_SIZE = 20,
	PERF_FEATURE_BITS = 256,
};

enum perf_record_type {
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_EXIT = 4,
	RECORD_THROTTLE = 5,
	RECORD_UNTHROTTLE = 6,
	RECORD_FORK = 7,
	RECORD_READ = 8,
	RECORD_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_LOST_SAMPLES = 13,
	RECORD_SWITCH = 14,
	RECORD_SWITCH_CPU_WIDE = 15,
	RECORD_KSYMBOL = 17,
	RECORD_CALLCHAIN_DEFERRED = 22,
	RECORD_FIRST_OF_TOOL = 64, // lower types come from the kernel
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE = 65,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_TIME_CONV = 79,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_FINISHED_INIT = 82,
	RECORD_COMPRESSED2 = 83,
	RECORD_FIRST_OF_SIMPLEPERF = 32769,
	RECORD_SIMPLEPERF_KALLSYMS = 32769,
	RECORD_SIMPLEPERF_SPLIT = 32772,
	RECORD_SIMPLEPERF_SPLIT_END = 32773,
	RECORD_SIMPLEPERF_EVENT_ID = 32774,
};

enum perf_misc {
	MISC_MODE_MASK = 7,
	MISC_KERNEL = 1,
	MISC_USER = 2,
	MISC_HYPERVISOR = 3,
	MISC_MMAP_DATA = 1 << 13,
	MISC_COMM_EXEC = 1 << 13,
	MISC_FORK_SYNTHESIZED = 1 << 13,
	MISC_SWITCH_OUT = 1 << 13,
	MISC_SWITCH_PREEMPTED = 1 << 14,
	MISC_MMAP_BUILD_ID = 1 << 14,
	MISC_BUILD_ID_SIZE = 1 << 15,
};

enum perf_sample_field {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDR = 1 << 3,
	SAMPLE_READ = 1 << 4,
	SAMPLE_CALLCHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_STREAM_ID = 1 << 9,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_BRANCH_STACK = 1 << 11,
	SAMPLE_REGS_USER = 1 << 12,
	SAMPLE_STACK_USER = 1 << 13,
	SAMPLE_WEIGHT = 1 << 14,
	SAMPLE_DATA_SRC = 1 << 15,
	SAMPLE_IDENTIFIER = 1 << 16,
	SAMPLE_TRANSACTION = 1 << 17,
	SAMPLE_REGS_INTR = 1 << 18,
	SAMPLE_PHYS_ADDR = 1 << 19,
	SAMPLE_AUX = 1 << 20,
	SAMPLE_CGROUP = 1 << 21,
	SAMPLE_DATA_PAGE_SIZE = 1 << 22,
	SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	SAMPLE_WEIGHT_STRUCT = 1 << 24,
	SAMPLE_TRAILER_FIELDS = SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID |
				SAMPLE_CPU | SAMPLE_IDENTIFIER,
};

enum perf_read_format {
	READ_TIME_ENABLED = 1 << 0,
	READ_TIME_RUNNING = 1 << 1,
	READ_ID = 1 << 2,
	READ_GROUP = 1 << 3,
	READ_LOST = 1 << 4,
};

enum perf_branch_type {
	BRANCH_CALL_STACK = 1 << 11,
	BRANCH_HW_INDEX = 1 << 17,
	BRANCH_COUNTERS = 1 << 19,
};

enum perf_attr_flag {
	ATTR_INHERIT = 1 << 1,
	ATTR_EXCLUDE_USER = 1 << 4,
	ATTR_EXCLUDE_KERNEL = 1 << 5,
	ATTR_FREQ = 1 << 10,
	ATTR_SAMPLE_ID_ALL = 1 << 18,
	ATTR_EXCLUDE_CALLCHAIN_USER = 1 << 22,
	ATTR_WRITE_BACKWARD = 1 << 27,
};

enum perf_event_type {
	TYPE_HARDWARE = 0,
	TYPE_SOFTWARE = 1,
	TYPE_TRACEPOINT = 2,
	TYPE_HW_CACHE = 3,
	TYPE_RAW = 4,
};

enum perf_feature {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CPUDESC = 8,
	FEATURE_CPUID = 9,
	FEATURE_TOTAL_MEM = 10,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_CPU_TOPOLOGY = 13,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_CLOCK_DATA = 29,
	FEATURE_LAST_OF_PERF = 34,
	FEATURE_SIMPLEPERF_FILES = 128,
	FEATURE_SIMPLEPERF_META = 129,
	FEATURE_SIMPLEPERF_FILES2 = 132,
	FEATURE_SIMPLEPERF_INIT_MAPS = 134,
};

// The part of perf_event_attr that reading a file depends on.
struct perf_attr {
	uint32_t type, size;
	uint64_t config, config1, config2;
	uint64_t period; // a frequency under ATTR_FREQ
	uint64_t sample_type, read_format, flags, branch_sample_type;
	uint64_t user_registers, interrupt_registers;
	uint32_t user_stack_size;
	uint16_t max_stack;
};

// Takes an attr of any size: what is missing is 0, and what is new is ignored.
struct perf_attr perf_attr_read(struct bytes bytes, bool swap);

enum {
	PERF_WRITTEN_ATTR_SIZE = 112
};

// In our own byte order.
void perf_attr_write(const struct perf_attr *attr, uint8_t to[PERF_WRITTEN_ATTR_SIZE]);

// The name of a generic hardware or software event, or NULL.
const char *perf_generic_event_name(uint32_t type, uint64_t config);

// The unit of the periods of the event called NAME: "nanoseconds", or else NAME's bare form, which
// is built in BUFFER.
const char *perf_event_unit(const char *name, char *buffer, size_t size);

// NAME without a hybrid CPU's "cpu_core/" or "cpu_atom/", built in BUFFER if it has one.
const char *perf_event_family(const char *name, char *buffer, size_t size);
