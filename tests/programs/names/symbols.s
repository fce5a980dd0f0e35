	.text
	.globl sized
	.type sized, @function
sized:
	.skip 8
inner_label:
	.skip 8
	.size sized, 16
	.skip 16

	.globl sizeless
sizeless:
	.skip 16

	.globl __reserved, public
	.weak weak_and_long
	.type __reserved, @function
	.type public, @function
	.type weak_and_long, @function
__reserved:
public:
weak_and_long:
	.skip 16
	.size __reserved, 16
	.size public, 16
	.size weak_and_long, 16

	.type sized.cold, @function
sized.cold:
	.skip 16
	.size sized.cold, 16

last:
	.skip 16

	.section .nameless, "ax"
	.skip 16
