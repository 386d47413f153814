"""pytest --cudbg-core DIR, with tests that fault on the stand-in driver."""
import os
import signal
import subprocess
import sys

import pytest

from support import python_package, stand_in
from support.command import answer

TESTS = """import subprocess, sys, time, gpu, pytest
def test_before(): pass
@pytest.mark.parametrize("size", ["a b"])
def test_bad(size): gpu.launch(); gpu.wait()
def test_other_bad(): gpu.launch(); gpu.wait()
def test_after(): pass
def test_launching(): gpu.launch()
def test_waiting(): gpu.wait()
def test_parent(): subprocess.run([sys.executable, "-c", "import gpu; gpu.launch(); gpu.wait()"])
def test_failing(): assert False
def test_endless(): print("begun", flush=True); time.sleep(600)
"""


def start(folder, *arguments, **environment):
    (folder / "gpu.py").write_text(python_package.gpu_module(stand_in.driver()))
    (folder / "test_model.py").write_text(TESTS)
    return subprocess.Popen(
        [sys.executable, "-m", "pytest", "-p", "cudbg_core.pytest_plugin", *arguments], cwd=folder, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True,
        env=stand_in.environment(PYTHONPATH=str(python_package.folder()), **environment))


def run_tests(folder, *arguments, **environment):
    """The status, the output, and the lines about each core."""
    process = start(folder, *arguments, **environment)
    output = process.communicate(timeout=300)[0]
    cores = []
    for line in output.partition(" GPU core dumps ")[2].splitlines()[1:]:
        cores += [[]] * (not line.startswith(" "))
        cores[-1].append(line.strip())
    return process.returncode, output, cores


def test_the_test_and_the_verdict_are_named(tmp_path):
    status, _, [lines] = run_tests(tmp_path, "--cudbg-core", "cores")
    [core] = (tmp_path / "cores").iterdir()
    report = answer("inspect", core)
    assert lines == ["test_model.py::test_bad[a b]", f"fault: {report['summary']}", f"cores/{core.name}"]
    assert status == 134 and report["process"]["recorded"]
    status, output, cores = run_tests(tmp_path, "--cudbg-core", "cores", "-k", "before or failing")
    assert (status, cores) == (1, []) and "1 failed, 1 passed" in output


def test_under_xdist(tmp_path):
    status, output, cores = run_tests(tmp_path, "--cudbg-core=cores", "-n2", "-k", "bad or before or after or parent")
    assert sorted(lines[0] for lines in cores) == ["test_model.py::test_bad[a b]", "test_model.py::test_other_bad",
                                                   "test_model.py::test_parent, in a process that it started"]
    assert status == 1 and "2 failed, 3 passed" in output and all(len(lines) == 3 for lines in cores)


def test_a_kernel_from_an_earlier_test(tmp_path):
    [lines] = run_tests(tmp_path, "--cudbg-core=cores", "-k", "launching or waiting")[2]
    assert lines[0].endswith("::test_waiting") and lines[2].endswith("launched in test_model.py::test_launching")


def test_a_child_under_a_scheduler(tmp_path):
    [lines] = run_tests(tmp_path, "--cudbg-core=cores", "-k", "parent or failing", SLURM_JOB_ID="7")[2]
    assert lines[0] == "test_model.py::test_parent, in a process that it started"


def test_a_fault_before_any_test(tmp_path):
    (tmp_path / "conftest.py").write_text("import gpu; gpu.launch(); gpu.wait()")
    assert run_tests(tmp_path, "--cudbg-core=cores")[2][0][0] == "the collection of tests"


def test_a_project_keeps_its_settings_and_options(tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (tmp_path / "cores").mkdir()
    (project / "pytest.ini").write_text("[pytest]\npython_functions = test_before\n")
    (project / "conftest.py").write_text("print('imported', file=open('imports', 'a'))\n"
                                         "def pytest_addoption(parser): parser.addoption('--size')\n")
    status, output, _ = run_tests(project, "--cudbg-core", tmp_path / "cores", "--size=3")
    assert status == 0 and "1 passed" in output and (project / "imports").read_text() == "imported\n"


def test_without_the_option_nothing_is_armed(tmp_path):
    assert run_tests(tmp_path, "-k", "bad")[::2] == (0, []) and not list(tmp_path.rglob("*.core"))


@pytest.mark.parametrize("send, number, expected", [(os.killpg, signal.SIGINT, 2), (os.kill, signal.SIGTERM, 143)])
def test_signals_end_the_tests(tmp_path, send, number, expected):
    process = start(tmp_path, "-s", "-k", "endless", PYTEST_ADDOPTS="--cudbg-core=cores")
    assert any("begun" in line for line in process.stdout)
    send(process.pid, number)
    process.communicate(timeout=300)
    assert process.returncode == expected
