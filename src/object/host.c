#include "object/host.h"

#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "object/elf_file.h"

// Files in procfs and sysfs cannot be mapped.
static struct bytes read_head(const char *path, uint8_t *buffer, size_t room)
{
	AUTO(close_descriptor) int fd = open_regular(path);
	ssize_t size = fd < 0 ? 0 : read(fd, buffer, room);
	return (struct bytes){buffer, MAX(size, 0)};
}

struct build_id host_build_id(const char *notes_path)
{
	uint8_t buffer[4096];
	return build_id_in_notes(read_head(notes_path, buffer, sizeof(buffer)), false);
}

bool host_has_release(const char *release)
{
	struct utsname host;
	return release && uname(&host) == 0 && strcmp(host.release, release) == 0;
}

struct bytes host_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!header)
		return (struct bytes){0};
	// The section headers come last.
	return (struct bytes){(const uint8_t *)header,
			      header->e_shoff + (size_t)header->e_shnum * header->e_shentsize};
}

int32_t host_inner_pid(int32_t pid)
{
	char path[32];
	uint8_t buffer[4096];
	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	struct bytes status = read_head(path, buffer, sizeof(buffer));
	for (struct text rest = {(const char *)status.data, status.size}; rest.length;) {
		struct text line = text_take_until(&rest, '\n');
		uint64_t inner;
		if (text_take_prefix(&line, "NStgid:") &&
		    text_to_decimal(text_take_last_word(&line), &inner))
			return (int32_t)inner;
	}
	return pid;
}
