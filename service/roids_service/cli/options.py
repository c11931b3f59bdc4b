"""Types of command-line options."""

import argparse
from collections.abc import Callable
from urllib.parse import urlsplit

LOCAL_SERVER = "http://127.0.0.1:8000"


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return parse


def seed(text: str) -> int | str:
    """7 and "7" are the same seed, so this only decides how it is echoed."""
    is_number = text.isdecimal() and len(text) < 16 and str(int(text)) == text
    return int(text) if is_number else text


def folds(text: str) -> int | str:
    return text if text == "auto" else whole_number(0, 20)(text)


def add_file_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of text, such as windows-1252 (utf-8)")
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook, or its position from 1")


def server_url(text: str) -> str:
    try:
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return text
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"give a URL such as {LOCAL_SERVER}")
