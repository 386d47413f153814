"""The decoder, and the confidence that rests on it, against nvdisasm."""
import random
import re
from collections import Counter

import pytest

from support import model, toolkit
from support.command import ROOT, STAGED, answer
from support.cubin import Cubin
from support.library import write_core

from . import decoder

KERNELS = ROOT / "tests/kernels"
LONGEST_WINDOW = 40
JUMPS = ("BRA", "BRX", "JMP", "CALL", "RET", "EXIT", "BPT")


# By the targets that are compiled for: those that share their code.
RELATIVES = {75: [], 80: [], 86: [87, 88], 89: [], "90a": [], "100a": ["103a", "110a"], 120: [121]}


@pytest.fixture(scope="module", params=RELATIVES)
def arch(request):
    return request.param


@pytest.fixture(scope="module")
def cubins(arch):
    paths = [toolkit.compile_cubin(KERNELS / f"{kernel}.cu", arch, *flags) for kernel, *flags in
             [("instructions",), ("copies",), ("library",), ("calls",), ("types",), ("types", "-G")]]
    return {path: decoder.with_registers(path) for path in paths}


def test_operands_and_writes(cubins, figures):
    total = Counter()
    for path, sections in cubins.items():
        tally, differences = decoder.compare(path, sections)
        assert differences == []
        total += tally
    figures["instructions against nvdisasm"] += total
    assert total["instructions"] > 5000 and total["accesses"] > 1000
    assert total["typed"] > 50 * total["untyped"]


def test_no_changed_bit_gives_wrong_operands(arch, cubins, tmp_path, figures):
    """Starts from one instruction of each kind that the compiler made, and from the rarer ones of shipped code."""
    kinds = {}
    for path, sections in cubins.items():
        image = Cubin(path.read_bytes())
        for section, instructions in sections.items():
            code = image.bytes_of(image.by_name[section])
            for instruction, _, _ in instructions:
                word = int.from_bytes(code[instruction.offset:instruction.offset + 16], "little")
                kinds[word & (0xFFF if word & 0x100 else 0x1FF), decoder.is_wide_or_carries(instruction)] = word
    seeds, host = [*kinds.values(), *decoder.RARE], next(iter(cubins))
    for target in (arch, *RELATIVES[arch]):
        names = decoder.our_decoding(seeds, host, target, tmp_path)
        typed = {word & 0x1FF for word, decoded in zip(seeds, names) if decoded["sources"] is not None}
        words = [other for word in seeds if word & 0x1FF in typed for other in decoder.neighbours(word)]
        count, differences = decoder.compare_words(words, host, target, tmp_path)
        assert differences == [] and count > 3000
        figures["changed instructions against nvdisasm"] += Counter(typed=count)


def kind_of_place(code, labels, offset, registers):
    """Whether some branch leads back over the offset, and whether it repeats a load into the registers too."""
    back = [(labels[i.operands[-1][2:-1]][1], i.offset) for i, _, _ in code if i.name.startswith("BRA")]
    loops = [(start, end) for start, end in back if start <= offset <= end]
    if any(registers & writes and decoder.expected_accesses(i) for start, end in loops
           for i, writes, _ in code[start // 16:end // 16]):
        return "in a loop that loads it"
    return "in a loop" if loops or any(i.name.startswith("BRX") for i, _, _ in code) else "free"


def windows(image, sections, labels, chance):
    """For each access, a stretch of straight code after it: (error PC, stop PC, what becomes of its address)."""
    for section, code in sections.items():
        base = image.by_name[section].address
        for start, (instruction, _, _) in enumerate(code):
            accesses = decoder.expected_accesses(instruction)
            if not accesses or instruction.guard or accesses[0][4] or "`" in "".join(instruction.operands):
                continue
            registers = set(re.findall(r"U?R\d+", accesses[0][3]))
            end = start + 1
            while end - start < LONGEST_WINDOW and not code[end][0].name.startswith(JUMPS):
                end += 1
            stop = chance.randint(start + 1, end)
            if registers:
                written = any(registers & writes for _, writes, _ in code[start:stop])
                yield (base + instruction.offset, base + code[stop][0].offset,
                       "written" if written else kind_of_place(code, labels, stop * 16, registers))


def test_certain_means_not_written(arch, cubins, tmp_path, figures):
    tally, chance = Counter(), random.Random(1)
    for path, sections in cubins.items():
        image, (_, labels) = toolkit.load(path), toolkit.disassemble(path)
        cases = [case for _ in range(3) for case in windows(image, sections, labels, chance)]
        # A grid each, since threads of one kernel with one error PC would be one fault.
        grids = [model.Grid(image, number, [model.Block((0, 0, 0), [model.Warp(number % 64, [
            model.Lane(0, (0, 0, 0), stop, [0] * 255, exception=14)], error_pc=error)], number // 64)], number + 1)
            for number, (error, stop, _) in enumerate(cases)]
        core = write_core(model.Core([model.Device(grids, sms=len(cases) // 64 + 1)]), tmp_path / "core")
        faults = sorted(answer("inspect", core)["faults"], key=lambda fault: fault["focus"]["grid"])
        for (_, _, truth), fault in zip(cases, faults, strict=True):
            tally[truth, fault["access"]["confidence"]] += 1
    figures["windows after an access"] += Counter({f"{a}: {b}": n for (a, b), n in tally.items()})
    free = sum(count for (truth, _), count in tally.items() if truth == "free")
    assert tally["written", "certain"] == 0 and tally["written", "stale"] + tally["written", "recovered"] > 300
    assert tally["free", "certain"] >= 0.95 * free > 500
    # At one access for sm_90a, which is tried three times, a predicate of zero contradicts the code before it.
    assert tally["in a loop", "stale"] <= (3 if arch == "90a" else 0) and tally["in a loop", "likely"] > 100
    # There the registers may hold data by now, and no address is better than that.
    assert tally["in a loop that loads it", "stale"] <= tally["in a loop that loads it", "likely"]


def test_a_uniform_address_that_lanes_take_turns_to_write(tmp_path):
    """The compiler's loop over the lanes' different mbarriers, stopped just after the access."""
    path = toolkit.compile_cubin(KERNELS / "copies.cu", "90a")
    image, sections = toolkit.load(path), decoder.with_registers(path)
    section, access = next((section, one) for section, code in sections.items()
                           for (one, _, _), (after, _, _) in zip(code, code[1:])
                           if one.name.startswith("SYNCS.EXCH") and after.name == "BRA.U.ANY")
    start = image.by_name[section].address
    register, offset = (int(part, 0) for part in re.search(r"UR(\d+)\+(\w+)", access.operands[1]).groups())
    lane = model.Lane(0, (0, 0, 0), start + access.offset + 16, [0] * 255, predicates=3, exception=14)
    warp = model.Warp(0, [lane], error_pc=start + access.offset, uniform=[0x400 * (i == register) for i in range(63)])
    core = model.Core([model.Device([model.Grid(image, start, [model.Block((0, 0, 0), [warp])], 1)])])
    said = answer("inspect", write_core(core, tmp_path / "core"))["faults"][0]["access"]
    assert (said["confidence"], said["lanes"][0]["address"]) == ("likely", hex(0x400 + offset))


def test_disasm_prints_nvdisasms_text():
    listing = answer("disasm", STAGED / "misaligned-bare.core")
    error, = (i for i in listing["instructions"] if i["is_error_pc"])
    assert (listing["disassembler"], error["text"]) == ("nvdisasm", "LDG.E.64 R2, desc[UR4][R4.64]")
