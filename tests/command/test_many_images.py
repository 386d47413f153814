"""With many images in use, their pages and graphs are given back on the way."""
from support import model, snippets
from support.command import answer
from support.cubin import Cubin
from support.snippets import Snippet

GRIDS = 80


def test_waits_are_found_in_each(tmp_path):
    """In each grid a running warp comes first, and then one in a loop of the same function."""
    snippet = Snippet(snippets.NOP, snippets.NOP, snippets.LOAD_VOLATILE, snippets.SET_P0,
                      snippets.if_p0(snippets.branch(-3)), snippets.EXIT)
    snippet.device.sms = GRIDS
    warps = [model.warp_at(snippet.pc(0)), model.warp_at(snippet.pc(2), 1)]
    snippet.device.grids = [model.Grid(Cubin(snippet.image.data + bytes(1 << 18)), snippet.entry,
                                       [model.Block((0, 0, 0), warps, i)], id=i + 1, block_dim=(64, 1, 1))
                            for i in range(GRIDS)]
    groups = answer("inspect", snippet.save(tmp_path))["groups"]
    assert {(group["activity"], group["threads"]) for group in groups} == {("running", 32 * GRIDS),
                                                                           ("polling", 32 * GRIDS)}
