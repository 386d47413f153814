"""Names, lines and variables in the kernels of the real compilers."""
import itertools
import struct

import pytest

from peers import sweep
from peers.transcripts import gdb_commands
from support import toolkit
from support.arrays import Array, as_kokkos, as_numba, as_warp, words
from support.command import answer, first_fault, text, values
from support.library import write_core

from .launches import AFTER, BAD, BAD_LANE, built, ids, int32, launch, out, save, source_of


def table(element="float32", order="C"):
    return Array(element, (50, 16), order)


def placed(run, start, array):
    run.memory.ranges["global"][start] = array.place(start)
    return array


@pytest.mark.parametrize("compiler, kernel, arguments", [
    ("numba", "gather-C-", [out(), table(), ids(BAD)]), ("warp", "", [out(), table(), ids(BAD, "int32")]),
    ("cupy", "", [out(), table(), int32(3), ids(BAD)])])
def test_a_bare_build_has_the_index_and_takes_lines_from_a_rebuild(tmp_path, compiler, kernel, arguments):
    core = save(launch(compiler, kernel + "bare", "gather", arguments).run(), tmp_path / "core")
    assert [one["index"] for one in first_fault(core)["findings"]] == [str(BAD)]
    frames = first_fault(core, "--symbols", built(compiler) / f"{kernel}lines.cubin")["location"]
    assert "= table[" in source_of(compiler, frames[-1])


@pytest.mark.parametrize("compiler, cubin, kernel, arguments", [
    ("numba", "gather-C-debug", "", [out(), table(), ids(BAD)]),
    ("warp", "debug", "gather", [out(), table(), ids(BAD, "int32")]),
    ("cupy", "debug", "gather", [out(), table(order="F"), int32(3), ids(BAD)]),
    ("kokkos", "debug", "UliE_", [out("float64"), table("float64", "F"), ids(BAD, "int32"), words(0)])])
def test_a_debug_build_has_arrays_by_name(tmp_path, compiler, cubin, kernel, arguments):
    core = save(launch(compiler, cubin, kernel, arguments).run(), tmp_path / "core", with_memory=True)
    fault, element = first_fault(core), arguments[1].element
    assert [(one["name"], one["type"]) for one in fault["arguments"][:2]] == [
        ("out", f"{element}[32]"), ("table", f"{element}[50, 16]")]
    own = next(i for i, frame in enumerate(fault["frames"]) if not frame["library"])
    assert "table" in source_of(compiler, fault["frames"][own])
    assert answer("print", core, "table[1, 2]", "--frame", own)["value"] == "18"
    assert answer("print", core, f"ids[{BAD_LANE}]", "--frame", own)["value"] == str(BAD)
    assert answer("mem", core, "table", "--stats")["mean"] == 399.5


def test_kokkos_views_by_their_types(tmp_path):
    points, slice_ = Array("float32", (32, 3), "F", data=0x7F2800000000), Array("float32", (4, 6), steps=(3, 2))
    fixed = as_kokkos(points)
    run = launch("kokkos", "debug", "6Shapes", [fixed[:24] + fixed[32:], slice_, ids(BAD, "int32")])
    placed(run, points.data, points)
    arrays = [one["array"] for one in first_fault(save(run.run(), tmp_path / "core"))["arguments"]]
    assert [(one["shape"], one["strides"]) for one in arrays[:2]] == [
        ([32, 3], points.strides), ([4, 6], slice_.strides)]


@pytest.mark.parametrize("cubin", ["lines", "debug"])
def test_a_functor_in_constant_memory(tmp_path, cubin):
    run = launch("kokkos", cubin, "5Large", [])
    run.parameters = None
    views = placed(run, 0x7F2000000000, Array("float32", (70,))), placed(run, 0x7F2400000000, ids(BAD, "int32"))
    bank = (b"".join(map(as_kokkos, views)) + struct.pack("<256f", *range(256)) + AFTER["kokkos"]).ljust(1 << 15, b"\0")
    run.memory.ranges["constant", 3] = {0: bank}
    run.memory.ranges["global"][run.image.banks[3]] = bank
    fault = first_fault(save(run.run(), tmp_path / "core", with_memory=True))
    assert [one["array"]["shape"] for one in fault["arguments"][:2]] == [[70], [32]]
    if cubin == "debug":
        assert fault["arguments"][2]["name"] == "weights" and fault["arguments"][2]["value"].startswith("{0, 1, 2,")
    else:
        assert [(one["argument"], one["index"]) for one in fault["findings"]] == [(0, str(BAD))]


def test_arrays_inside_arguments(tmp_path):
    picks, mass, wide = arrays = ids(BAD, "int32"), Array("float32", (9,)), ids(BAD)
    memory = {start: one.place(start) for start, one in zip(itertools.count(0x7F2800000000, 1 << 32), arrays)}
    for name, run in (
            ("arg0+64", launch("warp", "lines", "weigh", [words(9) + as_warp(picks) + as_warp(mass), out()])),
            ("arg2+56", launch("numba", "mixed-C-lines", "", [words(1, 2), bytes(8), as_numba(wide) + as_numba(mass),
                                                              out()]))):
        run.memory.ranges["global"].update(memory)
        finding, = first_fault(save(run.run(), tmp_path / "core"))["findings"]
        assert (finding["array"], finding["index"], finding["extent"]) == (name, str(BAD), 9)


@pytest.mark.parametrize("cubin, kernel, message", [
    ("lines", "5Check", "id too large"), ("debug", "5Check", "id too large"), ("debug", "7Explain", "bad id in row 5")])
def test_kokkos_abort(tmp_path, cubin, kernel, message):
    core = save(launch("kokkos", cubin, kernel, [ids(BAD, "int32")]).run(), tmp_path / "core", with_memory=True)
    assert first_fault(core)["assertion"]["text"] == message
    assert "| Kokkos::abort(" in text("inspect", core)


@pytest.mark.parametrize("handler_frame", [0, 96])
def test_callers_hold_their_planted_values_after_an_assert(tmp_path, handler_frame):
    """The driver's handler may have a frame of its own."""
    run = launch("warp", "debug", "cube", [out("float64"), int32(4), Array("float64", (3, 6, 5)), ids(BAD, "int32")])
    state = run.run().core(with_memory=True)
    for lane in state.devices[0].grids[0].blocks[0].warps[0].lanes:
        if lane.syscall_depth:
            lane.registers[1] -= handler_frame
            lane.local = b"\xEE" * handler_frame + lane.local
    core = write_core(state, tmp_path / "core")
    frames = {frame["function"]: frame for frame in first_fault(core)["frames"]}
    assert [name for name, frame in frames.items() if not frame["library"]] == ["fetch", "cube"]
    assert not [v for frame in frames.values() for v in frame["variables"] if v["state"] == "unreadable"]
    assert [values(frames["fetch"])[name] for name in ("var_j", "var_k")] == [str(BAD), "4"]
    assert values(frames["cube"])["var_field"].startswith("float64[3, 6, 5] at ")
    assert {v["name"]: (v["value"], v["uncertain"]) for v in frames["wp::index"]["variables"]}["j"] == (str(BAD), True)
    assert answer("print", core, "j + k", "--frame", list(frames).index("fetch"))["value"] == str(BAD + 4)


def test_triton(tmp_path):
    report = answer("inspect", save(launch("triton", "lines", "", [out(), out(), ids(BAD)]).run(), tmp_path / "core"))
    fault = report["faults"][0]
    assert fault["label"] == "gather" and "table + rows" in source_of("triton", fault["location"][-1])
    assert "variables" not in " ".join(report["next"])


def test_openmp_has_one_signature_in_two_checkouts(tmp_path):
    """The regions begin in the device runtime, which the interpreter cannot run, so a fault is put at their entry."""
    signatures = set()
    for checkout in ("first", "second"):
        for kernel, label in (("relax", "relax, line 3"), ("clear_all", "clear_all, line 10")):
            run = launch("openmp", checkout, kernel, [words(0, 0, 0, 0)])
            (warp,), = run.blocks
            warp.step()
            warp.exception, warp.error_pc = 14, run.entry
            report = answer("inspect", save(run, tmp_path / "core"))
            assert report["faults"][0]["label"] == "the target region in " + label
            signatures.add(report["signature"]["loose"])
    assert len(signatures) == 2


@pytest.mark.parametrize("compiler", ["warp", "cupy", "kokkos"])
def test_every_variable_against_cuda_gdb(tmp_path, compiler, figures):
    core = sweep.sweep_core(toolkit.load(built(compiler) / "debug.cubin"), stops=150, seed=1)
    path = write_core(core, tmp_path / "core")
    tally, differences = sweep.compare(path, toolkit.cuda_gdb(path, gdb_commands(core)), tmp_path)
    # Random bytes can be a consistent array, which we show as one. The tests above check those.
    unexplained = [one for one in differences if not (len(one) == 4 and "] at 0x" in (one[3]["value"] or ""))]
    assert unexplained == [] and tally["known"] > 300
    figures["variables of other compilers against cuda-gdb"] += tally
