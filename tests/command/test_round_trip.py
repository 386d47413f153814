"""Seeded random states: written by the library, packed, and read back by the command."""
import random

import pytest

from support import fields, model
from support.command import answer, run
from support.library import write_core
from support.raw import RawCore
from support.snippets import Snippet


def random_warp(chance, snippet, number, slot):
    def place():
        return snippet.pc(chance.randrange(12))

    count, depth = chance.randint(2, 255), chance.choice([0, 0, 1, 40])
    return model.Warp(slot, [
        model.Lane(i, (32 * number + i, 0, 0), place(), [chance.getrandbits(32) for _ in range(count)],
                   chance.getrandbits(7), calls=[place() for _ in range(chance.randint(0, depth))],
                   local=chance.choice([None, chance.randbytes(chance.randint(1, 3000))]))
        for i in chance.sample(range(32), chance.randint(1, 32))], uniform=[chance.getrandbits(32) for _ in range(63)])


def random_core(chance):
    devices = []
    for _ in range(chance.randint(1, 3)):
        snippet = Snippet()
        snippet.grid.grid_dim = (50, 1, 1)
        snippet.grid.blocks = [
            model.Block((index, 0, 0), [random_warp(chance, snippet, number, 8 * order + number)
                                        for number in chance.sample(range(8), chance.randint(1, 4))],
                        chance.randrange(4))
            for order, index in enumerate(chance.sample(range(50), chance.randint(1, 6)))]
        devices.append(snippet.device)
    memory = {(i + 1) << 32: chance.choice([chance.randbytes, bytes])(chance.choice([16, 262144, 700001]))
              for i in range(chance.randrange(4))}
    return model.Core(devices, memory, flags=0)


@pytest.mark.parametrize("seed", range(25))
def test_write_pack_read(tmp_path, seed):
    chance = random.Random(seed)
    state = random_core(chance)
    core, packed = write_core(state, tmp_path / "core"), tmp_path / "packed"
    assert set(fields.differences(fields.fields_of(RawCore(state).save(tmp_path / "raw")), fields.fields_of(core))) <= {
        "lane.offset", "calls.offset", "warp.ready", "local"}
    run("pack", core, "-o", packed)
    run("unpack", packed, "-o", tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == core.read_bytes()
    lanes = [(number, block, lane) for number, device in enumerate(state.devices) for block in device.grids[0].blocks
             for warp in block.warps for lane in warp.lanes]
    assert sorted((t["first"]["device"], t["first"]["block"][0], t["first"]["thread"][0], t["pc"])
                  for t in answer("threads", packed, "--all")["threads"]) == sorted(
        (number, block.index[0], lane.thread[0], hex(lane.pc)) for number, block, lane in lanes)
    for number, block, lane in chance.sample(lanes, min(len(lanes), 4)):
        choice = ("--device", number, "--block", block.index[0], "--thread", lane.thread[0])
        assert [frame["pc"] for frame in answer("bt", packed, *choice)["frames"]] == [*map(hex, [lane.pc, *lane.calls])]
        registers = {r["name"]: r["value"] for r in answer("regs", packed, *choice)["registers"]}
        assert [int(registers[f"R{i}"], 16) for i in range(len(lane.registers))] == lane.registers
    for address, data in state.memory.items():
        at = chance.randrange(len(data) - 15)
        assert answer("maps", packed, hex(address + at))["results"][0]["bytes"] == data[at:at + 16].hex()
