"""Declares an access of a run to be a fault, lets the warp go on for a while, and gives its state as a core."""
import struct
from collections import defaultdict, namedtuple
from dataclasses import dataclass
from itertools import chain, zip_longest

from staging.memory import ILLEGAL_ADDRESS, MISALIGNED, OUT_OF_RANGE, Fault
from staging.operations import Unknown
from staging.warp import WARP_ASSERT
from staging.words import Word, members
from support import model

from . import truth
from .exploration import start

FARTHEST_STOP = 120
MMU_FAULT = 30
SHARED_SIZE = 0x38000
PAGE = 256
RARE = "SYNCS", "BLKCP", "BLKRED", "TMALDG", "TMASTG", "TMAREDG", "LDGMC", "STAS", "REDAS", "ARRIVES"
# What a called function need not restore.
SCRATCH = [*(f"R{i}" for i in range(255) if i == 0 or 3 <= i < 16 or i >= 32 and i % 8 < 4),
           *(f"UR{i}" for i in range(36)), *(f"{bank}{i}" for bank in ("P", "UP") for i in range(7))]

# When an access was made: by which of its operands, and which of its results never came.
Moment = namedtuple("Moment", "clock side awaited")


@dataclass
class Planted:
    warp: object
    exception: int
    error_pc: int
    truth: object
    shared_size: int = SHARED_SIZE
    moment: Moment = None


def ends_run(warp, awaited):
    """Whether the warp has to stop before its next instruction."""
    operation = warp.code[warp.group.pc]
    if operation.name in ("EXIT", "BPT"):
        return bool(warp.lanes_for(operation.conditions))
    return operation.uses(awaited)


def run_on(warp, count, lanes, awaited):
    """Up to that many instructions. Gives each with its step, up to the last after which some of the lanes were running
    code of the image."""
    ran, good = [], 0
    try:
        while len(ran) < count and not ends_run(warp, awaited):
            ran.append((warp.code[warp.group.pc], warp.step()))
            warp.code.section_at(warp.group.pc)
            good = len(ran) if warp.group.lanes & lanes else good
    except (Unknown, Fault):
        pass
    return ran[:good]


def plant_access(kernel, before, side, chance):
    """`before` is the warp as it comes to the access. A load that faults delivers nothing in half of the cases, and the
    warp then stops where it needs the result. In the others it delivers, and the warp goes on regardless."""
    warp = before.fork()
    step = warp.step()
    operation, addresses = step.operation, step.places[side]
    access, lanes = operation.accesses[side], sum(1 << lane for lane in addresses)
    is_misaligned = any(address % access.size for address in addresses.values())
    shared = [max(places.values(), default=0) for one, places in zip(operation.accesses, step.places)
              if one.space == access.space == "shared" and one is not access]
    if is_misaligned and len(step.places) > 1 or any(other >= min(addresses.values()) for other in shared):
        return None  # nothing would tell which of its accesses failed
    awaited = [name for name in operation.outputs if name[-1].isdigit()] if chance.random() < 0.5 else []
    warp.registers.update({name: before.registers[name] for name in awaited})
    count = len(run_on(warp.fork(), chance.randrange(FARTHEST_STOP), lanes, awaited))
    ran = run_on(warp, count, lanes, awaited)
    known = truth.of_access(kernel, warp, step, side, chance.choice(members(warp.group.lanes & lanes)))
    # A warp that stands at the access again looks just as if that one had faulted, and stopped it at once.
    coming = run_on(warp.fork(), 1, lanes, ()) if warp.group.pc == operation.pc else []
    later = [again for other, again in ran + coming if other is operation and again]
    known.later_addresses = [again.places[side] for again in later]
    known.later_rounds = [truth.of_access(kernel, warp, again, side, known.lane) for again in later
                          if known.lane in again.places[side]]
    known.is_delivered = bool(operation.outputs) and not awaited
    known.lateness = len(ran) + 1
    known.aftermath = [f"(the load {'delivers nothing' if awaited else 'delivers'})"] * bool(operation.outputs) + [
        f"{other}{'' if again or not other.guard else '  (skipped)'}" for other, again in ran]
    exception = (MISALIGNED if is_misaligned else OUT_OF_RANGE if access.space == "shared" else
                 chance.choice([ILLEGAL_ADDRESS, MMU_FAULT]))
    return Planted(warp, exception, operation.pc, known,
                   min(SHARED_SIZE, *addresses.values()) if exception == OUT_OF_RANGE else SHARED_SIZE,
                   Moment(before.clock, side, awaited))


def chosen_accesses(kernel, runs, count, chance):
    """Places in the code are equally likely, however often they ran, and the kinds of access take turns."""
    reached = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for pc, side in run.visits:
            operation = kernel.code[pc]
            access = operation.accesses[side]
            kind = "shared" if access.space == "shared" else access.kind
            reached[kind, operation.name in RARE][pc].append((run, side))
    orders = [chance.sample(list(places.items()), min(len(places), 1 if kind == "shared" else count))
              for (kind, _), places in reached.items()]
    turns = dict(filter(None, chain(*zip_longest(*chance.sample(orders, len(orders))))))
    for pc, choices in list(turns.items())[:count]:
        run, side = chance.choice(choices)
        yield run, chance.choice(run.visits[pc, side]), side


def plant_accesses(kernel, runs, count, chance):
    by_run = defaultdict(list)
    for run, clock, side in chosen_accesses(kernel, runs, count, chance):
        by_run[run].append((clock, side))
    for run, moments in by_run.items():
        warp = start(kernel, run.guess)
        for clock, side in sorted(moments):
            while warp.clock < clock:
                warp.step()
            if planted := plant_access(kernel, warp, side, chance):
                yield planted


def plant_asserts(kernel, runs, count, chance):
    """The driver's handler has used every register that it may."""
    warps = list({run.warp.group.calls: run.warp for run in runs if run.warp.has_asserted}.values())
    for warp in chance.sample(warps, min(count, len(warps))):
        if known := truth.of_assert(kernel, warp):
            warp = warp.fork()
            warp.registers.update({name: Word(chance.getrandbits(1 if "P" in name else 32)) for name in SCRATCH})
            yield Planted(warp, WARP_ASSERT, None, known)


def dumped(warp, space, start, size):
    cells = warp.memory.cells
    found = (cells.get((space, at)) for at in range(start, start + size, 4))
    return struct.pack(f"<{size // 4}I", *(cell[0][cell[1]] if cell else 0 for cell in found))


def grid_of(kernel, planted, number, with_memory):
    warp, position = planted.warp, planted.warp.position
    state = warp.state(255, planted.exception, planted.error_pc)
    state.barrier_scope = 0
    for lane in state.lanes:
        lane.exception *= lane.id == planted.truth.lane
        depth = model.STACK_TOP - lane.registers[1]
        if with_memory and 0 < depth < 1 << 16:
            lane.local = dumped(warp, warp.space_of("local", lane.id), lane.registers[1], depth)
    size = planted.shared_size & ~3
    shared = dumped(warp, warp.space_of("shared", 0), 0, size) if with_memory and size else None
    return model.Grid(kernel.image, kernel.entry, [model.Block(position.block, [state], number, size, shared)],
                      number + 1, position.grid_dim, position.block_dim, parameters=warp.memory.parameters())


def light_core(kernel, faults):
    """A grid for each fault."""
    return model.Core([model.Device([grid_of(kernel, planted, number, False) for number, planted in enumerate(faults)],
                                    sms=len(faults))])


def core_with_memory(kernel, planted):
    """It has the pages that the warp touched, but for those of the fault."""
    pages = {address & -PAGE for space, address in planted.warp.memory.cells
             if space == "global" and address >= kernel.image.end}
    pages -= {address & -PAGE for address in getattr(planted.truth, "addresses", {}).values()}
    memory = {page: dumped(planted.warp, "global", page, PAGE) for page in sorted(pages) if page < 2**63}
    return model.Core([model.Device([grid_of(kernel, planted, 0, True)])], {**kernel.globals, **memory}, flags=1)
