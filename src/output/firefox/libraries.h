// Modules as the profiler knows them: libraries with ids, and addresses relative to their start.
#pragma once

#include "base/json.h"
#include "output/usage.h"

void library_write(struct json *json, const struct profile *profile, uint32_t id,
		   const struct module_usage *used);

// -1 if LOCATION has no address that the profiler could use.
int64_t library_address(const struct workspace *workspace, const struct usage *usage,
			struct location location);
