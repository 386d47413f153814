"""Every frame and variable against cuda-gdb."""
import re
from collections import Counter

import pytest

from staging.launch import Launch
from staging.launches import PLANTED
from support import toolkit
from support.command import FIXTURES, ROOT, STAGED, answer, values
from support.library import Writer, write_core

from . import sweep
from .transcripts import gdb_commands

KERNELS = ROOT / "tests/kernels"


@pytest.mark.parametrize("nvcc", ["nvcc", "nvcc12"])
@pytest.mark.parametrize("arch", [75, 80, 90, 100, 120])
def test_sweep(tmp_path, arch, nvcc, figures):
    total = Counter()
    for kernel, *flags in [("types",), ("calls",), ("library",), ("pressure", "-maxrregcount=24")]:
        image = toolkit.load(toolkit.compile_cubin(KERNELS / f"{kernel}.cu", arch, "-G", *flags, nvcc=nvcc))
        core = sweep.sweep_core(image, stops=200, seed=arch)
        path = write_core(core, tmp_path / f"{kernel}.core")
        tally, differences = sweep.compare(path, toolkit.cuda_gdb(path, gdb_commands(core)), tmp_path)
        assert differences == []
        total += tally
    figures["variables against cuda-gdb"] += total
    assert total["known"] >= 5000 and total["(of the known, spilled)"] >= 100 and total["(corrupted on purpose)"] > 999


def test_at_every_instruction_an_argument_is_right_or_marked(tmp_path, figures):
    """The code is run, so the true values are known. This covers half-live register pairs, prologues and
    epilogues, where the sweep cannot rely on cuda-gdb."""
    truth = {"nowhere": hex(0x7F3000000000), "first": str(0x5000000000), "scale": "1.5"}
    blocks, threads, parameters, memory = PLANTED
    launch = Launch(toolkit.compile_cubin(KERNELS / "planted.cu", 90, "-G"), blocks, threads,
                    parameters[:8] * 2 + parameters[16:], memory)
    (warp,), = launch.blocks
    seen = Counter()
    while warp.live:
        if warp.group.calls and launch.image.function_at(warp.group.pc).name != "_Z4keepPKv":
            core = write_core(launch.core(with_memory=True), tmp_path / "core")
            for frame in answer("bt", core)["frames"]:
                for variable in (v for v in frame["variables"] if v["name"] in truth):
                    verdict = "uncertain" if variable["uncertain"] else "right" if variable["value"] else "absent"
                    assert verdict != "right" or variable["value"] == truth[variable["name"]], frame
                    seen[verdict] += 1
        warp.step()
    figures["arguments against a run of the code"] += seen
    assert seen["right"] > 2 * seen["absent"] > 20 * seen["uncertain"] > 0


def planted_frames(cubin, folder):
    return answer("bt", write_core(Launch(cubin, *PLANTED).run().core(with_memory=True), folder / "core"))["frames"]


def test_spills_in_outer_frames_hold_their_planted_values(tmp_path):
    """cuda-gdb reads them relative to the innermost frame's stack pointer."""
    cubin = toolkit.compile_cubin(KERNELS / "planted.cu", 90, "-G", "-maxrregcount=24")
    frames = planted_frames(cubin, tmp_path)
    planted = answer("bt", FIXTURES / "planted.core")["frames"]
    spills = [(variable["value"], twin["value"]) for frame, other in zip(frames[1:], planted[1:], strict=True)
              for variable, twin in zip(frame["variables"], other["variables"], strict=True)
              if "[R" in (variable["location"] or "") and not variable["type"].endswith(("*", "&"))]
    assert len(spills) >= 3 and all(ours == expected for ours, expected in spills)


def test_planted_values_after_nvlink(tmp_path):
    """nvlink leaves CIE offsets wrong, and cuda-gdb then loses those functions' frames."""
    linked = tmp_path / "linked.cubin"
    toolkit.output_of("nvlink", "-g", "-arch=sm_90", "-o", linked,
                      toolkit.compile_cubin(KERNELS / "planted.cu", 90, "-G", "-rdc=true"))
    frames = planted_frames(linked, tmp_path)
    assert (values(frames[3])["wide"], values(frames[4])["far"]) == (str(0x1122334455667707), "-5000000007")


@pytest.mark.parametrize("sample", sorted(STAGED.glob("*.core")), ids=lambda path: path.stem)
def test_cuda_gdb_opens_what_we_write(tmp_path, sample):
    core = tmp_path / "core"
    core.write_bytes(sample.read_bytes())
    with Writer(core, "append") as writer:
        writer.add_note(b"tests", 1, b"appended")
    ours = answer("bt", core)
    thread = ours["thread"]
    transcript = toolkit.cuda_gdb(core, [f"cuda sm {thread['sm']} warp {thread['warp']} lane {thread['lane']}", "bt",
                                         "print/x $pc", "print/x $R1"])
    stack_pointer = answer("regs", core)["registers"][1]["value"]
    assert f"$1 = {ours['frames'][0]['pc']}\n$2 = {stack_pointer}\n" in transcript
    assert re.search(ours["frames"][-1]["function"] + ".*<<<", transcript)
