"""Gives staged faults to the commands, and keeps the score."""
from collections import Counter, defaultdict

from support.command import answer
from support.raw import RawCore

from . import commands, planting
from .forgery import forgeries
from .judge import judge
from .twins import has_twin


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
