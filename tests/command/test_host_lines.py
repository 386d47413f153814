"""Host frames of programs as they are really built."""
import subprocess

import pytest

from support import stand_in
from support.command import answer, run
from support.stand_in import capture, program

HEADER = """#include "driver.h"
namespace pool {
static void take(device_pointer *address) {
    cuMemAlloc_v2(address, 384);
}
}
"""
SOURCE = """#include "pool.h"
static inline __attribute__((always_inline)) void fill(device_pointer *address) {
    pool::take(address);
}
int main() {
    device_pointer address = cuInit(0);
    auto prepare = [&]() __attribute__((noinline)) { fill(&address); };
    prepare();
    void *parameters[] = {&address, &address};
    cuLaunchKernel(1, 1, 1, 1, 256, 1, 1, 0, 0, parameters, nullptr);
    return cuCtxSynchronize();
}
"""
LINES = [("pool.h", 4), ("app.cc", 3), ("app.cc", 7), ("app.cc", 8)]


def build(folder, *flags, compiler="c++", more=""):
    (folder / "pool.h").write_text(HEADER)
    (folder / "app.cc").write_text(SOURCE + more)
    stand_in.driver()
    return stand_in.compile_host(folder / "app", folder / "app.cc", f"-I{stand_in.SOURCES}", *flags, *stand_in.LINK,
                                 compiler=compiler)


def allocated_at(core):
    frames = answer("maps", core)["ranges"][0]["made"]["frames"]
    return [(f["file"].rsplit("/")[-1], f["line"]) for f in frames if f["file"] and not f["library"]]


@pytest.mark.parametrize("flags", ["-O0", "-O1", "-O1 -gdwarf-4", "-O0 -gz=zlib", "-O0 -no-pie", "-O0 -fuse-ld=lld"])
def test_a_function_from_a_header(tmp_path, flags):
    assert allocated_at(capture(tmp_path, command=[build(tmp_path, *flags.split())])) == LINES


def test_without_a_table_of_units_as_from_clang(tmp_path):
    subprocess.run(["objcopy", "-R", ".debug_aranges", build(tmp_path)], check=True)
    assert allocated_at(capture(tmp_path, command=[tmp_path / "app"])) == LINES


def test_discarded_code_gives_no_wrong_line(tmp_path):
    unused = "void unused() {\n" + 2000 * "    cuInit(0);\n" + "}\n"
    app = build(tmp_path, "-O0", "-ffunction-sections", "-Wl,--gc-sections", more=unused)
    assert set(allocated_at(capture(tmp_path, command=[app]))) <= set(LINES)


def test_debug_sections_that_cannot_be_read_are_named(tmp_path):
    """No release of elfutils knows compression number 99."""
    app = build(tmp_path, "-gz=zlib")
    table = subprocess.check_output(["readelf", "-SW", app], text=True).split(".debug_info")[1].split()
    with app.open("r+b") as file:
        file.seek(int(table[2], 16))
        file.write(bytes([99]))
    core = capture(tmp_path, command=[app])
    assert "host frames in app have no lines: its compressed debug sections" in run("inspect", core).stderr


def without(folder, *libraries):
    for name in libraries:
        (folder / name).write_text("not a library")
    return ["env", f"LD_LIBRARY_PATH={folder}", program(), "train"]


def test_stacks_without_libunwind(tmp_path):
    core = capture(tmp_path, command=without(tmp_path, "libunwind.so.8"))
    assert allocated_at(core)[0] == ("trainer.c", stand_in.line_of("model"))


def test_without_any_unwinder_the_report_says_why(tmp_path):
    core = capture(tmp_path, command=without(tmp_path, "libunwind.so.8", "libgcc_s.so.1"))
    assert "libunwind.so.8" in str(answer("inspect", core)["warnings"])


def test_without_libdw_the_report_says_why(tmp_path):
    (tmp_path / "libdw.so.1").write_text("not a library")
    core = capture(tmp_path, "train", LD_LIBRARY_PATH=str(tmp_path))
    assert "host frames in trainer have no lines" in run("inspect", core).stderr
