"""Rewrite the snapshot of the OpenAPI document, and the TypeScript types that come from it.

Usage: python -m tests.contract.snapshot [--allow-breaking]
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.contract.compatibility import breaking_changes
from tests.contract.typescript import TYPES, types_of
from tests.support.server import PATIENCE_SECONDS, Server

SNAPSHOT = Path(__file__).with_name("openapi.json")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.contract.snapshot")
    parser.add_argument(
        "--allow-breaking",
        action="store_true",
        help="for an unreleased part, or with an upgrade step",
    )
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Server(Path(folder)) as server:
        reply = httpx.get(f"{server.url}/openapi.json", timeout=PATIENCE_SECONDS)
    document = reply.raise_for_status().json()
    if not options.allow_breaking and (
        changes := breaking_changes(json.loads(SNAPSHOT.read_text()), document)
    ):
        sys.exit("\n".join(["Nothing was written, since this would break clients:", *changes]))
    types = types_of(document)
    SNAPSHOT.write_text(json.dumps(document, indent=1, ensure_ascii=False) + "\n")
    TYPES.write_text(types)
    print(f"Wrote {SNAPSHOT} and {TYPES}")


if __name__ == "__main__":
    main()
