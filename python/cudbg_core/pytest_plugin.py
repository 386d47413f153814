"""pytest --cudbg-core DIR.

The driver aborts a process after its dump, and the recorder must be there from the start. So the pytest that the
user started runs no test: it starts another under `cudbg-core run`, and reports on the cores when that has ended.
"""
from __future__ import annotations

import os
from pathlib import Path
from typing import Iterator

import pytest

from ._test_run import LOG_FOLDER_VARIABLE, OPTION, StepLog, supervise


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("cudbg-core").addoption(
        OPTION, metavar="DIR", help="keep a GPU core dump in DIR when a CUDA kernel faults, and name the test")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    options = early_config.known_args_namespace
    if options.cudbg_core is None:
        return
    if LOG_FOLDER_VARIABLE in os.environ:
        start_log(early_config)
    else:
        # A conftest.py may take long to import, or take the GPU. Without it, its options would be refused.
        options.noconftest = True
        args[:] = [f"{OPTION}={options.cudbg_core}"]


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if config.option.cudbg_core is None:
        return None
    if LOG_FOLDER_VARIABLE in os.environ or hasattr(config, "workerinput"):
        start_log(config)
        return None
    if config.invocation_params.plugins:
        raise pytest.UsageError(f"{OPTION} runs the tests in another process, and cannot hand plugin objects to it")
    return supervise(config.option.cudbg_core, config.invocation_params.args)


def start_log(config: pytest.Config) -> None:
    if LOG_FOLDER_VARIABLE in os.environ and not config.pluginmanager.has_plugin("cudbg-core-log"):
        log = StepLog(Path(os.environ[LOG_FOLDER_VARIABLE]))
        config.add_cleanup(log.file.close)
        config.pluginmanager.register(Logger(log), "cudbg-core-log")


class Logger:
    def __init__(self, log: StepLog) -> None:
        self.log = log
        log.begin("the collection of tests")

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        # xdist's controller runs no tests.
        if session.config.pluginmanager.has_plugin("dsession"):
            self.log.path.unlink()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Iterator[None]:
        self.log.begin(item.nodeid)
        yield

    def pytest_sessionfinish(self) -> None:
        self.log.begin("the end of the test run")
