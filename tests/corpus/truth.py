"""What is true of a staged fault, for the lane that has the exception. It is plain data, apart from the run."""
from dataclasses import dataclass, field
from itertools import permutations

from staging import provenance
from staging.warp import STACK_SIZE
from staging.words import MASK, joined, members
from support import model

from .invention import BANK, is_pointer


@dataclass
class Facts:
    """What went into a value."""
    arguments: list  # the bytes of each
    builtins: dict  # such as threadIdx.x
    loads: set = field(default_factory=set)  # (address, value, bits)
    constants: set = field(default_factory=set)  # the words of constant memory that were operands
    values: set = field(default_factory=set)  # of the words in between
    locations: list = field(default_factory=list)  # of the words that lay in memory from the start, the nearest first
    listing: dict = field(default_factory=dict)  # by PC, an instruction with its latest results

    def latest_steps(self):
        return [line for _, line in sorted(self.listing.items())][-80:]


@dataclass
class AccessTruth:
    facts: Facts
    lane: int
    opcode: str
    access: tuple  # kind, space, size
    addresses: dict  # by lane
    bases: list  # ("argument", number, offset, value) and ("loaded", address, value): one pointer on its way here
    later_addresses: list = field(default_factory=list)  # the same for each time that the warp came by again
    later_rounds: list = field(default_factory=list)  # the whole truth of those in which this lane took part
    aftermath: list = field(default_factory=list)  # the instructions that ran on
    lateness: int = 1  # in instructions
    is_delivered: bool = False  # the access gave its result in spite of the fault

    @property
    def category(self):
        kind, space, _ = self.access
        return "shared memory" if space == "shared" else kind

    def describe(self):
        return "\n".join([f"lane {self.lane} was at {self.addresses[self.lane]:#x}, from {self.bases}",
                          *self.facts.latest_steps(), "and then:", *self.aftermath])


@dataclass
class AssertTruth:
    facts: Facts
    lane: int
    comparisons: list  # (left, right, bits) of those that led to the call
    category = "assert"

    def describe(self):
        return "\n".join([f"lane {self.lane} compared {self.comparisons}", *self.facts.latest_steps()])


def places_of(warp, word, lane):
    """The address that a word was loaded from, and for a generic one also the address in its own space."""
    address = word.step.places[0].get(lane)
    return {address + 4 * word.index, warp.window_of(address)[1] + 4 * word.index} if address is not None else ()


def facts_behind(kernel, warp, words, lane):
    position, block = warp.position, warp.memory.parameters()
    triples = dict(threadIdx=position.thread(lane), blockIdx=position.block, blockDim=position.block_dim,
                   gridDim=position.grid_dim)
    facts = Facts([block[offset:offset + size] for offset, size in kernel.parameters],
                  {f"{name}.{axis}": triple[i] for name, triple in triples.items() for i, axis in enumerate("xyz")})
    for word, owner in provenance.ancestry([(word, lane) for word in words]):
        facts.values.add(word[owner])
        facts.locations += [word.location] * bool(word.location)
        if word.location and word.location[0][0] == "constant":
            facts.constants.add(word[owner])
        if not (step := word.step):
            continue
        if step.operation.name == "LEA":  # what it adds is in no register
            facts.values.add(word[owner] - provenance.value_of(step, 1, owner) & MASK)
        if step.operation.name == "LOP3":  # nor is what it masks on the way
            sources = [provenance.value_of(step, source, owner) for source in range(3)]
            facts.values.update(a & mask for a, b in permutations(sources, 2) for mask in (b, ~b))
        facts.listing.setdefault(step.operation.pc, f"{step.operation}  = " +
                                 " ".join(f"{one[owner]:#x}" for one in step.results.values()))
        for address in places_of(warp, word, owner) if step.places else ():
            facts.loads.add((address, word[owner], min(32, 8 * step.operation.accesses[0].size)))
            low, high = (step.results.get(word.index & ~1 | half) for half in (0, 1))
            if low and high:
                facts.loads.add((address - 4 * (word.index & 1), joined(low[owner], high[owner]), 64))
    return facts


def bases_of(kernel, warp, step, side, lane):
    """Empty unless exactly one pointer went into the address."""
    pointers = {location: found for location, found in provenance.pointer_candidates(step, side, lane).items()
                if is_pointer(found[0])}
    if len(pointers) != 1:
        return []
    [((space, address), (value, path))] = pointers.items()
    at = address - kernel.image.parameter_offset
    bases = [("argument", number, at - offset, value) for number, (offset, size) in enumerate(kernel.parameters)
             if space == BANK and 0 <= at - offset < size]
    for word, owner in path:
        if word.step and word.step.places and not isinstance(word.step.operation.accesses[0].space, tuple):
            bases += [("loaded", place, word[owner]) for place in places_of(warp, word, owner)]
    return bases


def of_access(kernel, warp, step, side, lane):
    access = step.operation.accesses[side]
    words = [word for term in access.terms for word in provenance.words_of(step, term)]
    facts = facts_behind(kernel, warp, words, lane)
    facts.listing[step.operation.pc] = f"{step.operation}  <- the fault"
    return AccessTruth(facts, lane, step.operation.instruction.name, (access.kind, access.space, access.size),
                       step.places[side], bases_of(kernel, warp, step, side, lane))


def of_assert(kernel, warp):
    """None unless a comparison of integers led there."""
    lane = members(warp.group.lanes)[0]
    for decision in reversed([one for one in warp.decisions if one.lanes >> lane & 1 and not one.operation.accesses]):
        compared = provenance.comparisons(decision.predicates, lane)
        # With -G, the assert's wrapper first checks that the stack has room.
        if any(right == model.STACK_TOP - STACK_SIZE for _, _, right, _ in compared):
            continue
        if compared:
            facts = facts_behind(kernel, warp, decision.predicates, lane)
            facts.listing[decision.operation.pc] = f"{decision.operation}  <- the last branch"
            return AssertTruth(facts, lane, [one[1:] for one in compared])
        break
    return None
