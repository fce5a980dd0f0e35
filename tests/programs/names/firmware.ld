ENTRY(start)
SECTIONS
{
	.text 0 : { *(.text.first) *(.text*) }
	.bss 0x20000 : { *(.bss* .sbss*) }
	/DISCARD/ : { *(.ARM.exidx* .eh_frame .note*) }
}
