"""The short report folds library frames, and names the first frame of the user's that does something."""
import re

import pytest

from staging.launch import Launch
from staging.launches import LATE_STOP
from support import toolkit
from support.command import ROOT, first_fault, text
from support.raw import RawCore


@pytest.mark.parametrize("arch", [80, 90, 120])
def test_a_fault_deep_in_a_library(tmp_path, arch):
    cubin = toolkit.compile_cubin(ROOT / "tests/kernels/shims.cu", arch, "-lineinfo")
    core = RawCore(Launch(cubin, *LATE_STOP).run().core(False)).save(tmp_path / "core")
    where = first_fault(core)["where"]
    assert [frame["function"] for frame in where["frames"][-3:]] == ["load", "load_row", "gather"]
    assert where["frames"][where["own"]]["function"] == "load_row"
    short, full = (re.findall(r"(?m)^#.*", text("inspect", core, *options)) for options in ([], ["--full"]))
    last = len(where["frames"]) - 1
    assert [line.split()[0] for line in short] == ["#0", f"#1-{last - 2}", f"#{last - 1}", f"#{last}"]
    assert len(full) == last + 1
    assert "copy.hpp, shims.cu" in short[1] and short[2].endswith("<- your code")
    assert max(map(len, text("inspect", core).splitlines())) <= 100
