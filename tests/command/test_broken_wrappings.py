"""Wrappings that are cut or damaged: what came out is used, and the loss is told."""
import bz2
import gzip
import lzma
import random
import struct
import subprocess
import zlib

import pytest

from support.archives import encrypted_zip_of, flipped, seven_zip_of, tar_of, through, zip_of
from support.command import PROGRAM, STAGED, answer, run, text
from support.raw import RawCore
from support.snippets import Snippet

CORE = STAGED / "bad_address-bare.core"
PLAIN = CORE.read_bytes()
COMPRESSORS = {"gzip": gzip.compress, "xz": lzma.compress, "bzip2": bz2.compress, "zstd": through("zstd"),
               "lz4": through("lz4")}


def saved(folder, data):
    (folder / "input").write_bytes(data)
    return folder / "input"


def piped(data, *arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], input=data, capture_output=True)


@pytest.mark.parametrize("way", ["alone", "in a tar", "as the chosen entry"])
@pytest.mark.parametrize("compressor", COMPRESSORS)
def test_wrong_bytes_never_come_with_status_0(tmp_path, compressor, way):
    chance = random.Random(1)
    content = PLAIN if way == "alone" else tar_of({"a.core": PLAIN, "log": bytes(1 << 20)})
    data = COMPRESSORS[compressor](content)
    for at in chance.sample(range(len(data)), 25):
        result = piped(flipped(data, at), "unpack", "-", "-o", "-", *["--entry", "a.core"] * ("chosen" in way))
        assert result.returncode in (1, 3) or (result.returncode, result.stdout) == (0, PLAIN), at


def test_a_wrong_checksum_of_gzip(tmp_path):
    result = answer("inspect", saved(tmp_path, flipped(gzip.compress(PLAIN), -6)), status=3)
    assert result["faults"] == answer("inspect", CORE)["faults"] and "checksum is wrong" in result["warnings"][0]
    report = answer("triage", saved(tmp_path, flipped(gzip.compress(tar_of({"a": PLAIN})), -6)), status=3)
    assert "checksum is wrong" in report["unreadable"][0]["reason"]


@pytest.mark.parametrize("content", [PLAIN, tar_of({"a": PLAIN})], ids=["alone", "in a tar"])
def test_pack_does_not_vouch_for_damaged_bytes(tmp_path, content):
    result = answer("pack", saved(tmp_path, flipped(gzip.compress(content), -6)), "-o", tmp_path / "out", status=3)
    assert result["size"] == (tmp_path / "out").stat().st_size
    assert answer("inspect", tmp_path / "out", status=3)["faults"] == answer("inspect", CORE)["faults"]


def with_wrong_crc(archive):
    crc = struct.pack("<I", zlib.crc32(PLAIN))
    return archive.replace(crc, flipped(crc, 0))


@pytest.mark.parametrize("data", [
    with_wrong_crc(zip_of({"a.core": PLAIN})), gzip.compress(PLAIN)[:-1], gzip.compress(PLAIN)[:-8],
    through(PROGRAM, "pack", "-", "-o", "-")(PLAIN)[:-1], gzip.compress(tar_of({"a.core": PLAIN}))[:-1]],
    ids=["zip's CRC", "gzip's last byte", "gzip's trailer", "the index's last byte", "tar.gz's last byte"])
def test_a_late_error_drops_nothing(tmp_path, data):
    for result in piped(data, "unpack", "-", "-o", "-"), piped(b"", "unpack", saved(tmp_path, data), "-o", "-"):
        # Some releases of libarchive do not mind an index that is cut.
        assert result.stdout == PLAIN and (result.returncode == 3 or data.endswith(b"cdgpckd"))


def test_a_damaged_header_costs_a_tar_one_member(tmp_path):
    archive = tar_of({"a.log": b"text", "b.log": b"text" * 300 + bytes(2000), "c.core": PLAIN})
    result = answer("inspect", saved(tmp_path, flipped(archive, archive.index(b"b.log"))), status=3)
    assert result["verdict"] == "fault" and "the archive is cut or damaged" in result["warnings"][0]


def test_a_broken_file_beside_the_core_is_no_damage_to_it(tmp_path):
    archive = tar_of({"log.gz": gzip.compress(b"text" * 99)[:20], "model.pt": zip_of({"data": PLAIN[9:]})[:900],
                      "a.core": PLAIN})
    assert text("inspect", saved(tmp_path, archive)) == text("inspect", CORE)


def test_a_sparse_member(tmp_path):
    with open(tmp_path / "a.core", "wb") as core:
        core.write(PLAIN)
        core.seek(1 << 20)
        core.write(b"late")
        core.truncate(3 << 20)
    archive = through("tar", "-C", tmp_path, "-Scf", "-", "a.core")(b"")
    assert len(archive) < 1 << 20
    assert piped(archive, "unpack", "-", "-o", "-").stdout == (tmp_path / "a.core").read_bytes()


@pytest.mark.parametrize("data, words", [
    (through("zstd", "--long=31")(PLAIN), "zstd -d --long=31"),
    (through("zstd", "--long=31")(tar_of({"a.core": PLAIN})), "zstd -d --long=31"),
    (encrypted_zip_of({"a.core": PLAIN}), "a.core: it is encrypted"),
    (zip_of({"a.core": PLAIN}).replace(b"\x14\0\0\0\x08\0", b"\x14\0\0\0\x09\0"), "we cannot unpack it")],
    ids=["zstd", "tar.zst", "encrypted", "deflate64"])
def test_a_sound_file_that_we_cannot_unpack_is_not_called_damaged(tmp_path, data, words):
    message = run("inspect", saved(tmp_path, data), status=1).stderr
    assert words in message and "damaged" not in message


def test_a_cut_7z(tmp_path):
    assert "cut or damaged" in run("inspect", saved(tmp_path, seven_zip_of({"a": PLAIN})[:-9]), status=1).stderr


def test_each_layer_may_reach_the_limit(tmp_path):
    run("inspect", saved(tmp_path, gzip.compress(tar_of({"a": PLAIN + bytes(6 << 20)}))), "--max-unpacked", "8M")


@pytest.mark.parametrize("command", ["pack", "unpack"])
@pytest.mark.parametrize("whole", [PLAIN, RawCore(Snippet().core).to_bytes(table_first=True, extended=True)],
                         ids=["table last", "table first"])
def test_a_cut_core_to_standard_output(tmp_path, command, whole):
    for size in (100, len(whole) // 2, len(whole) - 9, len(whole)):
        for result in piped(whole[:size], command, "-", "-o", "-"), piped(
                b"", command, saved(tmp_path, whole[:size]), "-o", "-"):
            assert (result.returncode, b"is cut" in result.stderr) == ((3, True) if size < len(whole) else (0, False))
            assert (through("lz4", "-d") if command == "pack" else bytes)(result.stdout) == whole[:size]
