"""Staged cores of a full H100: 132 SMs of 64 warps of 32 lanes."""
import dataclasses
import random

from peers.sweep import call_paths
from support import model, toolkit
from support.command import BUILD, ROOT
from support.cubin import CODE_BASE, Cubin
from support.library import write_core

SMS, BLOCKS_PER_SM, WARPS_PER_BLOCK, REGISTERS, STACK_BYTES = 132, 8, 8, 64, 512
FAULTING_BLOCK = 700
FOLDER = BUILD / "bench"


def stacks_of(image, count, chance):
    """A kernel, and distinct stacks in it, most of them inside calls."""
    paths = call_paths(image)
    kernel = max(paths.values(), key=lambda path: (len(path[1]), path[0].value))[0]
    stacks = [(pc, calls) for function, (root, calls) in paths.items() if root == kernel
              for pc in range(function.value, function.value + function.size // 2, 16)]
    nested = [stack for stack in stacks if stack[1]]
    return kernel, chance.sample(nested if len(nested) >= count else stacks, count)


def registers_of(chance):
    return [model.STACK_TOP - STACK_BYTES if i == 1 else word
            for i, word in enumerate(memoryview(chance.randbytes(4 * REGISTERS)).cast("I"))]


def block_of(number, stacks, diverged, with_memory, random_registers, chance):
    registers = registers_of(chance)
    local = chance.randbytes(STACK_BYTES) if with_memory else None
    warps = []
    for index in range(WARPS_PER_BLOCK):
        sides = chance.choices(stacks, k=4 if diverged else 1)
        lanes = [model.Lane(i, (32 * index + i, 0, 0), sides[i % len(sides)][0],
                            registers_of(chance) if random_registers else registers, local=local,
                            calls=sides[i % len(sides)][1]) for i in range(32)]
        warps.append(model.Warp(number % BLOCKS_PER_SM * WARPS_PER_BLOCK + index, lanes,
                                0x11111111 if diverged else None))
    if number == FAULTING_BLOCK:
        warps[0].error_pc = warps[0].lanes[0].pc - 16
        for lane in warps[0].lanes[::len(sides)]:
            lane.exception = 14
    return model.Block((number, 0, 0), warps, number // BLOCKS_PER_SM, 4096, bytes(4096) if with_memory else None)


def h100(source="tests/kernels/calls.cu", flag="-G", stacks=8, diverged=False, with_memory=True, images=128,
         sparse_bytes=0, random_registers=False):
    """The lanes of a block have the same registers, unless they are random."""
    chance = random.Random(1)
    image = toolkit.load(toolkit.compile_cubin(ROOT / source, 90, flag))
    unused = Cubin(toolkit.compile_cubin(ROOT / "tests/kernels/types.cu", 90, "-lineinfo").read_bytes())
    kernel, places = stacks_of(image, stacks, chance)
    blocks = [block_of(i, places, diverged, with_memory, random_registers, chance)
              for i in range(SMS * BLOCKS_PER_SM)]
    grid = model.Grid(image, kernel.value, blocks, grid_dim=(4096, 1, 1), block_dim=(32 * WARPS_PER_BLOCK, 1, 1),
                      parameters=bytes(64))
    others = [unused.loaded(CODE_BASE + (1 << 32) + (i << 20)) for i in range(images - 1)]
    faulted = blocks[FAULTING_BLOCK]
    device = model.Device([grid], others, {faulted.sm: model.SmException(14, faulted.warps[0].error_pc)},
                          "Staged H100", SMS)
    memory = {0x7E0000000000 + i * (1 << 32): sparse_bytes // 45 for i in range(45 if sparse_bytes else 0)}
    return model.Core([device], {**image.memory(), **memory} if with_memory else {},
                      flags=1 if with_memory else model.LIGHT_FLAGS)


def gpus(count):
    core = h100()
    return dataclasses.replace(core, devices=core.devices * count)


def images_in_use(count, flag="-lineinfo"):
    """Each is the image of a grid of its own, with one warp."""
    chance = random.Random(1)
    cubin = Cubin(toolkit.compile_cubin(ROOT / "tests/kernels/calls.cu", 90, flag).read_bytes())
    kernel, stacks = stacks_of(cubin.loaded(), 8, chance)
    grids = []
    for i in range(count):
        pc, calls = chance.choice(stacks)
        shift = i << 20
        warp = model.warp_at(pc + shift, registers=registers_of(chance), calls=[at + shift for at in calls])
        warp.id = i % 64
        grids.append(model.Grid(cubin.loaded(CODE_BASE + shift), kernel.value + shift,
                                [model.Block((0, 0, 0), [warp], i // 64)], id=i + 1, parameters=bytes(64)))
    faulted = grids[0].blocks[0].warps[0]
    faulted.error_pc = faulted.lanes[0].pc - 16
    faulted.lanes[0].exception = 14
    return model.Core([model.Device(grids, [], {0: model.SmException(14, faulted.error_pc)}, "Staged H100", SMS)])


def deep_stacks(count=4, frames=60000):
    """A recursion that ran away, in one thread of each of a few warps."""
    chance = random.Random(1)
    image = toolkit.load(toolkit.compile_cubin(ROOT / "tests/kernels/calls.cu", 90, "-G"))
    kernel, stacks = stacks_of(image, count, chance)
    warps = [model.warp_at(pc, i, count=1, registers=registers_of(chance), calls=[calls[0]] * frames + list(calls))
             for i, (pc, calls) in enumerate(stacks)]
    warps[0].error_pc = warps[0].lanes[0].pc - 16
    warps[0].lanes[0].exception = 14
    grid = model.Grid(image, kernel.value, [model.Block((0, 0, 0), warps)], block_dim=(32 * count, 1, 1),
                      parameters=bytes(64))
    return model.Core([model.Device([grid], [], {0: model.SmException(14, warps[0].error_pc)})])


CORES = {
    "full": h100,
    "light": lambda: h100(flag="-lineinfo", with_memory=False),
    "hard": lambda: h100(source="tests/bench/large.cu", stacks=2000, diverged=True),
    "huge": lambda: h100(images=2128, sparse_bytes=90 * 10**9),
    "random": lambda: h100(random_registers=True),
    "zeros": lambda: h100(sparse_bytes=20 * 10**9),
    "8 GPUs": lambda: gpus(8),
    "10 GPUs": lambda: gpus(10),
    "400 images": lambda: images_in_use(400),
    "4,000 images": lambda: images_in_use(4000),
    "4,000 debug images": lambda: images_in_use(4000, "-G"),
    "deep": deep_stacks,
}


def saved(name):
    path = FOLDER / (name.replace(",", "").replace(" ", "-") + ".core")
    if not path.exists():
        write_core(CORES[name](), path)
    return path
