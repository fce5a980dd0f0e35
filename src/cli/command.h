// What every command is, and the statuses that it ends with.
#pragma once

#include "base/macros.h"

enum status {
	STATUS_CONTINUE = -1, // not a status: the command line is good, so go on
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
	STATUS_GATE = 3,
};

// The groups of common options that a command's help lists. All are accepted everywhere.
enum option_group {
	OPTIONS_INPUT = 1,
	OPTIONS_NAMES = 2,
	OPTIONS_CHOICE = 4,
	OPTIONS_GENERAL = 8,
	OPTIONS_ALL = 15,
};

struct command {
	const char *name;
	const char *operands; // for the usage line: "[INPUT...]"
	const char *summary;  // a few words
	const char *examples; // lines, each indented by two blanks
	unsigned groups;
	// ARGV[0] is the command's name.
	int (*run)(int argc, char **argv);
};

extern const struct command flame_command, top_command, fold_command, script_command,
	export_command, info_command, events_command, sample_command, backtrace_command;
