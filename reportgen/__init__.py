"""Graded model comparison and audit reports from prediction files."""

import os
from collections.abc import Mapping
from typing import Any

from reportgen.errors import InputError, MailError, ReportgenError, SetupError, UsageError
from reportgen.report import Report
from reportgen.stored import load_report as load
from reportgen.version import VERSION

__version__ = VERSION
__all__ = [
    "InputError",
    "MailError",
    "Report",
    "ReportgenError",
    "SetupError",
    "UsageError",
    "evaluate",
    "load",
]


def evaluate(data: object = None, /, **settings: Any) -> Report:
    """Evaluate a pandas or Spark DataFrame, or paths. The keywords are the command's options.

    Files are written only with `out`, `format` or `history`, and mail is sent only with `email`.
    """
    from msgspec.structs import replace

    from reportgen import config, paths, pipeline
    from reportgen.read.spark import is_spark_frame

    if is_spark_frame(data):
        if settings.get("engine") == "local":
            raise UsageError(
                'a Spark DataFrame is counted on Spark. Drop engine="local", or pass its toArrow().'
            )
        settings["engine"] = settings.get("engine") or "spark"

    are_paths = isinstance(data, str | os.PathLike | list | tuple) or (
        isinstance(data, Mapping) and all(isinstance(path, str | os.PathLike) for path in data.values())
    )
    given = paths.located(config.from_keywords({**settings, "files": data} if are_paths else settings))
    chosen = config.settings_of(given)
    if not given.keys() & {"out", "format"}:
        chosen = replace(chosen, format=())
    outcome = pipeline.run(chosen, None if are_paths else data)
    if outcome.undelivered:
        raise outcome.undelivered
    return outcome.report
