"""triage beside a loop of cuda-gdb with the same parallelism, and a large merge."""
import json
import os
import shutil
import subprocess
import time

from support.command import BUILD, PROGRAM, STAGED, text

from .cores import saved
from .reading import measure, peer_command

FOLDER = BUILD / "bench/triage"
JOBS = str(len(os.sched_getaffinity(0)))


def compare(title, sources):
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for rank, source in enumerate(sources):
        shutil.copyfile(source, FOLDER / f"rank{rank}.core")
    os.sync()
    seconds, memory = measure([PROGRAM, "triage", FOLDER, "-j", JOBS], 5, f"of {len(sources):,} cores")
    start = time.perf_counter()
    subprocess.run(["xargs", "-P", JOBS, "-I", "CORE", *peer_command("CORE")], check=True, capture_output=True,
                   input="\n".join(map(str, FOLDER.iterdir())).encode())
    peer = time.perf_counter() - start
    print(f"{title}, -j {JOBS}: cuda-gdb {peer:.1f} s, triage {seconds:.2f} s ({peer / seconds:.0f}x), {memory:.0f} MB",
          flush=True)


def main():
    samples = sorted(STAGED.glob("*.core"))
    compare("16 full cores", [saved("full")] * 16)
    compare("1,000 small cores", [samples[i % len(samples)] for i in range(1000)])
    records = list(map(json.loads, text("triage", FOLDER, "--jsonl").splitlines()))
    with (FOLDER / "all.jsonl").open("w") as file:
        for i in range(100000):
            print(json.dumps({**records[i % 1000], "member": dict(host=f"n{i // 8}", path=f"{i}.core", rank=i)}),
                  file=file)
    seconds, memory = measure([PROGRAM, "triage", "--merge", FOLDER / "all.jsonl", "--json"], 3, '"cores":100000')
    print(f"merging 100,000 records: {seconds:.1f} s, {memory:.0f} MB")
    shutil.rmtree(FOLDER)
