// The formats that can be written.
#pragma once

#include "model/output.h"

extern const struct output_format backtrace_output_format, backtrace_json_output_format;
extern const struct output_format doctor_output_format, doctor_json_output_format;
extern const struct output_format firefox_output_format, firefox_gzip_output_format;
extern const struct output_format folded_output_format;
extern const struct output_format perf_output_format;
extern const struct output_format pprof_output_format;
extern const struct output_format html_output_format;
extern const struct output_format svg_output_format;
extern const struct output_format script_output_format;
extern const struct output_format script_json_output_format;

// The format called NAME, or, if that is NULL, the one that PATH's suffix stands for.
struct pm_error *output_format_find(const char *name, const char *path,
				    const struct output_format **ret);

// In either case.
bool path_has_suffix(const char *path, const char *suffix);
