"""The decoder, and the confidence that rests on it, against nvdisasm."""
import random
import re
from collections import Counter

import pytest

from support import model, toolkit
from support.command import ROOT, STAGED, answer
from support.library import write_core

from . import decoder

KERNELS = ROOT / "tests/kernels"
LONGEST_WINDOW = 40
JUMPS = ("BRA", "BRX", "JMP", "CALL", "RET", "EXIT", "BPT")


@pytest.fixture(scope="module", params=[75, 80, 86, 89, "90a", "100a", 120])
def cubins(request):
    paths = [toolkit.compile_cubin(KERNELS / f"{kernel}.cu", request.param, *flags) for kernel, *flags in
             [("instructions",), ("library",), ("calls",), ("types",), ("types", "-G")]]
    return {path: decoder.with_writes(path) for path in paths}


def test_operands_and_writes(cubins, figures):
    total = Counter()
    for path, sections in cubins.items():
        tally, differences = decoder.compare(path, sections)
        assert differences == []
        total += tally
    figures["instructions against nvdisasm"] += total
    assert total["instructions"] > 5000 and total["accesses"] > 1000


def windows(image, sections, chance):
    """For each access, a stretch of straight code after it: (error PC, stop PC, whether its address is written)."""
    for section, code in sections.items():
        base = image.by_name[section].address
        for start, (instruction, _) in enumerate(code):
            accesses = decoder.expected_accesses(instruction)
            if not accesses or instruction.guard or accesses[0][4] or "`" in "".join(instruction.operands):
                continue
            registers = set(re.findall(r"U?R\d+", accesses[0][3]))
            end = start + 1
            while end - start < LONGEST_WINDOW and not code[end][0].name.startswith(JUMPS):
                end += 1
            stop = chance.randint(start + 1, end)
            if registers:
                yield (base + instruction.offset, base + code[stop][0].offset,
                       any(registers & writes for _, writes in code[start:stop]))


def test_certain_means_not_written(cubins, tmp_path, figures):
    tally, chance = Counter(), random.Random(1)
    for path, sections in cubins.items():
        image = toolkit.load(path)
        cases = [case for _ in range(3) for case in windows(image, sections, chance)]
        # A grid each, since threads of one kernel with one error PC would be one fault.
        grids = [model.Grid(image, number, [model.Block((0, 0, 0), [model.Warp(number % 64, [
            model.Lane(0, (0, 0, 0), stop, [0] * 255, exception=14)], error_pc=error)], number // 64)], number + 1)
            for number, (error, stop, _) in enumerate(cases)]
        core = write_core(model.Core([model.Device(grids, sms=len(cases) // 64 + 1)]), tmp_path / "core")
        for (_, _, written), fault in zip(cases, answer("inspect", core)["faults"], strict=True):
            tally["written" if written else "free", fault["access"]["confidence"]] += 1
    figures["windows after an access"] += Counter({f"{a}: {b}": n for (a, b), n in tally.items()})
    free = sum(count for (truth, _), count in tally.items() if truth == "free")
    assert tally["written", "certain"] == 0 and tally["written", "stale"] > 300
    assert tally["free", "certain"] >= 0.95 * free > 500


def test_disasm_prints_nvdisasms_text():
    listing = answer("disasm", STAGED / "misaligned-bare.core")
    error, = (i for i in listing["instructions"] if i["is_error_pc"])
    assert (listing["disassembler"], error["text"]) == ("nvdisasm", "LDG.E.64 R2, desc[UR4][R4.64]")
