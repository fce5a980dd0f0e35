#include "object/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#define LIBRARY "libdebuginfod.so.1"

typedef int find_function(void *client, const unsigned char *id, int size, char **path);

struct debuginfod {
	void *client;
	void (*end)(void *client);
	find_function *find_executable, *find_debug_info;
};

struct pm_error *debuginfod_open(struct debuginfod **ret)
{
	// Never unloaded: the libraries behind it leave handlers that run at exit.
	void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_NODELETE);
	if (!library)
		return error_new(PM_ERROR_UNSUPPORTED, "--debuginfod needs " LIBRARY ": %s",
				 dlerror());
	void *(*begin)(void) = dlsym(library, "debuginfod_begin");
	struct debuginfod loaded = {
		.end = dlsym(library, "debuginfod_end"),
		.find_executable = dlsym(library, "debuginfod_find_executable"),
		.find_debug_info = dlsym(library, "debuginfod_find_debuginfo"),
	};
	dlclose(library);
	if (!begin || !loaded.end || !loaded.find_executable || !loaded.find_debug_info)
		return error_new(PM_ERROR_UNSUPPORTED, LIBRARY " lacks a function that is needed");
	AUTO_FREE struct debuginfod *debuginfod = malloc(sizeof(*debuginfod));
	TRY_ALLOC(debuginfod);
	*debuginfod = loaded;
	debuginfod->client = begin();
	TRY_ALLOC(debuginfod->client);
	*ret = TAKE(debuginfod);
	return NULL;
}

void debuginfod_close(struct debuginfod *debuginfod)
{
	if (debuginfod)
		debuginfod->end(debuginfod->client);
	free(debuginfod);
}

struct pm_error *debuginfod_download(struct debuginfod *debuginfod, enum download what,
				     const struct build_id *id, char **ret)
{
	find_function *find = what == DOWNLOAD_EXECUTABLE ? debuginfod->find_executable
							  : debuginfod->find_debug_info;
	char *path = NULL;
	int fd = find(debuginfod->client, id->bytes, id->size, &path);
	if (fd >= 0)
		close(fd);
	*ret = fd >= 0 ? path : NULL;
	return fd == -ENOMEM ? error_no_memory() : NULL;
}
