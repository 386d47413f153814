"""inspect, shrink, report and triage, on faults that are staged in shipped kernels."""
import random
import re
import struct
from collections import Counter

import pytest

from support import model, toolkit
from support.command import answer, first_fault, run
from support.cubin import Cubin
from support.raw import RawCore

from . import faults, libraries

MOST_SHRUNK = 5_000_000
LARGE_IMAGE = 50_000_000
NUMBERS = {"float": "f", "double": "d", "int": "i", "long": "q", "unsigned int": "I", "unsigned long": "Q"}


def load(path):
    return Cubin(path.read_bytes()).loaded(externals={"__assertfail": faults.DRIVER_ASSERT})


def check_label(label, name):
    """It is short, begins with the kernel's own name, and has no word that the name lacks."""
    words = re.findall(r"[A-Za-z_]\w*", label)
    own = re.findall(r"\w+", re.split("[<(]", name.replace("(anonymous namespace)", ""))[0])[-1]
    assert len(label) <= 160 and re.split(r"[\d_]", own)[0] in label.split("[")[0], (label, name)
    assert all(part in name for word in words for part in re.findall("[A-Za-z]+", word)[:1]), (label, name)


def check_argument(argument, offset, data):
    assert (argument["offset"], argument["size"], argument["state"]) == (offset, len(data), "known")
    value, kind = argument["value"], NUMBERS.get(argument["type"])
    if kind in ("f", "d"):
        assert "nan" in value or struct.pack(kind, float(value)) == data
    elif kind:
        assert int(value) == struct.unpack(kind, data)[0]
    elif re.fullmatch(r"\{?0x[\da-fx, ]+\}?", value):
        words = [int(word, 16) for word in value.strip("{}").split(", ")]
        width = 8 if len(data) % 8 == 0 == offset % 8 else 4
        assert b"".join(word.to_bytes(width, "little") for word in words)[:len(data)] == data
    elif argument["type"] != "bool":
        assert int(value.split()[0]) % 256**len(data) == int.from_bytes(data, "little"), argument


def check_fault(report, planted):
    [fault] = report["faults"]
    access = fault["access"]
    assert report["complete"] and (report["verdict"], fault["threads"]) == ("fault", 32)
    assert (fault["exception"]["code"], int(fault["error_pc"], 16)) == (planted.code, planted.error_pc)
    assert fault["location"][-1]["mangled"] in planted.function.name and fault["label"] in report["signature"]["loose"]
    assert (access["kind"], access["space"], access["size"]) == planted.access
    assert access["confidence"] == "certain" or not planted.is_plain
    found = [lane["address"] and int(lane["address"], 16) for lane in access["lanes"]]
    if access["confidence"] == "stale":
        assert not any(found) and not access["findings"]
    else:
        # A light core says nothing about a wild global address, and all that there is to say about a shared one.
        assert found == planted.addresses
        assert {finding["kind"] for finding in access["findings"]} - {"unexplained", "static_shared"} == (
            {"past_end"} if planted.code == 5 else set())
    assert len(fault["arguments"]) == len(planted.parameters)
    for argument, parameter in zip(fault["arguments"], planted.parameters):
        check_argument(argument, *parameter)
    return "overwritten" if planted.is_overwritten else access["confidence"]


def check_shrunk(core, report, small, planted, with_peer):
    size = answer("shrink", core, "-o", small)["size"]
    shrunk = answer("inspect", small)
    assert size <= MOST_SHRUNK and all(shrunk[name] == report[name] for name in ("summary", "signature", "faults"))
    if with_peer:
        shown = toolkit.cuda_gdb(small, ["print/x $errorpc", "set print demangle off", "x/i $errorpc"])
        assert f"= {planted.error_pc:#x}" in shown and re.search(r"\t(@!?P\d )? *(LD|ST|ATOM|RED)", shown), shown
    return size


def check_labels(image, kernels, folder):
    """One core, with a warp in each kernel."""
    blocks = [model.Block((0, 0, 0), [model.warp_at(one.value, i % 64, 1)], i // 64) for i, one in enumerate(kernels)]
    grids = [model.Grid(image, kernel.value, [blocks[i]], id=i + 1) for i, kernel in enumerate(kernels)]
    core = RawCore(model.Core([model.Device(grids, sms=len(grids) // 64 + 1)])).save(folder / "all.core")
    labels = {group["first"]["grid"]: group["label"] for group in answer("inspect", core)["groups"]}
    for number, name in enumerate(faults.demangled(kernel.name for kernel in kernels)):
        check_label(labels[number + 1], name)
    return list(labels.values())


def check_assertion(image, kernel, chance, folder):
    """Whether its text was recovered; None when the kernel has no assert."""
    calls = faults.assert_calls(image, kernel, folder)
    if not calls:
        return None
    warp = model.warp_at(faults.DRIVER_ASSERT, count=1, exception=12, calls=[chance.choice(calls)], syscall_depth=1)
    core = faults.core_around(image, kernel, [warp])
    assertion = first_fault(RawCore(core).save(folder / "assert.core"))["assertion"]
    core.devices[0].grids[0].image = bare = Cubin(image.data)
    bare.drop_relocations()
    assert first_fault(RawCore(core).save(folder / "assert.core"))["assertion"] == assertion
    assert not assertion["file"] or re.search(r"\.(cu|cuh|h|hpp|cc|cpp|inl)$", assertion["file"])
    return bool(assertion["text"])


@pytest.mark.parametrize("arch", libraries.ARCHITECTURES)
@pytest.mark.parametrize("library", libraries.LIBRARIES, ids=libraries.name_of)
def test_faults(tmp_path, library, arch, figures):
    tally, signatures, chance = Counter(), Counter(), random.Random(arch)
    (tmp_path / "small").mkdir()
    for path in map(libraries.extracted, libraries.images(library, arch, 31 if libraries.IS_WHOLE else 4)):
        image = load(path)
        kernels = [function for function in image.functions if function.is_kernel]
        if not kernels:
            continue
        print(path)
        tally.update(images=1, labels=len(check_labels(image, kernels, tmp_path)))
        called = [f for f in image.functions if not f.is_kernel and image.sections[f.section].address == f.value]
        is_large = len(image.data) > LARGE_IMAGE
        for function in chance.sample(kernels, min(len(kernels), 2)) + chance.sample(called, min(len(called), 2)):
            kernel = function if function.is_kernel else chance.choice(kernels)
            planted = faults.plant_access(image, kernel, function, chance, tmp_path)
            if not planted:
                continue
            core = RawCore(planted.core).save(tmp_path / "fault.core")
            report = answer("inspect", core)
            tally["address " + check_fault(report, planted)] += 1
            small = tmp_path / f"small/{signatures.total()}.core"
            size = check_shrunk(core, report, small, planted, with_peer=is_large or not signatures)
            sizes = figures["largest shrunk core, in bytes"]
            sizes[libraries.name_of(library)] = max(sizes[libraries.name_of(library)], size)
            assert run("report", core, "-o", tmp_path / "page.html", "--force").stderr.count("damage") == 0
            assert report["faults"][0]["label"].split("<")[0] in (tmp_path / "page.html").read_text()
            signatures[report["signature"]["loose"]] += 1
        is_recovered = check_assertion(image, chance.choice(kernels), chance, tmp_path)
        tally.update({f"assertions {'' if is_recovered else 'not '}recovered": is_recovered is not None})
    buckets = answer("triage", tmp_path / "small")["buckets"]
    assert {bucket["signature"]["loose"]: bucket["count"] for bucket in buckets} == signatures
    assert signatures or libraries.IS_WHOLE
    figures[libraries.name_of(library)] += tally
