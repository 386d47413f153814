"""What samples/pipelines/ci-step.sh makes public."""
import shutil
import subprocess

from support import stand_in
from support.command import PROGRAM, ROOT, STAGED, answer


def ci_step(folder, *command, **more):
    settings = stand_in.environment(GITHUB_STEP_SUMMARY=str(folder / "posted"), **more)
    return subprocess.run([ROOT / "samples/pipelines/ci-step.sh", *command], cwd=folder, capture_output=True,
                          env={**settings, "PATH": f"{PROGRAM.parent}:{settings['PATH']}"})


def test_no_secret_memory_or_older_core_is_published(tmp_path):
    (tmp_path / "cores").mkdir()
    shutil.copy(STAGED / "trap-debug.core", tmp_path / "cores")
    result = ci_step(tmp_path, stand_in.program(), "train", "--api-key", "s3cret-1", "--db=pg://u:s3cret-2@h",
                     TOKEN="s3cret-3", STAND_IN_CORE=str(STAGED / "bad_address-debug.core"))
    [artifact] = (tmp_path / "artifacts").iterdir()
    posted = (tmp_path / "posted").read_bytes()
    assert result.returncode == 134 and b"illegal-address" in posted and b"check_header" not in posted
    assert b"s3cret" not in posted + artifact.read_bytes() + result.stdout + result.stderr
    [whole] = (tmp_path / "cores").glob("*/*.core")
    assert not answer("inspect", whole)["not_dumped"]
    assert {"global", "shared", "local"} <= set(answer("inspect", artifact)["not_dumped"])


def test_a_fault_in_tests_that_pass_is_posted_too(tmp_path):
    assert ci_step(tmp_path, "true").returncode == 0 and not (tmp_path / "posted").exists()
    assert ci_step(tmp_path, "sh", "-c", f"{stand_in.program()} train; true").returncode == 0
    assert "illegal-address" in (tmp_path / "posted").read_text()
