"""Which kernels are run, and the faults that are staged in them."""
import random
from collections import namedtuple
from itertools import islice

from . import libraries, planting
from .exploration import Explorer
from .kernel import Kernel, load

Plan = namedtuple("Plan", "kernels instructions accesses asserts")  # all but the first are for each kernel
IMAGES = 16 if libraries.IS_WHOLE else 4  # for each library and architecture
# NCCL has its collectives in one huge image, and a warp goes a long way before it gets to one.
ORDINARY = Plan(1, 8000, 8, 2)
HUGE = Plan(1, 40000, 16, 2)
HUGE_IMAGE = 30_000_000
SMALLEST_KERNEL = 700  # bytes; below that are the stubs of kernels for other architectures


def images_with_kernels(library, arch, seed):
    for entry in libraries.images(library, arch, 4 * IMAGES, seed):
        code = load(libraries.extracted(entry))
        if symbols := [one for one in code.image.functions if one.is_kernel and one.size > SMALLEST_KERNEL]:
            yield entry, code, symbols


def staged(library, arch, seed=0):
    """Yields each kernel that got to an access or an assert, with its runs and its faults."""
    for entry, code, symbols in islice(images_with_kernels(library, arch, seed), IMAGES):
        plan, chance = HUGE if entry.size > HUGE_IMAGE else ORDINARY, random.Random(f"{entry.offset} {seed}")
        symbols = chance.sample(symbols, min(len(symbols), plan.kernels))
        code.prepare(code.image.sections[symbol.section] for symbol in symbols)
        for symbol in symbols:
            kernel = Kernel(code, symbol)
            runs = Explorer(kernel, chance).explore(plan.instructions)
            faults = [*planting.plant_accesses(kernel, runs, plan.accesses, chance),
                      *planting.plant_asserts(kernel, runs, plan.asserts, chance)]
            if faults:
                yield kernel, runs, faults
