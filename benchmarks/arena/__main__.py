"""Try a sampler of your own beside `adaptive`, on the development problems of every host."""

import argparse
import pkgutil

from benchmarks.arena.conditions import CONDITIONS
from benchmarks.arena.contest import Entry
from benchmarks.arena.hosts_table import ADAPTIVE
from benchmarks.arena.results import log_ratios, with_interval


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.arena", description=__doc__)
    parser.add_argument("sampler", help="such as examples.own_sampler:Disagreement")
    parser.add_argument("--host", default="", help="only those whose name has this")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    found = pkgutil.resolve_name(options.sampler)
    own = Entry({"method": found() if isinstance(found, type) else found})
    print("The final loss over that of `rds` at 10%: yours, then that of `adaptive`.")
    for number, each in enumerate(CONDITIONS):
        if options.host in each.kind:
            logs = (
                log_ratios(entry, number, "development", options.seeds)[..., 1]
                for entry in (own, ADAPTIVE)
            )
            print(f"{each.kind}, {each.name}:", *map(with_interval, logs), flush=True)


if __name__ == "__main__":
    main()
