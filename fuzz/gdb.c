// A GDB server's replies during a backtrace. Each line is sent as a packet, or, after a "!", as it
// is.
#include <elf.h>
#include <sys/socket.h>

#include "fuzz.h"
#include "pipeline/job.h"
#include "source/gdb/sampler.h"

static struct memory_file program_for(uint16_t machine)
{
	struct {
		Elf32_Ehdr header;
		Elf32_Phdr segment;
	} file = {
		{{ELFMAG0, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
		 ET_EXEC,
		 machine,
		 EV_CURRENT,
		 0x100,
		 sizeof(Elf32_Ehdr),
		 .e_ehsize = sizeof(Elf32_Ehdr),
		 .e_phentsize = sizeof(Elf32_Phdr),
		 .e_phnum = 1},
		{PT_LOAD, .p_filesz = sizeof(file), .p_memsz = sizeof(file),
		 .p_flags = PF_R | PF_X},
	};
	return memory_file_of(&file, sizeof(file));
}

static void send_replies(int fd, struct text script)
{
	AUTO(writer_deinit) struct writer out = {0};
	while (script.length) {
		struct text line = text_take_until(&script, '\n');
		bool is_raw = text_take_prefix(&line, "!");
		uint8_t sum = 0;
		for (size_t i = 0; i < line.length; i++)
			sum += line.at[i];
		write_string(&out, is_raw ? "" : "+$");
		write_text(&out, line);
		if (!is_raw)
			write_format(&out, "#%02x", sum);
	}
	send(fd, out.data ?: "", out.size, MSG_DONTWAIT);
	shutdown(fd, SHUT_WR);
}

static struct pm_error *take_backtrace(struct job *job, int connection, bool resets)
{
	const char *name = "server:1";
	struct sampling_options options = {
		{&name, 1}, .resets = resets, .takes_backtrace = true, .connection = connection};
	struct source *source;
	TRY(sampler_open(&options, &job->workspace, &source));
	struct pm_error *error = job_use_source(job, source, name) ?: job_run(job);
	source_close(TAKE(job->source)); // while its options still exist
	return error;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint16_t machines[] = {EM_ARM, EM_ARM, EM_RISCV, EM_XTENSA};
	AUTO(memory_file_close)
	struct memory_file program = program_for(machines[size % ARRAY_SIZE(machines)]);
	OWNED(job_destroy) struct job *job = NULL;
	struct elf_option image = {program.path};
	int ends[2];
	if (job_create(&(struct job_options){.names = {{&image, 1}}}, &job) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
		abort();
	send_replies(ends[1], (struct text){(const char *)data, size});
	pm_error_free(take_backtrace(job, ends[0], size % 9 == 0));
	close(ends[1]);
	return 0;
}
