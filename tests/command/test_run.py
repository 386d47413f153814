"""run and trigger, with the stand-in driver: what passes through, and that no core is ever lost."""
import contextlib
import json
import os
import pty
import resource
import shlex
import signal
import socket
import subprocess

import pytest

from support import jobs, stand_in
from support.clock import LIMIT, time_out
from support.command import PROGRAM, STAGED, answer, run, text
from support.jobs import ARMED, launched_pid, ranks, start, wait_until
from support.stand_in import capture, environment, program


def test_input_output_and_status_pass_through(tmp_path):
    result = run("run", "sh", "-c", 'cat; echo "$1" >&2; exit 7', "sh", "--json", input="in\n", cwd=tmp_path, status=7)
    assert (result.stdout, result.stderr) == ("in\n", "--json\n") and not os.listdir(tmp_path)
    assert run("run", "--json", "sh", "-c", "kill -SEGV $$", cwd=tmp_path, status=128 + 11).stdout == ""


def test_the_program_gets_no_descriptor_or_signal_mask_of_ours(tmp_path):
    probe = ["sh", "-c", "ls /proc/self/fd; exec grep -E 'SigBlk|SigIgn' /proc/self/status"]
    assert text("run", *probe, cwd=tmp_path) == subprocess.check_output(probe, text=True)


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP", "USR1"])
def test_signals_are_passed_on(tmp_path, name):
    job = start("run", "bash", "-c", f"trap 'exit 9' {name}; echo ready; while :; do sleep 0.05; done", cwd=tmp_path)
    job.stdout.readline()
    job.send_signal(getattr(signal, "SIG" + name))
    assert job.wait(60) == 9


def test_control_c_arrives_once(tmp_path):
    counter = ("import signal, time; seen = []; signal.signal(2, lambda *_: seen.append(1)); print('ready')\n"
               "while not seen: time.sleep(0.01)\ntime.sleep(0.3); exit(len(seen))")
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(PROGRAM, [PROGRAM, "run", "-o", tmp_path, "python3", "-c", counter])
    os.read(terminal, 100)
    os.write(terminal, b"\003")
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 1


def test_failures_of_our_own(tmp_path):
    (tmp_path / "file").touch()
    for folder, command, cause in [("a", "/no/such", "No such file"), ("file", "true", "not a folder"),
                                   ("100%", "true", "% sign")]:
        assert cause in run("run", "-o", tmp_path / folder, command, status=125).stderr
    assert not os.listdir(tmp_path / "a")


@pytest.mark.parametrize("arguments", [("--light", "--full", "true"), ("--print-env", "true"), *(
    ("--timeout", typed, "true") for typed in ("", "0", "-1", "soon", "1h30", "5ms", "1e3", "1,5", "1 2"))], ids=str)
def test_wrong_usage(arguments):
    assert run("run", *arguments, status=2).stderr


@pytest.mark.parametrize("typed", ["0.2", "0.2s", " .2 S\r", "0.001m0.1s", "0.003 min", "0.00005 hours"])
def test_durations(tmp_path, typed):
    assert "nothing to dump" in run("run", "--timeout", typed, "sleep", "100", cwd=tmp_path, status=124).stderr


def test_a_fault_yields_one_private_core_and_a_verdict(tmp_path):
    folder = tmp_path / "new/my cores"
    result = run("run", "-o", folder, program(), "train", status=134, umask=0,
                 env=environment(offset=(4 << 20) + 512, RANK="3", SLURM_PROCID="0", WORLD_SIZE="8", TOKEN="s3cret"))
    [core] = folder.iterdir()
    assert core.stat().st_mode & 0o777 == 0o600 and b"s3cret" not in core.read_bytes()
    assert "rank 3: Warp illegal address" in result.stderr and "512 bytes past the end of a 4 MiB" in result.stderr
    assert shlex.split(result.stderr.splitlines()[-1])[-1] == str(core)
    process = answer("inspect", core)["process"]
    assert (process["pid"], process["host"]) == (int(result.stdout.split()[1]), socket.gethostname())
    assert (process["command"], process["rank"], process["world_size"]) == ([str(program()), "***"], 3, 8)


def test_the_verdict_as_json(tmp_path):
    result = run("run", "--json", "-o", tmp_path, program(), "train", status=134, env=environment())
    verdict = json.loads(result.stderr)
    assert (verdict["verdict"], verdict["path"], verdict["complete"]) == ("fault", str(*tmp_path.iterdir()), True)


def test_without_the_recorder(tmp_path):
    assert "recorder" not in text("run", "--no-record", "cat", "/proc/self/maps", cwd=tmp_path)
    core = capture(tmp_path, "train", options=["--no-record"], STAND_IN_HALFWAY="sleep 2", PMI_RANK="2")
    process = answer("inspect", core)["process"]
    assert (process["recorded"], process["rank"], process["command"][1]) == (False, 2, "***")
    assert "--no-record" in run("history", core, status=1).stderr


def test_print_env_arms_the_driver_from_a_script(tmp_path):
    folder = tmp_path / "it's $HOME"
    settings = text("run", "--print-env", "-o", folder)
    subprocess.run(["sh", "-c", f"{settings}\n{program()} train"], env=environment(), capture_output=True)
    assert answer("inspect", *folder.glob("*.core"))["verdict"] == "fault"


def test_light_and_full(tmp_path):
    def flags(*options, **env):
        return answer("run", "--print-env", *options, cwd=tmp_path, env=env)["environment"][name]

    name = "CUDA_COREDUMP_GENERATION_FLAGS"
    assert "skip_global_memory" in flags() == flags("--light") and flags("--full", **{name: flags()}) is None
    assert flags("--full", **{name: "skip_abort,skip_local_memory"}) == "skip_abort"
    assert flags(CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION="0").endswith(",skip_abort")
    assert flags("--medium") == "skip_nonrelocated_elf_images,skip_global_memory"
    for options, weight in ((["--timeout", LIMIT], "--medium"), (["--timeout", LIMIT, "--light"], "--light"),
                            ([], "--light")):
        assert text("run", *options, "printenv", name, cwd=tmp_path).strip() == flags(weight)
    name = "CUDA_ENABLE_LIGHTWEIGHT_COREDUMP"  # for drivers up to r535
    assert (flags(), flags("--full", **{name: "1"})) == ("1", None)


def test_each_rank_yields_its_core(tmp_path):
    run("run", "-o", tmp_path, "sh", "-c", f"for r in 0 1 2 3; do LOCAL_RANK=$r RANK=$r {program()} train & done; wait",
        env=environment())
    assert sorted(answer("inspect", core)["process"]["rank"] for core in tmp_path.iterdir()) == [0, 1, 2, 3]


def test_a_core_is_never_overwritten(tmp_path):
    take_names = 'now=$(date +%s); for t in $(seq -1 60); do echo old >cuda-$HOST-$PPID-$((now + t)).core; done'
    run("run", program(), "train", cwd=tmp_path, status=134,
        env=environment(STAND_IN_HALFWAY=take_names, HOST=socket.gethostname()))
    *old, new = sorted(tmp_path.iterdir(), key=lambda path: len(path.name))
    assert [path.read_text() for path in old] == ["old\n"] * 62 and answer("inspect", new)["process"]


def test_a_kill_during_the_dump_keeps_what_was_written(tmp_path):
    result = run("run", "-o", tmp_path, program(), "train", env=environment(STAND_IN_HALFWAY="kill -9 $PPID"),
                 status=137)
    [core] = tmp_path.iterdir()
    assert core.stat().st_size == stand_in.template("fault").stat().st_size // 2
    assert "cut" in result.stderr and core.name in result.stderr


def test_a_dump_that_outlasts_the_launcher_is_awaited(tmp_path):
    run("run", "-o", tmp_path, "sh", "-c", f"{{ {program()} train & }} | grep -q half",
        env=environment(STAND_IN_HALFWAY="echo half; sleep 2"))
    assert answer("inspect", *tmp_path.iterdir())["process"]["recorded"]


def test_when_we_are_killed_the_drivers_file_remains(tmp_path):
    job = start("run", "-o", tmp_path, program(), "train", stdin=subprocess.PIPE,
                env=environment(STAND_IN_HALFWAY="echo half; cat"))
    assert [job.stdout.readline() for _ in range(2)][1] == "half\n"
    job.kill()
    job.wait()
    job.communicate()  # closes the input, and so lets the dump go on
    [spool] = tmp_path.iterdir()
    assert not spool.stat().st_mode & 0o066 and answer("inspect", *spool.glob("*/*.core"))["verdict"] == "fault"
    assert "illegal-address" in text("triage", tmp_path)


@pytest.mark.parametrize("spare, complaint", [(100, "without our notes"), (-100, "cut")])
def test_a_full_disk(tmp_path, spare, complaint):
    """A limit on file size stands in for it, since it needs no privilege."""
    size = stand_in.template("fault").stat().st_size

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + spare, size + spare))

    result = run("run", "-o", tmp_path, program(), "train", env=environment(), preexec_fn=limit, status=134)
    [core] = tmp_path.iterdir()
    assert complaint in result.stderr and core.stat().st_size == min(size, size + spare)
    assert spare < 0 or answer("inspect", core)["verdict"] == "fault"


def test_a_damaged_journal_costs_only_itself(tmp_path):
    scribble = 'echo scribbled | dd conv=notrunc status=none of="$(echo "$CUDBG_CORE_JOURNALS"/journal-*)"'
    report = answer("inspect", capture(tmp_path, "train", STAND_IN_HALFWAY=scribble))
    assert report["verdict"] == "fault" and not report["process"]["recorded"]


def test_a_core_from_another_machine_is_taken_at_the_end(tmp_path):
    write = f'cp {stand_in.template("fault")} "${{CUDA_COREDUMP_FILE%/*}}/cuda-node-7-41-1700000000.core"'
    run("run", "-o", tmp_path, "sh", "-c", write)
    process = answer("inspect", *tmp_path.iterdir())["process"]
    assert (process["host"], process["pid"]) == ("node-7", 41)


def test_timeout_dumps_every_rank_before_the_launcher_can_kill_them(tmp_path):
    job = time_out("-o", tmp_path, *ranks("hang", "hang", "hang"), launches=3,
                   env=environment(STAND_IN_HALFWAY="sleep 0.$((RANK * 3))"))
    reports = [answer("inspect", core) for core in tmp_path.iterdir()]
    assert sorted((r["process"]["rank"], r["verdict"]) for r in reports) == [(n, "no_fault") for n in range(3)]
    assert job.errors.count("No fault") == 3
    assert {r["pending_calls"][0]["function"] for r in reports} == {"cuCtxSynchronize"}


def test_timeout_ends_processes_that_survive_their_dump(tmp_path):
    job = time_out("-o", tmp_path, program(), "train",
                   env=environment("hang", CUDA_COREDUMP_GENERATION_FLAGS="skip_abort"))
    assert len(os.listdir(tmp_path)) == 1 and not os.path.exists(f"/proc/{job.pids[0]}")


def test_trigger_under_run_waits_for_the_finished_cores(tmp_path):
    job = start("run", "-o", tmp_path, "sh", "-c", f"{program()} train & {program()} train; wait",
                env=environment("hang", STAND_IN_HALFWAY="sleep 0.3"))
    pids = {launched_pid(job), launched_pid(job)}
    dumps = answer("trigger", "--end-job", job.pid)["dumps"]
    assert {answer("inspect", dump["path"])["process"]["pid"] for dump in dumps} == pids
    job.communicate(timeout=60)
    assert {dump["path"] for dump in dumps} == set(map(str, tmp_path.iterdir()))


@pytest.mark.parametrize("options", [[], ["--no-record"]], ids=str)
def test_a_process_lives_on_after_its_main_thread(tmp_path, options):
    command = [str(program()), "without-main-thread", "train"]
    job = start("run", "-o", tmp_path, "--timeout", LIMIT, *options, *command,
                env=environment("hang", STAND_IN_HALFWAY="sleep 0.3"))
    pid = launched_pid(job)
    try:
        [dump] = answer("trigger", "--end-job", pid)["dumps"]
        report = answer("inspect", dump["path"])
        assert report["complete"] and report["process"]["command"] == [command[0], "***", "***"]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        job.communicate(timeout=60)


@pytest.fixture
def hanging(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda **settings: stack.enter_context(jobs.hanging(tmp_path, **settings))


@pytest.mark.parametrize("names", [{}, {"CUDA_COREDUMP_FILE": "a[1].%p", "CUDA_COREDUMP_PIPE": "knock.%h"}], ids=str)
def test_trigger_with_the_users_own_settings(hanging, names):
    pid = hanging(**ARMED, **names, CUDA_COREDUMP_GENERATION_FLAGS="skip_abort", STAND_IN_HALFWAY="sleep 0.2")
    for _ in range(2):
        assert answer("inspect", text("trigger", pid).split(": ")[1].strip())["verdict"] == "no_fault"


def test_trigger_into_a_command(hanging, tmp_path):
    assert "sent to the command" in text("trigger", "--end-job", hanging(**ARMED, CUDA_COREDUMP_FILE="| cat >piped"))
    assert answer("inspect", tmp_path / "piped")["complete"]


def test_trigger_says_what_went_wrong(hanging):
    assert "without cudbg-core run" in run("trigger", hanging(), status=1).stderr
    assert "does not exist" in run("trigger", 2**22 + 1, status=1).stderr
    assert "not a process id" in run("trigger", "python", status=2).stderr
    assert "is cut" in run("trigger", "--end-job", hanging(**ARMED, STAND_IN_HALFWAY="false"), status=3).stderr
    nowhere = hanging(**ARMED, CUDA_COREDUMP_FILE="/no/such")
    assert "without writing" in run("trigger", "--end-job", nowhere, status=1).stderr
    stopped = hanging(**ARMED)
    os.kill(stopped, signal.SIGSTOP)
    os.waitpid(stopped, os.WUNTRACED)
    assert "in time" in run("trigger", "--end-job", stopped, "--timeout", "0.3", status=1).stderr


def test_only_the_journals_of_ended_processes_are_cleared_away(tmp_path):
    def owners():
        return sorted(int(path.name.rsplit("-", 1)[1]) for path in tmp_path.glob("*/*/*"))

    job = start("run", "-o", tmp_path, "sh", "-c", f"{program()} train & {program()} train & wait",
                env=environment("hang"))
    ended, living = launched_pid(job), launched_pid(job)
    assert owners() == sorted([ended, living] * 2)  # a journal and a trigger pipe each
    os.kill(ended, signal.SIGKILL)
    wait_until(lambda: ended not in owners())
    assert owners() == [living] * 2
    os.kill(living, signal.SIGKILL)
    job.communicate(timeout=60)


def test_the_collector_without_a_driver(tmp_path):
    (tmp_path / "libcuda.so.1").write_text("")
    result = run("run", "--collector", "API ", "-o", tmp_path / "cores", "echo", "started", status=125,
                 env=environment(LD_LIBRARY_PATH=str(tmp_path)))
    is_left_out = "without run --collector api" in text("--version")
    assert ("no api collector" if is_left_out else "needs NVIDIA's driver") in result.stderr
    assert not result.stdout and not list((tmp_path / "cores").iterdir())


@pytest.mark.parametrize("options", [
    "--memory all", "--max-size 1G", "--collector ours", "--collector api --no-record", "--collector api --max-size 5",
    "--collector api --max-size 1,5G", "--collector api --full --memory none"])
def test_wrong_usage_of_the_collector(options):
    assert not run("run", *options.split(), "echo", "started", status=2).stdout


def test_the_verdict_on_a_trap(tmp_path):
    result = run("run", "-o", tmp_path, program(), "train", status=134,
                 env=environment(STAND_IN_CORE=str(STAGED / "trap-debug.core")))
    assert "in check_header at trap.cu:8" in result.stderr
