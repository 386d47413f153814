"""A GPU's state as plain data. raw.py and library.py each turn it into a core."""
from dataclasses import dataclass, field

SHARED_WINDOW, LOCAL_WINDOW = 0x7F4000000000, 0x7F4100000000
STACK_TOP = 0xFFFDC0
LIGHT_FLAGS = 0x2F


@dataclass
class Lane:
    id: int
    thread: tuple
    pc: int
    registers: list = field(default_factory=lambda: [0] * 32)
    predicates: int = 0
    exception: int = 0
    calls: list = ()  # return addresses, innermost first
    syscall_depth: int = 0
    local: bytes = None  # it ends at STACK_TOP


@dataclass
class Warp:
    id: int
    lanes: list
    active: int = None  # default: all
    error_pc: int = None
    broken: bool = False
    uniform: list = field(default_factory=lambda: [0] * 63)
    uniform_predicates: int = 0
    barrier_scope: int = 0

    @property
    def valid(self):
        return sum(1 << lane.id for lane in self.lanes)

    @property
    def active_lanes(self):
        return self.valid if self.active is None else self.active


@dataclass
class Block:
    index: tuple
    warps: list
    sm: int = 0
    shared_size: int = 0
    shared: bytes = None


@dataclass
class Grid:
    image: object  # a loaded Cubin
    entry: int
    blocks: list
    id: int = 1
    grid_dim: tuple = (1, 1, 1)
    block_dim: tuple = (32, 1, 1)
    cluster_dim: tuple = (0, 0, 0)
    parameters: bytes = None

    def cluster_of(self, block):
        return tuple(i // max(size, 1) for i, size in zip(block.index, self.cluster_dim))

    @property
    def banks(self):
        return [(address, self.image.by_name[f".nv.constant{n}"].size, n)
                for n, address in self.image.banks.items()]


@dataclass
class SmException:
    code: int
    error_pc: int = None
    cluster_target: tuple = None
    text: str = None


@dataclass
class Device:
    grids: list = ()
    other_images: list = ()
    exceptions: dict = field(default_factory=dict)  # by SM
    name: str = "Staged GPU"
    sms: int = 4

    @property
    def images(self):
        return list({id(image): image for image in [*self.other_images, *(g.image for g in self.grids)]}.values())

    @property
    def sm_version(self):
        return self.images[-1].sm if self.images else 90

    @property
    def uniform_registers(self):
        return 255 if self.sm_version >= 100 else 63


@dataclass
class Core:
    devices: list
    memory: dict = field(default_factory=dict)  # address -> bytes, or a number of zeros
    managed: dict = field(default_factory=dict)
    flags: int = LIGHT_FLAGS
    time: int = 0


def warp_at(pc, number=0, count=32, **lane_fields):
    """Warp `number` of a one-dimensional block, with all its lanes alike."""
    return Warp(number, [Lane(i, (32 * number + i, 0, 0), pc, **lane_fields) for i in range(count)])
