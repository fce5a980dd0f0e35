// What the running system can contribute to a recording that was made on it.
#pragma once

#include "base/cursor.h"
#include "model/module.h"

// The build id in a notes file of sysfs, or an empty one.
struct build_id host_build_id(const char *notes_path);

// Whether RELEASE, which may be NULL, is the running kernel's.
bool host_has_release(const char *release);

// This process's vDSO, or no data.
struct bytes host_vdso(void);

// The id that a running process has inside its own container, or PID if that is not known.
int32_t host_inner_pid(int32_t pid);
