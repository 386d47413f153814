"""Runs one thread of sm_90 code from nvdisasm's text. It knows only what the samples use."""
import operator
import re
import struct

from support.model import LOCAL_WINDOW, SHARED_WINDOW, STACK_TOP, Lane

MASK = 0xFFFFFFFF
STACK_SIZE = 4096
WIDTHS = {"U8": 1, "S8": 1, "U16": 2, "S16": 2, "64": 8, "128": 16}
ILLEGAL_ADDRESS, OUT_OF_RANGE, MISALIGNED = 14, 5, 6


class Fault(Exception):
    pass


def signed(value, bits=32):
    return value - (value >> bits - 1 << bits)


def as_float(bits):
    return struct.unpack("<f", struct.pack("<I", bits))[0]


def float_bits(value):
    return struct.unpack("<I", struct.pack("<f", value))[0]


class Thread:
    def __init__(self, launch, block, shared, index):
        self.launch, self.block, self.shared, self.index = launch, block, shared, index
        self.pc, self.calls, self.state = launch.entry, [], {}
        self.local = bytearray(STACK_SIZE)

    def number(self, operand):
        """32 bits. A negated register keeps the carry that two's complement gives it."""
        if found := re.fullmatch(r"32@(lo|hi)\((.*)\)", operand):
            return self.launch.resolve(found[2]) >> 32 * (found[1] == "hi") & MASK
        if operand.lstrip("-")[0].isdigit():
            return int(operand, 0) & MASK
        if operand[0] in "-~":
            return (self.number(operand[1:]) ^ MASK) + (operand[0] == "-")
        if operand[0] == "!":
            return int(not self.number(operand[1:]))
        return 1 if operand.endswith("PT") else self.state.get(operand, 0)

    def register_after(self, register, step):
        return re.sub(r"\d+", lambda n: str(int(n[0]) + step), register)

    def pair(self, register):
        return self.number(register) | self.number(self.register_after(register, 1)) << 32

    def set(self, register, value, words=1):
        for i in range(words * (register[-1] not in "ZT")):
            self.state[self.register_after(register, i)] = value >> 32 * i & MASK

    def locate(self, name, operand, size):
        terms = operand[operand.rindex("[") + 1:-1].split("+")
        address = sum(self.pair(t[:-3]) if t.endswith(".64") else signed(self.number(t)) for t in terms)
        space = name[2:]
        if operand.startswith("c["):
            return self.launch.banks[int(operand[2:operand.index("]")], 0)], address
        for window, letter in ((SHARED_WINDOW, "S"), (LOCAL_WINDOW, "L")):
            if not space and 0 <= address - window < 1 << 24:
                space, address = letter, address - window
        if address % size:
            raise Fault(MISALIGNED)
        ranges = {"S": {0: self.shared}, "L": {STACK_TOP - STACK_SIZE: self.local}}.get(space, self.launch.memory)
        for start, data in ranges.items():
            if 0 <= address - start <= len(data) - size:
                return data, address - start
        raise Fault(OUT_OF_RANGE if space in ("S", "L") else ILLEGAL_ADDRESS)

    def check(self, name, modifiers, operands):
        """Raises the fault that a memory instruction would."""
        size = next((WIDTHS[m] for m in modifiers if m in WIDTHS), 4)
        return (*self.locate(name, operands[name[0] != "S"], size), size)

    def access(self, name, modifiers, operands):
        data, at, size = self.check(name, modifiers, operands)
        if name[0] == "S":
            value = sum(self.number(self.register_after(operands[1], i)) << 32 * i for i in range(4))
            data[at:at + size] = (value % 256**size).to_bytes(size, "little")
        else:
            value = int.from_bytes(data[at:at + size], "little", signed=bool({"S8", "S16"} & set(modifiers)))
            self.set(operands[0], value, (size + 3) // 4)

    def set_with_carries(self, result, carries, total, words=1):
        self.set(result, total, words)
        for i, carry in enumerate(carries):
            self.set(carry, int(total >> 32 * words > i))

    def split_carries(self, operands):
        count = next(i for i, operand in enumerate(operands[1:]) if not re.fullmatch("P.", operand))
        return operands[1:1 + count], operands[1 + count:]

    def do_IADD3(self, modifiers, operands):
        carries, terms = self.split_carries(operands)
        self.set_with_carries(operands[0], carries, sum(map(self.number, terms)))

    do_VIADD = do_MOV = do_UMOV = do_R2UR = do_IADD3

    def do_IMAD(self, modifiers, operands):
        carries, (a, b, c, *carry) = self.split_carries(operands)
        extend = int if "U32" in modifiers else signed
        wide = "WIDE" in modifiers
        total = extend(self.number(a)) * extend(self.number(b)) + (self.pair if wide else self.number)(c)
        self.set_with_carries(operands[0], carries, total + sum(map(self.number, carry)), 1 + wide)

    def do_LEA(self, modifiers, operands):
        carries, terms = self.split_carries(operands)
        a, b, *rest = map(self.number, terms)
        carry = rest.pop() if "X" in modifiers else 0
        wide = signed(a) if "SX32" in modifiers else a | rest[0] << 32
        shifted = wide << rest[-1] >> 32 * ("HI" in modifiers) & MASK
        self.set_with_carries(operands[0], carries, shifted + b + carry)

    do_ULEA = do_LEA

    def do_SHF(self, modifiers, operands):
        low, count, high = map(self.number, operands[1:])
        value = low | (signed(high) if modifiers[1][0] == "S" else high) << 32
        value = value << count if modifiers[0] == "L" else value >> count
        self.set(operands[0], value >> 32 * ("HI" in modifiers))

    def look_up(self, table, sources, bits):
        a, b, c = map(self.number, sources)
        return sum((int(table, 0) >> (a >> i & 1) * 4 + (b >> i & 1) * 2 + (c >> i & 1) & 1) << i
                   for i in range(bits))

    def do_LOP3(self, _, operands):
        self.set(operands[0], self.look_up(operands[4], operands[1:4], 32))

    def do_PLOP3(self, _, operands):
        self.set(operands[0], self.look_up(operands[5], operands[2:5], 1))

    def do_PRMT(self, _, operands):
        low, selector, high = map(self.number, operands[1:])
        source = (low | high << 32).to_bytes(8, "little")
        picks = [selector >> 4 * i & 15 for i in range(4)]
        self.set(operands[0], int.from_bytes(
            bytes((source[p - 8] >> 7) * 255 if p & 8 else source[p] for p in picks), "little"))

    def do_SEL(self, _, operands):
        self.set(operands[0], self.number(operands[1 if self.number(operands[3]) else 2]))

    def do_ISETP(self, modifiers, operands):
        a, b = (int(n) if "U32" in modifiers else signed(n) for n in map(self.number, operands[2:4]))
        holds = getattr(operator, modifiers[0].lower())(a, b)
        if "EX" in modifiers and a == b:
            holds = self.number(operands[5])
        self.set(operands[0], getattr(operator, {"AND": "and_", "OR": "or_"}[
            next(m for m in modifiers if m in ("AND", "OR"))])(int(holds), self.number(operands[4])))

    def do_S2R(self, _, operands):
        self.set(operands[0], {"SR_TID.X": self.index, "SR_CTAID.X": self.block, "SR_CgaCtaId": 0,
                               "SR_SWINHI": SHARED_WINDOW >> 32,
                               "SR_LMEMHIOFF": STACK_TOP - STACK_SIZE}[operands[1]])

    do_S2UR = do_S2R

    def do_HFMA2(self, _, operands):
        assert operands[1:3] == ["-RZ", "RZ"]
        self.set(operands[0], int.from_bytes(struct.pack("<ee", float(operands[4]), float(operands[3])), "little"))

    def floats(self, operands):
        return [as_float(self.number(operand)) for operand in operands[1:]]

    def do_FADD(self, _, operands):
        self.set(operands[0], float_bits(sum(self.floats(operands))))

    def do_FFMA(self, _, operands):
        a, b, *c = self.floats(operands)
        self.set(operands[0], float_bits(a * b + sum(c)))

    do_FMUL = do_FFMA

    def do_I2FP(self, _, operands):
        self.set(operands[0], float_bits(signed(self.number(operands[1]))))

    def do_F2I(self, modifiers, operands):
        self.set(operands[0], int(self.floats(operands)[0]), 1 + ("S64" in modifiers))

    def do_LEPC(self, _, operands):
        self.set(operands[0], self.launch.resolve(operands[1]), 2)

    def do_BRA(self, _, operands):
        self.pc = self.launch.resolve(operands[0])

    def do_CALL(self, _, operands):
        self.calls.insert(0, self.pc)
        self.pc = self.pair(operands[0]) if operands[0][0] == "R" else self.launch.resolve(operands[0])

    def do_RET(self, *_):
        self.pc = self.calls.pop(0)

    def do_NOP(self, *_):
        pass

    do_BSSY = do_BSYNC = do_YIELD = do_WARPSYNC = do_MEMBAR = do_ERRBAR = do_CGAERRBAR = do_NOP

    def as_lane(self, register_count, with_memory):
        depth = STACK_TOP - self.state.get("R1", STACK_TOP)
        return Lane(self.index % 32, (self.index, 0, 0), self.pc,
                    [self.state.get(f"R{i}", 0) for i in range(register_count)],
                    sum(self.state.get(f"P{i}", 0) << i for i in range(7)), calls=self.calls,
                    local=bytes(self.local[-depth:]) if with_memory and depth else None)
