#include "source/perf/describe.h"

// Records that need no code of their own have a layout: a list of fields, each with its kind after
// a colon. h, w and q are numbers of 16, 32 and 64 bits, i is a signed w, x is a q shown in hex,
// and s is the text that ends the record. A field without a name is padding.
static const struct record_type {
	uint32_t type;
	const char *name, *layout;
} record_types[] = {
	{1, "mmap"},
	{2, "lost", "event_id:q lost:q"},
	{3, "comm", "pid:i tid:i comm:s"},
	{4, "exit", "pid:i ppid:i tid:i ptid:i time_ns:q"},
	{5, "throttle", "time_ns:q id:q stream_id:q"},
	{6, "unthrottle", "time_ns:q id:q stream_id:q"},
	{7, "fork", "pid:i ppid:i tid:i ptid:i time_ns:q"},
	{8, "read", "pid:i tid:i"},
	{9, "sample"},
	{10, "mmap2"},
	{11, "aux", "aux_offset:x aux_size:q flags:x"},
	{12, "itrace_start", "pid:i tid:i"},
	{13, "lost_samples", "lost:q"},
	{14, "switch"},
	{15, "switch_cpu_wide", "other_pid:i other_tid:i"},
	{16, "namespaces", "pid:i tid:i count:q"},
	{17, "ksymbol", "address:x length:w kind:h flags:h name:s"},
	{18, "bpf_event", "kind:h flags:h id:w"},
	{19, "cgroup", "id:q path:s"},
	{20, "text_poke", "address:x old_length:h new_length:h"},
	{21, "aux_output_hw_id", "hw_id:q"},
	{22, "callchain_deferred", "cookie:x"},
	{64, "attr", "event_type:w attr_size:w config:x"},
	{65, "event_type", "config:x name:s"},
	{66, "tracing_data", "length:w"},
	{67, "build_id", "pid:i :q :q :q path:s"},
	{68, "finished_round"},
	{69, "id_index", "count:q"},
	{70, "auxtrace_info", "kind:w"},
	{71, "auxtrace", "length:q aux_offset:x reference:x index:w tid:i cpu:i"},
	{72, "auxtrace_error", "kind:w code:w cpu:i pid:i tid:i :w ip:x"},
	{73, "thread_map", "count:q"},
	{74, "cpu_map", "kind:h"},
	{75, "stat_config", "count:q"},
	{76, "stat", "id:q cpu:i thread:w value:q time_enabled:q time_running:q"},
	{77, "stat_round", "kind:q time_ns:q"},
	{78, "event_update", "kind:q id:q"},
	{79, "time_conv", "shift:q multiplier:q zero:q"},
	{80, "feature", "feature:q"},
	{82, "finished_init"},
	{84, "bpf_metadata"},
	{85, "schedstat_cpu", "time_ns:q cpu:w"},
	{86, "schedstat_domain", "time_ns:q cpu:w"},
	{32769, "simpleperf_kallsyms", "length:w"},
	{32774, "simpleperf_event_id", "count:q"},
	{32775, "simpleperf_callchain", "pid:i tid:i kind:q time_ns:q count:q"},
	{32776, "simpleperf_unwinding_result", "time_ns:q"},
	{32777, "simpleperf_tracing_data", "length:w"},
	{32778, "simpleperf_debug", "time_ns:q text:s"},
};

static const struct record_type *find_type(uint32_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(record_types); i++) {
		if (record_types[i].type == type)
			return &record_types[i];
	}
	return NULL;
}

const char *perf_record_type_name(uint32_t type)
{
	const struct record_type *known = find_type(type);
	return known ? known->name : NULL;
}

static void describe_by_layout(struct cursor *c, const char *layout, struct fields *fields)
{
	for (struct text rest = text_of(layout); rest.length;) {
		struct text field = text_take_word(&rest), name = text_take_until(&field, ':');
		char kind = field.at[0], key[32] = {0};
		memcpy(key, name.at, name.length);
		if (kind == 's') {
			field_text(fields, key, text_in_field(c->at, cursor_left(c)));
			return;
		}
		uint64_t value = cursor_uint(c, kind == 'h'		     ? 2
						: kind == 'w' || kind == 'i' ? 4
									     : 8);
		if (c->overrun || !name.length)
			continue;
		if (kind == 'i')
			field_int(fields, key, (int32_t)value);
		else
			(kind == 'x' ? field_address : field_uint)(fields, key, value);
	}
}

static void describe_words(const char *key, struct perf_words words, bool swap,
			   struct fields *fields)
{
	fields_open(fields, key, '[');
	for (size_t i = 0; i < words.count; i++)
		field_address(fields, NULL, perf_word(words, i, swap));
	fields_close(fields, ']');
}

static void describe_counters(const struct perf_metadata *meta,
			      const struct perf_counters *counters, struct fields *fields)
{
	field_uint(fields, "time_enabled", counters->time_enabled);
	field_uint(fields, "time_running", counters->time_running);
	fields_open(fields, "counters", '[');
	for (size_t i = 0; i < counters->members.count; i++) {
		fields_open(fields, NULL, '{');
		field_uint(fields, "value", perf_counter_field(counters, i, 0, meta->swap));
		if (counters->id_offset) {
			uint64_t id =
				perf_counter_field(counters, i, counters->id_offset, meta->swap);
			uint32_t event = id_map_get(&meta->event_of_id, id);
			field_uint(fields, "id", id);
			field_string(fields, "event",
				     event == NO_ID ? NULL : meta->events.at[event].name);
		}
		if (counters->lost_offset)
			field_uint(
				fields, "lost",
				perf_counter_field(counters, i, counters->lost_offset, meta->swap));
		fields_close(fields, '}');
	}
	fields_close(fields, ']');
}

static void describe_branches(struct perf_words branches, bool swap, struct fields *fields)
{
	bool big_endian = swap != HOST_IS_BIG_ENDIAN;
	fields_open(fields, "branches", '[');
	for (size_t i = 0; i < branches.count; i++) {
		// Bit fields: mispredicted, three more single bits, and 16 bits of cycles.
		uint64_t flags = perf_word(branches, 3 * i + 2, swap);
		fields_open(fields, NULL, '{');
		field_address(fields, "from", perf_word(branches, 3 * i, swap));
		field_address(fields, "to", perf_word(branches, 3 * i + 1, swap));
		field_bool(fields, "mispredicted", flags >> (big_endian ? 63 : 0) & 1);
		field_uint(fields, "cycles", flags >> (big_endian ? 44 : 4) & 0xffff);
		fields_close(fields, '}');
	}
	fields_close(fields, ']');
}

static void describe_raw(struct bytes raw, struct fields *fields)
{
	AUTO(writer_deinit) struct writer hex = {0};
	for (size_t i = 0; i < raw.size; i++)
		write_format(&hex, "%02x", raw.data[i]);
	field_text(fields, "raw", writer_text(&hex));
	if (hex.failure)
		fields->json.out->failure = hex.failure;
}

// The fields that samples and trailers share.
static void describe_identity(const struct perf_sample *sample, struct fields *fields)
{
	if (sample->fields & SAMPLE_TID) {
		field_int(fields, "pid", sample->pid);
		field_int(fields, "tid", sample->tid);
	}
	if (sample->fields & SAMPLE_TIME)
		field_uint(fields, "time_ns", sample->time);
	if (sample->fields & SAMPLE_CPU)
		field_int(fields, "cpu", (int32_t)sample->cpu);
	if (sample->fields & (SAMPLE_ID | SAMPLE_IDENTIFIER))
		field_uint(fields, "id", sample->id);
	if (sample->fields & SAMPLE_STREAM_ID)
		field_uint(fields, "stream_id", sample->stream_id);
}

static void describe_single_words(const struct perf_sample *sample, struct fields *fields)
{
	const struct {
		uint64_t bits;
		const char *key;
		void (*write)(struct fields *, const char *, uint64_t);
		uint64_t value;
	} words[] = {
		{SAMPLE_IP, "ip", field_address, sample->ip},
		{SAMPLE_ADDR, "addr", field_address, sample->address},
		{SAMPLE_WEIGHT, "weight", field_uint, sample->weight},
		{SAMPLE_WEIGHT_STRUCT, "weight", field_uint, (uint32_t)sample->weight},
		{SAMPLE_WEIGHT_STRUCT, "weight2", field_uint, (uint16_t)(sample->weight >> 32)},
		{SAMPLE_WEIGHT_STRUCT, "weight3", field_uint, sample->weight >> 48},
		{SAMPLE_DATA_SRC, "data_src", field_address, sample->data_source},
		{SAMPLE_TRANSACTION, "transaction", field_address, sample->transaction},
		{SAMPLE_PHYS_ADDR, "phys_addr", field_address, sample->physical_address},
		{SAMPLE_CGROUP, "cgroup", field_uint, sample->cgroup},
		{SAMPLE_DATA_PAGE_SIZE, "data_page_size", field_uint, sample->data_page_size},
		{SAMPLE_CODE_PAGE_SIZE, "code_page_size", field_uint, sample->code_page_size},
		{SAMPLE_STACK_USER, "user_stack_size", field_uint, sample->user_stack.size},
		{SAMPLE_AUX, "aux_size", field_uint, sample->aux.size},
	};
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (sample->fields & words[i].bits)
			words[i].write(fields, words[i].key, words[i].value);
	}
}

static void describe_sample(const struct perf_metadata *meta, const struct perf_record *record,
			    struct text comm, struct fields *fields)
{
	static const char *const modes[MISC_MODE_MASK + 1] = {
		NULL, "kernel", "user", "hypervisor", "guest_kernel", "guest_user"};
	const struct perf_sample *sample = &record->sample;
	field_string(fields, "event", meta->events.at[record->event].name);
	if (sample->fields & SAMPLE_TID)
		field_text(fields, "comm", comm);
	describe_identity(sample, fields);
	field_uint(fields, "period", sample->period);
	field_string(fields, "mode", modes[record->raw.misc & MISC_MODE_MASK]);
	describe_single_words(sample, fields);
	if (sample->fields & SAMPLE_READ)
		describe_counters(meta, &sample->counters, fields);
	if (sample->fields & SAMPLE_CALLCHAIN)
		describe_words("callchain", sample->chain, meta->swap, fields);
	if (sample->fields & SAMPLE_RAW)
		describe_raw(sample->raw, fields);
	if (sample->fields & SAMPLE_BRANCH_STACK)
		describe_branches(sample->branches, meta->swap, fields);
	if (sample->fields & SAMPLE_REGS_USER)
		describe_words("user_regs", sample->user_registers.values, meta->swap, fields);
	if (sample->fields & SAMPLE_REGS_INTR)
		describe_words("intr_regs", sample->interrupt_registers.values, meta->swap, fields);
}

static void describe_mmap(const struct perf_record *record, struct fields *fields)
{
	const struct perf_mmap *mmap = &record->mmap;
	field_int(fields, "pid", mmap->pid);
	field_int(fields, "tid", mmap->tid);
	field_address(fields, "start", mmap->start);
	field_uint(fields, "length", mmap->size);
	field_address(fields, "pgoff", mmap->offset);
	field_bool(fields, "executable", mmap->is_executable);
	if (record->raw.type == RECORD_MMAP2) {
		char id[BUILD_ID_TEXT_SIZE];
		if (record->raw.misc & MISC_MMAP_BUILD_ID) {
			field_string(fields, "build_id", build_id_format(&mmap->build_id, id));
		} else {
			field_uint(fields, "major", mmap->major);
			field_uint(fields, "minor", mmap->minor);
			field_uint(fields, "inode", mmap->inode);
			field_uint(fields, "generation", mmap->generation);
		}
		field_uint(fields, "prot", mmap->protection);
		field_uint(fields, "flags", mmap->flags);
	}
	field_text(fields, "path", mmap->path);
}

// What follows the layout, or hides in the header's misc field.
static void describe_rest(const struct perf_metadata *meta, const struct perf_record *record,
			  struct cursor *c, struct fields *fields)
{
	uint32_t type = record->raw.type;
	if (type == RECORD_MMAP || type == RECORD_MMAP2) {
		describe_mmap(record, fields);
	} else if (type == RECORD_COMM) {
		field_bool(fields, "exec", record->raw.misc & MISC_COMM_EXEC);
	} else if (type == RECORD_SWITCH || type == RECORD_SWITCH_CPU_WIDE) {
		field_bool(fields, "out", record->raw.misc & MISC_SWITCH_OUT);
		field_bool(fields, "preempted", record->raw.misc & MISC_SWITCH_PREEMPTED);
	} else if (type == RECORD_READ && record->event != NO_ID) {
		struct perf_counters counters;
		perf_counters_decode(c, meta->events.at[record->event].attr.read_format, &counters);
		describe_counters(meta, &counters, fields);
	} else if (type == RECORD_CALLCHAIN_DEFERRED) {
		describe_words("callchain", perf_counted_words(c), meta->swap, fields);
	}
}

void perf_describe_record(const struct perf_metadata *meta, const struct perf_record *record,
			  struct text comm, struct fields *fields)
{
	const struct record_type *type = find_type(record->raw.type);
	fields_open(fields, NULL, '{');
	// MMAP2 only adds fields to MMAP, so a reader of events need not know both.
	const char *name = record->raw.type == RECORD_MMAP2 ? "mmap"
			   : type			    ? type->name
							    : "unknown";
	field_string(fields, "type", record->is_malformed ? "malformed" : name);
	if (!type || record->is_malformed) {
		field_uint(fields, "record_type", record->raw.type);
		field_uint(fields, "size", record->raw.body.size + PERF_RECORD_HEADER_SIZE);
		field_uint(fields, "offset", record->raw.offset);
	} else if (record->raw.type == RECORD_SAMPLE) {
		describe_sample(meta, record, comm, fields);
	} else {
		struct cursor c = cursor_over(record->body, meta->swap);
		describe_by_layout(&c, type->layout ? type->layout : "", fields);
		describe_rest(meta, record, &c, fields);
		if (record->sample.fields) {
			fields_open(fields, "sample_id", '{');
			describe_identity(&record->sample, fields);
			fields_close(fields, '}');
		}
	}
	fields_close(fields, '}');
}
