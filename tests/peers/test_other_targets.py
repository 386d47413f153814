"""Asserts and wait loops in the code of each target and each way of building."""
import pytest

from support import model, toolkit
from support.command import ROOT, answer, first_fault
from support.library import write_core

TARGETS = pytest.mark.parametrize("arch, nvcc", [(75, "nvcc"), (80, "nvcc12"), (86, "nvcc"), (90, "nvcc12"),
                                                 (100, "nvcc"), (120, "nvcc")])


def kernel_code(source, arch, flags, nvcc):
    path = toolkit.compile_cubin(ROOT / source, arch, *flags, nvcc=nvcc)
    image = toolkit.load(path)
    kernel = next(f for f in image.functions if f.is_kernel)
    instructions, labels = toolkit.disassemble(path)
    return image, kernel.value, [i for i in instructions if i.section == ".text." + kernel.name], labels


def core_of(folder, image, entry, warps):
    grid = model.Grid(image, entry, [model.Block((0, 0, 0), warps)], block_dim=(1024, 1, 1))
    return write_core(model.Core([model.Device([grid])]), folder / "core")


@TARGETS
@pytest.mark.parametrize("flags", [(), ("-G",), ("-rdc=true",)], ids=str)
def test_assertions(tmp_path, arch, nvcc, flags):
    image, entry, code, _ = kernel_code("samples/assert.cu", arch, flags, nvcc)
    found = set()
    for call in (i for i in code if i.name.startswith("CALL")):
        warp = model.warp_at(0x7F0500001200, exception=12, calls=[entry + call.offset + 16], syscall_depth=1)
        said = first_fault(core_of(tmp_path, image, entry, [warp]))["assertion"]
        found.add((said["text"], said["file"], said["line"], said["function"]))
    function = "void scatter(int *, const int *, int)"
    assert found == {("slot >= 0", "assert.cu", 8, function),
                     ('slot < limit && "slot is past the end"', "assert.cu", 9, function)}


@TARGETS
@pytest.mark.parametrize("flags", [(), ("-G",)], ids=str)
def test_all_pcs_of_a_wait_loop_are_one_group(tmp_path, arch, nvcc, flags):
    image, entry, code, labels = kernel_code("samples/hang.cu", arch, flags, nvcc)
    poll = next(i.offset for i in code if i.name.startswith("LD") and ("STRONG" in i.name))
    start, end = next((labels[i.operands[-1][2:-1]][1], i.offset) for i in code
                      if i.name.startswith("BRA") and labels[i.operands[-1][2:-1]][1] <= poll < i.offset)
    stops = [start, poll, poll + 16, end]
    warps = [model.warp_at(entry + stop, number) for number, stop in enumerate(stops)]
    groups = answer("inspect", core_of(tmp_path, image, entry, warps))["groups"]
    assert [(group["activity"], group["threads"]) for group in groups] == [("polling", 128)]
