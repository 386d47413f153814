"""Runs the command that was built."""
import json
import os
import re
import subprocess
from pathlib import Path

from . import schema

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CUDBG_CORE_BUILD", ROOT / "build")).resolve()
PROGRAM = BUILD / "cudbg-core"
LIBRARY = BUILD / ".libs/libcudbg-core.so"
STAGED = ROOT / "samples/staged"
FIXTURES = ROOT / "tests/fixtures"


def sanitizers():
    """The build's, which a program that links its library needs too."""
    return re.findall(r"-fsanitize=\S+", re.search(r"(?m)^CFLAGS = .*", (BUILD / "Makefile").read_text())[0])


def for_loading_the_library():
    """Python can load a library that was built with ASan only if it starts with ASan's runtime. Its leaks are its
    own."""
    runtime = re.search(r"/\S*libasan\S*", subprocess.getoutput(f"ldd '{LIBRARY}'"))
    return {"LD_PRELOAD": runtime[0], "LSAN_OPTIONS": "detect_leaks=0"} if runtime else {}


def library_flags():
    return [*sanitizers(), f"-I{ROOT}/include", f"-L{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent}", "-lcudbg-core"]


def run(*arguments, status=0, **how):
    result = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, encoding="utf-8",
                            timeout=300, **how)
    allowed = status if isinstance(status, tuple) else (status,)
    assert result.returncode in allowed and "Sanitizer" not in result.stderr, (arguments, result.stderr)
    return result


def one_processor():
    """As a preexec_fn, it keeps the command to one thread."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def text(*arguments, **how):
    return run(*arguments, **how).stdout


def answer(*arguments, **how):
    """The validator is slow, so the largest answers and those of the comparisons go without it."""
    output = text(*arguments, "--json", **how)
    document = json.loads(output)
    assert document["schema_version"] == 1
    is_validated = len(output) < 100000 and "command/" in os.environ.get("PYTEST_CURRENT_TEST", "")
    return schema.validate(document, arguments[0]) if is_validated else document


def first_fault(core, *arguments):
    return answer("inspect", core, *arguments)["faults"][0]


def values(frame):
    """Variables by name, without shadowed ones; the state stands in for a missing value."""
    return {v["name"]: v["value"] or v["state"] for v in frame["variables"] if not v["shadowed"]}
