"""Compares the built-in decoder with nvdisasm: its text for operands, its life ranges for writes."""
import re
from collections import Counter, defaultdict

from support import toolkit
from support.command import answer

BANKS = {"GPR": "R", "PRED": "P", "UGPR": "UR", "UPRED": "UP"}
SPACES = {"LD": "generic", "ST": "generic", "ATOM": "generic", "LDG": "global", "STG": "global",
          "ATOMG": "global", "RED": "global", "REDG": "global", "LDS": "shared", "STS": "shared",
          "LDSM": "shared", "STSM": "shared", "ATOMS": "shared", "LDL": "local", "STL": "local",
          "LDC": "constant", "ULDC": "constant", "LDCU": "constant"}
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


def with_writes(path):
    """By section: each instruction, with the registers that nvdisasm shows it writing."""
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
            sections[section].append((instruction, {columns[m.start()] for m in re.finditer("[x^]", chart)
                                                    if chart[0] == "|"}))
    return sections


def width_of(name, modifiers):
    if name in ("LDSM", "STSM"):
        return 16
    for modifier in modifiers:
        if found := re.fullmatch(r"(?:[USF]|BF)?(8|16|32|64|128|256)(?:x(\d))?", modifier):
            return int(found[1]) // 8 * int(found[2] or 1)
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


def expected_accesses(instruction):
    """(kind, space, size, expression, condition) for each memory operand that we claim to decode."""
    name, *modifiers = instruction.name.split(".")
    operands = [operand for operand in instruction.operands if operand.endswith("]")]
    size, last = width_of(name, modifiers), instruction.operands[-1:]
    condition = last[0] if last and re.fullmatch(r"!?P[\dT]", last[0]) and name.startswith("LD") else None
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


def compare(path, sections):
    """Counts of what was compared, and the list of differences."""
    tally, differences = Counter(), []
    _, labels = toolkit.disassemble(path)
    for section, instructions in sections.items():
        ours = answer("disasm", path, section[len(".text."):], "--all", env=NO_NVDISASM)["instructions"]
        for instruction, writes in instructions:
            decoded = ours[instruction.offset // 16]["decoded"]
            tally.update(instructions=1, accesses=len(decoded["accesses"]), writes=len(writes),
                         extra_writes=decoded["family"] != "call" and len(decoded["may_write"]) - len(writes))
            problem = compare_instruction(instruction, writes, decoded)
            if decoded["family"] == "branch":
                target = instruction.operands[-1]
                if decoded["target"] != (labels[target[2:-1]][1] if target[0] == "`" else int(target, 16)):
                    problem = "target"
            if problem:
                differences.append((problem, instruction, decoded))
    return tally, differences
