// A disassembly and an OProfile report, split at the first NUL, through the Native Client tool.
#include "format/listing.h"
#include "compat/tools.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct text listing = {(const char *)data, size}, report = text_take_until(&listing, 0);
	AUTO(memory_file_close) struct memory_file first = memory_file_of(report.at, report.length);
	AUTO(memory_file_close)
	struct memory_file second = memory_file_of(listing.at, listing.length);
	AUTO(writer_deinit) struct writer out = {0};
	struct nacl_job job = {first.path, second.path, .filters = size % 2};
	pm_error_free(compat_nacl(&job, &(struct notes){0}, &out, &out));
	while (listing.length) {
		struct listing_line line = listing_line_parse(text_take_until(&listing, '\n'));
		if (line.kind == LISTING_ADDRESS)
			write_text(&out, listing_instruction(line.text));
	}
	return 0;
}
