"""include/cudbg-core.h, for ctypes."""
from __future__ import annotations

import ctypes
import functools
import itertools
import os
import threading
import warnings
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, Callable, TypeVar

from . import _install
from ._errors import ERRORS, ClosedError, DamageWarning, Error, FileError, InvalidError

Result = TypeVar("Result")


def fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    return [("size", c_size_t), *((name, kind) for kind, names in groups for name in names.split())]


class Sized(ctypes.Structure):
    def __init__(self, **values: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **values)


class Options(Sized):
    _fields_ = fields((c_char_p, "entry symbols host_core"), (POINTER(c_char_p), "source_dirs"),
                      (c_size_t, "source_dir_count"))


class Thread(Sized):
    _fields_ = fields((c_uint64, "grid pc error_pc"), (c_size_t, "frame_count"), (c_char_p, "exception_name"),
                      (c_uint32, "device sm warp lane"), (c_uint32 * 3, "block thread"), (c_uint32, "exception"),
                      (c_bool, "active"))


class Frame(Sized):
    _fields_ = fields((c_uint64, "pc module"), (c_char_p, "function mangled file"), (c_size_t, "variable_count"),
                      (c_uint32, "line column"), (c_bool, "inlined"))


class Value(Sized):
    _fields_ = fields((c_char_p, "name type text"), (c_int, "state"), (c_bool, "is_argument is_uncertain"))


class Array(Sized):
    _fields_ = fields((c_uint64, "address"), (c_uint64 * 16, "shape"), (c_size_t, "element_size"), (c_char_p, "type"),
                      (c_uint32, "rank"), (c_int, "space kind"), (c_bool, "is_uncertain"))


FAILURE = CORE = c_void_p
PROTOTYPES: dict[str, list[Any]] = {
    "error_code": [c_int, FAILURE],
    "error_message": [c_char_p, FAILURE],
    "error_free": [None, FAILURE],
    "open_with": [FAILURE, c_char_p, POINTER(Options), POINTER(CORE)],
    "close": [None, CORE],
    "warning": [c_char_p, CORE, c_size_t],
    "inspect": [FAILURE, CORE, POINTER(c_char_p)],
    "thread_count": [c_size_t, CORE],
    "has_all_threads": [c_bool, CORE],
    "focus": [FAILURE, CORE, POINTER(c_size_t)],
    "get_thread": [FAILURE, CORE, c_size_t, POINTER(Thread)],
    "get_frame": [FAILURE, CORE, c_size_t, c_size_t, POINTER(Frame)],
    "get_variable": [FAILURE, CORE, c_size_t, c_size_t, c_size_t, POINTER(Value)],
    "evaluate": [FAILURE, CORE, c_size_t, c_size_t, c_char_p, POINTER(Value)],
    "read_array": [FAILURE, CORE, c_size_t, c_size_t, c_char_p, c_char_p, c_uint64, POINTER(Array), c_void_p, c_size_t],
    "read": [FAILURE, CORE, c_size_t, c_int, c_uint64, c_void_p, c_size_t],
}


@functools.cache
def load() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(_install.library()))
    except OSError as error:
        raise FileError(str(error)) from None


@functools.cache
def function(name: str) -> Callable[..., Any]:
    found = load()[f"cudbgcore_{name}"]
    found.restype, *arguments = PROTOTYPES[name]
    found.argtypes = arguments
    return found


def to_c(text: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InvalidError(f"{text!r} has a null character")
    return encoded


def from_c(text: bytes | None) -> str | None:
    return None if text is None else text.decode(errors="replace")


def check(failure: int | None) -> None:
    if failure:
        kind = dict(enumerate(ERRORS.values(), 1)).get(function("error_code")(failure), Error)
        message = from_c(function("error_message")(failure))
        function("error_free")(failure)
        raise kind(message)


class Handle:
    """A struct cudbgcore. Only one thread may use it at a time, and none once it is closed."""

    def __init__(self, path: bytes, options: Options) -> None:
        self._lock = threading.RLock()
        self._pointer = CORE()
        self._warning_count = 0
        self._close = function("close")
        check(function("open_with")(path, options, self._pointer))

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            pointer, self._pointer = self._pointer, CORE()
            if pointer:
                self._close(pointer)

    @property
    def closed(self) -> bool:
        return not self._pointer

    def require_open(self) -> None:
        if self.closed:
            raise ClosedError("the core is closed")

    def _invoke(self, name: str, *arguments: object) -> Any:
        self.require_open()
        return function(name)(self._pointer, *arguments)

    def warnings(self, first: int = 0) -> list[str]:
        with self._lock:
            texts = (from_c(self._invoke("warning", number)) or "" for number in itertools.count(first))
            return list(itertools.takewhile(bool, texts))

    def warn(self) -> None:
        """Of the damage that was met since the last time."""
        with self._lock:
            fresh = self.warnings(self._warning_count)
            self._warning_count += len(fresh)
        for text in fresh:
            warnings.warn(text, DamageWarning, stacklevel=2)

    def get(self, name: str) -> Any:
        """Calls a function that can tell of a failed allocation only by a warning."""
        with self._lock:
            result = self._invoke(name)
            if self.warnings()[:1] == ["out of memory"]:
                raise ERRORS["no_memory"]("out of memory")
            self.warn()
            return result

    def call(self, name: str, *arguments: object, then: Callable[[], Result]) -> Result:
        """`then` copies the answer, whose strings last only until the next call."""
        with self._lock:
            check(self._invoke(name, *arguments))
            result = then()
            self.warn()
            return result
