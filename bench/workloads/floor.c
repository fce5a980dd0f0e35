// The least that any tool must do with a `perf record -g -c N` file: walk it, and hash each call
// chain into a table. Prints the number of distinct chains. It trusts its input.
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
	SLOTS = 1 << 20,
	RECORD_SAMPLE = 9,
	SAMPLE_PERIOD = 1 << 8,
};

int main(int argc, char **argv)
{
	static uint64_t table[SLOTS];
	struct stat status;
	int file = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	if (file < 0 || fstat(file, &status))
		return 1;
	const uint64_t *words = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
	if (words == MAP_FAILED)
		return 1;

	uint64_t sample_type = words[words[3] / 8 + 3];
	size_t chain_at = sample_type & SAMPLE_PERIOD ? 5 : 4; // after header, ip, tid and time
	size_t distinct = 0;
	const uint64_t *end = words + (words[5] + words[6]) / 8;
	for (const uint64_t *record = words + words[5] / 8; record < end; record += *record >> 51) {
		if ((uint32_t)*record != RECORD_SAMPLE)
			continue;
		uint64_t hash = XXH3_64bits(record + chain_at + 1, 8 * record[chain_at]) | 1;
		size_t slot = (hash >> 1) % SLOTS;
		while (table[slot] && table[slot] != hash)
			slot = (slot + 1) % SLOTS;
		if (!table[slot] && ++distinct == SLOTS)
			return 1;
		table[slot] = hash;
	}
	printf("%zu\n", distinct);
	return 0;
}
