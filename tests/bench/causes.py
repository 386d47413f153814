"""What deriving an address adds to inspect, in the largest kernels of the corpus."""
import dataclasses
import os
import random
import statistics
from itertools import islice

from corpus import libraries, planting, sample
from support.command import PROGRAM
from support.raw import RawCore

from .cores import FOLDER
from .measuring import duration, measure, row, table


def seconds_added(kernel, planted):
    """The two take turns, since the machine's speed changes by more than they differ."""
    cores = [RawCore(planting.light_core(kernel, [one])).save(FOLDER / f"cause-{i}.core")
             for i, one in enumerate([planted, dataclasses.replace(planted, error_pc=None)])]
    os.sync()
    pairs = [[measure([PROGRAM, "inspect", core], 1, "Faulted").seconds for core in cores] for _ in range(9)]
    return statistics.median(whole - rest for whole, rest in pairs)


def largest_kernels(library, arch):
    """Of the largest image, and of all the sample's images."""
    found = [(entry, code, max(symbols, key=lambda symbol: symbol.size))
             for entry, code, symbols in islice(sample.images_with_kernels(library, arch, 0), sample.IMAGES)]
    largest = max(found, key=lambda one: one[2].size)
    return [found[0]] + [largest] * (largest is not found[0])


def main():
    table("Deriving an address", "Library", "Largest kernel", "Faults", "Median", "Most")
    for library in libraries.LIBRARIES:
        added, size = [], 0
        for arch in libraries.ARCHITECTURES:
            for entry, code, symbol in largest_kernels(library, arch):
                kernel, _, faults = sample.planted_in(code, symbol, sample.plan_for(entry), random.Random(0))
                size = max(size, symbol.size * bool(faults))
                added += [seconds_added(kernel, one) for one in faults if one.error_pc]
        row(libraries.name_of(library), f"{size // 16:,} instructions", len(added),
            duration(statistics.median(added)), duration(max(added)))
