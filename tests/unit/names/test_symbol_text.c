#include "../harness.h"

#include "symbolize/perf_map.h"
#include "symbolize/symbol_text.h"

static const char *name_at(struct symbol_table *table, uint64_t address)
{
	const struct symbol *symbol;
	assert_null(symbol_table_find(table, address, &symbol));
	return symbol ? symbol->name : "none";
}

static struct symbol_listing listing_of(const char *text, const char *reference_symbol)
{
	struct symbol_listing listing = {0};
	struct input input = input_over(text, NULL);
	assert_null(symbol_listing_read(&listing, &input, reference_symbol));
	return listing;
}

static void lines_are_told_apart(void **state)
{
	struct symbol_line entry;
	assert_int_equal(symbol_line_parse(text_of("00ab 0010 t a::f(int, char)\tf.cc:3"), &entry),
			 SYMBOL_LINE_ENTRY);
	assert_true(entry.address == 0xab && entry.size == 0x10 && entry.type == 't');
	assert_text(entry.name, "a::f(int, char)");
	assert_text(entry.module, "");

	// Both the type and the name could be read as hex.
	assert_int_equal(symbol_line_parse(text_of("10 b a\t[ext4]"), &entry), SYMBOL_LINE_ENTRY);
	assert_true(entry.size == 0 && entry.type == 'b');
	assert_text(entry.module, "ext4");

	assert_int_equal(symbol_line_parse(text_of("     U puts"), &entry), SYMBOL_LINE_OTHER);
	assert_int_equal(symbol_line_parse(text_of("main.o:"), &entry), SYMBOL_LINE_OTHER);
	assert_int_equal(symbol_line_parse(text_of("10 T"), &entry), SYMBOL_LINE_BAD);
	assert_int_equal(symbol_line_parse(text_of("no such thing"), &entry), SYMBOL_LINE_BAD);
}

static void symbols_end_where_they_should(void **state)
{
	AUTO(symbol_listing_deinit)
	struct symbol_listing listing = listing_of("40 T sizeless\n"
						   "0 20 T first\n"
						   "8 04 t nested\n"
						   "44 t $d\n"
						   "48 t .L3\n"
						   "4c A constant\n"
						   "60 D data\n"
						   "80 T last\n",
						   NULL);
	assert_string_equal(name_at(&listing.main, 0), "first");
	assert_string_equal(name_at(&listing.main, 0xb), "nested");
	assert_string_equal(name_at(&listing.main, 0xc), "first");
	assert_string_equal(name_at(&listing.main, 0x20), "none");
	assert_string_equal(name_at(&listing.main, 0x5f), "sizeless");
	assert_string_equal(name_at(&listing.main, 0x60), "none");
	assert_string_equal(name_at(&listing.main, 0x90), "last");
	assert_string_equal(name_at(&listing.main, 0x10000), "none");
}

static void the_public_alias_wins(void **state)
{
	AUTO(symbol_listing_deinit)
	struct symbol_listing listing =
		listing_of("10 08 W weak\n10 08 t local\n10 T label\n"
			   "20 08 t local\n20 08 T __global\n"
			   "30 08 T __hidden\n30 08 T brief\n30 08 T longer\n",
			   NULL);
	assert_string_equal(name_at(&listing.main, 0x10), "local");
	assert_string_equal(name_at(&listing.main, 0x20), "__global");
	assert_string_equal(name_at(&listing.main, 0x30), "longer");
}

static void kallsyms_keeps_modules_apart(void **state)
{
	AUTO(symbol_listing_deinit)
	struct symbol_listing listing = listing_of(
		"100 T _text\n100 t startup\n200 T _etext\n900 t probe\t[usb]\n", "_text");
	assert_int_equal(listing.reference_address, 0x100);
	assert_string_equal(name_at(&listing.main, 0x1ff), "startup");
	assert_string_equal(name_at(&listing.main, 0x200), "none");
	assert_string_equal(name_at(&listing.main, 0x900), "none");
	assert_string_equal(name_at(symbol_listing_module(&listing, text_of("usb")), 0x900),
			    "probe");
	assert_null(symbol_listing_module(&listing, text_of("ext4")));
}

static void later_map_entries_replace_earlier_ones(void **state)
{
	int warnings = 0;
	struct notes notes = {count_note, &warnings};
	struct input input = input_over("100 100 old code\nrubbish\n0x140 0x10 new\n30", &notes);
	AUTO(symbol_table_deinit) struct symbol_table table = {0};
	assert_null(perf_map_read(&input, &table));
	assert_string_equal(name_at(&table, 0x13f), "old code");
	assert_string_equal(name_at(&table, 0x140), "new");
	assert_string_equal(name_at(&table, 0x150), "old code");
	assert_string_equal(name_at(&table, 0x200), "none");
	assert_int_equal(warnings, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_told_apart),
		cmocka_unit_test(symbols_end_where_they_should),
		cmocka_unit_test(the_public_alias_wins),
		cmocka_unit_test(kallsyms_keeps_modules_apart),
		cmocka_unit_test(later_map_entries_replace_earlier_ones),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
