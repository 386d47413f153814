"""Compares what `inspect --json` says of a staged fault with the truth."""
from dataclasses import dataclass, field

from staging.words import MASK, signed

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


def is_true_input(one, facts):
    kind, value = one["kind"], one["value"] and int(one["value"], 0)
    if kind == "loaded":
        address = one["address"] and int(one["address"], 16)
        return any(address in (None, at) and (value is None or value in readings(true, bits))
                   for at, true, bits in facts.loads) or address is value is None
    if value is None:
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
    return any(kind == "loaded" and base["address"] in (None, hex(rest[0])) and
               (base["value"] is None or int(base["value"], 0) & MASK == rest[1]) for kind, *rest in bases)


def judge_inputs(inputs, facts, verdict):
    for one in inputs:
        if not is_true_input(one, facts):
            verdict.wrong.append(f"input: {one['kind']} {one['name']} = {one['value']}, from {one['address']}")


def judge_origin(origin, truth, verdict):
    base, overflow = origin["base"], origin["overflow"]
    judge_inputs(origin["inputs"] + [base] * (base not in (None, *origin["inputs"])), truth.facts, verdict)
    if base and base["kind"] in ("argument", "loaded") and truth.bases:
        if is_true_base(base, truth.bases):
            verdict.given.append("base")
        else:
            verdict.wrong.append(f"base: {base['name']} = {base['value']}, from {base['address']}")
    if overflow:
        exact, wrapped = int(overflow["exact"], 0), int(overflow["wrapped"], 0)
        if exact == wrapped or (exact - wrapped) & MASK:
            verdict.wrong.append(f"overflow: {overflow}")


def judge_access(access, truth):
    verdict = Verdict(["address", "base"] if truth.bases else ["address"])
    if not access:
        verdict.notes.append("not decoded")
        return verdict
    verdict.notes.append(access["confidence"])
    said = {lane["lane"]: int(lane["address"], 16) for lane in access["lanes"] if lane["address"]}

    def is_among(addresses):
        return truth.lane in addresses and all(addresses.get(lane, at) == at for lane, at in said.items())

    if (access["kind"], access["space"]) != truth.access[:2]:
        verdict.wrong.append(f"access: {access['kind']} {access['space']}")
    elif not is_among(truth.addresses):
        # Nothing in a core tells which round of a loop faulted, and the confidence says so.
        if access["confidence"] == "likely" and any(map(is_among, truth.later_addresses)):
            verdict.notes[:] = ["likely, but of a later round"]
        else:
            verdict.wrong.append(f"address{' of a later round' * any(map(is_among, truth.later_addresses))}: "
                                 f"{access['confidence']} {said.get(truth.lane, 0):#x}")
    else:
        verdict.given += ["address"] * (truth.lane in said)
        if said.keys() - truth.addresses.keys() and not access["lanes_uncertain"]:
            verdict.wrong.append(f"lanes: {sorted(said.keys() - truth.addresses.keys())} did not run it")
        if access.get("origin"):
            judge_origin(access["origin"], truth, verdict)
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
