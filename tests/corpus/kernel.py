"""A shipped kernel, and what its image says about it."""
import struct

from staging.code import EXTERNALS, Code
from staging.memory import OUT_OF_RANGE, Fault
from support import toolkit


def load(path):
    return Code(toolkit.load(path, externals=EXTERNALS))


class Kernel:
    def __init__(self, code, symbol):
        self.code, self.image, self.name, self.entry = code, code.image, symbol.name, symbol.value
        self.banks, self.globals = code.banks(self.name), self.image.memory()
        section = self.image.sections[symbol.section]
        code.prepare([section])
        self.has_rows = any("SR_TID.Y" in line for line in code.listings[section])
        self.parameters = self.read_parameters()
        self.parameter_size = max((offset + size for offset, size in self.parameters), default=0)
        own_bank = self.image.by_name[".nv.constant0." + self.name]
        assert not self.parameters or own_bank.size == self.image.parameter_offset + self.parameter_size

    def read_parameters(self):
        """The offset and size of each."""
        data, at, found = self.image.bytes_of(self.image.by_name[".nv.info." + self.name]), 0, {}
        while at < len(data):
            form, attribute, size = struct.unpack_from("<BBH", data, at)
            if attribute in (0x17, 0x45):
                number, offset, flags = struct.unpack_from("<4xHHI", data, at + 4)
                found[number] = offset, flags >> 18 if attribute == 0x17 else flags & 0xFFFF
            at += 4 + size * (form == 4)
        return [found[number] for number in range(len(found))]

    def image_word(self, location):
        """None outside the image's variables and constants."""
        space, address = location
        if space[0] == "constant":
            data = self.banks.get(space[1], b"")
            if not 0 <= address < len(data):
                raise Fault(OUT_OF_RANGE)
            return int.from_bytes(data[address:address + 4], "little")
        if space == "global" and address < self.image.end:
            for start, data in self.globals.items():
                if 0 <= address - start < len(data):
                    return int.from_bytes(data[address - start:][:4], "little")
        return None
