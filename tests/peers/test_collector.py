"""Core -> NVIDIA's libcudacore -> our collector -> core, with the stand-in's engine around it."""
import os
import random
import signal
import struct
import subprocess
from pathlib import Path

import pytest

from command.test_no_memory import reports_of
from support import engine, fields, model, snippets, stand_in
from support.clock import LIMIT, Clock, time_out
from support.command import PROGRAM, STAGED, answer, first_fault, run, text, values
from support.engine import CRASH, CRAWL, HANG, LATE, NOT_SUPPORTED, attend, collect
from support.jobs import AS_NOBODY, group, launched_pid, needs_root, poor_file_system, public_copy, ranks
from support.raw import RawCore
from support.scarcity import trials
from support.snippets import ARGUMENTS, Snippet
from support.toolkit import cuda_gdb

REFERENCE = sorted(Path(os.environ.get("CUDBG_CORE_REFERENCE", "/none")).glob("*.core"))
SAMPLE = STAGED / "bad_address-debug.core"
MIB = 1 << 20
BYSTANDER, IN_REGISTER = 0x7F3100000000, 0x7F3200000000


def allocations_of(core):
    """Steps that make the program's allocations those of the core."""
    return ["evict"] + [f"{name[0]}:{value[0]}" for name, value in fields.fields_of(core).items() if "global" in name]


def gaps(core, status=0):
    return {gap["what"]: gap for gap in answer("inspect", core, status=status)["coverage"]["gaps"]}


def rich_core(folder, blocks=3, buffer_size=4096):
    """Two devices, with something other than zero in every field that the API gives. The last block faults."""
    chance = random.Random(5)
    snippet, other = Snippet(snippets.LOAD), Snippet(sample="hang-lineinfo")
    snippet.grid.grid_dim, snippet.grid.cluster_dim, snippet.device.sms = (blocks + 1, 1, 1), (1, 1, 1), blocks
    snippet.grid.blocks = []
    for number in range(blocks):
        snippet.block = model.Block((number, 0, 0), [], number, 0x800, chance.randbytes(0x800))
        snippet.grid.blocks.append(snippet.block)
        snippet.add_warp(3, calls=[snippet.pc(5)] * (70 if number == 0 else 1), syscall_depth=1).lanes.pop(7)
        snippet.add_warp(2)
    snippet.add_fault(lambda lane: ARGUMENTS[0] + buffer_size + 4 * lane)
    snippet.device.exceptions[blocks - 1] = model.SmException(14, snippet.pc(0), (1, 2, 3), "in the driver's words")
    other.add_warp(1)
    other.block.shared_size = 0
    for warp in (warp for block in [*snippet.grid.blocks, other.block] for warp in block.warps):
        warp.uniform, warp.uniform_predicates = [chance.getrandbits(32) for _ in range(63)], 0x25
        for lane in warp.lanes:
            lane.registers[6:] = [chance.getrandbits(32) for _ in range(26)]
            lane.local, lane.predicates = chance.randbytes(200), chance.getrandbits(7)
            lane.registers[1] = model.STACK_TOP - 104
    snippet.block.warps[-1].lanes[3].registers[10:12] = struct.unpack("<2I", struct.pack("<Q", IN_REGISTER + 100))
    memory = {ARGUMENTS[0]: chance.randbytes(buffer_size), ARGUMENTS[1]: b"second" * 10,
              BYSTANDER: b"private" * buffer_size, IN_REGISTER: chance.randbytes(500)}
    raw = RawCore(model.Core([snippet.device, model.Device(), other.device], memory, flags=0))
    raw.find("devices").data = b"".join(raw.find("devices").data[at:at + 80] + struct.pack("<I4x", 16)
                                        for at in range(0, 3 * 88, 88))
    for section in list(raw.sections):
        if section.kind == "uniform":
            raw.add("barriers", chance.randbytes(64), section.link, section.info)
        if section.kind == "image":
            raw.add("plain", section.data[:-1] + b"\1", section.link, section.info)
    return raw.save(folder / "rich.core")


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    return rich_core(tmp_path_factory.mktemp("rich"))


def differing(source, copy):
    return set(fields.differences(fields.fields_of(source), fields.fields_of(copy)))


def test_every_field_of_a_rich_core(rich, tmp_path):
    copy = collect(tmp_path, rich, "--memory", "all", steps=allocations_of(rich))
    assert differing(rich, copy) == {"warp.barrier_scope", "warp.ready"}
    assert len(fields.fields_of(rich)) > 3000 and set(gaps(copy)) == {"global_memory"}


@pytest.mark.parametrize("source", [*sorted(STAGED.glob("*.core")), *REFERENCE], ids=lambda path: path.name)
def test_round_trip(source, tmp_path, figures):
    copy = collect(tmp_path, source, "--memory", "all", steps=allocations_of(source))
    expected = {"grid.registers", "warp.barrier_scope"}
    # These have no convergence state for libcudacore to give, and the oldest no register count either.
    expected |= {"device.barriers", "lane.state"} if source.parent == STAGED else set()
    expected |= {"registers"} if source.name == "old-driver.core" else set()
    assert differing(source, copy) <= expected
    figures["Collected through libcudacore"].update(cores=1, fields=len(fields.fields_of(source)))
    if source.name == "warp-exited.core":
        return  # cuda-gdb aborts on the original
    (tmp_path / "source.core").write_bytes(source.read_bytes())
    commands = ["bt full", "p/x $R4", "p $errorpc",
                *(f"info cuda {what}" for what in ("devices", "kernels", "threads", "warps", "lanes"))]
    theirs, ours = (cuda_gdb(path, commands).replace(str(path), "") for path in (tmp_path / "source.core", copy))
    assert ours == theirs and "sm_" in ours


def dumped(core):
    return {int(name[0], 16): value[0] for name, value in fields.fields_of(core).items() if "global" in name}


def owners(core, kind):
    return {name[2] for name in fields.fields_of(core) if name[-1] == kind}


def test_referenced_memory_is_what_arguments_and_registers_point_into(rich, tmp_path):
    result = attend(tmp_path, rich, steps=allocations_of(rich))
    [core] = result.cores
    assert dumped(core) == {ARGUMENTS[0]: 4096, ARGUMENTS[1]: 60, IN_REGISTER: 500}
    assert owners(core, "shared") == owners(core, "local") == {("block", 1, 2, 0, 0)}
    assert differing(rich, core) == {"warp.barrier_scope", "warp.ready", "shared", "local", "global"}
    assert "0 bytes past the end of a 4 KiB cuMemMap made at trainer.c" in result.stderr
    assert "collected by cudbg-core, with only part of the memory" in text("inspect", core)
    assert core.stat().st_mode & 0o777 == 0o600 and result.log.endswith("finalized\n")


@pytest.mark.parametrize("option", ["--memory=none", "--light"])
def test_no_memory(rich, tmp_path, option):
    core = collect(tmp_path, rich, option, steps=allocations_of(rich))
    assert answer("inspect", core)["not_dumped"] == ["global", "shared", "local", "constant"]
    assert first_fault(core)["arguments"][2]["value"] == "12" and not dumped(core)


def test_windows_of_what_exceeds_the_budget(tmp_path):
    source = rich_core(tmp_path, buffer_size=2 * MIB - 4096)
    core = collect(tmp_path, source, "--max-size", "1 MiB", steps=allocations_of(source))
    kept = dumped(core)
    assert MIB / 2 < kept.pop(ARGUMENTS[0]) < MIB and kept == {ARGUMENTS[1]: 60, IN_REGISTER: 500}
    assert core.stat().st_size < MIB and answer("inspect", core)["coverage"]["all_threads"]
    assert "windows" in gaps(core)["global_memory"]["why"]
    whole = collect(tmp_path / "all", source, "--full", steps=allocations_of(source))
    assert "global" not in differing(source, whole)


def test_a_size_limit_keeps_the_fault_and_claims_nothing_of_the_rest(tmp_path):
    core = collect(tmp_path, rich_core(tmp_path, blocks=40), "--max-size", "300k")
    report = answer("inspect", core)
    assert report["faults"][0]["threads"] == 32 and 32 < report["threads"] < report["coverage"]["original_threads"]
    assert core.stat().st_size < 300 << 10 and not report["grids"][0]["exited_warps"]
    assert "kept" in run("bt", core, "--block", 30, "--thread", 40, status=1).stderr


def test_the_deadline_costs_the_other_warps(tmp_path):
    core = collect(tmp_path, rich_core(tmp_path, blocks=40), "--deadline", LIMIT, fail=("readPredicates", LATE, 32),
                   **Clock().settings)
    assert first_fault(core)["access"]["lanes"][1]["address"] == hex(ARGUMENTS[0] + 4100)
    assert gaps(core)["warps"]["why"] == "the deadline had passed"


@pytest.mark.parametrize("steps", [["host-page"], ["without-main-thread", "host-page"]], ids=str)
def test_memory_that_lies_in_the_host(rich, tmp_path, steps):
    core = collect(tmp_path, rich, "--memory", "all", steps=steps)
    [result] = answer("maps", core, "0x7e6000000000")["results"]
    assert result["host_address"] == "0x10000000" and bytes.fromhex(result["bytes"]).startswith(b"resident")


@pytest.mark.parametrize("call, gap, lost", [
    ("getDeviceName", "device_details", "device.name"),
    ("getSmType", "device_details", "device.isa device.major"),
    ("getNumDevices", "device_details", ""),
    ("getNumWarps", "device_details", ""),
    ("getGridStatus", "grid_details", "grid.status"),
    ("getElfImageByHandle", "images", "image plain parameters grid.parameter_offset"),
    ("readParamMemory", "parameters", "parameters"),
    ("getCudaExceptionString", "exception_texts", "sm.text"),
    ("readWarpResources", "shared_sizes", "shared warp.shared_size warp.registers grid.registers registers"),
    ("getCbuWarpState", "convergence_barriers", "barriers lane.state"),
    ("readUniformRegisterRange", "uniform_registers", "uniform"),
    ("readUniformPredicates", "uniform_predicates", "uniform_predicates"),
    ("readRegisterRange", "registers", "registers local"),
    ("readPredicates", "predicates", "predicates"),
    ("readAllVirtualReturnAddresses", "call_stacks", "lane.depth lane.syscall_depth calls.address calls.level "
     "calls.offset"),
    ("readSharedMemory", "shared_memory", "shared"),
    ("readLocalMemory", "local_memory", "local"),
    ("readGlobalMemory", "global_memory", "global"),
    ("generateCoredump", "windows", "context.shared_window context.local_window")])
def test_a_failing_call_costs_only_its_own_data(rich, tmp_path, call, gap, lost):
    core = collect(tmp_path, rich, "--memory", "all", steps=allocations_of(rich), fail=(call, NOT_SUPPORTED))
    assert differing(rich, core) - {"warp.barrier_scope", "warp.ready"} == set(lost.split())
    report = answer("inspect", core, status=(0, 3))
    assert any(g["what"] == gap and g["why"].endswith("gave CUDBG_ERROR_NOT_SUPPORTED")
               for g in report["coverage"]["gaps"])
    assert report["faults"][0]["threads"] == 32


def test_missing_registers_are_not_zeros(tmp_path):
    core = collect(tmp_path, SAMPLE, fail=("readRegisterRange", NOT_SUPPORTED))
    assert values(first_fault(core)["frames"][1])["id"] == "not_dumped"


def test_threads_outlive_the_description_of_their_grid(tmp_path):
    core = collect(tmp_path, SAMPLE, fail=("getGridInfo", NOT_SUPPORTED))
    assert answer("inspect", core, status=(0, 3))["faults"][0]["frames"][0]["function"] == "cell_at"


@pytest.mark.parametrize("call", ["readWarpState", "readValidWarps"])
def test_unread_warps_are_never_no_fault(tmp_path, call):
    core = collect(tmp_path, STAGED / "hang-bare.core", fail=(call, NOT_SUPPORTED, 1))
    assert answer("inspect", core, status=3)["verdict"] == "unknown"


@pytest.mark.parametrize("how, word", [(CRASH, "crashed"), (HANG, "hung")])
def test_a_call_that_never_returns_leaves_what_came_before(rich, tmp_path, how, word):
    result = attend(tmp_path, rich, "--deadline", LIMIT, fail=("readPredicates", how, 40), **Clock().settings)
    assert gaps(result.cores[0])["rest"]["why"] == f"readPredicates {word}"
    assert first_fault(result.cores[0])["threads"] == 32 and "aborting process" in result.stderr


@pytest.mark.parametrize("fail", [("initialize", 0x14), ("initialize", CRASH), ("setNotifyNewEventCallback", 1)])
def test_a_failed_handshake_lets_the_program_go_on(tmp_path, fail):
    result = attend(tmp_path, SAMPLE, fail=fail, status=3)
    assert "error 700" in result.stdout and "collector" in result.stderr and "target" not in result.log
    assert not result.cores


@pytest.mark.parametrize("settings", [dict(kernel="break"), dict(fail=("getNextEvent", CRASH, 3))], ids=str)
def test_a_lost_collector_does_not_leave_the_program_stopped(tmp_path, settings):
    stand_in.template("break")
    assert "would wait for its collector" in attend(tmp_path, SAMPLE, **settings).stderr


def test_a_failed_allocation_never_hides_the_fault(tmp_path):
    clean, outcomes = trials(tmp_path, PROGRAM, "run", "--collector=api", stand_in.program(), "train", status=134,
                             may_last=False, env=engine.environment(tmp_path, stand_in.template("fault")), every=4)
    [whole], met = reports_of(clean, tmp_path), 0
    for span, outcome in outcomes:
        reports = list(reports_of(outcome, tmp_path))
        assert outcome.status != 0 and "Sanitizer" not in outcome.errors, (span, outcome.errors)
        assert reports or "cudbg-core:" in outcome.errors, span
        met += not reports
        for report in reports:
            is_whole = all(report[name] == whole[name] for name in ("signature", "threads"))
            assert is_whole or report["verdict"] != "no_fault" and report["coverage"] != whole["coverage"], span
    assert met > 3


def test_a_program_that_succeeds(tmp_path):
    result = attend(tmp_path, SAMPLE, kernel="none", status=0)
    assert (result.stderr, result.cores) == ("", [])
    assert result.log == "client revision 163\ntarget revision 163 capabilities 10\nfinalized\n"


def test_versions(tmp_path):
    header = int(attend(tmp_path, SAMPLE, STAND_IN_VERSION="13 9 999").log.split()[2])
    assert 163 <= header < 999
    for version in ("12 9 156", "14 0 200"):
        result = attend(tmp_path / version, SAMPLE, STAND_IN_VERSION=version, status=125)
        assert "needs 13.x" in result.stderr and not result.stdout


def test_a_fault_ends_the_process_in_spite_of_skip_abort(tmp_path):
    result = attend(tmp_path, SAMPLE, CUDA_COREDUMP_GENERATION_FLAGS="skip_abort", STAND_IN_SWALLOW="slowly",
                    status=137)
    assert "corrupt data" in result.stderr and len(result.cores) == 1


@pytest.mark.parametrize("wait", [[], ["wait:5"]], ids=str)
def test_memory_whose_free_is_only_queued_is_taken(tmp_path, wait):
    address, snippet = 0x7E3000000000, Snippet(snippets.LOAD)  # the stand-in's first
    snippet.add_fault(lambda lane: address + 64)
    source = RawCore(model.Core([snippet.device], {address: b"queued.." * 8}, flags=0)).save(tmp_path / "in.core")
    script = [stand_in.program("script"), "allocate-on:5:64", "launch:5", "free-on:5", *wait, "launch:6"]
    assert (b"queued.." in collect(tmp_path, source, "--memory", "all", command=script).read_bytes()) == (not wait)


def test_a_file_system_without_links(tmp_path):
    assert first_fault(collect(tmp_path, SAMPLE, **poor_file_system()))["threads"]


@needs_root
def test_a_job_that_becomes_another_user():
    with public_copy(Path(engine.built()[0].name) / "libcuda.so.1") as folder:
        subprocess.run(["./cudbg-core", "run", "--collector=api", "-o", "out", *AS_NOBODY, "./trainer", "train"],
                       cwd=folder, env={**engine.environment(folder, SAMPLE), "LD_LIBRARY_PATH": str(folder)})
        assert answer("inspect", *(folder / "out").iterdir())["process"]["recorded"]


def test_the_launcher_is_held_while_collectors_read(tmp_path):
    result = attend(tmp_path, SAMPLE, fail=("readPredicates", CRAWL), status=0,
                    command=ranks("fault", "fault", before="sh -c 'sleep $RANK; exec \"$@\"' sh"))
    assert [answer("inspect", core)["complete"] for core in result.cores] == [True] * 2
    assert "Killed" not in result.stderr


def test_a_timeout_dumps_every_rank(tmp_path):
    script = f"RANK=0 {stand_in.program()} train & RANK=1 {stand_in.program()} train; wait"
    time_out("--collector=api", "-o", tmp_path / "cores", "sh", "-c", script, launches=2,
             env=engine.environment(tmp_path, STAGED / "hang-debug.core", "hang"))
    reports = [answer("inspect", core) for core in (tmp_path / "cores").iterdir()]
    assert sorted((r["process"]["rank"], r["verdict"], r["threads"]) for r in reports) == [
        (0, "no_fault", 128), (1, "no_fault", 128)]


@pytest.fixture
def hung(tmp_path):
    command = [PROGRAM, "run", "--collector=api", "-o", tmp_path / "cores", stand_in.program(), "train"]
    with group(*command, env=engine.environment(tmp_path, STAGED / "hang-debug.core", "hang")) as job:
        job.target = launched_pid(job)
        yield job


def test_trigger(hung):
    assert answer("inspect", answer("trigger", hung.pid)["dumps"][0]["path"])["verdict"] == "no_fault"
    assert hung.poll() is None
    [dump] = answer("trigger", "--end-job", hung.pid)["dumps"]
    assert dump["pid"] == hung.target and answer("inspect", dump["path"])["coverage"]["origin"] == "collected"
    assert hung.wait(60) == 134


def test_a_killed_collector(hung):
    children = map(int, Path(f"/proc/{hung.pid}/task/{hung.pid}/children").read_text().split())
    [collector] = [pid for pid in children if Path(f"/proc/{pid}/comm").read_text() == "cudbg-collector\n"]
    os.kill(collector, signal.SIGKILL)
    assert hung.wait(60) == 134 and "ended early" in hung.stderr.read()
