"""What the recorder adds to a call, on the stand-in driver."""
import statistics

from support import stand_in
from support.command import BUILD, text


def main():
    print(f"{'threads':>7}{'launch':>12}{'allocation':>12}{'free':>12}   (added by the recorder)")
    for threads in (1, 2, 8):
        def medians(*options):
            runs = [text("run", "-o", BUILD / "bench", *options, stand_in.program("hook_cost"), threads).split()
                    for _ in range(5)]
            return [statistics.median(map(float, column)) for column in zip(*runs)]

        added = (hooked - plain for hooked, plain in zip(medians(), medians("--no-record")))
        print(f"{threads:7}" + "".join(f"{nanoseconds:9,.0f} ns" for nanoseconds in added), flush=True)
