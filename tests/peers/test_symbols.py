"""--symbols and symbolize on what nvcc 12 and 13 build, against the cubins that cuobjdump takes out of it."""
import os
import shutil

import pytest

from support import manual, model
from support.command import ROOT, answer, run
from support.cubin import Cubin
from support.raw import RawCore
from support.toolkit import output_of

NO_TOOLS = {"env": {"PATH": ""}}
INTERNAL = """namespace {
struct Twice { __device__ float operator()(float x) const { return 2 * x; } };
__device__ __noinline__ float next(const float *cell) { return *cell + 1; }
template <typename Function> __global__ void apply(float *cells, Function function)
{
    cells[threadIdx.x] = function(next(cells));
}
struct Start { Start() { apply<<<1, 1>>>(nullptr, Twice()); } } start;
}
"""
SHARED = ["-shared", "-Xcompiler=-fPIC", "-cudart=none"]
SQUEEZED = "-Xfatbin=-compress-all"


def nvcc(version, folder, *arguments):
    output_of(os.environ["NVCC12"] if version == 12 else "nvcc", *arguments, cwd=folder)


def extracted(path):
    folder = path.with_name(path.name + "-cubins")
    folder.mkdir()
    output_of("cuobjdump", "-xelf", "all", path, cwd=folder)
    return [(cubin, image) for cubin in folder.iterdir() if (image := Cubin(cubin.read_bytes())).functions]


@pytest.mark.parametrize("version, flags, mark", [
    (12, ["-fatbin", SQUEEZED], 0x20), (12, ["-c"], 0), (13, [], 0), (13, [*SHARED, SQUEEZED], 0x80),
    (13, ["-fatbin", SQUEEZED, "--compress-mode=speed"], 0x20), (13, [*SHARED, "-rdc=true"], 0)], ids=str)
def test_every_instruction_against_cuobjdump(tmp_path, figures, version, flags, mark):
    built = tmp_path / "built"
    nvcc(version, ROOT / "samples", "-lineinfo", "-gencode=arch=compute_80,code=sm_80",
         "-gencode=arch=compute_120,code=[sm_120,compute_120]", *flags, "-o", built, "bad_address.cu")
    data, cubins = built.read_bytes(), extracted(built)
    assert not mark or data[data.index(b"\x50\xed\x55\xba\1\0") + 57] & 0xA0 == mark
    assert sorted(image.sm for _, image in cubins) == [80, 120]
    for cubin, image in cubins:
        places = [f"{function.name}+{at}" for function in image.functions for at in range(0, function.size, 16)]
        ours = answer("symbolize", built, "--arch", image.sm, *places, **NO_TOOLS)
        assert ours == answer("symbolize", cubin, *places) and ours["results"][0]["frames"][0]["line"]
        figures["Places in fatbins, as in cuobjdump's cubins"][f"nvcc {version}"] += len(places)


@pytest.mark.parametrize("version, flags", [(12, ["-fatbin"]), (13, ["-fatbin"]), (13, [*SHARED, "-rdc=true"])],
                         ids=str)
def test_a_rebuild_in_another_folder(tmp_path, version, flags):
    for folder, more in (("shipped", []), ("rebuilt", ["-lineinfo"])):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "k.cu").write_text(INTERNAL)
        nvcc(version, tmp_path / folder, "-arch=sm_90", *flags, *more, "-o", "k", "k.cu")
    [(_, shipped)], [(_, rebuilt)] = (extracted(tmp_path / folder / "k") for folder in ("shipped", "rebuilt"))
    assert not {f.name for f in shipped.functions} & {f.name for f in rebuilt.functions}
    image = shipped.loaded()
    kernel, = (f for f in image.functions if f.is_kernel)
    callee, = (f for f in image.functions if not f.is_kernel)
    block = model.Block((0, 0, 0), [model.warp_at(callee.value, 0)])
    core = RawCore(model.Core([model.Device([model.Grid(image, kernel.value, [block])])])).save(tmp_path / "core")
    places = [hex(kernel.value), hex(callee.value + 16)]
    results = answer("symbolize", core, *places, "--symbols", tmp_path / "rebuilt/k", **NO_TOOLS)["results"]
    assert [result["frames"][0]["line"] for result in results] == [4, 3]
    assert "no line table" in run("bt", core, "--symbols", tmp_path / "shipped/k", status=1).stderr


def test_the_example_in_the_manual(tmp_path):
    shutil.copy(ROOT / "samples/bad_address.cu", tmp_path)
    nvcc(13, tmp_path, "-arch=sm_90", "-lineinfo", f"-I{ROOT}/samples", *SHARED, "-o", "libapp.so", "bad_address.cu")
    result = manual.run_in(tmp_path, manual.example("cudbg-core symbolize libapp.so").command, os.environ)
    assert "bad_address.cu:" in result.stdout, result.stderr
