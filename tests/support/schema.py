"""Holds the command's JSON to format/output.schema.json. Here, a name that the schema lacks is an error too."""
import functools
import json
from pathlib import Path

import jsonschema

SCHEMA = json.loads((Path(__file__).resolve().parents[2] / "format/output.schema.json").read_text())


def closed(node):
    if isinstance(node, list):
        return list(map(closed, node))
    if not isinstance(node, dict):
        return node
    return {**{name: closed(value) for name, value in node.items()},
            **({"additionalProperties": False} if "required" in node else {})}


@functools.cache
def validator(name):
    return jsonschema.Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": closed(SCHEMA["$defs"])})


def validate(document, name):
    validator("failure" if "error" in document else name).validate(document)
    return document
