/* The build defines CODE and RAM. */
ENTRY(reset)
SECTIONS {
	. = CODE;
	.text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
	.ARM.exidx : { *(.ARM.exidx*) }
	. = RAM;
	.data : { *(.data* .sdata*) }
	.bss : { *(.bss* .sbss* COMMON) }
	stack_top = RAM + 0x4000;
}
