/* A system call may change the thread's stack or storage, so `syscall` jumps to the real function and leaves no frame.
 * syscall_intercept(number, first, second, third) returns that function. */

    .text
    .hidden syscall_intercept
    .globl syscall
    .type syscall, %function

syscall:
    .cfi_startproc
#if defined(__x86_64__)
    endbr64
    .irp argument, rdi, rsi, rdx, rcx, r8, r9, rax
    push %\argument
    .cfi_adjust_cfa_offset 8
    .endr
    call syscall_intercept
    mov %rax, %r11
    .irp argument, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\argument
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
#elif defined(__aarch64__)
    hint #34 /* bti c */
    stp x6, x30, [sp, #-64]!
    .cfi_adjust_cfa_offset 64
    .cfi_rel_offset x30, 8
    stp x0, x1, [sp, #16]
    stp x2, x3, [sp, #32]
    stp x4, x5, [sp, #48]
    bl syscall_intercept
    mov x16, x0
    ldp x0, x1, [sp, #16]
    ldp x2, x3, [sp, #32]
    ldp x4, x5, [sp, #48]
    ldp x6, x30, [sp], #64
    .cfi_adjust_cfa_offset -64
    .cfi_restore x30
    br x16
#endif
    .cfi_endproc

    .section .note.GNU-stack, "", %progbits
