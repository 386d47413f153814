"""cuda-gdb opens what shrink writes, and tells the same story from it."""
import shutil

import pytest

from bench.cores import h100
from support import toolkit
from support.command import FIXTURES, STAGED, answer, run
from support.library import write_core


def story(core, *commands):
    return toolkit.cuda_gdb(core, commands).replace(str(core), "CORE").splitlines()


def compare(core, small, *options):
    kept = answer("shrink", core, "-o", small, *options)["kept"]
    focus = answer("bt", core)["thread"]
    commands = ["echo START\\n", "cuda device {device} sm {sm} warp {warp} lane {lane}".format(**focus), "echo AT\\n",
                "info registers", "p $errorpc", *([] if options else ["bt full"])]
    before, after = story(core, *commands), story(small, *commands)
    assert after[after.index("AT"):] == before[before.index("AT"):] and len(after) > after.index("AT") + 10
    assert [line for line in after if "CUDA Exception" in line] == [line for line in before if "CUDA Exception" in line]
    return kept


@pytest.mark.parametrize("options", [[], ["--no-memory"]], ids=str)
@pytest.mark.parametrize("core", [*sorted(STAGED.glob("*.core")), FIXTURES / "planted.core"], ids=lambda p: p.stem)
def test_the_samples(tmp_path, core, options):
    compare(shutil.copyfile(core, tmp_path / "whole"), tmp_path / "small", *options)


def test_a_full_h100(tmp_path):
    core, small = write_core(h100(), tmp_path / "whole"), tmp_path / "small"
    kept = compare(core, small)
    assert small.stat().st_size - kept["image_bytes"] < 10**6
    assert answer("inspect", small)["faults"] == answer("inspect", core)["faults"]
    run("pack", core, "-o", tmp_path / "packed")
    assert answer("inspect", tmp_path / "packed") == answer("inspect", core)
    core.unlink()
