"""Which source files are quoted, and what is said about them. The core chooses the paths, and is not trusted."""
import ctypes
import os
import re
import select

import pytest

from support.command import ROOT, STAGED, answer, run

SOURCE = (ROOT / "samples/bad_address.cu").read_bytes()
LINE = "return table.cells[row * table.width + column];"
BUILT = 1700000000
COMMANDS = {"inspect": [], "bt": [], "disasm": [], "symbolize": ["lookup+0x0"], "report": ["-o", "page.html"],
            "shell": ["--no-init"]}


def uleb(value, length):
    return bytes(value >> 7 * i & 0x7F | 0x80 * (i < length - 1) for i in range(length))


class Desk:
    """A current folder with a core in it, beside a folder that is none of the core's business."""

    def __init__(self, folder):
        self.root, self.here = folder, folder / "here"
        self.here.mkdir()

    def core(self, folder, name="bad_address.cu", time=BUILT, size=len(SOURCE)):
        """Rewrites the line table in place, so `name` keeps its length."""
        data, old = (STAGED / "bad_address-lineinfo.core").read_bytes(), b"/tmp/cudbg-core/samples"
        data, count = re.subn(rb"bad_address\.cu\0\x01[\x80-\xff]{4}[\0-\x7f][\x80-\xff][\0-\x7f]",
                              lambda _: name.encode() + b"\0\1" + uleb(time, 5) + uleb(size, 2), data)
        assert count and len(name) == len("bad_address.cu")
        (self.here / "core").write_bytes(data.replace(old, folder.encode().ljust(len(old), b"/")))

    def file(self, path, content=SOURCE, time=BUILT):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content)
        os.utime(self.root / path, (time, time))

    def run(self, command, *options, **how):
        return run(command, self.here / "core", *COMMANDS[command], *options, **{"cwd": self.here, **how})

    def shown(self, command="inspect", *options):
        result = self.run(command, *options, input="list 1,40\n", status=(0, 1))
        page = (self.here / "page.html").read_text() if command == "report" else ""
        return result.stdout + result.stderr + page


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def secret(size=len(SOURCE)):
    return (b"hunter2\n" * size)[:size]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_without_a_source_suffix_is_never_quoted(desk, command):
    desk.core(".", name="secret_token_1")
    desk.file("here/secret_token_1", secret())
    assert "hunter2" not in desk.shown(command, "--source-dir", desk.here)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_file_elsewhere_is_quoted_only_if_it_was_the_one_compiled(desk, command):
    desk.core("../private")
    desk.file("private/bad_address.cu", secret(), time=BUILT + 1)
    assert "hunter2" not in desk.shown(command, "--source-dir", desk.here)
    desk.file("private/bad_address.cu", secret())
    (desk.here / "page.html").unlink(missing_ok=True)
    assert "hunter2" in desk.shown(command)


@pytest.mark.parametrize("time, size, file_time", [(0, 0, BUILT), (BUILT, 0, BUILT), (0, len(SOURCE), 0),
                                                   (BUILT, len(SOURCE) + 1, BUILT)])
def test_half_a_match_opens_nothing(desk, time, size, file_time):
    desk.core("../private", time=time, size=size)
    desk.file("private/bad_address.cu", secret(), time=file_time)
    assert "hunter2" not in desk.shown()


def test_a_folder_whose_name_only_begins_alike_is_outside(desk):
    desk.core("../here2", time=0)
    desk.file("here2/bad_address.cu", secret())
    assert "hunter2" not in desk.shown("inspect", "--source-dir", desk.here)


def test_starting_in_the_root_folder_does_not_open_the_machine(desk):
    desk.file("private/bad_address.cu", secret())
    private = os.open(desk.root / "private", os.O_RDONLY)
    desk.core(f"/proc/self/fd/{private}", time=0)
    assert "hunter2" in desk.run("bt", cwd=desk.root, pass_fds=[private]).stdout
    assert "hunter2" not in desk.run("bt", cwd="/", pass_fds=[private]).stdout
    os.close(private)


@pytest.mark.parametrize("link, target, time", [
    ("bad_address.cu", "private/settings.py", BUILT + 1), ("bad_address.cu", "private/token", BUILT),
    ("bad_address.cu", "here/.env", BUILT), ("folder", "private", BUILT + 1)])
def test_a_link_is_judged_by_where_it_leads(desk, link, target, time):
    desk.core("folder")
    desk.file(target if link != "folder" else target + "/bad_address.cu", secret(), time=time)
    (desk.here / link).symlink_to(desk.root / target)
    assert "hunter2" not in desk.shown("inspect", "--source-dir", desk.here)


def test_source_dir_may_be_a_link(desk):
    desk.core("/no/such/folder")
    desk.file("checkout/bad_address.cu", time=BUILT + 1)
    (desk.root / "link").symlink_to("checkout")
    assert LINE in desk.shown("inspect", "--source-dir", "../link/")


@pytest.mark.parametrize("place, content, mark", [
    ("bad_address.cu", SOURCE, ""), ("such/folder/bad_address.cu", SOURCE, ""),
    ("bad_address.cu", b"\xef\xbb\xbf" + SOURCE.replace(b"\n", b"\r\n"), "   (may have changed)")],
    ids=["plain", "nested", "windows"])
def test_source_dir(desk, place, content, mark):
    desk.core("/no/such/folder")
    desk.file(f"checkout/{place}", content)
    assert LINE not in desk.shown("inspect")
    assert f"12 | {LINE}{mark}\n" in desk.shown("inspect", "--source-dir", desk.root / "checkout")
    assert "is not a folder" in desk.run("bt", "--source-dir", desk.root / "missing").stderr


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("recorded, content, time, mark", [
    ({}, SOURCE, BUILT, None), ({}, SOURCE.replace(b"+ column", b"- column"), BUILT + 60, "may have changed"),
    ({"size": 0, "time": 0}, SOURCE, BUILT, "may have changed"),
    ({}, SOURCE + b"// new\n", BUILT, "changed since the build")], ids=["same", "edited", "no size", "longer"])
def test_what_cannot_be_confirmed_is_marked(desk, command, recorded, content, time, mark):
    desk.core(".", **recorded)
    desk.file("here/bad_address.cu", content, time)
    shown = desk.shown(command)
    marks = set(re.findall("may have changed|changed since the build", shown))
    assert marks == ({mark} if mark else set()) and re.search(r"\d \| \S|table.cells", shown)


def test_the_mark_fits_the_page(desk):
    desk.core(".")
    desk.file("here/bad_address.cu", (b"x" * 300 + b"\n") * 40)
    lines = [line for line in desk.shown("inspect").splitlines() if "xxx" in line]
    assert lines and all(len(line) <= 110 and line.endswith("the build)") for line in lines)


def test_the_file_that_was_compiled_wins(desk):
    desk.core("../built")
    desk.file("built/bad_address.cu")
    desk.file("here/bad_address.cu", secret(), time=BUILT + 1)
    assert f"{LINE}\n" in desk.shown("inspect", "--source-dir", desk.here)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missing_source_is_said_once(desk, command):
    desk.core("/no/such/folder")
    result = desk.run(command, input="bt\nbt\nup\n")
    assert result.stderr.count("--source-dir") == 1 and "bad_address.cu" in result.stderr


def test_list_says_it_once_each_time(desk):
    desk.core("/no/such/folder")
    assert desk.run("shell", input="list\nlist\n", status=(0, 1)).stderr.count("--source-dir") == 2


def test_an_answer_that_quotes_nothing_misses_nothing(desk):
    desk.core("/no/such/folder")
    assert answer("inspect", desk.here / "core")["warnings"] == []


def test_the_warning_does_not_tell_whether_a_file_exists(desk):
    desk.core("../private")
    absent = desk.shown()
    desk.file("private/bad_address.cu", secret(), time=BUILT + 1)
    assert desk.shown() == absent


def test_only_regular_files_are_opened_as_sources(desk):
    """Merely opening a device or a FIFO acts on it."""
    desk.core(".")
    os.mkfifo(desk.here / "bad_address.cu")
    libc, in_open = ctypes.CDLL(None), 0x20
    with open(libc.inotify_init(), "rb") as openings:
        assert libc.inotify_add_watch(openings.fileno(), bytes(desk.here / "bad_address.cu"), in_open) > 0
        assert "bad_address.cu:12" in desk.shown()
        assert select.select([openings], [], [], 0)[0] == []
