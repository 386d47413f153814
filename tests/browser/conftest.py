import pytest

from support.command import run

from .page import Page, start_browser, take_logs


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with start_browser(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


@pytest.fixture
def report(browser, tmp_path):
    """Makes a page and opens it. Afterwards, it must have met no error and asked for nothing."""
    pages = []

    def check_latest():
        if not pages:
            return
        errors, requests = take_logs(browser)
        assert not errors and pages[-1].texts("#failure") == [""]
        assert all(url.startswith(pages[-1].path.with_suffix("").as_uri() + ".") for url in requests), requests

    def report(*arguments, status=0):
        check_latest()
        path = tmp_path / f"{len(pages)}.html"
        run("report", *arguments, "-o", path, status=status)
        take_logs(browser)
        pages.append(Page(browser, path))
        return pages[-1]
    yield report
    check_latest()
