"""Faults that are staged by running shipped kernels, so that the true address and what went into it are known."""
import random

import pytest

from support import toolkit
from support.command import ROOT, answer

from . import libraries, sample
from .check import Check
from .kernel import load

# The least share of the faults for which each must be given. NCCL loads its pointers from shared memory just before
# it uses them, so a core without memory has sometimes lost them.
FLOORS = {"libnccl": {"address": 0.75, "base": 0.85}}
USUAL_FLOORS = {"address": 0.85, "base": 0.85}
WITH_MEMORY = 4 if libraries.IS_WHOLE else 2  # one kernel in so many also gets a core with memory
# Calls, recursion and arrays on the stack are rare in the libraries' samples.
OWN_SOURCES = "samples/deep_stack.cu", "samples/assert.cu", "tests/kernels/calls.cu", "tests/kernels/fields.cu"


@pytest.mark.parametrize("library", libraries.LIBRARIES, ids=libraries.name_of)
def test_faults(tmp_path, library, figures):
    check, chance, name = Check(tmp_path), random.Random(0), libraries.name_of(library)
    for arch in libraries.ARCHITECTURES:
        for number, (kernel, runs, faults) in enumerate(sample.staged(library, arch, libraries.SEED)):
            print(arch, kernel.name)
            check.others["kernels"] += 1
            check.others.update({f"a run ended at {run.unknown}" for run in runs if run.unknown})
            check.light(arch, kernel, faults)
            if number % WITH_MEMORY == 0:
                check.with_memory(kernel, chance.choice(faults))
    figures.update({f"faults in {name}: {title}": score for title, score in check.scores.items()})
    figures[f"faults in {name}: other counts"] = check.others
    figures["largest shrunk core, in bytes"][name] = check.largest_shrunk
    assert not check.wrong, "\n\n".join(check.wrong)
    buckets = answer("triage", tmp_path / "small")["buckets"]
    assert {bucket["signature"]["loose"]: bucket["count"] for bucket in buckets} == check.signatures
    score = check.scores["all"]
    for what, floor in FLOORS.get(name, USUAL_FLOORS).items():
        assert score[f"{what} given"] >= floor * score[what] > 0, what


@pytest.mark.parametrize("flag", ["-G", "-lineinfo"])
@pytest.mark.parametrize("arch", libraries.ARCHITECTURES)
def test_faults_in_our_own_kernels(tmp_path, arch, flag, figures):
    check, chance = Check(tmp_path), random.Random(0)
    for source in OWN_SOURCES:
        code = load(toolkit.compile_cubin(ROOT / source, arch, flag))
        for symbol in (one for one in code.image.functions if one.is_kernel):
            kernel, _, faults = sample.planted_in(code, symbol, sample.ORDINARY, chance)
            if faults:
                check.light(arch, kernel, faults)
    score = check.scores["all"]
    figures[f"faults in our own kernels, built with {flag}"].update(score)
    assert not check.wrong, "\n\n".join(check.wrong)
    assert score["address given"] >= 0.6 * score["address"] > 0
