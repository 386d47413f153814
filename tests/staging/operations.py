"""Turns nvdisasm's text of an instruction into something that a warp can run."""
import re

from .words import MASK, Step, each

BUILDERS = {}


class Unknown(Exception):
    """The interpreter cannot tell what an instruction does."""


def defines(*names):
    """The function gets an Operation, and sets its `run`. A uniform twin, such as UIADD3, needs no entry."""
    def register(builder):
        BUILDERS.update(dict.fromkeys(names, builder))
        return builder
    return register


def is_predicate(operand):
    return bool(re.fullmatch(r"!?U?P[\dT]", operand))


def registers_from(operand, count):
    found = re.fullmatch(r"(U?R)(\d+)(\..*)?", operand)
    return [f"{found[1]}{int(found[2]) + i}" for i in range(count)] if found else [operand.split(".")[0]] * count


class Source:
    """An operand that is read. `keys` name its words in the warp's registers, which also serve immediates (a number)
    and constants (a location). `convert` makes one value of them."""

    def __init__(self, text, words=1, convert=None):
        self.sign, body = re.fullmatch(r"([-~!]?)(.*)", text).groups()
        if body[0].isdigit():
            self.sign, self.keys = "", [int(text, 0) >> 32 * i & MASK for i in range(words)]
        elif found := re.fullmatch(r"c\[(\w+)\] ?\[(-?0x\w+|U?RZ)\]", body):
            offset = 0 if "Z" in found[2] else int(found[2], 0) % 2**16
            self.keys = [(("constant", int(found[1], 0)), offset + 4 * i) for i in range(words)]
        elif re.fullmatch(r"U?[RP](\d+|Z|T)(\.\w+)*", body):
            self.keys = registers_from(body, words)
        else:
            raise Unknown(text)
        self.convert = convert or self.integer(words, body.endswith(".SIGN"))

    def integer(self, words, is_sign_bit):
        """A negated operand keeps the carry that two's complement gives it."""
        flip = {"": 0, "!": 1}.get(self.sign, 2**(32 * words) - 1)
        one = int(self.sign == "-")
        if is_sign_bit:
            return lambda word: word >> 31 ^ flip
        if words == 2:
            return lambda low, high: ((low | high << 32) ^ flip) + one
        return (lambda word: (word ^ flip) + one) if flip else None

    def read(self, registers):
        if self.convert:
            return each(self.convert, *[registers[key].values for key in self.keys])
        return registers[self.keys[0]].values


class Operation:
    """`outputs` are the registers that it writes. `addends` are the sources that go into its result as they are, the
    way that a pointer goes into an address; of these, `choose` may pick one by the values of all sources.
    It `decides` when its `conditions` send lanes elsewhere, or keep them from memory."""

    def __init__(self, pc, instruction):
        self.pc, self.instruction = pc, instruction
        self.base = pc - instruction.offset  # what its targets count from
        self.name, *self.modifiers = instruction.name.split(".")
        if self.name not in BUILDERS and self.name[0] == "U":
            self.name = self.name[1:]
        self.operands = instruction.operands
        self.guard = instruction.guard and Source(instruction.guard)
        self.outputs, self.sources, self.keys, self.addends, self.choose, self.accesses = [], [], [], (), None, []
        self.conditions, self.function = [self.guard] if self.guard else [], None
        if self.name not in BUILDERS:
            raise Unknown(instruction.name)
        BUILDERS[self.name](self)
        self.decides = bool(self.conditions and (self.accesses or self.name in ("BRA", "EXIT", "CALL", "RET", "BPT")))

    def __str__(self):
        guard = f"@{self.instruction.guard} " if self.guard else ""
        return f"{self.instruction.offset:#06x} {guard}{self.instruction.name} {', '.join(self.operands)}"

    def has(self, *modifiers):
        return any(modifier in self.modifiers for modifier in modifiers)

    def uses(self, names):
        return not {*self.keys, *self.outputs, *(one.keys[0] for one in self.conditions)}.isdisjoint(names)

    def reads(self, *sources):
        self.sources = [Source(one) if isinstance(one, str) else one for one in sources]
        self.keys = [key for source in self.sources for key in source.keys]

    def writes(self, *operands, words=1):
        self.outputs = [name for operand in operands
                        for name in registers_from(operand, 1 if is_predicate(operand) else words)]

    def begin(self, warp, lanes):
        """The step, and the values of the sources."""
        registers = warp.registers
        return (Step(self, lanes, [registers[key] for key in self.keys]),
                [source.read(registers) for source in self.sources])

    def computes(self, function):
        """For one lane, the function gives all outputs as one number: 32 bits for each, the first lowest."""
        def run(warp, lanes):
            step, values = self.begin(warp, lanes)
            warp.registers.assign(step, each(function, *values))
            return step
        self.run, self.function = run, function
