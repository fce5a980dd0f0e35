// pprof as a source. Each sample type is an event, except that "samples" counts for the others.
#include <inttypes.h>

#include "base/bounds.h"
#include "format/perf.h"
#include "source/formats.h"
#include "source/pprof/tables.h"

struct pprof {
	struct source source;
	struct input *input;
	struct pprof_tables tables;
	struct cursor rest;
	id_vec kind_of_type;
	uint32_t count_type; // NO_ID if no type counts samples

	// The sample at hand, which stands for one of each type.
	struct sample sample;
	u64_vec ids, values;
	size_t next_type;
	uint64_t damaged, negative;
	size_t first_damaged;
};

// There is no magic number: a profile is a message that has only the fields that one can have.
static bool pprof_detect(struct text head)
{
	struct cursor c = cursor_over((struct bytes){(const uint8_t *)head.at, head.length}, false);
	int fields = 0;
	for (struct proto_field field; fields < 64 && proto_next(&c, &field); fields++) {
		bool is_message = field.number <= PPROF_STRING || field.number == PPROF_PERIOD_TYPE;
		if (field.number > PPROF_LAST_FIELD ||
		    (field.number != PPROF_COMMENT &&
		     field.type != (is_message ? WIRE_BYTES : WIRE_VARINT)))
			return false;
		struct cursor inner = proto_open(&field);
		for (struct proto_field part;
		     is_message && field.number != PPROF_STRING && proto_next(&inner, &part);)
			;
		if (inner.overrun)
			return false;
	}
	bool is_binary = false;
	for (size_t i = 0; i < MIN(head.length, 64); i++)
		is_binary |= (uint8_t)head.at[i] < '\t';
	return fields >= 2 && is_binary;
}

struct labels {
	struct thread thread;
	uint64_t inferred;
};

static struct pm_error *read_label(struct pprof *pprof, struct bytes message, struct labels *labels)
{
	struct profile *profile = &pprof->tables.workspace->profile;
	struct pprof_numbers label = pprof_numbers_read(message);
	struct text key = pprof_string(&pprof->tables, label.of[PPROF_LABEL_KEY]);
	struct text string = pprof_string(&pprof->tables, label.of[PPROF_LABEL_STRING]);
	uint64_t number = label.of[PPROF_LABEL_NUMBER];
	if (string.length && !text_to_decimal(string, &number))
		number = UINT64_MAX;
	int32_t id = number <= INT32_MAX ? (int32_t)number : -1;
	if (string.length &&
	    (text_is(key, PPROF_THREAD_KEY) || text_is(key, "thread_comm") || text_is(key, "comm")))
		TRY_ID(labels->thread.name = profile_string(profile, string));
	else if (text_is(key, PPROF_PID_KEY))
		labels->thread.pid = id;
	else if (text_is(key, PPROF_TID_KEY))
		labels->thread.tid = id;
	else if (text_is(key, PPROF_CPU_KEY))
		pprof->sample.cpu = id;
	else if (text_is(key, PPROF_INFERRED_KEY))
		labels->inferred = MAX(id, 0);
	for (int end = 0; text_is(key, PPROF_END_KEY) && end < END_COUNT; end++) {
		if (text_is(string, stack_end_name(end)))
			pprof->sample.end = end;
	}
	profile->origin.has_cpus |= pprof->sample.cpu >= 0;
	return NULL;
}

static struct pm_error *mark_inferred(struct pprof_tables *tables, uint32_t *id)
{
	struct profile *profile = &tables->workspace->profile;
	struct location location = profile->locations.at[*id];
	struct naming naming = profile->namings.at[*id];
	location.flags |= FRAME_REPAIRED;
	tables->frames.count = 0;
	TRY_ALLOC(vec_append(&tables->frames, profile_frames(profile, *id), naming.frame_count));
	TRY_ID(*id = profile_location(profile, location));
	TRY_ALLOC(!naming.frame_count || profile->namings.at[*id].frame_count ||
		  profile_name_location(profile, *id, naming, tables->frames.at));
	return NULL;
}

static struct pm_error *build_stack(struct pprof *pprof, uint64_t inferred)
{
	struct profile *profile = &pprof->tables.workspace->profile;
	struct sample *sample = &pprof->sample;
	size_t depth = MIN(pprof->ids.count, LIMIT_STACK_DEPTH);
	if (depth < pprof->ids.count) {
		sample->end = END_DEPTH_LIMIT;
		TRY_ID(sample->stack = profile_cut_stack(profile));
	}
	for (size_t i = depth; i--;) {
		uint32_t location;
		TRY(pprof_location(&pprof->tables, pprof->ids.at[i], &location));
		if (profile_is_marker(profile, location))
			sample->end = MAX(sample->end, END_CUT);
		else if (depth - i <= inferred)
			TRY(mark_inferred(&pprof->tables, &location));
		sample->ip = profile->locations.at[location].address;
		TRY_ID(sample->stack = profile_stack(profile, sample->stack, location));
	}
	return NULL;
}

static struct pm_error *read_sample(struct pprof *pprof, struct bytes message)
{
	struct labels labels = {{-1, -1, NO_ID}};
	struct cursor c = cursor_over(message, false);
	pprof->sample = (struct sample){.cpu = -1};
	pprof->ids.count = pprof->values.count = pprof->next_type = 0;
	for (struct proto_field field; proto_next(&c, &field);) {
		if (field.number == PPROF_SAMPLE_LABEL)
			TRY(read_label(pprof, field.bytes, &labels));
		u64_vec *numbers =
			field.number == PPROF_SAMPLE_VALUES ? &pprof->values : &pprof->ids;
		struct cursor packed = proto_open(&field);
		while (field.number <= PPROF_SAMPLE_VALUES && cursor_left(&packed))
			TRY_ALLOC(vec_push(numbers, cursor_uleb(&packed)));
		c.overrun |= packed.overrun;
	}
	if (c.overrun || pprof->values.count != pprof->kind_of_type.count) {
		if (!pprof->damaged++)
			pprof->first_damaged = message.data - pprof->tables.whole.data;
		pprof->values.count = 0;
		return NULL;
	}
	TRY_ID(pprof->sample.thread =
		       profile_thread(&pprof->tables.workspace->profile, labels.thread));
	return build_stack(pprof, labels.inferred);
}

static bool take_value(struct pprof *pprof, struct event *ret)
{
	while (pprof->next_type < pprof->values.count) {
		uint32_t kind = pprof->kind_of_type.at[pprof->next_type];
		uint64_t value = pprof->values.at[pprof->next_type++];
		uint64_t count = pprof->count_type == NO_ID ? value != 0
							    : pprof->values.at[pprof->count_type];
		if (kind == NO_ID || !(value | count))
			continue;
		if ((value | count) > INT64_MAX) {
			pprof->negative++;
			continue;
		}
		*ret = (struct event){.type = EVENT_SAMPLE, .sample = pprof->sample};
		ret->sample.kind = kind;
		ret->sample.count = MAX(count, 1);
		ret->sample.period = value;
		return true;
	}
	return false;
}

static void warn_at_end(const struct pprof *pprof)
{
	const struct input *input = pprof->input;
	if (pprof->damaged)
		note_warning(input->notes,
			     "%s: skipped %" PRIu64
			     " samples that are damaged or lack a value, the first at byte %zu",
			     input->name, pprof->damaged, pprof->first_damaged);
	if (pprof->negative)
		note_warning(input->notes,
			     "%s: skipped %" PRIu64
			     " negative values; `profmill diff` compares two profiles",
			     input->name, pprof->negative);
	if (pprof->tables.dangling)
		note_warning(input->notes,
			     "%s: %" PRIu64 " ids refer to nothing; their frames have no names",
			     input->name, pprof->tables.dangling);
}

static struct pm_error *pprof_next(struct source *source, struct event *ret)
{
	struct pprof *pprof = CONTAINER_OF(source, struct pprof, source);
	for (struct proto_field field; !take_value(pprof, ret);) {
		if (!proto_next(&pprof->rest, &field)) {
			warn_at_end(pprof);
			ret->type = EVENT_END;
			break;
		}
		if (field.number == PPROF_SAMPLE && field.type == WIRE_BYTES)
			TRY(read_sample(pprof, field.bytes));
	}
	return NULL;
}

static struct text type_name(const struct pprof_tables *tables, size_t type)
{
	return pprof_string(tables, pprof_numbers_read(tables->types.at[type]).of[VALUE_TYPE_NAME]);
}

static struct pm_error *add_kind(struct pprof *pprof, size_t type, uint32_t *ret)
{
	const struct pprof_tables *tables = &pprof->tables;
	struct profile *profile = &tables->workspace->profile;
	struct text stored = type_name(tables, type);
	struct text wanted = pprof_string(tables, tables->top.of[PPROF_DEFAULT_TYPE]);
	struct text unit = pprof_string(
		tables, pprof_numbers_read(tables->types.at[type]).of[VALUE_TYPE_UNIT]);
	struct text period_unit =
		pprof_string(tables, pprof_numbers_read(tables->period_type).of[VALUE_TYPE_UNIT]);
	struct event_kind kind = {
		profile_keep(profile, stored.length ? stored : text_of("unnamed")),
		profile_keep(profile, unit), .has_call_graph = true, .has_period = true};
	TRY_ALLOC(kind.name && kind.unit);
	char bare[256];
	if (!unit.length || text_is(unit, "count"))
		kind.unit = perf_event_unit(kind.name, bare, sizeof(bare));
	if (text_is(period_unit, "nanoseconds"))
		kind.interval_ns = tables->top.of[PPROF_PERIOD];
	kind.is_default =
		wanted.length ? text_equal(wanted, stored) : type + 1 == tables->types.count;
	size_t known = profile->kinds.count;
	TRY_ID(*ret = profile_kind(profile, kind));
	if (*ret < known)
		return error_new(PM_ERROR_BAD_DATA,
				 "%s: two sample types are called %s; the file may be cut short",
				 pprof->input->name, kind.name);
	return NULL;
}

static struct pm_error *add_kinds(struct pprof *pprof)
{
	const struct pprof_tables *tables = &pprof->tables;
	if (!tables->types.count || !tables->strings.count)
		return error_new(
			PM_ERROR_BAD_DATA,
			"%s: no %s in its %zu sound bytes, so it is cut short or not pprof",
			pprof->input->name, tables->types.count ? "strings" : "sample types",
			tables->whole.size);
	for (size_t type = 0; type < tables->types.count; type++) {
		uint32_t kind = NO_ID;
		if (text_is(type_name(tables, type), "samples"))
			pprof->count_type = type;
		if (pprof->count_type != type || tables->types.count == 1)
			TRY(add_kind(pprof, type, &kind));
		TRY_ALLOC(vec_push(&pprof->kind_of_type, kind));
	}
	return NULL;
}

static void pprof_close(struct source *source)
{
	struct pprof *pprof = CONTAINER_OF(source, struct pprof, source);
	pprof_tables_deinit(&pprof->tables);
	vec_free(&pprof->kind_of_type);
	vec_free(&pprof->ids);
	vec_free(&pprof->values);
	free(pprof);
}

static struct pm_error *pprof_open(struct input *input, const struct source_options *options,
				   struct workspace *workspace, struct source **ret)
{
	static const struct source_ops ops = {pprof_next, pprof_close};
	struct pprof *pprof = malloc(sizeof(*pprof));
	TRY_ALLOC(pprof);
	*pprof = (struct pprof){{&ops}, input, {workspace}, .count_type = NO_ID};
	OWNED(source_close) struct source *source = &pprof->source;
	TRY(input_make_mapped(input));
	TRY(pprof_tables_index(&pprof->tables, input));
	TRY(add_kinds(pprof));
	pprof->rest = cursor_over(pprof->tables.whole, false);
	struct origin *origin = &workspace->profile.origin;
	origin->counts_are_weights |= pprof->count_type == NO_ID;
	origin->duration_ns =
		saturating_add(origin->duration_ns, pprof->tables.top.of[PPROF_DURATION]);
	origin->wall_clock_offset_ns = (int64_t)pprof->tables.top.of[PPROF_TIME];
	*ret = TAKE(source);
	return NULL;
}

const struct source_format pprof_source_format = {"pprof", pprof_detect, pprof_open};
