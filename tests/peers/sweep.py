"""Stops a thread at every few instructions of a -G cubin, with random registers and memory, and compares
what we say of each with the right values, which right_values.py has from cuda-gdb."""
import json
import random
import re
import struct
from collections import Counter, defaultdict

from support import model
from support.command import text
from support.cubin import SHT_REL, SHT_RELA

from .right_values import RightValues, read_sweep
from .transcripts import parse_transcript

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


def our_stacks(core_path, stops):
    commands = "".join(f"cuda grid {grid.id} block {block} thread 0\nbt\n" for block, (grid, _) in stops.items())
    answers = text("shell", core_path, "--json", "--no-init", input=commands).splitlines()
    return {block: json.loads(line)["frames"] for block, line in zip(stops, answers[1::2], strict=True)}


def heading_agrees(heading, frame):
    place = re.search(r" at (\S+):(\d+)$", heading)
    pc = re.match(r"0x\w+", heading)
    our_place = frame["line"] and (frame["file"].split("/")[-1], frame["line"])
    return ((place and (place[1].split("/")[-1], int(place[2]))) == our_place
            and (not pc or int(pc[0], 16) == int(frame["pc"], 16)) and frame["function"].split("::")[-1] in heading)


def compare_frame(right, frame, tally):
    """The differences between one of our frames and the right one."""
    tally["frames"] += 1
    if not heading_agrees(right.heading, frame):
        return [(right.heading, {key: frame[key] for key in ("pc", "function", "file", "line")})]
    ours = sorted(frame["variables"], key=lambda v: (v["kind"], v["name"]))
    theirs = right.variables_beside(ours, tally)
    if [(v["kind"], v["name"]) for v in ours] != [(v.kind, v.name) for v in theirs]:
        return [(right.heading, [v.name for v in theirs], [v["name"] for v in ours])]
    differences = []
    for variable, their in zip(ours, theirs):
        value, rule = right.value_of(variable, their)
        if (variable["value"] or variable["state"]) != value:
            differences.append((right.heading, rule, value, variable))
        elif rule:
            tally["corrected: " + rule] += 1
        else:
            tally[variable["state"]] += 1
            tally["(of the known, spilled)"] += bool(variable["value"]) and "[R" in variable["location"]
    return differences


def corruptions(variable, their):
    """Wrong things to say of a variable: another last digit, no value, a made-up one, and what cuda-gdb says."""
    said = variable["value"] or variable["state"]
    nudged = re.sub(r"\d(?=\D*$)", lambda digit: str(int(digit[0]) ^ 1), said)
    for wrong in {nudged, "optimized_out", "not_dumped", "7", their.as_printed} - {said}:
        is_state = wrong in ("optimized_out", "not_dumped")
        yield {**variable, "value": None if is_state else wrong, "state": wrong if is_state else "known"}
    location = variable["location"] or ""
    if ":" in location and "?" not in location and variable["value"]:
        yield {**variable, "value": None, "state": "optimized_out", "location": "?:" + location.split(":")[1]}


def unnoticed_corruptions(right, frame, tally):
    """Corrupts each variable of a sound frame that falls under a rule."""
    ours = sorted(frame["variables"], key=lambda v: (v["kind"], v["name"]))
    for i, (variable, their) in enumerate(zip(ours, right.variables_beside(ours, Counter()))):
        for wrong in corruptions(variable, their) if right.value_of(variable, their)[1] else ():
            tally["(corrupted on purpose)"] += 1
            if not compare_frame(right, {**frame, "variables": [*ours[:i], wrong, *ours[i + 1:]]}, Counter()):
                yield "unnoticed", right.heading, variable, wrong


def compare(core_path, transcript, folder):
    """Counts of what agreed with cuda-gdb or with its correction, and the list of what did not."""
    theirs, sweep = parse_transcript(transcript), read_sweep(core_path)
    ours = our_stacks(core_path, sweep.stops)
    unlike = [(block, [f.heading for f in theirs[block]], [f["function"] for f in ours[block]])
              for block in ours if len(ours[block]) != len(theirs[block])]
    if unlike:
        return Counter(), unlike
    tally, differences = Counter(), []
    for block, frames in RightValues(sweep, theirs, ours, folder).stacks.items():
        for right, frame in zip(frames, ours[block], strict=True):
            differences += compare_frame(right, frame, tally) or unnoticed_corruptions(right, frame, tally)
    return tally, differences
