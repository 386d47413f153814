"""The recorder between a program and NVIDIA's own libcuda, which loads without a GPU and then refuses all work.

CUDA_COMPAT_575 and CUDA_COMPAT_590 name the folders of conda-forge's cuda-compat-impl.
"""
import os
import re
import subprocess
from pathlib import Path

import pytest

from support import stand_in
from support.command import BUILD, ROOT, answer, run
from support.toolkit import output_of

RECORDER = BUILD / "libcudbg-core-recorder.so"
# The driver aborts after a dump. Here there is none, so the shell supplies a core, open until the program ends.
SUPPLY_CORE = 'exec 9>"$CUDBG_CORE_JOURNALS/cuda-$(uname -n)-$$-1.core"; cat "$0" >&9; exec "$@"'


@pytest.fixture(params=["575", "590"])
def driver(request):
    return Path(os.environ[f"CUDA_COMPAT_{request.param}"]) / "libcuda.so.1"


def with_and_without(driver, folder, *command):
    """Gives the recorded calls. The driver's log of errors must be the same, apart from its times and threads."""
    def seen(result):
        return re.findall(r"\[CUDA\]\[E\] .*", result.stdout)

    settings = {**os.environ, "LD_LIBRARY_PATH": str(driver.parent), "CUDA_LOG_FILE": "stdout",
                "CUDA_VISIBLE_DEVICES": ""}
    alone = subprocess.run(command, env=settings, capture_output=True, text=True)
    recorded = run("run", "-o", folder / "cores", "sh", "-c", SUPPLY_CORE, stand_in.template("fault"), *command,
                   env=settings, status=alone.returncode)
    assert seen(recorded) == seen(alone) and "from cuInit" in alone.stdout
    return answer("history", *(folder / "cores").iterdir())["calls"]


def exports(library):
    return set(re.findall(r"(?m)^cu[A-Z]\w+", output_of("nm", "-Dj", "--defined-only", library)))


def test_every_name_that_the_recorder_uses_is_the_drivers(driver):
    source = "".join(path.read_text() for path in (ROOT / "src/recorder").glob("*.c"))
    later = {"cuFuncGetParamCount", "cuKernelGetParamCount"}
    if "575" in driver.resolve().name:
        later |= {"cuCtxSynchronize_v2", "cuMemcpyBatchAsync_v2", "cuMemcpyBatchAsync_v2_ptsz"}
    assert (exports(RECORDER) | set(re.findall(r'"(cu[A-Z]\w+)"', source))) - exports(driver) == later


def test_no_version_or_twin_of_a_hooked_name_is_missed(driver):
    def plain(name):
        return re.sub(r"(_v\d+)?(_pt..)?$", "", name)

    ours = exports(RECORDER)
    missed = {name for name in exports(driver) - ours if plain(name) in set(map(plain, ours))}
    # Those from before CUDA 4 and 6.5, which later headers replace by their second versions.
    assert all(f"{name}_v2" in ours for name in missed), missed


def test_a_linked_program(driver, tmp_path):
    script = "allocate:8 allocate-on:0:8 launch launch:2 per-thread free-on:2:1 wait:2".split()
    calls = with_and_without(driver, tmp_path, stand_in.program("script"), *script)
    assert [(call["function"], call["stream"]) for call in calls] == [
        ("cuInit", None), ("cuModuleLoadData", None), ("cuMemAlloc", None), ("cuMemAllocAsync", None),
        ("cuLaunchKernel", None), ("cuLaunchKernel", "0x2"), ("cuLaunchKernel", "0x2"), ("cuMemFreeAsync", "0x2"),
        ("cuStreamSynchronize", "0x2"), ("cuCtxSynchronize", None)]
    assert all(call["result"] and call["site"]["file"].endswith("script.c") for call in calls)


def test_a_program_on_the_cudart_of_that_release(driver, tmp_path):
    compiler = os.environ["NVCC12"] if "575" in driver.resolve().name else "nvcc"
    program = tmp_path / "buffers"
    output_of(compiler, "-arch=sm_90", "-g", "-o", program, ROOT / "samples/buffers.cu")
    first = with_and_without(driver, tmp_path, program)[0]
    assert (first["function"], Path(first["site"]["file"]).name) == ("cuInit", "buffers.cu")
