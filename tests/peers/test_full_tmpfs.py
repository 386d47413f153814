"""A small tmpfs as TMPDIR, in a mount namespace of its own."""
import gzip
import json
import os
import subprocess

from support.command import PROGRAM
from support.snippets import LOAD, Snippet

START = 0x7F3000000000


def statistics_of(folder, memory):
    snippet = Snippet(LOAD)
    snippet.add_fault(lambda lane: 0)
    snippet.core.flags, snippet.core.memory = 0, {START: memory}
    return subprocess.run(
        ["unshare", "-Urm", "sh", "-c", 'mount -t tmpfs -o size=1M none "$TMPDIR" && exec "$@"', "sh", PROGRAM,
         "mem", "-", hex(START), "-n", str(len(memory)), "--stats", "--json"], capture_output=True,
        input=gzip.compress(snippet.save(folder).read_bytes()), env={**os.environ, "TMPDIR": str(folder)})


def test_zeros_need_no_room(tmp_path):
    result = statistics_of(tmp_path, bytes(8 << 20))
    assert result.returncode == 0 and json.loads(result.stdout)["zeros"] == 8 << 20


def test_no_room_is_an_error(tmp_path):
    result = statistics_of(tmp_path, b"\1" * (2 << 20))
    assert result.returncode == 1 and b"TMPDIR" in result.stderr and b"No space left" in result.stderr
