"""Inputs that are cut or rewritten while they are open, and outputs that race or are interrupted."""
import contextlib
import json
import os
import shutil
import signal
import subprocess
import time

import pytest

from support import stand_in
from support.archives import through
from support.command import FIXTURES, PROGRAM, STAGED, run
from support.snippets import LOAD, Snippet

START = 0x7F3000000000
PLAIN = (STAGED / "bad_address-bare.core").read_bytes()


def core_with_memory(folder, size=3 << 20):
    """From 1 MiB, the command maps it."""
    snippet = Snippet(LOAD)
    snippet.add_fault(lambda lane: 0)
    snippet.core.flags, snippet.core.memory = 0, {START: os.urandom(size)}
    return snippet.save(folder)


def started(*arguments, **how):
    return subprocess.Popen([PROGRAM, *map(str, arguments)], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                            stderr=subprocess.PIPE, **how)


def rewrite(core):
    core.write_bytes(core.read_bytes()[:-9000] + bytes(9000))
    os.utime(core, (1, 1))


CHANGES = {"emptied": lambda core: os.truncate(core, 0), "rewritten": rewrite,
           "one byte short": lambda core: os.truncate(core, core.stat().st_size - 1),
           "replaced by a longer one": lambda core: core.write_bytes(PLAIN + bytes(4 << 20))}


@pytest.mark.parametrize("kind", ["small", "large", "packed"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_core_changes_under_the_shell(tmp_path, kind, change):
    core = core_with_memory(tmp_path, 9000 if kind == "small" else 3 << 20)
    if kind == "packed":
        core.write_bytes(through(PROGRAM, "pack", "-", "-o", "-")(core.read_bytes()))
    with started("shell", core, "--no-init", "--json") as shell:
        os.write(shell.stdin.fileno(), b"print 1\n")
        assert json.loads(shell.stdout.readline())["value"] == "1"
        CHANGES[change](core)
        output, _ = shell.communicate(b"mem %d\n" % (START + 8000))
    assert shell.returncode == 1 and "while it was being read" in json.loads(output)["error"]["message"]


@pytest.mark.parametrize("change", [lambda core: core.rename(core.with_name("moved")), os.unlink,
                                    lambda core: core.write_bytes(core.read_bytes() + b"more")],
                         ids=["renamed", "removed", "appended to"])
def test_changes_that_do_no_harm(tmp_path, change):
    core = core_with_memory(tmp_path)
    with started("shell", core, "--no-init") as shell:
        os.write(shell.stdin.fileno(), b"print 1\n")
        shell.stdout.readline()
        change(core)
        assert b"illegal address" in shell.communicate(b"inspect\n")[0] and shell.returncode == 0


@pytest.mark.parametrize("command", [("mem", START, "-t", "u32", "-n", 700000, "--json"), ("unpack", "-o", "-"),
                                     ("pack", "-o", "-")], ids=lambda command: command[0])
def test_a_core_is_cut_in_the_middle_of_an_answer(tmp_path, command):
    core = core_with_memory(tmp_path, (3 + 2 * os.cpu_count() * (command[0] == "pack")) << 20)
    with started(command[0], core, *command[1:], bufsize=0) as reader:
        first = reader.stdout.read(1)
        os.truncate(core, 0)
        output, errors = reader.communicate()
    assert reader.returncode == 1 and f"{core}: the file was cut while it was being read".encode() in errors
    assert "--json" not in command or json.loads(first + output)["error"]["code"] == "damaged"


@pytest.fixture(scope="module")
def cutter(tmp_path_factory):
    """Settings that cut the file CUT when its first image is opened, or the first output file."""
    source = tmp_path_factory.mktemp("cutter") / "cutter.c"
    source.write_text("""#include <dlfcn.h>\n#include <stdlib.h>\n#include <unistd.h>
        #define NEXT(name) (truncate(getenv("CUT"), 0) ? NULL : (__typeof__(&name))dlsym(RTLD_NEXT, #name))
        void *elf_memory(char *bytes, size_t size) { return NEXT(elf_memory)(bytes, size); }
        int mkostemp64(char *name, int flags) { return NEXT(mkostemp64)(name, flags); }""")
    library = stand_in.compile_host(source.with_suffix(".so"), "-shared", "-fPIC", source)
    return lambda core: {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0", "CUT": str(core)}


@pytest.mark.parametrize("size", [9000, 3 << 20])
@pytest.mark.parametrize("command", ["shrink", "report", "extract"])
def test_nothing_is_made_of_a_core_that_was_cut(tmp_path, cutter, command, size):
    core = core_with_memory(tmp_path, size)
    assert "was cut while" in run(command, core, "-o", tmp_path / "out", status=1, env=cutter(core)).stderr
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [core]


@pytest.mark.parametrize("size", [9000, 3 << 20])
def test_a_core_is_cut_under_triage(tmp_path, cutter, size):
    core = core_with_memory(tmp_path, size)
    [lost] = json.loads(run("triage", core, "--json", status=3, env=cutter(core)).stdout)["unreadable"]
    assert "was cut while" in lost["reason"]


@contextlib.contextmanager
def packing(folder, *options, **how):
    """It has begun to write, and waits for its input."""
    with started("pack", "-", "-o", folder / "out", *options, **how) as packer:
        while not list(folder.glob("out.partial-*")):
            assert packer.poll() is None
            time.sleep(0.01)
        yield packer


@pytest.fixture(params=["", "no RENAME_NOREPLACE", "nor links"])
def file_system(request, tmp_path_factory):
    """Settings under which files behave as on NFS, or on a simpler one."""
    source = tmp_path_factory.mktemp("simple") / "simple.c"
    source.write_text("#include <errno.h>\n" + "".join(
        f"int {name}() {{ errno = EINVAL; return -1; }}\n" for name in ["renameat2", "link"][:request.param_index]))
    library = stand_in.compile_host(source.with_suffix(".so"), "-shared", "-fPIC", source)
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def test_writers_with_one_name_lose_no_core(tmp_path, file_system):
    with packing(tmp_path, env=file_system) as late:
        (tmp_path / "a").write_bytes(PLAIN + b"first")
        run("pack", tmp_path / "a", "-o", tmp_path / "out", env=file_system)
        assert f"the new file is {tmp_path}/out.1".encode() in late.communicate(PLAIN + b"second")[1]
    with started("pack", "-", "-o", tmp_path / "out", env=file_system) as later:
        later.communicate(PLAIN + b"third")
    assert (late.returncode, later.returncode) == (1, 1)
    assert {path.name: through("lz4", "-d")(path.read_bytes())[len(PLAIN):] for path in tmp_path.glob("out*")} == {
        "out": b"first", "out.1": b"second", "out.2": b"third"}


def test_force_spares_every_input(tmp_path):
    symbols = shutil.copy(FIXTURES / "bad_address-lineinfo.cubin", tmp_path)
    assert "is the input" in run("report", STAGED / "bad_address-bare.core", "--symbols", symbols, "-o", symbols,
                                 "--force", status=1).stderr


def test_force_replaces_a_file_that_appears(tmp_path):
    with packing(tmp_path, "--force") as packer:
        (tmp_path / "out").write_text("other")
        packer.communicate(PLAIN)
    assert packer.returncode == 0 and os.listdir(tmp_path) == ["out"] and (tmp_path / "out").stat().st_size > 99


@pytest.mark.parametrize("name", ["SIGQUIT", "SIGUSR1", "SIGXCPU", "SIGALRM", "SIGRTMIN", "SIGTERM"])
def test_no_signal_leaves_a_partial_file(tmp_path, name):
    number = getattr(signal, name)
    with packing(tmp_path, cwd="/proc", preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as packer:
        packer.send_signal(number)
        assert packer.wait() == -number and not os.listdir(tmp_path)


def test_an_ignored_signal_stays_ignored(tmp_path):
    with packing(tmp_path, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as packer:
        packer.send_signal(signal.SIGHUP)
        packer.communicate(PLAIN)
    assert packer.returncode == 0
