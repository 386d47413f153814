"""NVIDIA's tools. nvcc, nvdisasm and cuda-gdb come from PATH; NVCC12 names an nvcc of CUDA 12."""
import hashlib
import os
import re
import subprocess
from collections import namedtuple

from .command import BUILD
from .cubin import Cubin

Instruction = namedtuple("Instruction", "section offset guard name operands")


def output_of(*command, **how):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace", **how)
    assert result.returncode == 0, (command, result.stderr[-2000:])
    return result.stdout


def compile_cubin(source, arch, *flags, nvcc="nvcc"):
    """The path of the cubin, which is kept in the build folder."""
    nvcc = os.environ["NVCC12"] if nvcc == "nvcc12" else nvcc
    digest = hashlib.sha256(repr((nvcc, arch, flags, source, source.read_bytes())).encode()).hexdigest()
    path = BUILD / "cubins" / f"{source.stem}-{arch}-{digest[:12]}.cubin"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        output_of(nvcc, "-cubin", f"-arch=sm_{arch}", *flags, "-o", partial, source.name, cwd=source.parent)
        partial.rename(path)
    return path


def load(path, **where):
    return Cubin(path.read_bytes()).loaded(**where)


def parse_instruction(section, line):
    found = re.match(r"\s+/\*([0-9a-f]{4,})\*/\s+(?:@(\S+) )?([^\s;]+)\s*(.*?)\s*;", line)
    if found:
        operands = [part.strip() for part in found[4].replace(".reuse", "").split(",") if part]
        return Instruction(section, int(found[1], 16), found[2], found[3], operands)


def listing(path, *flags):
    """Yields (section, line) for nvdisasm's output."""
    section = None
    for line in output_of("nvdisasm", "-c", *flags, path).splitlines():
        if line.startswith("\t.section\t"):
            section = line.split()[1].split(",")[0]
        elif section:
            yield section, line


def disassemble(path):
    """The instructions, and the labels as (section, offset)."""
    instructions, labels, pending = [], {}, []
    for section, line in listing(path):
        if line.endswith(":"):
            pending.append((line[:-1], section))
        elif instruction := parse_instruction(section, line):
            instructions.append(instruction)
            labels.update({name: (section, instruction.offset) for name, at in pending if at == section})
            pending = []
    return instructions, labels


def cuda_gdb(core, commands):
    script = core.with_suffix(".gdb")
    script.write_text("\n".join(["set width 0", f"target cudacore {core}", *commands, ""]))
    return output_of("cuda-gdb", "-q", "-nx", "-batch", "-x", script)
