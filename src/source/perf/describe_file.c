#include "source/perf/describe.h"

static void field_strings(struct fields *fields, const char *key, const string_vec *strings)
{
	fields_open(fields, key, '[');
	vec_each(string, strings)
		field_string(fields, NULL, *string);
	fields_close(fields, ']');
}

static void field_unless_zero(struct fields *fields, const char *key, uint64_t value)
{
	if (value)
		field_uint(fields, key, value);
	else
		field_null(fields, key);
}

static void describe_event(const struct perf_event *event, struct fields *fields)
{
	const struct perf_attr *attr = &event->attr;
	fields_open(fields, NULL, '{');
	field_string(fields, "name", event->name);
	field_uint(fields, "type", attr->type);
	field_address(fields, "config", attr->config);
	field_uint(fields, attr->flags & ATTR_FREQ ? "frequency" : "period", attr->period);
	field_address(fields, "sample_type", attr->sample_type);
	// People have no use for the rest, and a large machine has hundreds of ids.
	if (fields->style == FIELDS_JSON) {
		field_address(fields, "config1", attr->config1);
		field_address(fields, "config2", attr->config2);
		field_address(fields, "read_format", attr->read_format);
		field_address(fields, "flags", attr->flags);
		field_uint(fields, "attr_size", attr->size);
		field_uint(fields, "stack_copy_size", attr->user_stack_size);
		fields_open(fields, "ids", '[');
		vec_each(id, &event->ids)
			field_uint(fields, NULL, *id);
		fields_close(fields, ']');
	}
	fields_close(fields, '}');
}

static void describe_counts(const struct perf_counts *counts, struct fields *fields)
{
	field_uint(fields, "records", counts->records);
	field_uint(fields, "unknown_records", counts->unknown);
	field_uint(fields, "malformed_records", counts->malformed);
	field_uint(fields, "late_records", counts->late);
	field_uint(fields, "lost_samples", perf_counts_lost(counts));
	field_uint(fields, "throttlings", counts->throttlings);
}

// What the header alone has of the keys that otherwise come from the records.
static void describe_header_totals(const struct perf_metadata *meta, struct fields *fields)
{
	field_null(fields, "samples");
	field_unless_zero(fields, "start_ns", meta->first_sample_time);
	field_unless_zero(fields, "end_ns", meta->last_sample_time);
	fields_open(fields, "events", '[');
	vec_each(event, &meta->events) {
		fields_open(fields, NULL, '{');
		field_string(fields, "name", event->name);
		field_null(fields, "samples");
		field_null(fields, "period");
		fields_close(fields, '}');
	}
	fields_close(fields, ']');
	fields_open(fields, "modules", '[');
	vec_each(entry, &meta->build_ids) {
		char id[BUILD_ID_TEXT_SIZE];
		fields_open(fields, NULL, '{');
		field_string(fields, "path", entry->path);
		field_string(fields, "build_id", build_id_format(&entry->id, id));
		fields_close(fields, '}');
	}
	fields_close(fields, ']');
}

void perf_describe_file(const struct perf_reader *reader, bool with_counts, struct fields *fields)
{
	const struct perf_metadata *meta = &reader->meta;
	field_string(fields, "mode",
		     meta->is_pipe	    ? "pipe"
		     : reader->is_directory ? "directory"
					    : "file");
	field_string(fields, "byte_order", meta->swap != HOST_IS_BIG_ENDIAN ? "big" : "little");
	field_string(fields, "hostname", meta->hostname);
	field_string(fields, "os_release", meta->os_release);
	field_string(fields, "perf_version", meta->version);
	field_string(fields, "arch", meta->arch);
	field_unless_zero(fields, "cpus_available", meta->cpus_available);
	field_unless_zero(fields, "cpus_online", meta->cpus_online);
	field_string(fields, "cpu_description", meta->cpu_description);
	field_string(fields, "cpu_id", meta->cpu_id);
	field_unless_zero(fields, "memory_kb", meta->memory_kb);
	field_strings(fields, "command_line", &meta->command_line);
	fields_open(fields, "topology", '{');
	field_strings(fields, "core_siblings", &meta->core_siblings);
	field_strings(fields, "thread_siblings", &meta->thread_siblings);
	fields_close(fields, '}');
	fields_open(fields, "event_descriptions", '[');
	vec_each(event, &meta->events)
		describe_event(event, fields);
	fields_close(fields, ']');
	field_uint(fields, "unknown_features", meta->unknown_features);
	if (with_counts)
		describe_counts(&reader->counts, fields);
	else
		describe_header_totals(meta, fields);
}
