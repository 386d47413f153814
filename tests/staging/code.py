"""A loaded image's instructions by address, from nvdisasm. Each section is disassembled when a warp first gets there,
since a whole image of NCCL takes minutes."""
import bisect
import tempfile

from support import toolkit

from . import collectives, floats, transfers  # noqa: F401, since they define instructions
from .control import DRIVER_ASSERT
from .operations import Operation, Unknown

EXTERNALS = {"__assertfail": DRIVER_ASSERT}


def disassembly(sm, code):
    with tempfile.NamedTemporaryFile() as file:
        file.write(code)
        file.flush()
        return toolkit.output_of("nvdisasm", "-b", f"SM{sm}{'a' * (sm >= 90)}", file.name).splitlines()


class Code(dict):
    def __init__(self, image):
        super().__init__()
        self.image, self.listings = image, {}
        self.entries = {function.value for function in image.functions}
        self.sections = [section for section in image.sections if section.name.startswith(".text.")]

    def section_at(self, pc):
        section = self.sections[bisect.bisect(self.sections, pc, key=lambda section: section.address) - 1]
        if not 0 <= pc - section.address < section.size or pc % 16:
            raise Unknown("a call into the driver")
        return section

    def prepare(self, sections):
        """Disassembles them in one go, since nvdisasm takes most of a second to start."""
        sections = [section for section in dict.fromkeys(sections) if section not in self.listings]
        text = disassembly(self.image.sm, b"".join(map(self.image.bytes_of, sections))) if sections else ()
        lines, start = {int(line.split("*")[1], 16): line for line in text if ";" in line}, 0
        for section in sections:
            self.listings[section] = [lines.get(start + at, "") for at in range(0, section.size, 16)]
            start += section.size

    def __missing__(self, pc):
        section = self.section_at(pc)
        self.prepare([section])
        instruction = toolkit.parse_instruction(section.name, self.listings[section][(pc - section.address) // 16])
        # The text does not say which NaN is chosen.
        if instruction.name == "FSEL" and "NAN" in instruction.operands[2]:
            immediate = self.image.bytes_of(section)[pc - section.address + 4:][:4]
            instruction.operands[2] = hex(int.from_bytes(immediate, "little"))
        self[pc] = Operation(pc, instruction)
        return self[pc]

    def banks(self, kernel):
        """By number, the constants that the image gives the kernel of that name."""
        return {number: self.image.bytes_of(self.image.by_name[name]) for number in range(1, 18)
                for name in (f".nv.constant{number}", f".nv.constant{number}.{kernel}") if name in self.image.by_name}
