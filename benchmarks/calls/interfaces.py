"""Every call through every interface, and beside earlier releases, in turns."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.measure import figure, ratios, table
from tests.contract import typescript
from tests.releases.kept import extract
from tests.support.server import Server

_HERE, _ROUNDS = Path(__file__).parent, 3
_LAST, _FASTEST = "31ad188", "b898bc2"  # The second had the fastest `downsample`.
_SHOWN = ("library", "Python SDK", "TypeScript", "plain JSON")
_RATIOS = {
    f"a large JSON `tell` ÷ that of {_LAST}": ("plain JSON", "old JSON", "tell, large"),
    "a large `client.best` ÷ `roids.best`": ("Python SDK", "library", "best, large"),
    f"the same in {_LAST}": ("old SDK", "old library", "best, large"),
    f"a small `downsample` ÷ that of {_FASTEST}": ("library", "fastest", "downsample, small"),
    f"a large `downsample` ÷ that of {_FASTEST}": ("library", "fastest", "downsample, large"),
}


def run() -> str:
    typescript.build()
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with TemporaryDirectory() as name:
        last, fastest = (_environment(each, Path(name, each)) for each in (_LAST, _FASTEST))
        with Server(Path(name, "new")) as new, Server(Path(name, "old"), environment=last) as old:
            timed = [sys.executable, str(_HERE / "timed.py")]
            commands = {
                "library": ([*timed, "library"], {}),
                "fastest": ([*timed, "downsample"], fastest),
                "old library": ([*timed, "library"], last),
                "Python SDK": ([*timed, "sdk", new.url], {}),
                "old SDK": ([*timed, "sdk", old.url], last),
                "TypeScript": (["node", str(_HERE / "timed.mjs"), new.url], {}),
                "plain JSON": ([*timed, "json", new.url], {}),
                "old JSON": ([*timed, "json", old.url], last),
            }
            for interface, (command, paths) in [*commands.items()] * _ROUNDS:
                printed = subprocess.check_output(command, env=os.environ | paths)
                for call, taken in json.loads(printed).items():
                    seconds[interface][call].append(taken)

    def cell(interface: str, call: str) -> str:
        sizes = (seconds[interface][f"{call}, {size}"] for size in ("small", "large"))
        return " / ".join(figure(1000 * median(each)) for each in sizes if each)

    calls = [each.removesuffix(", small") for each in seconds["library"] if each.endswith("small")]
    columns = (*_SHOWN, "old library", "old SDK")
    rows = [[call, *(cell(each, call) for each in columns)] for call in calls]
    shown = [
        [name, ratios(seconds[a][call], seconds[b][call])] for name, (a, b, call) in _RATIOS.items()
    ]
    for name, own in (
        ("a large race on 100 times the cases ÷ on its own", "library"),
        (f"the same in {_LAST}", "old library"),
    ):
        many, few = seconds[own]["best, 100 times the cases, large"], seconds[own]["best, large"]
        shown.append([name, ratios(many, few)])
    header = ["ms, small / large", *_SHOWN, f"library, {_LAST}", f"Python SDK, {_LAST}"]
    return f"{table(header, rows)}\n\n{table(['', 'ratio'], shown)}"


def _environment(commit: str, folder: Path) -> dict[str, str]:
    parts = ("gp", "service", "clients/python", "migrations")
    return {"PYTHONPATH": os.pathsep.join(str(extract(commit, part, folder)) for part in parts)}
