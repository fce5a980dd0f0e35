#include "../harness.h"

#include "symbolize/spelling.h"

static void check(const char *symbol, unsigned flags, const char *expected)
{
	AUTO(writer_deinit) struct writer out = {0};
	write_spelling(&out, text_of(symbol), flags);
	assert_text(writer_text(&out), expected);
}

// Text that we wrote may be read back, so a spelling must spell itself.
static void check_function(const char *symbol, const char *expected)
{
	check(symbol, 0, expected);
	check(expected, 0, expected);
}

static void versions_go(void **state)
{
	check_function("clock_gettime@@GLIBC_2.17", "clock_gettime");
	check_function("memcpy@GLIBC_2.2.5", "memcpy");
	check_function("_ZNSo3putEc@@GLIBCXX_3.4", "std::ostream::put");
	check_function("_Znwm@plt", "operator new@plt");
	check_function("JS:~f /app/@scope/a.js:1:2", "JS:~f /app/@scope/a.js:1:2");
}

static void only_incidental_suffixes_go(void **state)
{
	check_function("parse.cold", "parse");
	check_function("parse.cold.12", "parse");
	check_function("parse.llvm.123456789", "parse");
	check_function("parse.part.0.lto_priv.0.cold", "parse.part.0");
	check_function("parse.lto_priv.1.isra.0", "parse.isra.0");
	check_function("parse.constprop.3", "parse.constprop.3");
	check_function("drink.colder", "drink.colder");
	check("parse.lto_priv.0.cold", SPELL_SYMBOL, "parse.lto_priv.0.cold");
	check("_Z5parsei.cold", SPELL_SYMBOL, "parse.cold");
	check("_Z5parsei.cold", SPELL_MANGLED, "_Z5parsei");
	check("main.cold", SPELL_VERBATIM, "main.cold");
}

static void cpp_reads_alike_mangled_or_not(void **state)
{
	static const char *const names[][3] = {
		{"_ZNK1a1fEi", "a::f(int) const", "a::f"},
		{"_Z1fIiEPKcT_", "char const* f<int>(int)", "f<int>"},
		{"_ZN1aclEv", "a::operator()()", "a::operator()"},
		{"_ZN1acvjEv", "a::operator unsigned int()", "a::operator unsigned int"},
		{"_ZlsIiER1aS1_T_", "a& operator<< <int>(a&, int)", "operator<< <int>"},
		{"_ZN12_GLOBAL__N_11fEPFviE", "(anonymous namespace)::f(void (*)(int))",
		 "(anonymous namespace)::f"},
		{"_ZZ1fiENKUlvE_clEv", "f(int)::{lambda()#1}::operator()() const",
		 "f(int)::{lambda()#1}::operator()"},
		{"_Z1fi.isra.0", "f(int) [clone .isra.0]", "f"},
		{"_ZThn8_N1a1fEv", "non-virtual thunk to a::f()", "non-virtual thunk to a::f"},
	};
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		check_function(names[i][0], names[i][2]);
		check_function(names[i][1], names[i][2]);
	}
}

static void rust_loses_its_hash(void **state)
{
	check_function("_ZN3app4work17h0123456789abcdefE", "app::work");
	check_function("_ZN3app4work17h0123456789abcdefE.llvm.42", "app::work");
	check_function("app::work::h0123456789abcdef", "app::work");
	check_function("_RNvCs1234_3app4work", "app::work");
	check_function("_RINvCs1234_3app4workmEB2_.llvm.42", "app::work::<u32>");
}

static void other_languages_stay(void **state)
{
	check_function("main.(*Server).Run", "main.(*Server).Run");
	check_function("void java.util.List.add(int)", "void java.util.List.add(int)");
	check_function("work (app.py:12)", "work (app.py:12)");
	check_function("(garbage collector)", "(garbage collector)");
	check_function("_Zebra", "_Zebra");
}

static void hostile_names_stay_mangled(void **state)
{
	// Each argument is a pair of the one before, so the text doubles 30 times.
	AUTO(writer_deinit) struct writer name = {0};
	write_string(&name, "_Z1fI1pIiiE");
	for (int i = 1; i <= 30; i++) {
		char previous = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
		write_format(&name, "S0_IS%c_S%c_E", previous, previous);
	}
	write_string(&name, "Evv");
	check_function(writer_text(&name).at, writer_text(&name).at);
	check_function("_RNvC1a1bINvC1a1cFGzzzzzzzzzz_EuE", "_RNvC1a1bINvC1a1cFGzzzzzzzzzz_EuE");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(versions_go),
		cmocka_unit_test(only_incidental_suffixes_go),
		cmocka_unit_test(cpp_reads_alike_mangled_or_not),
		cmocka_unit_test(rust_loses_its_hash),
		cmocka_unit_test(other_languages_stay),
		cmocka_unit_test(hostile_names_stay_mangled),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
