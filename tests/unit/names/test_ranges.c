// Both structures are checked against a search through all ranges.
#include "../harness.h"

#include "symbolize/range_history.h"

enum {
	ROUNDS = 200,
	SPACE = 60,
};

static id_range_vec random_ranges(uint64_t *random)
{
	id_range_vec ranges = {0};
	for (uint32_t id = 0, count = next_random(random, 25); id < count; id++) {
		uint64_t start = 1 + next_random(random, SPACE - 20);
		assert_true(vec_push(
			&ranges, (struct id_range){start, start + next_random(random, 18), id}));
	}
	return ranges;
}

static uint32_t last_holding(const id_range_vec *ranges, uint64_t address, size_t count)
{
	uint32_t last = NO_ID;
	vec_each(range, ranges) {
		if (range->start <= address && address < range->end && range->id < count &&
		    (last == NO_ID || range->id > last))
			last = range->id;
	}
	return last;
}

static void map_gives_the_highest_id(void **state)
{
	uint64_t random = 1;
	for (int round = 0; round < ROUNDS; round++) {
		AUTO_VEC id_range_vec ranges = random_ranges(&random);
		AUTO(range_map_deinit) struct range_map map = {0};
		assert_true(range_map_build(&map, &ranges));
		for (uint64_t address = 0; address < SPACE; address++)
			assert_int_equal(range_map_find(&map, address),
					 last_holding(&ranges, address, ranges.count));
	}
}

static void history_gives_the_latest_of_its_time(void **state)
{
	uint64_t random = 2;
	for (int round = 0; round < ROUNDS; round++) {
		AUTO_VEC id_range_vec ranges = random_ranges(&random);
		AUTO(range_history_deinit) struct range_history history = {0};
		assert_true(range_history_build(&history, &ranges));
		for (uint64_t address = 0; address < SPACE; address++) {
			for (size_t count = 0; count <= ranges.count; count++)
				assert_int_equal(range_history_find(&history, address, count),
						 last_holding(&ranges, address, count));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(map_gives_the_highest_id),
		cmocka_unit_test(history_gives_the_latest_of_its_time),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
