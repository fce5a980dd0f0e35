#include "cli/signals.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"

static void say(struct text text)
{
	// NOLINTNEXTLINE(bugprone-signal-handler): it only calls write.
	write_fully(STDERR_FILENO, text.at, text.length);
}

// Dying of the signal itself tells a shell to stop its script too.
static void on_interrupt(int number)
{
	say(text_of("profmill: interrupted\n"));
	signal(number, SIG_DFL);
	raise(number);
}

static void on_first_interrupt(int number, siginfo_t *info, void *context)
{
	if (info->si_code != SI_KERNEL) {
		on_interrupt(number); // sent to us alone, not typed
		return;
	}
	say(text_of("profmill: finishing when the input ends; Ctrl-C again gives up\n"));
	signal(number, on_interrupt);
}

// The path on a line of /proc/self/maps, if that line's range holds ADDRESS.
static struct text path_if_holding(struct text line, uint64_t address)
{
	struct text range = text_take_word(&line), first = text_take_until(&range, '-');
	uint64_t start, end;
	if (!text_to_hex(first, &start) || !text_to_hex(range, &end) || address < start ||
	    address >= end)
		return text_of("");
	for (int field = 0; field < 4; field++)
		text_take_word(&line);
	return text_trim(line);
}

static void say_mapped_path(uint64_t address)
{
	char line[4200], byte;
	size_t length = 0;
	int fd = open("/proc/self/maps", O_RDONLY);
	while (fd >= 0 && read(fd, &byte, 1) == 1) {
		if (byte == '\n') {
			struct text path = path_if_holding((struct text){line, length}, address);
			length = 0;
			if (!path.length)
				continue;
			say(path);
			return;
		}
		if (length < sizeof(line))
			line[length++] = byte < ' ' || byte > '~' ? '?' : byte;
	}
	say(text_of("a file"));
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
	say(text_of("profmill: "));
	say_mapped_path((uintptr_t)info->si_addr);
	say(text_of(": it shrank or became unreadable while it was being read\n"));
	_exit(STATUS_FAILED);
}

static bool is_ignored(int number)
{
	struct sigaction action;
	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

void signals_install(void)
{
	// These two become errors of the write that caused them.
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (!is_ignored(SIGINT))
		signal(SIGINT, on_interrupt);
	sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
		  NULL);
}

void signals_let_producer_finish(void)
{
	struct stat input;
	struct sigaction action = {.sa_sigaction = on_first_interrupt,
				   .sa_flags = SA_SIGINFO | SA_RESTART};
	if (fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode) && !is_ignored(SIGINT))
		sigaction(SIGINT, &action, NULL);
}

static volatile sig_atomic_t is_asked_to_end;

static void on_request_to_end(int number)
{
	is_asked_to_end = 1;
}

const volatile sig_atomic_t *signals_defer(void)
{
	struct sigaction action = {.sa_handler = on_request_to_end, .sa_flags = SA_RESTART};
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGQUIT, &action, NULL);
	if (!is_ignored(SIGHUP))
		sigaction(SIGHUP, &action, NULL);
	return &is_asked_to_end;
}
