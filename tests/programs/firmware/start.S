// Start-up without unwind information, for RISC-V, AArch64 and 32-bit ARM.
	.section .vectors, "ax"
	.globl reset
	.type reset, %function
reset:
#if defined(__riscv)
	la sp, stack_top
	csrr t0, mhartid
	beqz t0, 1f
	addi sp, sp, -2048
	call other_core
1:	call main
2:	j 2b
#elif defined(__aarch64__)
	ldr x0, =stack_top
	mov sp, x0
	bl main
	b .
#else
	ldr sp, =stack_top
	bl main
	b .
#endif
	.size reset, . - reset
