"""Structured logs on standard error: for the eye on a terminal, and otherwise lines of JSON.

Modules log through the standard library, with their fields in `extra`.
"""

import logging
import os
import sys

import structlog

from roids_service.errors import StartupError

_LEVELS = ("debug", "info", "warning", "error")


def configure_logs() -> None:
    """Raises StartupError."""
    level = (os.environ.get("ROIDS_LOG_LEVEL") or "info").lower()
    if level not in _LEVELS:
        raise StartupError(f"ROIDS_LOG_LEVEL is not a level. Use one of {', '.join(_LEVELS)}.")
    formatter = structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=[
            structlog.processors.TimeStamper("iso"),
            structlog.stdlib.add_log_level,
            structlog.stdlib.add_logger_name,
            structlog.stdlib.ExtraAdder(),
            structlog.processors.format_exc_info,
        ],
        processor=structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer(),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("roids_service").setLevel(level.upper())
