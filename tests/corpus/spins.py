"""Finds out by experiment whether a loop waits, and for what. All that it knows of the code comes from nvdisasm.

A warp starts at the loop's header with made-up registers, in memory that nobody else writes. It spins if it goes round
with the same accesses each time, and makes progress if an instruction keeps reaching new addresses.
"""
import random
import re
from collections import defaultdict

from staging.memory import Fault, Memory
from staging.operations import Unknown
from staging.warp import Position, Warp
from staging.words import MASK, Word, members
from support import model, toolkit

LONGEST_LOOP = 400
ROUNDS = 5
POSITION = Position((1, 1, 1), (32, 1, 1), (0, 0, 0), 0)
NEAR_ABORT_CHECK = 9997  # NCCL looks at its abort flag every 10,000 rounds
FLAG_LANE = 7  # in its LL128 protocol, only such a lane tests what it loads


def loops_of(code, section):
    """By header, the instructions that lie on a way back to it, by PC."""
    code.prepare([section])
    listing = {section.address + 16 * i: one for i, line in enumerate(code.listings[section])
               if (one := toolkit.parse_instruction(section.name, line))}
    before = defaultdict(list)
    for pc, one in listing.items():
        is_branch = one.name.startswith("BRA")
        if is_branch:
            before[pc - one.offset + int(one.operands[-1], 0)].append(pc)
        if one.guard or not re.match("BRA|BRX|EXIT|RET", one.name) or is_branch and len(one.operands) > 1:
            before[pc + 16].append(pc)
    loops = {}
    for header, sources in list(before.items()):
        body = {source for source in sources if source > header}
        pending = list(body)
        while pending and len(body) <= LONGEST_LOOP:
            new = set(before[pending.pop()]) - body - {header}
            body |= new
            pending += new
        if body and not pending and section.address not in body:
            loops[header] = {pc: listing[pc] for pc in body | {header}}
    return loops


class StillMemory(Memory):
    def __init__(self, chance, constants):
        super().__init__()
        self.seed, self.constants = chance.random(), constants
        self.pool = chance.choice([[0], [MASK], [0, 0, 0, 1, 7], [0, 0, MASK, 4096, chance.getrandbits(32)]])

    def initial(self, location, size):
        if location[0] == ("constant", 0) and location[1] in self.constants:
            return self.constants[location[1]]
        # All lanes have the same registers, and so the same stack.
        location = location[1] if location[0][0] == "local" else location
        return random.Random(f"{self.seed} {location}").choice(self.pool)

    def number(self, location, size):
        space, address = location
        return sum(self.read_bytes((space, address + at), min(size, 4))[0] << 8 * at for at in range(0, size, 4))

    def put(self, location, size, value):
        space, address = location
        for at in range(0, size, 4):
            self.write_bytes((space, address + at), min(size, 4), value >> 8 * at & 256**min(size, 4) - 1)


class Trial:
    """`rounds` has the accesses of each, as (PC, kind, location, size). `stops` has a warp for each PC of the later
    rounds."""

    def __init__(self, code, header, body, chance):
        self.header, self.body, self.stops = header, body, {}
        warp = Warp(code, StillMemory(chance, POSITION.driver_constants(code.image.sm)), header, POSITION)
        operands = " ".join(" ".join([one.guard or "", *one.operands]) for one in body.values())
        used = set(re.findall(r"U?[RP]\d+", operands))
        for name in sorted(used):
            for i in range(1 if "P" in name else 2):
                pool = (0, 1) if "P" in name else (0, 8 * chance.getrandbits(9), 8 * chance.getrandbits(28),
                                                   NEAR_ABORT_CHECK, FLAG_LANE)
                register = re.sub(r"\d+", lambda found, i=i: str(int(found[0]) + i), name)
                warp.registers[register] = Word(chance.choice(pool))
        warp.registers["R1"] = Word(model.STACK_TOP - 2048)
        self.rounds = self.go_round(warp, self.stops)

    def go_round(self, warp, stops=None):
        """None when the warp leaves the loop."""
        rounds, pcs = [[]], []
        while len(rounds) <= ROUNDS:
            if not warp.groups or (pc := warp.group.pc) not in self.body or len(pcs) > ROUNDS * LONGEST_LOOP:
                return None
            if stops is not None and len(rounds) > 2 and pc not in stops:
                stops[pc] = warp.fork()
            pcs.append(pc)
            step = warp.step()
            for access, places in zip(step.operation.accesses, step.places) if step else ():
                location = places and warp.locate(access, places)[members(step.lanes)[0]]
                if location and location[0][0] not in ("local", "constant"):
                    rounds[-1].append((pc, access.kind, location, access.size))
            if warp.groups and warp.group.pc == self.header:
                rounds.append([])
        return rounds[:-1]

    @property
    def moves(self):
        """Whether some instruction reached a new address in each round."""
        addresses = defaultdict(set)
        for pc, _, location, _ in sum(self.rounds, []):
            addresses[pc].add(location)
        return any(len(some) > 2 for some in addresses.values())

    @property
    def polled(self):
        """By location, the size of what is read in every round."""
        always = set.intersection(*map(set, self.rounds))
        return {location: size for _, kind, location, size in always if kind != "write"}

    @property
    def has_alias(self):
        """Whether what is polled is also read now and then, as when the abort flag was given the same address."""
        always = set.intersection(*map(set, self.rounds))
        return any(space == other and -size < at - start < length
                   for _, _, (space, at), size in set(sum(self.rounds, [])) - always
                   for (other, start), length in self.polled.items())

    @property
    def spins(self):
        return not self.moves and bool(self.polled)

    def leaves_with(self, pc, words, size):
        """Whether the warp at that stop leaves the loop once memory has those values."""
        warp = self.stops[pc].fork()
        for location, value in words.items():
            warp.memory.put(location, size, value)
        return self.go_round(warp) is None


def trials(code, header, body, count):
    """Those in which the warp stayed in the loop."""
    chance = random.Random(header)
    for _ in range(count):
        try:
            trial = Trial(code, header, body, chance)
        except (Unknown, Fault):
            continue
        # Pointers that are made up as null all lead to one word, and a misaligned one would fault. Lanes that load
        # nothing show nothing.
        if trial.rounds and (trial.moves or trial.polled and not trial.has_alias and all(
                at % 4 == 0 and (space != "global" or at >> 16) for space, at in trial.polled)):
            yield trial
