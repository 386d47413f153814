"""Signatures of code that nvcc builds here, loaded at other addresses and built in other ways."""
import pytest

from support import model, toolkit
from support.command import answer
from support.raw import RawCore

SOURCE = """__device__ int total;
__device__ __noinline__ void add(int value) { total += value; }
namespace { template <typename T> __global__ void gather(const T *from) { add(from[threadIdx.x]); } }
void launch() { gather<ELEMENT><<<1, 1>>>(nullptr); }
"""


def signature(folder, *flags, arch=90, element="int", name="a.cu", **where):
    (folder / name).write_text(SOURCE.replace("ELEMENT", element))
    cubin = toolkit.compile_cubin(folder / name, arch, *flags)
    image = toolkit.load(cubin, **where)
    entry = next(f.value for f in image.functions if f.is_kernel)
    load = next(i for i in toolkit.disassemble(cubin)[0] if "gather" in i.section
                and i.name.split(".")[0] in ("LD", "LDG"))
    warp = model.warp_at(entry + load.offset + 16, exception=14)
    warp.error_pc = entry + load.offset
    core = model.Core([model.Device([model.Grid(image, entry, [model.Block((0, 0, 0), [warp])])])])
    return answer("inspect", RawCore(core).save(folder / "core"))["signature"]


@pytest.mark.parametrize("flags", [(), ("-G",), ("-rdc=true",)], ids=str)
@pytest.mark.parametrize("arch", [80, 90, 120])
def test_the_load_address_does_not_matter(tmp_path, flags, arch):
    assert signature(tmp_path, *flags, arch=arch) == signature(tmp_path, *flags, arch=arch, base=0x7A1234500000)


def test_loose_survives_a_rebuild(tmp_path):
    usual = signature(tmp_path)
    assert signature(tmp_path, "-lineinfo") == usual
    for other in (signature(tmp_path, "-G"), signature(tmp_path, element="double", name="b.cu"),
                  signature(tmp_path, arch=80),
                  signature(tmp_path, "-rdc=true", name="c.cu")):
        assert other["loose"] == usual["loose"] and other["exact"] != usual["exact"]
