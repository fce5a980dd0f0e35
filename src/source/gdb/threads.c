#include "source/gdb/threads.h"

#include <strings.h>

enum {
	MOST_THREADS = 4096,
	// An RTOS mostly uses the addresses of its tasks for ids.
	HIGHEST_CORE_ID = 1024,
};

// QEMU's "CPU#0 [running]", OpenOCD's "Name: stm32.cpu, state: debug-request", and the
// stand-ins for a scheduler that has not started.
static bool describes_core(const char *info)
{
	return !*info || strstr(info, "CPU#") || strstr(info, ".cpu") || strstr(info, ".core") ||
	       strstr(info, ".hart") || strstr(info, "state: debug") ||
	       strcasestr(info, "Current Execution") || strcmp(info, "Thread") == 0 ||
	       ((strncasecmp(info, "core", 4) == 0 || strncasecmp(info, "hart", 4) == 0) &&
		!info[4 + strspn(info + 4, " #0123456789")]) ||
	       (strncasecmp(info, "cpu", 3) == 0 && !info[3 + strspn(info + 3, " #0123456789")]);
}

// From OpenOCD's "Name: idle, State: Running", or a bare name.
static struct text task_name_in(const char *info)
{
	struct text name = text_of(info);
	return text_trim(text_take_prefix(&name, "Name:") ? text_take_until(&name, ',') : name);
}

static struct pm_error *ask_about(struct session *session, struct description *description,
				  uint64_t thread, char info[256])
{
	struct text reply;
	char id[40];
	TRY(SESSION_ASK(session, &reply, "qThreadExtraInfo,%s",
			session_format_thread(session, thread, id)));
	info[reply_is_error(reply) ? 0 : hex_decode(reply, info, 255)] = 0;
	if (*info)
		return NULL;
	TRY(description_read_threads(description, session));
	vec_each(described, &description->threads) {
		if (described->id == thread)
			*(char *)mempcpy(info, described->name, strnlen(described->name, 255)) = 0;
	}
	return NULL;
}

struct pm_error *thread_list_find(struct thread_list *list, struct session *session,
				  struct description *description, uint64_t thread, uint32_t *ret)
{
	*ret = id_map_get(&list->index_of_id, thread);
	if (*ret != NO_ID)
		return NULL;
	char info[256] = "";
	const char *name = NULL;
	if (thread)
		TRY(ask_about(session, description, thread, info));
	if (!describes_core(info))
		TRY_ALLOC(name = arena_text(&list->storage, task_name_in(info)));
	*ret = list->task_names.count;
	TRY_ALLOC(vec_push(&list->task_names, name) &&
		  id_map_set(&list->index_of_id, thread, *ret));
	return NULL;
}

static struct pm_error *read_ids(struct thread_list *list, struct session *session,
				 struct description *description)
{
	struct text reply;
	TRY(SESSION_ASK(session, &reply, "qfThreadInfo"));
	while (list->ids.count < MOST_THREADS && text_take_prefix(&reply, "m") && reply.length) {
		while (reply.length && list->ids.count < MOST_THREADS)
			TRY_ALLOC(vec_push(
				&list->ids,
				session_parse_thread(session, text_take_until(&reply, ','))));
		TRY(SESSION_ASK(session, &reply, "qsThreadInfo"));
	}
	if (list->ids.count)
		return NULL;
	TRY(description_read_threads(description, session));
	for (size_t i = 0; i < MIN(description->threads.count, MOST_THREADS); i++)
		TRY_ALLOC(vec_push(&list->ids, description->threads.at[i].id));
	return NULL;
}

struct pm_error *thread_list_read(struct thread_list *list, struct session *session,
				  struct description *description, bool expects_cores)
{
	TRY(read_ids(list, session, description));
	list->are_cores = list->ids.count > 1;
	for (size_t i = 0; list->are_cores && i < list->ids.count; i++) {
		uint32_t index;
		TRY(thread_list_find(list, session, description, list->ids.at[i], &index));
		list->are_cores = list->ids.at[i] <= HIGHEST_CORE_ID &&
				  (expects_cores || !list->task_names.at[index]);
	}
	for (size_t i = 0; list->are_cores && i < list->task_names.count; i++)
		list->task_names.at[i] = NULL;
	return NULL;
}

void thread_list_deinit(struct thread_list *list)
{
	vec_free(&list->ids);
	id_map_deinit(&list->index_of_id);
	vec_free(&list->task_names);
	arena_deinit(&list->storage);
}

// After a stop, some servers select the thread that stopped and others keep the last choice.
struct pm_error *thread_select(struct session *session, uint64_t thread)
{
	if (!thread || (thread == session->selected_thread && thread == session->stop.thread))
		return NULL;
	struct text reply;
	char id[40];
	TRY(SESSION_ASK(session, &reply, "Hg%s", session_format_thread(session, thread, id)));
	if (!text_is(reply, "OK") && thread != session->stop.thread)
		return error_new(PM_ERROR_SYSTEM, "%s: the server refuses to select thread %s",
				 session->link.name, id);
	session->selected_thread = thread;
	return NULL;
}
