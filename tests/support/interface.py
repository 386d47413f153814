"""What programs may rely on: flags, JSON names, and the values of enumerations.

As a program, it prints those of the build and the source tree given, for tests/fixtures/released/interface.txt.
"""
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def commands_of(program):
    return re.findall(r"(?m)^  (\w+)  ", subprocess.check_output([program, "--help"], text=True))


def flags_of(program):
    """By command. A flag that takes a value ends in =."""
    flags = defaultdict(set)
    for command in commands_of(program):
        usage = subprocess.check_output([program, command, "--help"], text=True)
        for short, long, value in re.findall(r"(?m)^  (?:(-\w), |    )(--[\w-]+)( \S)?", usage):
            flags[f"flags {command}"] |= {flag + "=" * bool(value) for flag in (short, long) if flag}
    return flags


def names_of(schema, answers):
    """By the path from an answer to an object or an enumeration. A name that may be absent ends in ?."""
    found = defaultdict(set)

    def walk(node, path, entered):
        if (name := node.get("$ref", "").split("/")[-1]) and name not in entered:
            walk(schema["$defs"][name], path, {*entered, name})
        for value in node.get("enum", ()):
            found[f"values {path}"] |= {str(value)} - {"None"}
        for name, child in node.get("properties", {}).items():
            found[f"names {path}"].add(name + "?" * (name not in node.get("required", ())))
            walk(child, f"{path}.{name}", entered)
        for child in [*node.get("anyOf", ()), *node.get("oneOf", ()), *node.get("allOf", ()), node.get("items")]:
            if child:
                walk(child, path, entered)
    for answer in answers:
        walk(schema["$defs"][answer], answer, {answer})
    return found


def interface_of(program, root):
    schema = json.loads((root / "format/output.schema.json").read_text())
    answers = [name for name in [*commands_of(program), "failure", "record"] if name in schema["$defs"]]
    return flags_of(program) | names_of(schema, answers)


if __name__ == "__main__":
    for where, words in interface_of(sys.argv[1], Path(sys.argv[2])).items():
        print(f"{where}:", *sorted(words))
