"""Every answer that the other tests ask for is validated too; see support/command.py."""
import json
import re

import jsonschema
import pytest

from support import schema, stand_in
from support.command import FIXTURES, ROOT, STAGED, answer, run, text


def test_each_command_has_a_definition():
    """`dap` speaks a protocol with a schema of its own."""
    jsonschema.Draft202012Validator.check_schema(schema.SCHEMA)
    assert set(re.findall(r"(?m)^  (\w+)  ", text("--help"))) - set(schema.SCHEMA["$defs"]) == {"dap"}


@pytest.mark.parametrize("change", [dict(verdict="fine"), dict(threads="96"), dict(novelty=1), dict(signature={})],
                         ids=str)
def test_the_validator_can_fail(change):
    report = answer("inspect", STAGED / "trap-bare.core")
    jsonschema.validate(report, schema.SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        schema.validate({**report, **change}, "inspect")


def test_the_answers_that_only_the_shell_gives():
    lines = ["frame", "thread", "info cuda state", "info cuda sms", "info cuda blocks", "list", "ptype Colour",
             "ptype Bits", "echo x"]
    output = text("shell", FIXTURES / "planted.core", "--json", "--no-init", "--source-dir", ROOT / "tests/kernels",
                  input="\n".join(lines))
    assert len([schema.validate(json.loads(line), "shell") for line in output.splitlines()]) == len(lines)


def test_the_verdict_of_run(tmp_path):
    result = run("run", "--json", "-o", tmp_path, "--", stand_in.program(), "train", status=134,
                 env=stand_in.environment())
    [line] = [line for line in result.stderr.splitlines() if line.startswith("{")]
    assert schema.validate(json.loads(line), "run")["verdict"] == "fault"
