"""What the recorder sees, what the report makes of it, and that the program does not notice."""
import random
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

from support import stand_in
from support.command import BUILD, FIXTURES, answer, first_fault, run, text
from support.stand_in import capture, line_of, program


def at(comment):
    return f"trainer.c:{line_of(comment)}"


def findings(core):
    return {finding["kind"]: finding["text"] for finding in first_fault(core)["access"]["findings"]}


def lines(frames):
    return [(frame["function"], frame["line"], frame["inlined"]) for frame in frames if frame["file"]]


def test_past_the_end_of_an_allocation(tmp_path):
    core = capture(tmp_path, "train", offset=(4 << 20) + 512)
    assert findings(core)["allocation"] == f"512 bytes past the end of a 4 MiB cuMemAlloc made at {at('model')}"
    assert f"launched from {at('launch')} in launch, called from {at('train')}" in text("inspect", core)


def test_use_after_free(tmp_path):
    assert findings(capture(tmp_path, "evict", "train", offset=64))["freed"].endswith(
        f"made at {at('model')}, and freed at {at('evict')} by cuMemFree")


def test_use_after_a_reset(tmp_path):
    assert "by cuDevicePrimaryCtxReset" in findings(capture(tmp_path, "reset", "train"))["freed"]


def test_a_process_whose_main_thread_has_ended(tmp_path):
    core = capture(tmp_path, "without-main-thread", "heap", "train")
    assert "host_pointer" in findings(core) and f"launched from {at('launch')}" in text("inspect", core)


def test_host_pointers(tmp_path):
    assert findings(capture(tmp_path / "a", "heap", "train")) == {
        "host_pointer": "a host pointer that was never registered: it lies on the heap"}
    assert f"made at {at('register')}; the device's is" in findings(
        capture(tmp_path / "b", "host-address", "train"))["host_alias"]


@pytest.mark.parametrize("steps, match, sites", [
    (["train"], "unique", ["train"]), (["library"], "unique", ["train_by_library"]),
    (["train", "elsewhere"], "ambiguous", ["train", "train_elsewhere"]), (["warm-up", "train"], "unique", ["train"]),
    (["graph"], "likely", []), (["train", "flood"], "not_found", [])], ids=str)
def test_finding_the_launch(tmp_path, steps, match, sites):
    core = capture(tmp_path, *steps)
    launch = first_fault(core)["launch"]
    assert launch["match"] == match and ("ambiguous" in text("inspect", core)) == (match == "ambiguous")
    assert [f["function"] for site in launch["candidates"] for f in site["frames"]
            if (f["function"] or "").startswith("train")] == sites


def test_host_frames_read_the_same_without_the_program(tmp_path):
    copy = shutil.copy(program(), tmp_path)
    core = capture(tmp_path, command=[copy, "train"])
    build_id = re.search(r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", copy], text=True))[1]
    (tmp_path / "trainer").unlink()
    report = answer("inspect", core)
    assert lines(report["faults"][0]["launch"]["candidates"][0]["frames"])[:2] == [
        ("launch", line_of("launch"), True), ("train", line_of("train"), False)]
    assert {"path": copy, "build_id": build_id}.items() <= report["process"]["modules"][0].items()


def test_a_program_that_was_rebuilt_meanwhile_gives_no_wrong_lines(tmp_path):
    copy = shutil.copy(program(), tmp_path)
    core = capture(tmp_path, command=[copy, "train"], STAND_IN_HALFWAY=f"cp -f {program('trainer', '-O0')} {copy}")
    assert "trainer.c" not in text("inspect", core, "--full") and "trainer+0x" in text("inspect", core)


def test_the_address_map(tmp_path):
    core = capture(tmp_path, "kinds", "train")
    ranges = answer("maps", core)["ranges"]
    assert Counter((r["kind"], r["size"], r["live"], r["host_address"] is not None) for r in ranges) == Counter([
        ("device", 4 << 20, True, False), ("device", 384, True, False), ("device", 5120, True, False),
        ("pinned", 8192, True, True), ("managed", 12288, True, True), ("registered", 100, True, True),
        ("pooled", 700, True, False), *2 * [("mapped", 2 << 20, False, False)]])
    assert {r["device"] for r in ranges} == {0} and at("model") in text("maps", core)
    registered = next(r for r in ranges if r["kind"] == "registered")
    device, host = (hex(int(registered[side], 16) + 5) for side in ("address", "host_address"))
    results = answer("maps", core, device, host.upper(), "0x10")["results"]
    assert [(r["device_address"], r["host_address"]) for r in results] == [(device, host), (device, host), (None, None)]
    assert device != host and "5 bytes into a 100-byte cuMemHostRegister" in text("maps", core, host)
    assert "not an address" in run("maps", core, "1234", status=2).stderr


def test_history(tmp_path):
    core = capture(tmp_path, "kinds", "train")
    calls = answer("history", core)["calls"]
    assert [call["call"] for call in calls] == list(range(1, len(calls) + 1))
    assert [call["function"] for call in calls[:3] + calls[-6:]] == [
        "cuInit", "cuModuleLoadData", "cuMemAlloc", "cuMemcpyHtoD", "cuMemAlloc", *3 * ["cuLaunchKernel"],
        "cuCtxSynchronize"]
    assert [call["result"] for call in calls[-6:]] == [0, 2, 0, 0, 0, None] and calls[-6]["size"] == 64
    assert (calls[-2]["kernel"], calls[-2]["block_dim"]) == ("read_stamps", [256, 1, 1])
    assert at("wait") in text("history", core).splitlines()[-1]


def test_threads_and_forks(tmp_path):
    core = capture(tmp_path, "threads", "train")
    ranges = answer("maps", core)["ranges"]
    assert Counter(r["size"] for r in ranges if r["live"]) == {
        4 << 20: 1, 384: 1, **{1000 + i: 8 for i in range(0, 5000, 50)}}
    assert 8000 < sum(not r["live"] for r in ranges) <= 8200 and 999 not in {r["size"] for r in ranges}
    assert answer("history", core, "--all")["calls"][-1]["call"] == 4 + 8 * (5000 + 4900) + 4


def test_a_child_does_not_wait_for_a_thread_that_was_taking_its_stack(tmp_path):
    ranges = answer("maps", capture(tmp_path, "fork-while-unwinding", "train"))["ranges"]
    assert sorted(r["size"] for r in ranges) == [384, 777, 4 << 20]


def test_records_are_bounded(tmp_path):
    core = capture(tmp_path, "flood", "train")
    maps = answer("maps", core)
    assert (len(maps["ranges"]), maps["lost"]) == (65536, 70002 - 65536) and core.stat().st_size < 6e6
    assert len(answer("history", core, "--all")["calls"]) == 4096


def test_records_survive_sigkill(tmp_path):
    dump_then_kill = f'cp {stand_in.template("fault")} "$(echo "$CUDBG_CORE_JOURNALS"/*.core)"; kill -9 $PPID'
    run("run", "-o", tmp_path, program(), "train", status=137,
        env=stand_in.environment(STAND_IN_HALFWAY=dump_then_kill))
    assert answer("history", *tmp_path.iterdir())["calls"][-1]["function"] == "cuCtxSynchronize"


def test_python_with_ctypes(tmp_path):
    script = f"""from ctypes import *
cuda, address = CDLL("{stand_in.driver()}"), c_uint64()
cuda.cuInit(0)
cuda.cuMemAlloc_v2(byref(address), c_size_t(1234))
cuda.cuLaunchKernel(c_size_t(1), 1, 1, 1, 256, 1, 1, 0, None, (c_void_p * 2)(*2 * [addressof(address)]), None)
cuda.cuCtxSynchronize()"""
    core = capture(tmp_path, command=[sys.executable, "-c", script], offset=2000)
    assert findings(core)["allocation"].startswith("766 bytes past the end of a 1,234-byte cuMemAlloc")


def test_a_program_without_a_driver_does_not_find_ours(tmp_path):
    script = "import ctypes, ssl, sqlite3; print(hasattr(ctypes.CDLL(None), 'cuInit'))"
    assert text("run", sys.executable, "-c", script, cwd=tmp_path) == "False\n"


@pytest.mark.parametrize("flags", [(), ("-fsanitize=address",)], ids=str)
def test_exceptions_thread_exit_and_dlsym_are_unchanged(tmp_path, flags):
    source = stand_in.SOURCES / "bystander.cc"
    stand_in.driver()
    library = stand_in.compile_host(tmp_path / "libbystander.so", source, "-DLIBRARY", "-shared", "-fPIC",
                                    *stand_in.LINK, compiler="c++")
    bystander = stand_in.compile_host(tmp_path / "bystander", source, library, *flags, "-ldl", compiler="c++")
    expected = "{0}caught\n{0}next 1\nmissing 1, with an error 1\n".format("result 0, errno kept 1\nunwound\n")
    assert text("run", bystander, cwd=tmp_path) == subprocess.check_output(bystander, text=True) == expected


def neighbour(path, *flags):
    return stand_in.compile_host(path, stand_in.SOURCES / "neighbours.c", "-fPIC", "-Wl,--no-as-needed", *flags, "-ldl")


@pytest.mark.parametrize("flags, has_driver", [([], 0), (["-Wl,-z,now"], 0), (stand_in.LINK, 1)],
                         ids=["lazy", "bound", "with-driver"])
def test_a_weak_reference_finds_a_driver_only_where_there_is_one(tmp_path, flags, has_driver):
    stand_in.driver()
    linked, opened = (neighbour(tmp_path / name, "-DLIBRARY", "-shared") for name in ("linked.so", "opened.so"))
    command = [neighbour(tmp_path / "program", linked, *flags), opened]
    alone = subprocess.check_output(command, text=True, cwd=tmp_path)
    assert text("run", *command, cwd=tmp_path) == alone and alone.count(f"driver {has_driver}") == 3


def test_a_weak_reference_in_a_program_that_is_built_for_profiling(tmp_path):
    assert text("run", neighbour(tmp_path / "program", "-pg"), cwd=tmp_path).startswith("driver 0")


def test_another_hook_of_dlsym_keeps_working(tmp_path):
    hook = neighbour(tmp_path / "hook.so", "-DHOOK", "-shared")
    output = text("run", "sh", "-c", f'LD_PRELOAD="$LD_PRELOAD:{hook}" exec "$@"', "sh",
                  neighbour(tmp_path / "program"), stand_in.driver(), cwd=tmp_path)
    assert output == "driver 0\nhook 1\nresult 42\n"


def test_the_recorder_links_only_libc():
    dynamic = subprocess.check_output(["readelf", "-d", BUILD / "libcudbg-core-recorder.so"], text=True)
    assert set(re.findall(r"NEEDED.*\[(\w+)", dynamic)) <= {"libc", "libdl", "libpthread", "ld"}


def test_version_1_of_the_notes_opens_whole():
    core = FIXTURES / "host-notes-1.core"
    report = answer("inspect", core)
    assert report["complete"] and report["process"]["rank"] == 3 and report["faults"][0]["launch"]["match"] == "unique"
    assert findings(core)["freed"].endswith("made at trainer.c:33, and freed at trainer.c:76 by cuMemFree")
    assert (len(answer("maps", core)["ranges"]), len(answer("history", core)["calls"])) == (9, 20)


@pytest.mark.parametrize("version", [1, 2])
def test_damaged_notes_cost_only_themselves(tmp_path, version):
    data = (FIXTURES / f"host-notes-{version}.core").read_bytes()
    start, chance = data.rindex(b"cudbg-core\0\0" + bytes([version, 0, 0, 0])), random.Random(1)
    size = int.from_bytes(data[start - 8:start - 4], "little")
    for attempt in range(40):
        damaged = bytearray(data)
        for _ in range(1 + attempt * 4):
            damaged[start + 12 + chance.randrange(size)] = chance.choice(b"\0\1\033\x7f\xff")
        (tmp_path / "core").write_bytes(damaged)
        assert answer("inspect", tmp_path / "core", status=(0, 3))["verdict"] == "fault"
        for command in ("inspect", "maps", "history"):
            assert "\033" not in text(command, tmp_path / "core", "--full", status=(0, 1, 3))
