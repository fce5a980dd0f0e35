#include "output/doctor/copy_size.h"

#include "base/sort.h"
#include "model/module.h"

enum {
	DEPTH_STEP = 1024,
	SIZE_STEP = 4096,
	SMALLEST_STACK = 16 << 10,
	// Anything further up belongs to another stack, as with coroutines.
	LARGEST_STACK = 64 << 20,
};

struct pm_error *copy_gauge_see_event(struct copy_gauge *gauge, const struct event *event)
{
	const struct mapping *mapping = &event->mapping;
	if (event->type != EVENT_MAPPING || mapping->module != NO_MODULE ||
	    mapping->size < SMALLEST_STACK)
		return NULL;
	uint64_t end = saturating_add(mapping->start, mapping->size);
	if (id_map_get(&gauge->known_ends, end) == NO_ID)
		TRY_ALLOC(id_map_set(&gauge->known_ends, end, 0) &&
			  vec_push(&gauge->mapping_ends, end));
	return NULL;
}

struct pm_error *copy_gauge_see_sample(struct copy_gauge *gauge, const struct sample *sample)
{
	if (!sample->stack_pointer)
		return NULL;
	TRY_ALLOC(vec_extend(&gauge->top_of_thread, (size_t)sample->thread + 1, 0));
	uint64_t *top = &gauge->top_of_thread.at[sample->thread];
	for (size_t i = 0; sample->end == END_WHOLE && i < sample->frame_count; i++)
		*top = MAX(*top, sample->frames[i].cfa);
	if (sample->end != END_COPY_TOO_SMALL)
		return NULL;
	if ((sample->stack_pointer + sample->stack_copied) % SIZE_STEP == 0)
		gauge->ended_at_page += sample->count;
	struct cut_depth depth = {sample->stack_pointer / DEPTH_STEP * DEPTH_STEP, 0,
				  sample->thread};
	uint64_t key = hash_pair(depth.stack_pointer, depth.thread);
	uint32_t row = id_map_get(&gauge->depth_of_key, key);
	if (row == NO_ID) {
		row = gauge->depths.count;
		TRY_ALLOC(vec_push(&gauge->depths, depth) &&
			  id_map_set(&gauge->depth_of_key, key, row));
	}
	gauge->depths.at[row].samples += sample->count;
	return NULL;
}

// 0 if it cannot be told.
static uint64_t bytes_needed(const struct copy_gauge *gauge, const struct cut_depth *depth,
			     uint32_t recorded)
{
	uint64_t copy_end = saturating_add(depth->stack_pointer, recorded);
	uint64_t top = gauge->top_of_thread.at[depth->thread];
	if (top <= copy_end || top - copy_end > LARGEST_STACK) {
		size_t below = vec_count_up_to(&gauge->mapping_ends, copy_end);
		top = below < gauge->mapping_ends.count ? gauge->mapping_ends.at[below] : 0;
	}
	return top > copy_end && top - copy_end <= LARGEST_STACK ? top - depth->stack_pointer : 0;
}

struct pm_error *copy_gauge_advise(struct copy_gauge *gauge, uint32_t recorded,
				   struct copy_advice *ret)
{
	TRY_ALLOC(vec_sort_by_key(&gauge->mapping_ends));
	*ret = (struct copy_advice){.stopped_early = gauge->ended_at_page};
	uint64_t most = 0, known = 0, unknown = 0;
	vec_each(depth, &gauge->depths) {
		uint64_t needed = bytes_needed(gauge, depth, recorded);
		*(needed ? &known : &unknown) += depth->samples;
		ret->too_deep += needed > LARGEST_STACK_COPY ? depth->samples : 0;
		most = MAX(most, needed);
	}
	ret->is_guess = unknown >= known;
	// The next run will not be quite like this one, so leave some room.
	most = (most + DEPTH_STEP + SIZE_STEP - 1) / SIZE_STEP * SIZE_STEP;
	ret->size = ret->is_guess ? LARGEST_STACK_COPY : MIN(most, LARGEST_STACK_COPY);
	return NULL;
}

void copy_gauge_deinit(struct copy_gauge *gauge)
{
	vec_free(&gauge->top_of_thread);
	vec_free(&gauge->mapping_ends);
	vec_free(&gauge->depths);
	id_map_deinit(&gauge->known_ends);
	id_map_deinit(&gauge->depth_of_key);
}
