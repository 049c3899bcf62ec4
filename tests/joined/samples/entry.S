#include <linux/linkage.h>
#define FRAME 16
	.equ SLOTS, 4
.macro save_all
	push %rbp
.endm

SYM_FUNC_START(swap_context)
	save_all
.Lagain:
	call helper # not_a_label:
SYM_INNER_LABEL(swap_resumed, SYM_L_GLOBAL)
	jnz .Lagain
SYM_FUNC_END(swap_context)

helper:
	ret
	.globl copy_words, copy_table
	.type copy_words, @function
copy_words:
next:	loop next
	.size copy_words, .-copy_words
copy_table:
	.quad 0
