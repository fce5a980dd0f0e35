// The feature sections of a perf.data.
#include "source/perf/metadata.h"

static struct text take_string(struct cursor *c)
{
	struct bytes field = cursor_bytes(c, cursor_u32(c));
	return text_in_field(field.data, field.size);
}

static struct pm_error *read_string(struct perf_metadata *meta, struct cursor *c, const char **ret)
{
	struct text text = take_string(c);
	if (text.length)
		TRY_ALLOC(*ret = arena_text(&meta->storage, text));
	return NULL;
}

static struct pm_error *read_list(struct perf_metadata *meta, struct cursor *c, string_vec *ret)
{
	ret->count = 0;
	for (uint32_t count = cursor_u32(c); count; count--) {
		const char *string = "";
		TRY(read_string(meta, c, &string));
		if (c->overrun)
			break;
		TRY_ALLOC(vec_push(ret, string));
	}
	return NULL;
}

static struct pm_error *read_build_ids(struct perf_metadata *meta, struct cursor *c)
{
	while (cursor_left(c) >= PERF_RECORD_HEADER_SIZE) {
		cursor_u32(c); // the type, which is not reliable
		uint16_t misc = cursor_u16(c);
		struct bytes body =
			cursor_bytes(c, (uint64_t)cursor_u16(c) - PERF_RECORD_HEADER_SIZE);
		TRY(perf_metadata_add_build_id(meta, misc, body));
	}
	return NULL;
}

static struct pm_error *read_event_names(struct perf_metadata *meta, struct cursor *c)
{
	uint32_t count = cursor_u32(c), attr_size = cursor_u32(c);
	for (uint32_t place = 0; place < count && !c->overrun; place++) {
		cursor_skip(c, attr_size);
		uint32_t id_count = cursor_u32(c);
		struct text name = take_string(c);
		const uint8_t *ids = cursor_array(c, id_count, sizeof(uint64_t));
		uint32_t event = ids && id_count
					 ? id_map_get(&meta->event_of_id, load_u64(ids, c->swap))
					 : NO_ID;
		if (event == NO_ID)
			event = place;
		if (!c->overrun && event < meta->events.count && name.length)
			TRY_ALLOC(meta->events.at[event].name = arena_text(&meta->storage, name));
	}
	return NULL;
}

// LINES has a "name,type,config" for each event.
static struct pm_error *read_simpleperf_names(struct perf_metadata *meta, struct text lines)
{
	for (size_t seen = 0; lines.length && seen < 2 * meta->events.count; seen++) {
		struct text line = text_take_until(&lines, '\n'),
			    name = text_take_until(&line, ',');
		uint64_t type, config;
		if (!text_to_decimal(text_take_until(&line, ','), &type) ||
		    !text_to_decimal(line, &config))
			continue;
		const char *kept = arena_text(&meta->storage, name);
		TRY_ALLOC(kept);
		vec_each(event, &meta->events) {
			if (event->attr.type == type && event->attr.config == config)
				event->name = kept;
		}
	}
	return NULL;
}

static struct pm_error *read_simpleperf_meta(struct perf_metadata *meta, struct cursor *c)
{
	for (bool named = false; cursor_left(c) && *c->at;) {
		const char *key = cursor_string(c), *value = cursor_string(c);
		if (strcmp(key, "event_type_info") == 0 && !named) {
			TRY(read_simpleperf_names(meta, text_of(value)));
			named = true;
		} else if (strcmp(key, "simpleperf_version") == 0) {
			TRY_ALLOC(meta->version =
					  arena_printf(&meta->storage, "simpleperf %s", value));
		}
	}
	return NULL;
}

static struct pm_error *read_simpleperf_feature(struct perf_metadata *meta, uint64_t feature,
						struct cursor *c)
{
	meta->is_simpleperf = true;
	if (feature == FEATURE_SIMPLEPERF_META)
		return read_simpleperf_meta(meta, c);
	// These stay in the mapping, which a pipe does not have.
	if (meta->is_pipe)
		return NULL;
	if (feature == FEATURE_SIMPLEPERF_FILES)
		meta->simpleperf_files = cursor_rest(c);
	else if (feature == FEATURE_SIMPLEPERF_FILES2)
		meta->simpleperf_files2 = cursor_rest(c);
	else if (feature == FEATURE_SIMPLEPERF_INIT_MAPS)
		meta->simpleperf_init_maps = cursor_rest(c);
	return NULL;
}

struct pm_error *perf_feature_read(struct perf_metadata *meta, uint64_t feature,
				   struct cursor *body)
{
	switch (feature) {
	case FEATURE_BUILD_ID:
		return read_build_ids(meta, body);
	case FEATURE_HOSTNAME:
		return read_string(meta, body, &meta->hostname);
	case FEATURE_OSRELEASE:
		return read_string(meta, body, &meta->os_release);
	case FEATURE_VERSION:
		return read_string(meta, body, &meta->version);
	case FEATURE_ARCH:
		return read_string(meta, body, &meta->arch);
	case FEATURE_CPUDESC:
		return read_string(meta, body, &meta->cpu_description);
	case FEATURE_CPUID:
		return read_string(meta, body, &meta->cpu_id);
	case FEATURE_CMDLINE:
		return read_list(meta, body, &meta->command_line);
	case FEATURE_EVENT_DESC:
		return read_event_names(meta, body);
	case FEATURE_CPU_TOPOLOGY:
		TRY(read_list(meta, body, &meta->core_siblings));
		return read_list(meta, body, &meta->thread_siblings);
	case FEATURE_NRCPUS:
		meta->cpus_available = cursor_u32(body);
		meta->cpus_online = cursor_u32(body);
		return NULL;
	case FEATURE_TOTAL_MEM:
		meta->memory_kb = cursor_u64(body);
		return NULL;
	case FEATURE_SAMPLE_TIME:
		meta->first_sample_time = cursor_u64(body);
		meta->last_sample_time = cursor_u64(body);
		return NULL;
	case FEATURE_DIR_FORMAT:
		meta->is_split = true;
		return NULL;
	case FEATURE_CLOCK_DATA: {
		cursor_u64(body); // version and clock id
		uint64_t wall = cursor_u64(body);
		meta->wall_clock_offset = (int64_t)(wall - cursor_u64(body));
		return NULL;
	}
	default:
		if (feature >= FEATURE_SIMPLEPERF_FILES && feature <= FEATURE_SIMPLEPERF_INIT_MAPS)
			return read_simpleperf_feature(meta, feature, body);
		meta->unknown_features += feature > FEATURE_LAST_OF_PERF;
		return NULL;
	}
}
