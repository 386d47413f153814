"""Single-precision instructions. Integer division goes through them, and so do the indices of resampling."""
import math
import operator
import re
import struct

from .arbitrary import arbitrary
from .integers import compares, selects
from .operations import Source, defines
from .words import signed

FLOAT, BITS = struct.Struct("<f"), struct.Struct("<I")
INFINITY, NAN = 0x7F800000, 0x7FFFFFFF


def as_float(bits):
    return FLOAT.unpack(BITS.pack(bits))[0]


def float_bits(value, rounding=None):
    if not abs(value) < 3.4028235e38:
        return NAN if math.isnan(value) else INFINITY | (value < 0) << 31
    bits = BITS.unpack(FLOAT.pack(value))[0]
    if rounding and as_float(bits) != value:
        away = rounding == ("RM" if value < 0 else "RP")
        bits += away - (abs(as_float(bits)) > abs(value))
    return bits


def rounding_of(op):
    return next((modifier for modifier in op.modifiers if modifier in ("RP", "RM", "RZ")), None)


def immediate(text):
    return float(re.sub("[QS]NAN", "NAN", text))


def float_source(text, convert=as_float):
    if not re.search(r"R|c\[", text):
        return Source(text if text.startswith("0x") else str(float_bits(immediate(text))), convert=convert)
    keep, flip = 0x7FFFFFFF if "|" in text else 0xFFFFFFFF, (text[0] == "-") << 31
    return Source(text.lstrip("-").replace("|", ""), convert=lambda bits: convert(bits & keep ^ flip))


@defines("FADD", "FMUL", "FFMA")
def arithmetic(op):
    function = {"FADD": operator.add, "FMUL": operator.mul, "FFMA": lambda a, b, c: a * b + c}[op.name]
    scale = next((int(m[1]) ** (1 if m[0] == "M" else -1) for m in op.modifiers if re.fullmatch(r"[MD]\d", m)), 1)
    rounding, finish = rounding_of(op), (lambda x: min(1.0, max(0.0, x))) if op.has("SAT") else (lambda x: x * scale)
    op.writes(op.operands[0])
    op.reads(*map(float_source, op.operands[1:]))
    op.computes(lambda *values: float_bits(finish(function(*values)), rounding))


@defines("FSEL")
def select(op):
    selects(op, *(float_source(operand, int) for operand in op.operands[1:3]))


@defines("FMNMX")
def extreme(op):
    op.writes(op.operands[0])
    op.reads(*map(float_source, op.operands[1:3]), op.operands[3])
    op.computes(lambda a, b, least: float_bits(b if math.isnan(a) else min(a, b) if least else max(a, b)))


@defines("FSETP")
def compare(op):
    name = op.modifiers[0]
    unordered = name == "NAN" or name.endswith("U")
    relation = getattr(operator, name[:2].lower(), lambda a, b: name == "NUM")
    compares(op, lambda a, b: unordered if math.isnan(a) or math.isnan(b) else relation(a, b),
             *map(float_source, op.operands[2:4]))


@defines("MUFU")
def reciprocal(op):
    if op.modifiers != ["RCP"]:
        return arbitrary(op)
    op.writes(op.operands[0])
    op.reads(float_source(op.operands[1]))
    op.computes(lambda value: float_bits(1 / value if value else math.copysign(math.inf, value)))


def integer_type(op):
    """Whether it is signed, and its bits."""
    name = next((modifier for modifier in op.modifiers if re.fullmatch(r"[SU]\d+", modifier)), "S32")
    return name[0] == "S", int(name[1:])


@defines("I2F", "I2FP")
def from_integer(op):
    is_signed, bits = integer_type(op)
    if op.has("F64", "F16", "BF16") or "." in op.operands[1]:
        return arbitrary(op, words=1 + op.has("F64"))
    rounding = rounding_of(op)
    op.writes(op.operands[0])
    op.reads(Source(op.operands[1], 1 + (bits == 64)))
    op.computes(lambda value: float_bits(signed(value, bits) if is_signed else value % 2**bits, rounding))


def rounder(op):
    return math.trunc if op.has("TRUNC") else math.floor if op.has("FLOOR") else math.ceil if op.has("CEIL") else round


@defines("F2I")
def to_integer(op):
    is_signed, bits = integer_type(op)
    if op.has("F64", "F16", "BF16"):
        return arbitrary(op, words=1 + (bits == 64))
    least, whole = -is_signed << bits - 1, rounder(op)
    op.writes(op.operands[0], words=1 + (bits == 64))
    op.reads(float_source(op.operands[1]))
    op.computes(lambda value: 0 if math.isnan(value) else whole(max(least, min(least + 2**bits - 1, value))))


@defines("FRND")
def to_whole(op):
    if op.has("F64", "F16", "BF16"):
        return arbitrary(op, words=1 + op.has("F64"))
    whole = rounder(op)
    op.writes(op.operands[0])
    op.reads(float_source(op.operands[1]))
    op.computes(lambda value: float_bits(whole(value) if math.isfinite(value) else value))


@defines("F2F")
def convert(op):
    arbitrary(op, words=1 + (next(modifier for modifier in op.modifiers if modifier[-1].isdigit()) == "F64"))


@defines("HFMA2")
def half_pair(op):
    """The compiler loads a constant as -0 * 0 plus two halves."""
    if op.operands[1:3] != ["-RZ", "RZ"] or len(op.operands) != 5 or op.has("BF16_V2"):
        return arbitrary(op)
    value, = BITS.unpack(struct.pack("<ee", immediate(op.operands[4]), immediate(op.operands[3])))
    op.writes(op.operands[0])
    op.computes(lambda: value)
