"""Faults that are staged by running shipped kernels, so that the true address and what went into it are known."""
import random
from collections import Counter, defaultdict

import pytest

from support.command import answer
from support.raw import RawCore

from . import commands, libraries, planting, sample
from .forgery import forgeries
from .judge import judge
from .twins import has_twin

# The least share of the faults for which each must be given. NCCL loads its pointers from shared memory just before
# it uses them, so a core without memory has sometimes lost them.
FLOORS = {"libnccl": {"address": 0.8, "base": 0.85}}
USUAL_FLOORS = {"address": 0.85, "base": 0.85}
WITH_MEMORY = 4 if libraries.IS_WHOLE else 2  # one kernel in so many also gets a core with memory


class Check:
    def __init__(self, folder):
        self.folder = folder
        self.scores, self.others, self.signatures, self.wrong = defaultdict(Counter), Counter(), Counter(), []
        self.largest_shrunk = 0
        (folder / "small").mkdir()

    def inspect(self, core, kernel, faults):
        """The report, and each fault with its verdict."""
        report = answer("inspect", RawCore(core).save(self.folder / "fault.core"))
        assert report["complete"]
        said, verdicts = sorted(report["faults"], key=lambda fault: fault["focus"]["grid"]), []
        for fault, planted in zip(said, faults, strict=True):
            commands.check_fault(fault, kernel, planted)
            verdicts.append(verdict := judge(fault, planted.truth))
            if verdict.wrong:
                self.wrong.append("\n".join([kernel.name, *verdict.wrong, planted.truth.describe()]))
        return report, zip(said, faults, verdicts)

    def light(self, arch, kernel, faults):
        _, judged = self.inspect(planting.light_core(kernel, faults), kernel, faults)
        for fault, planted, verdict in judged:
            kind = planted.truth.category + " that delivers" * getattr(planted.truth, "is_delivered", False)
            for title in (f"sm_{arch}", kind, "all"):
                self.scores[title].update([*verdict.asked, *(f"{name} given" for name in verdict.given)])
            self.others.update(verdict.notes)
            if "stale" in verdict.notes:
                self.others["stale, and proved not to be in the core"] += has_twin(kernel, planted)
            self.others["faults in a called function"] += bool(planted.warp.group.calls and planted.error_pc)
            for what, forged in forgeries(fault, verdict):
                assert judge(forged, planted.truth).wrong, (what, forged)
                self.others[f"noticed a planted wrong {what}"] += 1
            if fault["assertion"]:
                commands.check_assertion(fault["assertion"], kernel, planted, self.folder / "assert.core")
                self.others[f"an assertion {'with' if fault['assertion']['text'] else 'without'} its text"] += 1

    def with_memory(self, kernel, planted):
        report, _ = self.inspect(planting.core_with_memory(kernel, planted), kernel, [planted])
        core, small = self.folder / "fault.core", self.folder / f"small/{self.signatures.total()}.core"
        size = commands.check_shrunk(core, report, small, planted, with_peer=not self.signatures)
        commands.check_text(core, report["faults"][0])
        commands.check_page(core, report, self.folder / "page.html")
        self.largest_shrunk = max(self.largest_shrunk, size)
        self.signatures[report["signature"]["loose"]] += 1


@pytest.mark.parametrize("library", libraries.LIBRARIES, ids=libraries.name_of)
def test_faults(tmp_path, library, figures):
    check, chance, name = Check(tmp_path), random.Random(0), libraries.name_of(library)
    for arch in libraries.ARCHITECTURES:
        for number, (kernel, runs, faults) in enumerate(sample.staged(library, arch)):
            print(arch, kernel.name)
            check.others["kernels"] += 1
            check.others.update({f"a run ended at {run.unknown}" for run in runs if run.unknown})
            check.light(arch, kernel, faults)
            if number % WITH_MEMORY == 0:
                check.with_memory(kernel, chance.choice(faults))
    figures.update({f"faults in {name}: {title}": score for title, score in check.scores.items()})
    figures[f"faults in {name}: other counts"] = check.others
    figures["largest shrunk core, in bytes"][name] = check.largest_shrunk
    assert not check.wrong, "\n\n".join(check.wrong)
    buckets = answer("triage", tmp_path / "small")["buckets"]
    assert {bucket["signature"]["loose"]: bucket["count"] for bucket in buckets} == check.signatures
    score = check.scores["all"]
    for what, floor in FLOORS.get(name, USUAL_FLOORS).items():
        assert score[f"{what} given"] >= floor * score[what] > 0, what
