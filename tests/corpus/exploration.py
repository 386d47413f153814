"""Searches for arguments and memory that take a warp far into a kernel. No branch is ever forced.

Each run teaches which words are pointers, or upper halves. Then a word behind a branch that has gone only one way is
changed, and the kernel runs again.
"""
from collections import defaultdict
from dataclasses import replace

from staging import provenance
from staging.memory import Fault
from staging.operations import Unknown
from staging.warp import BANK_WINDOW, WINDOW_SIZE, Warp
from staging.words import MASK, members

from .invention import BANK, SIZES, Guess, InventedMemory, is_pointer, some_position

LEAST_COST = 200  # of a run, in instructions
LONGEST_RUN = 6000
TRIES = 25
EXTREMES = 0, 1, 2, 0x01010101, 4000, 100000
PATIENCE = 700  # instructions without a new one


def start(kernel, guess):
    return Warp(kernel.code, InventedMemory(kernel, guess), kernel.entry, guess.position)


def sides_that_can_fault(step):
    """The stack and the constants are left out: their addresses are too easy."""
    for side, (access, addresses) in enumerate(zip(step.operation.accesses, step.places)):
        if addresses and (access.space == "shared" or access.space in ("global", "generic") and
                          all(is_pointer(one) and one & -WINDOW_SIZE != BANK_WINDOW for one in addresses.values())):
            yield side


def is_turned(decision, lane, changes, known):
    return bool(decision.taken >> lane & 1) != all(
        (condition.convert or int)(provenance.recomputed(word, lane, changes, known))
        for condition, word in zip(decision.operation.conditions, decision.predicates))


class Run:
    """`visits` has, for each (PC, memory operand) that can fault, the times at which the warp got there. `strays` has
    the words that made it read outside a constant bank, which ends the run."""

    def __init__(self, kernel, guess):
        self.guess, self.warp = guess, start(kernel, guess)
        self.visits, self.first_steps, self.seen, self.unknown = defaultdict(list), {}, set(), None
        self.latest, self.strays = None, []
        try:
            self.go()
        except Unknown as problem:
            self.unknown = problem.args[0]
        except Fault:
            self.strays = [self.warp.registers[key] for key in self.latest.keys if isinstance(key, str)]

    def go(self):
        warp, seen, latest = self.warp, self.seen, 0
        while warp.groups and not warp.has_asserted and not warp.trapped and warp.clock < min(latest + PATIENCE,
                                                                                              LONGEST_RUN):
            pc = warp.group.pc
            self.latest = warp.code[pc]
            if pc not in seen:
                seen.add(pc)
                latest = warp.clock
            if step := warp.step():
                self.first_steps.setdefault(pc, step)
                for side in sides_that_can_fault(step):
                    self.visits[pc, side].append(warp.clock - 1)

    @property
    def reach(self):
        return len(self.seen) + 20 * len(self.visits) - 30 * self.warp.has_asserted

    def edges(self):
        return {(one.operation.pc, way) for one in self.warp.decisions
                for way, lanes in ((True, one.taken), (False, one.lanes & ~one.taken)) if lanes}

    def invented(self, words, lane, parents=provenance.inputs):
        """The locations of the made-up words behind these."""
        found = provenance.ancestry([(word, lane) for word in words], parents, limit=600)
        return [word.location for word, _ in found if word.location and self.warp.memory.given(word.location) is None]


class Explorer:
    def __init__(self, kernel, chance):
        self.kernel, self.chance = kernel, chance
        self.runs, self.edges = [], set()
        self.pointers, self.sure_pointers, self.uppers = set(), set(), set()

    def learn_pointers(self, run, step):
        for lane, address in step.places[0].items():
            found = {location: value for location, (value, _) in provenance.pointer_candidates(step, 0, lane).items()}
            made_up = [location for location in found if run.warp.memory.given(location) is None]
            taken = [location for location in made_up if location in self.pointers]
            if len(found) == 1:
                self.sure_pointers.update(made_up)
            if len(taken) > 1:
                self.pointers.remove(min(taken, key=self.sure_pointers.__contains__))
            elif made_up and not taken and not any(map(is_pointer, found.values())):
                self.pointers.add(min(made_up, key=lambda location: (location[0] != BANK, location[1])))
            elif taken and is_pointer(found[taken[0]]) and abs(address - found[taken[0]]) >> 37:
                # No 32-bit index reaches so far.
                behind = set(run.invented(step.inputs, lane))
                self.learn_uppers((space, at) for space, at in behind if (space, at - 4) in behind)
                break
            if all(space == BANK for space, _ in found):
                break

    def learn_uppers(self, locations):
        self.uppers.update(location for location in locations if location[1] % 8)

    def learn(self, run):
        for step in run.first_steps.values():
            operation = step.operation
            if step.places and operation.accesses[0].space in ("global", "generic"):
                self.learn_pointers(run, step)
            elif not step.places and operation.name != "MOV":
                words = [word for i in range(len(operation.sources)) for word in provenance.words_of(step, i)[1:]]
                words += step.inputs if operation.has("X", "EX") else []
                self.learn_uppers(run.invented(words, members(step.lanes)[0], provenance.moved) if words else ())

    def typed(self, guess):
        return replace(guess, pointers=frozenset(self.pointers), uppers=frozenset(self.uppers))

    def changeable(self, run, guess, words, lane):
        return [(space, at) for space, at in dict.fromkeys(run.invented(words, lane))
                if guess.pointers.isdisjoint([(space, at), (space, at - 4)]) and (space, at) not in guess.uppers]

    def redirecting(self, run, guess, jump):
        """Another index into a table of addresses, which may lie anywhere in its word."""
        chance = self.chance
        return {location: chance.getrandbits(9 if jump.operation.name == "CALL" else 4) << chance.choice([0, 8, 16, 17])
                for location in self.changeable(run, guess, jump.inputs, members(jump.lanes)[0])[:1]}

    def shrinking(self, run):
        """A small number for the largest of the words behind an index that strayed."""
        behind = run.strays and self.changeable(run, run.guess, run.strays, members(run.warp.group.lanes)[0])
        value, location = max(((run.guess.word(one, 4), one) for one in behind), key=lambda one: one[0],
                              default=(0, None))
        return {location: self.chance.randint(0, 3)} if value > 3 else {}

    def flipping(self, run, guess, decision):
        """New values for some words, which turn the decision and few of those before it."""
        chance, lane = self.chance, self.chance.choice(members(decision.lanes))
        locations = self.changeable(run, guess, decision.predicates, lane)
        compared = [value for _, *sides, _ in provenance.comparisons(decision.predicates, lane) for value in sides]
        near = [value + more & MASK for value in compared for more in (0, 0, 1, -1, value + 7) if value < 2**24]
        earlier = [one for one in run.warp.decisions[:run.warp.decisions.index(decision)] if one.lanes >> lane & 1]
        found = []
        for _ in range(TRIES if locations else 0):
            changes, known = {location: chance.choice(chance.choice([near or SIZES, SIZES, EXTREMES]))
                              for location in chance.choices(locations, k=chance.choice([1, 1, 2, 3]))}, {}
            if is_turned(decision, lane, changes, known):
                found.append((sum(is_turned(one, lane, changes, known) for one in earlier[:40]), len(found), changes))
                if found[-1][0] == 0 or len(found) == 4:
                    break
        return min(found)[2] if found else {}

    def changed(self, run, guess):
        chance = self.chance
        jumps = [step for step in run.first_steps.values() if step.operation.name in ("BRX", "CALL") and step.inputs]
        if jumps and chance.random() < (0.8 if run.unknown else 0.05):
            if changes := self.redirecting(run, guess, jumps[-1]):
                return guess.choosing(changes)
        one_way = list({one.operation.pc: one for one in run.warp.decisions
                        if (one.operation.pc, not one.taken) not in self.edges}.values())
        last = [one for one in run.warp.decisions[-2:] if len(run.visits) < 4 or run.warp.has_asserted]
        for _ in range(3 if (one_way or last) and chance.random() < 0.9 else 0):
            decision = chance.choice(last if last and chance.random() < 0.6 else one_way or last)
            if changes := self.flipping(run, guess, decision):
                return guess.choosing(changes)
        return replace(guess, position=some_position(self.kernel, chance), seed=guess.seed + (chance.random() < 0.3))

    def explore(self, budget):
        """Runs until it has spent that many instructions."""
        guess, best = Guess(self.chance.getrandbits(32), some_position(self.kernel, self.chance)), None
        while budget > 0:
            run = Run(self.kernel, self.typed(guess))
            self.runs.append(run)
            self.learn(run)
            edges = run.edges()
            if not best or run.reach >= best.reach or not edges <= self.edges and self.chance.random() < 0.5:
                best = run
            self.edges |= edges
            if changes := self.shrinking(run):
                budget -= max(run.warp.clock, LEAST_COST) // 3
                guess = run.guess.choosing(changes)
                continue
            # A run that found pointers is repeated with them, and costs less, so that the budget never ends there.
            is_settled = run.guess.pointers == self.pointers and (run.visits or run.guess.uppers == self.uppers)
            budget -= max(run.warp.clock, LEAST_COST) // (1 if is_settled else 3)
            if is_settled or self.chance.random() < 0.15:
                guess = self.changed(best, self.typed(best.guess))
        return self.runs
