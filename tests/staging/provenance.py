"""Follows a lane's value back through the steps that made it."""
from .words import MASK, each, joined


def written(word, lane):
    """The word that the lane's value was first put in."""
    while word.older and not word.step.lanes >> lane & 1:
        word = word.older
    return word


def words_of(step, source):
    """The words that a step read for one of its sources."""
    sources = step.operation.sources
    start = sum(len(one.keys) for one in sources[:source])
    return step.inputs[start:start + len(sources[source].keys)]


def value_of(step, source, lane):
    return each(step.operation.sources[source].convert or int, *(word[lane] for word in words_of(step, source)))


def copied(word, lane):
    return [word.copies[lane]] if word.copies and word.copies[lane] else []


def inputs(word, lane):
    return [(one, lane) for one in word.step.inputs] + copied(word, lane)


def moved(word, lane):
    operation = word.step.operation
    return addends(word, lane) if word.copies or operation.name == "MOV" or operation.has("MOV") else []


def addends(word, lane):
    """The words that went into it as they are."""
    step, operation = word.step, word.step.operation
    if word.copies:
        return copied(word, lane)
    sources = operation.addends
    if operation.choose:
        sources = [operation.choose(*(value_of(step, i, lane) for i in range(len(operation.sources))))]
    return [(part, lane) for source in sources if not operation.sources[source].sign
            for part in words_of(step, source)[word.index:word.index + 1]]


def ancestry(starts, parents=inputs, limit=None):
    """Every (word, lane) behind the starts, the nearest first, each with the one that it was reached from."""
    found = {(written(word, lane), lane): None for word, lane in starts}
    queue = list(found)
    for one in queue:
        if limit and len(queue) > limit:
            break
        for word, lane in parents(*one) if one[0].step else ():
            parent = written(word, lane), lane
            if parent not in found:
                found[parent] = one
                queue.append(parent)
    return found


def recomputed(word, lane, changes, known, depth=0):
    """What the lane's value would be with other words at some locations, if the same instructions ran and read the
    same addresses. `known` keeps the results for one set of changes."""
    word = written(word, lane)
    if not word.step or depth > 60:
        return changes.get(word.location, word[lane])
    if (word, lane) not in known:
        operation, value = word.step.operation, word[lane]
        for original, source in copied(word, lane):
            if (new := recomputed(original, source, changes, known, depth + 1)) != original[source]:
                value = new % 256**min(operation.accesses[0].size if operation.accesses else 4, 4)
        if operation.function:
            words = [recomputed(one, lane, changes, known, depth + 1) for one in word.step.inputs]
            if words != [one[lane] for one in word.step.inputs]:
                value = operation.function(*((source.convert or int)(*(words.pop(0) for _ in source.keys))
                                             for source in operation.sources)) >> 32 * word.index & MASK
        known[word, lane] = value
    return known[word, lane]


def pointer_candidates(step, side, lane):
    """What could be the pointer in an address: the locations of 64-bit values that lay in memory from the start, and
    whose halves were added into its halves. Each comes with its value, and the words that its lower half went
    through."""
    terms = [words_of(step, term) for term in step.operation.accesses[side].terms]
    low, high = (ancestry([(words[half], lane) for words in terms if len(words) == 2], addends) for half in (0, 1))
    uppers = {word.location: word for word, _ in high if word.location}
    found = {}
    for one in low:
        location = one[0].location
        if upper := location and location[1] % 8 == 0 and uppers.get((location[0], location[1] + 4)):
            path = [one]
            while low[path[-1]]:
                path.append(low[path[-1]])
            found[location] = joined(one[0].values, upper.values), path
    return found


def comparisons(predicates, lane):
    """The integer comparisons behind some predicates, as (step, left, right, bits), with 64-bit ones put together."""
    def predicate_inputs(word, lane):
        return [(one, lane) for one, key in zip(word.step.inputs, word.step.operation.keys)
                if isinstance(key, str) and "P" in key or word.step.operation.name != "ISETP"]

    found, lower_halves = [], set()
    for word, _ in ancestry([(word, lane) for word in predicates], predicate_inputs, limit=200):
        step = word.step
        if step and step.operation.name == "ISETP" and step not in lower_halves:
            left, right = (value_of(step, side, lane) for side in (0, 1))
            bits = 32 * len(words_of(step, 0))
            lower = step.operation.has("EX") and written(step.inputs[-1], lane).step
            if lower and lower.operation.name == "ISETP":
                lower_halves.add(lower)
                left, right, bits = joined(value_of(lower, 0, lane), left), joined(value_of(lower, 1, lane), right), 64
            found.append((step, left, right, bits))
    return found
