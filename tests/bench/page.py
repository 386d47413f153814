"""What the page costs to write, and the time until Chromium has drawn it and followed a first choice."""
import tempfile
import time
from pathlib import Path

from browser.page import Page, start_chromium
from support.command import PROGRAM

from .cores import saved
from .measuring import cached, duration, measure, row, table


def main():
    table("The page", "Core", "`report`", "Size", "Usable after")
    with tempfile.TemporaryDirectory() as folder, start_chromium(folder) as browser:
        for name in ("full", "light", "hard", "deep"):
            path = Path(folder) / f"{name}.html"
            cost = measure([PROGRAM, "report", cached(saved(name)), "-o", path, "--json"], 1, "size")
            start = time.perf_counter()
            page = Page(browser, path)
            page.click("running", "#map")
            assert "running" in page.text("#focus")
            row(name, cost, f"{path.stat().st_size / 1e6:.1f} MB", duration(time.perf_counter() - start))
