"""triage beside a loop of cuda-gdb with the same parallelism, and a large merge."""
import json
import os
import shutil

from support.command import BUILD, PROGRAM, STAGED, text
from support.ranks import Rank

from .cores import saved
from .measuring import duration, measure, peer_command, row, table

FOLDER = BUILD / "bench/triage"
JOBS = str(len(os.sched_getaffinity(0)))


def compare(title, sources, with_peer=True):
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for rank, source in enumerate(sources):
        shutil.copyfile(source, FOLDER / f"rank{rank}.core")
    os.sync()
    ours = measure([PROGRAM, "triage", FOLDER, "-j", JOBS], 5, f"of {len(sources):,} cores")
    if with_peer:
        theirs = measure(["xargs", "-P", JOBS, "-I", "CORE", *peer_command("CORE")], 1, "done",
                         input="\n".join(map(str, FOLDER.iterdir())).encode())
        row(title, duration(theirs.seconds), ours.beside(theirs))
    else:
        row(title, "", ours)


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
    table("triage", "Input", "cuda-gdb", "`triage`")
    compare("16 full cores", [saved("full")] * 16)
    compare("10,000 small cores", [samples[i % len(samples)] for i in range(10000)], with_peer=False)
    compare("1,000 small cores", [samples[i % len(samples)] for i in range(1000)])
    records = list(map(json.loads, text("triage", FOLDER, "--jsonl").splitlines()))
    with (FOLDER / "all.jsonl").open("w") as file:
        for i in range(100000):
            print(json.dumps({**records[i % 1000], "member": dict(host=f"n{i // 8}", path=f"{i}.core", rank=i)}),
                  file=file)
    row("`--merge` of 100,000 records", "",
        measure([PROGRAM, "triage", "--merge", FOLDER / "all.jsonl", "--json"], 3, '"cores":100000'))
    row("a hang of 10,000 ranks, from their records", "",
        measure([PROGRAM, "triage", hang_of(10000)], 3, "rank 77: waiting for an earlier step"))
    shutil.rmtree(FOLDER)
