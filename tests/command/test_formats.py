"""inspect as Markdown and as a compiler's diagnostics."""
import re

import pytest

from support import stand_in
from support.command import ROOT, STAGED, answer, run, text

SAMPLES = pytest.mark.parametrize("core", sorted(STAGED.glob("*.core")), ids=lambda core: core.stem)
DIAGNOSTIC = re.compile(r"(?:([^:]+):(\d+):[1-9]\d*|cudbg-core): (error|warning|note): (.+)")


def diagnostics(core, *options, **how):
    return [DIAGNOSTIC.fullmatch(line).groups() for line in text("inspect", core, "--format=gnu", *options, **how)
            .splitlines()]


@SAMPLES
def test_markdown_is_the_report(core):
    heading, block = re.fullmatch(r"### `(.*?)`\n\n```text\n(.*)```\n\nFrom a GPU core dump, by cudbg-core [\d.]+\n",
                                  text("inspect", core, "--markdown"), re.S).groups()
    assert heading == answer("inspect", core)["summary"] and text("inspect", core).endswith("\n\n" + block)


def test_markdown_tells_of_damage_and_keeps_text_in_its_block(tmp_path):
    (tmp_path / "cut").write_bytes((STAGED / "hang-bare.core").read_bytes()[:-200])
    markdown = text("inspect", tmp_path / "cut", "--markdown", status=3)
    warnings = answer("inspect", tmp_path / "cut", status=3)["warnings"]
    assert warnings and all(f"- Warning: `{warning}`" in markdown for warning in warnings)
    (tmp_path / "core").write_bytes((STAGED / "bad_address-debug.core").read_bytes().replace(b"lookup", b"\n````@"))
    lines = text("inspect", tmp_path / "core", "--markdown").splitlines()
    assert lines[0].startswith("### ````` ") and lines[0].endswith(" `````")
    assert [line for line in lines if line.lstrip().startswith("`")] == ["`````text", "`````"]


@SAMPLES
def test_diagnostics_are_the_report(core):
    report, lines = answer("inspect", core), diagnostics(core, cwd="/")
    errors = [line for line in lines if line[2] == "error"]
    assert len(errors) == len(report["faults"])
    for (path, line, _, message), fault in zip(errors, report["faults"]):
        own, assertion = fault["where"]["frames"][fault["where"]["own"]], fault["assertion"] or {}
        assert message.startswith(fault["summary"])
        assert int(line or 0) == (own["line"] or assertion.get("line") or 0)
        assert path == (own["file"] or assertion.get("file"))
    if not report["faults"]:
        assert lines[0][3] == report["summary"]
        waits = [line for line in lines if line[2] == "warning"]
        assert [(int(line or 0), message.split(" ", 2)[2]) for _, line, _, message in waits] == [
            (group["frames"][group["own_frame"]]["line"] or 0, group["summary"]) for group in report["groups"]]


def test_paths_are_those_of_the_checkout():
    lines = diagnostics(STAGED / "bad_address-lineinfo.core", "--source-dir", "samples", cwd=ROOT)
    assert {line[0] for line in lines} == {"samples/bad_address.cu"} and lines[-1][3] == "called from lookup"


def test_diagnostics_lead_to_the_cause():
    notes = [(line, message) for _, line, _, message in diagnostics(STAGED / "bad_address-debug.core")]
    assert ("12", "address = table.cells + 4 * (id * table.width + threadIdx.x)") in notes
    assert ("25", "id was loaded here") in notes
    assert ("9", "note", "failed: 4242 < 32") in [line[1:] for line in diagnostics(STAGED / "assert-debug.core")]


def test_a_path_cannot_be_a_command_of_a_ci_service(tmp_path):
    original = (STAGED / "bad_address-lineinfo.core").read_bytes()
    (tmp_path / "core").write_bytes(original.replace(b"/tmp/cudbg-core", b"::add-mask::cor"))
    lines = text("inspect", tmp_path / "core", "--format=gnu", cwd=tmp_path).splitlines()
    assert lines and all(line.startswith("./::add-mask") for line in lines)


def test_the_launch_is_a_note(tmp_path):
    path, line, *rest = diagnostics(stand_in.capture(tmp_path, "train"))[-1]
    assert path.endswith("trainer.c") and rest == ["note", "launched from here"] and int(line) > 0


def test_one_format_at_a_time():
    core = STAGED / "trap-bare.core"
    assert text("inspect", core, "--format", "json") == text("inspect", core, "--json")
    assert text("inspect", core, "--format", "markdown") == text("inspect", core, "--markdown")
    assert text("inspect", core, "--format", "text") == text("inspect", core)
    for options in (["--markdown", "--json"], ["--markdown", "--format=gnu"], ["--format=xml"]):
        assert "format" in run("inspect", core, *options, status=2).stderr
