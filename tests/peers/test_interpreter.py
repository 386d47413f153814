"""The tests' interpreter is the measure of other things, so it is measured too."""
import random
import struct
from collections import Counter

import pytest

from staging.code import Code
from staging.launch import Launch
from staging.launches import FIRST, OUT
from staging.operations import Unknown
from staging.words import MASK, signed
from support import toolkit
from support.command import ROOT

from . import decoder

KERNELS = ROOT / "tests/kernels"


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def expected(inputs, wide, narrow):
    """What arithmetic.cu gives, for each lane."""
    xs, ys = inputs[::2], inputs[1::2]
    sums = [sum(inputs[i] if i & 1 else -i for i in range(x & 15, 40, 1 + (y & 3))) & MASK for x, y in zip(xs, ys)]
    for lane, (x, y) in enumerate(zip(xs, ys)):
        a, b, u, v, long_x, long_y = signed(x), signed(y), x & MASK, y & MASK, x % 2**64, y % 2**64
        both = (v << 32 | u).to_bytes(8, "little")
        yield [x + y - wide, x * y + wide, quotient(x, y), long_x % long_y, quotient(x, 1000), long_x * long_y >> 64,
               x - 8 * y, x + 4 * b, x - 16 * b, a * b, x << (v & 63), x >> (v & 63), min(x, y),
               wide if x < y else x >= wide, quotient(a, b), u % v, quotient(a, 7) + a - 32 * quotient(a, 32),
               (u * v >> 32) + u & MASK, max(a, b) - min(u, v) & MASK, max(signed(u + v), narrow), abs(a),
               signed(a, 8) + signed(b, 16) + (a >> 8 & 255),
               u.bit_count() + 64 * (32 - v.bit_length()) + 4096 * (u & -u).bit_length(),
               int(f"{u:032b}"[::-1], 2) ^ ~u & v, int.from_bytes(bytes(both[i] for i in (3, 4, 1, 6)), "little"),
               (v << 32 | u) << narrow % 32 >> 32 & MASK, (a > 0 and b > 0) != (u > v),
               signed(xs[lane ^ 5] ^ ys[lane - 3 * (lane % 8 >= 3)] ^ xs[9]),
               sum((signed(p) < signed(q)) << i for i, (p, q) in enumerate(zip(xs, ys))), (u & 0xFFFF) * 3 // 4,
               wide * narrow - quotient(wide, 24) + (wide % 2**64 >> narrow % 64),
               (wide & MASK) // narrow + (wide > narrow), sums[lane], sum(sums) & MASK]


@pytest.mark.parametrize("arch", [80, 90, 100, 120])
def test_compiled_arithmetic_gives_what_its_source_says(arch):
    cubin, chance = toolkit.compile_cubin(KERNELS / "arithmetic.cu", arch), random.Random(arch)
    for sign in (1, -1):
        inputs = [chance.choice([1, -1]) * (chance.getrandbits(chance.choice([4, 20, 31, 40, 62])) + 1)
                  for _ in range(64)]
        wide, narrow = sign * chance.getrandbits(50), chance.randint(1, 5000)
        launch = Launch(cubin, 1, 32, struct.pack("<QQqi", OUT, FIRST, wide, narrow),
                        {OUT: bytes(32 * 512), FIRST: struct.pack("<64q", *inputs)}).run()
        assert not launch.blocks[0][0].live
        results = struct.iter_unpack("<64q", launch.core(with_memory=True).memory[OUT])
        for found, wanted in zip(results, expected(inputs, wide, narrow), strict=True):
            assert list(found[:len(wanted)]) == [signed(value, 64) for value in wanted]


def differing_writes(path):
    """Counts of what was compared, and the instructions that write other registers than nvdisasm's chart shows."""
    code, tally, differences = Code(toolkit.load(path)), Counter(), []
    code.prepare(code.sections)
    for section, instructions in decoder.with_registers(path).items():
        for instruction, writes, _ in instructions:
            try:
                operation = code[code.image.by_name[section].address + instruction.offset]
            except Unknown:
                tally["unknown"] += 1
                continue
            tally["compared"] += 1
            # The chart takes a load's condition for a result, has a call write all that the callee may, and
            # leaves out what R2P writes.
            conditions = {one.keys[0] for one in operation.conditions if operation.accesses}
            ours = {name for name in operation.outputs if name[-1].isdigit()}
            if ours - conditions != writes - conditions and operation.name not in ("CALL", "R2P", "R2UP"):
                differences.append((str(operation), ours, writes))
    return tally, differences


@pytest.mark.parametrize("arch", [80, "90a", "100a", 120])
def test_it_writes_the_registers_that_nvdisasm_shows(arch, figures):
    for kernel in ("instructions", "library"):
        tally, differences = differing_writes(toolkit.compile_cubin(KERNELS / f"{kernel}.cu", arch))
        assert differences == [] and tally["compared"] > 10 * tally["unknown"]
        figures["the interpreter's writes against nvdisasm"] += tally
