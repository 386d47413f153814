"""Each sample's warp runs on after its fault, for every distance that it can. The report must stay true."""
import pytest

from staging.launch import Launch
from staging.launches import LATE_STOP, LAUNCHES
from support import toolkit
from support.command import ROOT, first_fault
from support.raw import RawCore

FAULTING = [(ROOT / f"samples/{name}.cu", LAUNCHES[name]) for name in ("bad_address", "misaligned", "shared_overflow")]


@pytest.mark.parametrize("flag", ["-G", "-lineinfo"])
@pytest.mark.parametrize("source, launch", [*FAULTING, (ROOT / "tests/kernels/late_stop.cu", LATE_STOP)],
                         ids=lambda value: getattr(value, "stem", ""))
def test_the_address_is_the_same_or_unknown(tmp_path, source, launch, flag, figures):
    cubin = toolkit.compile_cubin(source, 90, flag)
    early, *later = (
        first_fault(RawCore(Launch(cubin, *launch).run(distance).core(False)).save(tmp_path / "core"))
        for distance in (0x10, 0x20, 0x80, 0xC50))
    for fault in later:
        assert all(fault[name] == early[name] for name in ("error_pc", "location", "signature", "arguments"))
        addresses = [lane["address"] for lane in fault["access"]["lanes"]]
        assert addresses == [lane["address"] for lane in early["access"]["lanes"]] or (
            fault["access"]["confidence"] == "stale" and not any(addresses) and not fault["access"]["findings"])
        figures["addresses in samples that ran on"][fault["access"]["confidence"]] += 1
