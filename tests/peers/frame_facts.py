"""An image's unwinding rules and register map, read without our library. format/cubin.md has the layouts."""
import io
import struct
from collections import defaultdict

from support.model import STACK_TOP

REGISTER, SPILL = 5, 7
PREFIXES = {2: "P", REGISTER: "R", 9: "UP", 11: "UR"}


def spelled(storage):
    kind, payload = storage >> 24, storage & 0xFFFFFF
    return f"[R{payload >> 16}+{payload & 0xFFFF:#x}]" if kind == SPILL else f"{PREFIXES.get(kind, kind)}{payload}"


class Cursor(io.BytesIO):
    def number(self, size):
        return int.from_bytes(self.read(size), "little")

    def leb(self, signed=False):
        value = bits = 0
        while True:
            byte = self.number(1)
            value, bits = value | (byte & 127) << bits, bits + 7
            if byte < 128:
                return value - (1 << bits if signed and byte & 64 else 0)


class FrameFacts:
    def __init__(self, image):
        self.image, self.programs, self.records, self.range_starts = image, {}, {}, []
        frames, at = image.bytes_of(image.by_name[".debug_frame"]), 0
        while at < len(frames):
            size, common = struct.unpack_from("<4xQq", frames, at)
            if common != -1:
                common_size, = struct.unpack_from("<4xQ", frames, common)
                self.programs[struct.unpack_from("<Q", frames, at + 20)[0]] = (
                    frames[common + 22:common + 12 + common_size], frames[at + 36:at + 12 + size])
            at += 12 + size
        table, at = image.bytes_of(image.by_name[".nv_debug_info_reg_sass"]), 0
        while at < len(table):
            end = table.index(0, at)
            records = self.records[table[at:end].decode()] = defaultdict(lambda: ([], []))
            at = end + 5
            for _ in range(struct.unpack_from("<I", table, end + 1)[0]):
                end = table.index(0, at + 4)
                records[table[at + 4:end]][table[at]].append(struct.unpack_from("<3I", table, end + 1))
                self.range_starts.append(image.by_name[".nv_debug_info_reg_sass"].offset + end + 5)
                at = end + 13

    def begin_ranges_early(self):
        """A caller's scopes are those just before its return address, and its register map that at the address. With
        the map's ranges begun a byte early in the image, one PC finds both."""
        for at in self.range_starts:
            struct.pack_into("<I", self.image.data, at, max(struct.unpack_from("<I", self.image.data, at)[0] - 1, 0))

    def pairs_at(self, pc):
        """Where the 64-bit PTX registers are, such as R4:R5, with ? for a half that is nowhere."""
        function = self.image.function_at(pc)
        offset = pc - function.value
        return {":".join(next((spelled(storage) for storage, first, last in half if first <= offset <= last), "?")
                         for half in halves) for halves in self.records[function.name].values() if halves[1]}

    def rules_at(self, pc):
        """The CFA as a register and an offset; and by register, the one that holds it or its offset from the CFA."""
        location = self.image.function_at(pc).value
        common, own = self.programs[location]
        program, rules = Cursor(common + own), {}
        code_step, data_step, _ = program.leb(), program.leb(signed=True), program.leb()
        while location <= pc and (code := program.read(1)):
            if program.tell() == len(common) + 1:
                initial = dict(rules)
            match code[0]:
                case 0:
                    pass
                case 2 | 3 | 4:
                    location += program.number(1 << code[0] - 2) * code_step
                case 5:
                    name = spelled(program.leb())
                    rules[name] = program.leb() * data_step
                case 6:
                    name = spelled(program.leb())
                    rules[name] = initial.get(name, "lost")
                case 7:
                    rules.pop(spelled(program.leb()), None)
                case 8 | 9:
                    name = spelled(program.leb())
                    rules[name] = name if code[0] == 8 else spelled(program.leb())
                case 12:
                    base, offset = spelled(program.leb()), program.leb()
                case 16 | 22:  # an expression, for the return address
                    rules.pop(spelled(program.leb()), None)
                    program.read(program.leb())
                case _:
                    raise ValueError(f"call frame instruction {code[0]}")
        return base, offset, rules

    def unwind(self, pc, registers, stack):
        """By name, those of the caller's registers that survive."""
        base, offset, rules = self.rules_at(pc)
        cfa = (registers[base] + offset) % 2**32
        found = {name: registers.get(rule) if isinstance(rule, str) else
                 struct.unpack_from("<I", stack, cfa + rule - (STACK_TOP - len(stack)))[0]
                 for name, rule in rules.items()}
        return {**{name: value for name, value in found.items() if value is not None}, "R1": cfa}
