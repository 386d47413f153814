"""Files, lines and inline chains against nvdisasm -gi."""
import re

import pytest

from support import toolkit
from support.command import ROOT, answer
from support.cubin import Cubin

KERNELS = ROOT / "tests/kernels"


def their_chains(path):
    """By (section, offset): the files and lines, innermost first, and whether they stand right above it.
    nvdisasm prints a chain only where its innermost line changes."""
    chains, chain, fresh, previous = {}, [], True, None
    for section, line in toolkit.listing(path, "-gi"):
        chain, previous = chain if section == previous else [], section
        if found := re.match(r'\s*//## File "(.*?)", line (\d+)', line):
            chain, fresh = [*([] if fresh else chain), (found[1], int(found[2]))], False
        elif instruction := toolkit.parse_instruction(section, line):
            chains[section[len(".text."):], instruction.offset], fresh = (chain, not fresh), True
    return chains


def compare(path, tally):
    cubin, chains = Cubin(path.read_bytes()), their_chains(path)
    nested = {f.name.split("$")[1] for f in cubin.functions if f.name.startswith("$_Z") or f.name.count("$") == 2}
    places, results = list(chains), []
    for at in range(0, len(places), 500):
        results += answer("symbolize", path, *(f"{f}+{offset}" for f, offset in places[at:at + 500]))["results"]
    for place, result in zip(places, results, strict=True):
        ours = [(frame["file"], frame["line"]) for frame in result["frames"] if frame["line"]]
        theirs, is_whole = chains[place]
        if ours == theirs:
            tally["agree, inlined" if len(ours) > 1 else "agree"] += 1
        elif not is_whole and ours[:1] == theirs[:1]:
            tally["agree as far as it prints"] += 1
        elif result["frames"][-1]["mangled"].startswith("__") and not ours:
            tally["excluded: a compiler's helper has no lines of its own"] += 1
        else:
            assert cubin.sm >= 90 and place[0] in nested and ours[0] == theirs[0], (place, ours, theirs)
            tally["excluded: its contexts drift"] += 1


@pytest.mark.parametrize("arch, nvcc", [(75, "nvcc"), (80, "nvcc12"), (90, "nvcc"), (90, "nvcc12"), (120, "nvcc")])
@pytest.mark.parametrize("kernel", ["calls", "library", "instructions"])
def test_chains(kernel, arch, nvcc, figures):
    tally = figures["inline chains against nvdisasm"]
    before = tally["agree, inlined"]
    compare(toolkit.compile_cubin(KERNELS / f"{kernel}.cu", arch, "-lineinfo", nvcc=nvcc), tally)
    assert tally["agree, inlined"] > before


def test_where_contexts_drift_we_give_the_chains_of_a_target_where_they_do_not():
    def chains(arch):
        path = toolkit.compile_cubin(KERNELS / "calls.cu", arch, "-lineinfo")
        kernel = Cubin(path.read_bytes()).function("_Z4walk")
        results = answer("symbolize", path, *(f"walk+{at}" for at in range(0, kernel.size, 16)))["results"]
        return {tuple((f["function"], f["line"]) for f in r["frames"][1:]) for r in results if len(r["frames"]) > 1}
    assert chains(90) == chains(80) and (("(anonymous namespace)::leaf", 29),) in chains(90)


def test_after_nvlink_each_object_keeps_its_inlined_names(tmp_path):
    """cuda-gdb gives the second object the first one's names."""
    objects = []
    for name in ("first", "second"):
        source = tmp_path / f"{name}.cu"
        source.write_text(f"__device__ __forceinline__ int in_{name}(int *p) {{ return p[*p]; }}\n"
                          f"__global__ void {name}(int *p) {{ *p = in_{name}(p); }}\n")
        objects.append(toolkit.compile_cubin(source, 90, "-lineinfo", "-rdc=true"))
    toolkit.output_of("nvlink", "-arch=sm_90", *objects, "-o", tmp_path / "linked.cubin")
    results = answer("symbolize", tmp_path / "linked.cubin",
                     *(f"{name}+{at}" for name in ("first", "second") for at in range(0, 128, 16)))["results"]
    assert {tuple(f["function"] for f in r["frames"]) for r in results if len(r["frames"]) > 1} == {
        ("in_first", "first"), ("in_second", "second")}
