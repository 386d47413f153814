"""Between the driver and the user's folder no core is lost or shown to others, and a missing one is explained."""
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support import stand_in
from support.clock import LIMIT, Clock
from support.command import PROGRAM, answer, run, text
from support.jobs import (ARMED, AS_NOBODY, GOES_ON, RECORDER, group, hanging, launched_pid, needs_root,
                          poor_file_system, public_copy, until, wait_until)
from support.stand_in import environment, program

# Run has read the process's environment, and holds its journal.
IS_MET = until('ls -l /proc/$RUN/fd | grep -q "journal-.*-$PPID"') + "; sleep 0.2"
RESTORED = until('[ -d "$CUDBG_CORE_JOURNALS" ]')


def script(words):
    return ["sh", "-c", f"export RUN=$PPID; {words}"]


def can_others_read(path, top):
    folders = [folder for folder in path.parents if folder.is_relative_to(top)]
    return bool(path.stat().st_mode & 0o044) and all(folder.stat().st_mode & 0o011 for folder in folders)


@pytest.mark.parametrize("exists", [True, False])
def test_print_env_keeps_cores_from_others(tmp_path, exists):
    folder = tmp_path / "out"
    if exists:
        folder.mkdir()
        folder.chmod(0o755)
    settings = text("run", "--print-env", "-o", folder)
    subprocess.run(["sh", "-c", f"{settings}\n{program()} train"], env=environment(), capture_output=True, umask=0o022)
    [core] = folder.rglob("*.core")
    assert not can_others_read(core, folder) and (exists or core.parent == folder)
    assert text("run", "--print-env", "-o", folder) == settings and "illegal" in text("triage", folder)


def test_print_env_does_not_trust_a_folder_that_was_put_in_its_way(tmp_path):
    tmp_path.chmod(0o777)
    (tmp_path / "elsewhere").mkdir(0o700)
    (tmp_path / f"cores-of-{os.geteuid()}").symlink_to("elsewhere")
    result = run("run", "--print-env", "-o", tmp_path, status=125)
    assert "others could read" in result.stderr and not result.stdout


@pytest.mark.parametrize("before, during, options", [
    ("rm -rf out/*", "true", []), ("rm -rf out/*", "true", ["--no-record"]), ("true", "rm -rf out/*", []),
    ("rm -r out; mkdir out", "true", []), ("rm -r out", "true", []),
    ("true", f"{IS_MET}; rm -r out && mkdir out && {RESTORED}", []), ("true", f"{IS_MET}; rm -r out; {RESTORED}", [])],
    ids=range(7))
def test_a_job_that_empties_the_folder(tmp_path, before, during, options):
    run("run", "-o", "out", *options, *script(f"set -e; {before}; exec {program()} train"), cwd=tmp_path, status=134,
        env=environment(STAND_IN_FIRST=during))
    [core] = (tmp_path / "out").iterdir()
    assert answer("inspect", core)["process"]["recorded"] == (not options)


@pytest.mark.parametrize("how", ["--timeout", "trigger"])
def test_a_hang_after_the_folder_was_removed(tmp_path, how):
    clock = Clock()
    with group(PROGRAM, "run", "-o", tmp_path / "out", "--timeout", LIMIT, program(), "train",
               env=environment("hang", **clock.settings)) as job:
        launched_pid(job)
        wait_until(lambda: "journal-" in subprocess.getoutput(f"ls -l /proc/{job.pid}/fd"))
        time.sleep(0.2)
        shutil.rmtree(tmp_path / "out")
        wait_until(lambda: list(tmp_path.glob("out/*/*")))
        if how == "trigger":
            answer("trigger", "--end-job", job.pid)
        else:
            clock.skip()
        job.wait(60)
    assert answer("inspect", *(tmp_path / "out").iterdir())["process"]["recorded"]


def test_a_core_that_the_job_removes_in_mid_dump_is_reported(tmp_path):
    result = run("run", "-o", "out", program(), "train", cwd=tmp_path, status=134,
                 env=environment(STAND_IN_HALFWAY="sleep 1; rm -r out"))
    assert "the job removed the" in result.stderr


@pytest.fixture
def public():
    with public_copy(stand_in.driver(), stand_in.template("fault")) as folder:
        yield folder


def run_in(folder, *arguments, **settings):
    core = folder / stand_in.template("fault").name
    return subprocess.run([folder / "cudbg-core", "run", *arguments], cwd=folder, capture_output=True, text=True,
                          env=environment(LD_LIBRARY_PATH=str(folder), STAND_IN_CORE=str(core), **settings),
                          timeout=120, umask=0o022)


@needs_root
@pytest.mark.parametrize("options", [[], ["--no-record"]], ids=str)
def test_a_job_that_becomes_another_user(public, options):
    result = run_in(public, "-o", "out", *options, *AS_NOBODY, "./trainer", "train",
                    STAND_IN_HALFWAY='! ls "${CUDA_COREDUMP_FILE%/*/*}"')
    [core] = (public / "out").iterdir()
    assert result.returncode == 134 and core.stat().st_mode & 0o777 == 0o600
    assert answer("inspect", core)["process"]["recorded"] == (not options)


@needs_root
@pytest.mark.parametrize("options", [[], ["--no-record"]], ids=str)
def test_a_user_who_cannot_reach_the_folder_is_named_as_the_cause(public, options):
    (public / "closed").mkdir(0o700)
    result = run_in(public, "-o", "closed/out", *options, *AS_NOBODY, "./trainer", "train")
    assert ("user cannot reach" if options else "(user 65534) cannot write") in result.stderr


def test_a_link_in_place_of_a_core_is_not_written_through(tmp_path):
    other = Path(shutil.copy(stand_in.template("fault"), tmp_path / "other"))
    other.chmod(0o644)
    link = f'ln -s {other} "${{CUDA_COREDUMP_FILE%/*}}/cuda-node-1-1.core"'
    assert "is a link" in run("run", "-o", tmp_path / "out", "sh", "-c", link).stderr
    assert other.read_bytes() == stand_in.template("fault").read_bytes() and other.stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize("setting, cause", [
    ("CUDA_DEVICE_WAITS_ON_EXCEPTION=1", "the job sets CUDA_DEVICE_WAITS_ON_EXCEPTION"),
    ("CUDA_INJECTION64_PATH=/nsys/libinjection.so", "a profiler or sanitizer is attached"),
    ("-u CUDA_ENABLE_COREDUMP_ON_EXCEPTION", "the job changes CUDA_ENABLE_COREDUMP_ON_EXCEPTION")])
def test_a_fault_without_a_core_is_explained(tmp_path, setting, cause):
    result = run("run", *script(f"env {setting} {program()} train; true"), cwd=tmp_path,
                 env=environment(STAND_IN_FIRST=IS_MET))
    assert f"process {result.stdout.split()[1]} had a GPU fault (CUDA error 700) and left no core" in result.stderr
    assert cause in result.stderr and not os.listdir(tmp_path)


@pytest.mark.parametrize("settings, causes", [({}, ["CUPTI", "MPS", "vGPU"]),
                                              ({"CUDA_MPS_PIPE_DIRECTORY": "/mps"}, ["ran under MPS"])], ids=str)
def test_without_the_recorder_a_failure_only_hints_at_a_fault(tmp_path, settings, causes):
    result = run("run", "--no-record", "env", "-u", "CUDA_ENABLE_COREDUMP_ON_EXCEPTION", program(), "train",
                 cwd=tmp_path, env=environment(**settings), status=3)
    assert "If it had a GPU fault" in result.stderr and all(cause in result.stderr for cause in causes)


def test_a_failure_on_the_host_is_not_taken_for_a_fault(tmp_path):
    assert not run("run", "sh", "-c", f"{program()} train; exit 1", cwd=tmp_path, status=1,
                   env=environment(STAND_IN_KERNEL="none")).stderr


def test_waiting_on_exceptions_would_cost_the_core(tmp_path):
    result = run("run", program(), "train", cwd=tmp_path, env=environment(CUDA_DEVICE_WAITS_ON_EXCEPTION="1"),
                 status=134)
    assert "unsetting CUDA_DEVICE_WAITS_ON_EXCEPTION" in result.stderr and len(os.listdir(tmp_path)) == 1


@pytest.mark.parametrize("place, can_preload", [("a b", True), ("a:b", False)])
def test_a_recorder_in_an_awkward_folder(public, place, can_preload):
    folder = public / place
    folder.mkdir()
    for name in "cudbg-core", RECORDER:
        shutil.copy(public / name, folder)
    result = subprocess.run([folder / "cudbg-core", "run", "-o", folder / "out", program(), "train"],
                            env=environment(), capture_output=True, text=True)
    assert result.returncode == 134 and ("will not say who allocated" in result.stderr) != can_preload
    assert ("launched from trainer.c" in result.stderr) == can_preload
    assert answer("inspect", *(folder / "out").iterdir())["verdict"] == "fault"


def test_a_core_is_named_for_the_time_of_its_dump(tmp_path):
    result = run("run", program(), "train", cwd=tmp_path, env=environment(STAND_IN_FIRST="sleep 1.2; date +%s.%N"),
                 status=134)
    [core] = tmp_path.iterdir()
    assert int(core.stem.rsplit("-", 1)[1]) >= int(float(result.stdout.split()[-1]) - 0.1)


@pytest.mark.parametrize("name", [None, "mine.core", "%t.%p.core"])
def test_a_second_trigger_does_not_cost_the_first_core(tmp_path, name):
    old = tmp_path / "1.2.core"
    old.write_text("of another process")
    names = {"CUDA_COREDUMP_FILE": name} if name else {}
    with hanging(tmp_path, **ARMED, **GOES_ON, **names) as pid:
        assert not run("trigger", pid).stderr
        moved = run("trigger", pid).stderr.split()[-1]
    assert old.exists() and len([path for path in tmp_path.iterdir() if path.is_file()]) == 3
    assert answer("inspect", moved)["complete"]


def test_trigger_refuses_two_dumps_into_one_file(tmp_path):
    settings = {**ARMED, "CUDA_COREDUMP_FILE": "core.%h"}
    with hanging(tmp_path, **settings) as first, hanging(tmp_path, **settings) as second:
        assert "the same file" in run("trigger", "--end-job", first, second, status=1).stderr


def test_trigger_finds_a_compressed_core(tmp_path):
    settings = {**ARMED, "CUDA_COREDUMP_FILE": "%p.core", "STAND_IN_HALFWAY": "sleep 0.3"}
    for flags in "gzip_compress", "gzip_compress,skip_abort":
        with hanging(tmp_path, **settings, CUDA_COREDUMP_GENERATION_FLAGS=flags) as pid:
            [dump] = answer("trigger", "--end-job", pid, "--timeout", 30)["dumps"]
        assert dump["path"].endswith(f"{pid}.core.gz") and answer("inspect", dump["path"])["complete"]


def test_a_core_that_the_job_has_compressed_gets_our_notes(tmp_path):
    run("run", "env", "CUDA_COREDUMP_GENERATION_FLAGS=gzip_compress", program(), "train", cwd=tmp_path, status=134,
        env=environment())
    [core] = tmp_path.iterdir()
    assert core.name.endswith(".core.lz4") and answer("inspect", core)["process"]["recorded"]


@pytest.mark.parametrize("locks", ["nfs", "none"])
def test_journals_are_cleared_away_whatever_the_locks(tmp_path, locks):
    job_script = f"for _ in $(seq 20); do STAND_IN_KERNEL= {program()} >/dev/null; done; exec {program()} train"
    with group(PROGRAM, "run", "sh", "-c", job_script, cwd=tmp_path,
               env=environment("hang", POOR_LOCKS=locks, **poor_file_system())) as job:
        pid = launched_pid(job)
        wait_until(lambda: [path.name.split("-")[-1] for path in tmp_path.rglob("journal-*")] == [str(pid)])
        [dump] = answer("trigger", "--end-job", pid, env=environment(POOR_LOCKS=locks, **poor_file_system()))["dumps"]
        job.wait(60)
    assert [dump["path"]] == list(map(str, tmp_path.iterdir()))
    assert answer("inspect", dump["path"])["process"]["recorded"]


@pytest.mark.parametrize("options", [[], ["--pack"]], ids=str)
def test_a_file_system_without_links_or_careful_renames(tmp_path, options):
    run("run", *options, program(), "train", cwd=tmp_path, env=environment(**poor_file_system()), status=134)
    [core] = tmp_path.iterdir()
    assert core.is_file() and answer("inspect", core)["process"]["recorded"]
