"""The C unit tests in tests/unit."""
import subprocess

from support.command import BUILD


def test_unit():
    result = subprocess.run([BUILD / "unit-tests"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
