// A small JIT: `jit COUNT` makes that many functions, logs them in jit-PID.dump, and runs each.
// Its code heap is small, so an address holds many functions in turn.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
	HEAP_SLOTS = 2000,
	SLOT_SIZE = 128,
	ROUNDS = 30000,
};

typedef unsigned function(unsigned rounds);

struct header {
	uint32_t magic, version, size, machine, padding, pid;
	uint64_t time, flags;
};

struct load {
	uint32_t kind, size;
	uint64_t time;
	uint32_t pid, tid;
	uint64_t mapping, address, code_size, number;
	char name[32];
};

// It refers to nothing outside itself, so a copy runs anywhere.
extern const char __start_pattern[], __stop_pattern[];
__attribute__((section("pattern"), used)) static unsigned spin(unsigned rounds)
{
	unsigned value = rounds;
	while (rounds--)
		value = value * value + 1;
	return value;
}

static uint64_t now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ull + time.tv_nsec;
}

static function *compile(FILE *dump, char *code, unsigned number)
{
	size_t size = __stop_pattern - __start_pattern;
	uintptr_t at = (uintptr_t)code;
	struct load load = {0,	   sizeof(load) + size, now(), getpid(), getpid(), at, at, size,
			    number};
	snprintf(load.name, sizeof(load.name), "compiled_%022u", number);
	memcpy(code, __start_pattern, size);
	__builtin___clear_cache(code, code + size);
	fwrite(&load, sizeof(load), 1, dump);
	fwrite(code, size, 1, dump);
	return (function *)code;
}

int main(int argc, char **argv)
{
	char path[32];
	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	FILE *dump = argc == 2 ? fopen(path, "w+") : NULL;
	char *heap = mmap(NULL, HEAP_SLOTS * SLOT_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	// The mapping is how a recording learns of the file.
	if (!dump || heap == MAP_FAILED ||
	    mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		return 1;
	struct header header = {0x4a695444, 1, sizeof(header), .pid = getpid(), .time = now()};
	fwrite(&header, sizeof(header), 1, dump);
	for (unsigned i = 0, count = atoi(argv[1]); i < count; i++)
		compile(dump, heap + i % HEAP_SLOTS * SLOT_SIZE, i)(ROUNDS);
	return fclose(dump) != 0;
}
