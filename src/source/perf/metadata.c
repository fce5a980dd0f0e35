#include "source/perf/metadata.h"

#include <inttypes.h>

enum {
	UPDATE_NAME = 2,
	// A hundred times what `perf list` knows, and small enough for a search by name.
	MOST_EVENTS = 16384,
};

static const char *made_up_name(struct perf_metadata *meta, const struct perf_attr *attr)
{
	const char *generic = perf_generic_event_name(attr->type, attr->config);
	bool user = !(attr->flags & ATTR_EXCLUDE_USER),
	     kernel = !(attr->flags & ATTR_EXCLUDE_KERNEL);
	const char *modifier = user == kernel ? "" : user ? ":u" : ":k";
	if (generic)
		return arena_printf(&meta->storage, "%s%s", generic, modifier);
	if (attr->type == TYPE_TRACEPOINT)
		return arena_printf(&meta->storage, "tracepoint-%" PRIu64, attr->config);
	if (attr->type == TYPE_RAW)
		return arena_printf(&meta->storage, "r%" PRIx64 "%s", attr->config, modifier);
	return arena_printf(&meta->storage, "pmu%" PRIu32 "/config=%#" PRIx64 "/", attr->type,
			    attr->config);
}

static struct pm_error *add_id(struct perf_metadata *meta, uint32_t event, uint64_t id)
{
	if (id_map_get(&meta->event_of_id, id) == NO_ID)
		TRY_ALLOC(id_map_set(&meta->event_of_id, id, event) &&
			  vec_push(&meta->events.at[event].ids, id));
	return NULL;
}

struct pm_error *perf_metadata_add_event(struct perf_metadata *meta, struct bytes attr,
					 struct bytes ids)
{
	// Samples of those left out then count as belonging to no event.
	if (meta->events.count == MOST_EVENTS)
		return NULL;
	struct perf_event event = {.attr = perf_attr_read(attr, meta->swap)};
	TRY_ALLOC(event.name = made_up_name(meta, &event.attr));
	TRY_ALLOC(vec_push(&meta->events, event));
	for (struct cursor c = cursor_over(ids, meta->swap); cursor_left(&c) >= sizeof(uint64_t);)
		TRY(add_id(meta, meta->events.count - 1, cursor_u64(&c)));
	return NULL;
}

struct pm_error *perf_metadata_add_build_id(struct perf_metadata *meta, uint16_t misc,
					    struct bytes body)
{
	struct cursor c = cursor_over(body, meta->swap);
	cursor_u32(&c); // pid
	const uint8_t *id = cursor_skip(&c, PERF_BUILD_ID_SIZE + 4);
	unsigned mode = misc & MISC_MODE_MASK;
	if (!id || mode > MISC_USER)
		return NULL;
	size_t size = misc & MISC_BUILD_ID_SIZE ? MIN(id[PERF_BUILD_ID_SIZE], PERF_BUILD_ID_SIZE)
						: PERF_BUILD_ID_SIZE;
	uint32_t row =
		string_table_intern(&meta->build_id_paths, text_in_field(c.at, cursor_left(&c)));
	TRY_ID(row);
	TRY_ALLOC(vec_extend(&meta->build_ids, (size_t)row + 1, 0));
	meta->build_ids.at[row] =
		(struct perf_build_id){meta->build_id_paths.texts.at[row].at,
				       build_id_from(id, size), mode == MISC_KERNEL};
	return NULL;
}

const struct build_id *perf_metadata_build_id(const struct perf_metadata *meta, struct text path)
{
	uint32_t row = string_table_find(&meta->build_id_paths, path);
	return row == NO_ID ? NULL : &meta->build_ids.at[row].id;
}

static struct pm_error *rename_event(struct perf_metadata *meta, struct perf_event *event,
				     const struct cursor *name)
{
	struct text text = text_in_field(name->at, cursor_left(name));
	if (text.length)
		TRY_ALLOC(event->name = arena_text(&meta->storage, text));
	return NULL;
}

static struct pm_error *apply_attr(struct perf_metadata *meta, struct bytes body)
{
	uint32_t size = perf_attr_read(body, meta->swap).size;
	if (size < PERF_SMALLEST_ATTR || size > body.size)
		return NULL;
	return perf_metadata_add_event(meta, bytes_slice(body, 0, size), bytes_from(body, size));
}

struct pm_error *perf_metadata_apply(struct perf_metadata *meta, uint32_t type, uint16_t misc,
				     struct bytes body)
{
	struct cursor c = cursor_over(body, meta->swap);
	uint64_t first = cursor_u64(&c);
	meta->revision += type == RECORD_ATTR || type == RECORD_BUILD_ID ||
			  type == RECORD_FEATURE || type == RECORD_EVENT_TYPE ||
			  type == RECORD_EVENT_UPDATE || type == RECORD_SIMPLEPERF_EVENT_ID;
	switch (type) {
	case RECORD_ATTR:
		return meta->is_pipe ? apply_attr(meta, body) : NULL;
	case RECORD_BUILD_ID:
		return perf_metadata_add_build_id(meta, misc, body);
	case RECORD_FEATURE:
		// An empty one marks the end of the features.
		return cursor_left(&c) ? perf_feature_read(meta, first, &c) : NULL;
	case RECORD_EVENT_TYPE:
		// The config alone is ambiguous, so prefer a name that the attr gives.
		vec_each(event, &meta->events) {
			if (event->attr.config == first &&
			    !perf_generic_event_name(event->attr.type, first))
				return rename_event(meta, event, &c);
		}
		return NULL;
	case RECORD_EVENT_UPDATE: {
		uint32_t event = id_map_get(&meta->event_of_id, cursor_u64(&c));
		if (first == UPDATE_NAME && event != NO_ID)
			return rename_event(meta, &meta->events.at[event], &c);
		return NULL;
	}
	case RECORD_SIMPLEPERF_EVENT_ID:
		while (first-- && cursor_left(&c) >= 2 * sizeof(uint64_t)) {
			uint64_t event = cursor_u64(&c), id = cursor_u64(&c);
			if (event < meta->events.count)
				TRY(add_id(meta, event, id));
		}
		return NULL;
	default:
		return NULL;
	}
}

void perf_metadata_deinit(struct perf_metadata *meta)
{
	vec_each(event, &meta->events)
		vec_free(&event->ids);
	vec_free(&meta->events);
	id_map_deinit(&meta->event_of_id);
	vec_free(&meta->command_line);
	vec_free(&meta->core_siblings);
	vec_free(&meta->thread_siblings);
	vec_free(&meta->build_ids);
	string_table_deinit(&meta->build_id_paths);
	arena_deinit(&meta->storage);
}
