"""Asks cuda-gdb for the frames and variables of one-thread blocks, and reads its answers."""
import re
from collections import namedtuple

Frame = namedtuple("Frame", "heading variables")
Variable = namedtuple("Variable", "kind name value")
SETTINGS = ["set print frame-arguments none", "set charset ASCII"]


def block_commands(block, frames="all"):
    return [f"echo == block {block.index[0]}\\n", f"cuda device 0 sm {block.sm} warp {block.warps[0].id} lane 0",
            "echo -- args\\n", f"frame apply {frames} info args",
            "echo -- locals\\n", f"frame apply {frames} info locals"]


def gdb_commands(core):
    return SETTINGS + [line for grid in core.devices[0].grids for one in grid.blocks for line in block_commands(one)]


def parse_transcript(transcript):
    """By block: its frames."""
    blocks = {}
    for number, body in re.findall(r"(?ms)^== block (\d+)\n(.*?)(?=^== |\Z)", transcript):
        frames = blocks[int(number)] = {}
        for kind, part in zip(("argument", "local"), re.split(r"(?m)^-- \w+\n", body)[1:]):
            for line in part.splitlines():
                if found := re.match(r"#(\d+) +(.*)", line):
                    variables = frames.setdefault(int(found[1]), Frame(found[2], [])).variables
                elif found := re.match(r"(\S+) = (.*)", line):
                    variables.append(Variable(kind, found[1], found[2]))
    return {number: list(frames.values()) for number, frames in blocks.items()}


def in_our_words(value):
    """cuda-gdb's text, with its error messages put as we put them."""
    value = re.sub(r" <error: Cannot access memory at address 0x\w+>| <\$str[^>]*>", "", value)
    value = re.sub(r"\b(0x\w{1,4}) <[^>]*>", r"\1", value)  # it takes offsets in a bank for addresses
    if re.match(r"(@0x\w+: )?<error", value):
        return "not_dumped"
    if found := re.fullmatch(r"_ZN((?:\d+[A-Za-z]+)+)E", value):  # it leaves scoped enumerators mangled
        return "::".join(re.findall(r"[A-Za-z]+", found[1]))
    return "optimized_out" if value in ("<optimized out>", "<unavailable>") else value


def without_strings(value):
    return re.sub(r"""(0x\w+) ("(\\.|[^"\\])*"|'.{1,4}' <repeats \d+ times>|, (?=["'])|\.\.\.)+""", r"\1", value)
