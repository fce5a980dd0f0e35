#include "format/perf.h"

#include <stdio.h>

#include "base/text.h"

enum attr_offset {
	AT_TYPE = 0,
	AT_SIZE = 4,
	AT_CONFIG = 8,
	AT_PERIOD = 16,
	AT_SAMPLE_TYPE = 24,
	AT_READ_FORMAT = 32,
	AT_FLAGS = 40,
	AT_CONFIG1 = 56,
	AT_CONFIG2 = 64,
	AT_BRANCH_SAMPLE_TYPE = 72,
	AT_USER_REGISTERS = 80,
	AT_USER_STACK_SIZE = 88,
	AT_INTERRUPT_REGISTERS = 96,
	AT_MAX_STACK = 108,
};

// A big-endian compiler fills a word of bit fields from its top.
static uint64_t reverse_bits(uint64_t word)
{
	uint64_t reversed = 0;
	for (int bit = 0; bit < 64; bit++)
		reversed |= (word >> bit & 1) << (63 - bit);
	return reversed;
}

struct perf_attr perf_attr_read(struct bytes bytes, bool swap)
{
	uint8_t attr[PERF_WRITTEN_ATTR_SIZE] = {0};
	if (bytes.size)
		memcpy(attr, bytes.data, MIN(bytes.size, sizeof(attr)));
	uint64_t flags = load_u64(attr + AT_FLAGS, swap);
	uint32_t size = load_u32(attr + AT_SIZE, swap);
	return (struct perf_attr){
		.type = load_u32(attr + AT_TYPE, swap),
		.size = size ? size : PERF_SMALLEST_ATTR,
		.config = load_u64(attr + AT_CONFIG, swap),
		.config1 = load_u64(attr + AT_CONFIG1, swap),
		.config2 = load_u64(attr + AT_CONFIG2, swap),
		.period = load_u64(attr + AT_PERIOD, swap),
		.sample_type = load_u64(attr + AT_SAMPLE_TYPE, swap),
		.read_format = load_u64(attr + AT_READ_FORMAT, swap),
		.flags = swap != HOST_IS_BIG_ENDIAN ? reverse_bits(flags) : flags,
		.branch_sample_type = load_u64(attr + AT_BRANCH_SAMPLE_TYPE, swap),
		.user_registers = load_u64(attr + AT_USER_REGISTERS, swap),
		.interrupt_registers = load_u64(attr + AT_INTERRUPT_REGISTERS, swap),
		.user_stack_size = load_u32(attr + AT_USER_STACK_SIZE, swap),
		.max_stack = load_u16(attr + AT_MAX_STACK, swap),
	};
}

void perf_attr_write(const struct perf_attr *attr, uint8_t to[PERF_WRITTEN_ATTR_SIZE])
{
	uint32_t size = PERF_WRITTEN_ATTR_SIZE;
	uint64_t flags = HOST_IS_BIG_ENDIAN ? reverse_bits(attr->flags) : attr->flags;
	memset(to, 0, size);
	memcpy(to + AT_TYPE, &attr->type, sizeof(attr->type));
	memcpy(to + AT_SIZE, &size, sizeof(size));
	memcpy(to + AT_CONFIG, &attr->config, sizeof(attr->config));
	memcpy(to + AT_PERIOD, &attr->period, sizeof(attr->period));
	memcpy(to + AT_SAMPLE_TYPE, &attr->sample_type, sizeof(attr->sample_type));
	memcpy(to + AT_FLAGS, &flags, sizeof(flags));
	memcpy(to + AT_MAX_STACK, &attr->max_stack, sizeof(attr->max_stack));
}

const char *perf_generic_event_name(uint32_t type, uint64_t config)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};
	// On a hybrid CPU, the top half says which kind of core counts it.
	if (type == TYPE_HARDWARE && (uint32_t)config < ARRAY_SIZE(hardware))
		return hardware[(uint32_t)config];
	return type == TYPE_SOFTWARE && config < ARRAY_SIZE(software) ? software[config] : NULL;
}

const char *perf_event_family(const char *name, char *buffer, size_t size)
{
	struct text rest = text_of(name);
	if (!text_take_prefix(&rest, "cpu_core/") && !text_take_prefix(&rest, "cpu_atom/") &&
	    !text_take_prefix(&rest, "cpu_lowpower/"))
		return name;
	struct text event = text_take_until(&rest, '/');
	text_take_prefix(&rest, ":");
	snprintf(buffer, size, "%.*s%s%.*s", TEXT_ARG(event), rest.length ? ":" : "",
		 TEXT_ARG(rest));
	return buffer;
}

const char *perf_event_unit(const char *name, char *buffer, size_t size)
{
	char family[256];
	name = perf_event_family(name, family, sizeof(family));
	struct text bare = text_of(name);
	const char *colon = strrchr(name, ':');
	if (colon && !colon[1 + strspn(colon + 1, "ukhIGHpPSDWebR")])
		bare = text_between(name, colon);
	const char *terms = memchr(bare.at, '/', bare.length);
	// "cycles/period=100/" has terms after the event; "cpu/event=60/" has the event after a
	// PMU.
	struct text first = terms ? text_between(bare.at, terms) : bare;
	if (text_is(first, "cpu-clock") || text_is(first, "task-clock") ||
	    text_is(first, "offcpu-time"))
		return "nanoseconds";
	if (text_is(first, "cycles") || text_is(first, "cpu-cycles"))
		return "cycles";
	snprintf(buffer, size, "%.*s", TEXT_ARG(bare));
	return buffer;
}
