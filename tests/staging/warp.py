"""Runs one warp. Its lanes go in groups, which part at branches and wait for each other where the code says so."""
import copy
from collections import namedtuple
from dataclasses import dataclass, replace

from support import model

from .control import DRIVER_ASSERT
from .operations import Unknown
from .registers import Registers
from .words import lanes_where, members, spread

BANK_WINDOW = 0x7F4200000000  # where bank 0 lies among generic addresses, for __grid_constant__ parameters
WINDOWS = {model.SHARED_WINDOW: "shared", model.LOCAL_WINDOW: "local", BANK_WINDOW: ("constant", 0)}
WINDOW_SIZE = 1 << 24
STACK_SIZE = 4096
WARP_ASSERT = 12
Decision = namedtuple("Decision", "operation lanes taken predicates")


@dataclass
class Group:
    lanes: int
    pc: int
    calls: tuple = ()  # return addresses, innermost first
    awaited: object = None  # a mask of lanes, or the name of a convergence barrier


@dataclass(frozen=True)
class Position:
    """Of a warp in its launch."""
    grid_dim: tuple
    block_dim: tuple
    block: tuple
    number: int

    def thread(self, lane):
        (x, y, _), index = self.block_dim, 32 * self.number + lane
        return index % x, index // x % y, index // x // y

    def driver_constants(self, sm):
        """What the driver puts in bank 0 before the parameters, by offset."""
        dims, grid, windows, stack = (0x360, 0x370, 0x2F0, 0x37C) if sm >= 100 else (0, 0xC, 0x18, 0x28)
        parameters, skipped = (0x348, 0x380) if sm >= 100 else (0x198, 0x210) if sm >= 90 else (0x40, 0)
        pointers = {windows: model.SHARED_WINDOW, windows + 8: model.LOCAL_WINDOW, parameters: BANK_WINDOW + skipped}
        runs = {dims: self.block_dim, grid: self.grid_dim, stack: [model.STACK_TOP],
                **{start: [pointer & 0xFFFFFFFF, pointer >> 32] for start, pointer in pointers.items()}}
        return {start + 4 * i: word for start, words in runs.items() for i, word in enumerate(words)}


class Warp:
    def __init__(self, code, memory, entry, position):
        x, y, z = position.block_dim
        self.code, self.memory, self.position = code, memory, position
        self.registers, self.regions, self.clock, self.decisions = Registers(memory), {}, 0, []
        self.live = (1 << min(x * y * z - 32 * position.number, 32)) - 1
        self.groups = [Group(self.live, entry)]
        self.at_barrier = self.trapped = False

    def fork(self):
        twin = copy.copy(self)
        twin.memory, twin.decisions = self.memory.fork(), list(self.decisions)
        twin.registers, twin.regions = Registers(twin.memory, self.registers), dict(self.regions)
        twin.groups = [replace(group) for group in self.groups]
        return twin

    @property
    def group(self):
        """The one that runs next."""
        return self.groups[0]

    @property
    def has_asserted(self):
        return bool(self.groups) and self.group.pc == DRIVER_ASSERT

    def lanes_for(self, conditions):
        lanes = self.group.lanes
        for condition in conditions:
            lanes &= lanes_where(condition.read(self.registers))
        return lanes

    def step(self):
        """Runs an instruction. Gives its Step, if any lane ran it and it has one."""
        group = self.groups[0]
        operation, lanes = self.code[group.pc], group.lanes
        group.pc += 16
        self.clock += 1
        if operation.decides:
            self.decisions.append(Decision(operation, lanes, self.lanes_for(operation.conditions),
                                           [self.registers[one.keys[0]] for one in operation.conditions]))
        if operation.guard:
            lanes = self.lanes_for([operation.guard])
        step = operation.run(self, lanes) if lanes else None
        if len(self.groups) > 1 or not group.lanes or group.awaited is not None:
            self.schedule()
        return step

    def send(self, lanes, pc, calls=None):
        """Those of the running lanes go to the PC, once the others have to wait."""
        group = self.group
        calls = group.calls if calls is None else calls
        if lanes == group.lanes:
            group.pc, group.calls = pc, calls
        elif lanes:
            group.lanes &= ~lanes
            self.groups.insert(1, Group(lanes, pc, calls))

    def retire(self, lanes):
        self.group.lanes &= ~lanes
        self.live &= ~lanes

    def wait(self, awaited):
        self.group.awaited = awaited

    def schedule(self):
        groups = [group for group in self.groups if group.lanes]
        if groups and groups[0].awaited is not None or len(groups) < len(self.groups):
            groups = self.regrouped(groups)
        self.groups = groups

    def regrouped(self, groups):
        """Releases those whose company is complete. When all wait in vain, the first goes on alone."""
        def is_complete(awaited):
            arrived = sum(group.lanes for group in groups if group.awaited == awaited)
            return not self.regions.get(awaited, awaited if isinstance(awaited, int) else 0) & self.live & ~arrived

        done = [group.awaited for group in groups if group.awaited is not None and is_complete(group.awaited)]
        if not done and all(group.awaited is not None for group in groups):
            done = [group.awaited for group in groups[:1]]
        released = {}
        for group in groups:
            if group.awaited in done:
                released.setdefault((group.pc, group.calls), Group(0, group.pc, group.calls)).lanes |= group.lanes
        others = (group for group in groups if group.awaited not in done)
        return [*released.values(), *sorted(others, key=lambda group: group.awaited is not None)]

    def window_of(self, address):
        start = address & -WINDOW_SIZE
        return (WINDOWS[start], address - start) if start in WINDOWS else ("global", address)

    def space_of(self, name, lane):
        block = self.position.block
        return (name, block, 32 * self.position.number + lane) if name == "local" else (
            (name, block) if name == "shared" else name)

    def locate(self, access, addresses):
        """Each lane's location. Raises the fault that the access would."""
        locations = {}
        for lane, address in addresses.items():
            space, address = self.window_of(address) if access.space == "generic" else (access.space, address)
            locations[lane] = self.space_of(space, lane), address
        self.memory.check(locations.values(), access.size)
        return locations

    def special(self, name):
        position, (name, _, axis) = self.position, name.partition(".")
        if name in ("SR_TID", "SR_CTAID") and axis:
            axis = "XYZ".index(axis)
            return position.block[axis] if name == "SR_CTAID" else [position.thread(i)[axis] for i in range(32)]
        by_lane = {"SR_LANEID": lambda i: i, "SR_EQMASK": lambda i: 1 << i, "SR_LTMASK": lambda i: (1 << i) - 1,
                   "SR_LEMASK": lambda i: (2 << i) - 1, "SR_GTMASK": lambda i: -2 << i, "SR_GEMASK": lambda i: -1 << i}
        if name in by_lane:
            return [by_lane[name](lane) for lane in range(32)]
        fixed = {"SRZ": 0, "SR_CgaCtaId": 0, "SR_CgaSize": 1, "SR_VIRTUALSMID": 0, "SR_VIRTID": position.number << 8,
                 "SR_SWINHI": model.SHARED_WINDOW >> 32, "SR_LMEMHIOFF": model.STACK_TOP - STACK_SIZE,
                 "SR_CLOCKLO": 1000 * self.clock, "SR_GLOBALTIMERLO": 1000 * self.clock}
        if name not in fixed:
            raise Unknown(name)
        return fixed[name]

    def state(self, register_count, exception=0, error_pc=None):
        """As a core has it. The lanes that run next have the exception."""
        def bits(prefix):
            return [sum(value << i for i, value in enumerate(values))
                    for values in zip(*map(spread, self.registers.of_bank(prefix, 7)))]

        rows, predicates = list(zip(*map(spread, self.registers.of_bank("R", register_count)))), bits("P")
        lanes = [model.Lane(lane, self.position.thread(lane), group.pc, list(rows[lane]), predicates[lane],
                            exception * (group is self.group), list(group.calls), int(group.pc == DRIVER_ASSERT))
                 for group in self.groups for lane in members(group.lanes)]
        return model.Warp(self.position.number, sorted(lanes, key=lambda lane: lane.id), self.group.lanes, error_pc,
                          self.trapped, self.registers.of_bank("UR", 255 if self.code.image.sm >= 100 else 63),
                          bits("UP")[0], 3 * self.at_barrier)
