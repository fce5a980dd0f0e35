// What the fuzz targets share.
#pragma once

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// For code that wants a path.
struct memory_file {
	int fd;
	char path[32];
};

static inline struct memory_file memory_file_of(const void *data, size_t size)
{
	struct memory_file file = {memfd_create("input", MFD_CLOEXEC)};
	if (file.fd < 0 || !write_fully(file.fd, data, size))
		abort();
	snprintf(file.path, sizeof(file.path), "/dev/fd/%d", file.fd);
	return file;
}

static inline void memory_file_close(const struct memory_file *file)
{
	close(file->fd);
}
