#include "base/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum {
	GZIP_LEVEL = 1
};

static struct pm_error *name_temporary(struct destination *destination)
{
	char *name;
	TRY_ALLOC(asprintf(&name, "%s.%d-%d.tmp", destination->path, getpid(), destination->fd) >
		  0);
	destination->temporary = name;
	return NULL;
}

static struct pm_error *create_unnamed(struct destination *destination)
{
	const char *slash = strrchr(destination->path, '/');
	AUTO_FREE char *directory =
		slash ? strndup(destination->path, slash + 1 - destination->path) : strdup(".");
	TRY_ALLOC(directory);
	// An unnamed file can get a name only through /proc.
	if (access("/proc/self/fd", X_OK) == 0)
		destination->fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
	if (destination->fd >= 0)
		return NULL;
	TRY(name_temporary(destination));
	destination->fd =
		open(destination->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (destination->fd >= 0)
		return NULL;
	struct pm_error *error = error_system("cannot write %s", destination->name);
	free(TAKE(destination->temporary));
	return error;
}

static bool is_standard_output(const struct stat *status)
{
	struct stat ours;
	return fstat(STDOUT_FILENO, &ours) == 0 && ours.st_dev == status->st_dev &&
	       ours.st_ino == status->st_ino;
}

static struct pm_error *open_path(struct destination *destination, const char *path, bool in_place)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;
	if (strcmp(path, "-") == 0 || (exists && is_standard_output(&status))) {
		destination->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (in_place || (exists && !S_ISREG(status.st_mode))) {
		destination->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	} else {
		// Write through a symbolic link instead of replacing it.
		TRY_ALLOC(destination->path = exists ? realpath(path, NULL) : strdup(path));
		TRY(create_unnamed(destination));
		if (exists)
			fchmod(destination->fd, status.st_mode & 0777);
	}
	return destination->fd < 0 ? error_system("cannot write %s", destination->name) : NULL;
}

struct pm_error *destination_open(const char *path, unsigned flags, struct destination **ret)
{
	OWNED(destination_close) struct destination *destination = calloc(1, sizeof(*destination));
	TRY_ALLOC(destination);
	destination->fd = -1;
	TRY_ALLOC(destination->name = strdup(strcmp(path, "-") ? path : "standard output"));
	TRY(open_path(destination, path, flags & DESTINATION_IN_PLACE));
	destination->gzip = flags & DESTINATION_GZIP;
	destination->writer.to_descriptor = !destination->gzip;
	destination->writer.fd = destination->fd;
	*ret = TAKE(destination);
	return NULL;
}

DEFINE_GUARD(libdeflate_free_compressor, struct libdeflate_compressor)

// One member, because browsers refuse a gzip file that has several.
static struct pm_error *write_compressed(struct destination *destination)
{
	struct text plain = writer_text(&destination->writer);
	OWNED(libdeflate_free_compressor)
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
	TRY_ALLOC(compressor && !destination->writer.failure);
	size_t room = libdeflate_gzip_compress_bound(compressor, plain.length);
	AUTO_FREE void *packed = malloc(room);
	TRY_ALLOC(packed);
	size_t size = libdeflate_gzip_compress(compressor, plain.at, plain.length, packed, room);
	if (!write_fully(destination->fd, packed, size))
		return error_system("cannot write %s", destination->name);
	writer_deinit(&destination->writer);
	destination->gzip = false;
	return NULL;
}

struct pm_error *destination_settle(struct destination *destination)
{
	TRY(writer_check(&destination->writer, destination->name));
	return destination->gzip ? write_compressed(destination) : NULL;
}

struct pm_error *destination_publish(struct destination *destination)
{
	TRY(destination_settle(destination));
	if (!destination->path)
		return NULL;
	if (!destination->temporary) {
		char self[64];
		snprintf(self, sizeof(self), "/proc/self/fd/%d", destination->fd);
		TRY(name_temporary(destination));
		// A link cannot replace a file, so it takes two steps.
		if (linkat(AT_FDCWD, self, AT_FDCWD, destination->temporary, AT_SYMLINK_FOLLOW)) {
			struct pm_error *error = error_system("cannot write %s", destination->name);
			free(TAKE(destination->temporary));
			return error;
		}
	}
	if (rename(destination->temporary, destination->path) < 0)
		return error_system("cannot write %s", destination->name);
	free(TAKE(destination->temporary));
	return NULL;
}

void destination_close(struct destination *destination)
{
	if (!destination)
		return;
	if (destination->temporary)
		unlink(destination->temporary);
	close_descriptor(&destination->fd);
	writer_deinit(&destination->writer);
	free(destination->temporary);
	free(destination->path);
	free(destination->name);
	free(destination);
}

bool paths_name_one_file(const char *a, const char *b)
{
	struct stat first, second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
	       first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}
