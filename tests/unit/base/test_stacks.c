// A stack that is found by its hash is the one that adding its frames one by one gives.
#include "../harness.h"

#include "model/stack_path.h"

static void check_paths(uint32_t locations, uint32_t deepest, int rounds)
{
	AUTO(profile_deinit) struct profile profile = {0};
	struct stack_path path = {0};
	uint64_t random = 3;
	assert_null(profile_init(&profile));
	const uint32_t roots[] = {EMPTY_STACK, profile_cut_stack(&profile)};
	for (int round = 0; round < rounds; round++) {
		uint32_t expected = roots[round % 2], depth = next_random(&random, deepest + 1);
		assert_true(stack_path_begin(&path, &profile, expected, depth));
		for (uint32_t i = 0; i < depth; i++)
			stack_path_add(&path, next_random(&random, locations));
		uint32_t found = stack_path_intern(&path, &profile);
		size_t count = profile.stacks.count;
		for (uint32_t i = 1; i <= depth; i++)
			expected = profile_stack(&profile, expected, path.steps.at[i].location);
		assert_int_equal(found, expected);
		assert_int_equal(profile.stacks.count, count);
	}
	vec_free(&path.steps);
}

static void a_bushy_tree(void **state)
{
	check_paths(3, 16, 200000);
}

static void deep_recursion(void **state)
{
	check_paths(1, 100000, 20);
	check_paths(2, 2000, 200);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_bushy_tree),
		cmocka_unit_test(deep_recursion),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
