// An OProfile report as a source: a sample for each detail row and class, and one for whatever of
// a symbol's count its details leave out.
#include "format/listing.h"
#include "source/formats.h"
#include "source/image.h"
#include "source/named_module.h"
#include "source/oprofile/report.h"
#include "symbolize/symbolizer.h"

struct pending {
	uint32_t location;
	u64_vec counts; // by class
};

struct oprofile {
	struct source source;
	struct workspace *workspace;
	const struct source_options *options;
	struct report_reader report;
	id_vec kinds;
	uint32_t sandbox; // a module, or NO_ID until it is needed
	bool holds_row, has_warned;

	uint32_t module, thread_name; // of the symbol at hand
	struct pending remainder, ready;
	size_t next_class;
};

static bool oprofile_detect(struct text head)
{
	for (int line = 0; head.length && line < 2000; line++) {
		if (report_is_heading(lines_take_from_head(&head)))
			return true;
	}
	return false;
}

static struct pm_error *supply_functions(struct oprofile *oprofile)
{
	struct workspace *workspace = oprofile->workspace;
	OWNED(input_close) struct input *input = NULL;
	TRY(input_open(oprofile->options->listing, &workspace->notes, &input));
	struct line_reader lines = {input};
	struct listing_function present = {0}, ended;
	AUTO(writer_deinit) struct writer name = {0};
	size_t functions = 0;
	for (struct text text = text_of(""); text.at;) {
		TRY(lines_next(&lines, &text));
		struct listing_line line =
			text.at ? listing_line_parse(text) : (struct listing_line){LISTING_SECTION};
		if (listing_function_step(&present, &line, &ended) && ++functions)
			TRY(symbolizer_add_symbol(workspace->symbolizer, oprofile->sandbox,
						  ended.low, ended.high - ended.low + 1,
						  writer_text(&name)));
		if (line.kind == LISTING_LABEL) {
			name.size = 0;
			write_text(&name, line.text);
		}
	}
	TRY_ALLOC(!name.failure);
	return functions
		       ? NULL
		       : error_new(PM_ERROR_BAD_DATA,
				   "%s: it has no functions; make it with objdump -d", input->name);
}

static struct pm_error *find_sandbox(struct oprofile *oprofile, uint32_t *ret)
{
	struct workspace *workspace = oprofile->workspace;
	if (oprofile->sandbox == NO_ID) {
		const char *listing = oprofile->options->listing;
		struct module module =
			image_from_options(&workspace->options, listing ?: "[sandbox]");
		TRY_ID(oprofile->sandbox = profile_module(&workspace->profile, &module));
		if (listing && module.kind == MODULE_SUPPLIED)
			TRY(supply_functions(oprofile));
	}
	*ret = oprofile->sandbox;
	return NULL;
}

static bool is_in_sandbox(const struct oprofile *oprofile)
{
	return oprofile->report.symbol.is_sandbox && oprofile->options->has_sandbox_base;
}

static struct pm_error *find_module(struct oprofile *oprofile, uint32_t *ret)
{
	struct workspace *workspace = oprofile->workspace;
	const struct report_symbol *symbol = &oprofile->report.symbol;
	if (is_in_sandbox(oprofile))
		return find_sandbox(oprofile, ret);
	if (symbol->is_sandbox && !oprofile->has_warned) {
		oprofile->has_warned = true;
		note_remark(&workspace->notes,
			    "%s: if its anonymous code is a sandbox, --sandbox-base and --listing "
			    "name it",
			    oprofile->report.lines.input->name);
	}
	struct text rest = symbol->image, path = text_take_word(&rest);
	vec_each(elf, &workspace->options.elves) {
		// A report on one program does not say which.
		if (oprofile->report.has_addresses && !symbol->is_anonymous &&
		    (!path.length ||
		     text_equal(text_base_name(text_of(elf->path)), text_base_name(path)))) {
			struct module module = {MODULE_IMAGE, .path = elf->path,
						.elf_path = elf->path, .bias = elf->offset};
			TRY_ID(*ret = profile_module(&workspace->profile, &module));
			return NULL;
		}
	}
	TRY_ID(*ret = module_by_path(&workspace->profile, path, (struct module){MODULE_SUPPLIED}));
	return NULL;
}

static struct pm_error *name_as_reported(struct oprofile *oprofile, struct location location,
					 uint32_t *ret)
{
	struct profile *profile = &oprofile->workspace->profile;
	const struct report_reader *report = &oprofile->report;
	bool has_name =
		!report->symbol.is_anonymous && !text_is(report->symbol.name, "(no symbols)");
	struct frame frame = {has_name ? symbolizer_function(oprofile->workspace->symbolizer,
							     location.module, report->symbol.name)
				       : profile_unnamed_function(profile, location.module),
			      NO_ID, report->line};
	TRY_ID(frame.function);
	if (report->file.length)
		TRY_ID(frame.file = profile_string(profile, report->file));
	location.variant = frame.function + 1;
	TRY_ID(*ret = profile_location(profile, location));
	struct naming naming = {.frame_count = 1, .symbol = NO_ID};
	if (has_name && report->address >= report->symbol.address) {
		naming.symbol = profile->functions.at[frame.function].name;
		naming.symbol_offset = report->address - report->symbol.address;
	}
	TRY_ALLOC(profile->namings.at[*ret].frame_count ||
		  profile_name_location(profile, *ret, naming, &frame));
	return NULL;
}

static struct pm_error *locate_row(struct oprofile *oprofile, struct pending *pending)
{
	struct profile *profile = &oprofile->workspace->profile;
	const struct report_reader *report = &oprofile->report;
	const struct module *module = profile->modules.at[oprofile->module];
	struct location location = {report->address, oprofile->module,
				    .flags = module->is_kernel ? FRAME_KERNEL : 0};
	pending->counts.count = 0;
	TRY_ALLOC(vec_append(&pending->counts, report->counts.at, report->counts.count));
	if (report->symbol.is_anonymous)
		location.address += report->symbol.low -
				    (is_in_sandbox(oprofile) ? oprofile->options->sandbox_base : 0);
	bool is_looked_up = is_in_sandbox(oprofile) ? report->kind == REPORT_DETAIL
						    : module->kind == MODULE_IMAGE;
	if (!is_looked_up)
		return name_as_reported(oprofile, location, &pending->location);
	TRY_ID(pending->location = profile_location(profile, location));
	return NULL;
}

static struct pm_error *take_row(struct oprofile *oprofile)
{
	const struct report_reader *report = &oprofile->report;
	if (report->kind == REPORT_DETAIL) {
		for (size_t i = 0; i < report->counts.count; i++)
			oprofile->remainder.counts.at[i] -=
				MIN(oprofile->remainder.counts.at[i], report->counts.at[i]);
		oprofile->next_class = 0;
		return locate_row(oprofile, &oprofile->ready);
	}
	struct text rest = report->symbol.application, name = text_base_name(text_take_word(&rest));
	oprofile->thread_name = NO_ID;
	if (name.length)
		TRY_ID(oprofile->thread_name = profile_string(&oprofile->workspace->profile, name));
	TRY(find_module(oprofile, &oprofile->module));
	return locate_row(oprofile, &oprofile->remainder);
}

static struct pm_error *make_sample(struct oprofile *oprofile, struct report_class class,
				    uint64_t count, struct event *ret)
{
	struct profile *profile = &oprofile->workspace->profile;
	uint32_t location = oprofile->ready.location;
	uint32_t thread = profile_thread(
		profile, (struct thread){class.pid, class.tid, oprofile->thread_name});
	uint32_t stack = profile_stack(profile, EMPTY_STACK, location);
	TRY_ALLOC(thread != NO_ID && stack != NO_ID);
	*ret = (struct event){EVENT_SAMPLE};
	ret->sample = (struct sample){oprofile->kinds.at[class.event],
				      thread,
				      class.cpu,
				      stack,
				      END_NO_CALL_GRAPH,
				      .count = count,
				      .period = count,
				      .ip = profile->locations.at[location].address};
	return NULL;
}

static struct pm_error *oprofile_next(struct source *source, struct event *ret)
{
	struct oprofile *oprofile = CONTAINER_OF(source, struct oprofile, source);
	struct report_reader *report = &oprofile->report;
	for (;;) {
		while (oprofile->next_class < oprofile->ready.counts.count) {
			struct report_class class = report->classes.at[oprofile->next_class];
			uint64_t count = oprofile->ready.counts.at[oprofile->next_class++];
			if (count && class.event != NO_ID)
				return make_sample(oprofile, class, count, ret);
		}
		if (!oprofile->holds_row)
			TRY(report_reader_next(report));
		oprofile->holds_row =
			report->kind != REPORT_DETAIL && oprofile->remainder.counts.count;
		if (oprofile->holds_row) {
			struct pending spent = oprofile->ready;
			oprofile->ready = oprofile->remainder;
			oprofile->remainder = spent;
			oprofile->remainder.counts.count = oprofile->next_class = 0;
		} else if (report->kind == REPORT_END) {
			ret->type = EVENT_END;
			return NULL;
		} else {
			TRY(take_row(oprofile));
		}
	}
}

static void oprofile_close(struct source *source)
{
	struct oprofile *oprofile = CONTAINER_OF(source, struct oprofile, source);
	report_reader_deinit(&oprofile->report);
	vec_free(&oprofile->kinds);
	vec_free(&oprofile->remainder.counts);
	vec_free(&oprofile->ready.counts);
	free(oprofile);
}

static struct pm_error *oprofile_open(struct input *input, const struct source_options *options,
				      struct workspace *workspace, struct source **ret)
{
	static const struct source_ops ops = {oprofile_next, oprofile_close};
	struct oprofile *oprofile = malloc(sizeof(*oprofile));
	TRY_ALLOC(oprofile);
	*oprofile = (struct oprofile){{&ops}, workspace, options, {{input}}, .sandbox = NO_ID};
	OWNED(source_close) struct source *source = &oprofile->source;
	struct profile *profile = &workspace->profile;
	TRY(report_reader_begin(&oprofile->report));
	vec_each(name, &oprofile->report.events) {
		// One event can be counted twice, with different unit masks.
		size_t known = profile->kinds.count;
		struct event_kind kind = {*name, "samples",
					  .is_default = name == oprofile->report.events.at};
		uint32_t id = profile_kind(profile, kind);
		if (id < known) {
			TRY_ALLOC(kind.name = arena_printf(&profile->storage, "%s#%zu", *name,
							   oprofile->kinds.count + 1));
			id = profile_kind(profile, kind);
		}
		TRY_ALLOC(id != NO_ID && vec_push(&oprofile->kinds, id));
	}
	profile->origin.has_addresses = oprofile->report.has_addresses;
	profile->origin.has_cpus = oprofile->report.classes.at[0].cpu >= 0;
	*ret = TAKE(source);
	return NULL;
}

const struct source_format oprofile_source_format = {"oprofile", oprofile_detect, oprofile_open};
