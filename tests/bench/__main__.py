"""Run it with `make bench`, or `make bench BENCH=PART`; the cores stay in the build folder."""
import importlib
import shutil
import sys

from support.command import BUILD

for tool in ("nvcc", "cuda-gdb", "/usr/bin/time"):
    if not shutil.which(tool):
        sys.exit(f"The benchmark needs {tool}; see docs/testing.md.")
(BUILD / "bench").mkdir(exist_ok=True)
for part in sys.argv[1:] or ["reading", "recorder", "collector", "files", "watching", "triage", "page"]:
    importlib.import_module(f"bench.{part}").main()
