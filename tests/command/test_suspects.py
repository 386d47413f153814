"""Triage names nobody who is innocent, counts each core once, and lets no fault pass."""
import json
import os
import shutil

import pytest

from support import model, snippets
from support.archives import tar_of
from support.command import FIXTURES, PROGRAM, STAGED, answer, run, text
from support.kernel_names import elementwise
from support.raw import RawCore

NOON, HOUR = 1780000000, 3600
WILD = 0x7F7700000000
OLD_RECORDS = FIXTURES / "records-1-names.jsonl"


def save(path, kernel="wait", address=None, code=14, time=NOON, gpu=0, visible=1):
    """A hang, or with an address a fault."""
    snippet = snippets.Snippet(snippets.BARRIER if address is None else snippets.LOAD, name=kernel)
    if address is None:
        snippet.add_warp(0)
    else:
        snippet.add_fault(lambda lane: address, code)
    snippet.core.devices += [model.Device() for _ in range(visible - 1)]
    snippet.core.devices.insert(gpu, snippet.core.devices.pop(0))
    snippet.core.time = time
    path.parent.mkdir(exist_ok=True, parents=True)
    return RawCore(snippet.core).save(path)


def suspects(report):
    return [(one["kind"], one["member"]["rank"]) for one in report["suspects"]]


def merged(records, *options, **how):
    return answer("triage", "--merge", "-", *options, input="\n".join(map(json.dumps, records)), **how)


def noted(core, pid, rank, **more):
    """The core's record, as if `run` had captured it."""
    record = json.loads(text("triage", core, "--jsonl"))
    return {**record, "member": dict(host="node", path=f"{pid}.core", archive_entry=None, rank=rank), "pid": pid,
            "rank_source": "notes", **more}


@pytest.mark.parametrize("kernels, address, other_gpu, is_suspect", [
    ("ab", WILD, 1, True), ("ab", WILD, 0, False), ("ab", 0, 0, False), ("ab", 0, 1, False), ("aa", WILD, 1, False),
    (["triton_poi_fused_add_3", "triton_poi_fused_add_17"], WILD, 1, False)])
def test_a_gpu_is_suspect_only_beside_others_in_use(tmp_path, kernels, address, other_gpu, is_suspect):
    for number, kernel in enumerate(kernels):
        save(tmp_path / f"core_17000_node-7_{number}.nvcudmp", kernel, address, visible=2)
    save(tmp_path / "core_17000_node-7_9.nvcudmp", gpu=other_gpu, visible=2)
    report = answer("triage", tmp_path)
    assert [kind for kind, _ in suspects(report)] == ["same_gpu" if is_suspect else "faulted"] * 2
    assert ("Test that GPU" in report["conclusion"]) == is_suspect
    (tmp_path / "core_17000_node-7_0.nvcudmp").rename(tmp_path / "cuda-node-8-1-17000.core")
    assert "same_gpu" not in dict(suspects(answer("triage", tmp_path)))


@pytest.mark.parametrize("age, old_name", [(24 * HOUR, "old.core"), (2 * HOUR, "old-rank1.core"),
                                           (300, "old-rank3.core")])
def test_an_earlier_fault_is_not_blamed_for_a_hang(tmp_path, age, old_name):
    save(tmp_path / old_name, address=0, time=NOON - age)
    for rank in range(4):
        save(tmp_path / f"rank{rank}.core", "other" if rank == 2 else "wait", time=NOON + rank)
    report = answer("triage", tmp_path, "--expect", 4, "--fail-on", "fault", status=4)
    assert suspects(report) == [("odd_one_out", 2)] and [job["cores"] for job in report["jobs"]] == [4, 1]
    assert "2 jobs" in report["conclusion"]


def test_ranks_that_time_out_later_are_of_the_same_job(tmp_path):
    save(tmp_path / "rank0.core", address=0, time=NOON - HOUR // 2)
    for rank in (1, 2):
        save(tmp_path / f"rank{rank}.core")
    assert suspects(answer("triage", tmp_path)) == [("faulted", 0)]


def test_jobs_are_told_apart_by_their_names(tmp_path):
    hang, fault = save(tmp_path / "hang"), save(tmp_path / "fault", address=0)

    def triage(first, second, ranks):
        return merged([noted(fault, 1, ranks[0], job=first), noted(hang, 2, ranks[1], job=second)])
    assert not suspects(triage("slurm 7_0.0", "slurm 7_1.0", (0, 1)))
    assert not suspects(triage("run a", "run b", (None, None)))
    assert suspects(triage("slurm 7.0", "slurm 7.0", (0, 1))) == suspects(triage("run a", "run b", (0, 1))) == [
        ("faulted", 0)]


def test_each_job_has_its_own_suspects(tmp_path):
    records = [noted(save(tmp_path / "core", "other" if rank == odd else "wait", time=NOON + odd), 10 * odd + rank,
                     rank, job=f"slurm {odd}", world_size=3) for odd in (1, 2) for rank in range(3)]
    report = merged(records)
    assert [(one["job"], one["member"]["rank"]) for one in report["suspects"]] == [(0, 2), (1, 1)]
    assert [job["name"] for job in report["jobs"]] == ["slurm 2", "slurm 1"] and report == merged(records[::-1])


def test_workers_that_inherit_one_rank_are_not_missing(tmp_path):
    workers = [noted(save(tmp_path / "core"), pid, 0, world_size=4) for pid in range(4)]
    assert not suspects(merged(workers)) and not suspects(merged(workers, "--expect", 4))
    assert suspects(merged(workers, "--expect", 5)) == [("missing", None)]
    assert suspects(merged([noted(tmp_path / "core", rank, rank, world_size=3) for rank in (0, 2)])) == [("missing", 1)]


@pytest.mark.parametrize("command, name", [("pack", "rank0.core.lz4"), ("pack", "packed/rank0.lz4"),
                                           ("pack", "crash.lz4"), ("shrink", "small.core"), ("tar", "job.tar")])
def test_a_copy_does_not_break_a_tie(tmp_path, command, name):
    for rank in range(4):
        save(tmp_path / f"rank{rank}.core", "ab"[rank // 2])
    (tmp_path / "packed").mkdir()
    if command == "tar":
        (tmp_path / name).write_bytes(tar_of({"job/rank0.core": (tmp_path / "rank0.core").read_bytes()}))
    else:
        run(command, tmp_path / "rank0.core", "-o", tmp_path / name)
    report = answer("triage", tmp_path)
    assert report["cores"] == 4 and not suspects(report) and "1 repeated" in report["warnings"][0]
    assert {os.path.basename(m["path"]) for b in report["buckets"] for m in b["members"]} == {
        f"rank{rank}.core" for rank in range(4)}


def test_one_core_by_several_paths_or_names(tmp_path):
    core = save(tmp_path / "job/rank0.core")
    lines = [text("triage", path, "--jsonl", cwd=tmp_path / "job") for path in (core, "rank0.core", "../job//", ".")]
    assert merged(map(json.loads, lines))["cores"] == 1
    renamed = noted(core, 5, 0)
    renamed["member"]["path"] = "sent.core"
    assert merged([noted(core, 5, 0), renamed, noted(core, 6, 0)])["cores"] == 2


def test_cores_that_only_look_alike_are_all_counted(tmp_path):
    for name in ("core", "n0/core", "n1/core", "a.core", "b.core"):
        save(tmp_path / name)
    run("pack", save(tmp_path / "n2/c", address=0), "-o", tmp_path / "a.core.lz4")
    (tmp_path / "n2/c").unlink()
    assert answer("triage", tmp_path)["cores"] == answer("triage", ".", cwd=tmp_path)["cores"] == 6


def two_faults(path):
    snippet = snippets.Snippet(snippets.LOAD, snippets.STORE, name="copy")
    for error in (1, 0):
        snippet.add_fault(lambda lane: 0, 14, 2, error)
    return RawCore(snippet.core).save(path)


def test_a_known_fault_does_not_hide_a_new_one(tmp_path):
    core, known = two_faults(tmp_path / "two.core"), tmp_path / "known"
    known.write_text("illegal-address | copy | read\n")
    record = json.loads(text("triage", core, "--jsonl"))
    for report in (answer("triage", core, "--known", known, "--fail-on", "new", status=4),
                   merged([record], "--known", known, "--fail-on", "new", status=4)):
        assert report["new_signatures"] == ["illegal-address | copy | write"] and "(1 new)" in report["summary"]
    assert "Also, new  illegal-address | copy | write" in text("triage", core, "--known", known)
    for form in (["triage", "--json"], ["triage", "--jsonl"], ["inspect", "--json"]):
        known.write_text(text(*form, core))
        run("triage", core, "--known", known, "--fail-on", "new")


def test_records_and_cores_count_with_or_without_merge(tmp_path):
    core = save(tmp_path / "cores/rank0.core", address=0)
    (tmp_path / "records").mkdir()
    (tmp_path / "records/node0.out").write_text("\ufeff0: " + text("triage", core, "--jsonl"))
    for folder in ("cores", "records", "."):
        for merge in ([], ["--merge"]):
            assert answer("triage", tmp_path / folder, *merge, "--fail-on", "fault", status=4)["cores"] == 1
    (tmp_path / "records/node0.out").write_text("nothing of ours")
    assert "no record" in run("triage", "--merge", tmp_path / "records", status=1).stderr


def test_its_own_output_is_not_read_again(tmp_path):
    shutil.copy(STAGED / "trap-bare.core", tmp_path)
    for _ in range(2):
        os.system(f"{PROGRAM} triage {tmp_path} --jsonl >>{tmp_path}/all.jsonl")
    assert len((tmp_path / "all.jsonl").read_text().splitlines()) == 2


def stage_named_cores(folder):
    """The cores that the fixture has records of, with signatures of version 1."""
    for rank in range(3):
        save(folder / f"hang/rank{rank}.core", elementwise("MulFunctor"))
    save(folder / "faults/mul.core", elementwise("MulFunctor"), 0, time=NOON - 24 * HOUR)
    save(folder / "faults/add.core", "triton_poi_fused_add_3", 0, code=30, time=NOON - 48 * HOUR)


def old_records(*names):
    return [record for record in map(json.loads, OLD_RECORDS.read_text().splitlines())
            if any(name in record["member"]["path"] for name in names)]


def new_records(folder, *paths):
    lines = text("triage", *paths, "--jsonl", cwd=folder).splitlines()
    return [{**json.loads(line), "node": "node0"} for line in lines]


def test_an_old_known_list_is_normalised_but_needs_the_label(tmp_path):
    (tmp_path / "known").write_text("\n".join(record["signature"]["loose"] for record in old_records("faults")))
    assert "mmu-fault | triton_poi_fused_add_3 | read" in (tmp_path / "known").read_text()
    for known in (tmp_path / "known", OLD_RECORDS):
        run("triage", save(tmp_path / "a", "triton_poi_fused_add_17", 0), "--known", known, "--fail-on", "new")
        report = text("triage", save(tmp_path / "b", elementwise("DivFunctor"), 0), "--known", known, "--fail-on",
                      "new", status=4)
        assert report.endswith("known list:\nillegal-address | lib::elementwise[DivFunctor<float>] | read\n")
    (tmp_path / "known").write_text(report.splitlines()[-1])
    run("triage", tmp_path / "b", "--known", tmp_path / "known", "--fail-on", "new")


def test_records_of_both_versions(tmp_path):
    stage_named_cores(tmp_path)
    assert {record["signature"]["version"] for record in old_records("")} == {1}
    both = merged(old_records("") + new_records(tmp_path, "hang", "faults"))
    assert both["cores"] == 5 and {bucket["signature"]["version"] for bucket in both["buckets"]} == {2}
    mixed = old_records("rank0", "rank1") + new_records(tmp_path, "hang/rank2.core")
    assert not suspects(merged(mixed))
    save(tmp_path / "rank3.core", "other")
    assert suspects(merged(mixed + new_records(tmp_path, "rank3.core"))) == [("odd_one_out", 3)]
    save(tmp_path / "again.core", "triton_poi_fused_add_17", 0)
    assert [b["count"] for b in merged(old_records("add") + new_records(tmp_path, "again.core"))["buckets"]] == [2]
