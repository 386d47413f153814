"""Which kernels are run, and the faults that are staged in them."""
import random
from collections import namedtuple
from itertools import islice

from . import libraries, planting
from .exploration import Explorer
from .kernel import Kernel, load

Plan = namedtuple("Plan", "instructions accesses asserts")  # for each kernel
IMAGES = 16 if libraries.IS_WHOLE else 4  # for each library and architecture
# NCCL has its collectives in one huge image, and a warp goes a long way before it gets to one.
ORDINARY = Plan(8000, 8, 2)
HUGE = Plan(40000, 16, 2)
HUGE_IMAGE = 30_000_000
SMALLEST_KERNEL = 700  # bytes; below that are the stubs of kernels for other architectures


def images_with_kernels(library, arch, seed):
    for entry in libraries.images(library, arch, 4 * IMAGES, seed):
        code = load(libraries.extracted(entry))
        if symbols := [one for one in code.image.functions if one.is_kernel and one.size > SMALLEST_KERNEL]:
            yield entry, code, symbols


def plan_for(entry):
    return HUGE if entry.size > HUGE_IMAGE else ORDINARY


def planted_in(code, symbol, plan, chance):
    code.prepare([code.image.sections[symbol.section]])
    kernel = Kernel(code, symbol)
    runs = Explorer(kernel, chance).explore(plan.instructions)
    return kernel, runs, [*planting.plant_accesses(kernel, runs, plan.accesses, chance),
                          *planting.plant_asserts(kernel, runs, plan.asserts, chance)]


def staged(library, arch, seed=0):
    """Yields a kernel of each image, if it got to an access or an assert, with its runs and its faults."""
    for entry, code, symbols in islice(images_with_kernels(library, arch, seed), IMAGES):
        chance = random.Random(f"{entry.offset} {seed}")
        kernel, runs, faults = planted_in(code, chance.choice(symbols), plan_for(entry), chance)
        if faults:
            yield kernel, runs, faults
