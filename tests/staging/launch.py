"""Runs a grid's warps in turn until one fails or all are stuck, and gives the state as a core."""
import re
import struct

from support import model, toolkit

from .code import EXTERNALS, Code
from .memory import ILLEGAL_ADDRESS, MISALIGNED, OUT_OF_RANGE, Fault, Memory
from .warp import STACK_SIZE, WARP_ASSERT, Position, Warp

MOST_ROUNDS = 5003
STACK = {model.STACK_TOP - STACK_SIZE: bytes(STACK_SIZE)}
STOPPERS = "EXIT", "RET", "CALL", "BRA", "BAR", "BPT"


class GivenMemory(Memory):
    """Has only some ranges: for each space, bytes by address. Every thread has a stack."""

    def __init__(self, ranges):
        super().__init__()
        self.ranges = ranges

    def holder(self, location, size):
        space, address = location
        for start, data in (STACK if space[0] == "local" else self.ranges.get(space, {})).items():
            if 0 <= address - start <= len(data) - size:
                return data[address - start:address - start + 4]
        raise Fault(ILLEGAL_ADDRESS if space == "global" else OUT_OF_RANGE)

    def check(self, locations, size):
        for location in locations:
            if location[1] % size:
                raise Fault(MISALIGNED)
            self.holder(location, size)

    def initial(self, location, size):
        return int.from_bytes(self.holder(location, 1), "little")

    def current(self, space, start, initial):
        data = bytearray(initial) + bytes(3)
        for (where, address), (word, lane) in self.cells.items():
            if where == space and 0 <= address - start < len(initial):
                struct.pack_into("<I", data, address - start, word[lane])
        return bytes(data[:-3])


class LaunchedWarp(Warp):
    error_pc, exception = None, 0

    def step(self):
        pc = self.group.pc
        try:
            super().step()
        except Fault as fault:
            self.exception, self.error_pc = self.exception or fault.args[0], self.error_pc or pc
        if self.has_asserted:
            self.exception = WARP_ASSERT

    def run_on(self, distance):
        """Past its fault, by that many bytes of code, or until it needs what the faulting load never delivers."""
        awaited = set(self.code[self.error_pc].outputs) - {"RZ", "PT"}
        for _ in range(distance // 16 - 1):
            operation = self.code[self.group.pc]
            if operation.name in STOPPERS or operation.uses(awaited):
                break
            self.step()

    def dump(self, with_memory):
        highest = max(int(name[1:]) for name in self.registers if re.fullmatch(r"R\d+", str(name)))
        state = self.state(max(highest + 8 & ~7, 24), self.exception, self.error_pc)
        for lane in state.lanes if with_memory else ():
            if depth := model.STACK_TOP - (lane.registers[1] or model.STACK_TOP):
                lane.local = self.memory.current(self.space_of("local", lane.id), lane.registers[1], bytes(depth))
        return state


class Launch:
    """Of the first kernel in the cubin, or of the one whose name contains `kernel`. `memory` has bytes by address."""

    def __init__(self, cubin_path, blocks, threads, parameters, memory, kernel="", dynamic_shared=0):
        self.image = image = toolkit.load(cubin_path, externals=EXTERNALS)
        kernel = next(f for f in image.functions if f.is_kernel and kernel in f.name)
        self.entry, self.parameters, self.threads, self.code = kernel.value, parameters, threads, Code(image)
        positions = [[Position((blocks, 1, 1), (threads, 1, 1), (block, 0, 0), first // 32)
                      for first in range(0, threads, 32)] for block in range(blocks)]
        constants = positions[0][0].driver_constants(image.sm)
        bank = b"".join(struct.pack("<I", constants.get(at, 0)) for at in range(0, image.parameter_offset, 4))
        shared = image.by_name.get(".nv.shared." + kernel.name)
        self.shared_size = (shared.size if shared else 0) + dynamic_shared
        self.memory = GivenMemory({
            "global": {**image.memory(), **memory},
            **{("constant", number): {0: data} for number, data in self.code.banks(kernel.name).items()},
            ("constant", 0): {0: bank + parameters},
            **{("shared", (block, 0, 0)): {0: bytes(self.shared_size)} for block in range(blocks)}})
        self.code.prepare(self.code.sections)
        self.blocks = [[LaunchedWarp(self.code, self.memory, self.entry, one) for one in block] for block in positions]

    def run(self, distance=16, rounds=MOST_ROUNDS):
        """A warp that faults stops up to `distance` bytes after the instruction."""
        for _ in range(rounds):
            for warps in self.blocks:
                live = [warp for warp in warps if warp.live]
                release = all(warp.at_barrier for warp in live)
                for warp in live:
                    warp.at_barrier &= not release
                    if not warp.at_barrier:
                        warp.step()
                    if warp.error_pc:
                        warp.run_on(distance)
                    if warp.exception or warp.trapped:
                        return self
        return self

    def core(self, with_memory):
        blocks, exceptions, size = [], {}, self.shared_size
        for number, warps in enumerate(self.blocks):
            live, index = [warp for warp in warps if warp.live], (number, 0, 0)
            shared = self.memory.current(("shared", index), 0, bytes(size)) if with_memory and size else None
            blocks.append(model.Block(index, [warp.dump(with_memory) for warp in live], number, size, shared))
            exceptions.update({number: model.SmException(w.exception, w.error_pc) for w in live if w.exception})
        grid = model.Grid(self.image, self.entry, [block for block in blocks if block.warps],
                          grid_dim=(len(blocks), 1, 1), block_dim=(self.threads, 1, 1), parameters=self.parameters)
        memory = {start: self.memory.current("global", start, data)
                  for start, data in self.memory.ranges["global"].items() if with_memory}
        return model.Core([model.Device([grid], exceptions=exceptions)], memory,
                          flags=1 if with_memory else model.LIGHT_FLAGS)
