ACLOCAL_AMFLAGS = -I build-aux/m4
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src -I$(srcdir)/format -I$(srcdir)/include \
	-DRECORDER_FOLDER='"$(pkglibexecdir)"' -DWEB_FOLDER='"$(srcdir)/src/page/web"' $(COLLECTOR_FLAGS)
AM_CFLAGS = -std=c11 -pthread -fno-semantic-interposition -Wall -Wextra -Wshadow -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla -Wno-missing-field-initializers $(WERROR)

include src/sources.am

# The installed library exports only what include/cudbg-core.map lists. The command and the unit tests
# link the same objects directly.
lib_LTLIBRARIES = libcudbg-core.la
include_HEADERS = include/cudbg-core.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = cudbg-core.pc
libcudbg_core_la_SOURCES = $(api_files)
libcudbg_core_la_LIBADD = libsession.la libhost.la libreader.la libfile.la
libcudbg_core_la_LDFLAGS = -version-info 1:0:1 -Wl,--version-script=$(srcdir)/include/cudbg-core.map
EXTRA_libcudbg_core_la_DEPENDENCIES = include/cudbg-core.map

noinst_LTLIBRARIES = libfile.la libreader.la libhost.la libsession.la libview.la
libfile_la_LIBADD = $(FILE_LIBS)
libfile_la_SOURCES = $(file_files)
libreader_la_LIBADD = $(READER_LIBS) -llz4 -lm
libreader_la_SOURCES = $(reader_files)
libhost_la_LIBADD = $(HOST_LIBS)
libhost_la_SOURCES = $(host_files)

libsession_la_LIBADD = $(JSON_LIBS)
libsession_la_SOURCES = $(session_files)
libview_la_LIBADD = $(COMMAND_LIBS)
libview_la_SOURCES = $(view_files)

bin_PROGRAMS = cudbg-core
cudbg_core_LDADD = libview.la libsession.la libhost.la libreader.la libfile.la
cudbg_core_SOURCES = $(command_files)

if MANUAL
nodist_man1_MANS = cudbg-core.1
endif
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
src/page/html.$(OBJEXT): $(web_files)

if COLLECTOR
cudbg_core_SOURCES += $(collector_files)
cudbg_core_LDADD += -ldl
endif

# The recorder goes into other people's programs, so it links only libc and the demangler, and never a sanitizer. libtool would hide it in a folder.
if RECORDER
recorderdir = $(pkglibexecdir)
recorder_DATA = libcudbg-core-recorder.so
endif
CLEANFILES = libcudbg-core-recorder.so cudbg-core.1 fuzzer
libcudbg-core-recorder.so: $(recorder_files) $(srcdir)/format/*.h
	$(AM_V_CCLD)sources=; for file in $(recorder_files); do \
		case $$file in *.c) sources="$$sources $(srcdir)/$$file";; esac; done; \
	$(CC) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) -fno-sanitize=all -fno-lto -fvisibility=hidden \
		-fPIC -shared -Wl,-z,now -o $@ $$sources -Wl,--exclude-libs,ALL -liberty -ldl

check_PROGRAMS = unit-tests
unit_tests_SOURCES = $(unit_files)
unit_tests_LDADD = libreader.la libfile.la -lcmocka

# For a build with clang and -fsanitize=fuzzer-no-link; see docs/testing.md.
EXTRA_PROGRAMS = fuzzer
fuzzer_SOURCES = $(fuzz_files)
fuzzer_LDADD = libview.la libsession.la libhost.la libreader.la libfile.la
fuzzer_LDFLAGS = -fsanitize=fuzzer

# Debian's packages install pytest for this interpreter, whichever python3 comes first on PATH.
python = /usr/bin/python3
python_run = CUDBG_CORE_BUILD=$(abs_builddir) PYTHONPATH=$(abs_srcdir)/tests PYTHONDONTWRITEBYTECODE=1 $(python)
pytest = $(python_run) -m pytest --numprocesses auto

check-local: all-am unit-tests
	$(pytest) $(srcdir)/tests/command $(PYTEST_FLAGS)

# See docs/installing.md. A cross build takes the man page from this one.
.PHONY: packages packages-aarch64
make_packages = PYTHONDONTWRITEBYTECODE=1 $(python) $(srcdir)/packaging/make_packages.py
packages:
	$(make_packages) $(host_cpu) .
packages-aarch64: cudbg-core.1
	$(make_packages) aarch64 .

# These need more tools; see docs/testing.md.
.PHONY: check-aarch64 check-install check-browser check-editor check-slurm check-peers check-corpus check-release \
	bench stage picture fuzz
check-peers: all
	$(pytest) $(srcdir)/tests/peers $(PYTEST_FLAGS)
check-corpus: all
	$(pytest) $(srcdir)/tests/corpus $(PYTEST_FLAGS)
check-release:
	$(srcdir)/.ci/release
check-slurm: all
	$(python_run) -m pytest $(srcdir)/tests/slurm $(PYTEST_FLAGS)
check-browser: all
	$(python_run) -m pytest $(srcdir)/tests/browser $(PYTEST_FLAGS)
picture: all
	$(python_run) -m browser.picture
check-editor: all
	$(python_run) -m pytest $(srcdir)/tests/editor $(PYTEST_FLAGS)
check-aarch64: all packages-aarch64
	$(python_run) -m aarch64 --numprocesses auto $(PYTEST_FLAGS)
check-install: all packages
	$(pytest) --dist loadfile $(srcdir)/tests/install $(PYTEST_FLAGS)
bench: all
	$(python_run) -m bench $(BENCH)
stage: all
	$(python_run) -m staging

fuzz: cudbg-core fuzzer
	$(python_run) -m fuzz $(FUZZ)

clean-local:
	rm -rf stand-in compilers cubins corpus fuzzing bench packages packages-work

dist_doc_DATA = README NEWS
nobase_dist_doc_DATA = samples/README.md samples/pipelines/ci-step.sh samples/pipelines/triage.sbatch
vscodedir = $(docdir)/samples/editors/vscode
dist_vscode_DATA = samples/editors/vscode/package.json
dist_vscode_SCRIPTS = samples/editors/vscode/adapter
EXTRA_DIST = $(recorder_files) $(web_files) src/cli/completion.bash src/cli/manual.1.in src/cli/manual.sh \
	include/cudbg-core.map .ci format docs packaging pyproject.toml python samples setup \
	tests/conftest.py tests/aarch64 tests/pytest.ini tests/bench tests/browser \
	tests/command tests/compilers tests/corpus tests/driver tests/editor tests/fixtures tests/fuzz tests/install tests/kernels tests/peers \
	tests/pythons tests/races tests/slurm tests/staging tests/support
