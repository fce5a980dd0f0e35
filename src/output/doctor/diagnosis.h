// What `doctor` has to say about a profile: its health, and a finding for each cause of harm.
#pragma once

#include "base/writer.h"
#include "output/doctor/copy_size.h"
#include "output/health.h"

struct finding {
	const char *cause;  // as in JSON
	const char *advice; // lines, with the names in them made printable; NULL if it is minor
	uint64_t samples;
	const struct blame *blames; // the modules at fault, worst first
	size_t blame_count;
};

struct diagnosis {
	const struct summary *summary;
	struct health health;
	struct copy_advice copy;
	uint64_t frames, named_frames;
	VEC(struct finding) findings; // costliest first
	VEC(struct finding) minor;    // causes as rare as in any healthy recording
	struct arena storage;
};

struct pm_error *diagnosis_make(struct diagnosis *diagnosis, const struct summary *summary,
				struct copy_gauge *gauge);
void diagnosis_deinit(struct diagnosis *diagnosis);

// Writes what went wrong in FINDING, whose cause is CAUSE, and how to mend it.
struct pm_error *advice_write(struct writer *out, const struct diagnosis *diagnosis, unsigned cause,
			      const struct finding *finding);
