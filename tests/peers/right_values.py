"""The right value of each variable in a sweep: cuda-gdb's, corrected where it has one of the defects that
docs/comparison.md lists. Every correction gives one value, and none takes it from us.

cuda-gdb misreads outer frames, but not innermost ones. So each function on a stack is unwound here, and staged again as
the innermost frame of a thread of its own, its twin. What cuda-gdb prints for the twin is right.
"""
import itertools
import math
import random
import re
import struct
from collections import Counter, namedtuple
from dataclasses import dataclass, replace

from support import model, toolkit
from support.cubin import Cubin
from support.fields import fields_of
from support.raw import RawCore, section_type

from .frame_facts import FrameFacts
from .transcripts import SETTINGS, block_commands, in_our_words, parse_transcript

Sweep = namedtuple("Sweep", "image memory stops")
Their = namedtuple("Their", "kind name as_printed in_twin")
SMALL_FLOATS = {"e4m3": (3, -6), "e5m2": (2, -14), "bfloat16": (7, -126)}  # bits of mantissa, and the least exponent
OMITTED_CONSTANTS = {"scalars": ("constant", "half_of", "0.5")}  # in types.cu: the one before it, its name, its value


def read_sweep(path):
    """The image, the global memory, and by block number the grid and the block."""
    fields, data = fields_of(path), path.read_bytes()
    table, count = struct.unpack_from("<40xQ12xH", data)
    memory = {address: data[at:at + size] for kind, address, at, size in
              struct.iter_unpack("<4xI8x3Q24x", data[table:table + 64 * count]) if kind == section_type("global")}
    [image] = [Cubin(value) for name, value in fields.items() if name[-1] == "image"]
    image.banks = {name[-2][1]: value for name, value in fields.items()
                   if name[-1] == "bank.address" and f".nv.constant{name[-2][1]}" in image.by_name}
    stops = {}
    for lane in [name[:-1] for name in fields if name[-1] == "registers"]:
        device, _, block, warp, _ = (lane[:length] for length in range(1, 6))
        grid = (*device, ("grid", block[-1][1]))

        def words(*name):
            return [word for word, in struct.iter_unpack("<I", fields.get(name, b""))]
        thread = model.Lane(0, (0, 0, 0), fields[*lane, "lane.pc"], words(*lane, "registers"),
                            sum(bit << n for n, bit in enumerate(words(*lane, "predicates"))),
                            calls=[fields[*lane, ("calls", level), "calls.address"]
                                   for level in range(fields[*lane, "lane.depth"])], local=fields[*lane, "local"][1])
        shared = fields.get((*block, "shared"))
        stops[block[-1][2]] = (
            model.Grid(image, fields[*grid, "grid.entry"], [], grid[-1][1], block_dim=(1, 1, 1),
                       parameters=fields[*grid, "parameters"]),
            model.Block((0, 0, 0), [model.Warp(0, [thread], uniform=words(*warp, "uniform"))], 0,
                        len(shared or b""), shared))
    return Sweep(image, memory, stops)


def with_small_floats_whole(value, type_name):
    """Its two to four digits tell a small float from its neighbours, so the exact value follows from them."""
    kind = next((kind for kind in SMALL_FLOATS if kind in type_name and "_raw" not in type_name), None)
    if not kind:
        return value
    bits, least = SMALL_FLOATS[kind]

    def exact(found):
        step = 2.0 ** (max(math.frexp(float(found[0]))[1] - 1, least) - bits)
        number = math.copysign(round(float(found[0]) / step) * step, float(found[0]))
        return f"{number:.17g}" if kind != "bfloat16" or 1e4 <= abs(number) < 1e9 else found[0]
    return re.sub(r"(?<![\w.(@])-?\d[\d.]*(e[-+]\d+)?(?![\w.])", exact, value)


def with_e4m3_finite(value, type_name):
    """The top exponent holds 256 to 448, and only its last mantissa is a NaN."""
    return re.sub(r"inf|nan\(0x([1-6])\)", lambda found: str(256 + 32 * int(found[1] or 0)),
                  value) if "e4m3" in type_name else value


def with_strings(value, memory):
    def string(found):
        address = int(found[1], 16)
        for start, data in memory.items():
            if 0 <= address - start < len(data):
                body = data[address - start:].split(b"\0")[0]
                return ' "' + "".join(
                    "\\" + "abtnvfr"[byte - 7] if 7 <= byte <= 13 else "\\" + chr(byte) if byte in b'\\"' else
                    chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}" for byte in body[:200]
                ) + '"' + "..." * (len(body) > 200)
        return found[0]
    return re.sub(r" <error: Cannot access memory at address (0x\w+)>", string, value)


def without_empty_fields(value):
    """The error also takes the place of the struct's closing brace."""
    return value.replace(", <error reading variable: access outside bounds of object>", "}")


@dataclass
class RightFrame:
    heading: str
    variables: list  # of Their
    is_inlined: bool
    doubt: str  # why cuda-gdb may misread every variable here
    is_outer: bool
    registers: dict  # those that survive
    pairs: set
    pointed_at: dict  # by location, what cuda-gdb finds there
    memory: dict

    def variables_beside(self, ours, tally):
        """cuda-gdb's list in the order of ours, with what it omits and without what it repeats."""
        theirs = list(self.variables)
        before, name, value = OMITTED_CONSTANTS.get(re.sub(r"^0x\w+ in ", "", self.heading).split()[0], [None] * 3)
        if before in (names := [v.name for v in theirs]) and name not in names:
            theirs.append(Their("local", name, "", value))
        extra = Counter(v[:2] for v in theirs) - Counter((v["kind"], v["name"]) for v in ours)
        for kind, name in extra.elements() if self.is_inlined else ():
            copies = [i for i, v in enumerate(theirs) if v == (kind, name, "optimized_out", "<optimized out>")]
            if copies:
                del theirs[copies[-1]]
                tally["corrected: a second copy of an inlined block's variable"] += 1
        return sorted(theirs, key=lambda v: v[:2])

    def value_of(self, variable, their):
        """The right value, and the rule by which it differs from cuda-gdb's. Our location and type choose the rule."""
        location, value = variable["location"] or "", their.in_twin
        if ":" in location and location not in self.pairs:
            return None, "the register map has no such pair"
        if "?" in location:
            value, rule = "<optimized out>", "only half of a register pair is live"
        elif location.startswith("generic "):
            value, rule = self.pointed_at.get(location, "(no live register leads there)"), \
                "a variable addressed through a register"
        else:
            if self.is_outer and not set(re.findall(r"\bU?[RP]\d+", location)) <= set(self.registers):
                value = "<optimized out>"
            rule = self.reason_for_twin(location, their)
        rules = [rule] if in_our_words(value) != their.as_printed else []
        if rules == [None]:
            return None, f"cuda-gdb gives {their.as_printed}, and {value} for the twin"
        for name, correct in (("a dumped string that it cannot read", lambda v: with_strings(v, self.memory)),
                              ("a bit field of width zero", without_empty_fields),
                              ("a small float that it rounds", lambda v: with_small_floats_whole(v, variable["type"])),
                              ("e4m3 read as if it had infinities", lambda v: with_e4m3_finite(v, variable["type"]))):
            if (corrected := correct(value)) != value:
                value, rules = corrected, [*rules, name]
        return in_our_words(value), next(iter(rules), None)

    def reason_for_twin(self, location, their):
        """With none, the twin must agree with the frame itself, which checks our unwinding here."""
        if not their.as_printed:
            return "a floating-point constant that it omits"
        if sum(v[:2] == ("argument", their.name) for v in self.variables) > 1:
            return "the parameters of a pack share one name"
        if self.is_outer and (":" in location or location.startswith("[R")):
            return "a register pair in an outer frame" if ":" in location else "a spill in an outer frame"
        return self.doubt


def functions_of(frames):
    """The numbers of the frames that share each PC. cuda-gdb gives the PC in the first one's heading."""
    starts = [0, *(n for n, frame in enumerate(frames) if n and frame.heading.startswith("0x")), len(frames)]
    return [range(*bounds) for bounds in itertools.pairwise(starts)]


def pack_names(frames):
    counts = (Counter(v.name for v in frame.variables if v.kind == "argument") for frame in frames)
    return {name for count in counts for name in count if count[name] > 1}


def tell_apart(image, names):
    """Puts a changing digit in the place of each name's last letter, and gives the real names by the new ones."""
    info = image.by_name[".debug_info"]
    for name in names:
        for number, found in enumerate(re.finditer(re.escape(name.encode()) + b"\0", image.bytes_of(info))):
            image.data[info.offset + found.end() - 2] = ord("0") + number % 10
    return {f"{name[:-1]}{digit}": name for name in names for digit in range(10)}


class RightValues:
    """`stacks` has the right frames of each block. Of `ours`, only the places to ask about are used."""

    def __init__(self, sweep, theirs, ours, folder):
        self.image, self.memory, stops = sweep
        self.facts, self.chance = FrameFacts(self.image), random.Random(0)
        self.grids, self.commands, self.twins = {}, list(SETTINGS), []
        self.stacks = {block: self.stage(*stops[block], frames, ours[block]) for block, frames in theirs.items()}
        self.facts.begin_ranges_early()
        self.ask(folder / "twins.core", tell_apart(self.image, pack_names(itertools.chain(*theirs.values()))))

    def stage(self, grid, block, frames, ours):
        [warp], rights = block.warps, []
        [lane] = warp.lanes
        pcs = [lane.pc, *lane.calls]
        registers = {**{f"R{n}": value for n, value in enumerate(lane.registers)},
                     **{f"UR{n}": value for n, value in enumerate(warp.uniform)},
                     **{f"P{n}": lane.predicates >> n & 1 for n in range(7)}}
        for depth, numbers in enumerate(functions_of(frames)):
            if depth:
                registers = self.facts.unwind(pcs[depth - 1] - (depth > 1), registers, lane.local)
            doubt = "an inline frame switched unwinding off" if depth and numbers[0] > len(lane.calls) else None
            pairs = self.facts.pairs_at(pcs[depth])
            group = [RightFrame(frames[n].heading, frames[n].variables, n != numbers[-1], doubt, depth > 0, registers,
                                pairs, {}, self.memory) for n in numbers]
            rights += group
            addressed = [v for n in numbers for v in ours[n]["variables"] if self.is_addressed(v, group[0], lane)]
            if depth or addressed or pack_names(group):
                self.add_twin(grid, block, replace(lane, pc=pcs[depth] - (depth > 0), calls=pcs[depth + 1:]), group,
                              addressed)
            else:
                for right in group:
                    right.variables = [Their(*v[:2], in_our_words(v.value), v.value) for v in right.variables]
        return rights

    @staticmethod
    def is_addressed(variable, right, lane):
        """Whether its generic address is one that a live pair of registers holds."""
        def word(place):
            if spill := re.fullmatch(r"\[R1\+(\w+)]", place):
                return struct.unpack_from("<I", lane.local, right.registers["R1"] + int(spill[1], 16) - model.STACK_TOP
                                          + len(lane.local))[0]
            return right.registers.get(place)
        held = (list(map(word, pair.split(":"))) for pair in right.pairs)
        return (variable["location"] or "").startswith("generic ") and variable["location"] in (
            f"generic {high << 32 | low:#x}" for low, high in held if None not in (low, high))

    def add_twin(self, grid, block, lane, group, addressed):
        number, registers, [warp] = len(self.twins), group[0].registers, block.warps

        def bank(prefix, count, bits=32):
            return [registers.get(f"{prefix}{n}", self.chance.getrandbits(bits)) for n in range(count)]
        lane = replace(lane, registers=bank("R", len(lane.registers)),
                       predicates=sum(bit << n for n, bit in enumerate(bank("P", 7, 1))))
        twin = replace(block, index=(number, 0, 0), sm=number // 32,
                       warps=[model.Warp(number % 32, [lane], uniform=bank("UR", len(warp.uniform)))])
        self.grids.setdefault(grid.id, replace(grid, blocks=[], grid_dim=(1 << 20, 1, 1))).blocks.append(twin)
        self.twins.append(group)
        self.commands += block_commands(twin, len(group))
        for variable in addressed:
            address, name = variable["location"].split()[1], variable["type"].removeprefix("const ")
            self.commands += [f"echo == at {number} {address}\\n",
                              f"frame apply 1 -q -c output *(@generic {name} *){address}", "echo \\n"]

    def ask(self, path, real_names):
        device = model.Device(list(self.grids.values()), sms=len(self.twins) // 32 + 1)
        transcript = toolkit.cuda_gdb(RawCore(model.Core([device], self.memory, flags=0)).save(path), self.commands)
        for number, frames in parse_transcript(transcript).items():
            for right, twin in zip(self.twins[number], frames, strict=True):
                values = {}
                for kind, name, value in twin.variables:
                    real = name if any(v.name == name for v in right.variables) else real_names.get(name)
                    values.setdefault((kind, real), []).append(value)
                right.variables = [Their(*v[:2], in_our_words(v.value), (values.get(v[:2]) or ["(not in twin)"]).pop(0))
                                   for v in right.variables]
        for number, address, value in re.findall(r"(?m)^== at (\d+) (\w+)\n(.*)", transcript):
            for right in self.twins[int(number)]:
                right.pointed_at[f"generic {address}"] = value if value.startswith("{") else "<error>"
