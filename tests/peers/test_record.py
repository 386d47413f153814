"""A rehearsal of samples/record.sh: its kit, on a machine with a bare PATH and the stand-in driver.

The stand-in runs no kernel. So `nvcc` and `python3` there are scripts that start its trainer, with a staged core
for it to write. The real samples are only compiled.
"""
import gzip
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile

import pytest

from support import engine, manual, stand_in, toolkit
from support.command import PROGRAM, ROOT, STAGED, answer
from support.snippets import Snippet
from support.toolkit import output_of

from .test_capture import build, old_runtime  # noqa: F401

MIB = 1 << 20
TOOLS = ("bash sh cat cp cut dd dirname env find grep gzip head ldd mkdir mkfifo mktemp mv od paste realpath rm seq "
         "sleep sort tar tee timeout uname wc").split()
SCRIPTS = {
    "nvidia-smi": "echo Stand-in H100",
    "nvcc": """[ "$1" != --version ] || exit 0
        while [ "$1" != -o ]; do shift; done
        printf '#!/bin/sh\\nexec kernel %s "$@"\\n' "${3%.cu}" >"$2" && /bin/chmod +x "$2" """,
    "python3": f"""case "$*" in
        *fields.py*) exec {sys.executable} "$@" ;;
        *distributed*) eval "set -- \\${{$#}}"; RANK=0 python3 torch "$1" & RANK=1 python3 torch "$1"; wait ;;
        *torch*) exec kernel assert "$2" ;;
        *) exec kernel triton ;;
        esac""",
    "kernel": f"""core={STAGED}/$1-lineinfo.core
        [ -f $core ] || core=$STAND_IN_CORE
        case "$1 $2" in *hang* | *spin) export STAND_IN_KERNEL=hang; core={STAGED}/hang-debug.core ;; esac
        eval "${{MISHAP:-}}"
        STAND_IN_CORE=$core exec "$TRAINER" train"""}


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    """The kit is made elsewhere and moved here."""
    folder, home = tmp_path_factory.mktemp("machine"), tmp_path_factory.mktemp("home")
    (home / "samples").symlink_to(ROOT / "samples")
    made = manual.run_in(home, manual.example("samples/record.sh kit").command, {**os.environ, "CUDBG_CORE": PROGRAM})
    assert made.returncode == 0, made.stderr
    shutil.move(home / "build-kit", folder)
    (folder / "bin").mkdir()
    for name in TOOLS:
        (folder / "bin" / name).symlink_to(shutil.which(name))
    for name, script in SCRIPTS.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / "bin" / name).chmod(0o755)
    return folder


def start(machine, folder, *stages, **more):
    (folder / "build-kit").symlink_to(machine / "build-kit")
    driver = engine.environment(folder, "")["LD_LIBRARY_PATH"]
    settings = {"PATH": machine / "bin", "LD_LIBRARY_PATH": driver, "TRAINER": stand_in.program(),
                "STAND_IN_KERNEL": "fault", "STAND_IN_CORE": STAGED / "bad_address-debug.core",
                "RECORD_WORK": ".", **more}
    return subprocess.Popen([*manual.example("build-kit/record.sh").command.split(), *stages], cwd=folder,
                            env=settings, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def brought_back(folder):
    files = sorted((folder / "recording").iterdir())
    sizes = [file.stat().st_size for file in files]
    assert len(files) <= 8 and max(sizes) <= 16 * MIB and sum(sizes) <= 64 * MIB
    (folder / "joined").write_bytes(b"".join(file.read_bytes() for file in files if "cores.tar" in file.name))
    with tarfile.open(folder / "joined") as archive:
        return {member.name[:-3]: gzip.decompress(archive.extractfile(member).read()) for member in archive}


def visit(machine, folder, *stages, status=0, **more):
    process = start(machine, folder, *stages, **more)
    summary = process.communicate()[0]
    assert process.returncode == status and summary == (folder / "recording/summary.txt").read_text(), summary
    assert not list(folder.glob("cudbg-core-record.*"))
    return summary, brought_back(folder)


def test_the_kit_fits_beside_the_project(machine):
    assert sum(file.stat().st_size for file in (machine / "build-kit").iterdir()) < 32 * MIB


def test_the_whole_visit(machine, tmp_path):
    summary, files = visit(machine, tmp_path, RECORD_SECONDS="3000")
    trials = re.findall(r"(?m)^(\S+): ok", summary)
    assert f"\n{len(trials)} passed, 0 failed" in summary and all(f"{name}.log" in files for name in trials)
    assert trials.index("triton_fault") < trials.index("abort-trigger") < trials.index("api-assert") < 30
    assert {"torch_index-0.core", "triton_fault-0.core", "torchrun-hang-1.core", "api-assert-driver.core", *(
        f"{sample.stem}-{build}-{kind}.core" for sample in (ROOT / "samples").glob("*.cu") if sample.stem != "buffers"
        for build in ("debug", "lineinfo", "bare") for kind in ("light", "full"))} <= set(files)
    for finding in ("sees the fault", "trigger 2, of 1 bytes: a core", "program lives on", "fields, of which"):
        assert finding in summary
    libraries = dict(re.findall(r"(\S+) => (\S+)", files["machine.log"].decode()))
    assert {name for name, path in libraries.items() if "/command/" not in path} == {"libc.so.6", "libm.so.6"}
    assert "already" in subprocess.run(["build-kit/record.sh"], cwd=tmp_path, capture_output=True, text=True).stderr


def test_failures_are_counted_and_the_visit_goes_on(machine, tmp_path):
    summary, files = visit(machine, tmp_path, "first", "frameworks", status=1,
                           MISHAP=f'case $1 in buffers) exit ;; assert) core={STAGED}/trap-bare.core ;; esac')
    assert re.findall(r"(\S+): FAILED", summary) == ["run-light", "run-full", "torch_index"]
    assert "4 passed, 3 failed" in summary and "expected assert, and got trap" in summary
    assert "torch_index-0.core" in files


def test_a_swallowed_fault_is_found(machine, tmp_path):
    summary, _ = visit(machine, tmp_path, "abort", STAND_IN_SWALLOW="1")
    assert summary.count("SWALLOWED") == 3


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)
def test_a_visit_that_is_cut_short_keeps_what_it_has(machine, tmp_path, how):
    os.mkfifo(tmp_path / "stuck")
    process = start(machine, tmp_path, MISHAP=f"[ $1 != triton ] || {{ echo last words; exec cat {tmp_path}/stuck; }}")
    with open(tmp_path / "stuck", "w"):
        process.send_signal(how)
        assert process.wait() != 0
    files = brought_back(tmp_path)
    assert {"run-full-0.core", "torch_index-0.core"} <= set(files)
    assert how == signal.SIGKILL or b"last words" in files["triton_fault.log"]


def test_the_clock_ends_the_visit_and_says_what_is_left(machine, tmp_path):
    """However long the build took, the shell's clock has four seconds left when the first stage begins."""
    (tmp_path / "clock").write_text("""unset BASH_ENV; set -T
        trap '[ "${FUNCNAME-}" != stage_frameworks ] || SECONDS=$((SECONDS > 2996 ? SECONDS : 2996))' DEBUG""")
    summary, _ = visit(machine, tmp_path, "frameworks", "jobs", status=1, RECORD_SECONDS="3000",
                       BASH_ENV=tmp_path / "clock", MISHAP="exec sleep 999")
    assert "torch_index: FAILED: out of time" in summary
    assert "run again with: frameworks jobs\n" in summary and "run-ranks" not in summary


def test_large_cores_come_back_whole_or_else_shrunk(machine, tmp_path):
    """The stand-in writes at most 16 MiB, so these are put in its place."""
    for name, size in (("assert", 20), ("triton", 30)):
        snippet = Snippet()
        snippet.add_fault(lambda lane: 0)
        snippet.core.memory = {0x7E0000000000: os.urandom(size * MIB)}
        snippet.save(tmp_path).rename(tmp_path / name)
    mishap = f'exec 9>"$CUDBG_CORE_JOURNALS/cuda-$(uname -n)-$$-1.core"; cat {tmp_path}/$1 >&9; exit 134'
    summary, files = visit(machine, tmp_path, "frameworks", status=1, MISHAP=mishap)
    assert len(files["torch_index-0.core"]) > 20 * MIB and "was saved shrunk" in summary
    output_of(ROOT / "samples/record.sh", *manual.example("samples/record.sh unpack").command.split()[1:], cwd=tmp_path)
    for name in ("torch_index-0", "triton_fault-0.shrunk"):
        assert answer("inspect", tmp_path / f"recording/{name}.core")["verdict"] == "fault"
        assert "Warp Illegal Address" in (tmp_path / f"recording/{name}.txt").read_text()


def test_every_library_that_is_loaded_late_is_the_kits(machine, tmp_path):
    _, files = visit(machine, tmp_path, "first", LD_DEBUG="libs", LD_DEBUG_OUTPUT=tmp_path / "loaded")
    loaded = {path for log in tmp_path.glob("loaded.*")
              for path in re.findall(r"calling init: (\S+/lib(?:dw|unwind|elf)\.so\S*)", log.read_text())}
    assert len(loaded) == 3 and all("/command/" in path for path in loaded)
    assert b"trainer.c:" in files["run-light.log"]


def test_the_command_may_be_named_by_a_relative_path(machine, tmp_path):
    visit(machine, tmp_path, "first", CUDBG_CORE=os.path.relpath(PROGRAM, tmp_path))


@pytest.mark.parametrize("sample, wanted", [("tma_fault", {"UTMALDG", "SYNCS"}), ("mbarrier_hang", {"UBLKCP", "SYNCS"}),
                                            ("named_barrier_hang", {"BAR"})])
def test_the_samples_that_need_a_gpu_compile(sample, wanted):
    for flag in ("-G", "-lineinfo"):
        instructions, _ = toolkit.disassemble(toolkit.compile_cubin(ROOT / f"samples/{sample}.cu", 90, flag))
        assert wanted <= {instruction.name.split(".")[0] for instruction in instructions}


def test_the_kernel_is_loaded_before_its_buffer_is_freed(old_runtime, tmp_path):  # noqa: F811
    (tmp_path / "spy.c").write_text('#include <stdio.h>\nint cudaFuncGetAttributes(void) { return !puts("load"); }\n'
                                    'int cudaFree(void) { return !puts("free"); }\n')
    spy = stand_in.compile_host(tmp_path / "spy.so", "-shared", "-fPIC", tmp_path / "spy.c")
    assert output_of(build(old_runtime, "buffers"), env={"LD_PRELOAD": spy}).split() == ["load", "free", "launched"]
