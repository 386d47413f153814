"""What run and trigger do to a job: who is ended, who is held, and which signals arrive."""
import os
import signal
import subprocess
import sys

import pytest

from support.clock import LIMIT, Clock
from support.command import PROGRAM, answer, run
from support.jobs import ARMED, GOES_ON, group, hanging, launched_pid, ranks, state_of, until, wait_until
from support.stand_in import environment, program

NO_HOST_CORE = {"CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION": "0"}
RANK_0_HAS_ENDED = '{ [ -s 0.pid ] && ! grep -qs "^State:.[^Z]" /proc/$(cat 0.pid)/status; }'
LAUNCHER_IS_HELD = 'grep -q "^State:.T" /proc/$LAUNCHER/status'


def rank_0_first(count):
    """The other ranks' files appear only when rank 0 has aborted, as when their GPUs take longer to read."""
    return {"STAND_IN_FIRST": f"""echo $PPID >$RANK.pid
                if [ $RANK = 0 ]; then {until(f"[ $(ls *.pid | wc -l) = {count} ]")}
                else {until(RANK_0_HAS_ENDED)}; sleep 0.3; fi"""}


def whole_cores(folder):
    return [report for core in folder.glob("*.core") if (report := answer("inspect", core, status=(0, 1, 3)))
            .get("complete")]


@pytest.mark.parametrize("settings", [{}, {"CUDA_COREDUMP_GENERATION_FLAGS": "skip_local_memory", **NO_HOST_CORE},
                                      {"CUDA_COREDUMP_GENERATION_FLAGS": "no_skip_abort"}], ids=str)
def test_trigger_refuses_to_end_a_job(tmp_path, settings):
    with hanging(tmp_path, **ARMED, **GOES_ON) as survivor, hanging(tmp_path, **ARMED, **settings) as pid:
        result = run("trigger", survivor, pid, status=1)
        assert f"abort process {pid}" in result.stderr and "--end-job" in result.stderr and not result.stdout
        assert state_of(pid) != "Z" and not list(tmp_path.glob("core_*"))
        assert answer("inspect", answer("trigger", "--end-job", pid)["dumps"][0]["path"])["complete"]
        wait_until(lambda: state_of(pid) == "Z")


@pytest.mark.parametrize("settings", [GOES_ON, NO_HOST_CORE], ids=str)
def test_a_job_that_does_not_abort_outlives_its_triggers(tmp_path, settings):
    with group(PROGRAM, "run", "-o", tmp_path, program(), "train", env=environment("hang", **settings)) as job:
        pid = launched_pid(job)
        paths = {answer("trigger", job.pid)["dumps"][0]["path"] for _ in range(2)}
        assert len(paths) == 2 == len(whole_cores(tmp_path)) and state_of(pid) != "Z"


@pytest.mark.parametrize("settings", [GOES_ON, NO_HOST_CORE], ids=str)
def test_a_fault_that_the_driver_swallows_ends_the_process(tmp_path, settings):
    with group(PROGRAM, "run", "-o", tmp_path, program(), "train",
               env=environment(STAND_IN_SWALLOW="slowly", **settings)) as job:
        assert job.wait(30) == 137 and "corrupt data" in job.stderr.read()
    assert whole_cores(tmp_path)[0]["verdict"] == "fault"


def test_a_swallowed_fault_is_never_a_success(tmp_path):
    result = run("run", "-o", tmp_path, "sh", "-c", f"{program()} train; true", status=137,
                 env=environment(STAND_IN_SWALLOW="quickly", **GOES_ON))
    assert "in spite of a GPU fault" in result.stderr


def test_when_all_ranks_fault_the_launcher_waits_for_them(tmp_path):
    run("run", *ranks(*["fault"] * 4), cwd=tmp_path,
        env=environment(**rank_0_first(4), STAND_IN_HALFWAY=f"[ $RANK != 0 ] || {until(LAUNCHER_IS_HELD)}"))
    assert sorted(report["process"]["rank"] for report in whole_cores(tmp_path)) == [0, 1, 2, 3]


def test_the_launcher_goes_on_when_no_other_rank_dumps(tmp_path):
    run("run", *ranks("fault", "hang"), cwd=tmp_path, env=environment())
    assert len(whole_cores(tmp_path)) == 1


def test_inside_a_launcher_run_outlasts_its_neighbours_dumps(tmp_path):
    run_each = ranks("fault", "fault", before=f"WORLD_SIZE=2 {PROGRAM} run")
    # The launcher kills the CUDA process, and not only its run.
    run_each[-1] = run_each[-1].replace("$(jobs -p)", "$(cat 1.pid)")
    settings = rank_0_first(2)
    with group(*run_each, cwd=tmp_path, env=environment(**settings, STAND_IN_HALFWAY="sleep $RANK")) as job:
        job.communicate(timeout=60)
    assert len(whole_cores(tmp_path)) == 2


@pytest.mark.parametrize("under_run", [True, False])
@pytest.mark.parametrize("named", ["launcher", "ranks"])
def test_trigger_holds_the_launcher(tmp_path, under_run, named):
    with group(*[PROGRAM, "run"] * under_run, *ranks(*["hang"] * 4), cwd=tmp_path,
               env=environment(**ARMED, **rank_0_first(4), CUDA_COREDUMP_FILE="%p.core")) as job:
        pids = [launched_pid(job) for _ in range(4)]
        answer("trigger", "--end-job", *(pids if named == "ranks" else [job.pid]))
        job.communicate(timeout=60)
    assert len(whole_cores(tmp_path)) == 4


@pytest.mark.parametrize("how", ["--timeout", "trigger"])
def test_a_launcher_that_uses_cuda_is_held_and_then_dumped(tmp_path, how):
    launcher = (f"import ctypes, os, subprocess, time; cuda = ctypes.CDLL('{program().parent}/libcuda.so.1')\n"
                "cuda.cuInit(0)\n"
                f"ranks = [subprocess.Popen(['env', f'RANK={{n}}', '{program()}', 'train']) for n in range(2)]\n"
                "os.wait(); [rank.kill() for rank in ranks]; time.sleep(100)")
    late = f'if [ -n "$RANK" ]; then {rank_0_first(2)["STAND_IN_FIRST"]}; else {until(RANK_0_HAS_ENDED)}; fi'
    clock = Clock()
    with group(PROGRAM, "run", "--timeout", LIMIT, sys.executable, "-c", launcher,
               cwd=tmp_path, env=environment("hang", STAND_IN_FIRST=late, **clock.settings)) as job:
        launched_pid(job), launched_pid(job)
        if how == "trigger":
            answer("trigger", "--end-job", job.pid)
        else:
            clock.skip()
        job.communicate(timeout=60)
    assert len(whole_cores(tmp_path)) == 3


def test_a_killed_trigger_leaves_no_launcher_stopped(tmp_path):
    with group(*ranks("hang", "hang"), cwd=tmp_path, env=environment(**ARMED, STAND_IN_HALFWAY="sleep 100")) as job:
        launched_pid(job), launched_pid(job)
        with group(PROGRAM, "trigger", "--end-job", job.pid):
            wait_until(lambda: len(list(tmp_path.glob("core_*"))) == 2)
            assert state_of(job.pid) == "T"
        wait_until(lambda: state_of(job.pid) != "T")


# Counts signals until it gets USR2.
COUNTER = """import os, signal, sys
wanted = {signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
if sys.argv[1:] == ["apart"]:
    os.setsid()
print(os.getpid(), flush=True)
count = 0
while signal.sigtimedwait(wanted, 60).si_signo != signal.SIGUSR2:
    count += 1
    print(flush=True)
sys.exit(count)"""


@pytest.mark.parametrize("whom, number", [("group", signal.SIGHUP), ("group", signal.SIGUSR1),
                                          ("each", signal.SIGUSR1), ("apart", signal.SIGHUP),
                                          ("by name", signal.SIGHUP)])
def test_a_signal_to_the_whole_job_arrives_once(tmp_path, whom, number):
    with group(PROGRAM, "run", sys.executable, "-c", COUNTER, whom, cwd=tmp_path) as job:
        job.stdout.readline()

        def children():
            return open(f"/proc/{job.pid}/task/{job.pid}/children").read().split()

        # Once they sleep, all have started. Stopped, run cannot pass on a signal that would merge with the first.
        wait_until(lambda: all(state_of(pid) == "S" for pid in [job.pid, *children()]))
        job.send_signal(signal.SIGSTOP)
        if whom in ("each", "by name"):
            for pid in [job.pid, *children()]:
                names = open(f"/proc/{pid}/comm").read() + open(f"/proc/{pid}/cmdline").read()
                if whom == "each" or "cudbg-core" in names:
                    os.kill(int(pid), number)
        else:
            os.killpg(job.pid, number)
        if whom in ("group", "each"):
            job.stdout.readline()
        job.send_signal(signal.SIGCONT)
        job.send_signal(signal.SIGUSR2)
        assert job.wait(60) == 1


def test_a_signal_waits_for_the_programs_dump(tmp_path):
    with group(PROGRAM, "run", "-o", tmp_path, program(), "train", stdin=subprocess.PIPE,
               env=environment(STAND_IN_HALFWAY="echo half; read _; sleep 0.5")) as job:
        assert [job.stdout.readline() for _ in range(2)][1] == "half\n"
        job.terminate()
        job.communicate("\n", timeout=60)
    assert len(whole_cores(tmp_path)) == 1


def test_a_stopped_job_ends_at_its_timeout(tmp_path):
    """It would be killed later, and run no handler."""
    script = "trap 'echo handled; exit' TERM; echo pid $$; while :; do kill -STOP $$; done"
    clock = Clock()
    with group(PROGRAM, "run", "--timeout", LIMIT, "sh", "-c", script, cwd=tmp_path,
               env=environment(**clock.settings)) as job:
        pid = launched_pid(job)
        wait_until(lambda: state_of(pid) == "T")
        clock.skip()
        assert job.communicate(timeout=60)[0] == "handled\n" and job.returncode == 124


def test_a_stopped_process_is_dumped_at_the_timeout(tmp_path):
    clock = Clock()
    with group(PROGRAM, "run", "--timeout", LIMIT, program(), "train", cwd=tmp_path,
               env=environment("hang", **clock.settings)) as job:
        pid = launched_pid(job)
        os.kill(pid, signal.SIGSTOP)
        wait_until(lambda: state_of(pid) == "T")
        clock.skip()
        assert job.wait(40) == 124 and len(whole_cores(tmp_path)) == 1


def test_run_names_the_job_unless_it_is_one_rank(tmp_path):
    def name(**settings):
        return run("run", "printenv", "CUDBG_CORE_JOB", cwd=tmp_path, env=environment(**settings),
                   status=(0, 1)).stdout

    assert name().startswith("run ") and name() != name()
    assert name(CUDBG_CORE_JOB="nightly") == "nightly\n" and name(RANK="1", WORLD_SIZE="2") == ""
