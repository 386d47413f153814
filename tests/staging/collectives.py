"""Instructions that read other lanes, or what a thread knows about itself."""
import functools
import operator

from .integers import JOINS, width_of
from .operations import Source, Unknown, defines, is_predicate
from .words import MASK, each, lanes_where, members, of_lane, signed, spread


def across(op, function):
    """As Operation.computes, but the function gets the warp, the lanes that run it, and the values of all lanes."""
    def run(warp, lanes):
        step, values = op.begin(warp, lanes)
        warp.registers.assign(step, function(warp, lanes, *values))
        return step
    op.run = run


@defines("S2R", "S2UR", "CS2R", "CS2UR")
def special(op):
    op.writes(op.operands[0], words=2 if op.name[0] == "C" and not op.has("32") else 1)
    across(op, lambda warp, lanes: warp.special(op.operands[1]))


@defines("R2UR")
def to_uniform(op):
    *flags, result, source = op.operands
    op.writes(result, *flags)
    op.reads(source)

    def run(warp, lanes):
        step, (values,) = op.begin(warp, lanes)
        first = members(lanes)[0]
        warp.registers.put(step, 0, of_lane(values, first), [(step.inputs[0], first)] * 32)
        if flags:
            warp.registers.put(step, 1, each(lambda value: int(value != of_lane(values, first)), values))
        return step
    op.run = run


def shuffle_source(mode, lane, operand, bounds):
    """The lane to read, or None when it is out of bounds."""
    operand, segment = operand & 31, bounds >> 8 & 31
    limit = lane & segment | bounds & 31 & ~segment
    source = {"IDX": lane & segment | operand & ~segment, "UP": lane - operand, "DOWN": lane + operand,
              "BFLY": lane ^ operand}[mode]
    return source if (source >= limit if mode == "UP" else source <= limit) else None


@defines("SHFL")
def shuffle(op):
    op.writes(op.operands[1], op.operands[0])
    op.reads(*op.operands[2:])

    def run(warp, lanes):
        step, (values, *how) = op.begin(warp, lanes)
        found = each(functools.partial(shuffle_source, op.modifiers[0]), list(range(32)), *how)
        sources = [lane if source is None else source for lane, source in enumerate(found)]
        warp.registers.put(step, 0, [of_lane(values, one) for one in sources], [(step.inputs[0], s) for s in sources])
        warp.registers.put(step, 1, [int(source is not None) for source in found])
        return step
    op.run = run


@defines("VOTE", "VOTEU")
def vote(op):
    def count(warp, lanes, values):
        ballot = lanes_where(values) & lanes
        return {"ALL": ballot == lanes, "ANY": ballot != 0, "EQ": ballot in (0, lanes)}[op.modifiers[0]] | ballot << 32
    op.writes(*reversed(op.operands[:-1]))
    op.reads(op.operands[-1])
    across(op, count)


@defines("MATCH")
def match(op):
    if not op.has("ANY"):
        raise Unknown(op.instruction.name)
    op.writes(op.operands[0])
    op.reads(Source(op.operands[1], width_of(op)))
    across(op, lambda warp, lanes, values: [lanes & lanes_where([other == value for other in spread(values)])
                                            for value in spread(values)])


@defines("REDUX", "CREDUX")
def reduce(op):
    functions = {**JOINS, "SUM": operator.add, "MIN": min, "MAX": max}
    function = next((functions[modifier] for modifier in op.modifiers if modifier in functions), operator.and_)
    extend = signed if op.has("S32") else int
    op.writes(op.operands[0])
    op.reads(op.operands[1])
    across(op, lambda warp, lanes, values:
           functools.reduce(function, (extend(of_lane(values, lane)) for lane in members(lanes))) & MASK)


@defines("ELECT")
def elect(op):
    op.writes(*op.operands[:2])
    op.reads(*filter(is_predicate, op.operands[2:]))
    across(op, lambda warp, lanes, *_: [(lane == members(lanes)[0]) | members(lanes)[0] << 32 for lane in range(32)])
