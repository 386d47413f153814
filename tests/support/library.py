"""Writes the model through the library's public API."""
import array
import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p

from .command import LIBRARY
from .model import LOCAL_WINDOW, SHARED_WINDOW, STACK_TOP

U32, U64, XYZ, BYTES = c_uint32, c_uint64, c_uint32 * 3, c_char_p


def description(*groups, sized=True):
    fields = [("size", c_size_t)] * sized + [(n, kind) for kind, names in groups for n in names.split()]

    class Description(ctypes.Structure):
        _fields_ = fields

        def __init__(self, *args, **values):
            super().__init__(*args, **values)
            if sized:
                self.size = ctypes.sizeof(self)
    return Description


Metadata = description((c_char_p, "generator"),
                       (U32, "driver_major driver_minor cuda_major cuda_minor flags time"))
Device = description((c_char_p, "name chip"), (U32, """sm_major sm_minor pci_bus pci_device sms warps_per_sm
    registers_per_lane predicates_per_lane uniform_registers uniform_predicates convergence_barriers"""))
Context = description((U64, "handle shared_window local_window global_window"), (U32, "device host_thread"))
Module = description((U64, "handle context"), (BYTES, "relocated_image"), (c_size_t, "relocated_size"),
                     (BYTES, "plain_image"), (c_size_t, "plain_size"))
Bank = description((U64, "address"), (U32, "length id"), sized=False)
Grid = description(
    (U64, "id module function entry parent"), (XYZ, "grid_dim block_dim cluster_dim preferred_cluster_dim"),
    (U32, "registers host_thread status"), (c_bool, "blocking system_kernel"), (U64, "parameter_offset"),
    (BYTES, "parameters"), (c_size_t, "parameter_size"), (POINTER(Bank), "banks"), (c_size_t, "bank_count"))
SmException = description((U32, "device sm exception"), (c_bool, "has_error_pc has_cluster_target"),
                          (U64, "error_pc"), (XYZ, "cluster_target"), (c_char_p, "text"))
Block = description((U32, "device sm"), (U64, "grid"), (XYZ, "index cluster_index cluster_dim"),
                    (U32, "shared_size"), (BYTES, "shared"))
Lane = description(
    (U32, "id"), (XYZ, "thread"), (U64, "pc function_offset"), (U32, "exception state"), (BYTES, "registers"),
    (U32, "predicates call_depth syscall_depth"), (BYTES, "calls local"), (U32, "local_address local_size missing"))
Warp = description(
    (U32, "device id"), (U64, "grid"), (XYZ, "block"),
    (U32, "active_lanes syscall_lanes exited_lanes collective_lanes"), (c_bool, "broken has_error_pc"),
    (U64, "error_pc"), (U32, "register_count uniform_predicates"),
    (BYTES, "uniform_registers convergence_barriers"), (U32, "barrier_scope"), (c_char_p, "barrier_text"),
    (POINTER(Lane), "lanes"), (c_size_t, "lane_count"), (U32, "ready_lanes missing"))


class Refused(Exception):
    pass


class Writer:
    def __init__(self, path, how="create"):
        self.library = ctypes.CDLL(LIBRARY)
        self.library.cudbgcore_error_message.restype = c_char_p
        self.handle = c_void_p()
        self._call(how, os.fsencode(path), ctypes.byref(self.handle))

    def _call(self, name, *arguments):
        function = self.library["cudbgcore_writer_" + name]
        function.restype = c_void_p
        error = c_void_p(function(*arguments))
        if error:
            message = self.library.cudbgcore_error_message(error).decode()
            self.library.cudbgcore_error_free(error)
            raise Refused(message)

    def add(self, what, value):
        self._call("add_" + what, self.handle, ctypes.byref(value))

    def add_memory(self, kind, address, data):
        sparse = isinstance(data, int)
        self._call("add_memory", self.handle, kind, U64(address), None if sparse else bytes(data),
                   U64(data if sparse else len(data)))

    def add_note(self, owner, kind, data):
        self._call("add_note", self.handle, owner, kind, data, c_size_t(len(data)))

    def __enter__(self):
        return self

    def __exit__(self, problem, *_):
        try:
            if not problem:
                self._call("finish", self.handle)
        finally:
            self.library.cudbgcore_writer_destroy(self.handle)


def words(values):
    return array.array("I", values).tobytes()


def add_warp(writer, number, device, grid, block, warp, offset_of):
    lanes = [Lane(id=n.id, thread=n.thread, pc=n.pc, function_offset=offset_of(n.pc), exception=n.exception,
                  registers=words(n.registers), predicates=n.predicates, call_depth=len(n.calls),
                  syscall_depth=n.syscall_depth, local=n.local, local_size=len(n.local or b""),
                  local_address=STACK_TOP - len(n.local or b""),
                  calls=array.array("Q", [x for pc in n.calls for x in (pc, offset_of(pc))]).tobytes())
             for n in warp.lanes]
    writer.add("warp", Warp(
        device=number, id=warp.id, grid=grid.id, block=block.index, active_lanes=warp.active_lanes,
        broken=warp.broken, has_error_pc=warp.error_pc is not None, error_pc=warp.error_pc or 0,
        register_count=len(warp.lanes[0].registers), uniform_predicates=warp.uniform_predicates,
        uniform_registers=words(warp.uniform).ljust(4 * device.uniform_registers, b"\0"),
        barrier_scope=warp.barrier_scope, lanes=(Lane * len(lanes))(*lanes), lane_count=len(lanes)))


def add_grid(writer, number, device, grid, module):
    offsets = {}

    def offset_of(pc):
        if pc not in offsets:
            function = grid.image.function_at(pc)
            offsets[pc] = pc - function.value if function else 0
        return offsets[pc]

    banks = [Bank(*bank) for bank in grid.banks]
    writer.add("grid", Grid(
        id=grid.id, module=module, function=grid.entry, entry=grid.entry, grid_dim=grid.grid_dim,
        block_dim=grid.block_dim, cluster_dim=grid.cluster_dim, registers=32, host_thread=4242,
        parameter_offset=grid.image.parameter_offset, parameters=grid.parameters,
        parameter_size=len(grid.parameters or b""), banks=(Bank * len(banks))(*banks), bank_count=len(banks)))
    for block in grid.blocks:
        writer.add("block", Block(
            device=number, sm=block.sm, grid=grid.id, index=block.index, cluster_index=grid.cluster_of(block),
            cluster_dim=grid.cluster_dim, shared_size=block.shared_size, shared=block.shared))
        for warp in block.warps:
            add_warp(writer, number, device, grid, block, warp, offset_of)


def add_device(writer, number, device):
    writer.add("device", Device(
        name=device.name.encode(), chip=b"chip", sm_major=device.sm_version // 10,
        sm_minor=device.sm_version % 10, pci_bus=0x17 + number, sms=device.sms, warps_per_sm=64,
        registers_per_lane=255, predicates_per_lane=8, uniform_registers=device.uniform_registers,
        uniform_predicates=8))
    context = 0x1000 + number
    writer.add("context", Context(handle=context, shared_window=SHARED_WINDOW, local_window=LOCAL_WINDOW,
                                  device=number, host_thread=4242))
    handles = {}
    for i, image in enumerate(device.images):
        handles[id(image)] = (number + 1 << 20) + i
        writer.add("module", Module(handle=handles[id(image)], context=context,
                                    relocated_image=bytes(image.data), relocated_size=len(image.data)))
    for sm, fault in device.exceptions.items():
        writer.add("sm_exception", SmException(
            device=number, sm=sm, exception=fault.code, has_error_pc=fault.error_pc is not None,
            error_pc=fault.error_pc or 0, has_cluster_target=bool(fault.cluster_target),
            cluster_target=fault.cluster_target or (0, 0, 0), text=fault.text and fault.text.encode()))
    for grid in device.grids:
        add_grid(writer, number, device, grid, handles[id(grid.image)])


def write_core(core, path, generator="tests"):
    with Writer(path) as writer:
        writer.add("metadata", Metadata(generator=generator.encode(), driver_major=580, driver_minor=82,
                                        cuda_major=13, flags=core.flags, time=core.time))
        for number, device in enumerate(core.devices):
            add_device(writer, number, device)
        for kind, ranges in ((1, core.memory), (2, core.managed)):
            for address, data in ranges.items():
                writer.add_memory(kind, address, data)
    return path
