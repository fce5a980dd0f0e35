// Names in a profile are untrusted bytes. These keep them text wherever they go.
//
// All three spell a control character, or a byte that is not UTF-8, the same way: \xNN. So two
// different names stay different, and one name reads alike in every output. JSON alone has its
// own way to write control characters, and uses it.
#pragma once

#include "base/writer.h"

// For terminals and line-based formats.
void write_printable(struct writer *writer, struct text text);

// For XML and HTML, between tags or in a quoted attribute.
void write_markup(struct writer *writer, struct text text);

// With its quotes. Safe inside an HTML script element too.
void write_json_text(struct writer *writer, struct text text);

// How many characters write_printable writes.
size_t printable_width(struct text text);

// Like write_printable, but "..." replaces the middle of a text that is wider than WIDTH.
void write_printable_within(struct writer *writer, struct text text, size_t width);
