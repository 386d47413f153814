"""run with NVIDIA's own libcuda and libcudadebugger, as far as they go without a GPU."""
import json
import os
import re
import shlex
import subprocess
import sys

import pytest

from support.command import BUILD, ROOT, run

LIGHT, MEDIUM, SKIP_ABORT = 0b101111, 0b11, 0b10000
# Prints what the driver has made of its variables.
PROBE = """import ctypes, json, time
cuda = ctypes.CDLL("libcuda.so.1")
def attribute(number, size):
    value = ctypes.create_string_buffer(size)
    assert cuda.cuCoredumpGetAttributeGlobal(number, value, ctypes.byref(ctypes.c_size_t(size))) == 0
    return value.value.decode() if size > 4 else int.from_bytes(value.raw, "little")
result = cuda.cuInit(0)
first_name = attribute(5, 1024)
time.sleep(1.1)
print(json.dumps(dict(result=result, on_fault=attribute(1, 1), aborts=attribute(2, 1), on_trigger=attribute(4, 1),
                      flags=attribute(7, 4), names=[first_name, attribute(5, 1024)])))"""


def probe(folder, release, *options, status=0, **settings):
    result = run("run", "-o", folder, *options, sys.executable, "-c", PROBE, status=status,
                 env={**os.environ, "LD_LIBRARY_PATH": os.environ[f"CUDA_COMPAT_{release}"], **settings})
    return json.loads(result.stdout or "null"), result.stderr


@pytest.mark.parametrize("release", [575, 590])
@pytest.mark.parametrize("options, settings, flags", [
    ([], {}, LIGHT), (["--full"], {"CUDA_ENABLE_LIGHTWEIGHT_COREDUMP": "1"}, 0),
    ([], {"CUDA_ENABLE_CPU_COREDUMP_ON_EXCEPTION": "0"}, LIGHT | SKIP_ABORT), (["--timeout", "1h"], {}, MEDIUM)],
    ids=["light", "full", "no abort", "medium"])
def test_the_driver_reads_our_settings_as_we_mean_them(tmp_path, release, options, settings, flags):
    seen, stderr = probe(tmp_path, release, *options, **settings)
    assert (seen["on_fault"], seen["on_trigger"], seen["flags"]) == (1, 1, flags)
    assert seen["aborts"] == (not flags & SKIP_ABORT) and not stderr and not os.listdir(tmp_path)
    # The name, with its time, is settled long before any dump.
    assert seen["names"][0] == seen["names"][1] and re.search(r"/cuda-.+-\d+-\d+\.core$", seen["names"][0])


def test_the_collector_refuses_a_driver_that_is_too_old(tmp_path):
    seen, stderr = probe(tmp_path, 575, "--collector", "api", status=125)
    assert not seen and "Debugger API is 12.9" in stderr


def test_the_collector_starts_nvidias_engine_and_lets_the_program_go_on(tmp_path):
    seen, stderr = probe(tmp_path, 590, "--collector", "api")
    assert "initialize gave CUDBG_ERROR_NO_DEVICE_AVAILABLE" in stderr and len(stderr.splitlines()) == 1
    assert seen["result"] == probe(tmp_path, 590)[0]["result"] and not seen["on_fault"] and not os.listdir(tmp_path)


def test_the_collector_compiles_with_the_renaming_of_cuda_13_4(tmp_path):
    """The build's header, changed as the manual of 13.4 describes its own."""
    flags = shlex.split(re.search(r"^COLLECTOR_FLAGS = (.*)", (BUILD / "Makefile").read_text(), re.M)[1])
    header = open(f"{flags[-1]}/cudadebugger.h").read().replace("parentGridId", "reserved0")
    (tmp_path / "cudadebugger.h").write_text(re.sub(r"(define CUDBG_API_VERSION_MINOR\s+)\d+", r"\g<1>4", header))
    subprocess.run(["cc", "-fsyntax-only", "-D_GNU_SOURCE", '-DPACKAGE_VERSION=""', f"-I{tmp_path}", *flags,
                    *(f"-I{ROOT / folder}" for folder in ("src", "format", "include")),
                    *(ROOT / "src/collector").glob("*.c"), *(ROOT / "src/collector_process").glob("*.c")], check=True)
