import pytest

from support.command import run

from .page import Page, start_chromium


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with start_chromium(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


@pytest.fixture
def report(browser, tmp_path):
    """Makes a page and opens it. Afterwards, it must have logged no error and asked for nothing."""
    pages = []

    def report(*arguments, status=0):
        path = tmp_path / f"{len(pages)}.html"
        run("report", *arguments, "-o", path, status=status)
        pages.append(Page(browser, path))
        return pages[-1]
    browser.get("about:blank")
    browser.get_log("browser"), browser.get_log("performance")
    yield report
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []
    assert set(Page.requests(browser)) <= {page.path.as_uri() for page in pages}
