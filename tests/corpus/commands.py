"""What the commands must say of a staged fault, apart from its cause."""
import re
import struct

from support import toolkit
from support.command import answer, first_fault, run, text
from support.cubin import Cubin
from support.raw import RawCore

from . import planting

MOST_SHRUNK = 5_000_000
NUMBERS = {"__half": "e", "float": "f", "double": "d", "int": "i", "long": "q", "unsigned int": "I",
           "unsigned long": "Q"}


def check_argument(argument, offset, data):
    assert (argument["offset"], argument["size"], argument["state"]) == (offset, len(data), "known")
    value, kind = argument["value"], NUMBERS.get(argument["type"])
    if kind in ("e", "f", "d"):
        assert "nan" in value or struct.pack(kind, float(value)) == data
    elif kind:
        assert int(value) == struct.unpack(kind, data)[0]
    elif re.fullmatch(r"\{?0x[\da-fx, ]+\}?", value):
        words = [int(word, 16) for word in value.strip("{}").split(", ")]
        width = 8 if len(data) % 8 == 0 == offset % 8 else 4
        assert b"".join(word.to_bytes(width, "little") for word in words)[:len(data)] == data
    elif argument["type"] != "bool" and not re.match(r"\{\w+ = ", value):  # the peers check structs of -G builds
        assert int(value.split()[0]) % 256**len(data) == int.from_bytes(data, "little"), argument


def check_fault(fault, kernel, planted):
    assert fault["exception"]["code"] == planted.exception
    for argument, (offset, _), data in zip(fault["arguments"], kernel.parameters, planted.truth.facts.arguments,
                                           strict=True):
        check_argument(argument, offset, data)
    if planted.error_pc:
        assert int(fault["error_pc"], 16) == planted.error_pc
        assert fault["location"][-1]["mangled"] in kernel.image.function_at(planted.error_pc).name


def check_shrunk(core, report, small, planted, with_peer):
    """Gives the size."""
    size = answer("shrink", core, "-o", small)["size"]
    shrunk = answer("inspect", small)
    assert size <= MOST_SHRUNK
    for name in ("summary", "signature", "faults"):
        assert shrunk[name] == report[name]
    if with_peer and planted.error_pc:
        shown = toolkit.cuda_gdb(small, ["print/x $errorpc", "set print demangle off", "x/i $errorpc"])
        assert f"= {planted.error_pc:#x}" in shown and planted.truth.opcode in shown, shown
    return size


def check_text(core, fault):
    """The usual report fits a screen, and the full one has what the JSON has."""
    lines = text("inspect", core).splitlines()
    assert len(lines) <= 30 and max(map(len, lines)) <= 100, "\n".join(lines)
    told = fault["access"] and fault["access"]["origin"] or fault["assertion"] and fault["assertion"]["comparison"]
    shown = "".join(text("inspect", "--full", core).split())
    for line in [told["text"], *told["notes"]] if told else ():
        assert "".join(line.split()) in shown, line


def check_page(core, report, page):
    assert run("report", core, "-o", page, "--force").stderr.count("damage") == 0
    assert report["faults"][0]["label"].split("<")[0] in page.read_text()


def check_assertion(assertion, kernel, planted, path):
    """It reads the same without the image's relocations."""
    core = planting.light_core(kernel, [planted])
    core.devices[0].grids[0].image = bare = Cubin(kernel.image.data)
    bare.banks = kernel.image.banks
    bare.drop_relocations()
    assert first_fault(RawCore(core).save(path))["assertion"] == assertion
    assert not assertion["file"] or re.search(r"\.(cu|cuh|h|hpp|cc|cpp|inl)$", assertion["file"])
