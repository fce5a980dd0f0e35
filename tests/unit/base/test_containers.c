// Sorting, hash tables and escaping, each against a plain way of doing the same.
#include "../harness.h"

#include "base/escape.h"
#include "base/hash.h"
#include "base/sort.h"

static int compare_keys_then_ids(const void *left, const void *right)
{
	const struct keyed_id *a = left, *b = right;
	return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->id, b->id);
}

static void sorting_is_stable_at_any_size(void **state)
{
	uint64_t random = 1;
	for (uint32_t count = 1; count < 9000; count += count / 2 + 1) {
		AUTO_VEC VEC(struct keyed_id) ours = {0};
		AUTO_VEC VEC(struct keyed_id) expected = {0};
		for (uint32_t id = 0; id < count; id++) {
			uint64_t key = (uint64_t)next_random(&random, 4)
				       << next_random(&random, 63);
			assert_true(vec_push(&ours, (struct keyed_id){key, id}));
		}
		assert_true(vec_append(&expected, ours.at, ours.count));
		qsort(expected.at, count, sizeof(*expected.at), compare_keys_then_ids);
		assert_true(vec_sort_by_key(&ours));
		for (size_t i = 0; i < count; i++)
			assert_int_equal(ours.at[i].id, expected.at[i].id);
	}
}

static void a_map_keeps_the_last_id_of_each_key(void **state)
{
	enum {
		KEYS = 5000
	};
	uint32_t expected[KEYS];
	uint64_t random = 2;
	AUTO(id_map_deinit) struct id_map map = {0};
	memset(expected, 0xff, sizeof(expected));
	for (uint32_t id = 0; id < KEYS; id++) {
		uint64_t key = next_random(&random, KEYS);
		expected[key] = id;
		assert_true(id_map_set(&map, key << 40, id));
	}
	for (uint64_t key = 0; key < KEYS; key++)
		assert_int_equal(id_map_get(&map, key << 40), expected[key]);
}

static void a_shortened_name_fits_and_stays_printable(void **state)
{
	struct text name = text_of("a\033[31m\xff\xc3\xa9\xe2\x82\xac::long_enough_to_cut\n\xc3");
	for (size_t width = 12; width < 50; width++) {
		AUTO(writer_deinit) struct writer once = {0};
		AUTO(writer_deinit) struct writer twice = {0};
		write_printable_within(&once, name, width);
		write_printable(&twice, writer_text(&once));
		assert_text(writer_text(&twice), writer_text(&once).at);
		assert_in_range(printable_width(writer_text(&once)), 1, width);
		assert_int_equal(text_find(writer_text(&once), "...") != NULL,
				 width < printable_width(name));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorting_is_stable_at_any_size),
		cmocka_unit_test(a_map_keeps_the_last_id_of_each_key),
		cmocka_unit_test(a_shortened_name_fits_and_stays_printable),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
