#include "../harness.h"

#include "base/writer.h"
#include "symbolize/jitdump.h"

struct dump_writer {
	struct writer out;
	bool is_big_endian;
};

static void put(struct dump_writer *dump, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++)
		write_char(&dump->out,
			   (char)(value >> 8 * (dump->is_big_endian ? size - 1 - i : i)));
}

static void put_header(struct dump_writer *dump, uint64_t flags)
{
	put(dump, 4, 0x4a695444);
	put(dump, 4, 1);
	put(dump, 4, 40);
	write_repeated(&dump->out, 0, 20);
	put(dump, 8, flags);
}

// Without a NAME, it moves the code with this NUMBER.
static void put_code(struct dump_writer *dump, uint64_t time, uint64_t address, uint64_t number,
		     const char *name)
{
	put(dump, 4, name ? 0 : 1);
	put(dump, 4, name ? 57 + strlen(name) : 64);
	put(dump, 8, time);
	write_repeated(&dump->out, 0, name ? 16 : 24);
	put(dump, 8, address);
	put(dump, 8, 0x10);
	put(dump, 8, number);
	write_bytes(&dump->out, name, name ? strlen(name) + 1 : 0);
}

static struct jitdump read_back(struct dump_writer *written, const struct tsc_conversion *to_time,
				int expected_warnings)
{
	int warnings = 0;
	struct jitdump dump = {0};
	struct bytes file = {(const uint8_t *)written->out.data, written->out.size};
	assert_null(
		jitdump_read(&dump, "test", file, to_time, &(struct notes){count_note, &warnings}));
	assert_int_equal(warnings, expected_warnings);
	writer_deinit(&written->out);
	return dump;
}

static const char *name_at(const struct jitdump *dump, uint64_t address, uint64_t time)
{
	uint32_t load = jitdump_find(dump, address, time);
	return load == NO_ID ? "none" : dump->loads.symbols.at[load].name;
}

static void addresses_are_resolved_by_time(void **state)
{
	for (int is_big_endian = 0; is_big_endian < 2; is_big_endian++) {
		struct dump_writer written = {.is_big_endian = is_big_endian};
		put_header(&written, 0);
		put_code(&written, 200, 0x108, 2, "second");
		put_code(&written, 100, 0x100, 1, "first");
		put_code(&written, 300, 0x500, 1, NULL);
		AUTO(jitdump_deinit) struct jitdump dump = read_back(&written, NULL, 0);
		assert_string_equal(name_at(&dump, 0x10a, 199), "first");
		assert_string_equal(name_at(&dump, 0x10a, 200), "second");
		assert_string_equal(name_at(&dump, 0x500, 300), "first");
		assert_string_equal(name_at(&dump, 0x118, 300), "none");
		// Before any load, only an address that was used once can be named.
		assert_string_equal(name_at(&dump, 0x10a, 50), "none");
		assert_string_equal(name_at(&dump, 0x110, 50), "second");
	}
}

static void cycle_counts_become_times(void **state)
{
	struct dump_writer written = {0};
	put_header(&written, 1);
	put_code(&written, 100, 0x100, 1, "first");
	put_code(&written, 200, 0x100, 2, "second");
	struct tsc_conversion to_time = {.shift = 1, .multiplier = 3, .zero = 1000};
	AUTO(jitdump_deinit) struct jitdump dump = read_back(&written, &to_time, 0);
	assert_string_equal(name_at(&dump, 0x100, 1299), "first");
	assert_string_equal(name_at(&dump, 0x100, 1300), "second");
}

static void a_cut_file_gives_its_whole_records(void **state)
{
	struct dump_writer written = {0};
	put_header(&written, 0);
	put_code(&written, 100, 0x100, 1, "first");
	put_code(&written, 200, 0x100, 2, "second");
	written.out.size--;
	AUTO(jitdump_deinit) struct jitdump dump = read_back(&written, NULL, 1);
	assert_string_equal(name_at(&dump, 0x100, 150), "first");
	assert_int_equal(dump.by_time.count, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_are_resolved_by_time),
		cmocka_unit_test(cycle_counts_become_times),
		cmocka_unit_test(a_cut_file_gives_its_whole_records),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
