// Files: mapping them safely, and scratch space.
#pragma once

#include "base/cursor.h"
#include "base/error.h"

struct mapped_file {
	struct bytes bytes;
	uint64_t device, inode;
	int64_t modified; // seconds since 1970
};

// Opens PATH only if it is a regular file, and gives -1 and errno otherwise (ENODEV for a FIFO or
// device). Paths come from recordings, and merely opening such a file can block or act.
int open_regular(const char *path);

// NAME is for messages. FD stays the caller's.
struct pm_error *file_map_descriptor(int fd, const char *name, struct mapped_file *ret);
struct pm_error *file_map(const char *path, struct mapped_file *ret);

// Gives back the memory of a part that has been read. The bytes stay readable.
void file_release(const struct mapped_file *file, size_t start, size_t end);

void file_unmap(struct mapped_file *file);

// An empty file in $TMPDIR that has no name and vanishes when closed.
struct pm_error *file_create_scratch(int *ret);

// Gives false and errno if not all could be written.
bool write_fully(int fd, const void *data, size_t size);

// A guard for a descriptor that may be -1.
void close_descriptor(const int *fd);
