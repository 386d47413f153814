"""Stages a fault in code that we did not write. All that it knows of the code comes from nvdisasm's text."""
import re
import struct
import subprocess
from dataclasses import dataclass

from peers import decoder
from support import model, toolkit

WILD = 0x7F7712340000
DRIVER_ASSERT = 0x7F0500001200
SHARED_SIZE = 0x8000
FARTHEST_STOP = 0xC50
FAULTING = ("LDG", "STG", "LD", "ST", "ATOMG", "RED", "REDG", "LDS", "STS")
STOPPERS = ("EXIT", "RET", "CALL", "BRX", "JMX", "JMP", "BAR", "BPT")


@dataclass
class Planted:
    core: model.Core
    function: object
    code: int
    error_pc: int
    access: tuple  # kind, space, size
    addresses: list
    is_overwritten: bool
    is_plain: bool  # nothing but straight code that leaves the address alone can have run after the fault
    parameters: list  # (offset, bytes)


def disassemble(image, function, folder):
    """Only that function's section, since nvdisasm takes minutes over a whole image of NCCL."""
    section = image.sections[function.section]
    (folder / "code").write_bytes(image.bytes_of(section))
    text = toolkit.output_of("nvdisasm", "-b", f"SM{image.sm}{'a' * (image.sm >= 90)}", folder / "code")
    code = (toolkit.parse_instruction(section.name, line) for line in text.splitlines())
    return {section.address + one.offset: one for one in code
            if one and 0 <= section.address + one.offset - function.value < function.size}


def written_by(instruction):
    """The registers that it surely writes, and those that it may."""
    name, *modifiers = instruction.name.split(".")
    first = next((operand for operand in instruction.operands if not re.fullmatch(r"!?U?P[\dT]", operand)), "")
    found = re.fullmatch(r"(U?R)(\d+)", first)
    if not found or re.search("SETP|CHK|^R2P|^WARPSYNC|^NANOSLEEP|^VOTE$|^BRA|^MATCH|^BMOV|^U?ST|^YIELD", name):
        return set(), {first}
    is_load = re.fullmatch("U?LD[GSLC]?U?", name)
    words = max(decoder.width_of(name, modifiers) // 4, 1) if is_load else 1 + ("WIDE" in modifiers)
    most = 256 if "MMA" in name or "TM" in name else words if is_load else 4 if "LD" in name or "TEX" in name else 2
    return ({f"{found[1]}{int(found[2]) + i}" for i in range(count)} for count in (words, most))


def run_on(code, base, error_pc, distance):
    """The stop PC, what was surely written on the way, and what may have been; None after a branch."""
    pc, surely, maybe = error_pc + 16, set(), set(list(written_by(code[error_pc]))[1])
    for _ in range(distance // 16 - 1):
        instruction = code.get(pc)
        if not instruction or pc + 16 not in code or (instruction.name.startswith(STOPPERS) and not (
                instruction.guard and instruction.name == "EXIT")):
            break
        if instruction.name.startswith("BRA"):
            maybe = None
            if not instruction.guard and len(instruction.operands) == 1:
                target = base + int(instruction.operands[0], 16)
                if target <= pc or target not in code:
                    break
                pc = target
                continue
        sure, possible = written_by(instruction)
        surely |= sure
        maybe = None if maybe is None else maybe | possible
        pc += 16
    return pc, surely, maybe


def may_loop(code, base, pc):
    """Whether some branch may lead back over the PC."""
    return any(one.name.startswith(("BRX", "JMX")) or
               one.name.startswith("BRA") and base + int(one.operands[-1], 16) <= pc <= at for at, one in code.items())


def aim(expression, state, address):
    """Sets the first register of an expression such as R2:R3 + UR4 - 0x10 so that it gives the address."""
    first, *others = expression.replace(" - ", " + -").split(" + ")
    for term in others:
        words = [state[name] for name in term.split(":")] if "R" in term else [int(term, 16)]
        address -= sum(word << 32 * i for i, word in enumerate(words))
    for i, name in enumerate(first.split(":")):
        state[name] = address >> 32 * i & 0xFFFFFFFF


def can_fault(instruction):
    if instruction.name.split(".")[0] not in FAULTING or instruction.guard == "!PT":
        return False
    [(_, space, _, expression, condition)] = decoder.expected_accesses(instruction)
    return not condition and bool(re.match(r"R\d+( \+|$| -)" if space == "shared" else r"R\d+:", expression))


def parameters_of(image, kernel, chance):
    """Random bytes for each, by the image's own account, which the size of the kernel's bank confirms."""
    data, at, found = image.bytes_of(image.by_name[".nv.info." + kernel.name]), 0, {}
    while at < len(data):
        form, attribute, size = struct.unpack_from("<BBH", data, at)
        if attribute in (0x17, 0x45):
            number, offset, flags = struct.unpack_from("<4xHHI", data, at + 4)
            found[number] = offset, chance.randbytes(flags >> 18 if attribute == 0x17 else flags & 0xFFFF)
        at += 4 + size * (form == 4)
    parameters = [found[number] for number in range(len(found))]
    end = max((offset + len(data) for offset, data in parameters), default=0)
    assert not end or image.by_name[".nv.constant0." + kernel.name].size == image.parameter_offset + end
    return parameters, end


def core_around(image, kernel, warps, block=None):
    grid = model.Grid(image, kernel.value, [model.Block((0, 0, 0), warps, shared_size=SHARED_SIZE)], parameters=block,
                      block_dim=(32 * len(warps), 1, 1))
    return model.Core([model.Device([grid])])


def plant_access(image, kernel, function, chance, folder):
    """None when the function has no access that could fault."""
    code = disassemble(image, function, folder)
    candidates = [pc for pc, instruction in code.items() if can_fault(instruction) and pc + 16 in code]
    if not candidates:
        return None
    error_pc = chance.choice(candidates)
    guard = code[error_pc].guard
    [(kind, space, size, expression, _)] = decoder.expected_accesses(code[error_pc])
    distance = chance.choice([0x10, chance.randrange(0x20, 0x100, 16), chance.randrange(0x100, FARTHEST_STOP + 1, 16)])
    base = image.sections[function.section].address
    stop, surely, maybe = run_on(code, base, error_pc, distance)
    exception = 5 if space == "shared" else chance.choice([14, 30])
    addresses = [(SHARED_SIZE + 0x400 if space == "shared" else WILD) + size * lane for lane in range(32)]
    warp = model.warp_at(stop, exception=exception, calls=[kernel.value + 16] * (function != kernel),
                         predicates=0 if guard and guard[0] == "!" else 0x7F)
    warp.error_pc = error_pc
    uniform = {f"UR{i}": 16 * chance.getrandbits(8) for i in range(255 if image.sm >= 100 else 63)}
    for lane, address in zip(warp.lanes, addresses):
        state = {**uniform, **{f"R{i}": chance.getrandbits(32) for i in range(255)}}
        aim(expression, state, address)
        lane.registers = [state[f"R{i}"] ^ 0x1230 * (f"R{i}" in surely) for i in range(255)]
    warp.uniform = [value ^ 0x1230 * (name in surely) for name, value in uniform.items()]
    parameters, end = parameters_of(image, kernel, chance)
    block = bytearray(end)
    for offset, data in parameters:
        block[offset:offset + len(data)] = data
    inputs = set(re.findall(r"U?R\d+", expression))
    is_plain = maybe is not None and not maybe & inputs and not guard and not may_loop(code, base, stop)
    return Planted(core_around(image, kernel, [warp, model.warp_at(kernel.value, 1)], block),
                   image.function_at(error_pc), exception, error_pc, (kind, space, size), addresses,
                   bool(surely & inputs), is_plain, parameters)


def assert_calls(image, kernel, folder):
    """The return addresses of the kernel's calls through the constant that names the driver's assert handler."""
    bank = image.by_name.get(".nv.constant4")
    at = image.bytes_of(bank).find(struct.pack("<Q", DRIVER_ASSERT)) if bank else -1
    found, holders = [], set()
    for pc, instruction in disassemble(image, kernel, folder).items() if at >= 0 else ():
        operands = instruction.operands
        if instruction.name.startswith("CALL.ABS") and operands[0] in holders:
            found.append(pc + 16)
        elif operands and (operands[-1] in (hex(at), f"c[0x4][{at:#x}]") or operands[-1] == "RZ" and not at or
                           operands[-1].startswith("c[0x4][") and operands[-1][7:-1] in holders):
            holders.add(operands[0])
        elif operands:
            holders.discard(operands[0])
    return found


def demangled(names):
    """Without what -rdc puts before a static kernel's name."""
    names = (re.sub("^__nv_static_.*?_(?=_Z)", "", name) for name in names)
    return subprocess.run(["c++filt", "-r", "-p"], input="\n".join(names), text=True, capture_output=True,
                          check=True).stdout.splitlines()
