"""A kernel's label says what it does, and the loose signature holds it."""
import pytest

from support import kernel_names, snippets
from support.command import answer, text
from support.kernel_names import mangled

GEMM = ("device_kernel<only_on_sm90<Gemm<tuple<int, int>, Collective<PipelinedLoop<6, tuple<C<1>, C<2>>>, "
        "tuple<C<128>, C<256>, C<64>>, float_e4m3_t, Half>, Epilogue<float>>>>()")


def faulted(folder, name):
    snippet = snippets.Snippet(snippets.LOAD, name=name)
    snippet.add_fault(lambda lane: 0)
    snippet.add_warp(3)
    return snippet.save(folder)


@pytest.mark.parametrize("call, label, configuration", [
    ("elementwise<4, BinaryFunctor<float, float, MulFunctor<float>>, Array<char *, 3>, LoadWithoutCast>()",
     "elementwise[MulFunctor<float>]", "float; values 4"),
    ("elementwise<2, MulFunctor<complex<double>>, Relu>()", "elementwise[MulFunctor<complex<double>>, Relu]",
     "complex<double>; values 2"),
    (GEMM, "device_kernel[Gemm<PipelinedLoop, Epilogue>]", "float_e4m3_t, Half, float; shape 128x256x64"),
    ("device_kernel<Product<Shape<64, 32>, RowMajor, signed char>>()", "device_kernel[Product<signed char>]",
     "signed char; shape 64x32"),
    ("device_kernel<Product<float, Gelu>>()", "device_kernel[Product<Gelu>]", "float"),
    ("device_kernel<kernel_traits<64, 128, Half, Relu>>()", "device_kernel[Relu]", "Half; shape 64x128"),
    ("launch([](Half) {})", "elementwise[scale_rows]", "Half; values 4"),
    ("auto first = [](long) {}; launch([](long) {})", "elementwise[scale_rows#2]", "long; values 4"),
    ("struct Clip {}; device_kernel<Clip>()", "device_kernel[Clip]", None),
    ("reduce<Mode::max, int>()", "reduce[Mode=1]", "int"),
    ("apply<sigmoid>()", "apply[sigmoid]", None),
    ("elementwise<8, Half, unsigned long, Relu *>()", "elementwise", None)])
def test_from_template_arguments(tmp_path, call, label, configuration):
    report = answer("inspect", faulted(tmp_path, mangled(call)))
    for record in (report["faults"][0], report["groups"][0]):
        assert (record["label"], record["configuration"]) == (label, configuration)
    assert report["signature"]["loose"] == f"illegal-address | lib::{label} | read"


@pytest.mark.parametrize("name, label", [
    ("triton_poi_fused_add_17", "triton_poi_fused_add"), ("triton_red_fused_log2_3_0d1d2", "triton_red_fused_log2"),
    ("triton_for_fused_3", None), ("pass_2", None), ("attention_stage1", None), ("conv3x3", None),
    ("add_bf16x2", None), ("sm90_gemm_f16_tilesize128x64x32_stage3_nn", "sm90_gemm_f16_tilesize_stage_nn"),
    ("sgemm_128x64_32x4_bf16_tn", "sgemm_bf16_tn"), ("_ZN5gemvx6kernelEv", "gemvx::kernel")])
def test_from_generated_names(tmp_path, name, label):
    report = answer("inspect", faulted(tmp_path, name))
    assert report["faults"][0]["label"] == (label or name)
    assert report["signature"]["loose"] == f"illegal-address | {label or name} | read"


def test_the_report_shows_the_label_and_one_line_of_configuration(tmp_path):
    lines = text("inspect", faulted(tmp_path, mangled(GEMM))).splitlines()
    assert lines[0].endswith(" in device_kernel[Gemm<PipelinedLoop, Epilogue>]")
    assert lines[2:4] == ["Kernel     device_kernel[Gemm<PipelinedLoop, Epilogue>] <<<(1,1,1), (256,1,1)>>>",
                          "Config     float_e4m3_t, Half, float; shape 128x256x64"]


def test_a_name_that_hides_nothing_is_shown_as_it_is(tmp_path):
    for name, shown in ((mangled("elementwise<8, Half>()"), "lib::elementwise<8, Half>"),
                        ("triton_poi_fused_add_17",) * 2):
        report = text("inspect", faulted(tmp_path, name))
        assert f"Kernel     {shown} <<<" in report and "Config" not in report


def test_operations_differ_and_sizes_do_not(tmp_path):
    mul_4, mul_2, div = (answer("inspect", faulted(tmp_path, kernel_names.elementwise(*how)))["signature"]["loose"]
                         for how in (("MulFunctor", 4), ("MulFunctor", 2), ("DivFunctor", 4)))
    assert mul_4 == mul_2 != div
