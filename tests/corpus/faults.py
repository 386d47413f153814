"""Helps to place a warp in code that we did not write, without running it."""
from support import model, toolkit

SHARED_SIZE = 0x8000


def disassemble(image, function, folder):
    """Only that function's section, since nvdisasm takes minutes over a whole image of NCCL."""
    section = image.sections[function.section]
    (folder / "code").write_bytes(image.bytes_of(section))
    text = toolkit.output_of("nvdisasm", "-b", f"SM{image.sm}{'a' * (image.sm >= 90)}", folder / "code")
    code = (toolkit.parse_instruction(section.name, line) for line in text.splitlines())
    return {section.address + one.offset: one for one in code
            if one and 0 <= section.address + one.offset - function.value < function.size}


def core_around(image, kernel, warps, block=None):
    grid = model.Grid(image, kernel.value, [model.Block((0, 0, 0), warps, shared_size=SHARED_SIZE)], parameters=block,
                      block_dim=(32 * len(warps), 1, 1))
    return model.Core([model.Device([grid])])
