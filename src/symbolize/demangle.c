#include "symbolize/demangle.h"

#include <ctype.h>
#include <libiberty/demangle.h>
#include <setjmp.h>

#include "base/bounds.h"

enum {
	LONGEST_MANGLED = 16 << 10,
	RUST_HASH_DIGITS = 16,
};

typedef int demangler(const char *name, int options, demangle_callbackref callback, void *sink);

struct sink {
	struct writer *out;
	size_t start;
	jmp_buf too_long;
};

static void append(const char *piece, size_t length, void *context)
{
	struct sink *sink = context;
	// Back references let a short name grow exponentially, and a callback cannot say stop.
	if (sink->out->failure || sink->out->size - sink->start + length > LIMIT_NAME_BYTES)
		longjmp(sink->too_long, 1);
	write_bytes(sink->out, piece, length);
}

static bool run(demangler *demangle, const char *name, int options, struct writer *out)
{
	struct sink sink = {out, out->size};
	if (!setjmp(sink.too_long) && demangle(name, options, append, &sink))
		return true;
	if (!out->failure)
		out->size = sink.start;
	return false;
}

// libiberty counts through every lifetime of a Rust binder, even where it prints none of them.
static bool has_huge_binder(const char *name)
{
	for (const char *at = strchr(name + 1, 'G'); at; at = strchr(at + 1, 'G')) {
		if (at[-1] != 'F' && at[-1] != 'D')
			continue;
		size_t digits = 0;
		while (isalnum((unsigned char)at[1 + digits]))
			digits++;
		if (digits > 3 && at[1 + digits] == '_')
			return true;
	}
	return false;
}

// Gives an empty text if NAME does not end in a C++ argument list.
static struct text before_arguments(struct text name)
{
	while (text_take_suffix(&name, " const") || text_take_suffix(&name, " volatile") ||
	       text_take_suffix(&name, " &") || text_take_suffix(&name, " &&"))
		;
	if (!text_ends_with(name, ")"))
		return (struct text){0};
	size_t depth = 0;
	do {
		char last = name.at[--name.length];
		depth += (last == ')') - (last == '(');
	} while (depth && name.length);
	bool is_other = text_ends_with(name, " ") || text_ends_with(name, "::") ||
			text_ends_with(name, "::operator") || text_is(name, "operator");
	return is_other ? (struct text){0} : name;
}

static bool write_cpp(struct writer *out, const char *name, int options)
{
	size_t start = out->size;
	if (!run(cplus_demangle_v3_callback, name, options, out) || out->size == start)
		return false;
	// A thunk is named after its target, whose arguments libiberty leaves in.
	struct text head = before_arguments(text_between(out->data + start, out->data + out->size));
	if (head.length && !options && (name[2] == 'T' || name[2] == 'G'))
		out->size = start + head.length;
	return true;
}

static bool write_with_options(struct writer *out, struct text name, int options)
{
	bool is_rust_v0 = text_starts_with(name, "_R");
	if (name.length >= LONGEST_MANGLED || !(is_rust_v0 || text_starts_with(name, "_Z")))
		return false;
	char terminated[LONGEST_MANGLED];
	*(char *)mempcpy(terminated, name.at, name.length) = 0;
	if (is_rust_v0)
		return !has_huge_binder(terminated) &&
		       run(rust_demangle_callback, terminated, options, out);
	// Rust's older names are valid C++ names too, so Rust goes first.
	return run(rust_demangle_callback, terminated, options, out) ||
	       write_cpp(out, terminated, options);
}

bool write_demangled(struct writer *out, struct text name)
{
	return write_with_options(out, name, DMGL_NO_OPTS);
}

bool write_demangled_in_full(struct writer *out, struct text name)
{
	const char *version = memchr(name.at, '@', name.length) ?: text_end(name);
	if (!write_with_options(out, text_between(name.at, version),
				DMGL_PARAMS | DMGL_ANSI | DMGL_VERBOSE))
		return false;
	write_text(out, text_between(version, text_end(name)));
	return true;
}

static struct text without_rust_hash(struct text name)
{
	size_t length = strlen("::h") + RUST_HASH_DIGITS;
	if (name.length <= length)
		return name;
	struct text hash = text_after(name, name.length - length);
	uint64_t value;
	if (text_take_prefix(&hash, "::h") && text_to_hex(hash, &value))
		name.length -= length;
	return name;
}

static bool starts_operator(struct text name, size_t at)
{
	struct text rest = text_after(name, at);
	return (!at || name.at[at - 1] == ':' || name.at[at - 1] == ' ') &&
	       text_take_prefix(&rest, "operator") && rest.length &&
	       !isalnum((unsigned char)rest.at[0]) && rest.at[0] != '_';
}

// Where the name starts, past any return type. SIZE_MAX if its punctuation is not that of C++.
static size_t name_start(struct text name)
{
	size_t start = 0;
	int brackets = 0, angles = 0;
	for (size_t i = 0; i < name.length; i++) {
		char c = name.at[i];
		brackets += (c == '(' || c == '{' || c == '[') - (c == ')' || c == '}' || c == ']');
		angles += brackets ? 0 : (c == '<') - (c == '>');
		if (brackets || angles)
			continue;
		if (c == '.' || c == '/')
			return SIZE_MAX;
		if (starts_operator(name, i))
			break;
		if (c == ' ' && !text_starts_with(text_after(name, i), " const::"))
			start = i + 1;
	}
	return start;
}

struct text shorten_demangled(struct text name)
{
	struct text head = before_arguments(name);
	size_t start = head.length ? name_start(head) : SIZE_MAX;
	if (start == SIZE_MAX)
		return without_rust_hash(name);
	// Only a template's name includes its return type.
	return text_ends_with(head, ">") ? text_after(head, start) : head;
}
