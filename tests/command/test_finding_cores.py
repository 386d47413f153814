"""What triage takes for a core, for a lost one, for a place that it could not search, and for none of these."""
import gzip
import json
import os
import random
import subprocess

import pytest

from support.archives import HardLink, Link, encrypted_zip_of, flipped, seven_zip_of, tar_of, through, zip_of
from support.command import PROGRAM, STAGED, answer, text

HANG, FAULT = ((STAGED / f"{name}.core").read_bytes() for name in ("hang-bare", "bad_address-bare"))
NOISE = random.Random(1).randbytes(200000)
POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 9\n"
HOST_PROGRAM = PROGRAM.read_bytes()[:999]


def job(folder, files, pattern="rank{}.core"):
    """Three ranks that wait, and those files."""
    for name, data in {**{pattern.format(rank): HANG for rank in range(3)}, **files}.items():
        path = folder / "job" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(data) if isinstance(data, Link) else path.write_bytes(data)
    return folder / "job"


def outcomes(folder, status, *wrapper):
    """By name: the verdict, or for what has none whether it was "lost" or "unsearched", and why."""
    result = subprocess.run([*wrapper, PROGRAM, "triage", ".", "--jsonl"], cwd=folder, capture_output=True, text=True)
    assert result.returncode == status, result.stderr
    return sorted(("/".join(filter(None, (record["member"]["path"][2:], record["member"]["archive_entry"]))),
                   "unsearched" if record["unsearched"] else "lost" if record["problem"] else record["verdict"],
                   record["problem"])
                  for record in map(json.loads, result.stdout.splitlines()))


def problems(folder, *wrapper):
    return [one for one in outcomes(folder, 3, *wrapper) if one[2]]


def cases(names, table):
    return pytest.mark.parametrize(names, table.values(), ids=table.keys())


@cases("files", {
    "in a 7z": {"more.7z": seven_zip_of({"rank3.core": FAULT})},
    "in a 7z in a tar": {"more.tar": tar_of({"x.7z": seven_zip_of({"rank3.core": FAULT})})},
    "in the second tar": {"more.tar": tar_of({"log": b"text"}) + tar_of({"rank3.core": FAULT})},
    "in the second tar.gz": {"more.tgz": gzip.compress(tar_of({"a": b"a"}))
                             + gzip.compress(tar_of({"rank3": FAULT}))},
    "in a linked folder": {"../elsewhere/rank3.core": FAULT, "node": Link("../elsewhere"), "same": Link("node"),
                           "../elsewhere/back": Link("../job"), "up": Link(".."), "../unrelated.core": FAULT},
    "in a hidden folder": {".incoming/rank3.core": FAULT},
    "behind a link that sorts first": {"latest": Link("rank3.core"), "rank3.core": FAULT}})
def test_the_fourth_core_is_read(tmp_path, files):
    report = answer("triage", job(tmp_path, files))
    assert report["cores"] == 4 and [(s["kind"], s["member"]["rank"]) for s in report["suspects"]] == [("faulted", 3)]


def test_links_in_a_tar(tmp_path):
    inner = tar_of({"a": HANG, "b": FAULT})
    (tmp_path / "j.tar").write_bytes(tar_of({
        "./n0/rank0.core": HANG, "./n0/rank0.core.2": FAULT, "./n1/rank1.core": HardLink("./n0/rank0.core"),
        "n1/latest.core": Link("../n2/./rank2.core"), "n2/rank2.core": HANG, "x.tar": inner, "y.tar": HardLink("x.tar"),
        "host": HOST_PROGRAM, "core.7": HardLink("host"), "lib/log": b"text", "core": Link("lib")}))
    assert {name[6:]: verdict for name, verdict, _ in outcomes(tmp_path, 0) if verdict == "fault"}.keys() == {
        "n0/rank0.core.2", "x.tar/b", "y.tar/b"}
    records = [json.loads(line)["member"] for line in text("triage", tmp_path, "--jsonl").splitlines()]
    assert len(records) == 8 and {r["archive_entry"]: r["rank"] for r in records}["n1/rank1.core"] == 1


LOST = {
    "empty": ("", b"", "empty"), "zeroed header": ("", bytes(64) + HANG[64:], "not an ELF file"),
    "zeroed page": ("", bytes(4096) + HANG[4096:], "not an ELF file"),
    "zeros after the magic": ("", HANG[:4] + bytes(60) + HANG[64:], "ELF file"),
    "dangling link": ("", Link("/no/such/file"), "link to /no/such/file"), "Git LFS": ("", POINTER, "git lfs pull"),
    "empty lz4": (".lz4", b"", "empty"), "lz4 of nothing": (".lz4", through("lz4")(b""), ""),
    "cut gzip": (".gz", gzip.compress(HANG)[:30], "cut"), "RAR": (".rar", b"Rar!\x1a\7\0" + NOISE, "RAR"),
    "cut 7z": (".7z", seven_zip_of({"core": HANG})[:999], "cut"),
    "long zstd": (".zst", through("zstd", "--long=31")(HANG), "--long=31")}


@pytest.mark.parametrize("in_tar", [False, True], ids=["on the disk", "in a tar"])
@pytest.mark.parametrize("name, pattern", [("rank3.core", "a{}"), ("gpu_13.bin", "gpu_{}.bin")], ids=["suffix", "kin"])
@cases("suffix, data, words", LOST)
def test_what_looks_like_a_core_and_cannot_be_read(tmp_path, in_tar, name, pattern, suffix, data, words):
    if in_tar:
        files = {name + suffix: data, **{pattern.format(rank): HANG for rank in range(3)}}
        (tmp_path / "job").write_bytes(tar_of(files))
    else:
        job(tmp_path, {name + suffix: data}, pattern)
    [(found, kind, reason)] = problems(tmp_path)
    assert (found, kind) == (f"job/{name}{suffix}", "lost") and words in reason


def test_a_lost_core_is_a_suspect(tmp_path):
    report = answer("triage", job(tmp_path, {"more.zip": encrypted_zip_of({"rank3.core": FAULT})}), status=3)
    assert [(s["kind"], s["member"]["rank"]) for s in report["suspects"]] == [("cut", 3)]
    assert "encrypted" in report["unreadable"][0]["reason"]
    (tmp_path / "job/rank4.core").symlink_to("gone")
    assert len(answer("triage", *(tmp_path / "job").iterdir(), status=3)["unreadable"]) == 2


LOG_THEN_CORE = tar_of({"log": NOISE, "rank3.core": FAULT})


@cases("name, data", {
    "cut tar.gz": ("more.tar.gz", gzip.compress(LOG_THEN_CORE)[:99999]), "cut tar": ("download", LOG_THEN_CORE[:99999]),
    "first header damaged": ("more.tar", flipped(LOG_THEN_CORE, 0)), "Git LFS": ("more.zip", POINTER),
    "the same, with a zip inside": ("more.tar", flipped(tar_of({"a": FAULT, "z": zip_of({"log": b"text"})}), 0)),
    "RAR": ("more.rar", b"Rar!\x1a\7\0"), "empty lz4": ("gpu.123.lz4", b""),
    "link to a node": ("node3", Link("/no/such")),
    "cut after a core": ("more.bundle", tar_of({"a": HANG, "log": NOISE})[:-99999])})
def test_what_may_hide_cores_is_listed_and_is_no_suspect(tmp_path, name, data):
    folder = job(tmp_path, {name: data}, "node{}/core")
    assert [one[:2] for one in problems(folder)] == [(name, "unsearched")]
    assert not answer("triage", folder, status=3)["suspects"]


@cases("wrap", {"gzip": gzip.compress, "tar": lambda data: tar_of({"n1.jsonl": data}),
                "UTF-16": lambda data: data.decode().encode("utf-16"),
                "after a log": lambda data: b"srun: queued\n" + data})
def test_records_in_another_form_are_not_passed_over(tmp_path, wrap):
    records = text("triage", STAGED / "bad_address-bare.core", "--jsonl").encode()
    [(_, kind, reason)] = problems(job(tmp_path, {"n1": wrap(records), "metrics.jsonl": wrap(b'{"loss": 1}\n')}))
    assert kind == "unsearched" and "--merge" in reason


def test_what_we_may_not_read(tmp_path):
    folder = job(tmp_path, {"private/core": FAULT, "dump.bin": FAULT, "rank3.core": FAULT})
    for name in ("private", "dump.bin", "rank3.core"):
        (folder / name).chmod(0)
    as_a_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    assert [one[:2] for one in problems(folder, *as_a_user)] == [
        ("dump.bin", "unsearched"), ("private", "unsearched"), ("rank3.core", "lost")]
    (folder / "private").chmod(0o700)


@cases("name, data", {
    "empty log.gz": ("log.gz", b""), "gzip of nothing": ("rank3.log.gz", gzip.compress(b"")),
    "cut log.gz": ("log.gz", gzip.compress(NOISE)[:500]), "log.lz4": ("log.lz4", through("lz4")(b"text")),
    "cut checkpoint": ("rank3.pt", zip_of({"archive/data.pkl": b"x", "archive/data/0": NOISE})[:99999]),
    "encrypted zip": ("notes.zip", encrypted_zip_of({"notes.txt": b"text"})), "empty zip": ("none.zip", zip_of({})),
    "host core": ("core.77", HOST_PROGRAM), "dangling log": ("latest.log", Link("gone.log")),
    "Git LFS": ("model.bin", POINTER), "source": ("core.py", b""), "text like bzip2": ("a.txt", b"BZh, it said")})
def test_all_else_is_passed_over(tmp_path, name, data):
    report = answer("triage", job(tmp_path, {name: data, "more.tar": tar_of({name: data})}))
    assert (report["cores"], report["suspects"], report["unreadable"]) == (3, [], [])
