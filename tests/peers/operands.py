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
           "S32": "S", "U64": "64", "S64": "S 64", "SUM": "ADD"}
# Of these, only the sources are decoded.
FLOATS = {"FADD", "FMUL", "FFMA", "FMNMX", "FSEL", "DADD", "DMUL", "DFMA", "DSETP", "MUFU"}
COPIES = ("BLK", "TMA")  # without their U
REGISTER = re.compile(r"([-~!]?)(U?[RP])(\d+)(?::U?[RP](\d+))?")


def plain_name(instruction):
    """The same for an opcode and its uniform twin."""
    return instruction.name.split(".")[0].removeprefix("U").replace("P2UR", "P2R").replace("R2UP", "R2P")


def is_access(instruction):
    return any(operand.endswith("]") for operand in instruction.operands) and \
        re.match("LD|ST|ATOM|RED", plain_name(instruction))


def expected_modifiers(instruction):
    name, modifiers = plain_name(instruction), instruction.name.split(".")[1:]
    if name in FLOATS or name.startswith(COPIES) or name in ("WARPSYNC", "TCATOMSWS", "LDGMC", "BRA", "NANOSLEEP"):
        return set()
    if name in ("SYNCS", "BAR"):
        return {m.replace("POPC", "ADD") for m in modifiers} & {"EXCH", "ARV", "ADD", "AND", "OR"}
    if name in ("I2F", "F2I"):
        is_signed = not {"U32", "U64"} & set(modifiers)
        return {m[1:] for m in modifiers if m.endswith("64")} | ({"S"} if is_signed else set()) | (
            set(modifiers) - {"U32", "U64", "S64", "TRUNC", "FTZ", "NTZ", "RP"})
    if name == "FSETP":
        relation = {"NUM": "T", "NAN": "F U", "T": "T U"}.get(modifiers[0], modifiers[0].replace("U", " U"))
        return {*relation.split(), *modifiers[1:]}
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
    if name == "REDUX" and not expected - {"S"}:
        expected.add("AND")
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


def float_bits(text, ours, is_double):
    """An immediate of nvdisasm's, as we spell it. It does not print which NaN."""
    if "NAN" in text:
        return ours
    if not re.fullmatch(r"[-+]?(INF|[\d.]+(e[-+]\d+)?)", text):
        return text
    return hex(int.from_bytes(struct.pack(">d" if is_double else ">f", float(text)), "big"))


def copy_source(instruction):
    """The size of a bulk copy, or the first coordinate of a tensor copy, which follow its shared addresses."""
    if instruction.name.startswith("UBLK"):
        return next(operand for operand in instruction.operands if not operand.endswith("]"))
    before = {"UTMALDG": 2, "UTMAPF": 0}.get(instruction.name.split(".")[0], 1)
    return f"UR{int(instruction.operands[0][3:-1]) + before}"


def split_operands(instruction, decoded):
    """nvdisasm's destinations without RZ and PT, and its sources. It leaves some predicates out when they are PT."""
    name = plain_name(instruction)
    operands = list(instruction.operands)
    if name.startswith(COPIES):
        return [], [copy_source(instruction)]
    if is_access(instruction) or name == "SYNCS":
        first = next(i for i, operand in enumerate(operands) if operand.endswith("]"))
        results, sources = operands[:first], [o for o in operands[first:] if re.fullmatch(r"U?R\w+", o)]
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
        elif name == "BRA":
            operands.pop()
        elif name == "WARPSYNC":
            operands = operands[:1] or ["0xffffffff"]
        elif name == "BAR" and len(operands) == 1 + (".RED" in instruction.name):
            operands.insert(1, "0x0")
        first = len(operands) - len(decoded["sources"])
        results, sources = operands[:first], operands[first:]
        if name in FLOATS or name in ("FSETP", "F2I"):
            sources = [float_bits(*pair, name[0] == "D") for pair in zip(sources, decoded["sources"])]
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
    if [normal(s, is_pair) for s in sources] != [re.sub(r":\w+|(?<=^SR)\d+", "", s) for s in decoded["sources"]]:
        return f"sources {sources}"
    if rank := re.search(r"^UTMA.*\.(\d)D", instruction.name):
        if len(registers_in(decoded["sources"])) != int(rank[1]):
            return "rank"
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
