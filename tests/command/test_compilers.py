"""Names, arrays and advice for other compilers than nvcc. tests/compilers uses the real ones."""
import ast
import struct

import pytest

from support import foreign
from support.arrays import Array, as_cupy, as_numba, as_warp, words
from support.command import FIXTURES, answer, first_fault, run, text
from support.cubin import Cubin
from support.foreign import numba_array, numba_name, split

DATA = 0x7F3000000000
WARP = "pick_0a1b2c3d_cuda_kernel_forward"
BOUNDS = words(32, 32, 1)


def kokkos_name(functor, kind="local_memory", policy="JNS_4CudaEE"):
    launcher = f"cuda_parallel_launch_{kind}"
    return f"_ZN6Kokkos4Impl{len(launcher)}{launcher}INS0_11ParallelForI{functor}NS_11RangePolicyI{policy}EEEEEEvT_"


def inspect(folder, name, *more, **how):
    return answer("inspect", foreign.kernel(name, *more, **how).save(folder))


@pytest.mark.parametrize("names, label, loose", [
    ([numba_name("app.pick", "x"), numba_name("cudapy.app.pick", "f", 12, "other")], "pick", "app::pick"),
    ([numba_name("__main__.make._3clocals_3e.step", "x")], "step", "__main__::make::step"),
    ([WARP, "pick_99999999_0a1b2c3d_cuda_kernel_forward", "pick_cuda_kernel_forward"], "pick", "pick"),
    (["pick_0a1b2c3d_cuda_kernel_backward"], "pick (backward)", None),
    (["__omp_offloading_fe00_ae057b__ZN2ns5relaxEPdi_l10", "__omp_offloading_2b_c41f02__ZN2ns5relaxEPdi_l10_debug__"],
     "the target region in ns::relax, line 10", None),
    (["__omp_offloading_2b_c4_solve_l2_norm_l33"], "the target region in solve_l2_norm, line 33", None),
    ([kokkos_name("Z4mainEUliE0_"), kokkos_name("Z4mainEUliE0_", "constant_memory")], "parallel_for[main::{lambda#2}]",
     None),
    ([kokkos_name("ZN4Heat3runEvEUliE_")], "parallel_for[Heat::run::{lambda#1}]", None),
    ([kokkos_name("4Pair", policy="JNS_4CudaE8TagForceE")], "parallel_for[Pair, TagForce]", None)])
def test_names(tmp_path, names, label, loose):
    for name in names:
        report = inspect(tmp_path, name)
        fault = report["faults"][0]
        assert (fault["label"], fault["location"][0]["mangled"]) == (label, name)
        assert report["signature"]["loose"] == f"illegal-address | {loose or label} | read"
        assert fault["location"][0]["library"] == ("Kokkos" in name)


@pytest.mark.parametrize("stored, name", [
    ("pick_ffffffff_cuda_kernel_forward", WARP), ("cudapy::app::pick", numba_name("app.pick", "x")),
    ("__omp_offloading_1_2__Z5relaxv_l7", "__omp_offloading_3_4__Z5relaxv_l7")])
def test_a_known_list_with_the_old_spelling_still_matches(tmp_path, stored, name):
    core = foreign.kernel(name).save(tmp_path)
    (tmp_path / "known").write_text(f"illegal-address | {stored} | read\n")
    run("triage", core, "--known", tmp_path / "known", "--fail-on", "new")


@pytest.mark.parametrize("name, lines, variables", [
    (numba_name("app.pick", "x"), "lineinfo=True", "debug=True, opt=False"),
    (WARP, "wp.config.lineinfo", "wp.config.mode"), ("cupy_take", "CUPY_CUDA_COMPILE_WITH_DEBUG", "CUPY_CUDA_COMPILE"),
    ("__omp_offloading_3_4_f_l7", "with -g ", "with -g "),
    ("triton_poi_fused_add_1", "TRITON_DISABLE_LINE_INFO", None)])
def test_advice_has_the_compilers_own_switches(tmp_path, name, lines, variables):
    for sample, wanted in (("misaligned-bare", lines), ("misaligned-lineinfo", variables)):
        advice = " ".join(inspect(tmp_path, name, sample=sample)["next"])
        assert " -G" not in advice and (wanted in advice if wanted else "variables" not in advice)


@pytest.mark.parametrize("crashed, rebuilt, prefix", [
    (numba_name("cudapy.app.pick", "x", 4), numba_name("app.pick", "x", 1, "with_lines"), b""),
    (WARP, "pick_99999999_cuda_kernel_forward", b""), ("__omp_offloading_3_4_f_l7", "__omp_offloading_5_6_f_l7", b""),
    ("cupy_take", "cupy_take", b"5e" * 20)])
def test_symbols_from_a_rebuild_with_another_name(tmp_path, crashed, rebuilt, prefix):
    core = foreign.kernel(crashed, sample="bad_address-bare", code=()).save(tmp_path)
    for name, status in ((rebuilt, 0), (rebuilt.replace("pick", "pack").replace("f_l", "g_l") + "x", 1)):
        cubin = Cubin((FIXTURES / "bad_address-lineinfo.cubin").read_bytes())
        cubin.rename(next(f for f in cubin.functions if f.is_kernel), name)
        (tmp_path / "rebuilt.cubin").write_bytes(prefix + cubin.data)
        run("bt", core, "--symbols", tmp_path / "rebuilt.cubin", status=status)
        if not status:
            frame = answer("bt", core, "--symbols", tmp_path / "rebuilt.cubin")["frames"][-1]
            assert frame["line"] and frame["mangled"] == crashed


def given(folder, compiler, array, spoil=bytes, element="f"):
    """A core whose kernel takes the number 7, and then the array."""
    memory, seven = array.place(DATA), struct.pack("<i", 7)
    if compiler == "numba":
        types = "i" + numba_array(element, len(array.shape), "A" if array.steps else array.order)
        snippet = foreign.kernel(numba_name("app.pick", types), [seven, *split(spoil(as_numba(array)))])
    elif compiler == "warp":
        snippet = foreign.kernel(WARP, [BOUNDS, seven, spoil(as_warp(array))])
    else:
        snippet = foreign.kernel("pick", [seven, spoil(as_cupy(array))])
    snippet.core.memory[DATA] = memory
    return snippet.save(folder)


SHAPES = [dict(shape=(5,)), dict(shape=(3, 4), order="F"), dict(shape=(2, 3, 4), steps=(2, -3, 1)),
          dict(shape=(2, 1, 3, 2))]


@pytest.mark.parametrize("compiler, how", [*((c, how) for c in ("numba", "warp", "cupy") for how in SHAPES),
                                           ("numba", dict(shape=(2, 2, 3, 1, 2), steps=(1, 1, -1, 1, 2)))])
def test_an_array_is_one_argument_and_is_read_by_its_shape(tmp_path, compiler, how):
    array = Array("float32", **how)
    core = given(tmp_path, compiler, array)
    _, argument = first_fault(core)["arguments"]
    assert argument["array"] == {"element": "float32" if compiler == "numba" else None, "element_size": 4,
                                 "data": hex(array.data), "shape": list(array.shape), "strides": array.strides}
    assert argument["type"] == f"{'float32' if compiler == 'numba' else '4-byte'}{list(array.shape)}"
    last = [extent - 1 for extent in array.shape]
    assert answer("print", core, f"(float)arg1{last}")["value"] == str(array.count - 1)
    text("mem", core, "$arg1", "--type", "f32", "-o", tmp_path / "a.npy")
    file = (tmp_path / "a.npy").read_bytes()
    assert ast.literal_eval(file[10:128].decode()) == {"descr": "<f4", "fortran_order": False, "shape": array.shape}
    assert file[128:] == struct.pack(f"<{array.count}f", *range(array.count))


def changed(at, number):
    return lambda descriptor: descriptor[:at] + struct.pack("<i", number) + descriptor[at + 4:]


@pytest.mark.parametrize("compiler, at, number", [
    ("numba", 16, 13), ("numba", 24, 8), ("numba", 44, -1), ("numba", 56, 20), ("warp", 48, 5), ("warp", 48, 1),
    ("warp", 16, -3), ("cupy", 8, 11), ("cupy", 36, 1 << 20)])
def test_fields_that_disagree_are_shown_as_they_are(tmp_path, compiler, at, number):
    argument = first_fault(given(tmp_path, compiler, Array("float32", (3, 4)), changed(at, number)))["arguments"][1]
    assert argument["array"] is None and hex(DATA) in argument["value"] and argument["value"].startswith("{")


def test_fields_that_the_kernel_uses_otherwise_are_no_array(tmp_path):
    """The sample's own code takes its second word, where the count would be, for a pointer."""
    descriptor = as_cupy(Array("float32", (5,), data=DATA))
    for code, is_array in ((None, True), ((), False)):
        argument, = inspect(tmp_path, "pick", [descriptor], code=code)["faults"][0]["arguments"]
        assert bool(argument["array"]) == is_array


def test_parameters_that_the_name_does_not_explain_stay_apart(tmp_path):
    array = Array("float32", (3,), data=DATA)
    parameters = [*split(as_numba(array)), words(1)]
    arguments = inspect(tmp_path, numba_name("app.f", numba_array("f", 1)), parameters)["faults"][0]["arguments"]
    assert [one["array"] for one in arguments] == [None] * 8


def test_indices(tmp_path):
    core = given(tmp_path, "numba", Array("float32", (3, 4), "F"))
    for expression, value in (("arg1[1, 2]", "6"), ("$arg1[1][2] + 1", "7"), ("arg1[-1, arg0 - 8]", "11"),
                              ("arg1.shape", "{3, 4}"), ("arg1", f"float32[3, 4] at {DATA:#x}, strides [4, 12]")):
        assert answer("print", core, expression)["value"] == value
    for expression, problem in (("arg1[3, 0]", "outside float32[3, 4]"), ("arg1[0, -5]", "outside"),
                                ("arg1[1]", "one index for each dimension"), ("arg1[1, 1, 1]", "this many dimensions")):
        assert problem in run("print", core, expression, status=1).stderr


def test_the_index_that_is_out_of_bounds():
    """A light core of `gather` in tests/compilers, from Numba without lines. All ids but two are -9000000."""
    core = FIXTURES / "numba-gather.core"
    finding, = first_fault(core)["findings"]
    assert [finding[key] for key in ("kind", "argument", "dimension", "index", "extent", "inferred")] == [
        "out_of_bounds", 1, 0, "-9000000", 50, False]
    report = " ".join(text("inspect", core).split())
    assert "= &arg1[-9000000, 3], but arg1 is float32[50, 16] -9000000 was loaded from arg2[2] at +0x120" in report
    assert "allocation bounds" not in report


def test_mem_and_the_page_take_the_elements(tmp_path):
    core = given(tmp_path, "numba", Array("float32", (3, 5), steps=(1, -2)))
    statistics = answer("mem", core, "arg1", "--stats")
    assert (statistics["count"], statistics["shape"], statistics["mean"]) == (15, [3, 5], 7)
    assert "14 at [2, 4]" in text("mem", core, "arg1", "--stats")
    assert text("mem", core, "arg1").splitlines()[3].split() == ["[1,", "0]:", "5", "6", "7", "8"]
    assert "side by side" in run("mem", core, "arg1", "--count", 16, status=1).stderr
    text("report", core, "--buffer", "arg1", "-o", tmp_path / "page.html")
    assert '"width":5,' in (tmp_path / "page.html").read_text().replace(" ", "")


def test_complex_numbers_are_exported_as_such(tmp_path):
    core = given(tmp_path, "numba", Array("complex64", (2, 3), "F"), element="9complex64")
    assert answer("print", core, "arg1[1, 1]")["value"] == "{real = 4, imag = 4}"
    text("mem", core, "arg1", "-o", tmp_path / "a.npy")
    assert b"'<c8', 'fortran_order': False, 'shape': (2, 3,)" in (tmp_path / "a.npy").read_bytes()


@pytest.mark.parametrize("folder, name, is_library", [
    ("/v/site-packages/a", "sample.h", True), ("/usr/include/mine/a", "sample.h", True),
    ("/src/warp/native", "sample.h", True), ("/home/me/warp", "sample.h", False), ("/home/me", "Kokkos_V.hpp", True)])
def test_installed_code_is_not_the_users(tmp_path, folder, name, is_library):
    snippet = foreign.kernel("k", sample="misaligned-lineinfo")
    lines = snippet.image.by_name[".debug_line"]
    old = b"/tmp/cudbg-core/samples\0\0misaligned.cu\0"
    new = f"{folder}/".ljust(len(old) - len(name) - 3, "a") + f"\0\0{name}\0"
    at = snippet.image.data.index(old, lines.offset)
    snippet.image.data[at:at + len(old)] = new.encode()
    assert first_fault(snippet.save(tmp_path))["location"][0]["library"] == is_library
