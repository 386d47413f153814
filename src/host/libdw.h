// libdw exports many of libdwarf's names, with other arguments, and each library calls its own by name. So
// libdw is not linked, but loaded into a namespace of its own, with its own libelf and heap.
#ifndef HOST_LIBDW_H
#define HOST_LIBDW_H

#include <elfutils/libdwfl.h>
#include <stdlib.h>

// clang-format off
#define LIBDW_FUNCTIONS(X) \
    X(dwarf_attr) X(dwarf_attr_integrate) X(dwarf_child) X(dwarf_filesrc) X(dwarf_formstring) \
    X(dwarf_formudata) X(dwarf_getfuncs) X(dwarf_getsrc_die) X(dwarf_getsrcfiles) X(dwarf_haspc) \
    X(dwarf_lineno) X(dwarf_linesrc) X(dwarf_ranges) X(dwarf_siblingof) X(dwarf_tag) X(dwfl_begin) \
    X(dwfl_build_id_find_debuginfo) X(dwfl_end) X(dwfl_module_getsym_info) X(dwfl_module_getsymtab) \
    X(dwfl_module_nextcu) X(dwfl_report_elf) X(dwfl_report_end) X(dwarf_cfi_addrframe) \
    X(dwfl_addrmodule) X(dwfl_attach_state) X(dwfl_frame_pc) X(dwfl_getthread_frames) X(dwfl_module_eh_cfi) \
    X(dwfl_module_info) X(dwfl_report_module) X(dwfl_thread_state_register_pc) \
    X(dwfl_thread_state_registers) X(elf_memory) X(free)
// clang-format on

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define DECLARE_FUNCTION(name) __typeof__(name) *name;
extern struct libdw {
    LIBDW_FUNCTIONS(DECLARE_FUNCTION)
    int (*dwfl_frame_reg)(Dwfl_Frame *frame, unsigned number, Dwarf_Word *value); // NULL before 0.188
} libdw;

// Fills that in. Gives the reason if it cannot, and else NULL.
const char *libdw_load(void);

#endif
