#include "base/input.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/decoder.h"

enum {
	BUFFER_SIZE = 256 << 10,
	MOST_WRAPPERS = 2, // UTF-16 inside gzip
};

static struct input *input_create(const char *name, const struct notes *notes)
{
	struct input *input = calloc(1, sizeof(*input));
	if (!input)
		return NULL;
	*input = (struct input){.name = strdup(name), .notes = notes, .fd = -1};
	input->window.data = (const uint8_t *)"";
	if (input->name)
		return input;
	free(input);
	return NULL;
}

static void close_stream(struct input *input)
{
	close_descriptor(&input->fd);
	input->fd = -1;
	vec_free(&input->buffer);
	decoder_destroy(TAKE(input->decoder));
	input_close(TAKE(input->encoded));
}

void input_close(struct input *input)
{
	if (!input)
		return;
	close_stream(input);
	file_unmap(&input->file);
	free(input->name);
	free(input);
}

static struct pm_error *map_whole(struct input *input, int fd)
{
	TRY(file_map_descriptor(fd, input->name, &input->file));
	close_stream(input);
	input->is_mapped = input->ended = true;
	input_seek(input, 0);
	return NULL;
}

static struct pm_error *attach(struct input *input, int fd)
{
	struct stat status;
	input->fd = fd;
	if (fd < 0 || fstat(fd, &status) < 0)
		return error_system("%s", input->name);
	input->is_directory = input->ended = S_ISDIR(status.st_mode);
	// Files in /proc claim to be empty, and a shell may hand over one that is partly read.
	if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(fd, 0, SEEK_CUR) == 0) {
		// What cannot be mapped, for want of address space, can still be read.
		pm_error_free(map_whole(input, fd));
	}
	return NULL;
}

static struct pm_error *unwrap(struct input **input)
{
	for (int depth = 0; depth < MOST_WRAPPERS; depth++) {
		TRY(input_fill(*input, DECODER_STEP));
		enum encoding encoding = encoding_detect((*input)->window);
		if (encoding == ENCODING_PLAIN)
			break;
		struct input *decoded = input_create((*input)->name, (*input)->notes);
		TRY_ALLOC(decoded);
		decoded->encoded = *input;
		*input = decoded;
		TRY_ALLOC(decoded->decoder = decoder_create(encoding));
	}
	return NULL;
}

struct pm_error *input_open(const char *path, const struct notes *notes, struct input **ret)
{
	bool is_stdin = strcmp(path, "-") == 0;
	OWNED(input_close)
	struct input *input = input_create(is_stdin ? "standard input" : path, notes);
	TRY_ALLOC(input);
	TRY(attach(input, is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				   : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY)));
	TRY(unwrap(&input));
	*ret = TAKE(input);
	return NULL;
}

struct pm_error *input_open_regular(const char *path, const struct notes *notes, struct input **ret)
{
	OWNED(input_close) struct input *input = input_create(path, notes);
	TRY_ALLOC(input);
	TRY(attach(input, open_regular(path)));
	*ret = TAKE(input);
	return NULL;
}

static struct pm_error *read_more(struct input *input, uint8_t *to, size_t room, size_t *ret)
{
	ssize_t size;
	do
		size = read(input->fd, to, room);
	while (size < 0 && errno == EINTR);
	if (size < 0)
		return error_system("%s: cannot read at byte %" PRIu64, input->name,
				    input->offset + input->window.size);
	*ret = size;
	return NULL;
}

static struct pm_error *decode_more(struct input *input, uint8_t *to, size_t room, size_t *ret)
{
	struct input *encoded = input->encoded;
	for (size_t consumed = 1; consumed;) {
		TRY(input_fill(encoded, DECODER_STEP));
		struct cursor from = cursor_over(encoded->window, false);
		*ret = decoder_run(input->decoder, &from, to, room);
		consumed = from.at - encoded->window.data;
		input_advance(encoded, consumed);
		input_release(encoded);
		if (*ret)
			return NULL;
	}
	const char *damage = decoder_damage(input->decoder);
	if (damage || !decoder_is_at_boundary(input->decoder))
		note_warning(input->notes, "%s: cannot decode past byte %" PRIu64 ": %s",
			     input->name, encoded->offset, damage ? damage : "it is cut short");
	return NULL;
}

struct pm_error *input_refill(struct input *input, size_t wanted)
{
	byte_vec *buffer = &input->buffer;
	while (input->window.size < wanted && !input->ended) {
		if (buffer->capacity - buffer->count < BUFFER_SIZE / 4) {
			if (input->window.size)
				memmove(buffer->at, input->window.data, input->window.size);
			buffer->count = input->window.size;
			TRY_ALLOC(vec_reserve(buffer, buffer->count + BUFFER_SIZE));
			input->window.data = buffer->at;
		}
		size_t added = 0;
		TRY((input->decoder ? decode_more : read_more)(input, buffer->at + buffer->count,
							       buffer->capacity - buffer->count,
							       &added));
		buffer->count += added;
		input->window.size += added;
		input->ended = !added;
	}
	return NULL;
}

struct pm_error *input_skip(struct input *input, uint64_t size)
{
	while (size) {
		TRY(input_fill(input, 1));
		size_t step = MIN(size, input->window.size);
		if (!step)
			break;
		input_advance(input, step);
		size -= step;
	}
	return NULL;
}

struct pm_error *input_make_mapped(struct input *input)
{
	if (input->is_mapped)
		return NULL;
	assert(input->offset == 0);
	AUTO(close_descriptor) int fd = -1;
	TRY(file_create_scratch(&fd));
	do {
		if (!write_fully(fd, input->window.data, input->window.size))
			return error_system("%s: cannot copy it to a scratch file", input->name);
		input_advance(input, input->window.size);
		TRY(input_fill(input, 1));
	} while (input->window.size);
	return map_whole(input, fd);
}

void input_seek(struct input *input, uint64_t offset)
{
	assert(input->is_mapped);
	input->offset = input->released = MIN(offset, input->file.bytes.size);
	input->window = bytes_from(input->file.bytes, input->offset);
}

double input_progress(const struct input *input)
{
	if (input->encoded)
		return input_progress(input->encoded);
	return input->is_mapped ? percent(input->offset, input->file.bytes.size) / 100 : -1;
}
