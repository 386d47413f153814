"""What each sample plants must come out of its cores, whether staged or written by a driver."""
import pytest

from support import model, snippets
from support.command import FIXTURES, ROOT, STAGED, answer, first_fault, text, values

RECORDED = ROOT / "samples/recorded"


def cores(sample, build="*"):
    found = [*STAGED.glob(f"{sample}-{build}.core"), *RECORDED.glob(f"{sample}-{build}-*.core")]
    assert found
    return pytest.mark.parametrize("core", sorted(found), ids=lambda path: path.stem)


def lines(frames):
    return [(frame["function"], frame["line"]) for frame in frames]


def focus_lane(fault):
    return next(lane for lane in fault["access"]["lanes"] if lane["lane"] == fault["focus"]["lane"])


@cores("bad_address")
def test_bad_address(core):
    fault = first_fault(core)
    assert (fault["exception"]["code"], fault["kernel"], fault["focus"]["block"]) == (14, "lookup", [1, 0, 0])
    assert [a["type"] for a in fault["arguments"]] == ["float*", "Table", "const int*", "float"]
    assert fault["arguments"][3]["value"] == "1.5"
    assert (fault["access"]["kind"], fault["access"]["size"], fault["access"]["pattern"]["stride"]) == ("read", 4, 4)
    cells = fault["arguments"][1]["value"].replace("cells = ", "").strip("{").split(",")[0]
    assert int(fault["access"]["lanes"][0]["address"], 16) == int(cells, 16) + 123456789 * 32 * 4
    if "bare" not in core.name:
        assert lines(fault["location"]) == [("cell_at", 12), ("embed", 18)]
        assert lines(fault["frames"])[-1] == ("lookup", 26)


@cores("misaligned")
def test_misaligned_focuses_on_an_odd_lane(core):
    fault = first_fault(core)
    assert (fault["exception"]["code"], fault["focus"]["lane"]) == (6, 1)
    assert [lane["lane"] for lane in fault["access"]["lanes"] if "misaligned" in lane["flaws"]] == list(range(1, 32, 2))
    assert answer("bt", core)["thread"]["lane"] == 1


@cores("shared_overflow")
def test_shared_overflow(core):
    fault = first_fault(core)
    assert (fault["exception"]["code"], fault["focus"]["lane"]) == (5, 9)
    assert focus_lane(fault)["past_end"] == 4 * (100000 - 32)
    assert [lane["lane"] for lane in fault["access"]["lanes"] if lane["past_end"]] == [9]


@pytest.mark.parametrize("distance", ["0x40", "0x300", "0xc50", "overwritten"])
def test_a_warp_that_ran_on_after_its_fault(distance):
    fault = first_fault(STAGED / f"late_stop-{distance}.core")
    assert lines(fault["location"]) == [("stir", 5)] and lines(fault["frames"]) == [("stir", 8)]
    ran_on = int(fault["frames"][0]["pc"], 16) - int(fault["error_pc"], 16)
    assert hex(ran_on) == distance.replace("overwritten", "0xc50")
    if distance == "overwritten":
        assert (fault["access"]["confidence"], focus_lane(fault)["address"]) == ("stale", None)
    else:
        assert (fault["access"]["confidence"], fault["focus"]["lane"]) == ("certain", 9)
        assert int(focus_lane(fault)["address"], 16) == int(fault["arguments"][1]["value"], 16) + 4 * 123456789


@pytest.mark.parametrize("build, is_patched", [("bare", True), ("bare", False), ("debug", True)])
def test_an_assertion_in_an_image_without_relocations(tmp_path, build, is_patched):
    """The strings' addresses are then in the code, in the image's constant bank, or only in the dumped bank."""
    whole = first_fault(STAGED / f"assert-{build}.core")
    snippet = snippets.Snippet(sample=f"assert-{build}")
    image = snippet.image
    for table in image.sections:
        if table.name.startswith(".rela.text"):
            image.relocate(table, [symbol.value for symbol in image.symbols])
    image.drop_relocations()
    if not is_patched:
        bank = image.by_name[".nv.constant4"]
        image.banks[4], snippet.core.flags = 0x7F2000000000, 0
        snippet.core.memory[image.banks[4]] = image.bytes_of(bank)
        image.data[bank.offset:bank.offset + bank.size] = bytes(bank.size)
    stop, *calls = [int(frame["pc"], 16) for frame in whole["frames"] if not frame["inlined"]]
    snippet.block.warps.append(model.warp_at(stop, exception=12, calls=calls, syscall_depth=1))
    said = first_fault(snippet.save(tmp_path))["assertion"]
    assert said["text"] and {**said, "comparison": None} == {**whole["assertion"], "comparison": None}


@cores("assert")
def test_assert(core):
    report = answer("inspect", core)
    fault, = report["faults"]
    assert (report["verdict"], fault["focus"]["thread"], fault["error_pc"], fault["access"]) == (
        "assert", [5, 0, 0], None, None)
    assert fault["assertion"].pop("comparison")["right"]["value"] == "32"
    assert fault["assertion"] == {"text": 'slot < limit && "slot is past the end"', "file": "assert.cu", "line": 9,
                                  "function": "void scatter(int *, const int *, int)"}


@cores("trap")
def test_trap(core):
    report = answer("inspect", core)
    assert (report["verdict"], report["faults"][0]["exception"], report["faults"][0]["threads"]) == ("trap", None, 32)


@cores("hang")
def test_hang(core):
    report = answer("inspect", core)
    assert (report["verdict"], report["faults"]) == ("no_fault", [])
    assert [(g["activity"], g["threads"]) for g in report["groups"]] == [("polling", 64), ("block_barrier", 64)]
    assert report["grids"][0]["exited_warps"] == [{"warps": [2], "blocks": 2, "first_block": [0, 0, 0]}]
    assert "threads 64-95 have exited" in text("inspect", core)


@cores("deep_stack")
def test_deep_stack(core):
    fault = first_fault(core)
    assert [f["function"] for f in fault["frames"] if not f["inlined"]] == ["total"] * 13 + ["sum_list"]
    assert fault["access"]["findings"][0]["kind"] in ("null", "near_null")


def test_every_frame_of_a_recursion_has_its_own_values():
    frames = answer("bt", STAGED / "deep_stack-debug.core")["frames"][2:-1]
    assert [(v["depth"], v["tag"], v["path"], v["weight"]) for v in map(values, frames)] == [
        (str(d), str((d << 32) + 7), f"{{{d}, {-d}}}", str(100 + d)) for d in range(11, -1, -1)]


@cores("*")
def test_report_fits_one_screen(core):
    report = text("inspect", core, "--source-dir", ROOT / "samples").splitlines()
    assert len(report) <= 40 and max(map(len, report)) <= 110


def test_a_core_from_the_first_release_opens_whole():
    report = answer("inspect", FIXTURES / "written-by-0.1.core")
    assert (report["complete"], report["not_dumped"]) == (True, [])
    assert values(report["faults"][0]["frames"][-1])["far"] == "-5000000007"
