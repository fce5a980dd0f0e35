// Downloads by build id from the servers in $DEBUGINFOD_URLS.
//
// libdebuginfod is loaded only when asked for: with the HTTP and TLS libraries behind it, linking
// it would add more to every start than a short recording takes.
#pragma once

#include "base/error.h"
#include "model/module.h"

struct debuginfod;

enum download {
	DOWNLOAD_EXECUTABLE,
	DOWNLOAD_DEBUG_INFO,
};

struct pm_error *debuginfod_open(struct debuginfod **ret);
void debuginfod_close(struct debuginfod *debuginfod);

// Gives the path of the downloaded file, to be freed, or NULL if no server has it.
struct pm_error *debuginfod_download(struct debuginfod *debuginfod, enum download what,
				     const struct build_id *id, char **ret);
