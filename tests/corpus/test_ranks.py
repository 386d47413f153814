"""Hangs that are staged in NCCL's own kernels and device functions."""
import functools
import json
import re

import pytest

from support import model
from support.command import answer, text
from support.cubin import Cubin
from support.ranks import Rank, blamed
from support.raw import RawCore

from . import faults, libraries

NCCL = [library for library in libraries.LIBRARIES if libraries.name_of(library) == "libnccl"]
REDUCE, GATHER = "ncclDevFunc_AllReduce_Sum_f32_RING_SIMPLE", "ncclDevFunc_AllGather_RING_SIMPLE"
STEP = 48


def plain_name(function):
    found = re.match(r"_Z(\d+)", function.name)
    return function.name[found.end():][:int(found[1])] if found else function.name


def compared_in(code, body):
    """The low words of unsigned comparisons."""
    return {operand.split(".")[0] for pc in body if re.fullmatch(r"ISETP\.(GE|GT|LT)\.U32\.\w+", code[pc].name)
            for operand in code[pc].operands}


def merged(records):
    return answer("triage", "--merge", "-", input="\n".join(
        json.dumps({**record, "member": dict(path=f"{rank}.core", rank=rank)}) for rank, record in enumerate(records)))


class Stage:
    """One kernel, which dispatches to the collective as all of NCCL's can."""

    def __init__(self, path, folder):
        self.image, self.folder = Cubin(path.read_bytes()).loaded(), folder
        self.functions = {plain_name(function): function for function in self.image.functions}
        self.kernel = self.functions["ncclDevKernel_AllReduce_f32_RING"]

    @functools.cache
    def loops(self, name, are_steps=True):
        """After each volatile load of 64 bits in a short loop that tests its order, or else its equality."""
        code = faults.disassemble(self.image, self.functions[name], self.folder)
        base = self.image.sections[self.functions[name].section].address
        bodies = [range(base + int(one.operands[-1], 16), pc, 16) for pc, one in code.items()
                  if one.name == "BRA" and one.operands[-1].startswith("0x")]
        test = r"ISETP\.(GE|GT|LT)\.U32\.\w+\.EX" if are_steps else r"ISETP\.NE\.\w+\.EX"
        return [(pc + 16, compared_in(code, body)) for body in bodies
                if len(body) < 40 and any(re.fullmatch(test, code[pc].name) for pc in body)
                for pc in body if re.fullmatch(r"LDG?\.E\.64\.STRONG\.SYS", code[pc].name)]

    @functools.cache
    def record(self, name, loop=0, step=STEP, are_steps=True):
        stop, compared = self.loops(name, are_steps)[loop]
        warp = model.warp_at(stop, count=1, calls=[self.kernel.value + 16],
                             registers=[step * (f"R{number}" in compared) for number in range(254)])
        core = RawCore(faults.core_around(self.image, self.kernel, [warp])).save(self.folder / "rank.core")
        return json.loads(text("triage", core, "--jsonl"))


@pytest.fixture(scope="module", params=NCCL, ids=libraries.name_of)
def stage(request, tmp_path_factory):
    return Stage(libraries.extracted(libraries.images(request.param, 90, 1)[0]), tmp_path_factory.mktemp("ranks"))


def test_an_all_gather_among_all_reduces(stage):
    usual, odd = stage.record(REDUCE), stage.record(GATHER)
    assert usual["signature"]["loose"] == odd["signature"]["loose"]
    [suspect] = merged([usual, usual, odd, usual])["suspects"]
    assert suspect["member"]["rank"] == 2 and suspect["evidence"][0]["own"]["name"] == GATHER


def test_another_loop_is_innocent_and_an_earlier_step_is_not(stage):
    usual, elsewhere, behind = stage.record(REDUCE), stage.record(REDUCE, -1), stage.record(REDUCE, 1, STEP - 32)
    for innocent in elsewhere, stage.record(REDUCE, are_steps=False):
        assert not merged([usual, innocent, usual])["suspects"]
    assert blamed(merged([usual, elsewhere, usual, behind, usual])) == {3: ["behind"]}


def test_ranks_that_are_stuck_in_their_own_kernel(stage):
    stuck = json.loads(text("triage", Rank("scale").add("barrier").save_as(stage.folder / "stuck.core"), "--jsonl"))
    waiting = {**stage.record(REDUCE), "time": stuck["time"]}
    assert list(blamed(merged([stuck, waiting, stuck, stuck]))) == [0, 2, 3]


def test_every_two_device_functions_are_told_apart(stage):
    """Each is set against the next in the alphabet, which is the most like it, in a job of their own."""
    names = sorted(name for name in stage.functions if name.startswith("ncclDevFunc_"))
    record = stage.record(REDUCE)
    lines = [json.dumps({**record, "job": f"slurm {job}", "member": dict(path=f"{job}-{rank}.core", rank=rank),
                         "standing": {**record["standing"], "exchanges": [dict(name=name, polls=True)]}})
             for job, (usual, odd) in enumerate(zip(names, names[1:])) for rank, name in enumerate([usual, odd, usual])]
    report = answer("triage", "--merge", "-", input="\n".join(lines))
    assert len(names) > 400 and [one["member"]["rank"] for one in report["suspects"]] == [1] * (len(names) - 1)
