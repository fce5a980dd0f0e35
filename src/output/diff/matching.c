#include "output/diff/matching.h"

#include "model/profile.h"
#include "symbolize/spelling.h"

static struct text without_number(struct text name)
{
	struct text rest = name;
	while (rest.length && hex_value(rest.at[rest.length - 1]) >= 0)
		rest.length--;
	return rest.length < name.length && text_take_suffix(&rest, ".") ? rest : name;
}

static bool take_compiler_suffix(struct text *name)
{
	static const char *const suffixes[] = {".isra",	      ".constprop",   ".part",	 ".cold",
					       ".llvm",	      ".lto_priv",    ".clone",	 ".__uniq",
					       ".localalias", ".specialized", ".__part", ".abi0"};
	struct text bare = without_number(*name);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (bare.length > strlen(suffixes[i]) && text_take_suffix(&bare, suffixes[i])) {
			*name = bare;
			return true;
		}
	}
	return false;
}

struct text matching_name(struct text name, struct writer *scratch)
{
	uint64_t address;
	if (text_starts_with(name, "0x") && text_to_address(name, &address))
		return text_of(UNKNOWN_NAME);
	const char *offset = text_find(name, "+0x");
	if (offset && offset > name.at &&
	    text_to_address(text_between(offset + 1, text_end(name)), &address))
		name = text_between(name.at, offset);
	while (take_compiler_suffix(&name))
		;
	scratch->size = 0;
	write_spelling(scratch, name, 0);
	return writer_text(scratch);
}
