"""Generated expressions over random registers and memory, beside cuda-gdb. Only the innermost frame is asked,
since cuda-gdb misreads outer ones."""
import json
import random
import re

import pytest

from support import toolkit
from support.command import ROOT, answer, run
from support.raw import RawCore

from .sweep import sweep_core
from .transcripts import in_our_words, without_strings

INTEGER_TYPES = ["char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "unsigned long", "bool"]
INTEGERS = {
    "c": "", "sc": "", "uc": "", "s": "", "us": "", "flag": "", "l": "", "ull": "", "ticks": "", "other": "",
    "index": "",
    "leader": "", "word": ".bits .bytes[2]", "by_value": ".id", "by_reference": ".__b_4Base.id",
    "bits": ".low .middle .flag .wide", "nested": ".words[1].bits .words->bytes[3]", "point": ".at[1]", "name": "[3]",
    "matrix": "[1][2] [0][1]", "many": "[229] [7]", "pair": ".x .y", "pixel": ".w", "extent": ".z",
    "tile": "[3].bits [11].bytes[1]", "settings": ".count", "fixed": ".count"}
FLOATS = {"f": "", "d": "", "scale": "", "total": "", "word": ".real", "derived": ".extra", "v": ".x .w",
          "settings": ".gain[2]", "tile": "[5].real"}
OBJECTS = {"matrix": ["matrix[1]", "*matrix[0]@5", "matrix[0][1]@2", "sizeof matrix", "&matrix[1][1] - &matrix[0][0]"],
           "many": ["many[3]@4", "*(many + 9)", "sizeof many / sizeof *many"], "point": ["point.at", "(&point)->at[2]"],
           "tile": ["tile[2]", "tile[1].bytes[0]@3", "&tile[7] - &tile[2]", "*(@shared short *)&tile[4]"],
           "derived": ["*&derived", "*(@local int *)&derived", "sizeof derived"], "bits": ["bits.access"]}
ALWAYS = ["counter", "defaults.count", "threadIdx.x", "blockIdx.x", "gridDim.x", "blockDim.y", "warpSize", "$R4",
          "$R17",
          "$UR4", "$P0", "$P3", "*(@shared int *)0x40", "*(@global short *)0x7f3000000010", "*(@local char *)0xfffd00"]
ANYWHERE = ["defaults.gain", "defaults.gain[1]", "blockIdx", "$pc", "sizeof(Settings)", "sizeof(long long)"]


class Generator:
    """Avoids what cuda-gdb gets wrong or refuses; docs/comparison.md lists it. test_print.py has those beside g++."""

    def __init__(self, chance, variables):
        known = {v["name"]: v["type"] for v in variables if v["state"] == "known"
                 and not v["location"].startswith("generic")}
        self.chance = chance
        self.integers = ALWAYS + self.leaves(INTEGERS, known) * 3
        self.floats = ["1.5", "0.1f", "2e10", "defaults.gain[0]"] + self.leaves(FLOATS, known) * 3
        self.objects = ANYWHERE + [one for name in known for one in OBJECTS.get(name, [])] * 3

    @staticmethod
    def leaves(table, known):
        return [name + tail for name, tails in table.items() if name in known
                for tail in tails.split() or [""]]

    def integer(self, depth):
        pick, deeper = self.chance.choice, lambda: self.integer(depth - 1)
        if depth <= 0:
            return pick([pick(self.integers)] * 3 + [pick(["7", "0x80000000", "3000000000", "5u", "9l", "'a'", "017"])])
        return pick([
            lambda: f"{deeper()} {pick('+ - & | ^'.split())} (({deeper()}) & 0xfff) * {pick(['-3', '5', '2u'])}",
            lambda: f"((({deeper()}) + 0) {pick('& | ^ < <= > >= == != && ||'.split())} ({deeper()}))",
            lambda: f"((unsigned long)({deeper()}) {pick('+-*')} (unsigned long)({deeper()}) % 99999)",
            lambda: f"({deeper()}) {pick('/%')} ((({deeper()}) & 63) + 1)",
            lambda: f"(({deeper()}) + 0 >> {self.chance.randrange(31)})",
            lambda: f"((({deeper()}) & 0xfff) << {self.chance.randrange(19)})",
            lambda: f"{pick('-~!')}({deeper()})",
            lambda: f"({pick(INTEGER_TYPES)})(unsigned long)({deeper()})",
            lambda: f"({deeper()} ? (long)({deeper()}) : (long)({deeper()}))",
            lambda: f"({self.real(depth - 1)} {pick(['<', '>'])} {self.real(depth - 1)})"])()

    def real(self, depth):
        pick = self.chance.choice
        if depth <= 0:
            return pick(self.floats)
        return pick([lambda: f"({self.real(depth - 1)} {pick('+-*/')} {self.real(depth - 1)})",
                     lambda: f"({self.real(depth - 1)} * (short)(unsigned long)({self.integer(depth - 1)}))",
                     lambda: f"({pick(['float', 'double'])})({self.integer(depth - 1)})"])()

    def expression(self):
        kind, depth = self.chance.random(), self.chance.randrange(4)
        body = self.chance.choice(self.objects) if kind < 0.2 else self.real(depth) if kind < 0.4 else self.integer(
            depth)
        formats = ["/x", "/d", "/u", "/o", "/t", "/z"] if kind >= 0.4 else ["/x"] if kind < 0.2 or not depth else []
        return self.chance.choice(["", "", "", *formats]) + " " + body


def plain(value):
    """Without the type before a pointer, and with all NaNs alike: the sign and payload of a computed one are open."""
    return re.sub(r"-?nan\(0x\w+\)", "nan", without_strings(in_our_words(re.sub(r"^\(.*?\) (?=0x)", "", value))))


@pytest.mark.parametrize("arch, seed", [(90, 1), (80, 2), (120, 3)])
def test_generated_expressions(tmp_path, figures, arch, seed):
    staged = sweep_core(toolkit.load(toolkit.compile_cubin(ROOT / "tests/kernels/types.cu", arch, "-G")), 80, seed)
    core, chance, lines = RawCore(staged).save(tmp_path / "core"), random.Random(seed), []
    for block in staged.devices[0].grids[0].blocks:
        generator = Generator(chance, answer("locals", core, "--block", block.index[0], "--thread", 0)["variables"])
        lines += [f"cuda device 0 sm {block.sm} warp {block.warps[0].id} lane 0",
                  *("print" + generator.expression() for _ in range(40))]
    ours = run("shell", core, "--json", "--no-init", input="\n".join(lines), status=(0, 1)).stdout.splitlines()
    # A script would stop at the first error.
    words = [word for line in lines for word in ("-ex", "echo \\n==", "-ex", line)]
    theirs = toolkit.output_of("sh", "-c", 'exec "$@" 2>&1', "-", "cuda-gdb", "-q", "-nx", "-batch", "-ex",
                               f"target cudacore {core}", "-ex", "set charset ASCII", *words, "-ex",
                               "echo").split("\n==")[1:]
    assert len(lines) == len(ours) == len(theirs)
    differences, tally = [], figures["expressions beside cuda-gdb"]
    for line, result, reply in zip(lines, map(json.loads, ours), theirs):
        if not line.startswith("print"):
            continue
        found = re.search(r"(?m)^\$\d+ = (.*)", reply)
        if found and plain(result.get("value") or result.get("state", "")) == plain(found[1]):
            tally["agree"] += 1
        else:
            differences.append((line, result.get("value") or result.get("state") or result["error"], reply))
    assert not differences, "\n".join(map(str, sorted(differences, key=lambda d: len(d[0]))[:40]))
