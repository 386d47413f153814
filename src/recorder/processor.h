// All that differs between the processors that the recorder is built for.
#ifndef RECORDER_PROCESSOR_H
#define RECORDER_PROCESSOR_H

// JUMP_TO_CHOICE_OF is the body of a function of two arguments. It asks `chooser`, which gets them too, for
// another function, and jumps there.
// clang-format off
#if defined __x86_64__

#define OLDEST_GLIBC "GLIBC_2.2.5"
#define RELOCATES_TABLE_ENTRY R_X86_64_GLOB_DAT
#define RELOCATES_POINTER R_X86_64_64
#define TRUSTS_LIBUNWIND true
#define JUMP_TO_CHOICE_OF(chooser) \
    "    endbr64\n" \
    "    sub $24, %rsp\n" \
    "    .cfi_adjust_cfa_offset 24\n" \
    "    mov %rdi, (%rsp)\n" \
    "    mov %rsi, 8(%rsp)\n" \
    "    call " #chooser "\n" \
    "    mov (%rsp), %rdi\n" \
    "    mov 8(%rsp), %rsi\n" \
    "    add $24, %rsp\n" \
    "    .cfi_adjust_cfa_offset -24\n" \
    "    jmp *%rax\n"

#elif defined __aarch64__

#define OLDEST_GLIBC "GLIBC_2.17"
#define RELOCATES_TABLE_ENTRY R_AARCH64_GLOB_DAT
#define RELOCATES_POINTER R_AARCH64_ABS64
// Its common releases go astray at a signed return address, and distributions build with those.
#define TRUSTS_LIBUNWIND false
// The hint is "bti c", and such a landing pad accepts a jump only through x16 or x17.
#define JUMP_TO_CHOICE_OF(chooser) \
    "    hint #34\n" \
    "    stp x29, x30, [sp, #-32]!\n" \
    "    .cfi_adjust_cfa_offset 32\n" \
    "    .cfi_rel_offset x29, 0\n" \
    "    .cfi_rel_offset x30, 8\n" \
    "    stp x0, x1, [sp, #16]\n" \
    "    bl " #chooser "\n" \
    "    mov x16, x0\n" \
    "    ldp x0, x1, [sp, #16]\n" \
    "    ldp x29, x30, [sp], #32\n" \
    "    .cfi_adjust_cfa_offset -32\n" \
    "    .cfi_restore x29\n" \
    "    .cfi_restore x30\n" \
    "    br x16\n"

#endif
// clang-format on

#endif
