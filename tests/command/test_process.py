"""What our notes say of a process: its job, its rank, and a command line without values."""
import shlex
import sys

import pytest

from support.command import FIXTURES, answer, text
from support.stand_in import capture, program

SECRET = "hunter2"


def under_name(*words):
    """The trainer, with these words as its whole command line."""
    return [sys.executable, "-c", f"import os; os.execv({str(program())!r}, {[*words, 'train']!r})"]


@pytest.mark.parametrize("given, kept", [
    ("app --api-key $ --db=postgres://u:$@h -p$ -v $ A=$ -5 -- --$",
     "app --api-key *** --db=*** -p*** -v *** *** *** -- ***"),
    ("app --key '-----BEGIN $' '--$ x' --config $.py -p$=x", "app --key *** *** --config *** -p***"),
    ("/bin/python3.11 -u -W $ -X$ bin/serve $.py", "/bin/python3.11 -u -W *** -X*** bin/serve ***"),
    ("python -um vllm.entrypoints.api $", "python -um vllm.entrypoints.api ***"),
    ("python -mhttp.server $", "python -mhttp.server ***"),
    ("python -c $ $.py", "python -c *** ***"), ("python -uc$ $", "python -uc*** ***"),
    ("python - $", "python - ***"), ("python '' $", "python ***"), ("python-tool $", "python-tool ***"),
    ("sh -c $.sh", "sh -c ***"), ("env A=$.py app", "env *** ***"),
    ("julia --project=$ fit.jl $.jl", "julia --project=*** fit.jl ***"),
    ("'worker --key $' '' ''", "'worker ***'")])
def test_a_command_line_keeps_no_value(tmp_path, given, kept):
    core = capture(tmp_path, command=under_name(*shlex.split(given.replace("$", SECRET))))
    assert answer("inspect", core)["process"]["command"] == [*shlex.split(kept), "***"]
    assert SECRET.encode() not in core.read_bytes()


def test_no_value_is_kept_without_the_recorder_or_in_the_journal(tmp_path):
    command = [program(), "train", "--key", SECRET]
    core = capture(tmp_path / "a", command=command, STAND_IN_HALFWAY=f'cp "$CUDBG_CORE_JOURNALS"/journal-* {tmp_path}')
    [journal] = tmp_path.glob("journal-*")
    assert b"--key" in journal.read_bytes() and SECRET.encode() not in journal.read_bytes()
    core = capture(tmp_path / "b", command=command, options=["--no-record"], STAND_IN_HALFWAY="sleep 1")
    assert b"--key" in core.read_bytes() and SECRET.encode() not in core.read_bytes()


def test_what_is_made_from_an_older_core_keeps_no_value(tmp_path):
    core = FIXTURES / "command-notes-1.core"
    assert SECRET.encode() in core.read_bytes()
    text("shrink", core, "-o", tmp_path / "small.core")
    text("report", core, "-o", tmp_path / "page.html")
    for shown in (core, tmp_path / "small.core"):
        assert answer("inspect", shown)["process"]["command"] == ["./trainer", "***", "--api-key", "***", "--db=***"]
    made = [text("inspect", core), text("triage", core, "--json")]
    made += [path.read_text("latin-1") for path in tmp_path.iterdir()]
    assert not any(SECRET in one for one in made)


def variables(words):
    return dict(word.split("=") for word in words.split())


@pytest.mark.parametrize("given, job", [
    ("SLURM_JOB_ID=812 SLURM_STEP_ID=0 CUDBG_CORE_JOB=mine", "slurm 812.0"),
    ("SLURM_JOB_ID=815 SLURM_ARRAY_JOB_ID=812 SLURM_ARRAY_TASK_ID=3 SLURM_RESTART_COUNT=1", "slurm 812_3 restart 1"),
    ("SLURM_JOB_ID=812 SLURM_STEP_ID=0 PMIX_NAMESPACE=4711", "slurm 812 pmix 4711"),
    ("PBS_JOBID=17.head TORCHELASTIC_RUN_ID=5f0c", "pbs 17.head torchrun 5f0c"),
    ("TORCHELASTIC_RUN_ID=none CUDBG_CORE_JOB=mine", "mine")])
def test_the_job(tmp_path, given, job):
    assert answer("inspect", capture(tmp_path, "train", **variables(given)))["process"]["job"] == job


@pytest.mark.parametrize("given, expected", [
    ("RANK=5 WORLD_SIZE=8 LOCAL_RANK=1 SLURM_PROCID=1 SLURM_NTASKS=2 SLURM_LOCALID=0", ["RANK", 5, 1, 8]),
    ("RANK=5 SLURM_PROCID=1 SLURM_NTASKS=2 SLURM_LOCALID=0", ["RANK", 5, None, None]),
    ("PMIX_RANK=1 SLURM_PROCID=1 SLURM_NTASKS=2 SLURM_LOCALID=0", ["PMIX_RANK", 1, 0, 2])])
def test_the_innermost_launcher_gives_the_rank(tmp_path, given, expected):
    process = answer("inspect", capture(tmp_path, "train", **variables(given)))["process"]
    assert [process[name] for name in ("rank_variable", "rank", "local_rank", "world_size")] == expected
