"""Which rank a hang is blamed on, and on what evidence."""
import json
import shlex

import pytest

from support import stand_in
from support.clock import time_out
from support.command import FIXTURES, answer, run, text
from support.ranks import Rank, blamed, save_job

REDUCE = "ncclDevKernel_AllReduce_f32_RING"


def rank_of(letter):
    return {"w": lambda: Rank().add(), "n": lambda: Rank(REDUCE).add(), "2": lambda: Rank().add("second_poll"),
            "b": lambda: Rank().add().add("barrier"), "c": lambda: Rank().add("work"),
            "o": lambda: Rank("ring_broadcast").add(), "p": lambda: Rank("take_lock").add(),
            "s": lambda: Rank("scale").add("barrier").add("barrier"), "r": lambda: Rank("scale").add("work"),
            "S": lambda: Rank().add("barrier").add("barrier"), "i": Rank, "-": lambda: None}[letter]()


# w waits in a collective, and n in NCCL's; 2 at another loop of it, and b with a warp at a barrier; c is at work on
# it, and S only at its barrier. o is in another collective, p polls a lock, s is stuck, r runs, and i is idle.
@pytest.mark.parametrize("letters, suspects, evidence", [
    ("swsss", [0, 2, 3, 4], "stuck"), ("ws", [1], "stuck"), ("wwSw", [2], "stuck"), ("wwwos", [4], "stuck"),
    ("wiiw", [1, 2], "idle"), ("rrwr", [0, 1, 3], "running"), ("pppww", [0, 1, 2], "polls_alone"),
    ("pppn", [0, 1, 2], "polls_alone"), ("pppo", [3], "other_collective"), ("wwow", [2], "other_collective"),
    ("iiip", [3], "unlike"), ("pppi", [3], "idle"), ("ww2w", [], None), ("wbww", [], None), ("wwcw", [], None),
    ("wwoo", [], None), ("wo", [], None)])
def test_who_waits_for_whom(tmp_path, letters, suspects, evidence):
    report = answer("triage", save_job(tmp_path, map(rank_of, letters)))
    assert blamed(report) == dict.fromkeys(suspects, [evidence])
    assert ("No core stands out" in report["conclusion"]) == (not suspects)
    assert answer("triage", "--merge", "-", input=text("triage", tmp_path, "--jsonl")) == report


def test_a_stuck_kernel_beside_a_collective(tmp_path):
    records = [json.loads(line) for line in text("triage", save_job(tmp_path, map(rank_of, "www")), "--jsonl")
               .splitlines()]

    def triage(stuck):
        for record in records:
            record["standing"]["own_work"] = "stuck" if record["member"]["rank"] in stuck else "none"
        return blamed(answer("triage", "--merge", "-", input="\n".join(map(json.dumps, records))))
    assert triage({0, 2}) == {0: ["stuck"], 2: ["stuck"]} and not triage({0, 1, 2})


@pytest.mark.parametrize("usual, odd, part", [
    ("ncclDevFunc_AllReduce_Sum_f32_RING_LL", "ncclDevFunc_AllGather_RING_LL", "operation"),
    ("ncclDevFunc_AllReduce_Sum_f32_RING_LL", "ncclDevFunc_AllReduce_Sum_bf16_RING_LL", "type"),
    ("ncclDevFunc_AllReduce_Sum_f32_RING_LL", "ncclDevFunc_AllReduce_Prod_f32_RING_LL", "reduction"),
    ("ncclDevFunc_AllReduce_Sum_u8_COLLNET_CHAIN_SIMPLE", "ncclDevFunc_AllReduce_Sum_u8_COLLNET_DIRECT_SIMPLE",
     "algorithm"),
    ("ncclDevFunc_Broadcast_RING_LL", "ncclDevFunc_Broadcast_RING_LL128", "protocol"),
    ("ncclDevFunc_AllReduce_Sum_f32_RING_LL", REDUCE, None), (REDUCE, "ncclDevKernel_Generic", None),
    ("ncclKernel_AllReduce_RING_LL_Sum_int8_t", "ncclKernel_AllReduce_RING_LL_Sum_uint8_t", "type"),
    ("ncclSymkDevKernel_AllReduce_AGxLL_R_sum_f16", "ncclSymkDevKernel_AllReduce_AGxLL_R_sum_f16_profile", None),
    ("_Z10all_reduceIfEvPT_", "_Z10all_reduceIdEvPT_", "type")])
def test_collectives_differ_only_where_both_names_say(tmp_path, usual, odd, part):
    report = answer("triage", save_job(tmp_path, [Rank(name).add() for name in (usual, odd, usual)]))
    found = [(one["member"]["rank"], one["evidence"][0]["part"]) for one in report["suspects"]]
    assert found == [(1, part)] * bool(part)
    assert [camp["ranks"] for camp in report["jobs"][0]["collectives"]] == [2, 1]


@pytest.mark.parametrize("kernel, steps, suspects", [
    (REDUCE, [100, 100, 96, 100], [2]), (REDUCE, [96, 100, 98, 100, 100], [0, 2]), (REDUCE, [100, 104, 100], []),
    (REDUCE, [104, 106, 100, 102], [2]), (REDUCE, [102, 100], [1]), (REDUCE, [100, 100, 104, 104], []),
    (REDUCE, [100, 9000, 9000], []), ("ring_all_reduce", [100, 9000, 9000], [0]), ("swap", [100, 9000, 5000], []),
    ("ncclDevKernel_SendRecv", [100, 96, 100], [])])
def test_steps(tmp_path, kernel, steps, suspects):
    report = answer("triage", save_job(tmp_path, [Rank(kernel).add(wanted=step) for step in steps]))
    assert blamed(report) == dict.fromkeys(suspects, ["behind"])


def test_steps_are_compared_block_by_block(tmp_path):
    """Rank 1 alone has a group whose first thread is in the block with the lower counter."""
    def rank(stop="poll", step=50):
        return Rank().add(wanted=60).add(stop, 52, block=1).add(stop, step, block=1)
    assert not answer("triage", save_job(tmp_path, [rank(), rank("second_poll"), rank()]))["suspects"]
    save_job(tmp_path, [rank(), rank("second_poll"), rank("second_poll", 46)])
    report = " ".join(text("triage", tmp_path).split())
    assert "rank 2: waiting for an earlier step than 2 others" in report
    assert "block 1 of ring_all_reduce waits for step 46, and last saw 44; 2 others wait for 50 or later" in report


def test_the_rank_after_a_missing_one_is_not_blamed(tmp_path):
    ranks = [Rank().add(), None, Rank().add(wanted=96), Rank().add()]
    assert blamed(answer("triage", save_job(tmp_path, ranks), "--expect", 4)) == {1: "missing"}


def test_a_process_that_was_dumped_twice_has_one_vote(tmp_path):
    def record(rank, second, letter):
        return json.dumps({**json.loads(text("triage", rank_of(letter).save_as(tmp_path / "core"), "--jsonl")),
                           "member": dict(host="node", path=f"{rank}-{second}.core", rank=rank), "pid": 100 + rank,
                           "time": f"2026-01-01T00:00:{second}Z", "world_size": 4})
    lines = [record(0, 10, "r"), record(0, 40, "w"), record(1, 10, "o"), record(1, 40, "o"), record(2, 10, "w")]
    report = answer("triage", "--merge", "-", input="\n".join(lines))
    assert blamed(report) == {1: ["other_collective"], 3: "missing"} and len(report["suspects"]) == 2


def test_markdown_keeps_evidence_as_text(tmp_path):
    report = text("triage", save_job(tmp_path, [Rank().add(), Rank("<b>@all").add("barrier")]), "--markdown")
    assert all("`" in line[:line.index("@all")] for line in report.splitlines() if "@all" in line)


def launch(folder, *jobs, idle=()):
    """Each rank launches what its words say, as collectives.c reads them, and then hangs."""
    starts = [f"RANK={rank} STAND_IN_CORE={shlex.quote(str(core))} {stand_in.program('collectives')} {words} &"
              for rank, words in enumerate(jobs)
              for core in [(Rank(REDUCE) if rank in idle else Rank(REDUCE).add()).save_as(folder / f"template{rank}")]]
    time_out("-o", folder / "cores", "sh", "-c", " ".join(starts) + " wait", launches=len(jobs),
             env=stand_in.environment("hang"))
    return answer("triage", folder / "cores")


def site(comment):
    return f"collectives.c:{stand_in.line_of(comment, 'collectives.c')}"


def test_a_rank_that_launched_another_collective(tmp_path):
    report = launch(tmp_path, "rgr", "rrr", "crcgr")
    [evidence] = report["suspects"][0]["evidence"]
    assert blamed(report) == {1: ["other_launch"]} and evidence["launch"] == 2
    assert (evidence["own"]["place"], evidence["usual"]["place"]) == (site("gradients"), site("weights"))
    assert f"2 others launched ncclDevKernel_AllGather_RING from {site('weights')}" in evidence["text"]


def test_a_rank_that_left_one_out_after_more_than_the_recorder_keeps(tmp_path):
    report = launch(tmp_path, "rlr 5000", "rlr 5000", "rr 5000")
    [evidence] = report["suspects"][0]["evidence"]
    assert blamed(report) == {2: ["fewer_launches"]}
    assert (evidence["own"]["number"], evidence["usual"]["number"], evidence["launch"]) == ("5002", "5003", 5002)
    assert evidence["usual"]["place"] == site("loss")


def test_an_idle_rank_that_has_launched_all_is_past_the_collective(tmp_path):
    report = launch(tmp_path, "rg", "rg", "r", "rg", idle={2, 3})
    assert blamed(report) == {2: ["idle", "fewer_launches"]}
    assert f"their launch 2 was ncclDevKernel_AllGather_RING from {site('weights')}" in " ".join(
        text("triage", tmp_path / "cores").split())


def test_version_2_of_the_records_opens_whole():
    """The fixture has two jobs."""
    fixture = FIXTURES / "records-2.jsonl"
    assert blamed(answer("triage", fixture)) == {2: ["idle", "fewer_launches"], 1: ["behind"]}
    assert text("triage", fixture, "--jsonl") == fixture.read_text()


def test_records_of_version_1_tell_who_waits(tmp_path):
    """The fixture is of the job below, from the release that wrote version 1."""
    old = (FIXTURES / "records-1-hang.jsonl").read_text().splitlines()
    new = [json.dumps({**json.loads(line), "node": "node0"}) for line in text(
        "triage", ".", "--jsonl", "-j1", cwd=save_job(tmp_path, map(rank_of, "w2wsss"))).splitlines()]
    for lines in (old, old[::2] + new[1::2], old + new):
        assert blamed(answer("triage", "--merge", "-", input="\n".join(lines))) == dict.fromkeys([3, 4, 5], ["stuck"])
    assert not answer("triage", "--merge", "-", input="\n".join(old[:2] + new[2:3]))["suspects"]


@pytest.mark.parametrize("member, junk", [
    ("launches", dict(count=1, kinds=[], latest="a")), ("launches", dict(count=0, kinds=[{}], latest="a")),
    ("standing", dict(own_work="asleep")), ("standing", dict(own_work="none", exchanges=[{}])),
    ("standing", dict(own_work="none", exchanges=[dict(name="x", steps=[dict(block=0, wanted="-1")])]))])
def test_a_malformed_record_is_refused(member, junk):
    record = json.loads((FIXTURES / "records-2.jsonl").read_text().splitlines()[0])
    assert "line 1" in run("triage", "--merge", "-", input=json.dumps({**record, member: junk}), status=1).stderr
