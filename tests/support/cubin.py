"""Reads a cubin's sections and symbols, and loads it at an address as a driver would."""
import struct
from collections import namedtuple

SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
Section = namedtuple("Section", "index name type flags address offset size link info")
Symbol = namedtuple("Symbol", "name type is_kernel section value size")
CODE_BASE = 0x7F1000000000
SHT_RELA, SHT_NOBITS, SHT_REL, STT_FUNC = 4, 8, 9, 2
LOW_HALF, HIGH_HALF = 56, 57  # of an address, as an instruction's immediate
CALL_TARGET, SPLIT_CALL_TARGET = 58, 75  # before sm_90, and from it


class Cubin:
    def __init__(self, data):
        self.data = bytearray(data)
        self.banks = {}
        self._read()

    def _string(self, offset):
        return self.data[offset:self.data.index(0, offset)].decode()

    def _read(self):
        self.table, flags, _, _, _, _, count, names = struct.unpack_from("<QIHHHHHH", self.data, 40)
        self.sm = (flags >> 8 if self.data[8] >= 8 else flags) & 0xFF
        rows = [SECTION.unpack_from(self.data, self.table + 64 * i) for i in range(count)]
        self.sections = [Section(i, self._string(rows[names][4] + row[0]), *row[1:8])
                         for i, row in enumerate(rows)]
        self.by_name = {section.name: section for section in self.sections}
        table = self.by_name[".symtab"]
        strings = self.sections[table.link].offset
        self.symbols = [
            Symbol(self._string(strings + name), info & 15, bool(other & 0x10), section, value, size)
            for name, info, other, section, value, size in SYMBOL.iter_unpack(self.bytes_of(table))]
        self.functions = [s for s in self.symbols if s.type == STT_FUNC and s.size and s.section]

    def bytes_of(self, section):
        if section.type == SHT_NOBITS:
            return bytes(section.size)
        return bytes(self.data[section.offset:section.offset + section.size])

    def function(self, part):
        """The function with the shortest name that contains `part`."""
        return min((f for f in self.functions if part in f.name), key=lambda f: len(f.name))

    def replace(self, section, data):
        """The new contents go at the end of the image."""
        struct.pack_into("<QQ", self.data, self.table + 64 * section.index + 24, len(self.data), len(data))
        self.data += data
        self._read()

    def rename(self, function, name):
        symbols = self.by_name[".symtab"]
        old = self.sections[symbols.link]
        struct.pack_into("<I", self.data, symbols.offset + SYMBOL.size * self.symbols.index(function), old.size)
        self.replace(old, self.bytes_of(old) + name.encode() + b"\0")

    def drop_relocations(self):
        for section in self.sections:
            if section.type in (SHT_REL, SHT_RELA):
                struct.pack_into("<I", self.data, self.table + 64 * section.index + 4, 0)
        self._read()

    def function_at(self, pc):
        return min((f for f in self.functions if 0 <= pc - f.value < f.size), key=lambda f: f.size,
                   default=None)

    def loaded(self, base=CODE_BASE, externals=None):
        """A relocated copy. Its `banks` maps each constant bank's number to a global address."""
        image = Cubin(self.data)
        address, bases = base, {}
        for section in self.sections:
            is_bank = section.name[:-1] == ".nv.constant"
            if is_bank or section.name.startswith((".text.", ".nv.global")):
                bases[section.index] = address
                if is_bank:
                    image.banks[int(section.name[-1])] = address
                else:
                    struct.pack_into("<Q", image.data, self.table + 64 * section.index + 16, address)
                address += (section.size + 0x1FF) & ~0xFF
        image.end = address
        for i, symbol in enumerate(self.symbols):
            if symbol.section in bases and bases[symbol.section] not in image.banks.values():
                at = self.by_name[".symtab"].offset + SYMBOL.size * i + 8
                struct.pack_into("<Q", image.data, at, symbol.value + bases[symbol.section])
        values = [bases.get(s.section, 0) + s.value if s.section else (externals or {}).get(s.name, 0)
                  for s in self.symbols]
        for table in self.sections:
            if table.type in (SHT_REL, SHT_RELA):
                image.relocate(table, values)
        image._read()
        return image

    def relocate(self, table, values):
        target = self.sections[table.info]
        for offset, kind, symbol, *addend in struct.iter_unpack(
                "<QIIq" if table.type == SHT_RELA else "<QII", self.bytes_of(table)):
            if kind in (LOW_HALF, HIGH_HALF):
                value = sum(addend) + values[symbol] >> 32 * (kind == HIGH_HALF)
                struct.pack_into("<I", self.data, target.offset + offset + 4, value % 2**32)
            elif kind in (CALL_TARGET, SPLIT_CALL_TARGET):
                at, words = target.offset + offset, sum(addend) + values[symbol] >> 2
                bits = words << 34 if kind == CALL_TARGET else words % 256 << 16 | words >> 8 << 34
                self.data[at:at + 16] = (int.from_bytes(self.data[at:at + 16], "little") | bits).to_bytes(16, "little")
            elif 1 <= kind <= 4:
                width, at = 4 if kind % 2 else 8, target.offset + offset
                value = addend[0] if addend else int.from_bytes(self.data[at:at + width], "little")
                self.data[at:at + width] = ((value + values[symbol]) % 256**width).to_bytes(width, "little")

    def memory(self):
        """Global variables and constant banks of a loaded image, by address."""
        ranges = {s.address: self.bytes_of(s) for s in self.sections if s.name.startswith(".nv.global")}
        ranges.update({at: self.bytes_of(self.by_name[f".nv.constant{n}"]) for n, at in self.banks.items()})
        return {address: data for address, data in ranges.items() if data}

    @property
    def parameter_offset(self):
        return 0x380 if self.sm >= 100 else 0x210 if self.sm >= 90 else 0x160
