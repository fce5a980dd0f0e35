// A stream of bytes from a file, a pipe or memory, with any gzip, zstd or UTF-16 around it undone.
//
// A plain file is mapped, so the window holds all that is left and nothing is copied. Otherwise
// the window is a buffer, and pointers into it last until the next input_fill.
#pragma once

#include "base/file.h"
#include "base/notes.h"
#include "base/vec.h"

struct input {
	char *name;	     // for messages: the path, or "standard input"
	struct bytes window; // the next bytes
	uint64_t offset;     // of the window, in the decoded stream
	bool ended;	     // nothing follows the window
	bool is_mapped;	     // file holds the whole stream
	bool is_directory;   // it has no bytes; name is its path
	struct mapped_file file;

	const struct notes *notes;
	int fd;
	byte_vec buffer;
	size_t released;
	struct input *encoded;
	struct decoder *decoder;
};

// PATH "-" is standard input. A damaged wrapper ends the stream early, with a warning to NOTES.
struct pm_error *input_open(const char *path, const struct notes *notes, struct input **ret);

// For a path that a recording names: only a regular file, and taken as it is.
struct pm_error *input_open_regular(const char *path, const struct notes *notes,
				    struct input **ret);

void input_close(struct input *input);
DEFINE_GUARD(input_close, struct input)

struct pm_error *input_refill(struct input *input, size_t wanted);

// Makes the window hold WANTED bytes, or all that is left. The buffer grows only as data arrives,
// so WANTED may come from the input itself.
static inline struct pm_error *input_fill(struct input *input, size_t wanted)
{
	return LIKELY(input->window.size >= wanted) ? NULL : input_refill(input, wanted);
}

// SIZE must be within the window.
static inline void input_advance(struct input *input, size_t size)
{
	input->window.data += size;
	input->window.size -= size;
	input->offset += size;
}

// Steps over SIZE bytes, or all that is left.
struct pm_error *input_skip(struct input *input, uint64_t size);

// Gives back the memory of what lies behind, once that is worth a system call.
static inline void input_release(struct input *input)
{
	if (UNLIKELY(input->is_mapped && input->offset - input->released > (2 << 20))) {
		file_release(&input->file, input->released, input->offset);
		input->released = input->offset;
	}
}

// For formats that need to seek: copies a stream, of which nothing is consumed yet, to a scratch
// file and maps that.
struct pm_error *input_make_mapped(struct input *input);

// Moves a mapped input to OFFSET, or to its end.
void input_seek(struct input *input, uint64_t offset);

// How much has been read, from 0 to 1, or -1 for a pipe.
double input_progress(const struct input *input);
