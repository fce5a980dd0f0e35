// pprof's profile.proto. Ids are the profile's own, plus one.
#include "format/pprof.h"

#include "output/formats.h"
#include "output/usage.h"

struct exporter {
	const struct summary *summary;
	const struct profile *profile;
	struct writer *out, message, part;
	struct usage usage;
	struct string_table strings;
	// pprof keeps the file with the function, so a function has a row for each of its files.
	struct id_map function_ids;
	id_vec mapping_of_module;
	bool lacks_memory;
};

static void exporter_deinit(struct exporter *exporter)
{
	writer_deinit(&exporter->message);
	writer_deinit(&exporter->part);
	usage_deinit(&exporter->usage);
	string_table_deinit(&exporter->strings);
	id_map_deinit(&exporter->function_ids);
	vec_free(&exporter->mapping_of_module);
}

static void put_text(struct exporter *exporter, struct writer *to, unsigned number,
		     struct text text)
{
	uint32_t index = string_table_intern(&exporter->strings, text);
	exporter->lacks_memory |= index == NO_ID;
	proto_write_number(to, number, index);
}

static void write_type(struct exporter *exporter, unsigned number, const char *name,
		       const char *unit)
{
	bool is_known = strcmp(unit, "nanoseconds") == 0 || strcmp(unit, "bytes") == 0;
	put_text(exporter, &exporter->message, VALUE_TYPE_NAME, text_of(name));
	put_text(exporter, &exporter->message, VALUE_TYPE_UNIT, text_of(is_known ? unit : "count"));
	proto_write_nested(exporter->out, number, &exporter->message);
}

// The event's own row, whose unit --weight does not change; or NULL if it only counts samples.
static const struct event_kind *period_kind(const struct profile *profile)
{
	vec_each(kind, &profile->kinds) {
		if (kind->is_chosen)
			return strcmp(kind->unit, "samples") != 0 ? kind : NULL;
	}
	return NULL;
}

static void write_facts(struct exporter *exporter, const struct event_kind *kind)
{
	const struct summary *summary = exporter->summary;
	const struct origin *origin = &exporter->profile->origin;
	struct writer *out = exporter->out;
	write_type(exporter, PPROF_SAMPLE_TYPE, "samples", "samples");
	if (kind) {
		write_type(exporter, PPROF_SAMPLE_TYPE, kind->family, kind->unit);
		write_type(exporter, PPROF_PERIOD_TYPE, kind->family, kind->unit);
		if (strcmp(kind->unit, "nanoseconds") == 0)
			proto_write_number(out, PPROF_PERIOD, kind->interval_ns);
	}
	if (summary->by_samples)
		put_text(exporter, out, PPROF_DEFAULT_TYPE, text_of("samples"));
	if (origin->wall_clock_offset_ns)
		proto_write_number(out, PPROF_TIME,
				   summary->start_ns + origin->wall_clock_offset_ns);
	proto_write_number(out, PPROF_DURATION, summary_duration(summary));
	if (origin->command)
		put_text(exporter, out, PPROF_COMMENT, text_of(origin->command));
}

// As if the module were mapped once, where it was first seen.
static uint64_t run_time_address(const struct module *module, uint64_t address)
{
	return module->kind == MODULE_FILE || module->kind == MODULE_VDSO
		       ? address - module->file_offset + module->start
		       : address;
}

static void write_mapping(struct exporter *exporter, uint32_t id, uint32_t number)
{
	const struct module *module = exporter->profile->modules.at[id];
	const struct module_usage *used = &exporter->usage.modules.at[id];
	struct writer *message = &exporter->message;
	char build_id[BUILD_ID_TEXT_SIZE];
	uint64_t start = MIN(run_time_address(module, used->lowest),
			     module->size ? module->start : UINT64_MAX);
	uint64_t limit =
		MAX(run_time_address(module, used->highest) + 1, module->start + module->size);
	exporter->mapping_of_module.at[id] = number;
	proto_write_number(message, PPROF_ID, number);
	proto_write_number(message, MAPPING_START, start);
	proto_write_number(message, MAPPING_LIMIT, limit);
	if (module->kind == MODULE_FILE || module->kind == MODULE_VDSO)
		proto_write_number(message, MAPPING_OFFSET, start - run_time_address(module, 0));
	put_text(exporter, message, MAPPING_PATH, text_of(module->path));
	put_text(exporter, message, MAPPING_BUILD_ID,
		 text_of(build_id_format(&used->build_id, build_id)));
	// Without these, pprof opens the binary and replaces our names.
	for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINES; flag++)
		proto_write_number(message, flag, 1);
	proto_write_nested(exporter->out, PPROF_MAPPING, message);
}

// pprof takes the first mapping for the main program.
static void write_mappings(struct exporter *exporter)
{
	uint32_t number = 0;
	for (int wants_programs = 1; wants_programs >= 0; wants_programs--) {
		for (size_t id = NO_MODULE + 1; id < exporter->profile->modules.count; id++) {
			const struct module *module = exporter->profile->modules.at[id];
			bool is_program =
				module->kind == MODULE_FILE && !strstr(module->name, ".so");
			if (exporter->usage.modules.at[id].is_used && is_program == wants_programs)
				write_mapping(exporter, id, ++number);
		}
	}
}

static uint32_t write_function(struct exporter *exporter, const struct frame *frame)
{
	const struct profile *profile = exporter->profile;
	const struct function *function = &profile->functions.at[frame->function];
	uint64_t key = id_pair(frame->function, frame->file);
	uint32_t id = id_map_get(&exporter->function_ids, key);
	if (id != NO_ID)
		return id;
	id = exporter->function_ids.count + 1;
	exporter->lacks_memory |= !id_map_set(&exporter->function_ids, key, id);
	struct writer *part = &exporter->part;
	proto_write_number(part, PPROF_ID, id);
	put_text(exporter, part, FUNCTION_NAME, profile_text(profile, function->name));
	// pprof rewrites a name that equals its system name.
	if (function->mangled != NO_ID && function->mangled != function->name)
		put_text(exporter, part, FUNCTION_SYSTEM_NAME,
			 profile_text(profile, function->mangled));
	if (frame->file != NO_ID)
		put_text(exporter, part, FUNCTION_FILE, profile_text(profile, frame->file));
	proto_write_nested(exporter->out, PPROF_FUNCTION, part);
	return id;
}

static void write_location(struct exporter *exporter, uint32_t id)
{
	const struct profile *profile = exporter->profile;
	const struct location *location = &profile->locations.at[id];
	struct writer *message = &exporter->message, *part = &exporter->part;
	proto_write_number(message, PPROF_ID, id + 1);
	proto_write_number(message, LOCATION_MAPPING,
			   exporter->mapping_of_module.at[location->module]);
	proto_write_number(
		message, LOCATION_ADDRESS,
		run_time_address(profile_module_of(profile, id),
				 frame_lookup_address(location->address, location->flags)));
	for (size_t i = profile->namings.at[id].frame_count; i--;) {
		const struct frame *frame = &profile_frames(profile, id)[i];
		proto_write_number(part, LINE_FUNCTION, write_function(exporter, frame));
		proto_write_number(part, LINE_NUMBER, frame->line);
		proto_write_nested(message, LOCATION_LINE, part);
	}
	proto_write_nested(exporter->out, PPROF_LOCATION, message);
}

static void write_text_label(struct exporter *exporter, const char *key, struct text text)
{
	put_text(exporter, &exporter->part, PPROF_LABEL_KEY, text_of(key));
	put_text(exporter, &exporter->part, PPROF_LABEL_STRING, text);
	proto_write_nested(&exporter->message, PPROF_SAMPLE_LABEL, &exporter->part);
}

static void write_number_label(struct exporter *exporter, const char *key, int64_t number)
{
	if (number < 0)
		return;
	put_text(exporter, &exporter->part, PPROF_LABEL_KEY, text_of(key));
	proto_write_number(&exporter->part, PPROF_LABEL_NUMBER, number);
	// A 0 without a unit would vanish.
	if (!number)
		put_text(exporter, &exporter->part, PPROF_LABEL_UNIT, text_of(key));
	proto_write_nested(&exporter->message, PPROF_SAMPLE_LABEL, &exporter->part);
}

static void write_sample(struct exporter *exporter, const struct tally_entry *entry,
			 bool has_period)
{
	const struct profile *profile = exporter->profile;
	const struct thread *thread = &profile->threads.at[entry->thread];
	struct writer *message = &exporter->message, *part = &exporter->part;
	int64_t inferred = 0;
	for (uint32_t at = entry->stack; at != EMPTY_STACK; at = profile->stacks.at[at].caller) {
		uint32_t location = profile->stacks.at[at].location;
		inferred += (profile->locations.at[location].flags & FRAME_REPAIRED) != 0;
		write_varint(part, location + 1);
	}
	proto_write_nested(message, PPROF_SAMPLE_LOCATIONS, part);
	write_varint(part, MIN(has_period ? entry->count : summary_weight(exporter->summary, entry),
			       INT64_MAX));
	if (has_period)
		write_varint(part, MIN(entry->period, INT64_MAX));
	proto_write_nested(message, PPROF_SAMPLE_VALUES, part);
	if (thread->name != NO_ID)
		write_text_label(exporter, PPROF_THREAD_KEY, profile_text(profile, thread->name));
	write_number_label(exporter, PPROF_PID_KEY, thread->pid);
	write_number_label(exporter, PPROF_TID_KEY, thread->tid);
	write_number_label(exporter, PPROF_INFERRED_KEY, inferred ? inferred : -1);
	if (entry->end != END_UNKNOWN)
		write_text_label(exporter, PPROF_END_KEY, text_of(stack_end_name(entry->end)));
	proto_write_nested(exporter->out, PPROF_SAMPLE, message);
}

static struct pm_error *pprof_finish(struct output *output, const struct summary *summary)
{
	const struct profile *profile = &summary->workspace->profile;
	AUTO(exporter_deinit) struct exporter exporter = {summary, profile, output->out};
	TRY(usage_find(&exporter.usage, summary));
	TRY_ID(string_table_intern(&exporter.strings, text_of("")));
	TRY_ALLOC(vec_extend(&exporter.mapping_of_module, profile->modules.count, 0));
	const struct event_kind *kind = period_kind(profile);
	write_facts(&exporter, kind);
	write_mappings(&exporter);
	for (size_t id = 0; id < profile->locations.count; id++) {
		if (exporter.usage.locations.at[id])
			write_location(&exporter, id);
	}
	summary_each(entry, summary)
		write_sample(&exporter, entry, kind);
	vec_each(text, &exporter.strings.texts)
		proto_write_text(output->out, PPROF_STRING, *text);
	TRY_ALLOC(!exporter.lacks_memory);
	return NULL;
}

const struct output_format pprof_output_format = {"pprof", ".pb.gz", OUTPUT_GZIP,
						  .finish = pprof_finish};
