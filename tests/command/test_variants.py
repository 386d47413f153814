"""Debug entries that nvcc never writes. The variant part is numba-cuda 0.30's, for a variable that changes type."""
import struct

import pytest

from support import foreign
from support.command import answer, run, values
from support.foreign import Entry

ARRAY, MEMBER, UNIT, STRUCT, VARIANT, SET, SUBRANGE, BASE, FUNCTION, VARIANT_PART, VARIABLE, COMMON_BLOCK = (
    1, 0xD, 0x11, 0x13, 0x19, 0x20, 0x21, 0x24, 0x2E, 0x33, 0x34, 0x1A)
DATA = 0x7F3000000000
AT_DATA = b"\3" + struct.pack("<Q", DATA)
BOOL, FLOAT, INT, BYTE = (Entry(BASE, name=name, encoding=encoding, byte_size=size) for name, encoding, size in (
    ("bool", 2, 1), ("float64", 4, 8), ("int64", 5, 8), ("uint8", 7, 1)))


def core_with(folder, kind, data, location=AT_DATA, others=()):
    snippet = foreign.kernel("k", sample="misaligned-debug")
    function = Entry(FUNCTION, Entry(VARIABLE, name="x", type=kind, location=location), *others, name="k",
                     low_pc=snippet.entry, high_pc=snippet.entry + 0x100)
    foreign.describe(snippet.image, Entry(UNIT, function, *dict.fromkeys([BOOL, FLOAT, INT, BYTE, kind]), name="a.py"))
    snippet.core.memory[DATA] = data
    return snippet.save(folder)


def changing(selector_is_inside=False, **first):
    selector = Entry(MEMBER, name="discriminator-139874175829840", type=BYTE, data_member_location=0, artificial=1)
    variants = [Entry(VARIANT, Entry(MEMBER, name="_" + kind.attributes["name"], type=kind, data_member_location=at),
                      **(first if first and not number else {"discr_value": number}))
                for number, (kind, at) in enumerate(((BOOL, 1), (FLOAT, 8), (INT, 8)))]
    part = Entry(VARIANT_PART, *[selector] * selector_is_inside, *variants, discr=selector)
    return Entry(STRUCT, *[selector] * (not selector_is_inside), part, name="variant_wrapper", byte_size=16)


@pytest.mark.parametrize("selector_is_inside", [False, True])
@pytest.mark.parametrize("data, value, doubled", [
    (struct.pack("<B7xd", 1, 2.5), "2.5", "5"), (struct.pack("<B7xq", 2, -7), "-7", "-14"),
    (struct.pack("<B?14x", 0, True), "true", "2"), (struct.pack("<B15x", 9), "unreadable", None)])
def test_a_variable_that_changes_type_has_its_current_value(tmp_path, selector_is_inside, data, value, doubled):
    core = core_with(tmp_path, changing(selector_is_inside), data)
    assert values(answer("bt", core)["frames"][0]) == {"x": value}
    assert answer("print", core, "x * 2")["value"] == doubled


def test_another_variant_cannot_be_read(tmp_path):
    core = core_with(tmp_path, changing(), struct.pack("<B7xd", 1, 2.5))
    assert answer("print", core, "x._float64")["value"] == "2.5"
    assert "another type now" in run("print", core, "x._int64", status=1).stderr


@pytest.mark.parametrize("construct, kind, how", [
    ("DW_TAG_set_type", Entry(SET, byte_size=8), {}),
    ("DW_ATE_complex_float", Entry(BASE, encoding=3, byte_size=8), {}),
    ("DW_AT_count", Entry(ARRAY, Entry(SUBRANGE, count=INT), type=INT), {}),
    ("DW_AT_discr_list", changing(discr_list=b"\0\0"), {}),
    ("DW_TAG_variant_part", Entry(STRUCT, Entry(VARIANT_PART), byte_size=8), {}),
    ("DW_AT_data_member_location",
     Entry(STRUCT, Entry(MEMBER, name="m", type=INT, data_member_location=b"\6\x23\x08"), byte_size=8), {}),
    ("DW_OP_piece", INT, {"location": AT_DATA + b"\x93\4"}),
    ("DW_TAG_common_block", INT, {"others": [Entry(COMMON_BLOCK, name="shared")]})])
def test_what_is_skipped_is_named(tmp_path, construct, kind, how):
    report = answer("bt", core_with(tmp_path, kind, bytes(16), **how))
    assert any("unreadable" in value for value in values(report["frames"][0]).values())
    assert any(construct in warning for warning in report["warnings"])
