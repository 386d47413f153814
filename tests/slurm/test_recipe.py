"""samples/pipelines/triage.sbatch on a real Slurm, with the stand-in for the driver."""
import json
import subprocess

from support import stand_in
from support.command import BUILD, ROOT, text


def test_from_a_crash_on_one_node_to_one_report(tmp_path):
    rank = (f'[ $SLURM_PROCID = 2 ] && export STAND_IN_KERNEL=fault STAND_IN_CORE={stand_in.template("fault")}; '
            f'exec {stand_in.program()} train')
    settings = stand_in.environment("hang", CORES=str(tmp_path), HANG_AFTER="4s")
    result = subprocess.run([ROOT / "tests/slurm/cluster.sh", tmp_path / "slurm", "sbatch", "--wait", "--nodes=2",
                             "--ntasks-per-node=2", ROOT / "samples/pipelines/triage.sbatch", "sh", "-c", rank],
                            cwd=tmp_path, env={**settings, "PATH": f"{BUILD}:{settings['PATH']}"}, timeout=120,
                            capture_output=True, text=True)
    assert result.returncode and (tmp_path / "triage-1.md").exists(), result.stderr
    assert [line.split()[3].split(":")[0] for line in (tmp_path / "slurm/listening").open()] == ["127.0.0.1"] * 3
    ranks = {path.stem: sorted(json.loads(line)["member"]["rank"] for line in path.open())
             for path in (tmp_path / "records-1").glob("*.jsonl")}
    report = (tmp_path / "triage-1.md").read_text()
    assert ranks == {"0": [0, 1], "1": [2, 3]} and "rank 2: faulted, while 3 others had no fault" in report
    assert report == text("triage", tmp_path / "cores-1", "--markdown")
