"""--host-core, with real host cores from gcore."""
import shutil
import struct

import pytest

from support import host_programs, stand_in
from support.command import STAGED, answer, run, text
from support.stand_in import capture, line_of, program


def capture_both(folder, copy=None, *steps):
    gcore = f"env -u LD_PRELOAD gcore -o {folder}/host $PPID >/dev/null 2>&1"
    steps = steps or ["kinds", "loader", "train"]
    core = capture(folder, command=[copy or program(), *steps], STAND_IN_HALFWAY=gcore)
    return core, *folder.glob("host.*")


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    return capture_both(tmp_path_factory.mktemp("pair"))


def user_lines(thread):
    return [(f["function"], f["line"]) for f in thread["frames"] if (f["file"] or "").endswith("trainer.c")]


def test_host_threads(pair):
    core, host = pair
    threads = answer("inspect", core, "--host-core", host)["host_threads"]
    assert list(map(user_lines, threads)) in (
        [[("main", line_of("wait"))], *others] for others in ([[], [("load_data", line_of("loader"))]],
                                                              [[("load_data", line_of("loader"))], []]))
    assert threads == answer("bt", core, "--host-core", host)["host_threads"]
    assert threads[0]["site"]["function"] == "main"
    for command in ("inspect", "bt"):
        assert f"trainer.c:{line_of('loader')}" in text(command, core, "--host-core", host)


def test_a_small_program_that_lld_linked(tmp_path):
    small = program("script", "-fuse-ld=lld", "-Os")
    core, host = capture_both(tmp_path, small, "allocate:8", "launch")
    frames = answer("inspect", core, "--host-core", host)["host_threads"][0]["frames"]
    assert {"main", "_start"} <= {frame["function"] for frame in frames}


def test_a_thread_in_a_signal_handler(tmp_path):
    core, host = capture_both(tmp_path, host_programs.with_signal_handler(tmp_path), "train")
    host_programs.assert_unwound_through_handler(answer("inspect", core, "--host-core", host)["host_threads"])


def test_a_missing_program_that_the_core_holds(tmp_path):
    copy = shutil.copy(program(), tmp_path)
    gcore = f"echo 0x3f >/proc/$PPID/coredump_filter; env -u LD_PRELOAD gcore -o {tmp_path}/host $PPID >/dev/null 2>&1"
    core = capture(tmp_path, command=[copy, "train"], STAND_IN_HALFWAY=gcore)
    arguments = "inspect", core, "--host-core", *tmp_path.glob("host.*")
    whole = answer(*arguments)["host_threads"][0]["frames"]
    (tmp_path / "trainer").unlink()
    assert {frame["pc"] for frame in answer(*arguments)["host_threads"][0]["frames"]} == {f["pc"] for f in whole}


def test_without_libdw_the_stacks_say_why_they_are_short(pair, tmp_path):
    (tmp_path / "libdw.so.1").write_text("not a library")
    report = answer("inspect", pair[0], "--host-core", pair[1], env={"LD_LIBRARY_PATH": str(tmp_path)})
    assert [len(thread["frames"]) for thread in report["host_threads"]] == [1, 1, 1]
    assert "only their first frame" in str(report["warnings"])


def test_pinned_managed_and_registered_memory(pair):
    core, host = pair
    starts = {r["kind"]: int(r["address"], 16) for r in answer("maps", core)["ranges"]}
    addresses = hex(starts["pinned"] + 16), hex(starts["managed"] + 16), hex(starts["registered"])
    results = answer("maps", core, *addresses, "--host-core", host)["results"]
    assert [bytes.fromhex(r["bytes"]).split(b"\0")[0] for r in results] == [b"pinned", b"managed", b"registered bytes"]
    assert {r["bytes"] for r in answer("maps", core, *addresses)["results"]} == {None}
    assert answer("maps", core, hex(starts["device"]), "--host-core", host)["results"][0]["bytes"] is None


def test_another_process_is_refused(pair, tmp_path):
    core, host = pair
    assert "its pid is" in run("inspect", capture(tmp_path, "train"), "--host-core", host, status=1).stderr
    assert "none of its threads" in run("inspect", STAGED / "trap-bare.core", "--host-core", host, status=1).stderr
    assert "GPU core" in run("inspect", core, "--host-core", core, status=1).stderr


def test_a_core_without_notes_pairs_by_thread(pair, tmp_path):
    host, plain = pair[1], tmp_path / "plain.core"
    plain.write_bytes(stand_in.template("fault").read_bytes().replace(
        struct.pack("<I", 4242), struct.pack("<I", int(host.suffix[1:]))))
    assert user_lines(answer("inspect", plain, "--host-core", host)["host_threads"][0]) == [("main", line_of("wait"))]


def test_a_missing_program_is_named(tmp_path):
    core, host = capture_both(tmp_path, shutil.copy(program(), tmp_path))
    shutil.copy(program("trainer", "-O0"), tmp_path / "trainer")
    report = answer("inspect", core, "--host-core", host)
    assert "trainer" in str(report["warnings"]) and not any(map(user_lines, report["host_threads"]))


def test_a_cut_host_core(pair, tmp_path):
    core, host = pair
    data = host.read_bytes()
    for size in (10, 100, 3000, len(data) // 2, len(data) - 3000):
        (tmp_path / "cut").write_bytes(data[:size])
        assert run("inspect", core, "--host-core", tmp_path / "cut", status=(1, 3)).stderr
