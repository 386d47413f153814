"""Instructions that decide which lanes run what."""
from .operations import Source, Unknown, defines, is_predicate
from .words import MASK, lanes_where, members, of_lane, signed

DRIVER_ASSERT = 0x7F0500001200


def conditional(op, function):
    """The function gets the warp, the lanes in which the predicates among the operands hold too, and the step."""
    others = op.sources
    op.reads(*others, *filter(is_predicate, op.operands))
    op.conditions += op.sources[len(others):]

    def run(warp, lanes):
        step, values = op.begin(warp, lanes)
        for value in values[len(others):]:
            lanes &= lanes_where(value)
        function(warp, lanes, *values[:len(others)])
        return step
    op.run = run


def by_target(lanes, values):
    targets = {}
    for lane in members(lanes):
        targets[of_lane(values, lane)] = targets.get(of_lane(values, lane), 0) | 1 << lane
    return targets.items()


@defines("BRA")
def branch(op):
    target = op.base + int(op.operands[-1], 0)

    def go(warp, lanes, wanted=MASK):
        if op.has("DIV", "CONV"):
            lanes *= (wanted & warp.live & ~warp.group.lanes != 0) == op.has("DIV")
        elif op.has("ANY") and lanes:
            lanes = warp.group.lanes
        warp.send(lanes, target)
    op.reads(*(operand for operand in op.operands[:-1] if not is_predicate(operand)))
    conditional(op, go)


@defines("BRX", "BRXU")
def indirect_branch(op):
    register, offset = (op.operands[-1] + " 0").split()[:2]

    def go(warp, lanes, values):
        for value, some in by_target(lanes, values):
            warp.send(some, op.pc + 16 + int(offset, 0) + signed(value, 64))
    op.reads(Source(register, 2))
    conditional(op, go)


@defines("CALL")
def call(op):
    *register, offset = (op.operands[-1] + " 0" * op.operands[-1].split()[-1].startswith(("R", "UR"))).split()
    origin = int(offset, 0) + (0 if op.has("ABS") else op.base)

    def go(warp, lanes, values=0):
        for value, some in by_target(lanes, values):
            target = origin + value
            # The compiler also leaves loops with a guarded call, which never returns.
            is_jump = op.guard and op.has("REL") and target not in warp.code.entries
            warp.send(some, target, warp.group.calls if is_jump else (op.pc + 16, *warp.group.calls))
    op.reads(*(Source(name, 2) for name in register))
    conditional(op, go)


@defines("RET")
def return_(op):
    def go(warp, lanes):
        if not warp.group.calls:
            raise Unknown("a return without a call")
        warp.send(lanes, warp.group.calls[0], warp.group.calls[1:])
    conditional(op, go)


@defines("LEPC")
def program_counter(op):
    op.writes(op.operands[0], words=2)
    op.computes(lambda: op.base + int(op.operands[1], 0) if op.operands[1:] else op.pc)


@defines("EXIT")
def exit_(op):
    conditional(op, lambda warp, lanes: warp.retire(lanes))


@defines("BPT")
def trap(op):
    conditional(op, lambda warp, lanes: setattr(warp, "trapped", bool(lanes)))


def barrier_of(op):
    return next(operand for operand in op.operands if operand[0] == "B")


@defines("BSSY")
def open_region(op):
    conditional(op, lambda warp, lanes: warp.regions.update({barrier_of(op): lanes}))


@defines("BREAK")
def leave_region(op):
    name = barrier_of(op)
    conditional(op, lambda warp, lanes: warp.regions.update({name: warp.regions.get(name, 0) & ~lanes}))


@defines("BSYNC")
def close_region(op):
    conditional(op, lambda warp, lanes: warp.wait(barrier_of(op)))


@defines("BMOV")
def move_region(op):
    target, source = op.operands
    if target[0] == "R":
        op.writes(target)

        def run(warp, lanes):
            warp.registers.assign(op.begin(warp, lanes)[0], warp.regions.get(source, 0))
        op.run = run
    else:
        op.reads(source if source[0] != "B" else "RZ")
        conditional(op, lambda warp, lanes, values: warp.regions.update({target: of_lane(values, members(lanes)[0])}))


@defines("WARPSYNC")
def converge(op):
    op.reads("-0x1" if op.has("ALL") else next(operand for operand in op.operands if not is_predicate(operand)))
    conditional(op, lambda warp, lanes, mask: lanes and warp.wait(of_lane(mask, members(lanes)[0])))


@defines("BAR")
def block_barrier(op):
    def run(warp, lanes):
        warp.wait(MASK)
        warp.at_barrier = not op.has("ARV") and warp.group.lanes == warp.live
    op.run = run
