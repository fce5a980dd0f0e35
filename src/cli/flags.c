#include "cli/flags.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

enum {
	LONGEST_WORD = 40,
	HELP_COLUMN = 30,
};

// Edits between two words, where swapping two letters is one.
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, LONGEST_WORD), columns = strnlen(b, LONGEST_WORD);
	uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
	for (size_t i = 0; i <= rows; i++) {
		for (size_t j = 0; j <= columns; j++) {
			if (!i || !j) {
				cost[i][j] = i + j;
				continue;
			}
			int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
			best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				best = MIN(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	}
	return cost[rows][columns];
}

void suggestion_consider(struct suggestion *suggestion, const char *known)
{
	struct text typed = text_of(suggestion->typed);
	size_t distance = edit_distance(typed.at, known);
	if (typed.length >= 3 &&
	    (text_starts_with(typed, known) || text_starts_with(text_of(known), typed.at)))
		distance = MIN(distance, 2);
	if (distance <= 1u + (typed.length >= 4) + (typed.length > 8) &&
	    (!suggestion->best || distance < suggestion->distance)) {
		suggestion->best = known;
		suggestion->distance = distance;
	}
}

static const struct flag *find(const struct flag *const *tables, struct text name, char letter)
{
	for (; *tables; tables++) {
		for (const struct flag *flag = *tables; flag->help; flag++) {
			if (letter ? flag->letter == letter
				   : flag->name && text_is(name, flag->name))
				return flag;
		}
	}
	return NULL;
}

static struct pm_error *refuse_unknown(const struct flag *const *tables, const char *word)
{
	char typed[LONGEST_WORD];
	const char *name = word + strspn(word, "-");
	snprintf(typed, sizeof(typed), "%.*s", (int)strcspn(name, "="), name);
	struct suggestion suggestion = {typed};
	for (; *tables && strlen(typed) > 1; tables++) {
		for (const struct flag *flag = *tables; flag->help; flag++) {
			if (flag->name)
				suggestion_consider(&suggestion, flag->name);
		}
	}
	if (suggestion.best)
		return error_new(PM_ERROR_ARGUMENT, "unknown option %s; did you mean --%s?", word,
				 suggestion.best);
	return error_new(PM_ERROR_ARGUMENT, "unknown option %s; --help lists them", word);
}

static struct pm_error *store_numbers(u64_vec *numbers, const char *value, bool *valid)
{
	struct text rest = text_of(value);
	do {
		struct text last = text_take_until(&rest, ','), first = text_take_until(&last, '-');
		uint64_t from = 0, to = 0;
		*valid = text_to_decimal(text_trim(first), &from) &&
			 text_to_decimal(text_trim(last.length ? last : first), &to) &&
			 from <= to && to <= INT32_MAX && to - from <= UINT16_MAX;
		for (; *valid && from <= to; from++)
			TRY_ALLOC(vec_push(numbers, from));
	} while (*valid && rest.length);
	return NULL;
}

static struct pm_error *store(const struct flag *flag, struct text spelling, const char *value)
{
	bool valid = true;
	if (flag->string) {
		*flag->string = value;
	} else if (flag->strings) {
		TRY_ALLOC(vec_push(flag->strings, value));
	} else if (flag->number) {
		valid = text_to_decimal(text_of(value), flag->number);
	} else if (flag->numbers) {
		TRY(store_numbers(flag->numbers, value, &valid));
	} else {
		char *end;
		*flag->real = strtod(value, &end);
		valid = end != value && (!*end || strcmp(end, "%") == 0) && isfinite(*flag->real) &&
			*flag->real >= 0;
	}
	if (valid)
		return NULL;
	return error_new(PM_ERROR_ARGUMENT, "%.*s wants %s, not '%s'", TEXT_ARG(spelling),
			 flag->numbers	? "numbers, such as 1,4-6"
			 : flag->number ? "a whole number"
					: "a number from 0 up",
			 value);
}

// Takes the flag in ARGV[*AT], and its value from the same word or the next.
static struct pm_error *take_flag(const struct flag *const *tables, int argc, char **argv, int *at)
{
	const char *word = argv[*at];
	bool is_long = word[1] == '-';
	struct text spelling = {word, is_long ? strcspn(word, "=") : 2};
	const char *value = word[spelling.length] ? word + spelling.length + is_long : NULL;
	const struct flag *flag = find(tables, text_after(spelling, 2), is_long ? 0 : word[1]);
	// "-json" is a mistyped --json, not -j with a value.
	if (!flag || (!is_long && value && (flag->on || find(tables, text_of(word + 1), 0))))
		return refuse_unknown(tables, word);
	if (flag->on) {
		*flag->on = true;
		return value ? error_new(PM_ERROR_ARGUMENT, "%.*s takes no value",
					 TEXT_ARG(spelling))
			     : NULL;
	}
	if (!value && ++*at == argc)
		return error_new(PM_ERROR_ARGUMENT, "%s needs a value: %s", word, flag->value);
	return store(flag, spelling, value ? value : argv[*at]);
}

struct pm_error *flags_parse(const struct flag *const *tables, int argc, char **argv,
			     string_vec *operands)
{
	bool flags_ended = false;
	for (int at = 1; at < argc; at++) {
		if (flags_ended || argv[at][0] != '-' || !argv[at][1])
			TRY_ALLOC(vec_push(operands, argv[at]));
		else if (strcmp(argv[at], "--") == 0)
			flags_ended = true;
		else
			TRY(take_flag(tables, argc, argv, &at));
	}
	return NULL;
}

void flags_print(const char *heading, const struct flag *table)
{
	if (table->help)
		printf("\n%s:\n", heading);
	for (const struct flag *flag = table; flag->help; flag++) {
		int width = printf("  ");
		if (flag->letter)
			width += printf("-%c%s", flag->letter, flag->name ? ", " : "");
		if (flag->name)
			width += printf("--%s", flag->name);
		if (flag->value)
			width += printf(" %s", flag->value);
		printf("%*s%s\n", MAX(HELP_COLUMN - width, 2), "", flag->help);
	}
}
