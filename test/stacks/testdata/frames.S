/* Links with tables that a compiler can't be made to write. A link is 16 bytes, and starts with its function. */
#ifdef __x86_64__
#define STACK %rsp
#define FRAME %rbp
#define OTHER %rbx
#define ENTER(saved) push saved; .cfi_def_cfa_offset 16; .cfi_offset saved, -16
#define LEAVE(saved) pop saved; ret
#define COPY(from, to) mov from, to
#define LOAD_SIZE(to) mov 8(%rdi), to
#define CALL_NEXT add $16, %rdi; call *(%rdi)
#define RESERVE sub $24, %rsp
#define RETURN add $24, %rsp; ret
#else
#define STACK sp
#define FRAME x29
#define OTHER x19
#define ENTER(saved) stp saved, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset saved, -16; .cfi_offset x30, -8
#define LEAVE(saved) ldp saved, x30, [sp], 16; ret
#define COPY(from, to) mov to, from
#define LOAD_SIZE(to) ldr to, [x0, 8]
#define CALL_NEXT ldr x1, [x0, 16]!; blr x1
#define RESERVE str x30, [sp, -16]!
#define RETURN ldr x30, [sp], 16; ret
#endif
#define BEGIN(name) .balign 32; .globl name; .type name, %function; name: .cfi_startproc

    .text

/* Like the dynamic linker's lazy resolver. */
BEGIN(other_register)
    ENTER(OTHER)
    COPY(STACK, OTHER)
    .cfi_def_cfa_register OTHER
    CALL_NEXT
    LEAVE(OTHER)
    .cfi_endproc

/* Claims that its frame is at the address in `size`. */
BEGIN(wild_frame)
    ENTER(FRAME)
    LOAD_SIZE(FRAME)
    .cfi_def_cfa_register FRAME
    CALL_NEXT
    LEAVE(FRAME)
    .cfi_endproc

BEGIN(remembered)
    ENTER(FRAME)
    .cfi_remember_state
    .cfi_def_cfa_offset 64
    .cfi_remember_state
    .cfi_def_cfa OTHER, 32
    nop
    .cfi_restore_state
    .cfi_restore_state
    CALL_NEXT
    LEAVE(FRAME)
    .cfi_endproc

BEGIN(unbalanced_state)
    ENTER(FRAME)
    .cfi_escape 0x0b /* DW_CFA_restore_state */
    CALL_NEXT
    LEAVE(FRAME)
    .cfi_endproc

BEGIN(jit_with_record)
    ENTER(FRAME)
    COPY(STACK, FRAME)
    CALL_NEXT
    LEAVE(FRAME)
    .cfi_endproc

BEGIN(jit_without_record)
    RESERVE
    CALL_NEXT
    RETURN
    .cfi_endproc

BEGIN(jit_with_data)
    ENTER(FRAME)
    LOAD_SIZE(FRAME)
    CALL_NEXT
    LEAVE(FRAME)
    .cfi_endproc

/* MANY links, MANY_STRIDE bytes apart. */
    .balign 32
    .globl first_of_many
first_of_many:
    .rept 100000
    .balign 32
    .cfi_startproc
    ENTER(FRAME)
    CALL_NEXT
    LEAVE(FRAME)
    .cfi_endproc
    .endr

    .section .note.GNU-stack, "", %progbits
