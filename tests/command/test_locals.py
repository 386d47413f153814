"""The values in tests/kernels/planted.cu got into its core by running its code, not through DWARF."""
import pytest

from support.command import FIXTURES, STAGED, answer, run, text, values
from support.raw import section_type

CORE = FIXTURES / "planted.core"


@pytest.fixture(scope="module")
def frames():
    return answer("bt", CORE)["frames"]


def test_inline_frames(frames):
    assert [(f["function"], f["line"], f["inlined"]) for f in frames] == [
        ("crash", 35, False), ("inner_inline", 41, True), ("outer_inline", 47, True), ("middle", 58, False),
        ("planted", 94, False)]
    assert values(frames[1]) == {"nowhere": "0x10", "step": "14", "tripled": "42"}
    assert values(frames[2]) == {"nowhere": "0x10", "step": "7", "doubled": "14"}


def test_a_register_pair_that_the_callee_saved(frames):
    """cuda-gdb reads these from the innermost frame's registers."""
    assert values(frames[3])["wide"] == str(0x1122334455667707)


def test_shadowed_variables_are_listed_innermost_first(frames):
    assert [(v["value"], v["shadowed"]) for v in frames[3]["variables"] if v["name"] == "level"] == [
        ("207", False), ("107", True)]


def test_reference(frames):
    assert values(frames[3])["seed"].endswith(": 7")


@pytest.mark.parametrize("name, kind, value", [
    ("settings", "Settings", "{count = 7, gain = {0.5, -2.25}}"),
    ("scale", "float", "1.5"),
    ("far", "long", "-5000000007"),
    ("letter", "char", "72 'H'"),
    ("colour", "Colour", "BLUE"),
    ("access", "Access", "(READ | EXECUTE)"),
    ("derived", "Derived", "{__b_4Base = {id = 12}, extra = 0.125}"),
    ("bits", "Bits", "{low = 5, middle = -9, flag = true}"),
    ("word", "Word", "{bits = 1069547520, real = 1.5}"),
    ("pair", "int2", "{x = 7, y = -7}"),
    ("half", "__half", "-2.5"),
    ("brain", "__nv_bfloat16", "3.141"),
    ("matrix", "short [2][2]", "{{1, 2}, {3, -4}}"),
    ("zeros", "int [16]", "{0 <repeats 16 times>}"),
    ("name", "char [8]", r'"tab\t\033\000\000"'),
    ("message", "const char *", ' "hello"'),
    ("global", "int *", " <counter>"),
    ("tile", "int [4]", "{0, 10, 20, 30}"),
])
def test_a_frame_outside_inline_frames(frames, name, kind, value):
    """cuda-gdb does not unwind to this frame."""
    variable, = (v for v in frames[4]["variables"] if v["name"] == name)
    assert variable["type"] == kind and variable["value"].endswith(value)


def test_a_value_that_is_gone_is_not_guessed(frames):
    assert (values(frames[0])["first"], values(frames[4])["result"]) == ("optimized_out", "optimized_out")


def test_without_local_memory(tmp_path):
    local = section_type("local").to_bytes(4, "little") + bytes(8)
    assert CORE.read_bytes().count(local) == 1
    core = tmp_path / "light.core"
    core.write_bytes(CORE.read_bytes().replace(local, b"\x77\0\0\x80" + bytes(8)))
    light = answer("bt", core)["frames"]
    assert values(light[0])["a"] == str(0x5000000001)
    assert [values(light[3])[name] for name in ("window", "wide", "seed")] == ["not_dumped"] * 3
    assert values(light[4])["tile"] == "{0, 10, 20, 30}"


def test_locals_and_regs_take_a_frame():
    assert "local tripled = 42" in text("locals", CORE, "--frame", 1)
    assert answer("locals", CORE, "--frame", 1)["variables"][0]["name"] == "nowhere"
    inner, outer = ({r["name"]: r for r in answer("regs", CORE, "--frame", n)["registers"]} for n in (0, 4))
    assert int(outer["R1"]["value"], 16) > int(inner["R1"]["value"], 16)
    assert (inner["R4"]["state"], outer["R4"]["state"]) == ("known", "optimized_out")
    assert "outermost is 4" in run("locals", CORE, "--frame", 5, status=1).stderr


def test_code_without_variables_says_so():
    assert "not built with -G" in text("locals", STAGED / "bad_address-lineinfo.core")
    assert "try --frame 2" in text("locals", STAGED / "assert-debug.core")
