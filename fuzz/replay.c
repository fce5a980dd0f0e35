// Runs a fuzz target once on each file named, for builds without libFuzzer.
#include "fuzz.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		AUTO(file_unmap) struct mapped_file file = {0};
		OWNED(pm_error_free) struct pm_error *error = file_map(argv[i], &file);
		// A copy of the exact size lets ASan see a read past the end.
		AUTO_FREE uint8_t *copy = malloc(file.bytes.size ?: 1);
		if (error || !copy)
			return 1;
		if (file.bytes.size)
			memcpy(copy, file.bytes.data, file.bytes.size);
		puts(argv[i]);
		fflush(stdout);
		LLVMFuzzerTestOneInput(copy, file.bytes.size);
	}
	return 0;
}
