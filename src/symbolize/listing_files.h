// The symbol listings of one job, each read once however many modules use it.
#pragma once

#include "base/workers.h"
#include "symbolize/symbol_text.h"

struct listing_file {
	const char *path;
	const char *reference_symbol; // see symbol_listing_read
	bool is_read;
	struct background reader; // while this runs, the listing is its own
	struct symbol_listing listing;
};

// All zeros is an empty set.
struct listing_files {
	VEC(struct listing_file *) files;
};

// The file may not have been read yet. Both strings must outlive the set.
struct pm_error *listing_files_get(struct listing_files *set, const char *path,
				   const char *reference_symbol, struct listing_file **ret);

void listing_files_deinit(struct listing_files *set);

// For a file that the user named. It may be compressed, and must have symbols.
struct pm_error *listing_file_read(struct listing_file *file, const struct notes *notes);

// For one that was merely found: it stays empty if it cannot be read. Any thread may do this.
struct pm_error *listing_file_read_quietly(struct listing_file *file);

// Starts on that in the background, so that listing_file_read_quietly has less to wait for.
void listing_file_read_ahead(struct listing_file *file);
