"""Run benchmarks, and put each one's table between its markers in docs/performance.md.

A benchmark is a module here whose `run()` gives Markdown. The page lists them, by its markers.
"""

import argparse
import importlib
import os
import re
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
_BUSY_LOAD = 0.5


def main() -> None:
    known = re.findall(r"<!-- (\w+) -->", PAGE.read_text())
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)} (all)")
    parser.add_argument("--print-only", action="store_true", help="leave the page as it is")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    if os.getloadavg()[0] > _BUSY_LOAD:
        print("The machine has been busy in the last minute. Figures count only if it is idle now.")
    for name in options.names or known:
        markdown = importlib.import_module(f"benchmarks.{name}").run()
        print(f"\n{name}\n{markdown}", flush=True)
        if not options.print_only:
            before, rest = PAGE.read_text().split(f"<!-- {name} -->")
            _, after = rest.split(f"<!-- /{name} -->")
            PAGE.write_text(f"{before}<!-- {name} -->\n{markdown}\n<!-- /{name} -->{after}")


if __name__ == "__main__":
    main()
