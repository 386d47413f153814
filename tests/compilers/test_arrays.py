"""Each kernel runs until an index takes it out of its array. The report must have its name, its line, the shapes of
its arrays and that index."""
import struct

import pytest

from support.arrays import Array, words
from support.command import first_fault, text

from .launches import BAD, BAD_LANE, THREADS, ids, int32, launch, out, save, source_of


def numba_array(order, shape, element="float32"):
    steps = (2, -1, 3, 1, 2)[:len(shape)] if order == "A" else None
    return Array(element, shape, order.replace("A", "C"), steps)


def numba_cases():
    for bad in (BAD, -BAD):
        for order in "CA":
            yield f"line-{order}", [numba_array(order, (70,), "int16"), ids(bad)], 0, [bad], "values[ids[i]]"
        for order in "CFA":
            def table():
                return numba_array(order, (50, 16))
            yield f"gather-{order}", [out(), table(), ids(bad)], 1, [bad, 3], "out[i] = table[ids[i], 3]"
            yield f"column-{order}", [out(), struct.pack("<f", 2), table(), int32(7), ids(bad)], 2, [7, bad], "* scale"
            yield f"last_row-{order}", [out(), table(), ids(bad)], 1, [49, bad], "table[-1,"
            yield f"last_column-{order}", [out(), table(), ids(bad)], 1, [bad, 15], ", -1]"
            yield f"stencil-{order}", [out(), table(), ids(bad)], 1, [BAD_LANE + 1, bad - 1], "table[i + 1,"
            yield f"by_row-{order}", [out(), table(), ids(bad)], 1, [bad, 2], "row[2]"
            yield f"total-{order}", [out(), table(), ids(bad)], 1, [bad, 0], "+= table["
            yield (f"histogram-{order}", [numba_array(order, (4, 32), "int32"), ids(bad, "int32")], 0, [bad, BAD_LANE],
                   "atomic.add")
            yield (f"cube-{order}", [out("float64"), numba_array(order, (3, 4, 33), "float64"), ids(bad, "int32")], 1,
                   [2, bad, BAD_LANE], "field[2,")
            yield (f"five-{order}", [out(), b"\1", numba_array(order, (2, 32, 3, 4, 2)), ids(bad)], 2,
                   [1, BAD_LANE, 2, bad, 1], "field[1,")
    yield "nested-C", [out(), numba_array("C", (50, 16)), ids(BAD)], 1, [BAD, 3], "= fetch(table, ids[i])"


def warp_cases():
    for bad in (BAD, -BAD):
        for steps in (None, (2, 3)):
            yield "gather", [out(), Array("float32", (50, 16), steps=steps), ids(bad, "int32")], 1, [bad, 3], "row, 3]"
        yield ("cube", [out("float64"), int32(4), Array("float64", (3, 6, 5), "F"), ids(bad, "int32")], 2, [2, bad, 4],
               "return field[")
        yield "move", [out("vec3"), Array("vec3", (40,)), ids(bad, "int32")], 1, [bad], "= points["


def cupy_cases():
    for order, steps in (("C", None), ("F", None), ("C", (-2, 3))):
        yield "gather", [out(), Array("float32", (50, 16), order, steps), int32(3), ids(BAD)], 1, [BAD, 3], "table[at]"
    yield "flat", [Array("float64", (6, 7)), ids(BAD, "int32"), words(THREADS, THREADS, 0)], 0, divmod(BAD, 7), "= 1;"
    yield "typed", [Array("int16", (2, 3, 4), "F"), ids(-BAD, "int32")], 0, [1, 2, -BAD], "field[at]"


def kokkos_cases():
    def views():
        """nvcc puts a pointer of its own behind a lambda's captures."""
        return [out("float64"), Array("float64", (50, 16), "F"), ids(BAD, "int32"), words(0)]
    yield "UliE_", views(), 1, [BAD, 3], "table(ids(i), 3)", "parallel_for[relax::{lambda#1}]"
    yield "UliE0_", views(), 1, [3, BAD], "table(3, ids(i))", "parallel_for[relax::{lambda#2}]"
    yield ("4Cube", [Array("float32", (3, 6, 5)), int32(4), ids(BAD, "int32")], 0, [2, BAD, 4], "field(2,",
           "parallel_for[Cube]")
    yield ("4Four", [Array("float64", (3, 6, 5, 4), "F"), ids(BAD, "int32")], 0, [1, 2, BAD, 3], "field(1,",
           "parallel_for[Four]")


def cases():
    """The compiler, the cubin, the kernel, its label, its arguments, the bad one, its indices and its source."""
    for name, *rest in numba_cases():
        yield "numba", f"{name}-lines", "", name.split("-")[0], *rest
    for compiler, found in (("warp", warp_cases()), ("cupy", cupy_cases())):
        for name, *rest in found:
            yield compiler, "lines", name, name, *rest
    for name, *rest, label in kokkos_cases():
        yield "kokkos", "lines", name, label, *rest


@pytest.mark.parametrize("compiler, cubin, element", [("numba", "gather-C-lines", "int64"), ("warp", "lines", "int32")])
def test_the_lane_shown_is_out_of_bounds_even_when_most_are(tmp_path, compiler, cubin, element):
    picks = Array(element, (THREADS,), values=[1, 2] + [BAD] * (THREADS - 2))
    run = launch(compiler, cubin, "gather", [out(), Array("float32", (50, 16)), picks]).run()
    assert [one["indices"] for one in first_fault(save(run, tmp_path / "core"))["findings"]] == [[str(BAD), "3"]]


def check_shapes(fault, arguments):
    found = [one["array"] for one in fault["arguments"] if one["array"]]
    assert [(one["shape"], one["strides"], one["element_size"], int(one["data"], 16)) for one in found] == [
        (list(one.shape), one.strides, one.size, one.data) for one in arguments if isinstance(one, Array)]
    return found


@pytest.mark.parametrize("compiler, cubin, kernel, label, arguments, number, indices, source", cases(),
                         ids=lambda value: value if isinstance(value, str) and " " not in value else "")
def test_out_of_bounds(tmp_path, compiler, cubin, kernel, label, arguments, number, indices, source):
    core = save(launch(compiler, cubin, kernel, arguments).run(), tmp_path / "core")
    fault = first_fault(core)
    assert fault["label"] == label
    assert source in source_of(compiler, next(frame for frame in fault["location"] if not frame["library"]))
    found = check_shapes(fault, arguments)
    if compiler == "numba":
        assert [one["element"] for one in found] == [one.element for one in arguments if isinstance(one, Array)]
        assert len(fault["arguments"]) == len(arguments)
    shape = arguments[number].shape
    dimension, = (i for i, index in enumerate(indices) if not 0 <= index < shape[i])
    finding, = (one for one in fault["findings"] if one["kind"] == "out_of_bounds")
    assert [finding[key] for key in ("argument", "dimension", "index", "extent", "indices")] == [
        number, dimension, str(indices[dimension]), shape[dimension], list(map(str, indices))]
    report = " ".join(text("inspect", core).split())
    assert f"&arg{number}{list(indices)}, but arg{number} is " in report
    assert finding["inferred"] == ("probably &" in report) == (compiler == "kokkos" or cubin == "total-C-lines")
    (ids_at, given), = ((i, one) for i, one in enumerate(arguments) if isinstance(one, Array) and one.values)
    assert f" {given.values[BAD_LANE]} was loaded from arg{ids_at}[{BAD_LANE}] at " in report
