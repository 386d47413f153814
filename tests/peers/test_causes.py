"""Causes in compiled kernels, and in the cores of another writer."""
import json
import struct

import pytest

from staging.launch import Launch
from staging.launches import OUT
from support import model, toolkit
from support.command import ROOT, answer, first_fault, text
from support.raw import RawCore

from .test_independent_cores import ANSWERS, FOLDER

KERNELS = ROOT / "tests/kernels"
independent = pytest.mark.skipif(not ANSWERS, reason="CUDBG_CORE_REFERENCE is not set")


def reference(name):
    return FOLDER / "causes" / name, json.loads((FOLDER / "causes/answers.json").read_text())[name]


@independent
@pytest.mark.parametrize("name", ["lane-mask.core", "stack-overflow.core"])
def test_findings(name):
    core, expected = reference(name)
    finding, = first_fault(core)["findings"]
    assert (finding["kind"], finding.get("lanes")) == (expected["finding"], expected.get("lanes"))
    assert finding.get("mask") == "0xffff" or (finding["depth"], finding["repeating"][0]["line"]) == (33, 43)


@independent
@pytest.mark.parametrize("stop", ["", "-late"])
@pytest.mark.parametrize("name", ["loaded-index", "minus-one", "overflow", "host-pointer"])
def test_origins(name, stop):
    core, expected = reference(f"{name}{stop}.core")
    fault = first_fault(core)
    origin, lane = fault["access"]["origin"], fault["focus"]["lane"]
    suspects = [{"address": one["address"], "value": int(one["value"], 0)}
                for one in origin["inputs"] if one["suspect"]]
    assert expected == {
        "address": next(one["address"] for one in fault["access"]["lanes"] if one["lane"] == lane),
        "base": {key: origin["base"][key] for key in expected["base"]},
        "suspect": suspects.pop() if suspects else None, "overflow": bool(origin["overflow"])}
    assert not suspects


@independent
def test_the_numbers_of_an_assert():
    core, expected = reference("assert-values.core")
    report = answer("inspect", core)
    comparison = report["faults"][0]["assertion"]["comparison"]
    assert expected == {"verdict": report["verdict"],
                        "compared": [int(comparison[side]["value"]) for side in ("left", "right")]}


@pytest.mark.parametrize("arch", [80, 90, 100, 120])
def test_the_size_of_the_grid_as_an_input(tmp_path, arch):
    source = tmp_path / "sizes.cu"
    source.write_text("__global__ void sizes(int *out) { out[gridDim.x * 1000 + gridDim.y * 10 + gridDim.z] = 1; }")
    launch = Launch(toolkit.compile_cubin(source, arch), 3, 1, struct.pack("<Q", OUT), {OUT: bytes(4)}).run()
    origin = first_fault(RawCore(launch.core(False)).save(tmp_path / "core"))["access"]["origin"]
    assert {one["name"]: one["value"] for one in origin["inputs"]} == {
        "gridDim.x": "3", "gridDim.y": "1", "gridDim.z": "1"}


@independent
def test_trap_as_35():
    core, expected = reference("trap-as-35.core")
    assert answer("inspect", core)["verdict"] == expected["verdict"]


@independent
def test_the_assert_handler_is_named():
    assert "#0 <assert handler>" in text("inspect", reference("assert-values.core")[0])


def fault_at(folder, cubin, kernel, opcode, parameters, code=14):
    """The warp stops just after the first such instruction. Returns it, and how to make the core."""
    image = toolkit.load(cubin)
    section = f".text.{kernel}"
    instruction = next(i for i in toolkit.disassemble(cubin)[0] if i.section == section and i.name.startswith(opcode))
    entry = image.by_name[section].address
    warp = model.warp_at(entry + instruction.offset + 16, count=1, exception=code)
    warp.error_pc, warp.uniform = entry + instruction.offset, list(range(0, 63 * 128, 128))
    grid = model.Grid(image, entry, [model.Block((0, 0, 0), [warp])], parameters=parameters)
    return instruction, RawCore(model.Core([model.Device([grid])])).save(folder / "core")


@pytest.mark.parametrize("arch", ["90a", "100a", 120])
@pytest.mark.parametrize("opcode, before", [("UTMALDG", 2), ("UTMASTG", 1)])
def test_a_tensor_map_in_the_parameters(tmp_path, arch, opcode, before):
    tensor = struct.pack("<Q6I5I3x5B", 0x7F3000000000, 1 << 4 | 7 << 7, 16, 0, 0, 0, 0, 63, 7, 0, 0, 0, 7, 1, 0, 0, 0)
    padding = bytes(0x30 if arch == "90a" else 0)  # the map is aligned in the bank
    instruction, core = fault_at(tmp_path, toolkit.compile_cubin(KERNELS / "copies.cu", arch), "tensor_2", opcode,
                                 padding + tensor.ljust(160, b"\0"))
    copy, first = first_fault(core)["copy"], int(instruction.operands[0][3:-1]) + before
    assert (copy["map_argument"], copy["coordinates"], copy["size"]) == ("arg0", [128 * first, 128 * first + 128], 64)
    assert (copy["tensor"]["shape"], copy["tensor"]["strides"]) == ([64, 8], [4, 256])


@pytest.mark.parametrize("arch", ["90a", "100a"])
def test_a_tensor_map_that_the_compilers_code_wrote(tmp_path, arch):
    cubin, stride = toolkit.compile_cubin(KERNELS / "copies.cu", arch), 0x30_0000_0010
    launch = Launch(cubin, 1, 1, struct.pack("<3Q2I", OUT, 0x7F3000000000, stride, 70000, 200), {OUT: bytes(128)},
                    kernel="encode_map").run()
    encoded = bytes(launch.core(with_memory=True).memory[OUT])
    _, core = fault_at(tmp_path, cubin, "tensor_5", "UTMALDG", bytes(0x30 * (arch == "90a")) + encoded + bytes(32))
    tensor = first_fault(core)["copy"]["tensor"]
    assert [tensor[name] for name in ("element", "data", "shape", "box", "strides")] == [
        "bfloat16", "0x7f3000000000", [*range(70000, 70005)], [*range(200, 205)],
        [2, *range(stride, 5 * stride, stride)]]


@pytest.mark.parametrize("arch", [80, 90, 100, 120])
def test_inferred_fields(tmp_path, arch):
    parameters = struct.pack("<Qqifdh2xiQ", 0x7F3000000000, 768, 5, 0.5, 1.25, 32, 9, 0x7F3100000000)
    parameters += struct.pack("<Qfi", 0x7F3200000000, 2, -7)
    _, core = fault_at(tmp_path, toolkit.compile_cubin(KERNELS / "fields.cu", arch), "scale_rows", "LDG", parameters)
    fields = [[(field["offset"], field["type"], field["value"]) for field in argument["inferred"]["fields"]]
              for argument in first_fault(core)["arguments"]]
    assert fields == [[(0, "pointer", "0x7f3000000000"), (8, "int64", "768"), (16, "int32", "5"),
                       (20, "float32", "0.5"), (24, "float64", "1.25"), (32, "int16", "32"),
                       (40, "pointer", "0x7f3100000000")],
                      [(0, "pointer", "0x7f3200000000")], [(0, "float32", "2")], [(0, "int32", "-7")]]


def test_names_come_from_the_ptx(tmp_path):
    source = tmp_path / "named.ptx"
    source.write_text(""".version 8.0\n.target sm_90\n.address_size 64\n.file 1 "named.py"
        .visible .entry named(.param .u64 .ptr .global .align 16 weights, .param .f32 alpha, .param .u32 named_param_2)
        { .reg .b64 a; .reg .f32 x;
          .loc 1 1 0
          ld.param.u64 a, [weights]; ld.param.f32 x, [alpha]; st.global.f32 [a], x; }""")
    cubin = toolkit.compile_cubin(source, 90, "-lineinfo")
    _, core = fault_at(tmp_path, cubin, "named", "STG", struct.pack("<QfI", 0x7F3000000000, 0.25, 1))
    assert [a["name"] for a in first_fault(core)["arguments"]] == ["weights", "alpha", None]
    assert "1 float32? alpha" in text("inspect", core)


@pytest.mark.parametrize("arch", [80, 90, 100, 120])
def test_a_stack_overflow_in_a_core_without_local_memory(tmp_path, arch):
    cubin = toolkit.compile_cubin(KERNELS / "fields.cu", arch)
    image, code = toolkit.load(cubin), toolkit.disassemble(cubin)[0]

    def within(name, opcode):
        function = next(f for f in image.functions if f.name.split("$")[-1] == name)
        return next((pc, i) for i in code if i.name.startswith(opcode)
                    and 0 <= (pc := image.by_name[i.section].address + i.offset) - function.value < function.size)

    (store, _), (_, prologue) = within("odd", "STL"), within("odd", ("IADD", "VIADD"))
    kernel, even, odd = (within(name, "CALL")[0] + 16 for name in ("recurse", "even", "odd"))
    warp = model.warp_at(store + 16, count=1, exception=5, calls=[even, odd] * 20 + [even, kernel])
    warp.error_pc, warp.lanes[0].registers[1] = store, model.STACK_TOP - 0x500
    grid = model.Grid(image, image.by_name[".text.recurse"].address, [model.Block((0, 0, 0), [warp])])
    finding, = first_fault(RawCore(model.Core([model.Device([grid])])).save(tmp_path / "core"))["findings"]
    size = -int(next(operand for operand in prologue.operands if "0x" in operand), 16) % 2**32
    assert (finding["depth"], finding["frame_size"], finding["repeats"]) == (42, size, 21)
    assert [frame["function"] for frame in finding["repeating"]] == ["odd", "even"]
