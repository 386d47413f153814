"""A CUTLASS kernel with line information: the callers of its retry loops, and the size of its crash reports."""
import os
import random
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import model, toolkit
from support.command import answer, text
from support.raw import RawCore


@pytest.fixture(scope="module")
def gemm():
    headers = Path(os.environ["CUDBG_CORE_TOOLS"]) / "cutlass/include"
    cubin = toolkit.compile_cubin(Path(__file__).parent / "kernels/gemm.cu", "90a", "-std=c++17", "-lineinfo",
                                  "--expt-relaxed-constexpr", "-DNDEBUG", f"-I{headers}")
    image = toolkit.load(cubin)
    code, labels = toolkit.disassemble(cubin)
    code = [one for one in code if "device_kernel" in one.section]
    return SimpleNamespace(image=image, entry=next(one.value for one in image.functions if one.is_kernel), code=code,
                           labels=labels, tries=[one.offset for one in code if one.name.endswith("TRYWAIT")])


def save(gemm, warps, folder):
    grid = model.Grid(gemm.image, gemm.entry, [model.Block((0, 0, 0), warps)], grid_dim=(132, 1, 1),
                      block_dim=(384, 1, 1), cluster_dim=(2, 1, 1))
    return RawCore(model.Core([model.Device([grid])])).save(folder / "core")


def retries(gemm):
    """Each first try, with the try in the loop that the compiler moved to the end for when it fails."""
    end = max(one.offset for one in gemm.code if one.name == "EXIT")
    for branch in gemm.code:
        if branch.name == "BRA" and branch.offset < end:
            _, target = gemm.labels[branch.operands[-1].strip("`()")]
            again = next((one for one in gemm.tries if end < target <= one < target + 0x40), None)
            if again:
                yield max(one for one in gemm.tries if one < branch.offset), again


def test_a_retry_loop_has_the_callers_of_its_first_try(gemm, tmp_path):
    def callers(offset):
        [group] = answer("inspect", save(gemm, [model.warp_at(gemm.entry + offset)], tmp_path))["groups"]
        assert group["activity"] == "mbarrier"
        return [(frame["file"], frame["line"]) for frame in group["frames"][1:]]

    pairs = [(callers(first), callers(again)) for first, again in retries(gemm)]
    assert len(pairs) >= 15 and len({str(first) for first, _ in pairs}) >= 7
    assert [again for _, again in pairs] == [first for first, _ in pairs]


def test_a_crash_fills_one_screen(gemm, tmp_path):
    chance = random.Random(1)
    accesses = [one for one in gemm.code if one.name.startswith(("LDG", "LDSM", "STSM", "UTMALDG", "UTMASTG"))]
    assert len(accesses) >= 20
    for access in accesses:
        warp = model.warp_at(gemm.entry + access.offset + 0x30, exception=14,
                             registers=[chance.getrandbits(32) for _ in range(168)])
        warp.error_pc = gemm.entry + access.offset
        others = [model.warp_at(gemm.entry + at, number) for number, at in enumerate(gemm.tries[::8], 1)]
        lines = text("inspect", save(gemm, [warp, *others], tmp_path)).splitlines()
        assert 28 <= len(lines) <= 30 and max(map(len, lines)) <= 100, "\n".join(lines)
