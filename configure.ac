AC_PREREQ([2.69])
AC_INIT([cudbg-core], [0.1.0])
AC_CONFIG_SRCDIR([include/cudbg-core.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux/m4])
AM_INIT_AUTOMAKE([foreign subdir-objects no-define tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([disable-static])

dnl NEED(package, header, [library, function, variable]): every missing package is named at once.
missing=
AC_DEFUN([NEED], [
    found=yes
    AC_CHECK_HEADER([$2], [], [found=no])
    m4_ifval([$3], [AC_CHECK_LIB([$3], [$4], [$5="$$5 -l$3"], [found=no])])
    AS_IF([test $found = no], [missing="$missing $1"])
])

dnl libdwarf 20210528 has no pkg-config file, and later releases have no fixed folder.
AC_PATH_TOOL([PKG_CONFIG], [pkg-config], [false])
AS_IF([$PKG_CONFIG --exists libdwarf],
      [CPPFLAGS="$CPPFLAGS $($PKG_CONFIG --cflags libdwarf)"
       LDFLAGS="$LDFLAGS $($PKG_CONFIG --libs-only-L libdwarf)"],
      [CPPFLAGS="$CPPFLAGS -isystem /usr/include/libdwarf"])

NEED([uthash-dev], [uthash.h])
NEED([libxxhash-dev], [xxhash.h])
NEED([liblz4-dev], [lz4.h], [lz4], [LZ4_decompress_safe], [FILE_LIBS])
NEED([libarchive-dev], [archive.h], [archive], [archive_read_support_filter_zstd], [FILE_LIBS])
NEED([zlib1g-dev], [zlib.h], [z], [inflate], [FILE_LIBS])
NEED([libzstd-dev], [zstd.h], [zstd], [ZSTD_decompress], [READER_LIBS])
NEED([libelf-dev], [gelf.h], [elf], [elf_memory], [READER_LIBS])
NEED([libdwarf-dev], [libdwarf.h], [dwarf], [dwarf_object_init_b], [READER_LIBS])
NEED([libiberty-dev], [libiberty/demangle.h], [iberty], [cplus_demangle_v3_callback], [READER_LIBS])
dnl libdw is loaded at run time, since it and libdwarf export the same names.
NEED([libdw-dev], [elfutils/libdwfl.h])
NEED([libc6-dev], [dlfcn.h], [dl], [dlmopen], [HOST_LIBS])
NEED([libjson-c-dev], [json-c/json.h], [json-c], [json_object_new_uint64], [JSON_LIBS])
NEED([libedit-dev], [editline/readline.h], [edit], [rl_completion_matches], [COMMAND_LIBS])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([packages are missing. On Debian or Ubuntu:
    sudo apt-get install$missing])])
AC_SUBST([FILE_LIBS])
AC_SUBST([READER_LIBS])
AC_SUBST([HOST_LIBS])
AC_SUBST([JSON_LIBS])
AC_SUBST([COMMAND_LIBS])

AM_CONDITIONAL([RECORDER], [test "$host_cpu" = x86_64 || test "$host_cpu" = aarch64])
dnl The man page is made by running the command.
AM_CONDITIONAL([MANUAL], [test "$cross_compiling" = no])

dnl NVIDIA's header is optional. Later releases of it have renamed one call that we use.
AC_ARG_WITH([cudadebugger], [AS_HELP_STRING([--with-cudadebugger=DIR],
    [the folder of cudadebugger.h, for run --collector api (default: look where CUDA is installed)])])
AS_CASE([$with_cudadebugger], [no], [folders=], [yes|""], [folders=/usr/include
    found_by_path=$(for tool in nvcc cuda-gdb; do command -v $tool; done | sed 's,/bin/@<:@^/@:>@*$,,')
    dnl The last is the best. ./setup fetches the header into build-nvidia.
    for home in "$srcdir/build-nvidia" /opt/cuda /usr/local/cuda $found_by_path $CONDA_PREFIX $CUDA_PATH $CUDA_HOME; do
        folders="$home/extras/Debugger/include $home/include $home/targets/*/include $folders"
    done], [folders=$with_cudadebugger])
AC_MSG_CHECKING([for cudadebugger.h of CUDA 13])
plain_flags=$CPPFLAGS debugger_folder=no
for folder in $folders; do
    for call in readRegisterRange readRegisterRange60; do
        test $debugger_folder = no && test -f "$folder/cudadebugger.h" || continue
        flags="-DHAVE_COLLECTOR -DREAD_REGISTERS=$call -idirafter $(cd "$folder" && pwd)"
        CPPFLAGS="$plain_flags $flags -I$srcdir/src"
        AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include "collector/api.h"]])],
                          [debugger_folder=$folder COLLECTOR_FLAGS=$flags])
    done
done
CPPFLAGS=$plain_flags
AC_MSG_RESULT([$debugger_folder])
AS_IF([test "$debugger_folder" = no && test "${with_cudadebugger:-no}" != no],
      [AC_MSG_ERROR([no usable cudadebugger.h in $folders. conda-forge's cuda-gdb package has one.])])
AS_IF([test "$debugger_folder" = no && test -z "$with_cudadebugger"],
      [AC_MSG_WARN([without cudadebugger.h of CUDA 13, run --collector api is left out; see docs/installing.md])])
AC_SUBST([COLLECTOR_FLAGS])
AM_CONDITIONAL([COLLECTOR], [test "$debugger_folder" != no])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile cudbg-core.pc:include/cudbg-core.pc.in])
AC_OUTPUT
