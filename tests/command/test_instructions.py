"""What the built-in decoder says of chosen instructions. tests/peers compares many more with nvdisasm."""
import pytest

from support import snippets
from support.command import answer, first_fault, text
from support.snippets import Snippet

NO_NVDISASM = {"PATH": ""}
ADD = 0x7F3E0FF_00000001_10167810  # IADD3 R22, P1, R16, 0x1, RZ


def listed(folder, word):
    snippet = Snippet(word)
    snippet.add_fault(lambda lane: 0)
    core = snippet.save(folder)
    line = next(line for line in text("disasm", core, env=NO_NVDISASM).splitlines() if line.startswith("*>"))
    return line.split("  ")[1], answer("disasm", core, env=NO_NVDISASM)["instructions"][0]["decoded"]


@pytest.mark.parametrize("word, expected", [
    (ADD, "IADD3 R16, 0x1, 0x0 -> R22, P1"),
    (0x87FE43F_8000000D_3F067290, "UIADD3.X 0x0, ~UR13, 0x0, UP0, !PT -> UR6"),
    (0x78E021C_00006400_05087625, "IMAD.S.64 R5, R28, c[0x0][0x190] -> R8-R9"),
    (0x7800008_00005C00_1C027825 | 7 << 81, "IMAD.64 R28, 0x5c00, R8:R9 -> R2-R3"),
    (0x2100_00000000_00167919, "S2R SR_TID.X -> R22"),
    (snippets.SET_P0, "ISETP.NE.AND.S R15, 0x0, PT -> P0"),
    (snippets.if_p0(snippets.STORE), "@P0 STG 4-byte write, global [R4:R5], R24"),
    (snippets.ATOMIC_GENERIC, "ATOM.ADD 4-byte atomic, generic [R4:R5 - 0xc], R17"),
    (0x200_80000009_00107221, "FADD |R0|, -R9 -> R16"),
    (0x3F0D000_000000FF_0000720B, "FSETP.NE.U.AND R0, 0x0, PT -> P0"),
    (0x10000_00C20000_00007B1D, "BAR 0x3, 0x80"),
    (0x3800000_00000000_00007948, "WARPSYNC 0xffffffff"),
    (0x800017F_00700004_050075A7, "SYNCS mbarrier read, shared [R5 + 0x7000], R4 -> P0"),
    (0x8000404_00000006_050073BA, "UBLKCP bulk read, shared [UR5]; bulk write, global [UR6:UR7], UR4"),
    (0x8015D7F_00002000_020479A5, "LDGMC 16-byte read, global [R2:R3 + 0x20] -> R4-R7"),
])
def test_disasm_shows_inputs(tmp_path, word, expected):
    assert listed(tmp_path, word)[0] == expected


def test_operands_in_json(tmp_path):
    decoded = listed(tmp_path, ADD)[1]
    assert (decoded["destinations"], decoded["sources"]) == (["R22", "P1", "PT"], ["R16", "0x1", "0x0"])


def test_a_bit_of_unknown_meaning_hides_the_inputs_but_not_the_writes(tmp_path):
    line, decoded = listed(tmp_path, ADD | 1 << 100)
    assert (line, decoded["sources"], decoded["may_write"]) == ("IADD3 -> R22, P1", None, ["R22", "P1"])


def access_in_loop(folder, access, *rest):
    """The warp stops just after the access, in a loop that then runs the rest."""
    snippet = Snippet(access, snippets.NOP, *rest, snippets.if_p0(snippets.branch(-3 - len(rest))), snippets.EXIT)
    for lane in snippet.add_fault(lambda lane: 0x1000 + 4 * lane).lanes:
        lane.predicates = lane.id % 2
    return first_fault(snippet.save(folder))["access"]


@pytest.mark.parametrize("later, confidence, reason", [
    (snippets.move_to(9), "certain", "not written since the fault"),
    (snippets.move_to(4), "likely", "unless the warp went round its loop again, which writes R4"),
    (snippets.CALL, "likely", "unless the warp went round its loop again, and we cannot tell what that writes"),
])
def test_a_warp_may_have_gone_round_its_loop_again(tmp_path, later, confidence, reason):
    access = access_in_loop(tmp_path, snippets.STORE, later)
    assert (access["confidence"], access["reason"], access["lanes"][1]["address"]) == (confidence, reason, "0x1004")


@pytest.mark.parametrize("later, is_uncertain", [(snippets.NOP, False), (snippets.SET_P0, True)])
def test_so_may_the_guard_be_that_of_a_later_round(tmp_path, later, is_uncertain):
    access = access_in_loop(tmp_path, snippets.if_p0(snippets.STORE), later)
    assert (access["lanes_uncertain"], len(access["lanes"])) == (is_uncertain, 32 if is_uncertain else 16)
