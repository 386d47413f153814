"""Which loops of shipped kernels are called waits, and what is said of them, against experiments on those loops."""
import itertools
import random
import re
from collections import Counter

import pytest

from support import model
from support.command import answer
from support.raw import RawCore

from . import kernel, libraries, spins

IMAGES, CODE_PER_IMAGE = (6, 0x80000) if libraries.IS_WHOLE else (2, 0x28000)
STOPS = 4
# By relation, the nearest values to the goal that end the wait, and that do not.
EDGES = {"==": (0, 1), "!=": (1, 0), ">=": (0, -1), ">": (1, 0), "<=": (0, 1), "<": (-1, 0)}


def ask(command, code, warps, folder):
    """About a core in which each warp is a grid, whose number is one more than its index."""
    entry = next(function.value for function in code.image.functions if function.is_kernel)
    grids = []
    for i, warp in enumerate(warps):
        warp.id = i % 32
        grids.append(model.Grid(code.image, entry, [model.Block((0, 0, 0), [warp], i // 32)], id=i + 1))
    core = RawCore(model.Core([model.Device(grids, sms=len(grids) // 32 + 1)])).save(folder / "loops.core")
    return answer(command, core)


def activities_at(code, pcs, folder):
    warps = ask("warps", code, [model.warp_at(pc, count=1) for pc in pcs], folder)["warps"]
    return {int(warp["pc"], 16): warp["activity"] for warp in warps}


def has(body, pattern):
    return any(re.search(pattern, one.name) for one in body.values())


def check_condition(trial, pc, location, wait):
    """The loop ends at the first value that is said to end it, and not one short of that."""
    size, goal = wait["size"], int(wait["wanted"]) - int(wait["addend"] or 0)
    unit = int(wait["mask"], 16) & -int(wait["mask"], 16) if wait["mask"] else 1
    enough, short = (goal + unit * edge for edge in EDGES[wait["relation"]])
    if wait["relation"] not in ("==", "!=") and not 0 <= min(enough, short) <= max(enough, short) < 256**size // 2:
        return
    # A loop may need several flags, all with one value.
    flags = {(space, start + at): enough for (space, start), length in trial.polled.items()
             for at in range(0, length, size)}
    others = {} if trial.leaves_with(pc, {location: enough}, size) else flags
    assert trial.leaves_with(pc, {**others, location: enough}, size)
    assert not trial.leaves_with(pc, {**others, location: short}, size)


def check_wait(trial, pc, wait):
    """Yields what was said."""
    if not wait["address"]:
        return
    [(space, address)] = [one for one in trial.polled if one[1] == int(wait["address"], 16) or
                          one[0][0] == "shared" and one[1] % 2**24 == int(wait["address"], 16)]
    yield "with their address"
    location = space, address + (wait["offset"] or 0)
    if wait["seen"]:
        assert int(wait["seen"]) % 256**wait["size"] == trial.stops[pc].memory.number(location, wait["size"])
        yield "with the value seen"
    if wait["wanted"]:
        check_condition(trial, pc, location, wait)
        yield "with their condition"


def check_waits(code, waits, folder, tally):
    """`waits` has the trials in which a loop spun."""
    pcs = [sorted({pc for trial in trials for pc in trial.stops}) for trials in waits]
    groups = ask("inspect", code, [model.warp_at(pc, count=1) for pc in sum(pcs, [])], folder)["groups"]
    assert Counter((group["activity"], group["threads"]) for group in groups) == Counter(
        ("polling", len(some)) for some in pcs)
    chance = random.Random(0)
    for _ in range(STOPS):
        stops = [(trial := chance.choice(trials), chance.choice(list(trial.stops))) for trials in waits]
        for group in ask("inspect", code, [trial.stops[pc].state(255) for trial, pc in stops], folder)["groups"]:
            trial, pc = stops[group["first"]["grid"] - 1]
            print(hex(pc), trial.body[pc].section[:80], hex(pc - code.section_at(pc).address), group["wait"]["text"])
            tally.update(["stops", *(f"stops {said}" for said in check_wait(trial, pc, group["wait"]))])


def check_image(code, sections, folder, tally):
    code.prepare(sections)
    loops = {header: body for section in sections for header, body in spins.loops_of(code, section).items()}
    activities = activities_at(code, [pc for header, body in loops.items() for pc in (header, max(body))], folder)
    waits = []
    for header, body in loops.items():
        name = body[header].section[:200], hex(header - code.section_at(header).address)
        has_inner = any(other in body for other in loops if other != header)
        is_called_wait = activities[header] == "polling" and (not has_inner or activities[max(body)] == "polling")
        tally["loops"] += 1
        if has(body, "PHASECHK|FIND_AND_SET") and len(body) <= 8:  # the interpreter lets these succeed at once
            assert activities[header] in ("mbarrier", "tensor_memory"), name
            tally["loops that retry an mbarrier or an allocation"] += 1
        elif is_called_wait:
            # The wait may share its header with a loop around it, whose last branch is then no part of it.
            own = {pc: one for pc, one in body.items() if activities.get(pc, "polling") == "polling"}
            stayed = list(itertools.islice(spins.trials(code, header, own, 300), 4))
            assert all(trial.spins for trial in stayed), name
            tally["waits" if stayed else "waits that could not be made to spin"] += 1
            waits += [stayed] if stayed else []
        elif has(body, "^LD.*STRONG") and not has_inner and not has(body, "^(ST[G.]|RED|ATOM|BAR)"):
            assert not any(trial.spins for trial in spins.trials(code, header, body, 12)), name
    if waits:
        check_waits(code, waits, folder, tally)


@pytest.mark.parametrize("arch", libraries.ARCHITECTURES if libraries.IS_WHOLE else [90])
@pytest.mark.parametrize("library", libraries.LIBRARIES, ids=libraries.name_of)
def test_waits(tmp_path, library, arch, figures):
    tally, chance = Counter(), random.Random(arch)
    for entry in libraries.images(library, arch, IMAGES):
        code = kernel.load(libraries.extracted(entry))
        sections, room = [], CODE_PER_IMAGE
        for section in chance.sample(code.sections, len(code.sections)):
            if 0x800 < section.size <= min(room, CODE_PER_IMAGE // 3):
                sections.append(section)
                room -= section.size
        if sections and any(function.is_kernel for function in code.image.functions):
            check_image(code, sections, tmp_path, tally)
    assert tally["loops"] and tally["waits that could not be made to spin"] <= tally["waits"] // 10
    if libraries.name_of(library) == "libnccl":
        assert tally["stops with their address"] >= 0.8 * tally["stops"] > 0
    figures[f"loops of {libraries.name_of(library)}"] += tally
