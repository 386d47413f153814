"""Stops a thread at every few instructions of a -G cubin, with random registers and memory, and compares
what we say of each with what cuda-gdb says."""
import random
import re
import struct
from collections import Counter, defaultdict

from support import model
from support.command import answer
from support.cubin import SHT_REL, SHT_RELA

CALL_RELOCATIONS = (0x3A, 0x4B)
HEAP, HEAP_SIZE, STACK_SIZE = 0x7F3000000000, 1 << 14, 4096


def call_paths(image):
    """For each function that a kernel can reach: that kernel, and the return addresses on the way."""
    calls = defaultdict(list)
    for table in image.sections:
        if table.type in (SHT_REL, SHT_RELA) and image.sections[table.info].name.startswith(".text."):
            for offset, kind, symbol, *_ in struct.iter_unpack("<QIIq" if table.type == SHT_RELA else "<QII",
                                                               image.bytes_of(table)):
                if kind in CALL_RELOCATIONS and image.symbols[symbol].section:
                    calls[table.info].append((image.symbols[symbol], image.sections[table.info].address + offset))
    paths = {f: (f, []) for f in image.functions if f.is_kernel}
    pending = list(paths)
    for caller in pending:
        for callee, call in calls[caller.section]:
            if callee not in paths:
                paths[callee] = (paths[caller][0], [call + 16] + paths[caller][1])
                pending.append(callee)
    return paths


def random_bytes(chance, size):
    """Noise, with small numbers, runs of zeros and pointers that lead somewhere."""
    data = bytearray()
    while len(data) < size:
        data += chance.choice([
            chance.randbytes(8), chance.randbytes(8), struct.pack("<II", chance.randrange(9), chance.randrange(2)),
            struct.pack("<Q", HEAP + chance.randrange(HEAP_SIZE - 4096 >> 3) * 8),
            bytes(64) if size > 1024 and chance.random() < 0.1 else b"text\n\"'\\"])
    return bytes(data[:size])


def sweep_core(image, stops, seed):
    """A core with about `stops` one-thread blocks."""
    chance = random.Random(seed)
    paths = call_paths(image)
    places = [(pc, *paths[f]) for f in paths for pc in range(f.value, f.value + f.size, 16)]
    step = max(len(places) // stops, 1)
    grids = {}
    for number, (pc, kernel, calls) in enumerate(places[chance.randrange(step)::step]):
        grid = grids.setdefault(kernel, model.Grid(image, kernel.value, [], len(grids) + 1, (len(places), 1, 1),
                                                   (1, 1, 1), parameters=random_bytes(chance, 512)))
        registers = list(struct.unpack("<254I", random_bytes(chance, 254 * 4)))
        registers[1] = model.STACK_TOP - STACK_SIZE
        lane = model.Lane(0, (0, 0, 0), pc, registers, chance.getrandbits(7), calls=calls,
                          local=random_bytes(chance, STACK_SIZE))
        warp = model.Warp(number % 32, [lane], uniform=[chance.getrandbits(32) for _ in range(63)])
        grid.blocks.append(model.Block((number, 0, 0), [warp], number // 32, 2048, random_bytes(chance, 2048)))
    memory = {at: random_bytes(chance, len(data)) for at, data in image.memory().items()}
    device = model.Device(list(grids.values()), sms=len(places) // step // 32 + 2)
    return model.Core([device], {**memory, HEAP: random_bytes(chance, HEAP_SIZE)}, flags=0)


def gdb_commands(core):
    commands = ["set print frame-arguments none", "set charset ASCII"]
    for grid in core.devices[0].grids:
        for block in grid.blocks:
            commands += [f"echo == block {block.index[0]}\\n",
                         f"cuda device 0 sm {block.sm} warp {block.warps[0].id} lane 0",
                         "echo -- args\\n", "frame apply all info args",
                         "echo -- locals\\n", "frame apply all info locals"]
    return commands


def parse_transcript(transcript):
    """By block: its frames, as (heading, [(kind, name, value)])."""
    blocks = {}
    for number, body in re.findall(r"(?ms)^== block (\d+)\n(.*?)(?=^== block|\Z)", transcript):
        frames = blocks[int(number)] = {}
        for kind, part in zip(("argument", "local"), re.split(r"(?m)^-- \w+\n", body)[1:]):
            for line in part.splitlines():
                if found := re.match(r"#(\d+) +(.*)", line):
                    variables = frames.setdefault(int(found[1]), (found[2], []))[1]
                elif found := re.match(r"(\S+) = (.*)", line):
                    variables.append((kind, found[1], found[2]))
    return {number: list(frames.values()) for number, frames in blocks.items()}


def in_our_words(value):
    """cuda-gdb's text, with its error messages put as we put them."""
    value = re.sub(r" <error: Cannot access memory at address 0x\w+>| <\$str[^>]*>", "", value)
    value = re.sub(r"\b(0x\w{1,4}) <[^>]*>", r"\1", value)  # it takes offsets in a bank for addresses
    if re.match(r"(@0x\w+: )?<error", value):
        return "not_dumped"
    if found := re.fullmatch(r"_ZN((?:\d+[A-Za-z]+)+)E", value):  # it leaves scoped enumerators mangled
        return "::".join(re.findall(r"[A-Za-z]+", found[1]))
    return "optimized_out" if value in ("<optimized out>", "<unavailable>") else value


def without_strings(value):
    return re.sub(r"""(0x\w+) ("(\\.|[^"\\])*"|'.{1,4}' <repeats \d+ times>|, (?=["'])|\.\.\.)+""", r"\1", value)


def is_rounded_from(theirs, ours):
    """Whether the two differ only in numbers that it rounds to the two to four digits of a small float."""
    theirs, ours = (re.split(r"(-?\d[\d.]*(?:e[-+]\d+)?)", value) for value in (theirs, ours))
    return theirs[::2] == ours[::2] and all(
        rounded in (exact, *(f"{float(exact):.{digits}g}" for digits in (2, 3, 4)))
        for rounded, exact in zip(theirs[1::2], ours[1::2]))


def known_defect(frames, number, variable, value):
    """The rule under which cuda-gdb's value cannot be trusted, if any; see docs/comparison.md."""
    callees = [i for i in range(number) if not frames[i]["inlined"]]
    if callees and callees[-1] >= sum(not frame["inlined"] for frame in frames) - 1:
        return "an inline frame switched unwinding off"
    if "?" in (variable["location"] or "") and variable["state"] == "optimized_out":
        return "only half of a register pair is live"
    if callees and ":" in (variable["location"] or ""):
        return "a register pair in an outer frame"
    if callees and (variable["location"] or "").startswith("[R"):
        return "a spill in an outer frame"
    if sum(v["name"] == variable["name"] and v["kind"] == "argument" for v in frames[number]["variables"]) > 1:
        return "the parameters of a pack share one name"
    if (variable["location"] or "").startswith("generic "):
        return "a variable addressed through a register"
    if "access outside bounds of object" in value:
        return "a bit field of width zero"
    if variable["type"] == "__nv_fp8_e4m3" and re.match("-?(inf|nan)", value):
        return "e4m3 read as if it had infinities"
    if re.search("fp8|bfloat16", variable["type"]) and is_rounded_from(value, variable["value"] or ""):
        return "a small float that it rounds"
    ours, theirs = without_strings(variable["value"] or ""), without_strings(in_our_words(value))
    if "Cannot access memory" in value and ours == theirs:
        return "a dumped string that it cannot read"


def compare_frame(frames, number, heading, theirs, tally, differences):
    frame = frames[number]
    place = re.search(r" at (\S+):(\d+)$", heading)
    pc = re.match(r"0x\w+", heading)
    name = re.sub(r"^0x\w+ in ", "", heading)
    tally["frames"] += 1
    our_place = frame["line"] and (frame["file"].split("/")[-1], frame["line"])
    if ((place and (place[1].split("/")[-1], int(place[2]))) != our_place
            or pc and int(pc[0], 16) != int(frame["pc"], 16) or frame["function"].split("::")[-1] not in name):
        differences.append((heading, {key: frame[key] for key in ("pc", "function", "file", "line")}))
    ours = sorted(frame["variables"], key=lambda v: (v["kind"], v["name"]))
    for variable in [v for v in ours if v["location"] == "constant" and v["name"] not in [t[1] for t in theirs]]:
        ours.remove(variable)
        tally["excluded: a floating-point constant that it omits"] += 1
    # It lists the block variables of an inlined function once more, in or out of scope, with no value.
    extra = Counter(v[:2] for v in theirs) - Counter((v["kind"], v["name"]) for v in ours)
    for kind, name in extra.elements() if frame["inlined"] else ():
        if (kind, name, "<optimized out>") in theirs:
            theirs.pop(~theirs[::-1].index((kind, name, "<optimized out>")))
            tally["excluded: a second copy of an inlined block's variable"] += 1
    theirs = sorted(theirs, key=lambda v: v[:2])
    if [(v["kind"], v["name"]) for v in ours] != [v[:2] for v in theirs]:
        differences.append((heading, [v[1] for v in theirs], [v["name"] for v in ours]))
        return
    for variable, (_, _, value) in zip(ours, theirs):
        if (variable["value"] or variable["state"]) == in_our_words(value):
            tally[variable["state"]] += 1
            tally["(of the known, spilled)"] += bool(variable["value"]) and "[R" in variable["location"]
        elif rule := known_defect(frames, number, variable, value):
            tally["excluded: " + rule] += 1
        else:
            differences.append((heading, value, variable))


def compare(core_path, transcript):
    """Counts of what agreed or was excluded, and the list of what did not."""
    tally, differences = Counter(), []
    for block, theirs in parse_transcript(transcript).items():
        frames = answer("bt", core_path, "--block", block, "--thread", 0)["frames"]
        if len(frames) != len(theirs):
            differences.append((block, [heading for heading, _ in theirs], [f["function"] for f in frames]))
            continue
        for number, (heading, variables) in enumerate(theirs):
            compare_frame(frames, number, heading, variables, tally, differences)
    return tally, differences
