"""Instructions that reach memory."""
import operator
import re
from dataclasses import dataclass

from .arbitrary import made_up
from .operations import Source, Unknown, defines, is_predicate, registers_from
from .words import MASK, Word, each, joined, lanes_where, members, signed, spread

SPACES = {"G": "global", "S": "shared", "L": "local", "": "generic"}


@dataclass
class Access:
    """A memory operand. `terms` are the sources that are added up to its address."""
    kind: str
    space: str
    size: int
    terms: range
    address_of: object


def size_of(op):
    for modifier in op.modifiers:
        if found := re.fullmatch(r"(?:[USF]|BF)?(8|16|32|64|128|256)(?:x(\d))?", modifier):
            return int(found[1]) // 8 * int(found[2] or 1)
    return 4


def accesses(op, operand, kind, space, size):
    """Adds a memory operand, such as desc[UR4][R2.64+0x10], to the operation and to its sources."""
    is_wide = space in ("global", "generic")
    terms, scales, offset = [], [], 0
    for term in operand[operand.rindex("[") + 1:-1].split("+"):
        if found := re.fullmatch(r"(U?R\w+?)(?:\.(64|U32|X\d+))?", term):
            terms.append(Source(found[1], 2 if is_wide and found[2] != "U32" else 1))
            scales.append(int(found[2][1:]) if "X" in term else 1)
        else:
            offset = int(term, 0)
    mask = (2**64 - 1 if is_wide else MASK) & (-size if op.has("ZFILL") and is_wide else -1)
    first = len(op.sources)
    op.reads(*op.sources, *terms)
    op.accesses.append(Access(kind, space, size, range(first, len(op.sources)), (
        lambda value: value + offset & mask) if scales == [1] else (
        lambda *values: sum(map(operator.mul, values, scales)) + offset & mask)))


def transfers(op, function, condition=None):
    """The function gets the warp, the step, and each lane's location for the first memory operand. Lanes in which the
    condition is false reach no memory there."""
    condition = condition and Source(condition)
    op.conditions += [condition] if condition else []

    def run(warp, lanes):
        step, values = op.begin(warp, lanes)
        reaching = members(lanes & lanes_where(condition.read(warp.registers)) if condition else lanes)
        step.places = []
        for access in op.accesses:
            addresses = spread(each(access.address_of, *values[access.terms.start:access.terms.stop]))
            step.places.append({lane: addresses[lane] for lane in (members(lanes) if step.places else reaching)})
        function(warp, step, warp.locate(op.accesses[0], step.places[0]))
        return step
    op.run = run


def memory_operands(op):
    return [operand for operand in op.operands if operand.endswith("]") and not re.fullmatch(r"desc\[\w+\]", operand)]


def data_registers(operands, size):
    """An access of 256 bits names two runs of registers, the upper half first."""
    count = max(size // 4 // len(operands), 1)
    return [name for operand in reversed(operands) for name in registers_from(operand, count)]


def fetch(warp, step, locations, size, is_signed=False):
    memory = warp.memory
    for index in range(max(size // 4, 1)):
        values, copies = [0] * 32, [None] * 32
        for lane, (space, address) in locations.items():
            if size < 4 or address % 4:
                value, copies[lane] = memory.read_bytes((space, address + 4 * index), min(size, 4))
                values[lane] = signed(value, 8 * size) & MASK if is_signed else value
            else:
                word, source = copies[lane] = memory.read((space, address + 4 * index), size)
                values[lane] = word[source]
        warp.registers.put(step, index, values, copies)


def poll(warp, locations, size):
    for location in set(locations.values()):
        warp.memory.poll(warp, location, size)


@defines("LD", "LDG", "LDS", "LDL", "LDC", "LDCU", "LDGMC")
def load(op):
    [operand], size = memory_operands(op), size_of(op)
    at = op.operands.index(operand)
    if op.name in ("LDC", "LDCU"):
        if not operand.startswith("c["):
            raise Unknown(op.instruction.name)
        space = "constant", int(operand[2:operand.index("]")], 0)
    else:
        space = SPACES[op.name[2:3]]
    if any(map(is_predicate, op.operands[:at])):
        raise Unknown(op.instruction.name)
    op.outputs = data_registers(op.operands[:at], size)
    accesses(op, operand, "read", space, size)
    is_signed, is_volatile = op.has("S8", "S16"), op.has("STRONG", "MMIO")

    def read(warp, step, locations):
        if is_volatile:
            poll(warp, locations, size)
        fetch(warp, step, locations, size, is_signed)
    transfers(op, read, *filter(is_predicate, op.operands[at + 1:]))


def deposit(memory, location, size, words, lane):
    space, address = location
    for index, word in enumerate(words):
        if size < 4 or address % 4:
            memory.write_bytes((space, address + 4 * index), min(size, 4), word[lane])
        else:
            memory.write((space, address + 4 * index), word, lane)


@defines("ST", "STG", "STS", "STL")
def store(op):
    size = size_of(op)
    data = data_registers([operand for operand in op.operands[1:] if "R" in operand], size)
    op.reads(*data)
    accesses(op, op.operands[0], "write", SPACES[op.name[2:]], size)

    def write(warp, step, locations):
        words = step.inputs[:len(data)]
        for lane, location in locations.items():
            deposit(warp.memory, location, size, words, lane)
    transfers(op, write)


ATOMICS = {
    "ADD": operator.add, "MIN": min, "MAX": max, "AND": operator.and_, "OR": operator.or_, "XOR": operator.xor,
    "EXCH": lambda old, new: new, "CAS": lambda old, expected, new: new if old == expected else old,
    "CAST": lambda old, expected, new: new, "POPC": lambda old: old + 1,
    "INC": lambda old, limit: 0 if old >= limit else old + 1,
    "DEC": lambda old, limit: limit if old == 0 or old > limit else old - 1,
}


@defines("ATOM", "ATOMG", "ATOMS", "RED", "REDG")
def atomic(op):
    """Floats are added as integers. CAST, which only says whether it stored, always does."""
    [operand], size = memory_operands(op), size_of(op)
    at, words = op.operands.index(operand), max(size // 4, 1)
    function = next((ATOMICS[modifier] for modifier in op.modifiers if modifier in ATOMICS), None)
    if not function:
        raise Unknown(".".join([op.name, *op.modifiers]))
    extend = (lambda value: signed(value, 8 * size)) if op.has("S32", "S64") else int
    data = [registers_from(one, words) for one in op.operands[at + 1:]]
    op.writes(*reversed(op.operands[:at]), words=words)
    op.reads(*(name for names in data for name in names))
    accesses(op, operand, "atomic", "global" if op.name == "RED" else SPACES[op.name[4:] or op.name[3:].strip("M")],
             size)

    def update(warp, step, locations):
        poll(warp, locations, size)
        results = [0] * 32
        for lane, (space, address) in locations.items():
            old = joined(*(warp.memory.read_bytes((space, address + 4 * i), min(size, 4))[0] for i in range(words)))
            given = [joined(*(word[lane] for word in step.inputs[i * words:][:words])) for i in range(len(data))]
            new = function(*map(extend, (old, *given)))
            deposit(warp.memory, (space, address), size, [Word(new >> 32 * i & MASK) for i in range(words)], 0)
            results[lane] = (1 if op.has("CAST") else old) | 1 << 32 * words
        warp.registers.assign(step, results)
    transfers(op, update)


def moves_nothing(warp, step, locations):
    """For data that no address depends on."""
    outputs = step.operation.outputs
    warp.registers.assign(step, joined(*(1 if is_predicate(name) else made_up(warp.clock, i)
                                         for i, name in enumerate(outputs))))


@defines("LDSM", "STSM")
def matrix(op):
    """Eight lanes give the rows of each matrix."""
    count = 4 if op.has("4") else 2 if op.has("2") else 1
    if op.name == "LDSM":
        op.writes(op.operands[0], words=count)
    accesses(op, *memory_operands(op), "read" if op.name == "LDSM" else "write", "shared", 16)

    def rows_only(warp, step, locations):
        step.places[0] = {lane: address for lane, address in step.places[0].items() if lane < 8 * count}
        moves_nothing(warp, step, locations)
    transfers(op, rows_only)


@defines("LDGSTS")
def copy(op):
    target, source = memory_operands(op)
    accesses(op, source, "read", "global", size_of(op))
    accesses(op, target, "write", "shared", size_of(op))
    transfers(op, moves_nothing, *filter(is_predicate, op.operands))


@defines("SYNCS", "ARRIVES")
def mbarrier(op):
    """Every wait succeeds at once."""
    if not memory_operands(op):
        op.run = lambda warp, lanes: None
        return
    [operand] = memory_operands(op)
    op.writes(*op.operands[:op.operands.index(operand)], words=2)
    accesses(op, operand, "read" if op.has("PHASECHK") else "write" if op.has("EXCH") else "atomic", "shared", 8)
    transfers(op, moves_nothing)


def signals(op, target):
    """The register after that of a copy's target has the address of its mbarrier."""
    accesses(op, re.sub(r"(?<=R)\d+", lambda number: str(int(number[0]) + 1), target), "atomic", "shared", 8)


@defines("STAS", "REDAS")
def remote_store(op):
    accesses(op, op.operands[0], "write" if op.name == "STAS" else "atomic", "shared", size_of(op))
    signals(op, op.operands[0])
    transfers(op, moves_nothing)


@defines("BLKCP", "BLKRED")
def bulk_copy(op):
    """The modifiers name the spaces of the target and of the source."""
    sides = zip(memory_operands(op), ("write", "read"), (SPACES[letter] for letter in op.modifiers[:2]))
    for operand, kind, space in sorted(sides, key=operator.itemgetter(2)):
        accesses(op, operand, kind, space, 16)
    if op.modifiers[0] == "S":
        signals(op, op.operands[0])
    transfers(op, moves_nothing)


@defines("TMALDG", "TMASTG", "TMAREDG")
def tensor_copy(op):
    """Its one address outside shared memory is that of the tensor map."""
    block, tensor_map = memory_operands(op)
    accesses(op, tensor_map, "read", "generic", 64)
    accesses(op, block, "write" if op.name == "TMALDG" else "read", "shared", 16)
    if op.name == "TMALDG":
        signals(op, block)
    transfers(op, moves_nothing)


@defines("QSPC")
def query_space(op):
    wanted = SPACES[op.modifiers[-1].replace("D", "S")]  # D is the shared memory of the whole cluster
    op.writes(*op.operands[:2])
    accesses(op, op.operands[2], "query", "generic", 1)
    [access], op.accesses = op.accesses, []

    def run(warp, lanes):
        step, values = op.begin(warp, lanes)
        warp.registers.assign(step, each(lambda *terms: int(warp.window_of(access.address_of(*terms))[0] == wanted),
                                         *values))
        return step
    op.run = run
