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

extern const struct command flame_command;
extern const struct command top_command;
extern const struct command fold_command;
extern const struct command script_command;
extern const struct command export_command;
extern const struct command annotate_command;
extern const struct command diff_command;
extern const struct command doctor_command;
extern const struct command info_command;
extern const struct command events_command;
extern const struct command sample_command;
extern const struct command backtrace_command;
extern const struct command compat_command;

// Whether NAME, that of a link to the program, is a tool that `compat` stands in for.
bool compat_is_tool(const char *name);
