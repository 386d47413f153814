"""Programs from nvcc with NVIDIA's cudart, on the stand-in driver; and cuda-gdb on the cores that result.

cudart 13 goes no further than cuInit on a driver that is not NVIDIA's. cudart 10.2, in the folder that CUDART10
names, runs to the end.
"""
import os
import re
import subprocess
from pathlib import Path

import pytest

from support import stand_in
from support.command import PROGRAM, ROOT, answer, first_fault, run, text
from support.stand_in import capture, environment
from support.toolkit import cuda_gdb, output_of

SOURCE = ROOT / "samples/buffers.cu"


def at(comment):
    return f"buffers.cu:{stand_in.line_of(comment, SOURCE)}"


@pytest.fixture(scope="module")
def old_runtime(tmp_path_factory):
    """It looks up each of the driver's functions by name, so the stand-in must export them all."""
    folder, library = tmp_path_factory.mktemp("cudart10"), Path(os.environ["CUDART10"]) / "libcudart.so"
    wanted = set(re.findall(rb"(?<=\0)cu[A-Z]\w+(?=\0)", library.read_bytes()))
    defined = set(output_of("nm", "-Dj", stand_in.driver()).split())
    twins = {name: re.sub("_pt(sz|ds)$", "", name) for name in set(map(bytes.decode, wanted)) - defined}
    stand_in.build_driver(folder, *(f"-Wl,--defsym={name}={twin if twin in defined else 'stand_in_nothing'}"
                                    for name, twin in twins.items()))
    return folder, library


def build(old_runtime, name, *flags):
    folder, library = old_runtime
    output_of(os.environ["NVCC12"], "-arch=sm_90", "-g", *flags, "-cudart", "none", "-o", folder / name, SOURCE,
              library, f"-Xlinker=--disable-new-dtags,-rpath={folder}:{library.parent}")
    return folder / name


@pytest.mark.parametrize("flags", [("-O0",), ("-O3",), ("-O3", "--default-stream=per-thread")], ids=str)
def test_the_users_lines_through_cudart(old_runtime, tmp_path, flags):
    core = capture(tmp_path, command=[build(old_runtime, "buffers", *flags)], offset=40)
    assert first_fault(core)["access"]["findings"][0]["text"] == (
        f"40 bytes into a 4 MiB cudaMalloc made at {at('made')}, and freed at {at('freed')} by cudaFree")
    assert sorted(r["kind"] for r in answer("maps", core)["ranges"]) == ["device", "device", "managed", "pinned"]
    launch = next(call for call in answer("history", core)["calls"] if call["kind"] == "launch")
    assert (launch["kernel"], launch["block_dim"]) == ("consume", [256, 1, 1])
    assert f"{Path(launch['site']['file']).name}:{launch['site']['line']}" == at("launched")


@pytest.mark.parametrize("linking", ["static", "shared"])
def test_todays_cudart_finds_the_driver_through_the_hooks(tmp_path, linking):
    program = tmp_path / "buffers"
    output_of("nvcc", "-arch=sm_90", "-g", "-cudart", linking, "-o", program, SOURCE)
    libraries = Path(re.search(r'-L(\S+?)"\s*$', subprocess.run(
        ["nvcc", "--dryrun", SOURCE], capture_output=True, text=True).stderr.split("LIBRARIES=")[1].splitlines()[0])[1])
    settings = environment(LD_LIBRARY_PATH=f"{stand_in.driver().parent}:{libraries}")
    alone = subprocess.run(program, env=settings, capture_output=True, text=True)
    # The program cannot get as far as a kernel, so the shell supplies its core, which stays open until it ends.
    core = f'exec 9>"$CUDBG_CORE_JOURNALS/cuda-$(uname -n)-$$-1.core"; cat {stand_in.template("fault")} >&9'
    result = run("run", "-o", tmp_path / "cores", "sh", "-c", f"{core}; exec {program}", env=settings,
                 status=alone.returncode)
    assert result.stderr.startswith(alone.stderr) and alone.stderr
    [call] = answer("history", *(tmp_path / "cores").iterdir())["calls"]
    assert (call["function"], call["runtime_function"], call["site"]["line"]) == (
        "cuInit", "cudaMalloc", stand_in.line_of("made", SOURCE))


def test_cuda_gdb_reads_the_same_after_our_notes(tmp_path):
    plain = tmp_path / "plain.core"
    plain.write_bytes((ROOT / "samples/staged/bad_address-debug.core").read_bytes())
    core = capture(tmp_path, "kinds", "train", STAND_IN_CORE=str(plain))
    commands = ["bt full", "info cuda threads", "info registers"]
    ours, theirs = (cuda_gdb(path, commands).replace(str(path), "") for path in (core, plain))
    assert ours == theirs and "123456789" in ours and "cuMemAlloc" in text("maps", core)


def test_a_disk_that_is_really_full(tmp_path):
    script = (f"mount -t tmpfs -o size=100k none {tmp_path} && {PROGRAM} run -o {tmp_path} {stand_in.program()} train; "
              f"{PROGRAM} inspect {tmp_path}/*.core")
    fill = ('cd "$CUDBG_CORE_JOURNALS"; fallocate -n -l "$(wc -c <"$STAND_IN_CORE")" *.core; '
            "! cat /dev/zero >../filler 2>/dev/null")
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path], capture_output=True).returncode:
        pytest.skip("this machine allows no private mounts")
    result = subprocess.run(["unshare", "-rm", "sh", "-c", script], env=environment(STAND_IN_HALFWAY=fill),
                            capture_output=True, text=True)
    assert "No space left" in result.stderr and "Warp illegal address" in result.stdout, result
