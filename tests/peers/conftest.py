"""The comparisons count what they checked, and the counts are printed at the end."""
from collections import Counter, defaultdict

import pytest

FIGURES = defaultdict(Counter)


@pytest.fixture
def figures():
    return FIGURES


def pytest_terminal_summary(terminalreporter):
    for title, counts in FIGURES.items():
        terminalreporter.write_line(title)
        for name, count in counts.most_common():
            terminalreporter.write_line(f"{count:12,}  {name}")
