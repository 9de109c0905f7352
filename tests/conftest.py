import os

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _never_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _never_skipped_in_ci((yield))


def _never_skipped_in_ci(report):
    """A user's machine may lack Chromium, Java or a Chinese font, but CI must run every test."""
    if report.skipped and os.environ.get("REPORTGEN_TEST_EVERYTHING"):
        report.outcome, report.longrepr = "failed", f"This test may not be skipped here: {report.longrepr}"
    return report
