// Where an output goes. A file appears whole or not at all: it is written without a name, so that
// even a killed process leaves nothing behind, and gets its name at the end.
#pragma once

#include "base/writer.h"

struct destination {
	struct writer writer;
	char *name;	 // for messages
	char *path;	 // NULL when writing straight to standard output, a pipe or a device
	char *temporary; // the file's interim name, if it has one
	int fd;
	bool gzip;
};

enum destination_flags {
	DESTINATION_GZIP = 1,	  // gathers all in memory, then writes one gzip member
	DESTINATION_IN_PLACE = 2, // the file has its name from the start
};

// PATH "-" is standard output.
struct pm_error *destination_open(const char *path, unsigned flags, struct destination **ret);

// Writes all that is pending. Settle every output of a job before publishing the first.
struct pm_error *destination_settle(struct destination *destination);
struct pm_error *destination_publish(struct destination *destination);

// Discards a file that was not published.
void destination_close(struct destination *destination);
DEFINE_GUARD(destination_close, struct destination)

bool paths_name_one_file(const char *a, const char *b);
