/* What C cannot say: many entry points that differ only in a number, and a jump that keeps the caller's address. */
#include "routes.h"

    .text
    .hidden route_stubs, routes, entered_route, dlsym_intercept
    .globl route_stubs, dlsym, dlvsym
    .type dlsym, %function
    .type dlvsym, %function

#if defined(__x86_64__)

    .balign STUB_BYTES
route_stubs:
    .cfi_startproc
    .set index, 0
    .rept MAX_ROUTES
    endbr64
    lea routes + index * ROUTE_BYTES(%rip), %r11
    jmp enter_route
    .balign STUB_BYTES
    .set index, index + 1
    .endr
enter_route:
    mov entered_route@gottpoff(%rip), %rax
    mov %r11, %fs:(%rax)
    xor %eax, %eax /* no vector arguments */
    jmp *(%r11)
    .cfi_endproc

/* dlsym_intercept(handle, name, version, caller, &answer) returns the function to jump to, or NULL with the answer. */
dlsym:
    .cfi_startproc
    endbr64
    xor %edx, %edx
dlvsym:
    endbr64
    mov (%rsp), %rcx
    sub $40, %rsp
    .cfi_adjust_cfa_offset 40
    mov %rdi, (%rsp)
    mov %rsi, 8(%rsp)
    mov %rdx, 16(%rsp)
    lea 24(%rsp), %r8
    call dlsym_intercept
    mov %rax, %r11
    mov (%rsp), %rdi
    mov 8(%rsp), %rsi
    mov 16(%rsp), %rdx
    mov 24(%rsp), %rax
    add $40, %rsp
    .cfi_adjust_cfa_offset -40
    test %r11, %r11
    jz 1f
    jmp *%r11
1:  ret
    .cfi_endproc

#elif defined(__aarch64__)

    .balign STUB_BYTES
route_stubs:
    .cfi_startproc
    .set index, 0
    .rept MAX_ROUTES
    hint #34 /* bti c */
    mov w9, #index
    b enter_route
    .balign STUB_BYTES
    .set index, index + 1
    .endr
enter_route:
    adrp x10, routes
    add x10, x10, :lo12:routes
    mov w11, #ROUTE_BYTES
    umaddl x9, w9, w11, x10
    adrp x10, :gottprel:entered_route
    ldr x10, [x10, :gottprel_lo12:entered_route]
    mrs x11, tpidr_el0
    str x9, [x11, x10]
    ldr x16, [x9]
    br x16
    .cfi_endproc

dlsym:
    .cfi_startproc
    hint #34
    mov x2, #0
dlvsym:
    hint #34
    stp x29, x30, [sp, #-48]!
    .cfi_adjust_cfa_offset 48
    .cfi_rel_offset x29, 0
    .cfi_rel_offset x30, 8
    stp x0, x1, [sp, #16]
    str x2, [sp, #32]
    mov x3, x30
    add x4, sp, #40
    bl dlsym_intercept
    mov x16, x0
    ldp x0, x1, [sp, #16]
    ldp x2, x3, [sp, #32]
    ldp x29, x30, [sp], #48
    .cfi_adjust_cfa_offset -48
    .cfi_restore x29
    .cfi_restore x30
    cbz x16, 1f
    br x16
1:  mov x0, x3
    ret
    .cfi_endproc

#else
#error "cltrace runs on x86-64 and arm64"
#endif

    .section .note.GNU-stack, "", %progbits
