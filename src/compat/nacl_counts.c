#include "compat/nacl_counts.h"

#include <inttypes.h>

#include "base/sort.h"
#include "source/oprofile/report.h"

static struct pm_error *read_base(const char *path, const struct notes *notes, uint64_t *ret)
{
	OWNED(input_close) struct input *input = NULL;
	TRY(input_open(path, notes, &input));
	for (struct line_reader lines = {input};;) {
		struct text line;
		TRY(lines_next(&lines, &line));
		if (!line.at)
			return error_new(PM_ERROR_BAD_DATA,
					 "%s: no line has \"mem start addr\"; run sel_ldr with -v",
					 path);
		if (!text_find(line, "mem start addr"))
			continue;
		if (text_to_address(text_take_last_word(&line), ret))
			return NULL;
		return error_new(PM_ERROR_BAD_DATA,
				 "%s: line %" PRIu64 " does not end in a hex address", path,
				 lines.number);
	}
}

static bool is_shared_object(struct text name)
{
	for (;;) {
		size_t length = name.length;
		while (name.length && is_digit(name.at[name.length - 1]))
			name.length--;
		if (name.length == length)
			return text_ends_with(name, ".so");
		if (!text_take_suffix(&name, "."))
			return false;
	}
}

static bool is_related(struct text image)
{
	struct text name = text_base_name(image);
	return text_ends_with(name, "sel_ldr") || report_is_loader(name) ||
	       is_shared_object(name) || text_starts_with(name, "llc") ||
	       text_is(name, "no-vmlinux");
}

static struct pm_error *count_host(struct nacl_counts *counts, const struct report_symbol *symbol,
				   uint64_t count, bool filters)
{
	AUTO(writer_deinit) struct writer name = {0};
	write_text(&name, symbol->image);
	write_char(&name, ':');
	write_text(&name, symbol->name);
	uint32_t id = string_table_intern(&counts->host_names, writer_text(&name));
	uint32_t application = string_table_intern(&counts->applications, symbol->application);
	TRY_ALLOC(!name.failure && id != NO_ID && application != NO_ID);
	TRY_ALLOC(id < counts->hosts.count ||
		  vec_push(&counts->hosts, (struct host_count){application}));
	struct host_count *host = &counts->hosts.at[id];
	if (host->application != application)
		return NULL;
	if (filters && !is_related(symbol->image)) {
		counts->filtered = saturating_add(counts->filtered, count);
		return NULL;
	}
	host->count = saturating_add(host->count, count);
	counts->total = saturating_add(counts->total, count);
	return NULL;
}

static struct pm_error *merge_addresses(struct nacl_counts *counts)
{
	TRY_ALLOC(vec_sort_by_key(&counts->sandbox));
	size_t kept = 0;
	vec_each(entry, &counts->sandbox) {
		struct address_count *last = kept ? &counts->sandbox.at[kept - 1] : NULL;
		if (last && last->address == entry->address)
			last->count = saturating_add(last->count, entry->count);
		else
			counts->sandbox.at[kept++] = *entry;
	}
	counts->sandbox.count = kept;
	return NULL;
}

struct pm_error *nacl_counts_read(struct nacl_counts *counts, const struct nacl_job *job,
				  const struct notes *notes)
{
	uint64_t base = job->base;
	if (job->loader_log)
		TRY(read_base(job->loader_log, notes, &base));
	OWNED(input_close) struct input *input = NULL;
	TRY(input_open(job->report, notes, &input));
	AUTO(report_reader_deinit) struct report_reader report = {{input}};
	TRY(report_reader_begin(&report));
	for (;;) {
		TRY(report_reader_next(&report));
		if (report.kind == REPORT_END)
			return merge_addresses(counts);
		uint64_t count = report_count(&report);
		if (report.kind == REPORT_SYMBOL && !report.symbol.is_sandbox)
			TRY(count_host(counts, &report.symbol, count, job->filters));
		if (report.kind == REPORT_DETAIL && report.symbol.is_sandbox && count) {
			counts->total = saturating_add(counts->total, count);
			TRY_ALLOC(vec_push(
				&counts->sandbox,
				(struct address_count){report.address + report.symbol.low - base,
						       count}));
		}
	}
}

void nacl_counts_deinit(struct nacl_counts *counts)
{
	vec_free(&counts->sandbox);
	vec_free(&counts->hosts);
	string_table_deinit(&counts->host_names);
	string_table_deinit(&counts->applications);
}
