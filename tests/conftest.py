"""Settings for the whole run: how sanitizers report, what a skip means, and the last line."""

import os

import pytest
from support import SHARED

# A status that no command uses, so that a sanitizer's report never passes for a clean refusal.
os.environ["ASAN_OPTIONS"] = "exitcode=99:allocator_may_return_null=1:handle_sigbus=0"
os.environ["UBSAN_OPTIONS"] = "exitcode=99:halt_on_error=1:print_stacktrace=1"
os.environ.pop("DEBUGINFOD_URLS", None)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as failed")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and item.config.getoption("--no-skips"):
        reason = str(report.longrepr[-1])
        # The public recordings are not ours to install.
        if SHARED.exists() or "../shared" not in reason:
            report.outcome, report.longrepr = "failed", reason


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors = (
            len(reporter.stats.get(outcome, ())) for outcome in ("passed", "failed", "error")
        )
        print(f"{passed} passed, {failed + errors} failed")
