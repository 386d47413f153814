"""Makes up a kernel's arguments and memory, one word at a time, as a warp reads them."""
import functools
import struct
import zlib
from dataclasses import dataclass, field, replace

from staging import provenance
from staging.memory import OUT_OF_RANGE, Fault, Memory
from staging.warp import Position
from staging.words import MASK, Word, members

BANK = "constant", 0
SIZES = (0, 1, 1, 2, 2, 3, 4, 8, 16, 32, 48, 64, 96, 128, 256, 512, 768, 1000, 1024, 4096, 50257)
BLOCKS = (128, 1, 1), (256, 1, 1), (512, 1, 1), (32, 4, 1), (16, 8, 2)


def is_pointer(value):
    return 0x7E00 <= value >> 32 < 0x8000


@functools.cache
def number_of(space):
    return zlib.crc32(repr(space).encode())


def noise(*numbers):
    return zlib.crc32(struct.pack("q", hash(numbers)))


def some_position(kernel, chance):
    block_dim = chance.choice(BLOCKS if kernel.has_rows else BLOCKS[:3])
    grid_dim = chance.randint(2, 40), chance.randint(1, 5), chance.randint(1, 3)
    return Position(grid_dim, block_dim, tuple(min(chance.randrange(size), chance.randrange(6)) for size in grid_dim),
                    chance.randrange(4))


@dataclass(frozen=True)
class Guess:
    """All that decides a run. The sets hold locations."""
    seed: int
    position: Position
    pointers: frozenset = frozenset()
    uppers: frozenset = frozenset()  # the upper halves of 64-bit integers
    chosen: dict = field(default_factory=dict)

    def choosing(self, values):
        return replace(self, chosen={**self.chosen, **values})

    def word(self, location, size):
        space, address = location
        drawn = noise(self.seed, number_of(space), address)
        if location in self.pointers:
            return drawn & ~0xFF
        if (space, address - 4) in self.pointers:
            return 0x7F20 + drawn % 3
        if location in self.uppers:
            return 0
        if location in self.chosen:
            return self.chosen[location]
        if space == BANK:
            return SIZES[drawn % len(SIZES)] if drawn >> 8 & 3 else drawn >> 10 & 511
        if size > 4 and address % 8:
            return 0
        return drawn % 61 if space == "global" or drawn >> 8 & 1 else SIZES[drawn % len(SIZES)]


class InventedMemory(Memory):
    def __init__(self, kernel, guess):
        super().__init__()
        self.kernel, self.guess, self.polled = kernel, guess, {}
        self.driver = guess.position.driver_constants(kernel.image.sm)

    def fork(self):
        twin = super().fork()
        twin.polled = dict(self.polled)
        return twin

    def given(self, location):
        """The word that the launch or the image puts there, if any."""
        if location[0] != BANK:
            return self.kernel.image_word(location)
        if location[1] >= self.kernel.image.parameter_offset + self.kernel.parameter_size:
            raise Fault(OUT_OF_RANGE)
        return self.driver.get(location[1])

    def initial(self, location, size):
        given = self.given(location)
        return self.guess.word(location, size) if given is None else given

    def parameters(self):
        start, size = self.kernel.image.parameter_offset, self.kernel.parameter_size
        return b"".join(struct.pack("<I", self.initial((BANK, start + at), 4)) for at in range(0, size, 4))[:size]

    def poll(self, warp, location, size):
        """A warp that asks again may find what it lately compared with, so that it does not wait for ever."""
        key = warp.group.pc, location
        if key in self.polled and location not in self.guess.pointers and noise(warp.clock) % 3:
            if self.polled.get("clock") != warp.clock:
                self.polled.update(clock=warp.clock, wanted=self.wanted(warp))
            wanted, (space, address) = self.polled["wanted"], location
            for i in range(max(size // 4, 1)):
                is_upper = i % 2 and noise(warp.clock, 1) % 2
                self.write((space, (address & ~3) + 4 * i), Word(wanted >> 32 * is_upper & MASK), 0)
        self.polled[key] = True

    def wanted(self, warp):
        values = [value for decision in warp.decisions[-4:]
                  for _, *sides, _ in provenance.comparisons(decision.predicates, members(decision.lanes)[0])
                  for value in sides]
        return (values or [1])[noise(warp.clock, 2) % (len(values) or 1)]
