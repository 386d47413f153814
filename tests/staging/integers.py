"""Integer and predicate instructions."""
import functools
import operator
from itertools import takewhile

from .arbitrary import arbitrary
from .operations import Source, Unknown, defines, is_predicate
from .words import MASK, joined, signed

JOINS = {"AND": operator.and_, "OR": operator.or_, "XOR": operator.xor}


def width_of(op):
    return 2 if op.has("64", "U64", "S64") else 1


def extension(op, words=1):
    return int if op.has("U32", "U64") else functools.partial(signed, bits=32 * words)


def sums(op, words):
    """Sets the outputs of an instruction that can carry. Gives its other operands, and how to pack a total."""
    carries = list(takewhile(is_predicate, op.operands[1:]))
    kept = [carry for carry in carries if not carry.endswith("T")]
    op.writes(op.operands[0], *kept, words=words)
    bits = 32 * words

    def pack(total):
        over = total >> bits
        return total % 2**bits | (over > 0) << bits | (over > 1) << bits + 32
    return op.operands[1 + len(carries):], pack if kept else int


def sources(operands, words):
    return [Source(operand, 1 if is_predicate(operand) else words) for operand in operands]


@defines("MOV")
def move(op):
    op.writes(op.operands[0], words=width_of(op))
    op.reads(Source(op.operands[1], width_of(op)))
    op.addends = (0,)
    op.computes(int)


@defines("IADD3", "IADD", "VIADD")
def add(op):
    if set(op.modifiers) - {"X", "64", "U32", "S32"}:
        raise Unknown(op.instruction.name)
    terms, pack = sums(op, width_of(op))
    op.reads(*sources(terms, width_of(op)))
    op.addends = [i for i, term in enumerate(terms) if not is_predicate(term)]
    op.computes(lambda *values: pack(sum(values)))


@defines("IMAD")
def multiply_add(op):
    words = 2 if op.has("WIDE", "HI") else 1
    (a, b, c, *carry), pack = sums(op, words)
    op.reads(a, b, Source(c, words), *carry)
    extend, modulus, dropped = extension(op) if words == 2 else int, 2**(32 * words), 32 * op.has("HI")
    if dropped:
        del op.outputs[1]
    else:
        op.addends = (0, 2) if b == "0x1" and words == 1 else (2,)
    op.computes(lambda a, b, c, carry=0: pack(extend(a) * extend(b) % modulus + c + carry) >> dropped)


@defines("LEA")
def shift_add(op):
    """A sign before the first source applies to it once it is shifted."""
    (a, b, *rest), pack = sums(op, 1)
    carry = rest.pop() if op.has("X") else "!PT"
    count, dropped, extend = int(rest.pop(), 0), 32 * op.has("HI"), signed if op.has("SX32") else int
    flip, one = MASK * (a[0] in "-~"), int(a[0] == "-")
    op.reads(a.lstrip("-~"), b, rest[0] if rest else "RZ", carry)
    op.addends = (1,)
    op.computes(lambda a, b, c, carry:
                pack(((extend(a) | c << 32) << count >> dropped & MASK ^ flip) + one + b + carry))


@defines("SHF")
def shift(op):
    limit, dropped = 32 * width_of(op), 32 * op.has("HI")
    extend, wraps = signed if op.has("S32", "S64") else int, op.has("W")
    direction = operator.lshift if op.has("L") else operator.rshift
    op.writes(op.operands[0])
    op.reads(*op.operands[1:])
    op.computes(lambda low, count, high:
                direction(low | extend(high) << 32, count % limit if wraps else min(count, limit)) >> dropped)


@functools.cache
def truth_table(table):
    rows = [[-(row >> bit & 1 ^ 1) for bit in (2, 1, 0)] for row in range(8) if table >> row & 1]

    def look_up(a, b, c):
        result = 0
        for x, y, z in rows:
            result |= (a ^ x) & (b ^ y) & (c ^ z)
        return result & MASK
    return look_up


@defines("LOP3")
def logic(op):
    *results, a, b, c, table, other = op.operands
    look_up, join = truth_table(int(table, 0)), operator.and_ if op.has("PAND") else operator.or_
    op.writes(*reversed(results))
    op.reads(a, b, c, other)
    op.addends = (0, 1, 2)
    op.computes(lambda a, b, c, other: (result := look_up(a, b, c)) | join(result != 0, other) << 32)


@defines("PLOP3")
def predicate_logic(op):
    if len(op.operands) != 7:
        raise Unknown(op.instruction.name)
    first, second = (int(table, 0) for table in op.operands[5:])
    op.writes(*op.operands[:2])
    op.reads(*op.operands[2:5])
    op.computes(lambda a, b, c: first >> (row := 4 * a + 2 * b + c) & 1 | (second >> row & 1) << 32)


def permute(low, selector, high):
    source, result = low | high << 32, 0
    for i in range(4):
        byte = source >> 8 * (selector >> 4 * i & 7) & 255
        result |= ((byte >> 7) * 255 if selector >> 4 * i & 8 else byte) << 8 * i
    return result


def selects(op, *choices):
    op.writes(op.operands[0], words=width_of(op))
    op.reads(*choices, op.operands[3])
    op.choose = lambda a, b, first: 1 - first
    op.computes(lambda a, b, first: a if first else b)


@defines("SEL")
def select(op):
    selects(op, *sources(op.operands[1:3], width_of(op)))


def compares(op, holds, *operands):
    """The second result is that of the opposite comparison."""
    join = next(JOINS[modifier] for modifier in op.modifiers if modifier in JOINS)
    op.writes(*op.operands[:2])
    op.reads(*operands, *op.operands[4:])
    op.computes(lambda a, b, other, *lower: join(result := holds(a, b, *lower), other) | join(not result, other) << 32)


@defines("ISETP")
def compare(op):
    relation, extend = getattr(operator, op.modifiers[0].lower()), extension(op, width_of(op))
    compares(op, lambda a, b, lower=None: lower if a == b and lower is not None else relation(extend(a), extend(b)),
             *sources(op.operands[2:4], width_of(op)))


@defines("IMNMX", "VIMNMX", "VIMNMX3", "VIADDMNMX")
def extreme(op):
    if op.has("S16x2", "U16x2"):
        return arbitrary(op)
    result, *terms = (operand for operand in op.operands if not is_predicate(operand))
    at = max(i for i, operand in enumerate(op.operands) if not is_predicate(operand))
    if any(is_predicate(operand) and not operand.endswith("T") for operand in op.operands[:at]):
        raise Unknown(op.instruction.name)
    extend, adds, clips = extension(op, width_of(op)), op.name == "VIADDMNMX", op.has("RELU")

    def pick(least, *values):
        values = ((values[0] + values[1]) & MASK, values[2]) if adds else [v % 2**(32 * width_of(op)) for v in values]
        best = (min if least else max)(map(extend, values))
        return max(best, 0) if clips else best
    op.writes(result, words=width_of(op))
    op.reads(op.operands[at + 1], *sources(terms, width_of(op)))
    op.computes(pick)


def extend_field(op, value, count):
    count = count % 32 if op.has("W") else min(count, 32)
    return value % 2**count if op.has("U32") or not count else signed(value, count)


def highest_bit(op, value):
    position = (value if op.has("U32") or value < 2**31 else value ^ MASK).bit_length() - 1
    return 31 - position if op.has("SH") and position >= 0 else position


PLAIN = {
    "PRMT": lambda op, *values: permute(*values),
    "IABS": lambda op, value: abs(signed(value)),
    "POPC": lambda op, value: value.bit_count(),
    "BREV": lambda op, value: int(f"{value:032b}"[::-1], 2),
    "BMSK": lambda op, at, count: (1 << min(count, 32)) - 1 << (at % 32 if op.has("W") else min(at, 32)),
    "SGXT": extend_field,
    "FLO": highest_bit,
}


@defines(*PLAIN)
def plain(op):
    if op.name == "PRMT" and op.modifiers or any(map(is_predicate, op.operands)):
        raise Unknown(op.instruction.name)
    op.writes(op.operands[0])
    op.reads(*op.operands[1:])
    op.computes(functools.partial(PLAIN[op.name], op))


def byte_shift(*names):
    return next((8 * int(name[1]) for name in names if name in ("B1", "B2", "B3")), 0)


def masked_predicates(bank, mask):
    return {bit: f"{bank[:-1]}{bit}" for bit in range(7) if int(mask, 0) >> bit & 1}


@defines("P2R", "P2UR")
def pack_predicates(op):
    result, bank, rest, mask = op.operands
    predicates, shift = masked_predicates(bank, mask), byte_shift(*op.modifiers)
    op.writes(result)
    op.reads(rest, *predicates.values())
    op.computes(lambda rest, *values: rest & ~(int(mask, 0) << shift) |
                sum(value << bit for value, bit in zip(values, predicates)) << shift)


@defines("R2P", "R2UP")
def unpack_predicates(op):
    bank, source, mask = [*op.operands, "0xff"][:3]  # nvdisasm leaves out a full mask
    predicates, shift = masked_predicates(bank, mask), byte_shift(*source.split("."))
    op.writes(*predicates.values())
    op.reads(source)
    op.computes(lambda value: joined(*(value >> shift + bit & 1 for bit in predicates)))
