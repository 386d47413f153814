"""Writes the model in NVIDIA's format without our library, so that the reader is tested against
something that does not share its structs. The sections can be changed before they are written."""
import struct
from dataclasses import dataclass

from .model import LOCAL_WINDOW, SHARED_WINDOW, STACK_TOP

KINDS = ("managed global local shared registers plain image calls devices contexts sms grids blocks warps "
         "lanes modules predicates parameters uniform uniform_predicates banks metadata barriers").split()
OLDEST_ROWS = dict(devices=72, grids=104, sms=8, blocks=24, warps=32, lanes=48)


@dataclass
class Section:
    kind: str
    data: bytes
    link: int = 0
    info: int = 0
    stride: int = 0
    address: int = 0
    type: int = None
    offset: int = None  # to write instead of the true one
    size: int = None


def section_type(kind):
    return 0x80000001 + KINDS.index(kind)


def sections_of(core, wanted_type):
    """The contents of a core's sections of one type."""
    data = core.read_bytes()
    table, count = struct.unpack_from("<40xQ12xH", data)
    count = count or struct.unpack_from("<32xQ", data, table)[0]
    rows = (struct.unpack_from("<4xI16xQQ", data, table + 64 * i) for i in range(count))
    return [data[at:at + size] for kind, at, size in rows if kind == wanted_type]


def words(values):
    return struct.pack(f"<{len(values)}I", *values)


def bits(mask):
    return words([mask >> i & 1 for i in range(8)])


class RawCore:
    def __init__(self, core, rows="current"):
        self.rows, self.strings = rows, bytearray(1)
        self.sections = [Section("null", b"", type=0), Section("names", b"\0.shstrtab\0.strtab\0", type=3),
                         Section("strings", self.strings, type=3)]
        if rows != "oldest":
            self.table("metadata", [struct.pack("<Q6I", self.string("tests"), 580, 82, 13, 0, core.flags,
                                                core.time)])
        table = self.table("devices", [self.device_row(i, d) for i, d in enumerate(core.devices)])
        for number, device in enumerate(core.devices):
            self.add_code(table, number, device)
            self.add_sms(table, number, device)
        for kind, ranges in (("global", core.memory), ("managed", core.managed)):
            for address, data in ranges.items():
                self.add(kind, data, address=address)

    def string(self, text):
        if text is None:
            return 0
        self.strings += text.encode(errors="surrogateescape") + b"\0"
        return len(self.strings) - len(text.encode(errors="surrogateescape")) - 1

    def add(self, kind, data, link=0, info=0, **fields):
        if data is not None:
            self.sections.append(Section(kind, bytes(data), link, info, **fields))
        return len(self.sections) - 1

    def table(self, kind, rows, link=0, info=0):
        if self.rows == "oldest":
            rows = [row[:OLDEST_ROWS.get(kind)] for row in rows]
        elif self.rows == "future" and kind != "banks":
            rows = [row + b"\xee" * 24 for row in rows]
        return self.add(kind, b"".join(rows), link, info, stride=len(rows[0]) if rows else 1)

    def device_row(self, number, device):
        sm = device.sm_version
        return struct.pack("<3Q16I", self.string(device.name), self.string("chip"), self.string(f"sm_{sm}"),
                           number, 0x17 + number, 0, device.sms, 64, 32, 255, 8, sm // 10, sm % 10, 16, 0,
                           device.uniform_registers, 8, 0, 0)

    def add_code(self, parent, number, device):
        context, images = 0x1000 + number, device.images
        contexts = self.table("contexts", [struct.pack("<4Q2I", context, SHARED_WINDOW, LOCAL_WINDOW, 0,
                                                       number, 4242)], parent, number)
        handles = {id(image): (number + 1 << 20) + i for i, image in enumerate(images)}
        modules = self.table("modules", [struct.pack("<Q", h) for h in handles.values()], contexts)
        for row, image in enumerate(images):
            self.add("image", image.data, modules, row)
        grids = self.table("grids", [
            struct.pack("<7Q20I", g.id, context, g.entry, g.entry, handles[id(g.image)], 0,
                        g.image.parameter_offset, 2, 0, 2, 32, *g.grid_dim, *g.block_dim, 0, 4242,
                        *g.cluster_dim, 0, 0, 0, 0, 0) for g in device.grids], parent, number)
        for row, grid in enumerate(device.grids):
            self.add("parameters", grid.parameters, grids, row)
            if grid.banks:
                self.table("banks", [struct.pack("<QII", *bank) for bank in grid.banks], grids, row)

    def sm_row(self, number, fault):
        if not fault:
            return struct.pack("<I44x", number)
        return struct.pack("<4IQ4IQ", number, 0, fault.code, fault.error_pc is not None, fault.error_pc or 0,
                           bool(fault.cluster_target), *(fault.cluster_target or (0, 0, 0)),
                           self.string(fault.text))

    def add_sms(self, parent, number, device):
        sms = self.table("sms", [self.sm_row(i, device.exceptions.get(i)) for i in range(device.sms)],
                         parent, number)
        for sm in range(device.sms):
            resident = [(grid, block) for grid in device.grids for block in grid.blocks if block.sm == sm]
            blocks = self.table("blocks", [
                struct.pack("<Q12I", g.id, *b.index, 0, *g.cluster_of(b), 0, *g.cluster_dim, 0)
                for g, b in resident], sms, sm)
            for row, (_, block) in enumerate(resident):
                self.add("shared", block.shared, blocks, row)
                self.add_warps(blocks, row, block)

    def add_warps(self, parent, number, block):
        warps = self.table("warps", [
            struct.pack("<Q16IQ", w.error_pc or 0, w.id, w.valid, w.active_lanes, w.broken,
                        w.error_pc is not None, 0, len(w.lanes[0].registers), 0, block.shared_size, 0, 0, 0,
                        0, 0, w.barrier_scope, 0, 0) for w in block.warps], parent, number)
        for row, warp in enumerate(block.warps):
            self.add("uniform", words(warp.uniform), warps, row)
            self.add("uniform_predicates", bits(warp.uniform_predicates), warps, row)
            lanes = self.table("lanes", [
                struct.pack("<2Q10I", n.pc, 0, n.id, *n.thread, n.exception, len(n.calls), n.syscall_depth,
                            0, 0, 0) for n in warp.lanes], warps, row)
            for i, lane in enumerate(warp.lanes):
                self.add("registers", words(lane.registers), lanes, i)
                self.add("predicates", bits(lane.predicates), lanes, i)
                self.add("local", lane.local, lanes, i, address=STACK_TOP - len(lane.local or b""))
                self.table("calls", [struct.pack("<2Q2I", 0, pc, level, 0)
                                     for level, pc in enumerate(lane.calls)], lanes, i)

    def find(self, kind):
        return next(section for section in self.sections if section.kind == kind and section.data)

    def to_bytes(self, table_first=False, extended=False):
        count = len(self.sections)
        extended |= count >= 0xFF00
        start = 64 + 64 * count * table_first
        body, table = bytearray(), bytearray()
        for i, s in enumerate(self.sections):
            body += b"\xcc"  # nothing in a core is aligned
            size = s.size if s.size is not None else count if extended and i == 0 else len(s.data)
            table += struct.pack("<IIQQQQIIQQ", dict(names=1, strings=11).get(s.kind, 0),
                                 section_type(s.kind) if s.type is None else s.type, 0, s.address,
                                 start + len(body) if s.offset is None else s.offset, size,
                                 1 if extended and i == 0 else s.link, s.info, 0, s.stride)
            body += s.data
        header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1\x33\7", 4, 190, 1, 0, 0,
                             64 if table_first else 64 + len(body), 0, 64, 0, 0, 64, 0 if extended else count,
                             0xFFFF if extended else 1)
        return header + (table + body if table_first else body + table)

    def save(self, path, **layout):
        path.write_bytes(self.to_bytes(**layout))
        return path
