"""Memory as words that remember who stored them.

A location is (space, address). The spaces are "global", ("shared", block), ("local", block, thread) and
("constant", bank).
"""
import copy

from .words import MASK, Word

ILLEGAL_ADDRESS, OUT_OF_RANGE, MISALIGNED = 14, 5, 6


class Fault(Exception):
    """Its argument is the exception's code."""


class Memory:
    """A subclass says what lies at a location at first, and which accesses fault."""

    def __init__(self):
        self.cells = {}

    def fork(self):
        twin = copy.copy(self)
        twin.cells = dict(self.cells)
        return twin

    def initial(self, location, size):
        """The word there, when an access of that size is the first to reach it."""
        raise NotImplementedError

    def check(self, locations, size):
        pass

    def poll(self, warp, location, size):
        """Called before a volatile load or an atomic reads the location: another thread may have written it."""

    def read(self, location, size=4):
        """A word, and the lane whose value of it lies there."""
        cell = self.cells.get(location)
        if not cell:
            cell = self.cells[location] = Word(self.initial(location, size), location=location), 0
        return cell

    def write(self, location, word, lane):
        self.cells[location] = word, lane

    def read_bytes(self, location, size):
        """Up to four, which may lie in two words."""
        space, address = location
        skipped = address % 4
        cells = [self.read((space, at), size) for at in range(address - skipped, address + size, 4)]
        value = sum(word[lane] << 32 * i for i, (word, lane) in enumerate(cells))
        return value >> 8 * skipped & 256**size - 1, cells[0]

    def write_bytes(self, location, size, value):
        space, address = location
        shift = 8 * (address % 4)
        changed, value = 256**size - 1 << shift, value << shift
        for i, at in enumerate(range(address & ~3, address + size, 4)):
            word, lane = self.read((space, at), size)
            mask = changed >> 32 * i & MASK
            self.write((space, at), Word(word[lane] & ~mask | value >> 32 * i & mask), 0)
