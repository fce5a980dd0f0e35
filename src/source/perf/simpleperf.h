// The symbols that Android's simpleperf stores in its recordings.
#pragma once

#include "model/workspace.h"
#include "source/perf/record.h"

enum carried_kind {
	CARRIED_KERNEL = 0,
	CARRIED_KERNEL_MODULE = 1,
	CARRIED_ELF = 2,
	CARRIED_DEX = 3,
	CARRIED_SYMBOL_MAP = 4,
};

struct carried_file {
	enum carried_kind kind;
	uint64_t lowest_address;
	uint64_t lowest_offset; // its file offset, or UINT64_MAX where it is that of the mapping
	struct bytes symbols;
	bool is_protobuf;
};

struct carried_symbols {
	VEC(struct carried_file) files;
	struct string_table paths; // with the ids of files
	char *kallsyms;
};

// Lists the files of META's feature sections. Their symbols are read when a mapping needs them.
struct pm_error *carried_symbols_index(struct carried_symbols *carried,
				       const struct perf_metadata *meta);

struct pm_error *carried_symbols_keep_kallsyms(struct carried_symbols *carried, struct bytes body);

// NULL if the recording has no symbols for PATH.
const struct carried_file *carried_symbols_find(const struct carried_symbols *carried,
						struct text path);

// Gives FILE's symbols to the symbolizer, each moved by SHIFT.
struct pm_error *carried_file_supply(const struct carried_file *file, uint64_t shift,
				     struct workspace *workspace, uint32_t module);

// The same for the kallsyms text, if there is any.
struct pm_error *carried_kallsyms_supply(const struct carried_symbols *carried,
					 struct workspace *workspace, uint32_t module);

void carried_symbols_deinit(struct carried_symbols *carried);
