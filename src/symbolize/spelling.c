#include "symbolize/spelling.h"

#include <ctype.h>

#include "symbolize/demangle.h"

struct text symbol_without_version(struct text symbol)
{
	size_t start = symbol.length;
	while (start && (isalnum((unsigned char)symbol.at[start - 1]) ||
			 symbol.at[start - 1] == '_' || symbol.at[start - 1] == '.'))
		start--;
	struct text name = {symbol.at, start};
	bool is_version =
		start < symbol.length &&
		(text_take_suffix(&name, "@@") ||
		 (isupper((unsigned char)symbol.at[start]) && text_take_suffix(&name, "@")));
	return is_version && name.length ? name : symbol;
}

// The length of the suffix that REST starts with, if it is one that does not make another
// function: a cold part, or a static function that was renamed for link-time optimisation.
static size_t incidental_suffix(struct text rest)
{
	struct text after = rest;
	if (!text_take_prefix(&after, ".cold") && !text_take_prefix(&after, ".llvm") &&
	    !text_take_prefix(&after, ".lto_priv"))
		return 0;
	if (after.length > 1 && after.at[0] == '.' && is_digit(after.at[1])) {
		do
			after = text_after(after, 1);
		while (after.length && is_digit(after.at[0]));
	}
	return !after.length || after.at[0] == '.' ? rest.length - after.length : 0;
}

static void write_without_incidentals(struct writer *out, struct text name)
{
	size_t written = 0;
	for (size_t i = 1; i < name.length; i++) {
		size_t length = name.at[i] == '.' ? incidental_suffix(text_after(name, i)) : 0;
		if (!length)
			continue;
		write_bytes(out, name.at + written, i - written);
		written = i + length;
		i = written - 1;
	}
	write_text(out, text_after(name, written));
}

static bool is_cold_part(struct text name)
{
	return text_ends_with(name, ".cold") || text_find(name, ".cold.") ||
	       text_find(name, "[clone .cold");
}

static struct text before(struct text name, const char *marker)
{
	const char *found = text_find(name, marker);
	return found && found != name.at ? text_between(name.at, found) : name;
}

// Says whether NAME is a C++ or Rust name, mangled or not. Those lose all their suffixes.
static bool write_short_name(struct writer *out, struct text name)
{
	struct text bare = before(before(name, " [clone ."), ".llvm.");
	if (write_demangled(out, bare))
		return true;
	struct text shortened = shorten_demangled(bare);
	if (shortened.length == bare.length)
		return false;
	write_text(out, shortened);
	return true;
}

void write_spelling(struct writer *out, struct text symbol, unsigned flags)
{
	if (flags & SPELL_VERBATIM) {
		if ((flags & SPELL_MANGLED) || !write_demangled(out, symbol))
			write_text(out, symbol);
		return;
	}
	bool is_stub = text_take_suffix(&symbol, "@plt");
	symbol = symbol_without_version(symbol);
	if (!(flags & SPELL_MANGLED) && write_short_name(out, symbol))
		write_string(out, (flags & SPELL_SYMBOL) && is_cold_part(symbol) ? ".cold" : "");
	else if (flags & SPELL_SYMBOL)
		write_text(out, symbol);
	else
		write_without_incidentals(out, symbol);
	if (is_stub)
		write_string(out, "@plt");
}
