"""What a program gets that does not select by `fitness`, leaves a setting out, or uses `roids`."""

from benchmarks.arena.conditions import CONDITIONS
from benchmarks.arena.contest import Entry
from benchmarks.arena.results import log_ratios, with_interval
from benchmarks.measure import table

_PLAIN = Entry({"method": "adaptive"}, takes_plain_mean=True)
_UNSET = Entry({"method": "adaptive"}, left_out=("selection", "direction"))
_ROIDS = Entry({"method": "roids"}, takes_plain_mean=True)


def run() -> str:
    rows = []
    for number, (kind, name, host, _, problems, _) in enumerate(CONDITIONS):
        settings = host(next(iter(problems)), 0).settings
        is_lexicase = settings.get("selection") == "lexicase"
        entries = [
            None if is_lexicase else _PLAIN,
            _UNSET if is_lexicase or "direction" in settings else None,
            _ROIDS,
        ]
        cells = [each and with_interval(log_ratios(each, number)[..., 1]) for each in entries]
        rows.append([kind, name, *(each or "" for each in cells)])
    header = ["host", "told", "the plain mean", "no `selection` or `direction`"]
    return table([*header, "`roids`, the plain mean"], rows)
