// Our reading of the C library's .eh_frame is libdw's, all through its code.
#include "../harness.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <link.h>
#include <sys/utsname.h>

#include "unwind/tables.h"

enum {
	STRIDE = 7
};

static void compare_cfa(Dwarf_Frame *frame, struct recovery cfa)
{
	Dwarf_Op *operations;
	size_t count;
	assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
	assert_int_equal(cfa.how == HOW_REGISTER, count == 1 && operations->atom == DW_OP_bregx);
	if (cfa.how == HOW_REGISTER) {
		assert_int_equal(cfa.source, operations->number);
		assert_int_equal(cfa.offset, (int64_t)operations->number2);
	}
}

static void compare_register(Dwarf_Frame *frame, int number, struct recovery recovery)
{
	Dwarf_Op room[3], *operations;
	size_t count;
	assert_int_equal(dwarf_frame_register(frame, number, room, &operations, &count), 0);
	bool is_at_cfa = count && operations[0].atom == DW_OP_call_frame_cfa &&
			 (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst));
	assert_int_equal(recovery.how == HOW_AT_CFA, is_at_cfa);
	if (is_at_cfa)
		assert_int_equal(recovery.offset, count == 2 ? (int64_t)operations[1].number : 0);
}

// Gives whether ADDRESS has a rule.
static bool compare_at(const struct cfi *ours, Dwarf_CFI *theirs, const struct arch *arch,
		       uint64_t address)
{
	struct fde fde;
	struct draft draft;
	AUTO_FREE Dwarf_Frame *frame = NULL;
	bool is_covered = dwarf_cfi_addrframe(theirs, address, &frame) == 0;
	assert_int_equal(cfi_find(ours, address, &fde), is_covered);
	if (!is_covered)
		return false;
	assert_true(cfi_draft(&ours->section, &fde, arch, address, &draft));
	compare_cfa(frame, draft.cfa);
	for (int number = 0; number < arch->general_count; number++)
		compare_register(frame, number, draft.registers[number]);
	return true;
}

static void rules_are_those_of_libdw(void **state)
{
	struct utsname host;
	struct link_map *libc;
	struct workspace workspace = {0};
	OWNED(elf_file_close) struct elf_file *elf = NULL;
	assert_int_equal(uname(&host), 0);
	assert_int_equal(dlinfo(dlopen("libc.so.6", RTLD_LAZY), RTLD_DI_LINKMAP, &libc), 0);
	assert_null(elf_file_open(libc->l_name, &elf));
	AUTO(tables_deinit) struct tables tables = {&workspace, NO_MODULE, elf};
	assert_null(tables_load(&tables));

	elf_version(EV_CURRENT);
	Elf *image = elf_memory((char *)elf->image.data, elf->image.size);
	Dwarf_CFI *theirs = dwarf_getcfi_elf(image);
	const struct elf_section *text = elf_file_find_section(elf, ".text");
	size_t covered = 0;
	for (uint64_t offset = 0; offset < text->size; offset += STRIDE)
		covered += compare_at(&tables.eh_frame, theirs, arch_by_name(host.machine),
				      text->address + offset);
	assert_true(covered > text->size / STRIDE / 2);
	dwarf_cfi_end(theirs);
	elf_end(image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(rules_are_those_of_libdw)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
