"""Rewrites docs/page.png."""
import tempfile
from pathlib import Path

from support.command import ROOT, STAGED, run

from .page import Page, start_chromium

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, start_chromium(folder) as browser:
        path = Path(folder) / "page.html"
        run("report", STAGED / "bad_address-debug.core", "--source-dir", ROOT / "samples", "-o", path)
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", dict(hidden=True))
        page = Page(browser, path)
        bottom = page.one("#source").rect["y"] + page.one("#source").rect["height"]
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                dict(width=1400, height=int(bottom) + 8, deviceScaleFactor=1, mobile=False))
        browser.save_screenshot(str(ROOT / "docs/page.png"))
