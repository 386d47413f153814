"""What release 0.1.0 wrote still opens whole, and what its manual promised still holds.

That release made everything in tests/fixtures/released, from staged cores and the stand-in driver. answers.json has its
own answers about those files, and interface.txt its flags, JSON names and values.
"""
import json
import re
import shutil
import subprocess

import pytest

from support import interface
from support.command import FIXTURES, PROGRAM, ROOT, STAGED, answer, run

RELEASED = FIXTURES / "released"
ANSWERS = json.loads((RELEASED / "answers.json").read_text())
PROMISED = {where: set(words.split()) for where, words in
            (line.split(": ") for line in (RELEASED / "interface.txt").read_text().splitlines())}
# What has been taken away, with the beginning of the row of NEWS that tells users what to do.
REMOVED = {("words findings", "argument"): "The finding of kind `argument`"}
FOR_PEOPLE = {"summary", "reason", "conclusion"}


def assert_as_released(released, today, path=""):
    """Later releases may add names, and change wording."""
    if isinstance(released, dict):
        if today.get("free_queued"):  # it counted as freed then; NEWS has the upgrade step
            today = {**today, "live": False}
        for name in released.keys() - FOR_PEOPLE:
            assert_as_released(released[name], today[name], f"{path}.{name}")
    elif isinstance(released, list):
        for pair in zip(released, today, strict=True):
            assert_as_released(*pair, path)
    else:
        assert today == released, path


@pytest.mark.parametrize("question, file", [
    *(tuple(key.rsplit(" ", 1)) for key in ANSWERS),
    *((key.rsplit(" ", 1)[0], "packed.core.lz4") for key in ANSWERS if key.endswith("notes.core"))])
def test_a_stored_file_gives_the_same_answers(question, file):
    released = ANSWERS[f"{question} {file.replace('packed.core.lz4', 'notes.core')}"]
    assert_as_released(released, answer(*question.split(), file, cwd=RELEASED))


@pytest.mark.parametrize("file", ["notes.core", "packed.core.lz4"])
def test_our_notes_explain_the_fault(file):
    report = answer("inspect", RELEASED / file)
    process, [fault] = report["process"], report["faults"]
    assert (process["host"], process["rank"], process["local_rank"], process["world_size"]) == ("node1", 3, 1, 4)
    assert report["complete"] and fault["launch"]["candidates"][0]["site"]["file"].endswith("trainer.c")
    assert any(finding["kind"] == "allocation" and finding["range"]["made"]["site"]["function"] == "make_model"
               for finding in fault["access"]["findings"])


def test_a_packed_core_is_read_in_place_and_unpacks(tmp_path):
    assert answer("inspect", RELEASED / "packed.core.lz4", env={"TMPDIR": "/no/such"})["complete"]
    run("unpack", RELEASED / "packed.core.lz4", "-o", tmp_path / "plain")
    assert (tmp_path / "plain").read_bytes() == (RELEASED / "notes.core").read_bytes()


def test_a_shrunk_core_has_the_fault_of_its_original():
    small, whole = (answer("inspect", core) for core in (RELEASED / "shrunk.core", STAGED / "bad_address-debug.core"))
    assert small["complete"] and small["signature"] == whole["signature"]
    assert (small["coverage"]["origin"], small["coverage"]["original_threads"]) == ("shrunk", whole["threads"])


@pytest.mark.parametrize("known", ["known.txt", "known.json"])
def test_a_known_list_knows_its_cores_and_no_other(tmp_path, known):
    for core in RELEASED / "notes.core", *(STAGED / f"{name}.core" for name in ("hang-bare", "assert-lineinfo",
                                                                                "trap-bare")):
        shutil.copy(core, tmp_path)
    for sources in [tmp_path], ["--merge", RELEASED / "records.jsonl"]:
        report = answer("triage", *sources, "--known", RELEASED / known, "--fail-on", "new")
        assert [bucket["known"] for bucket in report["buckets"]] == [True] * 4
    run("triage", STAGED / "deep_stack-bare.core", "--known", RELEASED / known, "--fail-on", "new", status=4)


def lost_promises(today):
    """A name that could be absent may now be always there, but not the other way round."""
    return {(where, word) for where, words in PROMISED.items() for word in words
            if not {word, word.removesuffix("?")} & today.get(where, set())}


@pytest.fixture(scope="module")
def today():
    """The schema stands for the program's names, since the other tests hold every answer to it. The words of
    enumerations that the schema leaves open are looked for among the program's strings."""
    program = PROGRAM.read_bytes()
    return interface.interface_of(PROGRAM, ROOT) | {
        where: {word for word in words if word.encode() + b"\0" in program}
        for where, words in PROMISED.items() if where.startswith("words")}


def test_nothing_is_removed_without_an_upgrade_step(today):
    assert lost_promises(today) <= set(REMOVED)
    for beginning in REMOVED.values():
        assert re.search(rf"(?m)^\| {re.escape(beginning)}.* \| \S.* \|$", (ROOT / "NEWS").read_text())


@pytest.mark.parametrize("where, word, instead", [
    ("flags bt", "--block=", "--block"), ("names inspect.faults", "error_pc", "error_pc?"),
    ("values inspect.verdict", "trap", "trapped")])
def test_a_removal_is_noticed(today, where, word, instead):
    assert lost_promises({**today, where: today[where] - {word} | {instead}}) - lost_promises(today) == {(where, word)}


STATUSES = [(0, "inspect notes.core"), (1, "inspect known.txt"), (1, "bt notes.core --block 9"), (2, "inspect"),
            (3, "inspect cut.core"), (4, "inspect notes.core --fail-on fault"), (7, "run sh -c 'exit 7'"),
            (124, "run --timeout 0.1 sleep 999"), (125, "run ./absent"), (128 + 15, "run sh -c 'kill $$'")]


@pytest.mark.parametrize("status, command", STATUSES)
def test_exit_statuses(tmp_path, status, command):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    (tmp_path / "cut.core").write_bytes((STAGED / "trap-bare.core").read_bytes()[:-999])
    assert subprocess.run(f"'{PROGRAM}' {command}", shell=True, cwd=tmp_path).returncode == status


def test_the_structs_of_the_library_can_grow():
    """Those without a size are elements of arrays, and can never change."""
    header = (ROOT / "include/cudbg-core.h").read_text()
    structs = dict(re.findall(r"(?ms)^struct cudbgcore_(\w+) \{\n(.*?)^\};", header))
    assert {name: " ".join(re.sub(r"/\*.*", "", body).split()) for name, body in structs.items()
            if not body.lstrip().startswith("size_t size;")} == {
        "register": "uint32_t piece; uint32_t register_class, number; char name[20];",
        "bank": "uint64_t address; uint32_t length, id;",
        "call": "uint64_t return_address; uint64_t function_offset;"}
