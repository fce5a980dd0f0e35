// `info` and `events`: what a job's one input holds, whatever its format.
#pragma once

#include "pipeline/job.h"

struct pm_error *job_write_info(struct job *job, bool header_only, struct fields *fields);

// The filters apply to samples. Other records are always shown.
struct pm_error *job_write_events(struct job *job, struct fields *fields);
