"""The public reader, as another program meets it: installed, and through pkg-config."""
import gzip
import os
import struct
import subprocess

import pytest

from command.test_changing_files import core_with_memory
from support import stand_in
from support.command import BUILD, FIXTURES, ROOT, STAGED, answer, sanitizers
from support.raw import RawCore, section_type, sections_of
from support.snippets import Snippet

PLANTED = FIXTURES / "planted.core"
NOT_FOUND = "error 6"


def output_of(*command, **how):
    result = subprocess.run(list(map(str, command)), capture_output=True, **how)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode("latin-1")


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    root = tmp_path_factory.mktemp("installed")
    output_of("make", "-C", BUILD, "install", f"DESTDIR={root}")
    [folder] = {path.parent for path in root.rglob("libcudbg-core.so")}
    flags = output_of("pkg-config", "--cflags", "--libs", "cudbg-core", env={
        **os.environ, "PKG_CONFIG_PATH": f"{folder}/pkgconfig", "PKG_CONFIG_SYSROOT_DIR": str(root)}).split()

    def build(source, *compiler):
        program = root / f"{compiler[0]}-{os.path.basename(source)}.out"
        output_of(*compiler, "-Wall", "-Werror", "-pedantic", *sanitizers(), "-o", program, ROOT / source, *flags,
                  f"-Wl,-rpath,{folder}")
        return program
    return build


@pytest.fixture(scope="module")
def ask(build):
    program = build("tests/driver/asker.c", "cc")
    return lambda *words: output_of(program, *words)


@pytest.mark.parametrize("compiler", [("cc", "-std=c99"), ("c++", "-x", "c++", "-std=c++11")], ids=lambda c: c[0])
def test_the_sample(build, compiler, tmp_path):
    program, core = build("samples/read_core.c", *compiler), STAGED / "bad_address-debug.core"
    (tmp_path / "core.gz").write_bytes(gzip.compress(core.read_bytes()))
    expected = ["thread 32 of 96: Warp illegal address"]
    for number, frame in enumerate(answer("bt", core)["frames"]):
        expected += [f"#{number} {frame['function']}, line {frame['line']}",
                     *(f"    {v['name']} = {v['value'] or '?'}" for v in frame["variables"])]
    lines = output_of(program, tmp_path / "core.gz", "row % 1000").splitlines()
    assert lines.pop(1).startswith("raised by LD 4-byte read") and lines == [*expected, "row % 1000 = 789"]
    assert "libunwind" not in output_of("ldd", program)


def test_memory_threads_and_errors(ask):
    assert ask(PLANTED, "read", 0x404, 2) == "0xa" and ask(PLANTED, "read", 0x220, 5) == "0x7"
    assert ask(PLANTED, "read", 16, 1) == ask(PLANTED, "thread", 1) == NOT_FOUND
    assert ask(PLANTED, "thread", 0) == answer("bt", PLANTED)["frames"][0]["pc"] + " 77"
    assert ask(ROOT / "README", "thread", 0) == "error 3"


@pytest.mark.parametrize("size", [0, 1 << 20])
def test_a_core_is_cut_while_it_is_open(build, tmp_path, size):
    program = build("tests/driver/host.c", "cc")
    assert output_of(program, core_with_memory(tmp_path), size).splitlines() == [
        "the image is kept", *["error 4: the file was cut while it was being read"] * 2, "the handler is ours"]


def test_a_core_that_lacks_threads_says_so(ask, tmp_path):
    whole = STAGED / "hang-bare.core"
    (tmp_path / "cut").write_bytes(whole.read_bytes()[:-999])
    assert [ask(core, "all_threads", 0) for core in (whole, tmp_path / "cut")] == ["0x1", "0x0"]


def test_code_and_images(ask, tmp_path):
    entry = answer("kernels", PLANTED)["kernels"][0]
    assert ask(PLANTED, "function", 0, "planted") == ask(PLANTED, "function", 0, entry["mangled"]) == entry["entry"]
    assert ask(PLANTED, "function", 0, "nope") == ask(PLANTED, "function", 1, "planted") == NOT_FOUND
    assert (ask(PLANTED, "code", entry["entry"]), ask(PLANTED, "code", 0x7F3000000000)) == ("0x1", "0x0")
    assert ask(PLANTED, "image", 1).encode("latin-1") == sections_of(PLANTED, section_type("image"))[0]
    snippet = Snippet()
    snippet.add_warp(0)
    raw = RawCore(snippet.core)
    assert ask(raw.save(tmp_path / "core"), "image", 0) == NOT_FOUND
    image = raw.find("image")
    raw.sections.append(type(image)(**{**vars(image), "type": 0x80000006, "data": b"as compiled"}))
    assert ask(raw.save(tmp_path / "core"), "image", 0) == "as compiled"


def test_host_addresses(ask, tmp_path):
    core = stand_in.capture(tmp_path, "kinds", "train")
    ranges = [one for one in answer("maps", core)["ranges"] if one["live"]]
    assert {bool(one["host_address"]) for one in ranges} == {True, False}
    for one in ranges:
        expected = hex(int(one["host_address"], 16) + 3) if one["host_address"] else NOT_FOUND
        assert ask(core, "host", int(one["address"], 16) + 3) == expected


@pytest.mark.parametrize("kind, number, name", [
    (1, 0, "CC0"), (2, 3, "P3"), (3, 1, "A1"), (4, 9, "R4.hi"), (5, 4, "R4"), (6, 0x20, "[0x20]"),
    (7, 0x10018, "[R1+0x18]"),
    (9, 1, "UP1"), (10, 8, "UR4.lo"), (11, 5, "UR5"), (12, 0, "RPC.LO"), (12, 1, "RPC.HI")])
def test_every_class_of_register(ask, tmp_path, kind, number, name):
    snippet = Snippet(sample="bad_address-debug")
    section = snippet.image.by_name[".nv_debug_info_reg_sass"]
    kernel = next(f.name for f in snippet.image.functions if f.is_kernel)
    table = kernel.encode() + struct.pack("<xI", 2) + b"".join(
        struct.pack("<I5sx3I", piece, b"%rd77", storage, 16, 32) for piece,
        storage in ((1, 0x5000007), (0, kind << 24 | number)))
    snippet.image.data[section.offset:section.offset + len(table)] = table
    core = snippet.save(tmp_path)
    assert ask(core, "registers", snippet.pc(2), "%rd77") == f"0 {kind} {number} {name}\n1 5 7 R7\n"
    assert (ask(core, "registers", snippet.pc(3), "rd77"), ask(core, "registers", snippet.pc(2), "%r1")) == ("",
                                                                                                             NOT_FOUND)
