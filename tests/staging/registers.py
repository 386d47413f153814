"""A warp's registers and predicates, by name."""
from .words import ALL_LANES, MASK, Word, members, narrowed, spread

FIXED = {"RZ": 0, "URZ": 0, "PT": 1, "UPT": 1}


class Registers(dict):
    def __init__(self, memory, words=()):
        super().__init__(words)
        self.memory = memory

    def __missing__(self, key):
        if isinstance(key, tuple):
            word, _ = self.memory.read(key)
        else:
            word = Word(FIXED.get(key, 0) if isinstance(key, str) else key)
        self[key] = word
        return word

    def put(self, step, index, values, copies=None):
        name = step.operation.outputs[index]
        if name in FIXED:
            return
        word = step.results[index] = Word(values, step, index, copies)
        if step.lanes != ALL_LANES and name[0] != "U":
            word.older = self[name]
            word.values, new = list(spread(word.older.values)), spread(values)
            for lane in members(step.lanes):
                word.values[lane] = new[lane]
        if word.values.__class__ is list:
            word.values = word.values[members(step.lanes)[0]] if name[0] == "U" else narrowed(word.values)
        self[name] = word

    def assign(self, step, packed):
        for index, name in enumerate(step.operation.outputs):
            if name not in FIXED:
                shift = 32 * index
                self.put(step, index, [one >> shift & MASK for one in packed] if packed.__class__ is list
                         else packed >> shift & MASK)

    def of_bank(self, prefix, count):
        return [self[name].values if (name := f"{prefix}{i}") in self else 0 for i in range(count)]
