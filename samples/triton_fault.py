"""A Triton kernel gathers rows of an 8-row table, and program 1 is sent to row 123456789."""
import triton
import triton.language as tl


@triton.jit
def gather_rows(out, table, rows, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)
    row = tl.load(rows + tl.program_id(0))
    cells = tl.load(table + row * WIDTH + columns)
    tl.store(out + tl.program_id(0) * WIDTH + columns, cells)


if __name__ == "__main__":
    import torch

    rows = torch.tensor([0, 123456789, 2], device="cuda")
    gather_rows[(3,)](torch.zeros(3, 128, device="cuda"), torch.ones(8, 128, device="cuda"), rows, WIDTH=128)
    print("launched", flush=True)
    torch.cuda.synchronize()
