"""symbolize, disasm and extract."""
import pytest

from support.command import FIXTURES, STAGED, answer, first_fault, run, text
from support.snippets import image_of

CUBIN = FIXTURES / "bad_address-lineinfo.cubin"
CORE = STAGED / "bad_address-lineinfo.core"


def chain(frames):
    return [(frame["function"], frame["line"], frame["inlined"]) for frame in frames]


@pytest.mark.parametrize("build", ["debug", "lineinfo"])
def test_a_plain_cubin_agrees_with_its_core(build):
    core = STAGED / f"bad_address-{build}.core"
    fault = first_fault(core)
    inner = fault["location"][-1]
    assert (inner["mangled"], inner["demangled"]) == ("_Z5embed5Tableif", "embed(Table, int, float)")
    for file, where in [(core, fault["error_pc"]), (core, f"embed+{inner['offset']}"),
                        (FIXTURES / f"bad_address-{build}.cubin", f"_Z5embed5Tableif + {inner['offset']:#X}")]:
        result, = answer("symbolize", file, where)["results"]
        assert chain(result["frames"]) == [("cell_at", 12, True), ("embed", 18, False)]


def test_results_come_in_the_order_asked():
    results = answer("symbolize", CORE, "0x10", "lookup")["results"]
    assert [(r["pc"], r["frames"][0]["function"]) for r in results][0] == ("0x10", None)
    assert results[1]["frames"][0]["function"] == "lookup"


@pytest.mark.parametrize("where, status, words", [
    ("0x10", 1, "ambiguous"), ("nothing+0x10", 1, "no function is named"), ("lookup+0x99999", 1, "its size is"),
    ("16", 2, "neither"), ("lookup+0xZ", 2, "not SYMBOL")])
def test_refusals(where, status, words):
    assert words in run("symbolize", CUBIN, where, status=status).stderr


def test_library_headers_are_known_by_their_path(tmp_path):
    core = tmp_path / "core"
    core.write_bytes(CORE.read_bytes().replace(b"/tmp/cudbg-core/samples", b"/include/cutlass/gemm/x"))
    assert not answer("bt", core)["frames"][0]["library"]
    core.write_bytes(core.read_bytes().replace(b"bad_address.cu", b"bad_addres.hpp"))
    assert answer("bt", core)["frames"][0]["library"]


def test_the_first_frame_of_the_users_own_is_marked():
    assert "<- your code" not in text("bt", CORE)
    assert [f["library"] for f in answer("bt", STAGED / "trap-debug.core")["frames"]] == [True, False]
    assert "trap.cu:8   <- your code" in text("inspect", STAGED / "trap-debug.core")


def test_disasm_without_nvdisasm():
    listing = text("disasm", CORE, env={"PATH": ""})
    assert "nvdisasm is not on PATH" in listing and "bad_address.cu:12" in listing
    error, stop = (next(line for line in listing.splitlines() if mark in line) for mark in ("<- error", "<- stop"))
    assert "LD 4-byte read, generic [R4:R5]" in error and stop.startswith("=>")


def test_disasm_starts_nvdisasm_from_path(tmp_path):
    script = tmp_path / "nvdisasm"
    script.write_text('#!/bin/sh\nprintf "  /*%s*/  %s \\033[2J ;\\n" "${4#0x}" "$2"\n')
    script.chmod(0o755)
    assert "SM90 \\033[2J" in text("disasm", CORE, "--context", 0, env={"PATH": str(tmp_path)})
    script.write_text("#!/bin/sh\nexit 1\n")
    assert answer("disasm", CORE, env={"PATH": str(tmp_path)})["disassembler"] == "built-in"


def test_extract(tmp_path):
    file, = answer("extract", CORE, "-o", tmp_path / "images")["files"]
    assert open(file["path"], "rb").read() == image_of(CORE).data
    assert "exists" in run("extract", CORE, "-o", tmp_path / "images", status=1).stderr
    assert "module 3" in run("extract", CORE, "--module", 3, status=1).stderr
