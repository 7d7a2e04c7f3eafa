.text
.weak {symbol}
.type {symbol}, @function
{symbol}: lea 1f(%rip), %rdi
jmp dcuforge_lacks@PLT
.section .rodata
1: .asciz "the call {name}"
