"""Instructions whose results do not lead to addresses. They write made-up values, but to the right registers."""
import re

from .operations import Source, defines, is_predicate
from .words import joined

SILENT = """NOP YIELD MEMBAR ERRBAR CGAERRBAR CCTL CCTLL DEPBAR LDGDEPBAR FENCE NANOSLEEP WARPGROUP ACQBULK PREEXIT
    ENDCOLLECTIVE CGABAR_ARV CGABAR_WAIT SETSHMSZ TMACMDFLUSH TMACCTL TMAPF BLKPF GETNEXTWORKID STTM TCBAR TCCP
    TCHMMA TCIMMA TCQMMA TCOMMA ACQSHMINIT""".split()
ONE_WORD = "HADD2 HMUL2 HMNMX2 HSET2 F2FP F2IP I2I I2IP IDP FSET FMNMX3 MOVM FSWZADD VABSDIFF VABSDIFF4 VHMNMX".split()
TWO_WORDS = "DADD DMUL DFMA FFMA2 FMUL2 FADD2".split()


def made_up(seed, index):
    return hash((seed, index)) >> 8 & 0x3FFFFFFF


def arbitrary(op, words=1, results=1):
    """The same inputs give the same results. Of the sources, it records the first register of each."""
    op.writes(*op.operands[:results], words=words)
    op.reads(*(Source(name) for operand in op.operands[results:] for name in re.findall(r"\bU?[RP]\d+", operand)))
    limits = [2 if is_predicate(name) else 2**32 for name in op.outputs]

    def run(warp, lanes):
        step, values = op.begin(warp, lanes)
        seed = hash((op.pc, *(value if isinstance(value, int) else value[0] for value in values)))
        warp.registers.assign(step, joined(*(made_up(seed, i) % limit for i, limit in enumerate(limits))))
        return step
    op.run = run


defines(*ONE_WORD)(arbitrary)
defines(*TWO_WORDS)(lambda op: arbitrary(op, words=2))
defines("DSETP", "HSETP2")(lambda op: arbitrary(op, results=2))
defines("B2R")(lambda op: arbitrary(op, results=1 + is_predicate(op.operands[-1])))


@defines(*SILENT)
def silent(op):
    op.run = lambda warp, lanes: None


@defines("SETMAXREG", "TCATOMSWS", "FCHK")
def verdict(op):
    """Registers and tensor memory are always granted, and no division needs its slow path."""
    op.writes(*op.operands[:1 if op.name == "FCHK" else -1])
    op.computes(lambda: int(op.name != "FCHK" and is_predicate(op.operands[0])))


@defines("HMMA", "IMMA", "QMMA", "OMMA", "DMMA", "BMMA", "HGMMA", "IGMMA", "QGMMA")
def matrix_product(op):
    """The threads of a warp, or of four, share the M by N elements of the result."""
    shape = next(modifier for modifier in op.modifiers if modifier[0].isdigit())
    rows, columns = map(int, shape.split("x")[:2]) if "x" in shape else (16 if shape[0] == "1" else 8, 8)
    kind = op.modifiers[op.modifiers.index(shape) + 1:][:1]
    size = 8 if op.name == "DMMA" else 2 if kind == ["F16"] else 4
    arbitrary(op, words=rows * columns * size // 4 // (128 if "G" in op.name else 32))


@defines("LDTM")
def tensor_memory_load(op):
    repeats = next((int(modifier[1:]) for modifier in op.modifiers if re.fullmatch(r"x\d+", modifier)), 1)
    arbitrary(op, words=repeats * (4 if op.has("16dp256bit") else 2 if op.has("16dp128bit") else 1))
