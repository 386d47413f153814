"""Runs a grid's warps in turn until one fails or all are stuck, and gives the state as a core."""
import re
import struct

from support import model, toolkit

from .thread import WIDTHS, Fault, Thread

DRIVER_ASSERT = 0x7F0500001200
WARP_ASSERT = 12
MOST_ROUNDS = 5003
MEMORY_OPERATIONS = {"LD", "LDG", "LDL", "LDS", "LDC", "ULDC", "ST", "STG", "STL", "STS"}
STOPPERS = ("EXIT", "RET", "CALL", "BRA", "BAR", "BPT")


class Warp:
    def __init__(self, number, threads):
        self.number, self.threads, self.active = number, threads, threads
        self.at_barrier, self.trapped, self.error_pc, self.exception = False, False, None, 0

    def step(self, code):
        # Lanes that are behind go first, which brings a diverged warp together again.
        behind = min(thread.calls[::-1] + [thread.pc] for thread in self.threads)
        self.active = [thread for thread in self.threads if thread.calls[::-1] + [thread.pc] == behind]
        pc = behind[-1]
        if pc == DRIVER_ASSERT:
            self.exception = WARP_ASSERT
            return
        instruction = code[pc]
        name, *modifiers = instruction.name.split(".")
        running = [t for t in self.active if t.number(instruction.guard or "PT")]
        for thread in self.active:
            thread.pc += 16
        if name in MEMORY_OPERATIONS:
            self.access(pc, running, name, modifiers, instruction.operands)
        elif name == "EXIT":
            self.threads = [thread for thread in self.threads if thread not in running]
        elif name == "BAR":
            self.at_barrier = True
        elif name == "BPT":
            self.trapped = bool(running)
        else:
            for thread in running:
                getattr(thread, "do_" + name)(modifiers, instruction.operands)

    def access(self, pc, threads, *instruction):
        try:
            for thread in threads:
                thread.check(*instruction)
        except Fault as fault:
            self.exception, self.error_pc = self.exception or fault.args[0], self.error_pc or pc
            return
        for thread in threads:
            thread.access(*instruction)

    def run_on(self, code, distance):
        """Past its fault, by that many bytes of code, or until it needs what the faulting load never delivers."""
        fault = code[self.error_pc]
        first = int(fault.operands[0][1:]) if fault.name.startswith("LD") else 255
        words = max(WIDTHS.get(modifier, 4) for modifier in fault.name.split(".")) // 4 or 1
        awaited = {f"R{first + i}" for i in range(words)}
        for _ in range(distance // 16 - 1):
            instruction = code[self.active[0].pc]
            if instruction.name.startswith(STOPPERS) or awaited & set(re.findall(r"\bR\d+", str(instruction.operands))):
                break
            self.step(code)

    def state(self, with_memory):
        highest = max(int(name[1:]) for t in self.threads for name in t.state if re.fullmatch(r"R\d+", name))
        lanes = [thread.as_lane(max(highest + 8 & ~7, 24), with_memory) for thread in self.threads]
        active = [lane for lane, thread in zip(lanes, self.threads) if thread in self.active]
        for lane in active:
            lane.exception, lane.syscall_depth = self.exception, int(self.exception == WARP_ASSERT)
        return model.Warp(self.number, lanes, sum(1 << lane.id for lane in active), self.error_pc, self.trapped,
                          [self.active[0].state.get(f"UR{i}", 0) for i in range(63)],
                          barrier_scope=3 * self.at_barrier)


class Launch:
    def __init__(self, cubin_path, blocks, threads, parameters, memory):
        self.image = toolkit.load(cubin_path, externals={"__assertfail": DRIVER_ASSERT})
        kernel = next(f for f in self.image.functions if f.is_kernel)
        self.entry, self.parameters, self.threads = kernel.value, parameters, threads
        instructions, labels = toolkit.disassemble(cubin_path)
        self.code = {self.image.by_name[i.section].address + i.offset: i for i in instructions}
        self.names = {name: self.image.by_name[section].address + at for name, (section, at) in labels.items()}
        self.names.update({s.name: s.value for s in self.image.symbols}, __assertfail=DRIVER_ASSERT)
        self.memory = {at: bytearray(data) for at, data in {**self.image.memory(), **memory}.items()}
        self.banks = {number: self.memory[at] for number, at in self.image.banks.items()}
        self.banks[0] = struct.pack("<6I2QI", threads, 1, 1, blocks, 1, 1, model.SHARED_WINDOW, model.LOCAL_WINDOW,
                                    model.STACK_TOP).ljust(self.image.parameter_offset, b"\0") + parameters
        shared = self.image.by_name.get(".nv.shared." + kernel.name)
        self.shared = [bytearray(shared.size if shared else 0) for _ in range(blocks)]
        self.blocks = [[Warp(first // 32, [Thread(self, block, self.shared[block], i)
                                           for i in range(first, min(first + 32, threads))])
                        for first in range(0, threads, 32)] for block in range(blocks)]

    def resolve(self, operand):
        return self.names[re.findall(r"[\w$.]+", operand.replace("@srel", ""))[-1]]

    def run(self, distance=16):
        """A warp that faults stops up to `distance` bytes after the instruction."""
        for _ in range(MOST_ROUNDS):
            for warps in self.blocks:
                live = [warp for warp in warps if warp.threads]
                release = all(warp.at_barrier for warp in live)
                for warp in live:
                    warp.at_barrier &= not release
                    if not warp.at_barrier:
                        warp.step(self.code)
                    if warp.error_pc:
                        warp.run_on(self.code, distance)
                    if warp.exception or warp.trapped:
                        return self
        return self

    def core(self, with_memory):
        blocks, exceptions = [], {}
        for number, (warps, shared) in enumerate(zip(self.blocks, self.shared)):
            live = [warp for warp in warps if warp.threads]
            blocks.append(model.Block((number, 0, 0), [warp.state(with_memory) for warp in live], number,
                                      len(shared), bytes(shared) if with_memory and shared else None))
            exceptions.update({number: model.SmException(w.exception, w.error_pc) for w in live if w.exception})
        grid = model.Grid(self.image, self.entry, [block for block in blocks if block.warps],
                          grid_dim=(len(blocks), 1, 1), block_dim=(self.threads, 1, 1), parameters=self.parameters)
        return model.Core([model.Device([grid], exceptions=exceptions)], self.memory if with_memory else {},
                          flags=1 if with_memory else model.LIGHT_FLAGS)
