"""Ranks of a staged job that hangs."""
from . import model, snippets
from .raw import RawCore

NOON = 1780000000
COUNTER = 0x7F3100000000
BELOW = 0x3F01070_0000000F0000720C  # ISETP.LT.U32.AND P0, PT, R0, R15, PT
COUNT_SPINS = 0x7FFE0FF_0000000106067810  # IADD3 R6, R6, 0x1, RZ
AWAIT = [snippets.LOAD_VOLATILE, BELOW, COUNT_SPINS, snippets.if_p0(snippets.branch(-4))]
# Two loops that wait until *R4 >= R15, a barrier, and work.
CODE = [*AWAIT, *AWAIT, snippets.NOP, snippets.BARRIER, snippets.ADD_FLOATS, snippets.ADD_FLOATS, snippets.EXIT]
STOPS = dict(poll=2, second_poll=6, barrier=9, work=11)


class Rank(snippets.Snippet):
    def __init__(self, kernel="ring_all_reduce", time=NOON):
        super().__init__(*CODE, name=kernel)
        self.core.time = time
        self.grid.grid_dim, self.grid.block_dim = (8, 1, 1), (64, 1, 1)
        self.grid.blocks = []

    def add(self, stop="poll", wanted=100, seen=None, block=0, **registers):
        """One more warp in that block. Other registers are given as r6=1."""
        blocks = {one.index[0]: one for one in self.grid.blocks}
        if block not in blocks:
            self.grid.blocks.append(blocks.setdefault(block, model.Block((block, 0, 0), [], block % 4)))
        warp = model.warp_at(self.pc(STOPS[stop]), len(blocks[block].warps), predicates=1)
        values = {0: wanted - 2 if seen is None else seen, 4: COUNTER % 2**32, 5: COUNTER >> 32, 15: wanted,
                  **{int(name[1:]): value for name, value in registers.items()}}
        for lane in warp.lanes:
            lane.registers = [values.get(number, 0) for number in range(32)]
        blocks[block].warps.append(warp)
        return self

    def save_as(self, path):
        if not self.grid.blocks:
            self.device.other_images, self.device.grids = [self.image], []
        return RawCore(self.core).save(path)


def save_job(folder, ranks):
    for number, rank in enumerate(ranks):
        if rank:
            rank.save_as(folder / f"rank{number}.core")
    return folder


def blamed(report):
    """The kinds of evidence against each suspect."""
    return {one["member"]["rank"]: [evidence["kind"] for evidence in one["evidence"]] or one["kind"]
            for one in report["suspects"]}
