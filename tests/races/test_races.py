"""Each part that starts or shares threads, in a build with -fsanitize=thread. A race fails the process that has it."""
import os
import subprocess

import pytest

from support import model, snippets, stand_in
from support.command import ROOT, answer, library_flags, run, sanitizers
from support.snippets import Snippet

TSAN = "-fsanitize=thread"
WARPS = 2112  # enough for the section table, the census and watch to get threads


@pytest.fixture(autouse=True)
def reports(tmp_path_factory, monkeypatch):
    """They go to files, so that those of a process that then aborts are seen too."""
    assert TSAN in sanitizers() and len(os.sched_getaffinity(0)) > 1
    folder = tmp_path_factory.mktemp("reports")
    monkeypatch.setenv("TSAN_OPTIONS", f"log_path={folder}/report")
    yield folder
    assert not "".join(path.read_text() for path in folder.iterdir())


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    snippet = Snippet(snippets.LOAD)
    snippet.add_fault(lambda lane: 0)
    snippet.grid.grid_dim, snippet.device.sms = (WARPS // 8 + 1, 1, 1), WARPS // 64 + 1
    snippet.grid.blocks += [
        model.Block((n + 1, 0, 0), [model.Warp(n % 8 * 8 + w, [model.Lane(0, (32 * w, 0, 0), snippet.pc(w), calls=[
            snippet.pc(n % 5)], local=bytes(512))]) for w in range(8)], n // 8 + 1) for n in range(WARPS // 8)]
    return snippet.save(tmp_path_factory.mktemp("crowded"))


def test_a_race_is_reported(tmp_path, reports):
    (tmp_path / "race.c").write_text("""#include <pthread.h>\n#include <unistd.h>
        int shared; void *add(void *none) { for (int i = 0; i < 99; i++) shared++, usleep(99); return none; }
        int main(void) { pthread_t other; pthread_create(&other, 0, add, 0); add(0); pthread_join(other, 0); }""")
    subprocess.run([stand_in.compile_host(tmp_path / "race", tmp_path / "race.c", TSAN)])
    [report] = reports.iterdir()
    assert "data race" in report.read_text()
    report.unlink()


def test_packing_and_the_census(crowded, tmp_path):
    run("pack", crowded, "-o", tmp_path / "packed")
    for core in crowded, tmp_path / "packed":
        assert answer("inspect", core)["threads"] == WARPS + 32


def test_watch(crowded, tmp_path):
    run("pack", crowded, "-o", tmp_path / "packed")
    for core in crowded, tmp_path / "packed":
        assert answer("watch", core, "(char *)$R4", "--where", "blockIdx.x > 0")["threads"] == WARPS


def test_the_census_of_a_damaged_core(crowded, tmp_path):
    run("pack", crowded, "-o", tmp_path / "packed")
    data = bytearray((tmp_path / "packed").read_bytes())
    for at in len(data) // 8, len(data) // 3:
        data[at] ^= 1
    (tmp_path / "packed").write_bytes(data)
    assert answer("inspect", tmp_path / "packed", status=3)["warnings"]


def test_a_long_name_is_demangled_on_a_thread(tmp_path):
    snippet = Snippet(snippets.LOAD, name="_Z4long9000" + "x" * 9000)
    snippet.add_warp(0)
    assert answer("kernels", snippet.save(tmp_path))["kernels"][0]["kernel"] == "long"


def test_two_handles_of_the_library(tmp_path):
    program = stand_in.compile_host(tmp_path / "readers", stand_in.SOURCES / "two_readers.c", *library_flags())
    core = ROOT / "samples/staged/bad_address-debug.core"
    first, second = subprocess.check_output([program, core], text=True).splitlines()
    assert first == second == "cell_at"


def test_the_recorder(tmp_path):
    """Its hook of dlsym runs before the sanitizer has started, so that one file is built without."""
    sources = sorted((ROOT / "src/recorder").glob("*.c"))
    common = ["-O0", "-Wno-tsan", "-fPIC", "-fvisibility=hidden", f"-I{ROOT}/src", f"-I{ROOT}/format"]
    linker = stand_in.compile_host(tmp_path / "linker.o", "-c", *common, ROOT / "src/recorder/linker.c")
    recorder = stand_in.compile_host(tmp_path / "recorder.so", "-shared", TSAN, *common, linker,
                                     *(path for path in sources if path.name != "linker.c"), "-liberty", "-ldl")
    (tmp_path / "journals").mkdir()
    # libunwind cleans up after the sanitizer has let go of a thread, which crashes. Without it, libgcc unwinds.
    (tmp_path / "libunwind.so.8").touch()
    settings = stand_in.environment("none", LD_PRELOAD=str(recorder), LD_LIBRARY_PATH=str(tmp_path),
                                    CUDBG_CORE_JOURNALS=str(tmp_path / "journals"))
    subprocess.run([stand_in.program("trainer", TSAN), "threads"], env=settings, check=True)
    assert any(b"cuMemAlloc" in path.read_bytes() for path in (tmp_path / "journals").iterdir())
