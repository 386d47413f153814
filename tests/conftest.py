import os
import signal
from collections import Counter, defaultdict

import pytest

from support.command import for_loading_the_library

# Under nohup, or in the background of a script, these signals are ignored, and programs that we start would be deaf
# to them too. A handler that does nothing is not inherited.
for number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

FIGURES = defaultdict(Counter)


def pytest_configure(config):
    """pytest's workers can load the library. The programs that they start do not inherit what that takes."""
    settings = for_loading_the_library()
    if hasattr(config, "workerinput"):
        for name in settings:
            del os.environ[name]
    elif settings:
        if not config.option.numprocesses:
            raise pytest.UsageError("a build with ASan is tested in workers: give --numprocesses")
        os.environ.update(settings)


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
