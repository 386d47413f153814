"""Arrays in memory, and the descriptors that each compiler passes for them."""
import math
import struct
from dataclasses import dataclass

FORMATS = {"int16": "h", "int32": "i", "int64": "q", "float32": "f", "float64": "d", "vec3": "3f", "complex64": "2f"}
TRACKER = 0x55D0C0FFEE00


@dataclass
class Array:
    """`steps` make it a slice of a larger one, as in a[::2, ::-1]. Its elements count up in C's order."""
    element: str
    shape: tuple
    order: str = "C"
    steps: tuple = None
    values: list = None
    data: int = 0

    @property
    def size(self):
        return struct.calcsize(FORMATS[self.element])

    @property
    def count(self):
        return math.prod(self.shape)

    @property
    def strides(self):
        steps = self.steps or (1,) * len(self.shape)
        whole = [extent * abs(step) for extent, step in zip(self.shape, steps)]
        return [self.size * step * math.prod(whole[i + 1:] if self.order == "C" else whole[:i])
                for i, step in enumerate(steps)]

    def place(self, start):
        """Sets `data`, and gives the bytes from `start`."""
        self.data = start - sum(min(stride, 0) * (extent - 1) for extent, stride in zip(self.shape, self.strides))
        memory = bytearray(self.size * self.count * abs(math.prod(self.steps or ())))
        for number in range(self.count):
            indices = [number // math.prod(self.shape[i + 1:]) % extent for i, extent in enumerate(self.shape)]
            value = self.values[number] if self.values else number
            struct.pack_into(FORMATS[self.element], memory, self.address(indices) - start,
                             *[value] * int(FORMATS[self.element][:-1] or 1))
        return bytes(memory)

    def address(self, indices):
        return self.data + sum(index * stride for index, stride in zip(indices, self.strides))


def words(*numbers):
    return struct.pack(f"<{len(numbers)}q", *numbers)


def as_numba(a):
    return words(0, 0, a.count, a.size, a.data, *a.shape, *a.strides)


def as_warp(a):
    padding = [0] * (4 - len(a.shape))
    return struct.pack("<QQ8iH6x", a.data, 0, *a.shape, *padding, *a.strides, *padding, len(a.shape))


def as_cupy(a):
    return words(a.data, a.count, *a.shape, *a.strides)


def as_kokkos(a):
    strides = [stride // a.size for stride in a.strides]
    stored = strides if a.steps else [] if len(strides) == 1 else [strides[a.order == "F"]]
    extents = words(*a.shape) if len(a.shape) < 3 else struct.pack(f"<{len(a.shape)}I", *a.shape)
    return words(TRACKER, a.data) + extents + bytes(-len(extents) % 8) + words(*stored)
