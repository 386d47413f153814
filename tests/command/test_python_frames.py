"""Python frames in host stacks, held against the interpreter's own account of them."""
import re

import pytest

from support import pythons, stand_in
from support.command import answer, first_fault, run, text
from support.pythons import capture, compare_marks, python_frames

pytestmark = pytest.mark.parametrize("python", pythons.INTERPRETERS)

TRAINER = """
    import gpu
    class Model:
        def __init__(self):
            gpu.allocate()
        def forward(self):
            gpu.launch()  # a remark in the source
    def step(model):
        model.forward()
    model, password = Model(), "a value of " + "the program"
    gpu.free()
    step(model)
    gpu.wait()
"""


def flat(words):
    return " ".join(words.split())


def test_every_face_leads_with_the_users_line(tmp_path, python):
    script, settings = pythons.write_program(tmp_path, TRAINER)
    verdict = run("run", "-o", tmp_path / "cores", "--", python, script, status=134,
                  env=stand_in.environment(**settings)).stderr
    [core] = (tmp_path / "cores").iterdir()
    report = flat(text("inspect", core))
    for words in verdict, report:
        assert re.search(r"launched from train.py:6 in (Model.)?forward, called from train.py:8 < train.py:11", words)
    assert "made at train.py:4, and freed at train.py:10" in report
    assert "in cuCtxSynchronize, from train.py:12 in <module>" in report
    assert re.search(r"train.py:6 +cuLaunchKernel", text("history", core))
    assert "train.py:4" in text("maps", core)
    stacks = flat(text("history", "--full", core))
    assert re.search(r"launch gpu.py:\d+ #\d+ \S*forward train.py:6 <- your code", stacks)
    [launch] = first_fault(core)["launch"]["candidates"]
    assert [launch["site"][name] for name in ("language", "file", "line", "pc")] == ["python", str(script), 6, None]
    assert launch["frames"][0]["language"] == "native"
    assert [frame["line"] for frame in launch["frames"] if not frame["library"]] == [6, 8, 11]
    assert b"a remark in" not in core.read_bytes() and b"a value of" not in core.read_bytes()

    assert "host stacks" in text("shrink", core, "-o", tmp_path / "small")
    assert first_fault(tmp_path / "small")["launch"] == first_fault(core)["launch"]
    run("shrink", core, "--no-notes", "-o", tmp_path / "bare")
    assert not re.search(rb"train.py|forward", (tmp_path / "bare").read_bytes())


def test_every_kind_of_frame(tmp_path, python):
    marks = compare_marks(capture(tmp_path, """
        import asyncio, ctypes, gpu
        def inner():
            gpu.mark()
            try:
                yield
            finally:
                gpu.mark()
        def outer():
            yield from inner()
        list(outer())
        for end in lambda g: g.close(), lambda g: g.throw(StopAsyncIteration):
            running = outer()
            next(running)
            try:
                end(running)
            except StopAsyncIteration:
                gpu.mark()
        async def task():
            await asyncio.sleep(0)
            gpu.mark()
        asyncio.run(task())
        class Tensor:
            gpu.mark()
            def __init__(self):
                gpu.mark()
            def __del__(self):
                gpu.mark(ctypes.PyDLL(gpu.DRIVER))  # which holds the GIL
        def warm():
            tensor = Tensor()
        for _ in range(80):
            warm()
        sorted([gpu.mark() for _ in "a"],
               key=lambda _: gpu.mark())
        def descend(depth):
            return descend(depth - 1) if depth else gpu.mark()
        for depth in *range(34), 300:
            descend(depth)
        gpu.crash()
    """, python))
    assert len(marks) == 206 and len(marks[-1]) == 256


def test_lines_all_over_the_standard_library(tmp_path, python):
    marks = compare_marks(capture(tmp_path, """
        import gpu, sys
        seen = set()
        def trace(frame, event, argument):
            place = frame.f_code, frame.f_lineno
            if place not in seen and len(seen) < 4000:
                seen.add(place)
                len(seen) % 20 or gpu.mark()
            return trace
        sys.settrace(trace)
        import argparse, difflib, _pydecimal, tarfile
        argparse.ArgumentParser().format_help(), _pydecimal.Decimal(2).ln(), list(difflib.ndiff("abc", "bcd"))
        sys.settrace(None)
        gpu.crash()
    """, python))
    assert len(marks) > 100


def test_threads(tmp_path, python):
    marks = compare_marks(capture(tmp_path, """
        import gpu, threading
        meeting = threading.Barrier(4)
        def work(depth):
            if depth:
                return work(depth - 1)
            meeting.wait()
            for _ in range(50):
                gpu.mark()
        threads = [threading.Thread(target=work, args=[depth]) for depth in range(4)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        gpu.crash()
    """, python))
    assert len(marks) == 200 and len(set(map(len, marks))) == 4


def test_after_a_fork(tmp_path, python):
    assert len(compare_marks(capture(tmp_path, """
        import gpu, os
        def work():
            gpu.mark()
        for is_last in False, True:
            work()
            if not is_last and os.fork():
                os.wait()
                os._exit(134)
        gpu.crash()
    """, python))) == 1


def test_names_in_any_script(tmp_path, python):
    core = capture(tmp_path, """
        import gpu
        class Path(str):
            pass
        def größe():
            for name in "café.py", "模型.py", "🔥.py", Path("subclass.py"), "x" * 4000:
                code = compile("gpu.mark()", "", "exec")
                exec(code.replace(co_filename=name))
        größe()
        gpu.allocate()
        exec(compile("gpu.launch()", "caf\\udce9\\x1b[2J.py", "exec"))
        gpu.wait()
    """, python, name="обучение.py")
    assert len(compare_marks(core)) == 5
    assert b"caf\xe9\x1b[2J.py\0" in core.read_bytes()
    assert "обучение.py:10" in text("inspect", core) and "\x1b" not in text("inspect", core)


def test_code_that_is_freed_and_whose_memory_is_used_again(tmp_path, python):
    """The versions of a function differ in only one of name, file and lines."""
    marks = compare_marks(capture(tmp_path, """
        import gc, gpu
        addresses = []
        for name, file, gap in [(n, f, g) for n in "fg" for f in "ab" for g in range(3)] * 2:
            scope = {"gpu": gpu}
            exec(compile(f"def {name}():" + "\\n" * gap + "\\n gpu.mark()", file + ".py", "exec"), scope)
            scope[name]()
            addresses.append(id(scope[name].__code__))
            del scope
            gc.collect()
        assert len(set(addresses)) < len(addresses)
        litter = [bytes([255]) * size for size in range(600) for _ in range(20)]
        gpu.crash()
    """, python))
    assert len({tuple(frames[1]) for frames in marks}) == 12


def test_a_line_stays_one_site_as_python_warms_up(tmp_path, python):
    core = capture(tmp_path, """
        import gpu
        gpu.allocate()
        for _ in range(200):
            next(gpu.launch() for _ in "a")
        gpu.wait()
    """, python)
    assert [site["calls"] for site in first_fault(core)["launch"]["candidates"]] == [200]


def test_two_lines_are_two_sites(tmp_path, python):
    core = capture(tmp_path, "import gpu\ngpu.allocate()\ngpu.launch()\ngpu.launch()\ngpu.wait()", python)
    launch = first_fault(core)["launch"]
    assert launch["match"] == "ambiguous" and [site["site"]["line"] for site in launch["candidates"]] == [3, 4]


def test_the_users_native_code_between_python_frames(tmp_path, python):
    (tmp_path / "ops.c").write_text("void apply(void (*callback)(void)) {\n callback();\n}\n")
    ops = stand_in.compile_host(tmp_path / "ops.so", "-shared", "-fPIC", "-O0", tmp_path / "ops.c")
    core = capture(tmp_path, f"""
        import ctypes, gpu
        def callback():
            gpu.crash()
        def forward():
            ctypes.CDLL({str(ops)!r}).apply(ctypes.CFUNCTYPE(None)(callback))
        forward()
    """, python)
    [launch] = first_fault(core)["launch"]["candidates"]
    assert [(frame["function"], frame["line"]) for frame in launch["frames"] if not frame["library"]] == [
        ("callback", 3), ("apply", 2), ("forward", 5), ("<module>", 6)]


def test_a_thread_with_only_library_code(tmp_path, python):
    core = capture(tmp_path, """
        import gpu, threading
        exec("def generated(): crash()", vars(gpu))
        threading.Thread(target=gpu.generated).start()
    """, python)
    [launch] = first_fault(core)["launch"]["candidates"]
    assert launch["site"] is None and any(file.endswith("threading.py") for _, file, _ in python_frames(launch))
    assert "launched from library code, at gpu.py:" in text("inspect", core)


def test_whose_code_a_file_is(tmp_path, python):
    outermost_first = [
        ("/env/bin/serve", True), ("/env/lib/python3.12/site-packages/serve.py", True), ("<string>", True),
        ("/home/me/bin/train", False), ("/usr/lib/python3/dist-packages/torch/module.py", True),
        ("<ipython-input-3-ab>", False), ("<string>", False), ("/usr/lib64/python3.12/contextlib.py", True),
        ("/home/me/lib/python3-tools/model.py", False), ("<frozen runpy>", True),
        ("/tmp/torchinductor_me/ab/c.py", True), (f"/scratch/ab/c{'ab5' * 17}.py", True)]
    [launch] = first_fault(capture(tmp_path, f"""
        import gpu
        call = gpu.crash
        for file, _ in reversed({outermost_first}):
            call = eval(compile("lambda: call()", file, "eval"), {{"call": call}})
        call()
    """, python))["launch"]["candidates"]
    assert [(frame["file"], frame["library"]) for frame in reversed(launch["frames"])
            if frame["function"] == "<lambda>"] == outermost_first


def test_more_code_than_there_is_room_for(tmp_path, python):
    core = capture(tmp_path, """
        import gpu
        for i in range(1200):
            exec(compile("gpu.wait()", f"{i:4000}", "exec"))
        gpu.crash()
    """, python)
    report = answer("inspect", core)
    assert any("room for those was used up" in warning for warning in report["warnings"])
    assert report["faults"][0]["launch"]["candidates"][0]["frames"]


def test_daemon_threads_that_outlive_python(tmp_path, python):
    """They go on calling the driver while Python frees their states, and after."""
    (tmp_path / "spin.c").write_text("""#include <stdlib.h>\n#include <unistd.h>
        static _Atomic long rounds;
        static void linger(void) { for (long end = rounds + 3000; rounds < end;) usleep(100); }
        long count(void) { return rounds; }
        void spin(int (*call)(void)) { atexit(linger); for (;; rounds++) call(); }""")
    spin = stand_in.compile_host(tmp_path / "spin.so", "-shared", "-fPIC", tmp_path / "spin.c")
    script, settings = pythons.write_program(tmp_path, f"""
        import ctypes, gpu, threading, time
        library = ctypes.CDLL({str(spin)!r})
        for _ in range(3):
            threading.Thread(target=library.spin, args=[gpu.cuda.cuCtxSynchronize], daemon=True).start()
        while library.count() < 1000:
            time.sleep(0.01)
    """)
    run("run", "-o", tmp_path / "cores", "--", python, script,
        env=stand_in.environment("none", PYTHONMALLOC="malloc_debug", **settings))
