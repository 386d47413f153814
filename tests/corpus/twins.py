"""Proves that a core without memory cannot have an address: with one other word in memory, the same warp makes the
access elsewhere, and stops in just the same state."""
from staging.memory import Fault
from staging.operations import Unknown
from staging.warp import Warp

from .invention import BANK, InventedMemory

MOST_WORDS = 6
FLIPS = 0x10, 1, 0x1000


class Recital(InventedMemory):
    """Gives its words in the order of the script, wherever they are asked for, and then invents more."""

    def __init__(self, kernel, guess, script):
        super().__init__(kernel, guess)
        self.script, self.locations = list(script), []

    def initial(self, location, size):
        if location[0] == BANK or self.given(location) is not None:
            return super().initial(location, size)
        self.locations.append(location)
        if len(self.script) < len(self.locations):
            self.script.append(super().initial(location, size))
        return self.script[len(self.locations) - 1]


def run_again(kernel, planted, script):
    """The faulting lane's address, the state in which the warp stops, and its memory."""
    guess, (clock, side, awaited) = planted.warp.memory.guess, planted.moment
    warp = Warp(kernel.code, Recital(kernel, guess, script), kernel.entry, guess.position)
    while warp.groups and warp.clock < clock:
        warp.step()
    before = {name: warp.registers[name] for name in awaited}
    step = warp.groups and warp.group.pc == planted.error_pc and warp.step()
    warp.registers.update(before)
    while step and warp.groups and warp.clock < planted.warp.clock:
        warp.step()
    address = step.places[side].get(planted.truth.lane) if step and warp.groups else None
    return address, address and warp.state(255), warp.memory


def has_twin(kernel, planted):
    address, state, memory = run_again(kernel, planted, [])
    assert state == planted.warp.state(255)
    places = [memory.locations.index(one) for one in planted.truth.facts.locations if one in memory.locations]
    for place in places[:MOST_WORDS]:
        for flip in FLIPS:
            script = [word ^ flip * (i == place) for i, word in enumerate(memory.script)]
            try:
                other, same, _ = run_again(kernel, planted, script)
            except (Fault, Unknown):
                continue
            if other != address and same == state:
                return True
    return False
