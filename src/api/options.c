#include "api/options.h"

struct options_head {
	size_t size;
	uint64_t flags;
};

struct pm_error *options_copy(void *ours, size_t size, const void *from, uint64_t known_flags)
{
	memset(ours, 0, size);
	if (!from)
		return NULL;
	struct options_head head;
	memcpy(&head.size, from, sizeof(head.size));
	if (head.size < sizeof(head))
		return error_new(PM_ERROR_ARGUMENT, "the options' size member is not set");
	memcpy(&head, from, sizeof(head));
	bool is_newer = head.flags & ~known_flags;
	for (size_t at = size; at < head.size; at++)
		is_newer |= ((const uint8_t *)from)[at] != 0;
	if (is_newer)
		return error_new(PM_ERROR_ARGUMENT,
				 "an option is unknown to libprofmill " PROFMILL_VERSION);
	memcpy(ours, from, MIN(size, head.size));
	return NULL;
}

static void pass_on(void *listener, enum note_level level, const char *message)
{
	const struct note_relay *relay = listener;
	if (relay->note)
		relay->note(relay->context, level == NOTE_WARNING, message);
}

struct notes note_relay_notes(struct note_relay *relay)
{
	return (struct notes){pass_on, relay};
}
