import math
import os
import struct

import numpy
import pytest

from support import model
from support.command import FIXTURES, answer, run, text
from support.snippets import ARGUMENTS, LOAD, Snippet

PLANTED, START = FIXTURES / "planted.core", ARGUMENTS[0]


def holding(folder, memory):
    snippet = Snippet(LOAD)
    snippet.add_fault(lambda lane: 0)
    snippet.core.flags, snippet.core.memory = 0, {START + offset: data for offset, data in memory.items()}
    return snippet.save(folder)


def elements(*arguments):
    return [value for stretch in answer("mem", *arguments)["stretches"] for value in stretch["values"]]


@pytest.mark.parametrize("kind, data, values", [
    ("i8", b"\xff\x7f", [-1, 127]), ("uint8_t", b"\xff", [255]), ("short", struct.pack("<h", -300), [-300]),
    ("u32", b"\xff" * 4, [2**32 - 1]), ("i64", struct.pack("<q", -2**40), [-2**40]),
    ("float", struct.pack("<2f", 1.5, -math.inf), [1.5, -math.inf]), ("F64", struct.pack("<d", 0.1), [0.1]),
    ("half", struct.pack("<e", -2.5), [-2.5]), ("bf16", b"\x40\x40", [3]), ("e4m3", b"\x7e\x01", [448, 2**-9]),
    ("e5m2", b"\x7b\xfc", [57344, -math.inf])])
def test_each_type_on_the_screen_and_in_numpy(tmp_path, kind, data, values):
    choice = (holding(tmp_path, {0: data}), hex(START), "--type", kind, "--count", len(values))
    assert list(map(float, elements(*choice))) == values
    run("mem", *choice, "-o", tmp_path / "a.npy")
    run("mem", *choice, "-o", tmp_path / "raw")
    assert numpy.load(tmp_path / "a.npy").tolist() == values and (tmp_path / "raw").read_bytes() == data


def test_every_8_bit_float_is_exact(tmp_path):
    expected = numpy.frombuffer(bytes(b for bits in range(0x7C) for b in (0, bits)), "<f2").tolist()
    shown = elements(holding(tmp_path, {0: bytes(range(0x7C))}), hex(START), "-t", "e5m2", "-n", 0x7C)
    assert list(map(float, shown)) == expected and shown[0x58] == "128"


def test_numbers_in_an_address_have_64_bits(tmp_path):
    snippet = Snippet(LOAD)
    snippet.add_fault(lambda lane: START)
    snippet.image.banks[3] = START
    snippet.image.by_name[".nv.constant3"] = snippet.image.by_name[".shstrtab"]
    snippet.core.flags, snippet.core.memory = 0, {START: b"\3\4", 1 << 31: b"\5", 1 << 32: b"\6",
                                                  model.SHARED_WINDOW: b"\7"}
    core = snippet.save(tmp_path)
    for address, space, value in (("3<<32|0", "constant", 3), ("(3<<32)+1", "constant", 4), ("1<<31", "global", 5),
                                  ("4096*1024*1024", "generic", 6), ("0xffffffff+1", "generic", 6),
                                  ("gridDim.x<<32|0", "generic", 6), (hex(model.SHARED_WINDOW), "global", 7)):
        assert elements(core, address, "--space", space, "-t", "u8", "-n", 1) == [str(value)], address
    assert answer("mem", core, "gridDim.x * 65536 * 65536 + 8")["address"] == "0x8"
    assert [answer("print", core, one)["value"] for one in ("(int *)(gridDim.x<<32)", "1<<32")] == ["0x100000000", "0"]


def test_the_expression_gives_the_type_count_and_space():
    assert elements(PLANTED, "matrix") == ["1", "2", "3", "-4"] and answer("mem", PLANTED, "tile")["space"] == "shared"
    assert elements(PLANTED, "0x404", "--space", "shared", "-t", "int", "-n", 2) == ["10", "20"]
    assert elements(PLANTED, "/x", "global", "-n", 1) == ["0x0000004d"]
    assert elements(PLANTED, "0x220", "--space", "parameter", "-t", "int", "-n", 1) == ["7"]
    assert "68 65 6c 6c 6f" in text("mem", PLANTED, "message", "--type", "hex")
    assert "optimized out" in run("mem", PLANTED, "result", status=1).stderr


def test_gaps_are_never_zeros(tmp_path):
    core = holding(tmp_path, {0: b"\1" * 70002, 70002: b"\1" * 5, 1 << 36: b"\2" * 8})
    whole = (core, hex(START), "-t", "u32", "-n", (1 << 34) + 3)
    assert [(s["state"], s["count"]) for s in answer("mem", *whole)["stretches"]] == [
        ("known", 16384), ("known", 1117), ("not_dumped", (1 << 34) - 17501), ("known", 2), ("not_dumped", 1)]
    statistics = answer("mem", *whole, "--stats")
    assert (statistics["missing"], statistics["zeros"]) == ((1 << 34) + 3 - 17503, 0)
    assert "--count 17501 ends before it" in run("mem", *whole, "-o", tmp_path / "out", status=1).stderr
    assert "<not dumped>: 128 bytes" in text("mem", core, "16") and os.listdir(tmp_path) == [core.name]


def test_statistics(tmp_path):
    core = holding(tmp_path, {0: struct.pack("<6f", 0, -4, math.nan, 10, math.inf, math.nan)})
    result = answer("mem", core, "*(float *)$arg0@6", "--stats")
    assert (result["minimum"], result["maximum"]) == (dict(value="-4", index=1), dict(value="10", index=3))
    assert [result[name] for name in ("mean", "zeros", "nan", "infinite", "missing")] == [2, 1, 2, 1, 0]
    assert "2; first at [2]" in text("mem", core, "*(float *)$arg0@6", "--stats")


def test_refusals(tmp_path):
    core = holding(tmp_path, {0: bytes(128)})
    assert "bfloat16" in run("mem", core, "0", "--type", "complex", status=2).stderr
    assert "is the input" in run("mem", core, hex(START), "-o", core, "--force", status=1).stderr
    assert "can hold" in run("mem", core, "0", "--space", "local", "-n", 1 << 40, status=1).stderr
