"""The check of includes that CI runs, on small trees that break each of its rules."""
import subprocess
import sys

import pytest

from support.command import ROOT

SOUND = {"format/rows.h": "", "include/public.h": "", "src/base/text.h": "", "src/base/text.c": '"base/text.h"',
         "src/recorder/hooks.c": '"rows.h"', "src/view/fault/lanes.h": '"base/text.h"',
         "src/view/screen.h": "", "src/collector_process/engine.h": '"view/fault/lanes.h"'}


def check(folder, files):
    for name, included in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(included and f"#include <stdio.h>\n#include {included}\n")
    result = subprocess.run([sys.executable, ROOT / ".ci/layers.py", folder], capture_output=True, text=True)
    assert result.returncode == bool(result.stderr)
    return result.stderr


@pytest.mark.parametrize("more, problem", [
    ({"src/recorder/hooks.c": '"base/text.h"'}, "may not include src/base/text.h"),
    ({"src/recorder/hooks.c": '"public.h"'}, "may not include include/public.h"),
    ({"format/rows.h": '"base/text.h"'}, "may not include src/base/text.h"),
    ({"src/base/text.c": '"collector_process/engine.h"'}, "may not include src/collector_process/engine.h"),
    ({"src/base/deep/er.c": '"view/fault/lanes.h"'}, "may not include src/view/fault/lanes.h"),
    ({"src/base/text.c": '"../view/screen.h"'}, "may not include src/view/screen.h"),
    ({"src/base/text.c": "<view/screen.h>"}, "may not include src/view/screen.h"),
    ({"src/view/screen.c": '"view/fault/lanes.h"', "src/view/fault/lanes.c": '"view/screen.h"'}, "a cycle"),
    ({"src/extras/one.h": ""}, "not among the layers")], ids=str)
def test_each_rule(tmp_path, more, problem):
    assert check(tmp_path, SOUND) == ""
    assert problem in check(tmp_path, more)
