#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int open_regular(const char *path)
{
	struct stat status;
	if (stat(path, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode)) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
		return -1;
	}
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

struct pm_error *file_map_descriptor(int fd, const char *name, struct mapped_file *ret)
{
	struct stat status;
	if (fstat(fd, &status) < 0)
		return error_system("%s", name);
	const void *data = "";
	if (status.st_size > 0)
		data = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data == MAP_FAILED)
		return error_system("%s: cannot map %lld bytes", name, (long long)status.st_size);
	*ret = (struct mapped_file){
		{data, status.st_size}, status.st_dev, status.st_ino, status.st_mtime};
	return NULL;
}

struct pm_error *file_map(const char *path, struct mapped_file *ret)
{
	AUTO(close_descriptor) int fd = open_regular(path);
	if (fd < 0 && errno == ENODEV)
		return error_new(PM_ERROR_BAD_DATA, "%s: not a regular file", path);
	return fd < 0 ? error_system("%s", path) : file_map_descriptor(fd, path, ret);
}

void file_release(const struct mapped_file *file, size_t start, size_t end)
{
	size_t page_mask = ~(size_t)(getpagesize() - 1);
	start &= page_mask;
	end = MIN(end, file->bytes.size) & page_mask;
	if (start < end)
		madvise((void *)(file->bytes.data + start), end - start, MADV_DONTNEED);
}

void file_unmap(struct mapped_file *file)
{
	if (file->bytes.size)
		munmap((void *)file->bytes.data, file->bytes.size);
	*file = (struct mapped_file){0};
}

struct pm_error *file_create_scratch(int *ret)
{
	const char *directory = secure_getenv("TMPDIR");
	if (!directory || !*directory)
		directory = P_tmpdir;
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "%s/profmill-XXXXXX", directory);
	*ret = mkostemp(path, O_CLOEXEC);
	if (*ret < 0)
		return error_system("cannot create a scratch file in %s", directory);
	unlink(path);
	return NULL;
}

bool write_fully(int fd, const void *data, size_t size)
{
	for (const char *at = data; size;) {
		ssize_t written = write(fd, at, size);
		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return false;
		at += written;
		size -= written;
	}
	return true;
}

void close_descriptor(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}
