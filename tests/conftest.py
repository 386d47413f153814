import os
import re
import signal
import subprocess
from collections import Counter, defaultdict

import pytest

from support.command import LIBRARY

# Under nohup, or in the background of a script, these signals are ignored, and programs that we start would be deaf
# to them too. A handler that does nothing is not inherited.
for number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

FIGURES = defaultdict(Counter)


def pytest_configure(config):
    """Python can load a library that was built with ASan only if it started with ASan's runtime. So pytest's workers
    do, and the programs that they start do not."""
    runtime = re.search(r"/\S*libasan\S*", subprocess.getoutput(f"ldd '{LIBRARY}'"))
    if runtime and hasattr(config, "workerinput"):
        del os.environ["LD_PRELOAD"], os.environ["LSAN_OPTIONS"]
    elif runtime:
        if not config.option.numprocesses:
            raise pytest.UsageError("a build with ASan is tested in workers: give --numprocesses")
        os.environ.update(LD_PRELOAD=runtime[0], LSAN_OPTIONS="detect_leaks=0")  # Python's own


@pytest.fixture
def figures(request):
    """The comparisons count what they checked, by title, and the counts are printed at the end."""
    counts = defaultdict(Counter)
    yield counts
    request.node.user_properties.append(("figures", {title: dict(counts[title]) for title in counts}))


def pytest_runtest_logreport(report):
    for name, counts in report.user_properties:
        for title in counts if name == "figures" else ():
            if title.startswith("largest"):
                FIGURES[title] |= Counter(counts[title])
            else:
                FIGURES[title].update(counts[title])


def pytest_terminal_summary(terminalreporter):
    for title, counts in FIGURES.items():
        terminalreporter.write_line(title)
        for name, count in counts.most_common():
            terminalreporter.write_line(f"{count:12,}  {name}")
