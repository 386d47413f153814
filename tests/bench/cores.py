"""Staged cores of a full H100: 132 SMs of 64 warps of 32 lanes."""
import random

from peers.sweep import call_paths
from support import model, toolkit
from support.command import BUILD, ROOT
from support.cubin import CODE_BASE, Cubin
from support.library import write_core

SMS, BLOCKS_PER_SM, WARPS_PER_BLOCK, REGISTERS, STACK_BYTES = 132, 8, 8, 64, 512
FAULTING_BLOCK = 700


def stacks_of(image, count, chance):
    """A kernel, and distinct stacks in it, most of them inside calls."""
    paths = call_paths(image)
    kernel = max(paths.values(), key=lambda path: (len(path[1]), path[0].value))[0]
    stacks = [(pc, calls) for function, (root, calls) in paths.items() if root == kernel
              for pc in range(function.value, function.value + function.size // 2, 16)]
    nested = [stack for stack in stacks if stack[1]]
    return kernel, chance.sample(nested if len(nested) >= count else stacks, count)


def block_of(number, stacks, diverged, with_memory, chance):
    registers = [chance.getrandbits(32) for _ in range(REGISTERS)]
    registers[1] = model.STACK_TOP - STACK_BYTES
    local = chance.randbytes(STACK_BYTES) if with_memory else None
    warps = []
    for index in range(WARPS_PER_BLOCK):
        sides = chance.choices(stacks, k=4 if diverged else 1)
        lanes = [model.Lane(i, (32 * index + i, 0, 0), sides[i % len(sides)][0], registers, local=local,
                            calls=sides[i % len(sides)][1]) for i in range(32)]
        warps.append(model.Warp(number % BLOCKS_PER_SM * WARPS_PER_BLOCK + index, lanes,
                                0x11111111 if diverged else None))
    if number == FAULTING_BLOCK:
        warps[0].error_pc = warps[0].lanes[0].pc - 16
        for lane in warps[0].lanes[::len(sides)]:
            lane.exception = 14
    return model.Block((number, 0, 0), warps, number // BLOCKS_PER_SM, 4096, bytes(4096) if with_memory else None)


def h100(source="tests/kernels/calls.cu", flag="-G", stacks=8, diverged=False, with_memory=True, images=128,
         sparse_bytes=0):
    chance = random.Random(1)
    image = toolkit.load(toolkit.compile_cubin(ROOT / source, 90, flag))
    unused = Cubin(toolkit.compile_cubin(ROOT / "tests/kernels/types.cu", 90, "-lineinfo").read_bytes())
    kernel, places = stacks_of(image, stacks, chance)
    blocks = [block_of(i, places, diverged, with_memory, chance) for i in range(SMS * BLOCKS_PER_SM)]
    grid = model.Grid(image, kernel.value, blocks, grid_dim=(4096, 1, 1), block_dim=(32 * WARPS_PER_BLOCK, 1, 1),
                      parameters=bytes(64))
    others = [unused.loaded(CODE_BASE + (1 << 32) + (i << 20)) for i in range(images - 1)]
    faulted = blocks[FAULTING_BLOCK]
    device = model.Device([grid], others, {faulted.sm: model.SmException(14, faulted.warps[0].error_pc)},
                          "Staged H100", SMS)
    memory = {0x7E0000000000 + i * (1 << 32): sparse_bytes // 45 for i in range(45 if sparse_bytes else 0)}
    return model.Core([device], {**image.memory(), **memory} if with_memory else {},
                      flags=1 if with_memory else model.LIGHT_FLAGS)


VARIANTS = {
    "full": {},
    "light": dict(flag="-lineinfo", with_memory=False),
    "hard": dict(source="tests/bench/large.cu", stacks=2000, diverged=True),
    "huge": dict(images=2128, sparse_bytes=90 * 10**9),
}


def saved(name):
    path = BUILD / "bench" / f"{name}.core"
    if not path.exists():
        write_core(h100(**VARIANTS[name]), path)
    return path
