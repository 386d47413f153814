"""The Python package gives the command's answers, and misuse raises."""
import copy
import ctypes
import gc
import os
import re
import shutil
import subprocess
import sys
import threading

import numpy
import pytest

from support import python_package, stand_in
from support.command import FIXTURES, ROOT, STAGED, answer, for_loading_the_library, text, values
from support.snippets import ARGUMENTS, LOAD, Snippet

from .test_compilers import Array, given

sys.path.insert(0, str(python_package.folder()))
import cudbg_core  # noqa: E402

SAMPLE, START = STAGED / "bad_address-debug.core", ARGUMENTS[0]
pytestmark = pytest.mark.filterwarnings("error::cudbg_core.DamageWarning")


@pytest.fixture
def core():
    with cudbg_core.open(SAMPLE) as opened:
        yield opened


def python(*arguments, **how):
    how["env"] = {**how.get("env", os.environ), "PYTHONPATH": str(python_package.folder()),
                  "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **how)


def holding(folder, data):
    snippet = Snippet(LOAD)
    snippet.add_fault(lambda lane: 0)
    snippet.core.flags, snippet.core.memory = 0, {START: data}
    return snippet.save(folder)


@pytest.mark.parametrize("path", [SAMPLE, STAGED / "hang-bare.core", FIXTURES / "host-notes-1.core"],
                         ids=os.path.basename)
def test_the_report_is_the_commands(path):
    with cudbg_core.open(path, source_dirs=ROOT / "samples") as core:
        assert core.report == answer("inspect", path, "--source-dir", ROOT / "samples")


def test_threads_frames_and_variables(core):
    expected, focus = answer("bt", SAMPLE), core.focus
    assert (list(focus.block), list(focus.thread)) == (expected["thread"]["block"], expected["thread"]["thread"])
    assert (hex(focus.error_pc), focus.exception) == (expected["error_pc"], expected["exception"]["name"])
    assert [(f.function, f.line, f.inlined, {name: v.text or v.state for name, v in f.variables.items()})
            for f in focus.frames] == [(f["function"], f["line"], f["inlined"], values(f)) for f in expected["frames"]]
    assert len(list(core.threads)) == 96 and core.has_all_threads and not core.warnings
    assert core.threads[-1] == core.threads[90:][5] and core.threads[-1].thread == (31, 0, 0) and focus in core.threads


def test_a_shadowed_variable_is_not_the_one_that_is_given():
    with cudbg_core.open(FIXTURES / "planted.core") as core:
        assert core.focus.frames[3].variables["level"].text == "207"


def test_expressions(core):
    assert (core.evaluate("row + 1").text, core.evaluate("row").type) == ("123456790", "long")
    assert str(core.focus.frames[2].evaluate("value")) == "<optimized out>"
    assert core.threads[5].evaluate("threadIdx.x").text == "5"


@pytest.mark.parametrize("kind, name", [("float", "float32"), ("short", "int16"), ("unsigned long", "uint64")])
def test_memory_in_numpy(tmp_path, kind, name):
    expected = numpy.arange(12, dtype=name)
    with cudbg_core.open(holding(tmp_path, expected.tobytes())) as core:
        raw, array = core.read(START, expected.nbytes), core.array(f"*({kind} *){START:#x}@12")
    assert numpy.frombuffer(raw, name).tolist() == numpy.asarray(array).tolist() == expected.tolist()
    assert numpy.asarray(array).dtype == name and array.address == START


def test_an_array_of_a_type_that_is_named(tmp_path):
    with cudbg_core.open(holding(tmp_path, numpy.array([1.5, -2], "f2").tobytes())) as core:
        assert numpy.asarray(core.array(hex(START), "f16", 2)).tolist() == [1.5, -2]
        assert numpy.asarray(core.array(hex(START), "bf16", 2)).dtype == "V2"
        for count in (3, 1 << 36):
            with pytest.raises(cudbg_core.NotFoundError, match="element 2 of"):
                core.array(hex(START), "f16", count)


def test_a_compilers_array_keeps_its_shape(tmp_path):
    with cudbg_core.open(given(tmp_path, "numba", Array("float32", (2, 3), "F"))) as core:
        assert numpy.asarray(core.array("arg1")).tolist() == [[0, 1, 2], [3, 4, 5]]
    with cudbg_core.open(given(tmp_path, "numba", Array("complex64", (2, 3), "F"), element="9complex64")) as core:
        assert numpy.asarray(core.array("arg1"))[1, 1] == 4 + 4j


def test_a_long_read(tmp_path):
    data = numpy.arange(5 << 20, dtype="u4").tobytes()
    with cudbg_core.open(holding(tmp_path, data)) as core:
        assert core.read(START + 4, len(data) - 4) == data[4:]
        with pytest.raises(cudbg_core.NotFoundError):
            core.read(START, 1 << 60)


@pytest.mark.parametrize("misuse, error", [
    (lambda core: cudbg_core.open("/no/such/file"), cudbg_core.FileError),
    (lambda core: cudbg_core.open(ROOT / "NEWS"), cudbg_core.NotACoreError),
    (lambda core: cudbg_core.open(f"{SAMPLE}\0more"), cudbg_core.InvalidError),
    (lambda core: cudbg_core.open(SAMPLE, host_core=SAMPLE), cudbg_core.NotACoreError),
    (lambda core: core.evaluate("row +"), cudbg_core.InvalidError),
    (lambda core: core.evaluate("nothing"), cudbg_core.NotFoundError),
    (lambda core: core.read(8, 4), cudbg_core.NotFoundError),
    (lambda core: core.read(START + (1 << 64), 4), cudbg_core.InvalidError),
    (lambda core: core.read(START, -1), cudbg_core.InvalidError),
    (lambda core: core.focus.read(0, 4, "flash"), cudbg_core.InvalidError),
    (lambda core: core.array("ids", "f33"), cudbg_core.InvalidError),
    (lambda core: core.array("ids", count=-1), cudbg_core.InvalidError),
    (lambda core: core.threads[96], IndexError),
    (lambda core: core.threads[-97], IndexError),
    (lambda core: cudbg_core.triage([]), cudbg_core.InvalidError),
    (lambda core: cudbg_core.triage(STAGED, expect=-1), cudbg_core.InvalidError)])
def test_errors_are_exceptions(core, misuse, error):
    with pytest.raises(error):
        misuse(core)
    assert core.evaluate("column").text == "0"


def test_a_closed_core_raises(core):
    twin, threads, thread, frame, _ = copy.copy(core), core.threads, core.focus, core.focus.frames[0], core.report
    core.close()
    twin.close()
    for use in (lambda: core.report, lambda: twin.focus, lambda: core.warnings, lambda: core.read(START, 0),
                lambda: len(threads), lambda: threads[0], lambda: thread.frames, lambda: thread.read(START, 4),
                lambda: frame.variables, lambda: frame.evaluate("1"), lambda: frame.array("&row"), core.__enter__):
        with pytest.raises(cudbg_core.ClosedError):
            use()
    assert core.closed and frame.function == "cell_at"


def test_a_core_lasts_as_long_as_its_parts():
    before = len(os.listdir("/proc/self/fd"))
    frame = cudbg_core.open(SAMPLE).focus.frames[0]
    gc.collect()
    assert frame.variables["row"].text == "123456789"
    del frame
    gc.collect()
    assert len(os.listdir("/proc/self/fd")) <= before


def test_threads_share_a_core_until_one_closes_it(core):
    seen, enough = [], threading.Semaphore(0)

    def read(number):
        try:
            while True:
                seen.append(core.threads[number].evaluate("threadIdx.x").text == str(number))
                enough.release()
        except cudbg_core.ClosedError:
            seen.append("closed")
    readers = [threading.Thread(target=read, args=[number]) for number in range(4)]
    for reader in readers:
        reader.start()
    assert all(enough.acquire(timeout=300) for _ in range(2000))
    core.close()
    for reader in readers:
        reader.join()
    assert all(seen) and seen.count("closed") == 4


def test_damage_is_never_silent(tmp_path):
    (tmp_path / "cut.core").write_bytes(SAMPLE.read_bytes()[:-3000])
    with pytest.warns(cudbg_core.DamageWarning), cudbg_core.open(tmp_path / "cut.core") as core:
        assert core.warnings and not core.report["complete"]
    with pytest.warns(cudbg_core.DamageWarning):
        cudbg_core.triage(tmp_path)


def test_triage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [f"-rank{rank}.core" for rank in range(8)]
    for rank, name in enumerate(names):
        shutil.copy(STAGED / ("trap-bare.core" if rank == 5 else "hang-bare.core"), name)
    result = cudbg_core.triage(iter(names), expect=8)
    assert [bucket["count"] for bucket in result["buckets"]] == [7, 1] and result["suspects"][0]["member"]["rank"] == 5
    assert cudbg_core.triage(tmp_path) == answer("triage", tmp_path)
    assert set(cudbg_core.Triage.__annotations__) <= set(result)


def test_the_module_is_the_command():
    assert python("-m", "cudbg_core", "bt", SAMPLE).stdout == text("bt", SAMPLE)
    assert python("-m", "cudbg_core", "nonsense").returncode == 2


def test_python_leaves_no_trace_in_the_program_of_run(tmp_path):
    arguments = "run", "sh", "-c", "grep SigIgn /proc/self/status; echo $LC_CTYPE"
    how = {"cwd": tmp_path, "env": {"PATH": os.defpath}}
    assert python("-m", "cudbg_core", *arguments, **how).stdout == text(*arguments, **how)


def test_the_structs_are_the_headers(tmp_path):
    structs = {kind.__name__.lower(): kind for kind in cudbg_core._library.Sized.__subclasses__()}
    checks = [f"sizeof(struct cudbgcore_{name}) == {ctypes.sizeof(kind)}" for name, kind in structs.items()]
    checks += [f"offsetof(struct cudbgcore_{name}, {field}) == {getattr(kind, field).offset}"
               for name, kind in structs.items() for field, _ in kind._fields_]
    (tmp_path / "layout.c").write_text("#include <cudbg-core.h>\n" + "".join(f'_Static_assert({one}, "");\n'
                                                                             for one in checks))
    stand_in.compile_host(tmp_path / "layout.o", "-c", tmp_path / "layout.c", f"-I{ROOT}/include")


def test_the_examples_of_the_docs(tmp_path):
    shutil.copy(SAMPLE, tmp_path / "app.core")
    (tmp_path / "cores").symlink_to(STAGED)
    examples = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text())
    result = python("-c", "".join(examples), cwd=tmp_path, env=os.environ | for_loading_the_library())
    assert result.returncode == 0, result.stderr
    shown = re.findall(r"print\(.*\) +# (.*)", "".join(examples))
    assert shown and set(shown) <= set(result.stdout.splitlines())
