"""samples/pipelines/triage.sbatch on a real Slurm, with the stand-in for the driver."""
import json
import subprocess

import pytest

from support import stand_in
from support.command import BUILD, ROOT, answer, text


def submit(folder, options, command, kernel="hang", **more):
    settings = stand_in.environment(kernel, **more)
    # sbatch --wait would look only after 2, 10 and 42 seconds.
    script = 'sbatch "$@" && while squeue --noheader | grep -q .; do sleep 0.2; done && scontrol show job'
    return subprocess.run([ROOT / "tests/slurm/cluster.sh", folder / "slurm", "sh", "-c", script, "sh",
                           *options.split(), ROOT / "samples/pipelines/triage.sbatch", *command], cwd=folder,
                          env={**settings, "PATH": f"{BUILD}:{settings['PATH']}"}, timeout=180, check=True,
                          stdout=subprocess.PIPE, text=True).stdout


def recorded_ranks(folder):
    return {path.stem: sorted(json.loads(line)["member"]["rank"] for line in path.open())
            for path in folder.glob("*.jsonl")}


@pytest.mark.parametrize("tasks", ["--ntasks-per-node=2", "--gpus=4 --ntasks-per-gpu=1"])
def test_from_a_crash_on_one_node_to_one_report(tmp_path, tasks):
    rank = (f'[ $SLURM_PROCID = 2 ] && export STAND_IN_KERNEL=fault STAND_IN_CORE={stand_in.template("fault")}; '
            f'exec {stand_in.program()} train')
    job = submit(tmp_path, f"--nodes=2 {tasks}", ["sh", "-c", rank], HANG_AFTER="4s")
    assert "JobState=FAILED" in job
    assert [line.split()[3].split(":")[0] for line in (tmp_path / "slurm/listening").open()] == ["127.0.0.1"] * 3
    report = (tmp_path / "triage-1.md").read_text()
    assert recorded_ranks(tmp_path / "records-1") == {"0": [0, 1], "1": [2, 3]}
    assert "rank 2: faulted, while 3 others had no fault" in report
    assert report == text("triage", tmp_path / "cores-1", "--markdown")


def test_a_hang_is_dumped_before_the_time_limit(tmp_path):
    job = submit(tmp_path, "--nodes=2 --ntasks-per-node=2 --time=1", [stand_in.program(), "train"],
                 DUMP_BEFORE="52", CORES=str(tmp_path / "local disk"))
    assert "JobState=FAILED" in job and recorded_ranks(tmp_path / "records-1") == {"0": [0, 1], "1": [2, 3]}
    assert (tmp_path / "triage-1.md").read_text() == text("triage", tmp_path / "local disk", "--markdown")


def test_the_tasks_of_an_array_are_told_apart(tmp_path):
    task = f"[ $SLURM_ARRAY_TASK_ID = 6 ] || exec {stand_in.program()} train"
    submit(tmp_path, "--array=4-6 --time=1", ["sh", "-c", task], kernel="fault")
    jobs = [answer("inspect", core)["process"]["job"] for core in sorted(tmp_path.glob("cores-*/*/*.core"))]
    assert jobs == ["slurm 1_4.0", "slurm 1_5.0"]
    left = {path.name for path in tmp_path.iterdir() if not path.name.startswith("slurm")}
    assert left == {name.format(task) for name in ("cores-1_{}", "records-1_{}", "triage-1_{}.md") for task in (4, 5)}
