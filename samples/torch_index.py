"""Takes element 99 of a tensor of 8, which fails an assertion in PyTorch's index kernel.

With `hang` it launches a kernel that does not end, and with `profiled` it fails under PyTorch's profiler.
"""
import contextlib
import sys

import torch

mode = sys.argv[1] if sys.argv[1:] else ""
cells = torch.arange(8.0, device="cuda")
with torch.profiler.profile() if mode == "profiled" else contextlib.nullcontext():
    if mode == "hang":
        torch.cuda._sleep(10**13)
    else:
        cells[torch.tensor([99], device="cuda")]
    print("launched", flush=True)
    torch.cuda.synchronize()
