"""Causes other than a bad index: lane masks, stack overflows, traps in disguise, and copies."""
import struct

import pytest

from support import model
from support import snippets as s
from support.command import STAGED, answer, first_fault, text
from support.snippets import Snippet

SYNC_R4 = 0x3800000_00000000_04007348  # WARPSYNC R4
SHUFFLE = 0xE0000_08201F00_00037F89  # SHFL.DOWN PT, R3, R0, 0x1, 0x1f
TAKE_FRAME = 0x7FFE0FF_FFFFFFD0_01017810  # IADD3 R1, R1, -0x30, RZ
SPILL = 0x100800_00001C15_01007387  # STL [R1+0x1c], R21
CHECK_STACK = 0x3F06070_00000000_0100720C  # ISETP.GE.U32.AND P0, PT, R1, R0, PT
BULK_STORE = 0x8000407_00000008_040073BA  # UBLKCP.G.S [UR8], [UR4], UR7
TENSOR_LOAD = 0x8008000_00000004_080075B4  # UTMALDG.2D [UR4], [UR8]
MULTIMEM = 0x8015D7F_00002000_040879A5  # LDGMC.E.ADD.F32x4.RN.STRONG.SYS R8, [R4.64+URZ+0x20]
REMOTE_STORE = 0xC00083F_00000000_04007DBD  # STAS [R4.64], R0
SET_UR7 = 0x10_00077882  # UMOV UR7, 0x10
BUFFER, MAP = 0x7F3000000000, 0x7F3100000000


def words_of(core):
    return " ".join(text("inspect", core).split())


def masked(folder, mask_of, *code, lanes=20, error=0):
    snippet = Snippet(*code, s.NOP)
    warp = snippet.add_fault(mask_of, code=4, error=error, stop=error + 1)
    del warp.lanes[lanes:]
    return snippet.save(folder)


@pytest.mark.parametrize("error", [0, 1])
def test_lanes_outside_the_mask(tmp_path, error):
    core = masked(tmp_path, lambda _: 0xFFFF, SYNC_R4, SHUFFLE, error=error)
    fault = first_fault(core)
    finding, = fault["findings"]
    assert (finding["kind"], finding["mask"], finding["lanes"]) == ("lane_mask", "0xffff", [16, 17, 18, 19])
    assert fault["focus"]["lane"] == 16 and "Cause lanes 16-19 run a shuffle" in words_of(core)


@pytest.mark.parametrize("mask_of, code", [
    (lambda lane: 0xFFFF << (lane & 16), [SYNC_R4]),  # each half has its own
    (lambda _: 0xFFFF, [s.if_p0(SYNC_R4)]),  # which no lane ran
    (lambda _: 0xFFFF, [SHUFFLE]),
])
def test_no_lane_is_blamed_without_evidence(tmp_path, mask_of, code):
    assert first_fault(masked(tmp_path, mask_of, *code))["findings"] == []


def overflowed(folder, *code, exception=5, error=1, address=0, depth=40):
    snippet = Snippet(*code, s.NOP, s.CALL, s.NOP)
    for lane in snippet.add_fault(lambda _: address, code=exception, error=error, stop=error + 1).lanes:
        lane.registers[1] = model.STACK_TOP - 0x30 * (depth + 1)
        lane.calls, lane.local = [snippet.pc(len(code) + 2)] * depth, bytes(0x30 * depth)
    return snippet.save(folder)


def test_a_store_below_the_stack_is_an_overflow(tmp_path):
    core = overflowed(tmp_path, TAKE_FRAME, SPILL)
    fault = first_fault(core)
    finding, = fault["findings"]
    assert [finding[name] for name in ("kind", "depth", "frame_size", "stack_used", "repeats")] == [
        "stack_overflow", 40, 48, 41 * 48, 41]
    assert len(finding["repeating"]) == 1 and fault["exception"]["code"] == 5
    assert "stack overflow, 40 calls deep; the last frame takes 48 bytes" in words_of(core)


def test_an_overflow_has_one_signature_whatever_its_code(tmp_path):
    checked = TAKE_FRAME, CHECK_STACK, s.if_p0(s.branch(1)), s.TRAP
    faults = [first_fault(overflowed(tmp_path, TAKE_FRAME, SPILL)),
              first_fault(overflowed(tmp_path, *checked, exception=35, error=3))]
    assert [(f["kind"], f["findings"][0]["kind"]) for f in faults] == [("fault", "stack_overflow")] * 2
    assert faults[0]["signature"]["loose"] == faults[1]["signature"]["loose"]


@pytest.mark.parametrize("address", [0x100, model.STACK_TOP + 0x100])
def test_a_bad_index_into_a_local_array_is_no_overflow(tmp_path, address):
    assert first_fault(overflowed(tmp_path, TAKE_FRAME, s.STORE_LOCAL, address=address))["findings"] == []


def test_a_trap_recorded_as_an_overflow_is_a_trap(tmp_path):
    snippet = Snippet(s.SET_P0, s.TRAP, s.NOP)
    snippet.add_warp(2).broken = True
    plain = answer("inspect", snippet.save(tmp_path))
    snippet.block.warps.clear()
    snippet.add_fault(lambda _: 0, code=35, error=1, stop=2)
    disguised = answer("inspect", snippet.save(tmp_path))
    assert (disguised["verdict"], disguised["signature"]) == ("trap", plain["signature"])
    fault, = disguised["faults"]
    assert fault["findings"] == [] and "exception 35" in fault["meaning"]


def copying(*code, exception=14, shared=0x400, third=0, fourth=4, address=BUFFER):
    """UR4 and UR5 hold a shared address and an mbarrier, and UR8:UR9 a global address."""
    snippet = Snippet(*code, s.NOP)
    warp = snippet.add_fault(lambda _: 0, code=exception, stop=len(code))
    del warp.lanes[1:]
    warp.uniform[4:10] = shared, 0x20, third % 2**32, fourth, address % 2**32, address >> 32
    return snippet


def operands_of(copy):
    return [(one["role"], one["kind"], one["space"], one["address"]) for one in copy["operands"]]


def test_a_bulk_copy_has_its_addresses_and_size(tmp_path):
    core = copying(s.BULK_COPY).save(tmp_path)
    fault = first_fault(core)
    assert operands_of(fault["copy"]) == [("bulk", "read", "global", hex(BUFFER)), ("bulk", "write", "shared", "0x400"),
                                          ("mbarrier", "atomic", "shared", "0x20")]
    assert (fault["copy"]["size"], fault["access"]["space"]) == (64, "global")
    assert "64-byte bulk read from global memory" in fault["summary"]
    assert f"Copy 64 bytes from global {BUFFER:#x} to shared 0x400, with the mbarrier at shared 0x20" in words_of(core)


@pytest.mark.parametrize("instruction, how, kind, finding", [
    (s.BULK_COPY, dict(exception=5, fourth=0x41), "write", "past_end"),
    (BULK_STORE, dict(exception=5, fourth=0x41), "read", "past_end"),
    (BULK_STORE, dict(address=0), "write", "null"),
    (s.BULK_COPY, dict(exception=6, shared=0x408), "write", "misaligned"),
    (s.BULK_COPY, dict(exception=4, address=BUFFER + 8), "read", "misaligned"),
    (TENSOR_LOAD, dict(exception=6, shared=0x440), "write", "misaligned"),
])
def test_the_side_to_blame(tmp_path, instruction, how, kind, finding):
    access = first_fault(copying(instruction, **how).save(tmp_path))["access"]
    assert (access["kind"], access["findings"][0]["kind"]) == (kind, finding)


@pytest.mark.parametrize("lost, role, is_uncertain", [
    ([4], "bulk", False), ([5], "mbarrier", False), ([4, 5], "bulk", True)])
def test_a_lost_address_is_blamed_only_if_the_others_are_sound(tmp_path, lost, role, is_uncertain):
    overwrite = [SET_UR7 & ~0xFF0000 | register << 16 for register in lost]
    core = copying(s.BULK_COPY, *overwrite, exception=5).save(tmp_path)
    fault = first_fault(core)
    assert (fault["access"]["role"], fault["access"]["operand_uncertain"]) == (role, is_uncertain)
    assert (fault["reach"] is None) == ("another address of this instruction may be" in words_of(core)) == is_uncertain


def test_a_size_that_was_overwritten_is_not_given(tmp_path):
    fault = first_fault(copying(s.BULK_COPY, SET_UR7).save(tmp_path))
    assert (fault["copy"]["size"], fault["reach"]["size"]) == (None, None)


def tensor_map(address=BUFFER, rank=2, rows=8):
    """Of float16, with rows of 64 that are 128 bytes apart, and boxes of 16 by 4."""
    return struct.pack("<Q6I5I3x5B", address, (rank - 1) << 4 | 6 << 7, 128 // 16, 0, 0, 0, 0,
                       63, rows - 1, 0, 0, 0, 15, 3, 0, 0, 0).ljust(128, b"\0")


def tensor_core(folder, **fields):
    snippet = copying(TENSOR_LOAD, third=-16, address=MAP)
    snippet.core.memory = {BUFFER: 1024, MAP: tensor_map(**fields)}
    snippet.core.flags = 0
    return snippet.save(folder)


def test_a_tensor_copy_has_its_coordinates_and_map(tmp_path):
    fault = first_fault(tensor_core(tmp_path))
    copy = fault["copy"]
    assert (copy["coordinates"], copy["size"], fault["findings"]) == ([-16, 4], 128, [])
    assert operands_of(copy)[0] == ("tensor_map", "read", "generic", hex(MAP))
    assert copy["tensor"]["text"] == f"float16[64, 8] at {BUFFER:#x}, strides [2, 128], box [16, 4] (innermost first)"


@pytest.mark.parametrize("fields, kind", [
    (dict(rows=9), "tensor_outside"), (dict(address=BUFFER - 16), "tensor_outside"),
    (dict(rank=3), "tensor_rank"), (dict(address=0), "empty_tensor_map")])
def test_a_bad_tensor_map(tmp_path, fields, kind):
    assert [finding["kind"] for finding in first_fault(tensor_core(tmp_path, **fields))["findings"]] == [kind]


def test_shrink_keeps_the_tensor_map(tmp_path):
    core = tensor_core(tmp_path, rows=9)
    text("shrink", core, "-o", tmp_path / "small")
    whole, small = first_fault(core), first_fault(tmp_path / "small")
    assert (small["copy"], small["findings"]) == (whole["copy"], whole["findings"])


@pytest.mark.parametrize("instruction, value, role, address, word", [
    (MULTIMEM, BUFFER, "multimem", BUFFER + 0x20, "load"),
    (REMOTE_STORE, 0x20 << 32 | 0x900, "data", 0x900, "asynchronous copy"),
    (s.MBARRIER_WAIT, 0, "mbarrier", 0x20, "mbarrier")])
def test_other_accesses(tmp_path, instruction, value, role, address, word):
    snippet = copying(instruction, exception=5)
    snippet.block.warps[0].lanes[0].registers[4:6] = value % 2**32, value >> 32
    fault = first_fault(snippet.save(tmp_path))
    assert (fault["access"]["role"], fault["access"]["lanes"][0]["address"]) == (role, hex(address))
    assert fault["signature"]["loose"].endswith(word)


def test_the_drivers_frame_is_the_assert_handler():
    core = next(STAGED.glob("assert*.core"))
    assert first_fault(core)["frames"][0]["function"] == "<assert handler>"
    for command in ("inspect", "bt"):
        assert "<assert handler>" in text(command, core) and "in no image" not in text(command, core)


def test_arguments_of_unknown_type_are_split_by_their_use(tmp_path):
    """The sample's kernel takes two pointers and an int, but its new name does not say so."""
    snippet = Snippet()
    name = next(f.name for f in snippet.image.functions if f.is_kernel).encode()
    snippet.image.data[:] = snippet.image.data.replace(name, b"c" + name[1:])
    snippet.add_fault(lambda _: 0)
    core = snippet.save(tmp_path)
    assert [[(field["type"], field["value"]) for field in argument["inferred"]["fields"]]
            for argument in first_fault(core)["arguments"]] == [
        [("pointer", hex(s.ARGUMENTS[0]))], [("pointer", hex(s.ARGUMENTS[1]))], [("int32", "12")]]
    assert "2 int32? 12 (a type with ? is inferred" in words_of(core)


def test_arguments_of_known_type_are_not(tmp_path):
    snippet = Snippet()
    snippet.add_fault(lambda _: 0)
    assert [argument["inferred"] for argument in first_fault(snippet.save(tmp_path))["arguments"]] == [None] * 3


def test_findings_have_their_numbers(tmp_path):
    snippet = Snippet(s.STORE_SHARED, s.NOP)
    snippet.add_fault(lambda _: 0x816, code=5)
    fault = first_fault(snippet.save(tmp_path))
    misaligned, past_end = fault["access"]["findings"]
    assert (misaligned["alignment"], misaligned["offset"]) == (4, 2)
    assert [past_end[name] for name in ("space", "position", "distance", "size")] == ["shared", "past_end", 0x16, 0x800]
    assert fault["reach"] == {"kind": "write", "size": 4, "space": "shared"}
    assert fault["access"]["summary"] == "0x816 in each lane"
    assert fault["where"]["frames"][fault["where"]["own"]]["pc"] == fault["error_pc"]


def test_an_address_is_placed_by_its_base_and_not_by_what_is_nearest(tmp_path):
    load_argument, add = 0xA00_00008400_FF047B82, 0x7FFE0FF_001FF000_04047810  # into R4:R5; R4 += 0x1ff000
    snippet = Snippet(load_argument, add, s.LOAD, s.NOP)
    snippet.add_fault(lambda _: s.ARGUMENTS[0] + 0x1FF000, error=2, stop=3)
    snippet.core.memory, snippet.core.flags = dict.fromkeys(s.ARGUMENTS, 256), 0
    finding, = first_fault(snippet.save(tmp_path))["access"]["findings"]
    assert (finding["position"], finding["start"]) == ("past_end", hex(s.ARGUMENTS[0]))
