"""The faulting access: its address, how sure that is, and what is wrong with it."""
import pytest

from support import model
from support import snippets as s
from support.command import answer, first_fault, text
from support.snippets import Snippet

FAR = 0x7F3500000000


def fault_in(folder, *code, address_of=lambda lane: FAR + 4 * lane, **fault):
    snippet = Snippet(*code)
    snippet.add_fault(address_of, **fault)
    return first_fault(snippet.save(folder))


def findings(fault):
    return {finding["kind"]: finding["text"] for finding in fault["access"]["findings"]}


@pytest.mark.parametrize("code, stop, confidence", [
    ([s.LOAD, s.move_to(6), s.move_to(3)], 3, "certain"),
    ([s.LOAD, s.move_to(5)], 1, "certain"),  # the instruction at the stop PC has not run
    ([s.LOAD, s.move_to(5)], 2, "stale"),
    ([s.LOAD, s.if_p0(s.move_to(4))], 2, "recovered"),  # P0 is false
    ([s.LOAD, s.if_p0(s.move_to(4)), s.SET_P0], 3, "recovered"),  # or R4 would be 1
    ([s.LOAD_OVER_ADDRESS, s.NOP], 2, "likely"),
    ([s.LOAD_OVER_ADDRESS], 0, "certain"),
    ([s.LOAD, s.UNKNOWN], 2, "stale"),
    ([s.LOAD, s.CALL], 2, "stale"),
    ([s.LOAD, s.branch(1), s.move_to(4), s.NOP], 4, "certain"),  # jumped over
    ([s.LOAD, s.if_p0(s.branch(1)), s.ADD_FLOATS & ~0xFF0000 | 4 << 16, s.NOP], 4, "stale"),  # perhaps not
    ([s.LOAD, s.if_p0(s.branch(2)), s.move_to(4), s.EXIT, s.NOP], 5, "certain"),  # that path never gets here
    ([s.LOAD, s.if_p0(s.branch(2)), s.NOP, s.EXIT, s.move_to(4), s.branch(-4)], 3, "recovered"),  # not taken
    ([s.LOAD_OVER_ADDRESS, s.if_p0(s.branch(-2)), s.NOP], 3, "stale"),  # had it run again, it has delivered
    ([s.LOAD, s.EXIT, s.NOP], 3, "stale"),
])
def test_confidence(tmp_path, code, stop, confidence):
    access = fault_in(tmp_path, *code, stop=stop)["access"]
    assert access["confidence"] == confidence
    assert [lane["address"] for lane in access["lanes"]] == [
        None if confidence == "stale" else hex(FAR + 4 * lane) for lane in range(32)]


def test_a_stale_address_is_not_shown(tmp_path):
    snippet = Snippet(s.LOAD, s.move_to(4))
    snippet.add_fault(lambda _: FAR, stop=2)
    report = text("inspect", snippet.save(tmp_path))
    assert "MOV at +0x10 may have written R4" in report and f"{FAR:x}" not in report


def test_a_warp_that_still_has_the_address_is_preferred(tmp_path):
    snippet = Snippet(s.LOAD, s.move_to(4))
    snippet.add_fault(lambda _: 1, stop=2)
    snippet.add_fault(lambda _: FAR, stop=1)
    fault = first_fault(snippet.save(tmp_path))
    assert (fault["threads"], fault["focus"]["warp"], fault["access"]["lanes"][0]["address"]) == (64, 1, hex(FAR))


def test_without_an_error_pc_no_instruction_is_blamed(tmp_path):
    fault = fault_in(tmp_path, s.LOAD, s.LOAD, error=None)
    assert (fault["error_pc"], fault["access"], fault["instruction"], fault["location"]) == (None, None, None, [])


@pytest.mark.parametrize("between, lanes, uncertain", [(s.NOP, [3, 4], False), (s.SET_P0, list(range(32)), True)])
def test_guard_predicate(tmp_path, between, lanes, uncertain):
    snippet = Snippet(s.if_p0(s.STORE), between)
    for lane in snippet.add_fault(lambda lane: FAR, stop=2).lanes[3:5]:
        lane.predicates = 1
    fault = first_fault(snippet.save(tmp_path))
    assert ([lane["lane"] for lane in fault["access"]["lanes"]], fault["access"]["lanes_uncertain"]) == (
        lanes, uncertain)
    assert (fault["focus"]["lane"], fault["access"]["kind"]) == (lanes[0], "write")


def test_diverged_lanes_take_no_part(tmp_path):
    snippet = Snippet(s.LOAD)
    warp = snippet.add_fault(lambda _: FAR)
    warp.active = 0xFFFF0000
    for lane in warp.lanes[:16]:
        lane.exception, lane.pc = 0, snippet.pc(5)
    report = answer("inspect", snippet.save(tmp_path))
    assert [lane["lane"] for lane in report["faults"][0]["access"]["lanes"]] == list(range(16, 32))
    assert [(g["activity"], g["threads"]) for g in report["groups"]] == [("diverged", 16)]


@pytest.mark.parametrize("instruction, code, address, kind, words", [
    (s.LOAD, 14, 0, "null", "a null pointer"),
    (s.LOAD_128, 14, 0, "near_null", "plus 32 bytes"),
    (s.LOAD, 14, -8, "near_null", "minus 8 bytes"),
    (s.LOAD_128, 6, FAR + 4, "misaligned", "4 bytes past a multiple of 16"),
    (s.LOAD, 6, FAR, "unexplained", "aligned"),
    (s.STORE_SHARED, 5, 0x800, "past_end", "0 bytes past the end of the block's shared memory"),
    (s.STORE_SHARED, 5, -4, "past_end", "4 bytes before the start"),
    (s.LOAD_GENERIC, 5, model.SHARED_WINDOW + 0x810, "past_end", "16 bytes past the end of the block's shared"),
    (s.STORE_LOCAL, 5, model.STACK_TOP + 12, "past_end", "12 bytes past the end of the stack"),
    (s.STORE, 14, model.SHARED_WINDOW + 8, "wrong_window", "shared address 0x8"),
    (s.ATOMIC_GENERIC, 7, model.LOCAL_WINDOW + 0x10C, "wrong_window", "local address 0x100"),
])
def test_what_is_wrong(tmp_path, instruction, code, address, kind, words):
    snippet = Snippet(instruction)
    snippet.add_fault(lambda _: address, code)
    assert words in findings(first_fault(snippet.save(tmp_path)))[kind]


def test_the_nearest_argument_is_not_blamed(tmp_path):
    snippet = Snippet(s.LOAD)
    snippet.add_fault(lambda _: s.ARGUMENTS[1] + (3 << 30))
    assert findings(first_fault(snippet.save(tmp_path))) == {}


@pytest.mark.parametrize("offset, words", [(0x108, "8 bytes past the end of"), (-4, "4 bytes before")])
def test_the_lane_outside_a_dumped_range_is_the_focus(tmp_path, offset, words):
    snippet = Snippet(s.LOAD)
    snippet.core.flags, snippet.core.memory = 0, {FAR: bytes(0x100)}
    snippet.add_fault(lambda lane: FAR + (offset if lane == 20 else 4 * lane))
    fault = first_fault(snippet.save(tmp_path))
    assert fault["focus"]["lane"] == 20 and findings(fault)["range"].startswith(words)


def test_the_odd_lane_out_is_the_focus_without_memory(tmp_path):
    snippet = Snippet(s.LOAD)
    snippet.add_fault(lambda lane: FAR if lane == 7 else s.ARGUMENTS[1] + 4 * lane)
    report = text("inspect", snippet.save(tmp_path))
    assert f"{FAR:#x} in lane 7" in report and "all lanes but 7: 0x7f3000200000 + 4 per lane" in report


def test_near_a_global_variable(tmp_path):
    snippet = Snippet(s.LOAD, sample="assert-bare")
    variable = max((v for v in snippet.image.symbols if v.name == "__unnamed_1"), key=lambda v: v.value)
    snippet.add_fault(lambda _: variable.value + variable.size + 101)
    assert "101 bytes past the end of variable __unnamed_1" in findings(first_fault(snippet.save(tmp_path)))["variable"]


@pytest.mark.parametrize("code, side", [(14, ("read", "global", hex(FAR))), (5, ("write", "shared", "0x1000"))])
def test_the_exception_tells_which_side_of_a_copy_failed(tmp_path, code, side):
    snippet = Snippet(s.COPY)
    snippet.add_fault(lambda _: FAR, code)
    access = first_fault(snippet.save(tmp_path))["access"]
    assert (access["kind"], access["space"], access["lanes"][0]["address"], access["size"]) == (*side, 16)


def test_constant_load(tmp_path):
    access = fault_in(tmp_path, s.LOAD_CONSTANT, address_of=lambda _: 0x20000)["access"]
    assert (access["space"], access["lanes"][0]["address"]) == ("constant", "0x20000")


def test_a_shared_address_loses_its_cluster_rank(tmp_path):
    snippet = Snippet(s.STORE_SHARED)
    snippet.grid.cluster_dim, snippet.block.index = (2, 1, 1), (1, 0, 0)
    snippet.add_fault(lambda lane: 1 << 24 | (0x814 if lane == 9 else 0x400), 5)
    lanes = first_fault(snippet.save(tmp_path))["access"]["lanes"]
    assert [(lane["address"], lane["past_end"]) for lane in lanes[8:10]] == [("0x400", None), ("0x814", 20)]


@pytest.mark.parametrize("target, error, peers", [((5, 0, 0), None, [5]), (None, 0, [7]), (None, None, [4, 5, 7])])
def test_cluster_faults_name_the_missing_peer(tmp_path, target, error, peers):
    snippet = Snippet(s.LOAD_GENERIC)
    snippet.grid.cluster_dim, snippet.block.index = (4, 1, 1), (6, 0, 0)
    snippet.device.exceptions = {0: model.SmException(18, cluster_target=target)}
    snippet.add_fault(lambda _: model.SHARED_WINDOW + (3 << 24), 18, error=error)
    assert first_fault(snippet.save(tmp_path))["peers"] == [{"block": [x, 0, 0], "live": False} for x in peers]


@pytest.mark.parametrize("instruction, family", [
    (s.GROUP_MMA, "tensor"), (s.BARRIER, "block barrier"), (s.UNKNOWN, "unknown")])
def test_other_instructions_are_named_by_family(tmp_path, instruction, family):
    fault = fault_in(tmp_path, instruction)
    assert (fault["instruction"]["family"], fault["access"]) == (family, None)


def test_other_targets_are_not_decoded(tmp_path):
    snippet = Snippet(s.LOAD)
    snippet.image.data[49] = 70
    snippet.add_fault(lambda _: FAR)
    core = snippet.save(tmp_path)
    assert first_fault(core)["access"] is None and "sm_70 code there was not decoded" in text("inspect", core)


def test_a_fault_whose_warp_has_exited(tmp_path):
    snippet = Snippet(sample="misaligned-lineinfo")
    snippet.device.other_images, snippet.device.grids = [snippet.image], []
    snippet.device.exceptions = {2: model.SmException(6, snippet.pc(9))}
    core = snippet.save(tmp_path)
    fault = first_fault(core)
    assert (fault["focus"], fault["threads"], fault["kernel"], fault["location"][0]["line"]) == (
        None, 0, "read_stamps", 8)
    assert any(i["is_error_pc"] for i in answer("disasm", core)["instructions"])


def test_arguments_without_types_or_values(tmp_path):
    snippet = Snippet(s.LOAD)
    snippet.add_fault(lambda _: FAR)
    snippet.image.data = snippet.image.data.replace(b"_Z11read_stamps", b"c_11read_stamps")
    assert [(a["type"], a["value"]) for a in first_fault(snippet.save(tmp_path))["arguments"]] == [
        (None, "0x7f3000000000"), (None, "0x7f3000200000"), (None, "0xc")]
    snippet.grid.parameters = None
    report = answer("inspect", snippet.save(tmp_path))
    assert [(a["state"], a["value"]) for a in report["faults"][0]["arguments"]] == [("not_dumped", None)] * 3
    assert "parameters" in report["not_dumped"] and "skip_constbank_memory" in report["next"][-1]
