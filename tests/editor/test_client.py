"""The adapter, under Microsoft's client, as our VS Code manifest starts it."""
import json
import os
import shutil
import subprocess

import pytest

from support.command import BUILD, ROOT, STAGED, answer


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = shutil.copytree(ROOT / "tests/editor", tmp_path_factory.mktemp("editor") / "client")
    subprocess.run(["npm", "install", "--silent", "--no-package-lock"], cwd=folder, check=True)
    return folder / "client.js"


@pytest.mark.parametrize("core", sorted(STAGED.glob("*.core")), ids=lambda core: core.stem)
def test_each_sample(client, core):
    seen = json.loads(subprocess.check_output(["node", client, ROOT / "samples/editors/vscode", core, ROOT / "samples"],
                                              env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"}))
    report = answer("inspect", core)
    shown = (report["faults"] or report["groups"])[0]
    kernel, thread = shown["frames"][-1], shown.get("focus") or shown["first"]
    assert seen["stop"]["text"] == report["summary"] and seen["threads"][0]["id"] == seen["stop"]["threadId"]
    assert (seen["exception"] or {}).get("description") == (report["summary"] if report["faults"] else None)
    assert seen["frames"][-1]["line"] == (kernel["line"] or 0) and seen["block"] == str(thread["block"][0])
    if kernel["file"] and (ROOT / "samples" / os.path.basename(kernel["file"])).exists():
        assert seen["frames"][-1]["source"]["path"] == str(ROOT / "samples" / os.path.basename(kernel["file"]))
    assert ("Locals" in seen["variables"]) == core.stem.endswith("debug") and seen["variables"]["Registers"]
    assert seen["code"][0]["address"] == seen["frames"][0]["instructionPointerReference"]
    assert "cannot run" in seen["refusal"]
