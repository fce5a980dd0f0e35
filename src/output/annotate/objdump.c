#include "output/annotate/objdump.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/lines.h"

#if defined(__x86_64__) || defined(__i386__)
#define HOST_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#elif defined(__riscv)
#define HOST_MACHINE EM_RISCV
#elif defined(__arm__)
#define HOST_MACHINE EM_ARM
#else
#define HOST_MACHINE EM_NONE
#endif

static const struct toolchain {
	uint16_t machine;
	const char *package;
	const char *programs[6];
} toolchains[] = {
	{EM_X86_64, "binutils-x86-64-linux-gnu", {"x86_64-linux-gnu-objdump", "llvm-objdump"}},
	{EM_AARCH64,
	 "binutils-aarch64-linux-gnu",
	 {"aarch64-linux-gnu-objdump", "aarch64-none-elf-objdump", "llvm-objdump"}},
	{EM_ARM,
	 "binutils-arm-none-eabi",
	 {"arm-none-eabi-objdump", "arm-linux-gnueabihf-objdump", "llvm-objdump"}},
	{EM_RISCV,
	 "binutils-riscv64-unknown-elf",
	 {"riscv64-unknown-elf-objdump", "riscv64-linux-gnu-objdump", "riscv32-esp-elf-objdump",
	  "llvm-objdump"}},
	{EM_XTENSA,
	 "binutils-xtensa-lx106",
	 {"xtensa-esp-elf-objdump", "xtensa-esp32-elf-objdump", "xtensa-lx106-elf-objdump"}},
	{EM_NONE, "llvm", {"llvm-objdump"}},
};

struct request {
	char start[48], end[48];
	int image, output; // its standard input and output
};

// Gives an errno value if PROGRAM could not be started.
static int spawn(const char *program, const struct request *request, int *status)
{
	const char *arguments[] = {program,	 "--disassemble", "--demangle", request->start,
				   request->end, "/dev/stdin",	  NULL};
	posix_spawn_file_actions_t actions;
	pid_t child;
	int failure = posix_spawn_file_actions_init(&actions);
	if (failure)
		return failure;
	failure = posix_spawn_file_actions_adddup2(&actions, request->image, STDIN_FILENO)
			  ?: posix_spawn_file_actions_adddup2(&actions, request->output, STDOUT_FILENO)
			  ?: posix_spawn_file_actions_adddup2(&actions, request->output, STDERR_FILENO)
			  ?: posix_spawnp(&child, program, &actions, NULL, (char *const *)arguments, environ);
	posix_spawn_file_actions_destroy(&actions);
	while (!failure && waitpid(child, status, 0) < 0)
		failure = errno == EINTR ? 0 : errno;
	return failure;
}

static struct pm_error *spawn_fitting(const struct elf_file *elf, const struct request *request,
				      const char **program, int *status)
{
	uint16_t machine = elf->machine == EM_386 ? EM_X86_64 : elf->machine;
	const struct toolchain *toolchain = toolchains;
	while (toolchain->machine != machine && toolchain->machine != EM_NONE)
		toolchain++;
	bool is_native = machine == HOST_MACHINE;
	if (is_native && spawn(*program = "objdump", request, status) == 0)
		return NULL;
	for (const char *const *candidate = toolchain->programs; *candidate; candidate++) {
		if (spawn(*program = *candidate, request, status) == 0)
			return NULL;
	}
	return error_new(PM_ERROR_SYSTEM,
			 "%s: no disassembler for it is installed; install the package %s, or use "
			 "--objdump or --listing",
			 elf->path, is_native ? "binutils" : toolchain->package);
}

// The file goes in as a descriptor, so that no path from a recording is ever an argument.
static struct pm_error *open_image(const struct elf_file *elf, int *ret)
{
	char magic[SELFMAG];
	*ret = elf->inode ? open_regular(elf->path) : -1;
	if (*ret >= 0 && pread(*ret, magic, SELFMAG, 0) == SELFMAG &&
	    memcmp(magic, ELFMAG, SELFMAG) == 0)
		return NULL;
	close_descriptor(ret);
	*ret = -1;
	TRY(file_create_scratch(ret));
	return write_fully(*ret, elf->image.data, elf->image.size)
		       ? NULL
		       : error_system("cannot write a scratch file");
}

static struct pm_error *explain_failure(const char *program, const struct elf_file *elf,
					struct input *output)
{
	struct line_reader lines = {output};
	struct text line = text_of("");
	while (line.at && (!line.length || text_find(line, "file format ")) &&
	       !text_find(line, "not recognized"))
		TRY(lines_next(&lines, &line));
	return error_new(PM_ERROR_SYSTEM, "%s failed on %s: %.*s", program, elf->path,
			 TEXT_ARG(line.at ? line : text_of("it said nothing")));
}

struct pm_error *objdump_run(const char *program, const struct elf_file *elf, uint64_t start,
			     uint64_t end, const struct notes *notes, struct input **ret)
{
	AUTO(close_descriptor) int image = -1;
	AUTO(close_descriptor) int output = -1;
	TRY(open_image(elf, &image));
	TRY(file_create_scratch(&output));
	struct request request = {.image = image, .output = output};
	snprintf(request.start, sizeof(request.start), "--start-address=0x%" PRIx64, start);
	snprintf(request.end, sizeof(request.end), "--stop-address=0x%" PRIx64, end);
	int status = 0;
	if (!program)
		TRY(spawn_fitting(elf, &request, &program, &status));
	else if ((errno = spawn(program, &request, &status)))
		return error_system("cannot run %s (the package binutils has objdump)", program);
	OWNED(input_close) struct input *printed = NULL;
	char path[32];
	snprintf(path, sizeof(path), "/dev/fd/%d", output);
	TRY(input_open(path, notes, &printed));
	if (status)
		return explain_failure(program, elf, printed);
	*ret = TAKE(printed);
	return NULL;
}
