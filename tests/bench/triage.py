"""triage beside a loop of cuda-gdb with the same parallelism, and a large merge."""
import json
import os
import shutil
import subprocess
import time

from support.command import BUILD, PROGRAM, STAGED, text
from support.ranks import Rank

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


def hang_of(count):
    """Records as large as NCCL's get: four blocks' steps, and all the launches that are kept. One rank is behind."""
    def record(step):
        rank = Rank("ncclDevKernel_AllReduce_bf16_RING")
        for block in range(4):
            rank.add(wanted=step, block=block).add("barrier", block=block)
        return json.loads(text("triage", rank.save_as(FOLDER / "hang"), "--jsonl"))
    kinds = [dict(name=f"ncclDevKernel_{name}_RING", site=f"model.py:{line}")
             for name in ("AllGather", "ReduceScatter_bf16", "AllReduce_bf16") for line in (100, 200)]
    launches = dict(count=10**6, kinds=kinds, latest=("abcdef" * 90)[:512], has_graphs=False)
    usual, behind = record(1000), record(996)
    with (FOLDER / "hang.jsonl").open("w") as file:
        for i in range(count):
            print(json.dumps({**(behind if i == 77 else usual), "launches": launches,
                              "member": dict(host=f"n{i // 8}", path=f"{i}.core", rank=i)}), file=file)
    return FOLDER / "hang.jsonl"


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
    seconds, memory = measure([PROGRAM, "triage", hang_of(10000)], 3, "rank 77: waiting for an earlier step")
    print(f"a hang of 10,000 ranks, from their records: {seconds:.2f} s, {memory:.0f} MB")
    shutil.rmtree(FOLDER)
