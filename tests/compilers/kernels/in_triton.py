import triton
import triton.language as tl


@triton.jit
def gather(out, table, ids, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    rows = tl.load(ids + at)
    tl.store(out + at, tl.load(table + rows))
