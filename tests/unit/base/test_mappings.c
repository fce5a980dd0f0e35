// Trees of mappings that are changed and shared at random, against an array for each.
#include "../harness.h"

#include "pipeline/mapping_tree.h"

enum {
	TREES = 5,
	SPACE = 200,
};

// For each address, its module and offset, or 0.
struct plain {
	uint64_t places[SPACE];
};

static void assert_same(const struct mapping_pool *pool, struct mapping_tree tree,
			const struct plain *plain)
{
	for (uint64_t address = 0; address < SPACE; address++) {
		const struct mapping *found = mapping_tree_find(pool, tree, address);
		uint64_t offset = found ? address - found->start + found->offset : 0;
		assert_int_equal(found ? offset << 8 | found->module : 0, plain->places[address]);
	}
}

static void place(struct mapping_pool *pool, struct mapping_tree *tree, struct plain *plain,
		  struct mapping added)
{
	bool overlaps = false;
	for (uint64_t i = 0; i < added.size; i++) {
		uint64_t *place = &plain->places[added.start + i];
		overlaps |= *place != 0;
		*place = added.module == NO_MODULE ? 0 : (added.offset + i) << 8 | added.module;
	}
	assert_int_equal(mapping_tree_overlaps(pool, *tree, added), overlaps);
	assert_null(mapping_tree_place(pool, tree, added));
}

static void a_change_shows_in_one_tree_alone(void **state)
{
	struct mapping_pool pool = {0};
	struct mapping_tree trees[TREES] = {0};
	struct plain plains[TREES] = {0};
	uint64_t random = 1;
	for (int step = 0; step < 5000; step++) {
		uint32_t one = next_random(&random, TREES),
			 other = next_random(&random, 20 * TREES);
		struct mapping added = {next_random(&random, SPACE - 30),
					1 + next_random(&random, step % 2 ? 30 : 3),
					next_random(&random, 1000), next_random(&random, 4)};
		if (other < TREES) {
			mapping_tree_clear(&pool, &trees[one]);
			plains[one] = (struct plain){0};
			trees[one] = mapping_tree_share(&trees[other]);
			plains[one] = plains[other];
		} else {
			place(&pool, &trees[one], &plains[one], added);
		}
		for (size_t i = 0; i < TREES; i++)
			assert_same(&pool, trees[i], &plains[i]);
	}
	vec_free(&pool.nodes);
}

static void forks_and_remappings_take_little_room(void **state)
{
	enum {
		MANY = 20000
	};
	struct mapping_pool pool = {0};
	struct mapping_tree parent = {0};
	for (uint64_t i = 10 * MANY; i--;)
		assert_null(mapping_tree_place(&pool, &parent,
					       (struct mapping){i % MANY * 4, 2, .module = 1}));
	assert_in_range(pool.nodes.count, MANY, MANY + 3);
	for (uint64_t i = 0; i < MANY; i++) {
		struct mapping_tree child = mapping_tree_share(&parent);
		assert_null(mapping_tree_place(&pool, &child, (struct mapping){i, 1, .module = 2}));
	}
	assert_in_range(pool.nodes.count, MANY, 60 * MANY);
	vec_free(&pool.nodes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_change_shows_in_one_tree_alone),
		cmocka_unit_test(forks_and_remappings_take_little_room),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
