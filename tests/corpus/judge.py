"""Compares what `inspect --json` says of a staged fault with the truth."""
import re
from dataclasses import dataclass, field

from staging.words import MASK, signed

from . import formula
from .truth import AccessTruth


@dataclass
class Verdict:
    """`asked` has what could have been said: "address", "base" or "comparison". `given` has what was, rightly."""
    asked: list
    given: list = field(default_factory=list)
    wrong: list = field(default_factory=list)
    notes: list = field(default_factory=list)


def readings(value, bits):
    """A number of that width may be shown with or without a sign. So may its lower 32, 16 or 8 bits."""
    return {reading for width in (64, 32, 16, 8) if width <= bits
            for reading in (value % 2**width, signed(value, width))}


def is_remainder(one):
    """No register need ever have held it, so only working out the formula can check it."""
    return bool(re.fullmatch(r"(rest|advance|rounds)\d*", one["name"]))


def is_true_input(one, facts):
    kind, value = one["kind"], one["value"] and int(one["value"], 0)
    if kind == "loaded":
        address, low = one["address"] and int(one["address"], 16), one["low_bits"]
        if address is None and value and {value & MASK, value >> 32 & MASK or value & MASK} <= facts.constants:
            return True
        return address is value is low is None or any(
            address in (None, at) and (value is None or value in readings(true, bits)) and
            (not low or (true - int(low["value"], 0)) % 2**min(low["count"], bits) == 0)
            for at, true, bits in facts.loads)
    if value is None or is_remainder(one):
        return True
    if kind == "argument":
        data = b"".join(facts.arguments[one["argument"]:][:1])[one["offset"]:][:8]
        return bool(data) and value in readings(int.from_bytes(data, "little"), 8 * len(data))
    if one["name"] in facts.builtins:
        return value == facts.builtins[one["name"]]
    return value & MASK in facts.values and (-2**31 <= value < 2**32 or value >> 32 & MASK in facts.values)


def is_true_base(base, bases):
    if base["kind"] == "argument":
        return any(true[:3] == ("argument", base["argument"], base["offset"]) for true in bases)
    # A parameter whose place depends on an index is loaded, like any other word.
    return any((base["address"] is None or kind == "loaded" and base["address"] == hex(rest[0])) and
               (int(base["value"], 0) & MASK == rest[-1] & MASK if base["value"] else True) for kind, *rest in bases)


def judge_inputs(inputs, facts, verdict):
    for one in inputs:
        if not is_true_input(one, facts):
            verdict.wrong.append(f"input: {one['kind']} {one['name']} = {one['value']}, from {one['address']}")


def judge_base(base, bases, verdict):
    if not base or base["kind"] not in ("argument", "loaded") or not bases:
        return
    if not is_true_base(base, bases):
        verdict.wrong.append(f"base: {base['name']} = {base['value']}, from {base['address']}")
    elif base["value"] or base["address"]:
        verdict.given.append("base")


def judge_origin(origin, truth, verdict):
    base, overflow = origin["base"], origin["overflow"]
    judge_inputs(origin["inputs"] + [base] * (base not in (None, *origin["inputs"])), truth.facts, verdict)
    judge_base(base, truth.bases, verdict)
    if overflow:
        exact, wrapped = int(overflow["exact"], 0), int(overflow["wrapped"], 0)
        if exact == wrapped or (exact - wrapped) & MASK:
            verdict.wrong.append(f"overflow: {overflow}")
    elif (result := formula.evaluate(origin)) is not None:
        verdict.notes.append("a formula with all its values")
        if (result - truth.addresses[truth.lane]) % 2**(32 if truth.category == "shared memory" else 64):
            verdict.wrong.append(f"formula: gives {result:#x}")


def judge_access(access, truth):
    verdict = Verdict(["address", "base"] if truth.bases else ["address"])
    if not access or (access["kind"], access["space"]) != truth.access[:2]:
        if not (access and access["operand_uncertain"] and not any(lane["address"] for lane in access["lanes"])):
            verdict.wrong.append(f"access: {access and (access['kind'], access['space'])}")
        return verdict
    said = {lane["lane"]: int(lane["address"], 16) for lane in access["lanes"] if lane["address"]}
    origin, confidence = access["origin"], access["confidence"]
    # A core cannot tell which round of a loop faulted, and `likely` says so.
    rounds = truth.later_addresses if confidence == "likely" else []
    later = {lane for lane, address in said.items() if address != truth.addresses.get(lane) and
             any(again.get(lane) == address for again in rounds)}
    for lane in sorted(said.keys() - later, key=lambda lane: lane != truth.lane):
        if said[lane] != truth.addresses.get(lane, said[lane] if access["lanes_uncertain"] else None):
            verdict.wrong.append(f"address: {confidence} {said[lane]:#x} in lane {lane}" +
                                 ", which did not run it" * (lane not in truth.addresses))
            return verdict
    verdict.notes.append(f"{confidence}{', but of a later round' * (truth.lane in later)}")
    verdict.given += ["address"] * (truth.lane in said.keys() - later)
    if origin:
        # All of it must be true of one round, which has the address that was said.
        trials = []
        for one in [truth, *truth.later_rounds * (confidence == "likely")]:
            if said.get(truth.lane) in (None, one.addresses[truth.lane]):
                trials.append(trial := Verdict([]))
                judge_origin(origin, one, trial)
        best = min(trials, key=lambda trial: bool(trial.wrong))
        verdict.given += [what for what in best.given if what in verdict.asked]
        verdict.wrong += best.wrong
        verdict.notes += best.notes
    return verdict


def judge_assertion(assertion, truth):
    verdict = Verdict(["comparison"])
    comparison = assertion and assertion.get("comparison")
    if not comparison:
        return verdict
    sides = comparison["left"], comparison["right"]
    judge_inputs([one for one in sides if one["kind"] != "unknown"], truth.facts, verdict)
    said = [one["value"] and int(one["value"], 0) for one in sides]
    if not any(all(value is None or value in readings(true, bits) for value, true in zip(said, order))
               for left, right, bits in truth.comparisons for order in ((left, right), (right, left))):
        verdict.wrong.append(f"comparison: {said[0]} {comparison['operator']} {said[1]}")
    elif None not in said:
        verdict.given.append("comparison")
    return verdict


def judge(fault, truth):
    if isinstance(truth, AccessTruth):
        return judge_access(fault["access"], truth)
    return judge_assertion(fault["assertion"], truth)
