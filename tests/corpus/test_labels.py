"""The label of every kernel in a sample of shipped images."""
import re
import subprocess

import pytest

from support import model, toolkit
from support.command import answer
from support.raw import RawCore

from . import libraries

IMAGES = 100 if libraries.IS_WHOLE else 8


def demangled(names):
    """Without what -rdc puts before a static kernel's name."""
    names = (re.sub("^__nv_static_.*?_(?=_Z)", "", name) for name in names)
    return subprocess.run(["c++filt", "-r", "-p"], input="\n".join(names), text=True, capture_output=True,
                          check=True).stdout.splitlines()


def check_label(label, name):
    """It is short, begins with the kernel's own name, and has no word that the name lacks."""
    words = re.findall(r"[A-Za-z_]\w*", label)
    own = re.findall(r"\w+", re.split("[<(]", name.replace("(anonymous namespace)", ""))[0])[-1]
    assert len(label) <= 160 and re.split(r"[\d_]", own)[0] in label.split("[")[0], (label, name)
    assert all(part in name for word in words for part in re.findall("[A-Za-z]+", word)[:1]), (label, name)


def check_labels(image, kernels, folder):
    """One core, with a warp in each kernel."""
    blocks = [model.Block((0, 0, 0), [model.warp_at(one.value, i % 64, 1)], i // 64) for i, one in enumerate(kernels)]
    grids = [model.Grid(image, kernel.value, [blocks[i]], id=i + 1) for i, kernel in enumerate(kernels)]
    core = RawCore(model.Core([model.Device(grids, sms=len(grids) // 64 + 1)])).save(folder / "all.core")
    labels = {group["first"]["grid"]: group["label"] for group in answer("inspect", core)["groups"]}
    for number, name in enumerate(demangled(kernel.name for kernel in kernels)):
        check_label(labels[number + 1], name)


@pytest.mark.parametrize("library", libraries.LIBRARIES, ids=libraries.name_of)
def test_labels(tmp_path, library, figures):
    tally = figures["labels in " + libraries.name_of(library)]
    for entry in libraries.images(library, 90, IMAGES):
        image = toolkit.load(libraries.extracted(entry))
        if kernels := [function for function in image.functions if function.is_kernel]:
            print(entry)
            check_labels(image, kernels, tmp_path)
            tally.update(images=1, kernels=len(kernels))
    assert tally["kernels"]
