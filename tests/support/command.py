"""Runs the command that was built."""
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUDBG_CORE_BUILD", ROOT / "build")).resolve()
PROGRAM = BUILD / "cudbg-core"
STAGED = ROOT / "samples/staged"
FIXTURES = ROOT / "tests/fixtures"


def run(*arguments, status=0, **how):
    result = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, encoding="utf-8",
                            timeout=300, **how)
    allowed = status if isinstance(status, tuple) else (status,)
    assert result.returncode in allowed and "Sanitizer" not in result.stderr, (arguments, result.stderr)
    return result


def text(*arguments, **how):
    return run(*arguments, **how).stdout


def answer(*arguments, **how):
    document = json.loads(text(*arguments, "--json", **how))
    assert document["schema_version"] == 1
    return document


def first_fault(core, *arguments):
    return answer("inspect", core, *arguments)["faults"][0]


def values(frame):
    """Variables by name, without shadowed ones; the state stands in for a missing value."""
    return {v["name"]: v["value"] or v["state"] for v in frame["variables"] if not v["shadowed"]}
