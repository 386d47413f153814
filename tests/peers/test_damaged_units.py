"""After nvlink an image has one DWARF unit for each object, and a damaged one costs only itself."""
import struct

import pytest

from support import model, toolkit
from support.command import answer
from support.raw import RawCore

NAMES = ("first", "second", "third")


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("linked")
    for name in NAMES:
        (folder / f"{name}.cu").write_text(f"__global__ void {name}(int *of_{name}) {{ *of_{name} = 1; }}\n")
    toolkit.output_of("nvlink", "-g", "-arch=sm_90", "-o", folder / "all.cubin",
                      *(toolkit.compile_cubin(folder / f"{name}.cu", 90, "-G", "-rdc=true") for name in NAMES))
    return folder / "all.cubin"


@pytest.mark.parametrize("victim", range(3))
@pytest.mark.parametrize("at, junk", [(0, b"\xff\xff\xff\x7f"), (4, b"\x63"), (11, b"\x7f\x7f"),
                                      (0, bytes(3) + b"\1" * 30)],
                         ids=["length", "version", "first entry", "all of its start"])
def test_the_other_units_keep_their_variables(linked, tmp_path, victim, at, junk):
    image = toolkit.load(linked)
    start = image.by_name[".debug_info"].offset
    for _ in range(victim):
        start += 4 + struct.unpack_from("<I", image.data, start)[0]
    image.data[start + at:start + at + len(junk)] = junk
    entries = [image.function(f"_Z{len(name)}{name}").value for name in NAMES]
    grids = [model.Grid(image, entry, [model.Block((0, 0, 0), [model.warp_at(entry + 32)], i)], id=i + 1)
             for i, entry in enumerate(entries)]
    core = RawCore(model.Core([model.Device(grids)])).save(tmp_path / "core")
    for i, name in enumerate(NAMES):
        result = answer("locals", core, "--grid", i + 1, status=3 if i == victim else (0, 3))
        assert [variable["name"] for variable in result["variables"]] == ([] if i == victim else [f"of_{name}"])
