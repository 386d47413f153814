ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src -I$(srcdir)/format -I$(srcdir)/include
AM_CFLAGS = -std=c11 -pthread -fno-semantic-interposition -Wall -Wextra -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)

# The installed library exports only what include/cudbg-core.map lists. The command and the unit tests
# link the same objects directly.
lib_LTLIBRARIES = libcudbg-core.la
include_HEADERS = include/cudbg-core.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = cudbg-core.pc
libcudbg_core_la_SOURCES =
libcudbg_core_la_LIBADD = libfile.la
libcudbg_core_la_LDFLAGS = -version-info 0:0:0 -Wl,--version-script=$(srcdir)/include/cudbg-core.map
EXTRA_libcudbg_core_la_DEPENDENCIES = include/cudbg-core.map

noinst_LTLIBRARIES = libfile.la libreader.la
libfile_la_SOURCES = \
	src/base/arena.c src/base/arena.h src/base/array.c src/base/array.h src/base/cursor.h \
	src/base/damage.c src/base/damage.h src/base/error.c src/base/error.h src/base/limits.h \
	src/base/map.c src/base/map.h src/base/output_file.c src/base/output_file.h src/base/text.c \
	src/base/text.h src/base/util.h \
	src/store/store.c src/store/store.h \
	src/core/container.c src/core/container.h src/core/core.c src/core/core.h src/core/exception.c \
	src/core/exception.h src/core/lane.c src/core/lane.h src/core/memory.c src/core/memory.h \
	src/core/sections.c src/core/sections.h \
	src/writer/elf_stream.c src/writer/elf_stream.h src/writer/launches.c src/writer/ranges.c \
	src/writer/residents.c src/writer/writer.c src/writer/writer.h \
	src/api/basics.c
libreader_la_LIBADD = $(READER_LIBS) -lm
libreader_la_SOURCES = \
	src/cubin/cfi.c src/cubin/cfi.h src/cubin/image.c src/cubin/image.h src/cubin/lines.c \
	src/cubin/lines.h src/cubin/names.c src/cubin/names.h src/cubin/parameters.c src/cubin/parameters.h \
	src/cubin/register_map.c src/cubin/register_map.h src/cubin/relocate.c src/cubin/storage.c \
	src/cubin/storage.h \
	src/dwarf/die.c src/dwarf/die.h src/dwarf/scopes.c src/dwarf/scopes.h src/dwarf/spelling.c \
	src/dwarf/types.c src/dwarf/types.h \
	src/sass/access.c src/sass/access.h src/sass/constants.c src/sass/constants.h src/sass/flow.c \
	src/sass/flow.h src/sass/instruction.c src/sass/instruction.h src/sass/opcodes.c src/sass/opcodes.h \
	src/sass/writes.c \
	src/eval/binary.c src/eval/binary.h src/eval/frames.c src/eval/frames.h src/eval/machine.c \
	src/eval/machine.h src/eval/notation.c src/eval/notation.h src/eval/program.c src/eval/program.h \
	src/eval/scalars.c src/eval/scalars.h src/eval/sites.c src/eval/sites.h src/eval/value.c \
	src/eval/value.h
