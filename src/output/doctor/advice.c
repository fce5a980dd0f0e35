// The wording of each finding: what happened, where, and the fix.
#include "base/escape.h"
#include "object/store.h"
#include "output/amount.h"
#include "output/doctor/diagnosis.h"
#include "symbolize/symbolizer.h"

enum {
	MOST_MODULES_NAMED = 5
};

// What is said about each module at fault.
enum detail {
	DETAIL_NONE,
	DETAIL_FUNCTION, // where its first walk ended
	DETAIL_SEARCH,	 // its build id, and where we looked
	DETAIL_NAMES,	 // the same for its symbols, with a fix of its own
};

#define FIND_IT \
	"Fix: pass the recorded build with --elf FILE, --debug-dir DIR or --symfs ROOT, or fetch " \
	"it with --debuginfod."

static const struct wording {
	const char *problem, *fix;
	enum detail detail;
} wordings[CAUSE_COUNT] = {
	[END_NO_CALL_GRAPH] = {"Only the sampled address was recorded, so there are no callers.",
			       "Fix: record with perf record --call-graph dwarf (or -g, for code "
			       "with frame pointers), or with profmill sample --unwind dwarf."},
	[END_CUT] = {"The input marks these stacks as cut short, and does not say why.",
		     "Fix: run doctor on the recording that this input was made from."},
	[END_COPY_TOO_SMALL] = {"The stack was deeper than the part of it that was copied."},
	[END_DEPTH_LIMIT] = {"These stacks are as deep as the recorder would go.",
			     "Fix: sysctl kernel.perf_event_max_stack=1024, and record again."},
	[END_NO_UNWIND_INFO] = {"The walk ended in code that has neither unwind tables nor a "
				"frame pointer:",
				"Fix: compile with -fasynchronous-unwind-tables or "
				"-fno-omit-frame-pointer; give assembly .cfi_ directives; run Java "
				"with -XX:+PreserveFramePointer.",
				DETAIL_FUNCTION},
	[END_MISSING_BINARY] = {"Code ran in files that were not found:", FIND_IT, DETAIL_SEARCH},
	[END_BUILD_ID_MISMATCH] = {"Only other builds of these files were found, and their names "
				   "would be wrong:",
				   FIND_IT, DETAIL_SEARCH},
	[END_UNMAPPED] = {"Addresses lie outside all that the recording says was mapped. Most "
			  "often a walk by frame pointers has gone astray.",
			  "Fix: record with --call-graph dwarf, or compile with "
			  "-fno-omit-frame-pointer. If records were lost, mend that first."},
	[END_BAD_FRAME] =
		{"The unwind rules led nowhere, as after a switch of stacks or with wrong "
		 ".cfi_ directives:",
		 "Fix: correct the function's CFI, or compile with "
		 "-fno-omit-frame-pointer and record with -g.",
		 DETAIL_FUNCTION},
	[END_NO_USER_STACK] = {"The kernel's frames came without the program's, as happens while a "
			       "process starts or exits.",
			       "Fix: none; to leave the kernel out, record with --all-user."},
	[CAUSE_NO_FRAME_POINTERS] =
		{"perf record -g follows frame pointers, and this code keeps "
		 "none:",
		 "Fix: compile with -fno-omit-frame-pointer (Rust: -C "
		 "force-frame-pointers=yes), or record with --call-graph dwarf.",
		 DETAIL_FUNCTION},
	[CAUSE_NO_SYMBOLS] = {"No symbol covers the addresses of some frames:", NULL, DETAIL_NAMES},
};

static void write_copy_fix(struct writer *out, const struct diagnosis *diagnosis)
{
	const struct copy_advice *copy = &diagnosis->copy;
	uint32_t recorded = diagnosis->summary->workspace->profile.origin.stack_copy_size;
	if (recorded)
		write_format(out, " perf copied %u bytes.", recorded);
	if (recorded < copy->size)
		write_format(out, "\nFix: record with --call-graph dwarf,%u%s.", copy->size,
			     copy->is_guess ? ", the most that perf can copy" : "");
	if (recorded < copy->size && copy->too_deep)
		write_format(out, " %s samples need more than perf can copy.",
			     amount_grouped(copy->too_deep).text);
	if (recorded >= copy->size || copy->too_deep)
		write_string(out, "\nFix for any depth: compile with -fno-omit-frame-pointer, and "
				  "record with -g.");
	if (copy->stopped_early > diagnosis->health.of_cause[END_COPY_TOO_SMALL] / 4)
		write_format(
			out,
			"\nFor %s samples the kernel stopped copying at a page that the program "
			"had never touched. "
			"No size helps there: clear large local arrays, or use frame pointers.",
			amount_grouped(copy->stopped_early).text);
	if (!diagnosis->health.repaired)
		write_string(out, "\n--repair may complete these stacks from other samples.");
}

static void write_line(struct writer *out, const char *prefix, const char *name)
{
	write_format(out, "\n    %s", prefix);
	write_printable(out, text_of(name));
}

static void write_search(struct writer *out, const struct module *module,
			 const struct object *object)
{
	char id[BUILD_ID_TEXT_SIZE];
	if (module->build_id.size)
		write_line(out, "build id ", build_id_format(&module->build_id, id));
	if (object->rejection)
		write_line(out, "", object->rejection);
	vec_each(path, &object->looked_in)
		write_line(out, "looked for ", *path);
}

static const char *fix_for_names(const struct module *module, enum names_outcome outcome)
{
	if (module->kind == MODULE_JIT)
		return "Fix: have the runtime list its code: node --perf-basic-prof, java "
		       "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit, python -X perf.";
	if (outcome == NAMES_HIDDEN)
		return "Fix: the kernel hides its addresses; sysctl kernel.kptr_restrict=0, or run "
		       "as root.";
	if (module->is_kernel)
		return "Fix: pass that kernel's /proc/kallsyms with --symbols, or its vmlinux with "
		       "--elf.";
	if (module->kind == MODULE_NONE || module->kind == MODULE_SUPPLIED)
		return "Fix: the input does not name them; pass --elf or --symbols if it has "
		       "addresses.";
	if (outcome == NAMES_READ)
		return "Fix: they lie between its symbols; give assembly .type and .size "
		       "directives.";
	return "Fix: it is stripped; install its -dbg or -dbgsym package, or use --debug-dir DIR "
	       "or --debuginfod.";
}

static struct pm_error *write_module(struct writer *out, struct workspace *workspace,
				     const struct blame *blame, enum detail detail)
{
	const struct profile *profile = &workspace->profile;
	const struct module *module = profile->modules.at[blame->module];
	write_string(out, "\n  ");
	write_printable(out, text_of(module->path));
	write_format(out, " (%s samples)", amount_grouped(blame->samples).text);
	if (detail == DETAIL_FUNCTION) {
		uint32_t function = blame->location == NO_ID
					    ? NO_ID
					    : profile_frames(profile, blame->location)->function;
		if (function == NO_ID || profile->functions.at[function].is_unnamed)
			return NULL;
		struct text name = profile_function_name(profile, function);
		write_line(out, "first seen in ", name.at);
		if (text_starts_with(name, "runtime."))
			write_line(out, "",
				   "Fix: Go changes stacks here, which only -g can follow.");
		return NULL;
	}
	enum names_outcome outcome = symbolizer_outcome(workspace->symbolizer, blame->module);
	const struct object *object;
	TRY((outcome == NAMES_STRIPPED ? object_store_debug : object_store_binary)(
		workspace->objects, blame->module, &object));
	if (detail == DETAIL_SEARCH || outcome != NAMES_READ)
		write_search(out, module, object);
	if (detail == DETAIL_NAMES || module->is_kernel)
		write_line(out, "", fix_for_names(module, outcome));
	return NULL;
}

struct pm_error *advice_write(struct writer *out, const struct diagnosis *diagnosis, unsigned cause,
			      const struct finding *finding)
{
	const struct wording *wording = &wordings[cause];
	write_string(out, wording->problem);
	size_t count = wording->detail == DETAIL_NONE ? 0 : finding->blame_count;
	for (size_t i = 0; i < MIN(count, MOST_MODULES_NAMED); i++)
		TRY(write_module(out, diagnosis->summary->workspace, &finding->blames[i],
				 wording->detail));
	if (count > MOST_MODULES_NAMED)
		write_format(out, "\n  and %zu more, which --json lists",
			     count - MOST_MODULES_NAMED);
	if (cause == END_COPY_TOO_SMALL)
		write_copy_fix(out, diagnosis);
	else if (wording->fix)
		write_format(out, "\n%s", wording->fix);
	return NULL;
}
