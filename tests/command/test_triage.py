import gzip
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import schema, snippets, stand_in
from support.archives import tar_of, zip_of
from support.clock import LIMIT, Clock
from support.command import FIXTURES, PROGRAM, ROOT, STAGED, answer, run, text
from support.jobs import group, state_of, wait_until
from support.raw import RawCore
from support.terminal import Terminal

KINDS = {"w": "hang-lineinfo", "f": "bad_address-bare", "m": "misaligned-bare", "t": "trap-bare", "a": "assert-bare"}


def core_of(kind):
    """b waits in another kernel, and e likewise but with a warp gone; c is cut, and 0 empty."""
    if kind in KINDS:
        return (STAGED / f"{KINDS[kind]}.core").read_bytes()
    snippet = snippets.Snippet(snippets.BARRIER)
    for _ in range(7 if kind == "e" else 8):
        snippet.add_warp(0, count=1)
    return RawCore(snippet.core).to_bytes()[:{"c": 5000, "0": 0}.get(kind)]


def job(folder, kinds):
    """A letter for each rank; - has no core."""
    folder.mkdir(exist_ok=True)
    for rank, kind in enumerate(kinds):
        if kind != "-":
            (folder / f"rank{rank}.core").write_bytes(core_of(kind))
    return folder


@pytest.mark.parametrize("kinds, buckets, suspects, words", [
    ("wwwf", [3, 1], {3: "faulted"}, "waiting for what faulted"), ("wf", [1, 1], {1: "faulted"}, "waiting"),
    ("wwbwww", [5, 1], {2: "odd_one_out"}, "stuck from slow"), ("bbeb", [4], {2: "odd_one_out"}, "stuck from slow"),
    ("wwbb", [2, 2], {2: "odd_one_out", 3: "odd_one_out"}, "waiting for them"), ("wwww", [4], {}, "No core stands out"),
    ("fff", [3], {}, "No core stands out"),
    ("fma", [1, 1, 1], {}, "No core stands out"), ("ttat", [3, 1], {2: "faulted"}, "waiting"),
    ("fwff", [3, 1], {0: "faulted", 2: "faulted", 3: "faulted"}, "no single rank"),
    ("wcw0", [2], {1: "cut", 3: "cut"}, "none stands out"),
    ("w-ww-", [3], {1: "missing", 4: "missing"}, "none stands out")])
def test_suspects(tmp_path, kinds, buckets, suspects, words):
    status = 3 if "c" in kinds else 0
    report = answer("triage", job(tmp_path, kinds), "--expect", len(kinds), status=status)
    assert [len(bucket["members"]) for bucket in report["buckets"]] == buckets and words in report["conclusion"]
    assert {s["member"]["rank"]: s["kind"] for s in report["suspects"]} == suspects
    assert len(report["unreadable"]) == (2 if status else 0) and report["rank_source"] == "file_name"
    assert words in " ".join(text("triage", tmp_path, "--expect", len(kinds), status=status).split())


@pytest.mark.parametrize("name, rank", [
    ("RANK_12.nvcudmp", 12), ("job7-rank-003.core.gz", 3), ("local_rank1.rank9.core", 9), ("rank4/core", 4),
    ("frank5.core", None), ("core.1234", None)])
def test_ranks_in_names(tmp_path, name, rank):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(core_of("f"))
    assert answer("triage", tmp_path)["buckets"][0]["example"]["rank"] == rank


def test_our_notes_come_before_the_name(tmp_path):
    core = stand_in.capture(tmp_path, "train", RANK="6")
    report = answer("triage", core.rename(tmp_path / "rank1.core"))
    [bucket] = report["buckets"]
    assert (report["rank_source"], bucket["example"]["rank"], bucket["hosts"]) == ("notes", 6, [os.uname().nodename])


def test_folders_archives_and_litter(tmp_path):
    folder = job(tmp_path / "job", "ww")
    (folder / "deep").mkdir()
    (folder / "deep/rest.tgz").write_bytes(gzip.compress(tar_of({"log": b"x", "rank2.core": core_of("f"),
                                                                 "z.zip": zip_of({"rank3.core": core_of("w")})})))
    for name, data in {"log.txt": b"text", "empty.log": b"", "log.gz": gzip.compress(b"text"),
                       "core.77": PROGRAM.read_bytes()[:999]}.items():
        (folder / name).write_bytes(data)
    os.mkfifo(folder / "pipe")
    (folder / "zz-latest").symlink_to("rank1.core")
    (folder / "loop").symlink_to(".")
    report = answer("triage", folder, folder / "rank0.core")
    assert [[m["archive_entry"] for m in b["members"]] for b in report["buckets"]] == [[None, None, "z.zip/rank3.core"],
                                                                                       ["rank2.core"]]
    assert {text("triage", folder, "-j", jobs, "--full") for jobs in (1, 2, 7)} == {text("triage", folder, "--full")}
    assert "no GPU core" in run("triage", folder / "log.txt", status=1).stderr
    assert "cannot open" in run("triage", folder / "typo", status=1).stderr
    assert answer("triage", job(tmp_path / "quiet", ""), "--fail-on", "fault")["cores"] == 0


def test_first_and_last_time(tmp_path):
    for name, seconds in (("a", 1700000100), ("b", 1700000000), ("c", 1700000050)):
        snippet = snippets.Snippet()
        snippet.core.time = seconds
        RawCore(snippet.core).save(tmp_path / name)
    [bucket] = answer("triage", tmp_path)["buckets"]
    assert (bucket["first_time"], bucket["last_time"]) == ("2023-11-14T22:13:20Z", "2023-11-14T22:15:00Z")


@pytest.mark.parametrize("form", ["plain", "windows", "pasted", "exact", "json", "pretty", "jsonl"])
def test_known_signatures(tmp_path, form):
    old, known = job(tmp_path / "old", "fw"), tmp_path / "known"
    report = answer("triage", old)
    loose = [bucket["signature"]["loose"] for bucket in report["buckets"]]
    known.write_bytes(dict(
        plain="# seen before\n\n" + " # why\n".join(loose), windows="\ufeff" + " \r\n".join(loose).replace(" | ", "|"),
        pasted="\n".join(loose).replace(" ", "\xa0"),
        exact="\n".join(bucket["signature"]["exact"] for bucket in report["buckets"]), json=json.dumps(report),
        pretty=json.dumps(report, indent=2), jsonl=text("triage", old, "--jsonl"))[form].encode())
    run("triage", old, "--known", known, "--fail-on", "new")
    report = answer("triage", job(tmp_path / "new", "ffmc"), "--known", known, "--fail-on", "new", status=4)
    assert [bucket["known"] for bucket in report["buckets"]] == [True, False] and "(1 new)" in report["summary"]


def test_fail_on_and_wrong_usage(tmp_path):
    for kind, status in dict(f=4, a=4, t=4, w=0).items():
        for command in ("inspect", "triage"):
            run(command, STAGED / f"{KINDS[kind]}.core", "--fail-on", "fault", status=status)
    for options in (["--fail-on", "new"], ["-j", 0], ["--jsonl", "--markdown"]):
        run("triage", tmp_path, *options, status=2)
    for content, words in ((b"idle\n".decode().encode("utf-16"), "UTF-16"), (b"hello", "line 1"),
                           (b'{"buckets": [', "cut")):
        (tmp_path / "known").write_bytes(content)
        assert words in run("triage", tmp_path, "--known", tmp_path / "known", status=1).stderr


def test_markdown_keeps_names_as_text(tmp_path):
    name = "`` <img src=x> [a](b) @someone *x* | `\n# rank1.core"
    (tmp_path / name).write_bytes(core_of("a"))
    (tmp_path / "rank0.core").write_bytes(core_of("w"))
    page = subprocess.run(["cmark-gfm", "--unsafe", "-e", "autolink", "-e", "table"], capture_output=True, text=True,
                          input=text("triage", tmp_path, "--markdown")).stdout
    assert "`` &lt;img src=x&gt; [a](b) @someone *x* | `\\012# rank1.core</code>" in page
    assert not any(tag in page for tag in ("<img", "<a ", "<em", "<h1")) and page.count("<h3>") == 2


def test_merged_records_give_the_same_report(tmp_path):
    nodes = [job(tmp_path / "n0", "wwc"), job(tmp_path / "n1", "---fw")]
    first, second = (text("triage", node, "--jsonl", status=(0, 3)) for node in nodes)
    assert len([schema.validate(json.loads(line), "record") for line in (first + second).splitlines()]) == 5
    (tmp_path / "records").mkdir()
    (tmp_path / "records/a.jsonl").write_bytes(("\ufeff" + second.replace("\n", "\r\n\r\n")).encode())
    (tmp_path / "records/b.jsonl").write_text("".join(f" 0: {line}\n" for line in first.splitlines()))
    for form in ([], ["--json"], ["--markdown"]):
        whole = text("triage", *nodes, "--expect", 6, *form, status=3)
        assert text("triage", "--merge", tmp_path / "records", "--expect", 6, *form, status=3) == whole
    twice = answer("triage", "--merge", "-", input=second * 2)
    assert twice["cores"] == 2 and "2 repeated records" in twice["warnings"][0]
    cut = answer("triage", "--merge", "-", input=second + first[:99], status=3)
    assert cut["cores"] == 2 and "line 3" in cut["warnings"][0]
    assert "later release" in run("triage", "--merge", "-", input='{"record_version": 3}', status=1).stderr


def test_a_record_with_any_member_wrong():
    record = json.loads(text("triage", STAGED / "trap-bare.core", "--jsonl"))
    lines = [json.dumps({**record, "member": {"path": f"{name}{junk}"}, name: junk})
             for name in record for junk in (None, -1, 2**70, "\033x", [], {})]
    for form in ([], ["--markdown"], ["--json"]):
        assert "\033" not in text("triage", "--merge", "-", *form, input="\n".join(lines), status=3)


def with_names_of(model, value):
    """Without the names that later releases added."""
    if isinstance(model, dict):
        return {name: with_names_of(model[name], value[name]) for name in model}
    return [with_names_of(*pair) for pair in zip(model, value, strict=True)] if isinstance(model, list) else value


def test_version_1_of_the_records_opens_whole():
    expected = json.loads((FIXTURES / "records-1.expected.json").read_text())
    assert with_names_of(expected, answer("triage", "--merge", FIXTURES / "records-1.jsonl", status=3)) == expected


def test_a_stall_costs_only_that_core(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    clock = Clock()
    with group(PROGRAM, "triage", tmp_path / "fifo", job(tmp_path / "job", "fw"), "-j1", "--timeout", LIMIT, "--json",
               env=clock.settings) as triage, open(tmp_path / "fifo", "w"):
        wait_until(lambda: state_of(triage.pid) == "S")
        clock.skip()
        report = json.loads(triage.communicate(timeout=300)[0])
    assert triage.returncode == 3
    assert len(report["buckets"]) == 2 and "stalled" in report["unreadable"][0]["reason"]


def test_records_come_as_they_finish_and_a_crash_costs_one(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with subprocess.Popen([PROGRAM, "triage", tmp_path / "fifo", job(tmp_path / "job", "f"), "-j2", "--jsonl"],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as triage:
        assert json.loads(triage.stdout.readline())["verdict"] == "fault"
        os.kill(int(Path(f"/proc/{triage.pid}/task/{triage.pid}/children").read_text().split()[0]), signal.SIGKILL)
        assert "crashed on it (Killed)" in json.loads(triage.stdout.readline())["problem"] and triage.wait() == 3


# It never returns, and the alarm rings at once if one is set.
STALL = "for (ualarm(alarm(0) ? 1 : 0, 0);;) pause()"


def on_each_image(folder, statement):
    """The settings under which the reader runs it, with the image's `size`."""
    (folder / "hook.c").write_text(f"""#include <dlfcn.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>
        void *elf_memory(char *bytes, size_t size) {{ {statement};
            return ((void *(*)(char *, size_t))dlsym(RTLD_NEXT, "elf_memory"))(bytes, size); }}""")
    library = stand_in.compile_host(folder / "hook.so", "-shared", "-fPIC", folder / "hook.c")
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


def on_the_trap(folder, mishap):
    return on_each_image(folder, f"if (size == {len(snippets.image_of(STAGED / 'trap-bare.core').data)}) {mishap}")


def test_a_worker_goes_on_only_after_a_sound_core(tmp_path):
    cores = sorted(job(tmp_path / "job", "fffff").iterdir())
    cores[2].write_bytes(core_of("f")[:-1])
    result = run("triage", *cores, "-j1", status=3, env=on_each_image(tmp_path, 'dprintf(2, "pid %d\\n", getpid())'))
    pids = [line for line in result.stderr.splitlines() if line.startswith("pid ")]
    assert pids[0] == pids[1] == pids[2] != pids[3] == pids[4]


def test_a_crash_in_a_worker_that_has_read_others(tmp_path):
    report = answer("triage", *sorted(job(tmp_path / "job", "fftfttf").iterdir()), "-j1", status=3,
                    env=on_the_trap(tmp_path, "abort()"))
    assert [lost["member"]["rank"] for lost in report["unreadable"]] == [2, 4, 5]
    assert [bucket["count"] for bucket in report["buckets"]] == [4]


@pytest.mark.parametrize("mishap, words", [("abort()", "crashed"), (STALL, "stalled")], ids=["crash", "stall"])
def test_one_bad_core_in_an_archive(tmp_path, mishap, words):
    (tmp_path / "job.tar").write_bytes(tar_of({f"rank{i}.core": core_of(kind) for i, kind in enumerate("ftf")}))
    report = answer("triage", tmp_path / "job.tar", "--timeout", LIMIT, status=3, env=on_the_trap(tmp_path, mishap))
    [lost] = report["unreadable"]
    assert report["buckets"][0]["count"] == 2 and lost["member"]["rank"] == 1 and words in lost["reason"]


def test_progress_on_a_terminal(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    terminal = Terminal("triage", tmp_path / "fifo", STAGED / "trap-bare.core", "-j2")
    terminal.expect("files: 1 of 2")
    with open(tmp_path / "fifo", "wb") as fifo, open(STAGED / "trap-bare.core", "rb") as core:
        shutil.copyfileobj(core, fifo)
    terminal.expect("A fault in 2 of 2 cores")
    assert terminal.status() == 0


def test_the_ci_step(tmp_path):
    settings = stand_in.environment(GITHUB_STEP_SUMMARY=str(tmp_path / "posted"))
    (tmp_path / "known-crashes.txt").write_text("trap | other\n")
    result = subprocess.run([ROOT / "samples/pipelines/ci-step.sh", stand_in.program(), "train"], cwd=tmp_path,
                            env={**settings, "PATH": f"{PROGRAM.parent}:{settings['PATH']}"}, capture_output=True)
    assert result.returncode == 134 and "### New: 1 core" in (tmp_path / "posted").read_text()
    assert answer("triage", tmp_path / "artifacts")["buckets"][0]["verdict"] == "fault"
