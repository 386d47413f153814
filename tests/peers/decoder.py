"""Compares the built-in decoder with nvdisasm: its text for operands, its life ranges for writes."""
import re
import struct
import subprocess
from collections import Counter, defaultdict

from support import toolkit
from support.command import answer
from support.cubin import SYMBOL, Cubin

from . import operands as typed

BANKS = {"GPR": "R", "PRED": "P", "UGPR": "UR", "UPRED": "UP"}
SPACES = {"LD": "generic", "ST": "generic", "ATOM": "generic", "LDG": "global", "STG": "global",
          "ATOMG": "global", "RED": "global", "REDG": "global", "LDS": "shared", "STS": "shared",
          "LDSM": "shared", "STSM": "shared", "ATOMS": "shared", "LDL": "local", "STL": "local",
          "LDC": "constant", "ULDC": "constant", "LDCU": "constant", "LDGMC": "global"}
TYPED = {"MOV", "IADD3", "IADD", "IMAD", "LEA", "LOP3", "SHF", "SEL", "ISETP", "PLOP3", "PRMT", "S2R", "S2UR", "R2UR"}
TYPED |= {"U" + name for name in TYPED} | {"LDGSTS", "BAR", "WARPSYNC", "FSETP", "FADD", "FFMA", "UTMALDG", *SPACES}
# Opcodes that our kernels may not use, as they are for sm_90 or sm_120.
RARE = [0x7800103_00000009_0403720F, 0x3800000_00000040_07007846, 0x8000000_0000000C_050F7C36,  # VIMNMX3, VIADD*
        0x8000000_0000000C_05057849, 0xBFE0000_00000008_0408724A, 0x8000000_00000004_0005724D,  # UVIADD, UVIMNMX, UIABS
        0xBFFE600_0000001E_121C7285, 0xBFFE600_00000010_18087C17, 0xF820008_0000000D_070872A6,  # *IMNMX, UIMAD.HI
        0x200_00000008_0406781A, 0x8000200_00000008_0406789A, 0x6_0406721B,  # SGXT, USGXT, BMSK
        0x8000000_00000006_0406729B, 0x8000000_00000004_000572BF, 0x80E0000_00000004_000572BD,  # UBMSK, UPOPC, UFLO
        0x8000000_00000004_000572BE, 0x8000000_00000001_04087883, 0x8000000_0000000F_04007884,  # UBREV, UP2UR, UR2UP
        0xF_05087803, 0xF_03007804, 0x8000004_00005410_05047896, 0x15000_00000000_000478CB,  # P2R, R2P, UPRMT, CS2UR
        0xFFFE00A_00000008_06067897, 0x3F0F070_00000000_0000789C, 0x200_00000004_08007844,  # UIADD3.64, UPLOP3, STSM
        0x8000A00_00008400_0A047ABB, 0x3FF000_00000000_001E7402, 0x87FEFFF_FFFFFFFF_FF047482]  # ULDC, MOV.64, UMOV.64
RARE += [0x821F000_00000004_0005725C, 0x8209400_00000015_0004725A, 0xC000000_3F800000_07047851,  # UF2I, UI2F, UFSEL
         0xBF0D000_3F800000_0B007853, 0x8000005_00000000_04067254, 0x8400000_00000005_04067256,  # UFSETP, UFADD, UFMUL
         0x8000007_00000005_04067255, 0xB800000_00000005_04067250]  # UFFMA, UFMNMX
NO_NVDISASM = {"PATH": ""}


def register_columns(header):
    """By character position, the register that the life range chart shows there."""
    titles, *digits = header
    columns, start = {}, 0
    for title in titles.split("|"):
        for at in range(start, start + len(title)):
            number = "".join(row[at] for row in digits).replace(" ", "")
            if number.isdigit():
                columns[at] = BANKS[title.strip()] + str(int(number))
        start += len(title) + 1
    return columns


def with_registers(path):
    """By section: each instruction, with the registers that nvdisasm shows it writing, and those it reads."""
    sections, header, columns = defaultdict(list), None, {}
    for section, line in toolkit.listing(path, "-plr", "-lrm", "narrow"):
        chart = line.rpartition("// ")[2]
        if re.match(r"\|\s+(GPR|PRED|UGPR)", chart):
            header = [chart]
        elif header and chart.startswith("+"):
            columns, header = register_columns(header), None
        elif header:
            header.append(chart)
        elif instruction := toolkit.parse_instruction(section, line):
            sections[section].append((instruction, *(
                {columns[m.start()] for m in re.finditer(marks, chart) if chart[0] == "|"}
                for marks in ("[x^]", "[xv]"))))
    return sections


def width_of(name, modifiers):
    if name in ("LDSM", "STSM"):
        return 16
    for modifier in modifiers:
        if found := re.fullmatch(r"(?:[USF]|BF)?(8|16|32|64|128|256|E\dM\d)(?:x(\d+))?", modifier):
            return (1 if found[1][0] == "E" else int(found[1]) // 8) * int(found[2] or 1)
    return 4


def expression_of(operand, is_wide):
    """nvdisasm's [R2.64+UR4+-0x10] in our words."""
    terms = [t for t in operand[operand.rindex("[") + 1:-1].split("+") if not re.match("U?RZ|0x0$", t)]
    has_uniform = "UR" in operand or "desc" in operand
    words = []
    for term in terms:
        found = re.fullmatch(r"(U?R)(\d+)(?:\.(64|U32|X\d+))?", term)
        if found and is_wide and (found[1] == "UR" or found[3] == "64" or not (found[3] or has_uniform)):
            term = f"{found[1]}{found[2]}:{found[1]}{int(found[2]) + 1}"
        words.append(term.replace(".X", " * ").replace(".U32", ""))
    return " + ".join(words).replace("+ -", "- ") or "0x0"


def copy_accesses(name, modifiers, operands):
    """For the instructions that copy by themselves, and mbarriers; None for the others."""
    def shared(kind, size, operand):
        return kind, "shared", size, expression_of(operand.replace(".64", ""), False), None

    def mbarrier_beside(operand):
        return shared("atomic", 8, re.sub(r"(?<=R)\d+", lambda number: str(int(number[0]) + 1), operand))

    def side(kind, space, operand):
        return shared(kind, 16, operand) if space == "S" else (kind, "global", 16, expression_of(operand, True), None)

    operands = [operand for operand in operands if operand[0] == "["]
    if name in ("SYNCS", "ARRIVES"):
        return [shared({"PHASECHK": "read", "EXCH": "write"}.get(modifiers[0], "atomic"), 8, o) for o in operands]
    if name in ("STAS", "REDAS"):
        return [shared("write" if name == "STAS" else "atomic", width_of(name, modifiers), operands[0]),
                mbarrier_beside(operands[0])]
    if name == "UBLKPF":
        return [side("read", "G", operands[0])]
    if name in ("UBLKCP", "UBLKRED"):
        sides = [side("read", modifiers[1], operands[1]), side("write", modifiers[0], operands[0])]
        return sides + [mbarrier_beside(operands[0])] * (modifiers[0] == "S")
    if name.startswith("UTMA"):
        return [("read", "generic", 128, expression_of(o, True), None) for o in operands[-1:]] + (
            [shared("write", 16, operands[0]), mbarrier_beside(operands[0])] if name == "UTMALDG" else
            [shared("read", 16, operands[0])] if name in ("UTMASTG", "UTMAREDG") else [])


def expected_accesses(instruction):
    """(kind, space, size, expression, condition) for each memory operand that we claim to decode."""
    name, *modifiers = instruction.name.split(".")
    operands = [operand for operand in instruction.operands if operand.endswith("]")]
    size, last = width_of(name, modifiers), instruction.operands[-1:]
    condition = last[0] if last and re.fullmatch(r"!?P[\dT]", last[0]) and name.startswith("LD") else None
    if (copy := copy_accesses(name, modifiers, operands)) is not None:
        return copy
    if name == "LDGSTS":
        return [("read", "global", size, expression_of(operands[1], True), condition),
                ("write", "shared", size, expression_of(operands[0], False), None)]
    if name not in SPACES or "`" in operands[0] or SPACES[name] == "constant" and not operands[0].startswith("c["):
        return []
    kind = "read" if "LD" in name else "write" if name.startswith("ST") else "atomic"
    space = SPACES[name] + (f" {int(operands[0][2:].split(']')[0], 0)}" if SPACES[name] == "constant" else "")
    return [(kind, space, size, expression_of(operands[0], "E" in modifiers), condition)]


def our_accesses(decoded):
    return [(a["kind"], a["space"] + ("" if a["bank"] is None else f" {a['bank']}"), a["size"], a["expression"],
             a["condition"]) for a in decoded["accesses"]]


def compare_instruction(instruction, writes, decoded):
    name = instruction.name.split(".")[0]
    if not decoded["name"] or not re.match(decoded["name"].replace("UTCMMA", "UTC.MMA"), name.replace("CGAE", "E")):
        return "name"
    if name in ("LD", "LDG", "LDGSTS"):  # the chart takes a load's condition for a result
        writes = writes - {instruction.operands[-1].lstrip("!")}
    if not writes <= set(decoded["may_write"]):
        return f"writes {writes}"
    if decoded["guard"] != (instruction.guard and instruction.guard.replace("UPT", "PT")):
        return "guard"
    if "`" not in "".join(instruction.operands) and our_accesses(decoded) != expected_accesses(instruction):
        return f"accesses {expected_accesses(instruction)}"
    is_relocated = name not in ("WARPSYNC", "BRA") and re.search("[`@]", "".join(instruction.operands))
    if not is_relocated and decoded["sources"] is not None:
        return typed.difference(instruction, decoded)


def compare(path, sections):
    """Counts of what was compared, and the list of differences."""
    tally, differences = Counter(), []
    _, labels = toolkit.disassemble(path)
    for section, instructions in sections.items():
        ours = answer("disasm", path, section[len(".text."):], "--all", env=NO_NVDISASM)["instructions"]
        for instruction, writes, reads in instructions:
            decoded = ours[instruction.offset // 16]["decoded"]
            tally.update(instructions=1, accesses=len(decoded["accesses"]), writes=len(writes),
                         extra_writes=decoded["family"] != "call" and len(decoded["may_write"]) - len(writes))
            problem = compare_instruction(instruction, writes, decoded)
            if decoded["sources"] is not None:
                tally.update(typed=1)
                problem = problem or typed.read_difference(instruction, reads, decoded)
            elif instruction.name.split(".")[0] in TYPED:
                tally.update(untyped=1)
            if decoded["family"] == "branch" or decoded["target"] is not None:
                target = instruction.operands[-1].split()[-1]
                if decoded["target"] != (labels[target[2:-1]][1] if target[0] == "`" else int(target, 16)):
                    problem = "target"
            if problem:
                differences.append((problem, instruction, decoded))
    return tally, differences


def as_bytes(words):
    return b"".join(word.to_bytes(16, "little") for word in words)


def our_decoding(words, host, arch, folder):
    """The words take the place of a kernel's code in the cubin `host`, which is marked as being for `arch`."""
    image = Cubin(host.read_bytes())
    kernel, code = next(f for f in image.functions if f.is_kernel), as_bytes(words)
    struct.pack_into("<QQ", image.data, image.table + 64 * kernel.section + 24, len(image.data), len(code))
    struct.pack_into("<Q", image.data, image.by_name[".symtab"].offset + SYMBOL.size * image.symbols.index(kernel) + 16,
                     len(code))
    image.data[49] = int(str(arch).rstrip("a"))
    (folder / "words.cubin").write_bytes(image.data + code)
    listing = answer("disasm", folder / "words.cubin", kernel.name, "--all", env=NO_NVDISASM)
    return [instruction["decoded"] for instruction in listing["instructions"]]


def their_decoding(words, arch, folder):
    """By word, for those that nvdisasm takes for legal."""
    while True:
        (folder / "words").write_bytes(as_bytes(words))
        result = subprocess.run(["nvdisasm", "-b", f"SM{arch}", folder / "words"], capture_output=True, text=True)
        if result.returncode == 0:
            # A constant bank has 64 KiB, and some targets print the offsets of its upper half with a sign.
            text = re.sub(r"(LDC\b.*c\[\w+\]\[)(-0x\w+)", lambda m: m[1] + hex(int(m[2], 16) % 2**16), result.stdout)
            parsed = (toolkit.parse_instruction(None, line) for line in text.splitlines()
                      if not re.search(r"INVALID|\?\?\?", line))
            return {words[instruction.offset // 16]: instruction for instruction in parsed if instruction}
        illegal = {int(at, 16) // 16 for at in re.findall(r"at address (0x\w+)", result.stderr)}
        assert illegal, result.stderr[:1000]
        words = [word for number, word in enumerate(words) if number not in illegal]


def compare_words(words, host, arch, folder):
    """Of any words, those that we give typed operands: how many were compared, and the list of differences."""
    ours = {word: decoded for word, decoded in zip(words, our_decoding(words, host, arch, folder), strict=True)
            if decoded["sources"] is not None}
    theirs = their_decoding(list(ours), arch, folder)
    return len(theirs), [(problem, hex(word), instruction, ours[word]) for word, instruction in theirs.items()
                         if (problem := compare_instruction(instruction, set(), ours[word]))]


def neighbours(word):
    """The word in each form, and with each bit after its guard flipped, up to those that only schedule it."""
    return [word & ~0xE00 | form << 9 for form in range(1, 8)] + [word ^ 1 << bit for bit in range(16, 105)]


def is_wide_or_carries(instruction):
    return frozenset(instruction.name.split(".")) & {"X", "EX", "HI", "SX32", "64", "S64", "U64", "EXCH", "RED", "RCP"}
