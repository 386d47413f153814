"""Cores that come compressed, in archives and through pipes; and packed ones."""
import bz2
import gzip
import lzma
import os
import random
import resource
import signal
import struct
import subprocess
import time

import pytest

from support import stand_in
from support.archives import seven_zip_of, tar_of, through, zip_of
from support.command import FIXTURES, PROGRAM, STAGED, answer, run, text
from support.snippets import LOAD, Snippet
from support.terminal import Terminal

CORE, OTHER = STAGED / "bad_address-debug.core", STAGED / "hang-bare.core"
PLAIN = CORE.read_bytes()


def beside_litter(archive):
    return lambda data: archive({"log.txt": b"it crashed\n", "__MACOSX/._a.core": b"\0\5\26\7", "empty": b"",
                                 "a.out": PROGRAM.read_bytes()[:3000], "dir/ärger 1.core": data})


pack = through(PROGRAM, "pack", "-", "-o", "-")
WRAPPINGS = {
    "plain": bytes, "gzip": gzip.compress, "xz": lzma.compress, "bzip2": bz2.compress, "zstd": through("zstd"),
    "lz4": through("lz4"), "packed": pack, "tar": beside_litter(tar_of), "zip": beside_litter(zip_of),
    "7z": beside_litter(seven_zip_of), "padded gzip": lambda data: gzip.compress(data) + bytes(700) + b"\r\n",
    "two tars": lambda data: tar_of({"log": b"text"}) + tar_of({"core": data}),
    "zstd after a skippable frame": lambda data: struct.pack("<3I", 0x184D2A50, 4, 0) + through("zstd")(data),
    "two gzip members": lambda data: gzip.compress(data[:999]) + gzip.compress(data[999:]),
    "packed in tar.gz in zip": lambda data: zip_of({"a.tgz": gzip.compress(tar_of({"./c": pack(data)}))})}


@pytest.mark.parametrize("way", ["file", "redirect", "pipe", "fifo"])
@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_any_wrapping_gives_the_same_report(tmp_path, wrapping, way):
    file, scratch = tmp_path / "misnamed.txt", tmp_path / "scratch"
    file.write_bytes(WRAPPINGS[wrapping](PLAIN))
    scratch.mkdir()
    script = dict(file='"$0" inspect "$1"', redirect='"$0" inspect - <"$1"', pipe='cat "$1" | "$0" inspect -',
                  fifo='mkfifo "$1.fifo"; (sleep 0.05; cat "$1" >"$1.fifo") & "$0" inspect "$1.fifo"')[way]
    result = subprocess.run(["sh", "-c", script, PROGRAM, file], capture_output=True, text=True,
                            env={**os.environ, "TMPDIR": str(scratch)})
    expected = run("inspect", CORE)
    assert (result.returncode, result.stderr, result.stdout) == (0, expected.stderr, expected.stdout)
    assert not list(scratch.iterdir())


def test_several_cores_in_an_archive(tmp_path):
    archive = tmp_path / "job.zip"
    archive.write_bytes(zip_of({"n1/rank0.core": PLAIN, "n2/rank1.core.gz": gzip.compress(OTHER.read_bytes()),
                                "n3/rank0.core": PLAIN}))
    assert "3 cores; choose one with --entry" in run("bt", archive, status=1).stderr
    for name in ("n2/rank1.core.gz", "./n2/rank1.core.gz", "rank1.core.gz"):
        assert text("inspect", archive, "--entry", name) == text("inspect", OTHER)
    for name in ("rank0.core", "k1.core.gz"):
        assert "n1/rank0.core, n2/rank1.core.gz, n3/" in run("bt", archive, "--entry", name, status=1).stderr
    assert not run("unpack", archive, "-o", tmp_path / "out", status=1).stdout and os.listdir(tmp_path) == ["job.zip"]
    archive.write_bytes(zip_of({"log": b"text"}))
    assert "holds no such core" in run("bt", archive, status=1).stderr


def test_a_compressed_cubin(tmp_path):
    (tmp_path / "c.gz").write_bytes(gzip.compress((FIXTURES / "bad_address-lineinfo.cubin").read_bytes()))
    assert "bad_address.cu" in text("symbolize", tmp_path / "c.gz", "lookup+0x10")
    assert "bad_address.cu" in text("bt", STAGED / "bad_address-bare.core", "--symbols", tmp_path / "c.gz")


def test_the_temporary_file_is_private_and_nameless(tmp_path):
    with subprocess.Popen([PROGRAM, "inspect", "-"], stdin=subprocess.PIPE,
                          env={**os.environ, "TMPDIR": str(tmp_path)}) as reader:
        reader.stdin.write(PLAIN + bytes(1 << 20))
        links = [f"/proc/{reader.pid}/fd/{name}" for name in os.listdir(f"/proc/{reader.pid}/fd")]
        [link] = [link for link in links if os.readlink(link).startswith(str(tmp_path))]
        assert os.stat(link).st_mode & 0o777 == 0o600 and not list(tmp_path.iterdir())
        reader.kill()
    (tmp_path / "c").write_bytes(gzip.compress(PLAIN))
    assert "TMPDIR" in run("inspect", tmp_path / "c", status=1, env={**os.environ, "TMPDIR": "/no/such"}).stderr


def test_limits_on_unpacking(tmp_path):
    file = tmp_path / "bomb"
    far_table = PLAIN[:40] + struct.pack("<Q", 1 << 50) + PLAIN[48:]
    deep = PLAIN
    for _ in range(10):
        deep = tar_of({"inner": deep})
    for content, options, words in (
            (gzip.compress(far_table), [], "more than 2.0 TiB"), (deep, [], "wrapped more than 8 times"),
            (gzip.compress(PLAIN + bytes(9 << 20)), ["--max-unpacked", "8M"], "--max-unpacked raises"),
            (zip_of({"junk": bytes(9 << 20), "core": PLAIN}), ["--max-unpacked", "8M"], "--max-unpacked raises")):
        file.write_bytes(content)
        assert words in run("inspect", file, *options, status=1).stderr


def large_core(folder, chance=random.Random(1)):
    """Several blocks long: one of noise, and some of zeros."""
    snippet = Snippet(LOAD)
    snippet.add_fault(lambda lane: 0)
    snippet.core.flags, snippet.core.memory = 0, {
        0x7F3000000000: chance.randbytes(900000), 0x7F3100000000: bytes(900000)}
    return snippet.save(folder)


def test_lz4_restores_a_packed_core(tmp_path):
    core, packed = large_core(tmp_path), tmp_path / "packed"
    result = answer("pack", core, "-o", packed)
    assert (result["size"], result["plain_size"]) == (packed.stat().st_size, core.stat().st_size)
    assert through("lz4", "-d")(packed.read_bytes()) == core.read_bytes() and packed.stat().st_mode & 0o777 == 0o600
    assert packed.read_bytes() == pack(gzip.compress(core.read_bytes())) == pack(packed.read_bytes())
    assert text("inspect", packed, env={**os.environ, "TMPDIR": "/no/such"}) == text("inspect", core)
    run("unpack", packed, "-o", tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == core.read_bytes()


def test_version_1_of_the_packed_file_opens_in_place():
    assert answer("inspect", FIXTURES / "packed-1.core.lz4", env={**os.environ, "TMPDIR": "/no/such"}) == answer(
        "inspect", FIXTURES / "written-by-0.1.core")


def test_a_damaged_block_costs_only_those_who_read_it(tmp_path):
    core, packed = large_core(tmp_path), tmp_path / "packed"
    data = bytearray(pack(core.read_bytes()))
    data[400000] ^= 1
    packed.write_bytes(data)
    assert text("inspect", packed) == text("inspect", core)
    result = answer("maps", packed, hex(0x7F3000000000 + 400000), status=3)
    assert result["results"][0]["bytes"] is None and "a block of the packed file" in result["warnings"][0]
    assert "cut" in run("unpack", packed, "-o", tmp_path / "out", status=3).stderr


@pytest.mark.parametrize("harm", [lambda data: data[:-5], lambda data: data[:-40] + b"\1" + data[-39:]])
def test_a_packed_core_without_its_index(tmp_path, harm):
    (tmp_path / "packed").write_bytes(harm(pack(PLAIN)))
    assert answer("inspect", tmp_path / "packed", status=(0, 3))["faults"] == answer("inspect", CORE)["faults"]


def test_packing_a_stream_that_was_cut(tmp_path):
    result = subprocess.run([PROGRAM, "pack", "-", "-o", tmp_path / "out"], input=PLAIN[:70000], capture_output=True)
    assert result.returncode == 3 and b"the core is cut" in result.stderr
    assert through("lz4", "-d")((tmp_path / "out").read_bytes()) == PLAIN[:70000]


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))


@pytest.mark.parametrize("command", ["pack", "unpack", "shrink"])
def test_outputs_lose_nothing(tmp_path, command):
    core, target = large_core(tmp_path), tmp_path / "target"
    original = core.read_bytes()
    (tmp_path / "link").symlink_to(core)
    for name in (core, tmp_path / "link"):
        assert "is the input" in run(command, core, "-o", name, "--force", status=1).stderr
    target.write_text("precious")
    assert "--force" in run(command, core, "-o", target, status=1).stderr
    assert "File too large" in run(command, core, "-o", target, "--force", status=1, preexec_fn=small_disk).stderr
    run(command, PROGRAM, "-o", target, "--force", status=1)
    assert target.read_text() == "precious" and core.read_bytes() == original and len(os.listdir(tmp_path)) == 3
    run(command, core, "-o", target, "--force")
    assert answer("inspect", target)["verdict"] == "fault"


def test_progress_and_an_interruption_on_a_terminal(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    terminal = Terminal("pack", tmp_path / "fifo", "-o", tmp_path / "out")
    with open(tmp_path / "fifo", "wb", buffering=0) as fifo:
        fifo.write(PLAIN)
        for _ in range(3):
            fifo.write(bytes(2 << 20))
            time.sleep(0.4)
        terminal.expect("packing: ")
        terminal.type("\3")
        assert terminal.status() == -signal.SIGINT and os.listdir(tmp_path) == ["fifo"]


def test_run_packs_after_adding_our_notes(tmp_path):
    core = stand_in.capture(tmp_path, "train", options=["--pack"])
    assert core.name.endswith(".core.lz4") and core.read_bytes().endswith(b"cdgpckd1")
    assert answer("inspect", core)["faults"][0]["launch"]["match"] == "unique"


def test_pack_as_the_command_of_the_driver(tmp_path):
    subprocess.run([stand_in.program(), "train"], capture_output=True, env=stand_in.environment(
        CUDA_ENABLE_COREDUMP_ON_EXCEPTION="1", CUDA_COREDUMP_FILE=f"| {PROGRAM} pack - -o {tmp_path}/core.$PPID.lz4"))
    assert answer("inspect", *tmp_path.iterdir())["verdict"] == "fault"
