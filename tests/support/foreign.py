"""Makes the kernel of a sample look like another compiler's: its name, its parameters and its debug entries."""
import struct

from . import snippets
from .cubin import Cubin


def replace_section(image, name, data=None, new_name=None):
    """What is new goes at the end of the image."""
    section = image.by_name[name]
    if data is not None:
        struct.pack_into("<QQ", image.data, image.table + 64 * section.index + 24, len(image.data), len(data))
        image.data += data
    if new_name:
        names = image.sections[struct.unpack_from("<H", image.data, 62)[0]]
        struct.pack_into("<I", image.data, image.table + 64 * section.index, names.size)
        struct.pack_into("<QQ", image.data, image.table + 64 * names.index + 24, len(image.data),
                         names.size + len(new_name) + 1)
        image.data += image.bytes_of(names) + new_name.encode() + b"\0"
    image.__dict__.update(Cubin(image.data).__dict__, banks=image.banks)


def kernel(name, parameters=(), sample="misaligned-bare", code=None):
    """A snippet that has faulted, and was given those bytes as its parameters. Its usual code reads none."""
    code = [snippets.LOAD, *[snippets.NOP] * 15] if code is None else code
    snippet = snippets.Snippet(*code, sample=sample)
    function = next(f for f in snippet.image.functions if f.is_kernel)
    snippet.image.rename(function, name)
    records, block = b"", b""
    for number, data in enumerate(parameters):
        block += bytes(-len(block) % min(len(data) & -len(data), 8))
        records += struct.pack("<BBHIHHI", 4, 0x17, 12, 0, number, len(block), len(data) << 18)
        block += data
    replace_section(snippet.image, f".nv.info.{function.name}", records, f".nv.info.{name}")
    snippet.grid.parameters = block or None
    snippet.add_fault(lambda lane: 0x1000000)
    return snippet


def split(descriptor):
    """As Numba passes it."""
    return [descriptor[at:at + 8] for at in range(0, len(descriptor), 8)]


def numba_name(function, types, serial=1, flags="cw51cXTL"):
    scopes = "".join(f"{len(part)}{part}" for part in function.split("."))
    return f"_ZN{scopes}B{len(str(serial)) + 1}v{serial}B{len(flags)}{flags}E{types}"


def numba_array(element, rank, order="C"):
    return f"5ArrayI{element}Li{rank}E1{order}7mutable7alignedE"


class Entry:
    """A debug entry. An attribute is a number, a string, an expression's bytes or another entry."""

    def __init__(self, tag, *children, **attributes):
        self.tag, self.children, self.attributes = tag, children, attributes


ATTRIBUTES = dict(location=2, name=3, byte_size=0xB, low_pc=0x11, high_pc=0x12, discr=0x15, discr_value=0x16,
                  count=0x37, artificial=0x34, data_member_location=0x38, discr_list=0x3D, encoding=0x3E, type=0x49)


def describe(image, unit):
    """Replaces the image's entries with those of DWARF 2. The second pass knows where each one lies."""
    offsets = {}
    for _ in range(2):
        info, abbreviations = bytearray(11), bytearray()

        def add(entry):
            offsets[id(entry)] = len(info)
            code = list(offsets).index(id(entry)) + 1
            info.append(code)
            abbreviations.extend([code, entry.tag, bool(entry.children)])
            for name, value in entry.attributes.items():
                form, data = ((0x13, struct.pack("<I", offsets.get(id(value), 0))) if isinstance(value, Entry) else
                              (8, value.encode() + b"\0") if isinstance(value, str) else
                              (0xA, bytes([len(value)]) + value) if isinstance(value, bytes) else
                              (1, struct.pack("<Q", value)) if name.endswith("_pc") else (0xB, bytes([value])))
                abbreviations.extend([ATTRIBUTES[name], form])
                info.extend(data)
            abbreviations.extend([0, 0])
            for child in entry.children:
                add(child)
            info.extend([0] * bool(entry.children))

        add(unit)
    struct.pack_into("<IHIB", info, 0, len(info) - 4, 2, 0, 8)
    replace_section(image, ".debug_info", info)
    replace_section(image, ".debug_abbrev", abbreviations + b"\0")
