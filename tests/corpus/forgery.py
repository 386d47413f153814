"""Plants wrong answers in a right one, to show that the judge would notice each."""
import copy

from .judge import is_remainder

OFF = 0x5A1230


def shifted(text):
    return (hex if "x" in text else str)(int(text, 0) + OFF)


def changed(fault, path, change):
    """A copy, in which the member at that path of names and indices has been changed."""
    owner = forged = copy.deepcopy({name: fault[name] for name in ("access", "assertion")})
    for key in path[:-1]:
        owner = owner[key]
    owner[path[-1]] = change(owner[path[-1]])
    return forged


def forgeries(fault, verdict):
    """Yields (what is wrong, the fault with that)."""
    if "comparison" in verdict.given:
        for side in ("left", "right"):
            yield "assert value", changed(fault, ["assertion", "comparison", side, "value"], shifted)
    if "address" in verdict.given:
        focus = [lane["lane"] for lane in fault["access"]["lanes"]].index(fault["focus"]["lane"])
        yield "address", changed(fault, ["access", "lanes", focus, "address"], shifted)
    if "base" not in verdict.given:
        return
    origin, path = fault["access"]["origin"], ["access", "origin"]
    if origin["base"]["kind"] == "argument":
        yield "base", changed(fault, [*path, "base"], lambda one: {**one, "offset": one["offset"] ^ 8, "value": None})
    elif origin["base"]["address"]:
        yield "base", changed(fault, [*path, "base", "address"], shifted)
    for index, one in enumerate(origin["inputs"] if "address" in verdict.given else ()):
        for name in ("value", "address"):
            if one[name] and not is_remainder(one):
                yield f"input {name}", changed(fault, [*path, "inputs", index, name], shifted)
