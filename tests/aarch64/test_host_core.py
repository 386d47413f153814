"""Host cores that qemu writes of an aarch64 process, read by the aarch64 command and by this machine's."""
import json
import os
import struct
import subprocess

import pytest

from support import host_programs, stand_in
from support.command import PROGRAM, run
from support.stand_in import line_of, program

PT_NOTE, NT_FILE, EM_AARCH64 = 4, 0x46494C45, 183


def add_file_note(path, maps):
    """qemu leaves out the list of mapped files, so it is made from /proc, as the kernel's is."""
    rows = [row for row in map(str.split, maps.splitlines()) if row[-1].startswith("/") and "qemu" not in row[-1]]
    body = struct.pack("<QQ", len(rows), 1)
    body += b"".join(struct.pack("<QQQ", *(int(word, 16) for word in (*row[0].split("-"), row[2]))) for row in rows)
    body += b"".join(row[-1].encode() + b"\0" for row in rows)
    note = struct.pack("<III8s", 5, len(body), NT_FILE, b"CORE") + body + bytes(-len(body) % 8 + 4)
    core = bytearray(path.read_bytes())
    (machine,), (table,), (count,) = (struct.unpack_from(f, core, at) for f, at in (("<H", 18), ("<Q", 32), ("<H", 56)))
    assert machine == EM_AARCH64
    headers = core[table:table + 56 * count] + struct.pack("<IIQQQQQQ", PT_NOTE, 0, len(core), 0, 0, len(note), 0, 4)
    struct.pack_into("<Q", core, 32, len(core) + len(note))
    struct.pack_into("<H", core, 56, count + 1)
    path.write_bytes(core + note + headers)


def capture_both(folder, *command):
    run("run", "-o", "cores", "sh", "-c", 'ulimit -c unlimited; exec "$@"', "sh", *command, status=134, cwd=folder,
        env=stand_in.environment(STAND_IN_HALFWAY="cp /proc/$PPID/maps ."))
    [core], [host] = folder.glob("cores/*"), folder.glob("qemu_*.core")
    add_file_note(host, (folder / "maps").read_text())
    return core, host


@pytest.fixture(params=[PROGRAM, os.environ.get("CUDBG_CORE_NATIVE")], ids=["aarch64", "native"])
def ask(request):
    return lambda command, core, host, *more: json.loads(
        subprocess.check_output([request.param, command, core, *more, "--host-core", host, "--json"]))


@pytest.mark.parametrize("flags", [(), ("-mbranch-protection=none",), ("-O2", "-fomit-frame-pointer"),
                                   ("-fuse-ld=lld",)], ids=str)
def test_host_threads(tmp_path, ask, flags):
    threads = ask("inspect", *capture_both(tmp_path, program("trainer", *flags), "loader", "train"))["host_threads"]
    lines = [[(f["function"], f["line"]) for f in thread["frames"] if (f["file"] or "").endswith("trainer.c")]
             for thread in threads]
    assert sorted(lines) == [[], [("load_data", line_of("loader"))], [("main", line_of("wait"))]]
    assert threads[0]["frames"][-1]["function"] == "_start"


def test_a_thread_in_a_signal_handler(tmp_path, ask):
    pair = capture_both(tmp_path, host_programs.with_signal_handler(tmp_path), "train")
    host_programs.assert_unwound_through_handler(ask("inspect", *pair)["host_threads"])


def test_pinned_memory(tmp_path, ask):
    pair = capture_both(tmp_path, program(), "kinds", "train")
    [start] = [int(one["address"], 16) for one in ask("maps", *pair)["ranges"] if one["kind"] == "pinned"]
    assert bytes.fromhex(ask("maps", *pair, hex(start + 16))["results"][0]["bytes"]).startswith(b"pinned\0")
