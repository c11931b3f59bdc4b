"""Run benchmarks, and put each one's table between its markers in the docs.

A benchmark is a module here whose `run()` gives Markdown. One without markers only prints it.
"""

import argparse
import importlib
import os
import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
_BUSY_LOAD = 0.5


def main() -> None:
    page_of = {
        name: page
        for page in sorted(DOCS.rglob("*.md"))
        for name in re.findall(r"<!-- ([\w.]+) -->", page.read_text())
    }
    here = Path(__file__).parent
    modules = [
        ".".join(path.relative_to(here).with_suffix("").parts)
        for path in sorted(here.rglob("*.py"))
        if re.search(r"^def run\(", path.read_text(), re.MULTILINE)
    ]
    known = [*dict.fromkeys(page.stem for page in page_of.values()), *modules]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="+", help=f"pages or single tables: {', '.join(known)}")
    parser.add_argument("--print-only", action="store_true", help="leave the pages as they are")
    options = parser.parse_args()
    if unknown := set(options.names) - set(known):
        parser.error(f"there is no benchmark {', '.join(sorted(unknown))}")
    if os.getloadavg()[0] > _BUSY_LOAD:
        print("The machine has been busy in the last minute. Times count only if it is idle now.")
    for wanted in options.names:
        on_page = [name for name, page in page_of.items() if page.stem == wanted]
        for name in [wanted] if wanted in modules else on_page:
            markdown = importlib.import_module(f"benchmarks.{name}").run()
            print(f"\n{name}\n{markdown}", flush=True)
            if name in page_of and not options.print_only:
                _write(page_of[name], name, markdown)


def _write(page: Path, name: str, markdown: str) -> None:
    before, rest = page.read_text().split(f"<!-- {name} -->")
    _, after = rest.split(f"<!-- /{name} -->")
    page.write_text(f"{before}<!-- {name} -->\n{markdown}\n<!-- /{name} -->{after}")


if __name__ == "__main__":
    main()
