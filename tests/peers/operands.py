"""What nvdisasm's text says of an instruction's modifiers, destinations and sources, in our words."""
import re
import struct

SPECIAL = {"SR_LANEID", "SR_CLOCKLO", "SR_GLOBALTIMERLO",
           *(f"SR_{name}.{axis}" for name in ("TID", "CTAID") for axis in "XYZ")}
SIGNED_BY_DEFAULT = {"IMAD", "ISETP", "IMNMX", "VIMNMX", "VIMNMX3", "VIADDMNMX", "SGXT", "FLO"}
# These give the size and the address, which are compared as accesses, or say how memory is cached and ordered.
OF_ACCESSES = re.compile(r"E|U|U8|U16|16|32|64|128|2|4|MT?88|E[FLNU]|LU|NA|LTC\d+B|BYPASS|ZFILL|CONSTANT|STRONG|WEAK|"
                         r"MMIO|PRIVATE|CTA|SM|GPU|SYS|VC|FTZ|RN")
RENAMED = {"LUT": "", "MMA": "", "MOV": "", "SHL": "", "IADD": "", "U32": "", "32": "", "EX": "X", "WIDE": "64",
           "S32": "S", "U64": "64", "S64": "S 64"}
REGISTER = re.compile(r"([-~!]?)(U?[RP])(\d+)(?::U?[RP](\d+))?")


def plain_name(instruction):
    """The same for an opcode and its uniform twin."""
    return instruction.name.split(".")[0].removeprefix("U").replace("P2UR", "P2R").replace("R2UP", "R2P")


def is_access(instruction):
    return any(operand.endswith("]") for operand in instruction.operands) and \
        re.match("LD|ST|ATOM|RED", plain_name(instruction))


def expected_modifiers(instruction):
    name, modifiers = plain_name(instruction), instruction.name.split(".")[1:]
    if is_access(instruction):
        if name.startswith("ST"):  # a sign makes no difference to what is stored
            modifiers = [m for m in modifiers if m not in ("S8", "S16")]
        return {"S" if re.fullmatch(r"S\d+", m) else "F" if re.match(r"B?F\d+", m) else m
                for m in modifiers if not OF_ACCESSES.fullmatch(m)}
    expected = {word for m in modifiers for word in RENAMED.get(m, m).split()}
    if name in SIGNED_BY_DEFAULT and not {"U32", "U64"} & set(modifiers):
        expected.add("S")
    if name in ("CS2R", "CS2UR") and "32" not in modifiers:
        expected.add("64")
    if name == "R2P":
        expected.update(instruction.operands[1].split(".")[1:])
    return expected


def normal(operand, is_pair):
    """An operand of nvdisasm's. The zero register is a number to us, and a number has no sign."""
    operand = re.sub(r"\.B\d$", "", operand).replace("UPT", "PT")
    if re.fullmatch(r"-0x\w+", operand):
        return hex(int(operand, 16) % 2 ** (64 if is_pair else 32))
    if operand.startswith("SR") and operand not in SPECIAL | {"SRZ"}:
        return "SR"
    return re.sub("[US]?RZ", "0x0", re.sub(r"^(U?P)R$", r"\g<1>0", operand))


def split_operands(instruction, decoded):
    """nvdisasm's destinations without RZ and PT, and its sources. It leaves some predicates out when they are PT."""
    name = plain_name(instruction)
    operands = list(instruction.operands)
    if is_access(instruction):
        first = next(i for i, operand in enumerate(operands) if operand.endswith("]"))
        results, sources = operands[:first], [o for o in operands[first:] if re.fullmatch(r"R\w+", o)]
    else:
        if name == "HFMA2" and operands[1:3] == ["-RZ", "RZ"]:
            halves = [float(half.replace("QNAN", "nan").replace("SNAN", "nan")) for half in operands[3:]]
            word = hex(int.from_bytes(struct.pack(">2e", *halves), "big"))
            # It does not print which NaN.
            operands[1:] = decoded["sources"] if "NAN" in "".join(operands) else [word]
        elif name == "IMNMX" and operands[-2].lstrip("!U").startswith("P") and operands[-1] in ("!PT", "!UPT"):
            operands.pop()
        elif ".EX" in instruction.name and len(operands) == 5:
            operands.append("PT")
        first = len(operands) - len(decoded["sources"])
        results, sources = operands[:first], operands[first:]
    return [normal(o, False) for o in results if not re.fullmatch("U?(RZ|PT)", o)], sources


def registers_in(texts):
    return {f"{m[2]}{number}" for text in texts for m in REGISTER.finditer(text) if not text.startswith("SR")
            for number in range(int(m[3]), int(m[4] or m[3]) + 1)}


def difference(instruction, decoded):
    """How our typed operands differ from nvdisasm's text, if they do. That does not show their widths."""
    results, sources = split_operands(instruction, decoded)
    if sorted(results) != sorted(d.split(":")[0] for d in decoded["destinations"] if d not in ("RZ", "PT")):
        return f"destinations {results}"
    is_pair = "64" in decoded["modifiers"] and plain_name(instruction) not in ("IMAD", "SHF")
    if [normal(s, is_pair) for s in sources] != [re.sub(r":.*|(?<=^SR)\d+", "", s) for s in decoded["sources"]]:
        return f"sources {sources}"
    if expected_modifiers(instruction) != set(decoded["modifiers"]):
        return f"modifiers {expected_modifiers(instruction)}"


def read_difference(instruction, reads, decoded):
    """The same for the widths of our sources, against the registers that nvdisasm's chart shows being read."""
    ours = registers_in(decoded["sources"] + [access["expression"] for access in decoded["accesses"]])
    # A descriptor is no source, and before sm_90 the text does not show it.
    may_have_descriptor = any(access["space"] in ("global", "generic", "local") for access in decoded["accesses"])
    descriptors = {register for register in reads - ours if may_have_descriptor and register.startswith("UR")}
    # Under a guard, the chart takes a destination for an input too.
    kept = registers_in(decoded["destinations"]) if instruction.guard else set()
    if any("R" in r for r in (ours ^ reads) - descriptors - (kept - ours)):
        return f"reads {reads}"
