ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src -I$(srcdir)/format -I$(srcdir)/include \
	-DRECORDER_FOLDER='"$(pkglibdir)"' -DWEB_FOLDER='"$(srcdir)/src/report/web"' $(COLLECTOR_FLAGS)
AM_CFLAGS = -std=c11 -pthread -fno-semantic-interposition -Wall -Wextra -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-missing-field-initializers $(WERROR)

# The installed library exports only what include/cudbg-core.map lists. The command and the unit tests
# link the same objects directly. It leaves out libhost, whose libunwind would take over a program's exceptions.
lib_LTLIBRARIES = libcudbg-core.la
include_HEADERS = include/cudbg-core.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = cudbg-core.pc
libcudbg_core_la_SOURCES = \
	src/api/basics.c src/api/handle.h src/api/reader.c src/api/utilities.c
libcudbg_core_la_LIBADD = libreader.la libfile.la
libcudbg_core_la_LDFLAGS = -version-info 0:0:0 -Wl,--version-script=$(srcdir)/include/cudbg-core.map
EXTRA_libcudbg_core_la_DEPENDENCIES = include/cudbg-core.map

noinst_LTLIBRARIES = libfile.la libreader.la libhost.la libview.la
libfile_la_LIBADD = $(FILE_LIBS)
libfile_la_SOURCES = \
	src/base/arena.c src/base/arena.h src/base/array.c src/base/array.h src/base/clock.h src/base/cursor.h \
	src/base/damage.c src/base/damage.h src/base/elf_note.h src/base/error.c src/base/error.h \
	src/base/limits.h src/base/map.c src/base/map.h src/base/output_file.c src/base/output_file.h \
	src/base/phrase.c src/base/phrase.h src/base/processors.h src/base/progress.h src/base/text.c \
	src/base/text.h src/base/util.h \
	src/store/blocks.c src/store/blocks.h src/store/pack.c src/store/pack.h src/store/search.c \
	src/store/search.h src/store/store.c src/store/store.h src/store/unwrap.c src/store/unwrap.h \
	src/core/container.c src/core/container.h src/core/core.c src/core/core.h src/core/exception.c \
	src/core/exception.h src/core/host_record.c src/core/host_record.h src/core/lane.c src/core/lane.h \
	src/core/memory.c src/core/memory.h src/core/notes.c src/core/notes.h src/core/salvage.c \
	src/core/salvage.h src/core/sections.c src/core/sections.h \
	src/writer/elf_stream.c src/writer/elf_stream.h src/writer/launches.c src/writer/notes.c \
	src/writer/notes.h src/writer/ranges.c src/writer/residents.c src/writer/writer.c src/writer/writer.h
libreader_la_LIBADD = $(READER_LIBS) -lm
libreader_la_SOURCES = \
	src/cubin/cfi.c src/cubin/cfi.h src/cubin/image.c src/cubin/image.h src/cubin/lines.c src/cubin/lines.h \
	src/cubin/names.c src/cubin/names.h src/cubin/parameters.c src/cubin/parameters.h \
	src/cubin/register_map.c src/cubin/register_map.h src/cubin/relocate.c src/cubin/storage.c \
	src/cubin/storage.h \
	src/dwarf/die.c src/dwarf/die.h src/dwarf/globals.c src/dwarf/globals.h src/dwarf/host_lines.c \
	src/dwarf/host_lines.h src/dwarf/plain_types.c src/dwarf/scopes.c src/dwarf/scopes.h \
	src/dwarf/spelling.c src/dwarf/types.c src/dwarf/types.h src/dwarf/units.c src/dwarf/units.h \
	src/sass/access.c src/sass/access.h src/sass/constants.c src/sass/constants.h src/sass/describe.c \
	src/sass/describe.h src/sass/flow.c src/sass/flow.h src/sass/instruction.c src/sass/instruction.h \
	src/sass/opcodes.c src/sass/opcodes.h src/sass/writes.c \
	src/eval/arguments.c src/eval/arguments.h src/eval/binary.c src/eval/binary.h src/eval/frames.c \
	src/eval/frames.h src/eval/machine.c src/eval/machine.h src/eval/notation.c src/eval/notation.h \
	src/eval/program.c src/eval/program.h src/eval/scalars.c src/eval/scalars.h src/eval/sites.c \
	src/eval/sites.h src/eval/twins.c src/eval/twins.h src/eval/value.c src/eval/value.h \
	src/expr/arithmetic.c src/expr/arithmetic.h src/expr/builtins.c src/expr/evaluate.c \
	src/expr/expression.h src/expr/names.c src/expr/objects.c src/expr/operators.c src/expr/parser.c \
	src/expr/tokens.c src/expr/tree.h src/expr/type_names.c \
	src/analysis/absence.c src/analysis/absence.h src/analysis/access.c src/analysis/access.h \
	src/analysis/address.c src/analysis/address.h src/analysis/address_map.c src/analysis/address_map.h \
	src/analysis/advice.c src/analysis/assertion.c src/analysis/assertion.h src/analysis/buffer.c \
	src/analysis/buffer.h src/analysis/call_tree.c src/analysis/call_tree.h src/analysis/census.c \
	src/analysis/census.h src/analysis/contents.c src/analysis/contents.h src/analysis/explain.c \
	src/analysis/faults.c src/analysis/faults.h src/analysis/findings.c src/analysis/findings.h \
	src/analysis/groups.c src/analysis/groups.h src/analysis/host_trace.c src/analysis/host_trace.h \
	src/analysis/launches.c src/analysis/launches.h src/analysis/library.c src/analysis/library.h \
	src/analysis/lookup.c src/analysis/lookup.h src/analysis/pattern.c src/analysis/probe.c \
	src/analysis/probe.h src/analysis/report.c src/analysis/report.h src/analysis/selection.c \
	src/analysis/selection.h src/analysis/signature.c src/analysis/signature.h src/analysis/sources.c \
	src/analysis/sources.h src/analysis/statistics.h src/analysis/watch.c src/analysis/watch.h \
	src/shrink/copy.c src/shrink/copy.h src/shrink/shrink.c src/shrink/shrink.h src/shrink/windows.c \
	src/shrink/windows.h
libhost_la_LIBADD = $(HOST_LIBS)
libhost_la_SOURCES = \
	src/host/capture.c src/host/capture.h src/host/file.c src/host/file.h src/host/host_core.c \
	src/host/host_core.h src/host/pair.c src/host/pair.h src/host/process.c src/host/process.h \
	src/host/symbolize.c src/host/symbolize.h src/host/unwind.c

libview_la_LIBADD = $(COMMAND_LIBS)
libview_la_SOURCES = \
	src/triage/buckets.c src/triage/file_names.c src/triage/suspects.c src/triage/triage.h \
	src/view/buffer.c src/view/buffer.h src/view/call_tree.c src/view/disassembly.c src/view/disassembly.h \
	src/view/export.c src/view/fault_text.c src/view/frame_text.c src/view/frame_text.h src/view/headline.c \
	src/view/history.c src/view/host.h src/view/host_json.c src/view/host_text.c src/view/inspect.h \
	src/view/inspect_json.c src/view/inspect_text.c src/view/inventory.c src/view/json.c src/view/json.h \
	src/view/listings.h src/view/maps.c src/view/occupancy.c src/view/output.h src/view/page.c \
	src/view/page.h src/view/progress.c src/view/progress.h src/view/records.c src/view/records.h \
	src/view/registers.c src/view/residents.c src/view/shrunk.c src/view/shrunk.h src/view/source.c \
	src/view/source.h src/view/stack_text.c src/view/table.c src/view/table.h src/view/thread.c \
	src/view/thread.h src/view/triage.h src/view/triage_json.c src/view/triage_record.c \
	src/view/triage_text.c src/view/value.c src/view/value.h src/view/verdict.c src/view/watch.c \
	src/view/watch.h src/view/watch_csv.c

bin_PROGRAMS = cudbg-core
cudbg_core_LDADD = libview.la libhost.la libreader.la libfile.la
cudbg_core_SOURCES = \
	src/report/code.c src/report/core.c src/report/core.h src/report/details.c src/report/layout.c \
	src/report/memory.c src/report/html.c src/report/html.h \
	src/launch/annotate.c src/launch/annotate.h src/launch/collectors.c src/launch/collectors.h \
	src/launch/dump.c src/launch/dump.h src/launch/job.c src/launch/job.h src/launch/nvdisasm.c \
	src/launch/nvdisasm.h src/launch/processes.c src/launch/processes.h src/launch/settings.c \
	src/launch/settings.h src/launch/spool.c src/launch/spool.h src/launch/survey.c src/launch/survey.h \
	src/launch/trigger.c src/launch/trigger.h src/launch/workers.c src/launch/workers.h \
	src/cli/command.h src/cli/commands.c src/cli/conclude.c src/cli/destination.c src/cli/destination.h \
	src/cli/disasm.c src/cli/expressions.c src/cli/extract.c src/cli/gather.c src/cli/gather.h \
	src/cli/host.c src/cli/inspect.c src/cli/listings.c src/cli/main.c src/cli/options.c src/cli/options.h \
	src/cli/pack.c src/cli/report.c src/cli/request.c src/cli/run.c src/cli/shell/editor.c \
	src/cli/shell/examine.c src/cli/shell/focus.c src/cli/shell/info.c src/cli/shell/lines.c \
	src/cli/shell/list.c src/cli/shell/shell.c src/cli/shell/shell.h src/cli/shell/verbs.c src/cli/shrink.c \
	src/cli/symbolize.c src/cli/text_file.c src/cli/text_file.h src/cli/thread.c src/cli/triage.c \
	src/cli/trigger.c src/cli/typed.c src/cli/typed.h \
	src/collector/policy.h

nodist_man1_MANS = cudbg-core.1
cudbg-core.1: cudbg-core$(EXEEXT) src/cli/manual.sh src/cli/manual.1.in
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/cli/manual.sh ./cudbg-core$(EXEEXT) $(srcdir)/src/cli/manual.1.in >$@.new && mv $@.new $@

completiondir = $(datadir)/bash-completion/completions
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(completiondir)' '$(DESTDIR)$(docdir)/docs' '$(DESTDIR)$(docdir)/format'
	$(INSTALL_DATA) $(srcdir)/src/cli/completion.bash '$(DESTDIR)$(completiondir)/cudbg-core'
	$(INSTALL_DATA) $(srcdir)/docs/* '$(DESTDIR)$(docdir)/docs'
	$(INSTALL_DATA) $(srcdir)/format/* '$(DESTDIR)$(docdir)/format'
uninstall-local:
	rm -rf '$(DESTDIR)$(completiondir)/cudbg-core' '$(DESTDIR)$(docdir)/docs' '$(DESTDIR)$(docdir)/format'

# The assembler takes these in, which the compiler's list of dependencies does not show.
web_files = \
	src/report/web/addresses.js src/report/web/body.html src/report/web/buffers.js \
	src/report/web/calls.js src/report/web/core.js src/report/web/elements.js src/report/web/explorer.js \
	src/report/web/main.js src/report/web/map.js src/report/web/selectors.js src/report/web/statistics.js \
	src/report/web/styles.css src/report/web/thread.js src/report/web/triage.js src/report/web/verdict.js \
	src/report/web/watch.js
src/report/html.$(OBJEXT): $(web_files)

collector_files = \
	src/collector/api.h src/collector/collection.c src/collector/collection.h src/collector/collector.c \
	src/collector/collector.h src/collector/inventory.c src/collector/inventory.h \
	src/collector/launches.c src/collector/memory.c src/collector/survey.c src/collector/warps.c \
	src/attend/attendant.c src/attend/attendant.h src/attend/engine.c src/attend/engine.h \
	src/attend/snapshot.c src/attend/snapshot.h src/attend/watchdog.c src/attend/watchdog.h
if COLLECTOR
cudbg_core_SOURCES += $(collector_files)
cudbg_core_LDADD += -ldl
endif

# The recorder goes into other people's programs, so it links only libc and never a sanitizer. libtool would hide it in a folder.
recorder_files = \
	src/recorder/allocations.c src/recorder/calls.c src/recorder/calls.h src/recorder/handshake.c \
	src/recorder/hooks.c src/recorder/journal.c src/recorder/kernels.c src/recorder/linker.c \
	src/recorder/observe.c src/recorder/recorder.h src/recorder/stacks.c
if RECORDER
recorderdir = $(pkglibdir)
recorder_DATA = libcudbg-core-recorder.so
endif
CLEANFILES = libcudbg-core-recorder.so cudbg-core.1 fuzzer
libcudbg-core-recorder.so: $(recorder_files) format/handshake.h format/journal.h format/our_notes.h
	$(AM_V_CCLD)sources=; for file in $(recorder_files); do \
		case $$file in *.c) sources="$$sources $(srcdir)/$$file";; esac; done; \
	$(CC) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) -fno-sanitize=all -fno-lto -fvisibility=hidden \
		-fPIC -shared -Wl,-z,now -o $@ $$sources -ldl

check_PROGRAMS = unit-tests
unit_tests_SOURCES = tests/unit/main.c tests/unit/lines.c tests/unit/names.c tests/unit/scalars.c \
	tests/unit/unit.h
unit_tests_LDADD = libreader.la libfile.la -lcmocka

# For a build with clang and -fsanitize=fuzzer-no-link; see docs/testing.md.
EXTRA_PROGRAMS = fuzzer
fuzzer_SOURCES = tests/fuzz/code.c tests/fuzz/files.c tests/fuzz/fuzz.h tests/fuzz/main.c
fuzzer_LDADD = libview.la libhost.la libreader.la libfile.la
fuzzer_LDFLAGS = -fsanitize=fuzzer

# Debian's packages install pytest for this interpreter, whichever python3 comes first on PATH.
python = /usr/bin/python3
python_run = CUDBG_CORE_BUILD=$(abs_builddir) PYTHONPATH=$(abs_srcdir)/tests PYTHONDONTWRITEBYTECODE=1 $(python)

check-local: all-am unit-tests
	$(python_run) -m pytest $(srcdir)/tests/command $(PYTEST_FLAGS)

# These need more tools; see docs/testing.md.
.PHONY: check-install check-browser check-slurm check-peers bench stage fuzz
check-peers: all
	$(python_run) -m pytest $(srcdir)/tests/peers $(PYTEST_FLAGS)
check-slurm: all
	$(python_run) -m pytest $(srcdir)/tests/slurm $(PYTEST_FLAGS)
check-browser: all
	$(python_run) -m pytest $(srcdir)/tests/browser $(PYTEST_FLAGS)
check-install: all
	$(python_run) -m pytest $(srcdir)/tests/install $(PYTEST_FLAGS)
bench: all
	$(python_run) -m bench $(BENCH)
stage: all
	$(python_run) -m staging

fuzz: cudbg-core fuzzer
	$(python_run) -m fuzz $(FUZZ)

clean-local:
	rm -rf stand-in cubins fuzzing bench

dist_doc_DATA = README
nobase_dist_doc_DATA = samples/README.md samples/pipelines/ci-step.sh samples/pipelines/triage.sbatch
EXTRA_DIST = $(recorder_files) $(web_files) src/cli/completion.bash src/cli/manual.1.in src/cli/manual.sh \
	include/cudbg-core.map .ci format docs samples setup tests/conftest.py tests/pytest.ini tests/bench tests/browser \
	tests/command tests/driver tests/fixtures tests/fuzz tests/install tests/kernels tests/peers tests/slurm \
	tests/staging tests/support
