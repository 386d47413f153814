"""Expressions in one thread. The values are those of tests/kernels/planted.cu, and the rules C's."""
import random
import struct
import subprocess

import pytest

from support import model
from support.command import FIXTURES, STAGED, answer, run, text
from support.snippets import ARGUMENTS, LOAD, Snippet

CORE, BARE = FIXTURES / "planted.core", STAGED / "bad_address-bare.core"


def printed(expression, *options, core=CORE):
    result = answer("print", core, expression, *(options or (["--frame", 4] if core == CORE else [])))
    return result["value"] or result["state"], result["type"]


@pytest.mark.parametrize("expression, value, kind", [
    ("seed * 2 + 1", "15", "int"), ("-seed / 2", "-3", "int"), ("-seed % 2", "-1", "int"), ("~seed", "-8", "int"),
    ("seed - 8u", "4294967295", "unsigned int"), ("far >> 1", "-2500000004", "long"), ("-1 < 1u", "false", "bool"),
    ("letter + letter", "144", "int"), ("2147483647 + 1", "-2147483648", "int"), ("3000000000", "3000000000", "long"),
    ("0xffffffff", "4294967295", "unsigned int"), ("1'000 + 010 + 0b11", "1011", "int"),
    (r"'\n' + '\x41'", "75", "int"),
    ("scale / 2", "0.75", "float"), ("0.1f + 0.2", "0.30000000149011613", "double"), ("half * 2", "-5", "float"),
    ("1 / 0.0", "inf", "double"), ("isnan(0 / 0.0) && !isinf(scale)", "true", "bool"), ("(int)-2.7", "-2", "int"),
    ("(int)1e20", "2147483647", "int"), ("(unsigned char)300", "44 ','", "unsigned char"),
    ("(__int128)far * far", str(5000000007**2), "__int128"), ("float(seed) / 2", "3.5", "float"),
    ("seed > 5 ? 1 : 2.5", "1", "double"), ("seed == 7 || 1 / 0", "true", "bool"), ("1 | 2 ^ 3 & 4 << 1", "3", "int"),
    ("settings.gain[1]", "-2.25", "float"), ("bits.middle", "-9", "int"), ("derived.id", "12", "int"),
    ("(&derived)->extra", "0.125", "double"), ("matrix[1]", "{3, -4}", "short [2]"), ("**matrix", "1", "short"),
    ("tile[1]@seed-4", "{10, 20, 30}", "int [3]"), ("*message@2", '"he"', "const char [2]"),
    ("&tile[3] - tile", "3", "long"), ("*(tile + 2)", "20", "int"), ("&tile[1]", "0x404", "@shared int *"),
    ("*(@shared int *)0x408", "20", "int"), ("*(int @shared *)(int *)&tile[3]", "30", "int"),
    ("(int *)tile", hex(model.SHARED_WINDOW + 0x400), "int *"), ("(int *)tile == tile", "true", "bool"),
    ("*(@local short *)(long)matrix", "1", "short"), ("*(@global int *)global", "77", "int"),
    ("(*(short (*)[4])matrix)[3]", "-4", "short"), ("((int2 *)tile)[1]", "{x = 20, y = 30}", "int2"),
    ("*(__half *)&half", "-2.5", "__half"), ("((Word *)&scale)->bits", "1069547520", None),
    ("counter", "77", "int"), ("global == &::counter", "true", "bool"), ("colour == BLUE", "true", "bool"),
    ("(Colour)5", "GREEN", "Colour"), ("sizeof(struct Derived) + sizeof matrix", "24", "unsigned long"),
    ("blockDim.x * warpSize", "32", "unsigned int"), ("threadIdx", "{x = 0, y = 0, z = 0}", "dim3"),
    ("$arg2.count", "7", "int"), ("$pc > planted", "true", "bool"), ("\u00a0seed\r\n", "7", "int"),
    ("result + 1", "optimized_out", "long"), ("1 / result", "optimized_out", "long"), ("*nowhere", "not_dumped", None),
    ("seed ? 1 : *nowhere", "1", "long"), ("/x matrix", "{{0x1, 0x2}, {0x3, 0xfffc}}", None), ("/t seed", "111", None),
    ("/z letter", "0x48", None), ("/o 8", "010", None), ("/c 65", "65 'A'", None), ("/u -1", "4294967295", None),
    ("/f word.bits", "1.5", None), ("/x scale", "0x3fc00000", None)])
def test_values(expression, value, kind):
    found = printed(expression)
    assert found == (value, kind or found[1])


def test_names_belong_to_their_frame():
    assert printed("level", "--frame", 3)[0] == "207" and printed("seed + 1", "--frame", 3)[0] == "8"
    assert text("print", CORE, "seed", "--frame", 3).startswith("(int &) @0x")
    assert "frame 3 has it" in run("print", CORE, "seed", status=1).stderr


def test_words_as_a_shell_splits_them():
    assert text("print", CORE, "/x", "-step", "*", "-2", "--frame", 1) == "0x1c\n"
    assert text("print", "--format", "x", CORE, "--", "255") == "0xff\n"
    assert "is not a format" in run("print", CORE, "/q 1", status=2).stderr


@pytest.mark.parametrize("expression, column, words", [
    ("seed +", 7, "expected a value"), ("(seed", 6, "expected )"), ("seed seed", 6, "expected an operator"),
    ("1 + nope", 5, "nothing is named nope"), ("pair.z", 6, "int2 has no member z"), ("*seed", 1, "not a pointer"),
    ("seed = 1", 6, "cannot be changed"), ("keep(0)", 1, "cannot run"), ("4 / (seed - 7)", 3, "division by zero"),
    ("&far", 1, "in a register"), ("pair + 1", 1, "this is int2"), ("1.5 % 2", 5, "only integers"),
    ("tile[0]@0", 8, "must be positive"), ("$R300", 1, "is not like $R4"), ("$arg4", 1, "has 4 arguments"),
    ("(struct Nope *)0", 9, "no type is named Nope"), ("seed \u2212 1", 6, "not ASCII"), ("09", 1, "not a number"),
    ("(" * 5000 + "1", 257, "nested too deeply"), ("1" + "+1" * 5000, 2048, "too long")], ids=lambda v: str(v)[:20])
def test_an_error_points_at_its_place(expression, column, words):
    error = answer("print", CORE, expression, "--frame", 4, status=1)["error"]
    assert error["column"] == column and words in error["message"]
    quote, mark = run("print", CORE, expression, "--frame", 4, status=1).stderr.splitlines()[1:]
    assert quote[mark.index("^"):][:1] == expression[column - 1:column]


def test_without_debug_information():
    assert printed("$arg2 + 1", core=BARE) == ("0x7f3000400004", "const int *")
    assert printed("$arg3", core=BARE) == ("1.5", "float")
    assert printed("$arg1", core=BARE) == ("{0x200000, 0x7f30, 0x8, 0x20}", None)
    assert printed("(float *)$arg1", core=BARE)[0] == "0x7f3000200000" and printed("$arg1[2]", core=BARE)[0] == "8"
    assert "type is not known" in run("print", BARE, "$arg1 + 1", status=1).stderr
    assert "need -G" in run("print", BARE, "row", status=1).stderr


def test_registers(tmp_path):
    snippet = Snippet(LOAD)
    warp = snippet.add_fault(lambda lane: 0x7F3000000000 + lane)
    warp.lanes[3].predicates, warp.uniform[4], warp.uniform_predicates = 0b10, 99, 1
    core = snippet.save(tmp_path)
    for expression, value in {"$R4": 3, "$r5": 0x7F30, "$R4.64": 0x7F3000000003, "$UR4": 99, "$P0": 0, "$P1": 1,
                              "$UP0": 1, "$RZ": 0, "$R99": "not_dumped", "$pc - $errorpc": 16, "$lane": 3}.items():
        assert printed(expression, "--lane", 3, core=core)[0] == str(value)


def test_a_core_whose_warp_has_exited(tmp_path):
    snippet = Snippet(LOAD)
    snippet.grid.blocks, snippet.device.exceptions = [], {0: model.SmException(14, snippet.pc(0))}
    snippet.core.flags, snippet.core.memory = 0, {ARGUMENTS[0]: struct.pack("<i", 41)}
    core = snippet.save(tmp_path)
    assert printed("*(int *)$arg0 + 1", core=core)[0] == "42"
    assert "no thread was live" in run("print", core, "threadIdx.x", status=1).stderr


def arithmetic(chance, depth):
    """Defined in C++20 with -fwrapv."""
    kind = chance.choice(["char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "size_t",
                          "bool"])
    if depth == 0:
        return f"({kind}){chance.choice([-1, 1]) * chance.getrandbits(chance.choice([3, 16, 33, 62]))}"
    a, b, c = (arithmetic(chance, depth - 1) for _ in range(3))
    sign = chance.choice("+ - * & | ^ < <= > >= == != && ||".split())
    return chance.choice([f"({a} {sign} {b})"] * 3 + [
        f"({a} {sign} {b} {chance.choice('+*&<|')} {c})", f"({a} {chance.choice('/%')} (({b} & 63) + 1))",
        f"({kind}){a}",
        f"({a} {chance.choice(['<<', '>>'])} ({b} & 31))", f"({chance.choice('-~!+')}{a})", f"({a} ? {b} : {c})"])


def test_arithmetic_is_the_compilers(tmp_path):
    chance = random.Random(1)
    expressions = [arithmetic(chance, 1 + i % 3) for i in range(1500)]
    (tmp_path / "a.cc").write_text("#include <iostream>\nint main() {\n" + "".join(
        f"std::cout << +{e} << ' ' << sizeof({e}) << ' ';\n" for e in expressions) + "}")
    subprocess.run(["g++", "-std=c++20", "-fwrapv", "-w", "-o", tmp_path / "a", tmp_path / "a.cc"], check=True)
    ours = text("shell", CORE, "--no-init", input="".join(f"p +{e}\np sizeof({e})\n" for e in expressions))
    assert ours.split() == subprocess.run([tmp_path / "a"], capture_output=True, text=True).stdout.split()
