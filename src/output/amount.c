#include "output/amount.h"

#include <stdio.h>

#include "base/writer.h"

struct amount amount_grouped(uint64_t value)
{
	struct amount amount;
	char digits[sizeof(amount.text)], *to = amount.text;
	size_t count = put_decimal(digits, value, 0, 0) - digits;
	for (size_t i = 0; i < count; i++) {
		if (i && (count - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits[i];
	}
	*to = 0;
	return amount;
}

struct amount amount_of(uint64_t weight, const char *unit)
{
	static const char *const times[] = {"ns", "us", "ms", "s"};
	static const char *const counts[] = {"", "k", "M", "G", "T", "P", "E"};
	bool is_time = strcmp(unit, "nanoseconds") == 0;
	if (!is_time && weight < 10000000)
		return amount_grouped(weight);
	double value = (double)weight;
	size_t step = 0;
	for (; value >= 999.5 && step + 1 < (is_time ? ARRAY_SIZE(times) : ARRAY_SIZE(counts));
	     step++)
		value /= 1000;
	int decimals = !step || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	struct amount amount;
	snprintf(amount.text, sizeof(amount.text), "%.*f %s", decimals, value,
		 (is_time ? times : counts)[step]);
	return amount;
}
