// 32-bit ARM: the application and real-time profiles, and Cortex-M.
#include "arch/arch.h"

#include <elf.h>

static bool ends_in_thumb_call(struct bytes code, int32_t *distance)
{
	return ends_in_call_of_size(decode_thumb, code, 4, distance) ||
	       ends_in_call_of_size(decode_thumb, code, 2, distance);
}

static bool ends_in_call(struct bytes code, int32_t *distance)
{
	return ends_in_thumb_call(code, distance) ||
	       ends_in_call_of_size(decode_a32, code, 4, distance);
}

// gcc's Thumb code has no chain of records: r7 points below the locals.
static const struct frame_record records[] = {
	{7, 0, 4, 8},			// clang, Thumb
	{11, 0, 4, 8},			// clang, A32
	{11, -4, 0, 4},			// gcc, A32
	{11, 0, 0, 4, .is_leaf = true}, // the same
};
static const uint8_t order[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const struct register_name names[] = {
	{"sb", 9},
	{"sl", 10},
	{"fp", 11},
	{"ip", 12},
	{"sp", 13},
	{"lr", 14},
	{"pc", 15},
	{"psp", CORTEX_M_PSP},
	{"msp_ns", CORTEX_M_MSP_NS},
	{"psp_ns", CORTEX_M_PSP_NS},
	{"msp_s", CORTEX_M_MSP_S},
	{"psp_s", CORTEX_M_PSP_S},
	{NULL},
};

#define EVERY_ARM \
	.word_size = 4, .machine = EM_ARM, .general_count = 16, .sp = 13, .pc = 15, .link = 14, \
	.callee_saved = 0xff0, .code_mask = UINT32_MAX - 1, .records = records, \
	.record_floats = true, .decode_thumb = decode_thumb, .perf_order = REGISTER_ORDER(order), \
	.core_order = REGISTER_ORDER(order), .gdb_order = REGISTER_ORDER(order), \
	.register_prefix = 'r', .register_names = names

const struct arch arch_arm = {
	EVERY_ARM,
	.name = "arm",
	.record_count = ARRAY_SIZE(records),
	.decode = decode_a32,
	.ends_in_call = ends_in_call,
};

const struct arch arch_cortex_m = {
	EVERY_ARM,	   .name = "cortex-m",	   .has_exception_frames = true,
	.record_count = 1, .decode = decode_thumb, .ends_in_call = ends_in_thumb_call,
};
