"""The releases' folders, and the records in them of what each release did with its own files."""

import json
import math
from pathlib import Path

FOLDER = Path(__file__).parent
# A folder is named after its release's commit.
RELEASES = sorted({path.parent for path in FOLDER.glob("*/*.sqlite")})


def kept_files(pattern):
    return [path for release in RELEASES for path in sorted(release.glob(pattern))]


def label(path):
    return str(path.relative_to(FOLDER))


def record_of(path):
    return path.parent / "records" / f"{path.name}.json"


def assert_as_recorded(path, observed):
    recorded = json.loads(record_of(path).read_text())
    found = list(_differences(recorded, json.loads(json.dumps(observed)), label(path)))
    assert not found, "\n".join(found[:20])


def _differences(then, now, where):
    """New fields are allowed, and so are the last digits, in which C libraries differ."""
    match then, now:
        case dict(), dict():
            for key in then:
                if key in now:
                    yield from _differences(then[key], now[key], f"{where} > {key}")
                else:
                    yield f"{where} > {key} is gone"
        case list(), list() if len(then) == len(now):
            for index, pair in enumerate(zip(then, now, strict=True)):
                yield from _differences(*pair, f"{where}[{index}]")
        case float(), float() if math.isclose(then, now, rel_tol=1e-9, abs_tol=1e-12):
            pass
        case _ if then != now:
            yield f"{where} was {then!r:.300}, and is {now!r:.300}"
