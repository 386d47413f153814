"""A core, with its threads, frames, values and memory."""
from __future__ import annotations

import ctypes
import json
import math
import operator
from dataclasses import dataclass, field
from typing import Any, Iterable, Literal, Sequence, get_args, overload

from . import _library
from ._command import FilePath, as_list
from ._errors import InvalidError
from ._library import Handle, from_c, to_c

# In the order of the library's enumerations.
State = Literal["known", "optimized_out", "not_dumped", "unreadable"]
Space = Literal["generic", "global", "shared", "local", "constant", "parameter"]
NUMPY_KINDS = "uibfVc"

READ_BYTES = 16 << 20


@dataclass(frozen=True)
class Value:
    """A variable, or the result of an expression."""
    name: str | None
    type: str | None
    text: str | None  # in gdb's notation; None unless the state is "known"
    state: State
    is_argument: bool
    is_uncertain: bool  # its register was just being assigned

    def __str__(self) -> str:
        return self.text if self.text is not None else f"<{self.state.replace('_', ' ')}>"


@dataclass(frozen=True)
class Array:
    """A copy of device memory, which `numpy.asarray` takes. An element that NumPy lacks comes as raw bytes."""
    address: int
    space: Space
    type: str  # of an element, such as "float"
    typestr: str  # the same for NumPy, such as "<f4"
    shape: tuple[int, ...]
    is_uncertain: bool  # the register of its address may hold something else
    data: memoryview = field(repr=False)  # in C's order

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return {"version": 3, "data": self.data, "shape": self.shape, "typestr": self.typestr}


def xyz(index: Sequence[int]) -> tuple[int, int, int]:
    return index[0], index[1], index[2]


def read_value(handle: Handle, name: str, *arguments: object) -> Value:
    out = _library.Value()
    return handle.call(name, *arguments, out, then=lambda: Value(
        from_c(out.name), from_c(out.type), from_c(out.text), get_args(State)[out.state], out.is_argument,
        out.is_uncertain))


def read_memory(handle: Handle, thread: int, space: Space, address: int, size: int) -> memoryview:
    address, size = operator.index(address), operator.index(size)
    if space not in get_args(Space):
        raise InvalidError(f"no address space {space!r}; there are {', '.join(get_args(Space))}")
    if min(address, size) < 0 or address + size > 1 << 64:
        raise InvalidError(f"{size} bytes at {address:#x} are not a range of addresses")
    handle.require_open()
    # In parts, so that a size which is far too large fails before it has taken all memory.
    data, part = bytearray(), ctypes.create_string_buffer(min(size, READ_BYTES))
    while length := min(size - len(data), READ_BYTES):
        handle.call("read", thread, get_args(Space).index(space), address + len(data), part, length,
                    then=lambda: data.extend(memoryview(part)[:length]))
    return memoryview(data)


@dataclass(frozen=True)
class Frame:
    """A call in a thread's stack. What is unknown is None."""
    _handle: Handle = field(repr=False)
    _thread: int = field(repr=False)
    _variable_count: int = field(repr=False)
    number: int  # from the innermost
    pc: int
    function: str | None
    mangled: str | None
    file: str | None
    line: int | None
    column: int | None
    inlined: bool

    @property
    def variables(self) -> dict[str, Value]:
        """The arguments and locals that are in scope, by name. They need code that was built with -G."""
        self._handle.require_open()
        found: dict[str, Value] = {}
        for number in range(self._variable_count):
            value = read_value(self._handle, "get_variable", self._thread, self.number, number)
            if value.name and (value.name not in found or found[value.name].is_argument):
                found[value.name] = value
        return found

    def evaluate(self, expression: str) -> Value:
        """An expression of the print command, such as "table.cells[3]" or "$R4"."""
        return read_value(self._handle, "evaluate", self._thread, self.number, to_c(expression))

    def array(self, expression: str, type: str | None = None, count: int | None = None) -> Array:
        """What the mem command reads for an expression, such as "*ids@3". `type` is such as "f32"."""
        if count is not None and not 0 < count < 1 << 64:
            raise InvalidError(f"{count} is no count of elements")
        out = _library.Array()
        where = self._thread, self.number, to_c(expression), None if type is None else to_c(type), count or 0, out
        shape = self._handle.call("read_array", *where, None, 0, then=lambda: tuple(out.shape[:out.rank]))
        data = bytearray(math.prod(shape) * out.element_size)
        kind = NUMPY_KINDS[out.kind] if out.element_size <= 8 or NUMPY_KINDS[out.kind] == "c" else "V"
        return self._handle.call(
            "read_array", *where, (ctypes.c_char * len(data)).from_buffer(data), len(data), then=lambda: Array(
                out.address, get_args(Space)[out.space], from_c(out.type) or "", f"<{kind}{out.element_size}", shape,
                out.is_uncertain, memoryview(data)))


@dataclass(frozen=True)
class Thread:
    """A thread that was live on the GPU."""
    _handle: Handle = field(repr=False)
    _frame_count: int = field(repr=False)
    number: int  # in the core's threads
    device: int
    grid: int
    block: tuple[int, int, int]
    thread: tuple[int, int, int]
    sm: int
    warp: int
    lane: int
    pc: int
    error_pc: int | None  # of its warp
    exception: str | None
    active: bool

    def _frame(self, number: int) -> Frame:
        out = _library.Frame()
        return self._handle.call("get_frame", self.number, number, out, then=lambda: Frame(
            self._handle, self.number, out.variable_count, number, out.pc, from_c(out.function), from_c(out.mangled),
            from_c(out.file), out.line or None, out.column or None, out.inlined))

    @property
    def frames(self) -> list[Frame]:
        """Innermost first, with the inlined ones."""
        return [self._frame(number) for number in range(self._frame_count)]

    def evaluate(self, expression: str) -> Value:
        """In the innermost frame."""
        return self._frame(0).evaluate(expression)

    def array(self, expression: str, type: str | None = None, count: int | None = None) -> Array:
        """In the innermost frame."""
        return self._frame(0).array(expression, type, count)

    def read(self, address: int, size: int, space: Space = "generic") -> memoryview:
        """Memory as this thread sees it. Raises NotFoundError unless all of it was dumped."""
        return read_memory(self._handle, self.number, space, address, size)


class Threads(Sequence[Thread]):
    """By device, grid, block and thread. Each is read when it is asked for."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._count: int = handle.get("thread_count")

    def __len__(self) -> int:
        self._handle.require_open()
        return self._count

    @overload
    def __getitem__(self, index: int) -> Thread: ...

    @overload
    def __getitem__(self, index: slice) -> list[Thread]: ...

    def __getitem__(self, index: int | slice) -> Thread | list[Thread]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        if not -len(self) <= index < len(self):
            raise IndexError(f"no thread {index}: the core has {len(self)}")
        number, out = operator.index(index) % len(self), _library.Thread()
        return self._handle.call("get_thread", number, out, then=lambda: Thread(
            self._handle, out.frame_count, number, out.device, out.grid, xyz(out.block), xyz(out.thread), out.sm,
            out.warp, out.lane, out.pc, out.error_pc or None, from_c(out.exception_name), out.active))


class Core:
    """An open core. Several threads may share it. Once it is closed, what needs it raises ClosedError."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._report: dict[str, Any] = {}

    def __enter__(self) -> Core:
        self._handle.require_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._handle.close()

    @property
    def closed(self) -> bool:
        return self._handle.closed

    @property
    def report(self) -> dict[str, Any]:
        """The answer of `cudbg-core inspect --json`."""
        self._handle.require_open()
        if not self._report:
            text = ctypes.c_char_p()
            self._report = json.loads(self._handle.call("inspect", text, then=lambda: text.value or b""))
        return self._report

    @property
    def warnings(self) -> list[str]:
        """The damage that was met so far. With any, answers are partial."""
        return self._handle.warnings()

    @property
    def threads(self) -> Threads:
        return Threads(self._handle)

    @property
    def has_all_threads(self) -> bool:
        """False when the GPU had more: the core was shrunk, is a sample, or is damaged."""
        return bool(self._handle.get("has_all_threads"))

    @property
    def focus(self) -> Thread:
        """The thread most to blame for a fault, or else the first."""
        number = ctypes.c_size_t()
        return self.threads[self._handle.call("focus", number, then=lambda: number.value)]

    def evaluate(self, expression: str) -> Value:
        """In the innermost frame of the focus."""
        return self.focus.evaluate(expression)

    def array(self, expression: str, type: str | None = None, count: int | None = None) -> Array:
        """In the innermost frame of the focus."""
        return self.focus.array(expression, type, count)

    def read(self, address: int, size: int) -> memoryview:
        """Global or managed memory. Raises NotFoundError unless all of it was dumped."""
        return read_memory(self._handle, 0, "global", address, size)


def open(path: FilePath, *, symbols: FilePath | None = None, source_dirs: FilePath | Iterable[FilePath] = (),
         host_core: FilePath | None = None, entry: str | None = None) -> Core:
    """Opens a core, which may be packed, compressed, in an archive, or damaged. The options are the command's."""
    folders = [to_c(folder) for folder in as_list(source_dirs)]
    files = {"entry": entry, "symbols": symbols, "host_core": host_core}
    handle = Handle(to_c(path), _library.Options(
        source_dirs=(ctypes.c_char_p * len(folders))(*folders), source_dir_count=len(folders),
        **{name: to_c(value) for name, value in files.items() if value is not None}))
    handle.warn()
    return Core(handle)
