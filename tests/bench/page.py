"""The size of the page for a full H100, and the time until Chromium has drawn it and followed a first choice."""
import tempfile
import time
from pathlib import Path

from browser.page import Page, start_chromium
from support.command import answer

from .cores import saved


def main():
    with tempfile.TemporaryDirectory() as folder, start_chromium(folder) as browser:
        for name in ("full", "light", "hard"):
            path = Path(folder) / f"{name}.html"
            size = answer("report", saved(name), "-o", path)["size"]
            start = time.perf_counter()
            page = Page(browser, path)
            page.click("running", "#map")
            assert "running" in page.text("#focus")
            print(f"{name}: {size / 1e6:.1f} MB, usable after {time.perf_counter() - start:.2f} s")
