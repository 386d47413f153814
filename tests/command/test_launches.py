"""The order of the recorded calls: whose arguments a grid has, and what had become of its memory."""
import functools
import struct

import pytest

from support import stand_in
from support.command import FIXTURES, answer, first_fault, run, text
from support.stand_in import capture, environment, program

MIB = 1 << 20
BUFFERS = f"allocate:384 allocate:{4 * MIB}"


@functools.cache
def light_core(last_size=4):
    """It has no parameters. The kernel's third takes that many bytes."""
    snippet = stand_in.marked_snippet()
    snippet.grid.parameters = None
    snippet.image.data[:] = snippet.image.data.replace(struct.pack("<BBHIHHI", 4, 0x17, 12, 0, 2, 16, 0x11F000),
                                                       struct.pack("<BBHIHHI", 4, 0x45, 12, 0, 2, 16, last_size))
    folder = stand_in.FOLDER / f"light-{last_size}"
    folder.mkdir(parents=True, exist_ok=True)
    return snippet.save(folder)


def play(folder, script, **settings):
    return capture(folder, command=[program("script"), *script.split()], **settings)


def play_light(folder, script, size=4, **settings):
    return play(folder, f"{BUFFERS} {script}", STAND_IN_CORE=str(light_core(size)),
                STAND_IN_PARAMETERS=f"8 8 {size}", **settings)


def arguments(core):
    return [(argument["value"], argument["source"]) for argument in first_fault(core)["arguments"]]


def findings(core):
    return [(finding["kind"], finding["text"]) for finding in first_fault(core)["access"]["findings"]]


@pytest.mark.parametrize("script, known", [
    ("launch:5:1:7", [1, 1, 1]), ("packed:5:1:7", [1, 1, 1]),
    ("launch:5:0:6 wait:5 launch:5:1:7", [1, 1, 1]),
    ("launch:5:0:6 others:5:5000 wait:5 launch:5:1:7", [1, 1, 1]),
    ("launch:6:0:6 wait:6 others:5:5000 launch:5:1:7", [1, 1, 1]),
    ("capture:5 launch:5:0:6 end-capture:5 launch:5:1:7", [1, 1, 1]),
    ("capture:2 per-thread:0:0:6 end-capture:2 launch:5:1:7", [1, 1, 1]),
    ("launch:5:1:6 launch:5:1:7", [1, 1, 0]),
    ("launch:6:0:7 wait:5 launch:5:1:7", [0, 1, 1]),
    ("launch:6:0:6 others:5:5000 wait:5 launch:5:1:7", [0, 0, 0]),
    ("graph:6 launch:5:1:7", [0, 0, 0]), ("graph:6 others:5:5000 wait:5 launch:5:1:7", [0, 0, 0]),
    ("launch:5:1:7 others:5:5000", [0, 0, 0])])
def test_a_light_core_has_the_arguments_that_every_fitting_launch_had(tmp_path, script, known):
    core = play_light(tmp_path, script)
    true = ["0x7e3000200000", "0x7e3000000000", "7"]
    assert arguments(core) == [(value, "recorder") if one else (None, None) for value, one in zip(true, known)]


def test_recorded_arguments_say_so_and_serve_like_others(tmp_path):
    core = play_light(tmp_path / "light", "launch:5:1:7")
    result = run("print", core, "$arg2 + 1")
    assert "8" in result.stdout and "recorded at the launch" in result.stderr
    assert "recorded at the launch" in text("inspect", core) and "no kernel arguments" not in text("inspect", core)
    assert {source for _, source in arguments(play(tmp_path / "full", f"{BUFFERS} launch:5:1"))} == {"core"}


@pytest.mark.parametrize("size", [4080, 32748])
def test_whole_parameter_blocks(tmp_path, size):
    core = play_light(tmp_path, "others:5:300 launch:5:1:1000", size)
    text("shrink", core, "-o", tmp_path / "small.core")
    for shown in (core, tmp_path / "small.core"):
        value, source = arguments(shown)[2]
        assert source == "recorder" and value.startswith("{0x") and f"{1000 + size // 4 - 1:x}" in value[-20:]


@pytest.mark.parametrize("step, source", [(0, "recorder"), (1, None)])
def test_a_long_queue_of_launches_makes_no_large_core(tmp_path, step, source):
    core = play_light(tmp_path, " ".join(f"launch:5:1:{step * number}" for number in range(500)), 4080)
    text("shrink", core, "-o", tmp_path / "small.core")
    assert core.stat().st_size < 500000 and arguments(tmp_path / "small.core")[2][1] == source


def test_a_block_that_later_launches_overwrote_is_not_shown(tmp_path):
    assert arguments(play_light(tmp_path, "launch:5:1:1000 others:5:200", 32748))[1:] == [
        ("0x7e3000000000", "recorder"), (None, None)]


def test_a_shrunk_core_has_no_parameters_that_its_report_cannot_need(tmp_path):
    core = play(tmp_path, f"{BUFFERS} launch:5:1:5000 wait:5 launch:5:1:1000", STAND_IN_PARAMETERS="8 8 400")
    text("shrink", core, "-o", tmp_path / "small.core")
    for words in (struct.pack("<II", 5000, 5001), struct.pack("<II", 1090, 1091)):
        assert words in core.read_bytes() and words not in (tmp_path / "small.core").read_bytes()


def test_a_captured_launch_did_not_run(tmp_path):
    core = play(tmp_path, f"{BUFFERS} launch:6:1 capture:5 packed:5:1 end-capture:5 graph:5 wait:5")
    launches = [call for call in answer("history", core)["calls"] if call["kind"] == "launch"]
    assert [call["call"] for call in first_fault(core)["launch"]["candidates"]] == [launches[0]["call"]]
    core = play(tmp_path / "graph", f"{BUFFERS} launch:6:1 wait:6 capture:5 packed:5:1 end-capture:5 graph:5")
    assert [call["kind"] for call in first_fault(core)["launch"]["candidates"]] == ["launch_graph"]
    assert [call["captured"] for call in launches] == [False, True] and "(captured into a" in text("history", core)


@functools.cache
def release(number):
    return stand_in.build_driver(stand_in.FOLDER / f"release-{number}", f"-DRELEASE={number}")


@pytest.mark.parametrize("number, kernel, variables, errors, is_known", [
    (13020, "plain", {}, 0, True), (12090, "_Z11read_stampsPlPKci", {}, 0, True),
    (12090, "_Z1kIJ4PairIifEPFviiEEEvDpT_i", {}, 0, True),  # k<...>(Pair<int, float>, void (*)(int, int), int)
    (12090, "plain", {"CUDA_LOG_FILE": "stderr"}, 0, False), (12090, "plain", {}, 1, True)])
def test_the_drivers_error_log_is_spared(tmp_path, number, kernel, variables, errors, is_known):
    script = f"{BUFFERS} launch:5:1 unload launch:5:1 unload launch:5:1:0x5eedf00d"
    result = run("run", "-o", tmp_path, program("script"), *script.split(), status=134, env=environment(
        LD_LIBRARY_PATH=str(release(number).parent), KERNEL=kernel, STAND_IN_PARAMETERS="8 8 4", **variables))
    [core] = tmp_path.iterdir()
    assert (result.stderr.count("logged:"), struct.pack("<I", 0x5EEDF00D) in core.read_bytes()) == (errors, is_known)


@pytest.mark.parametrize("script, kind, ending, is_queued", [
    ("launch:5:1 free-on:5:1", "allocation", "by cuMemFreeAsync, behind this kernel", True),
    ("launch:5:1 free-on:6:1", "free_queued", "by cuMemFreeAsync, and may have run", True),
    ("free-on:6:1 launch:5:1", "free_queued", "by cuMemFreeAsync, and may have run", True),
    ("free-on:6:1 others:5:5000 wait:5 launch:5:1", "free_queued", "and may have run", True),
    ("free-on:5:1 launch:5:1", "freed", "by cuMemFreeAsync", True),
    ("free-on:6:1 wait:6 launch:5:1", "freed", "by cuMemFreeAsync", False),
    ("free-on:6:1 wait:6 others:5:5000 launch:5:1", "freed", "by cuMemFreeAsync", False),
    ("capture:6 free-on:6:1 end-capture:6 launch:5:1", "allocation", "", False)])
def test_a_stream_ordered_free_is_only_queued(tmp_path, script, kind, ending, is_queued):
    core = play(tmp_path, f"allocate:384 allocate-on:5:700 {script}", offset=64)
    [(found, words)] = findings(core)
    assert found == kind and words.startswith("64 bytes into a 700-byte") and words.endswith(ending)
    assert ("freed" in words) == (kind == "freed") and answer("maps", core)["ranges"][1]["free_queued"] == is_queued


def test_the_pools_next_user_is_not_blamed(tmp_path):
    core = play(tmp_path, "allocate:384 allocate-on:5:700 launch:5:1 free-on:5:1 allocate-on:5:900", offset=1000)
    [(kind, words)] = findings(core)
    assert kind == "allocation" and words.startswith("300 bytes past the end of a 700-byte")


@pytest.mark.parametrize("script", [f"{BUFFERS} free:1 churn:9000 launch:5:1",
                                    f"allocate:384 hoard:70000 allocate:{4 * MIB} launch:5:1"])
def test_past_the_limits_no_other_buffer_is_blamed(tmp_path, script):
    core = play(tmp_path, script, offset=64)
    assert [kind for kind, _ in findings(core)] == ["unrecorded"]
    assert "not kept" in text("maps", core, arguments(core)[0][0])


def test_past_the_limits_what_was_kept_is_still_found(tmp_path):
    [(_, words)] = findings(play(tmp_path, f"{BUFFERS} churn:9000 launch:5:1", offset=4 * MIB + 8))
    assert words.startswith("8 bytes past the end of a 4 MiB")


def test_version_1_did_not_say_what_it_forgot(tmp_path):
    """With enough calls to have dropped a freed allocation, it blames no neighbour."""
    data = bytearray((FIXTURES / "command-notes-1.core").read_bytes())
    core, start = tmp_path / "old.core", struct.pack("<Q", 0x7E3000000000)
    notes = data.rindex(b"cudbg-core\0\0\1\0\0\0")
    data[:notes] = data[:notes].replace(start, struct.pack("<Q", 0x7E3000400008))
    core.write_bytes(data)
    assert [kind for kind, _ in findings(core)] == ["allocation"]
    struct.pack_into("<Q", data, data.index(struct.pack("<III", 2, 64, 1), notes) + 12, 20000)
    core.write_bytes(data)
    assert [kind for kind, _ in findings(core)] == ["unrecorded"]


def test_version_2_of_the_notes_opens_whole():
    core = FIXTURES / "host-notes-2.core"
    report = answer("inspect", core)
    assert report["complete"] and report["process"]["job"] == "slurm 812.0"
    assert "libunwind.so.8" in report["warnings"][0] and findings(core)[0][1].endswith("behind this kernel")
    assert arguments(core)[2][1] == "recorder" and arguments(core)[2][0].endswith("0x1e0000001d}")
    assert [call["captured"] for call in answer("history", core)["calls"]].count(True) == 1
