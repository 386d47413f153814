"""What a warp computes with: 32-bit words that remember where they came from.

The `values` of a word are one number when all lanes agree, and otherwise a list of 32.
"""
import functools
from itertools import repeat

MASK = ALL_LANES = 0xFFFFFFFF


class Step:
    """One run of an instruction. `places` has, for each of its memory operands, each lane's address."""
    __slots__ = "operation", "lanes", "inputs", "places", "results"

    def __init__(self, operation, lanes, inputs):
        self.operation, self.lanes, self.inputs = operation, lanes, inputs
        self.places, self.results = (), {}


class Word:
    """Result number `index` of a step, or what lay at `location` from the start, or else an immediate.

    `older` is what the lanes that skipped the step still hold. Where a word was only moved, between lanes or through
    memory, `copies` has each lane's (word, lane).
    """
    __slots__ = "values", "step", "index", "older", "copies", "location"

    def __init__(self, values, step=None, index=0, copies=None, location=None):
        self.values, self.step, self.index, self.copies, self.location = values, step, index, copies, location
        self.older = None

    def __getitem__(self, lane):
        return of_lane(self.values, lane)


def of_lane(values, lane):
    return values[lane] if values.__class__ is list else values


def spread(values):
    return values if values.__class__ is list else [values] * 32


def narrowed(values):
    return values[0] if values.count(values[0]) == 32 else values


def each(function, *arguments):
    for argument in arguments:
        if argument.__class__ is list:
            return list(map(function, *[one if one.__class__ is list else repeat(one) for one in arguments]))
    return function(*arguments)


@functools.lru_cache(4096)
def members(lanes):
    return tuple(lane for lane in range(32) if lanes >> lane & 1)


def lanes_where(values):
    if values.__class__ is list:
        return sum([1 << lane for lane, value in enumerate(values) if value])
    return ALL_LANES if values else 0


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def joined(*words):
    return sum(word << 32 * i for i, word in enumerate(words))
