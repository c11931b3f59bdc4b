"""The releases' folders, and the records in them of what each release did with its own files."""

import io
import json
import math
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np

from tests.releases.usage import MIXED_ROWS, numbers
from tests.support.missing import give_up

FOLDER = Path(__file__).parent
# A folder is named after its release's commit.
RELEASES = sorted({path.parent for path in FOLDER.glob("*/*.sqlite")})


def kept_files(pattern):
    return [path for release in RELEASES for path in sorted(release.glob(pattern))]


def extract(commit: str, part: str, folder: Path) -> Path:
    """A part of that release's source, from the history."""
    if shutil.which("git") is None:
        give_up("git is not installed, and released code comes from the history")
    command = ["git", "archive", "--format=zip", commit, part]
    archived = subprocess.run(command, cwd=FOLDER.parents[1], capture_output=True)
    if archived.returncode:
        give_up(f"this is not a git checkout with commit {commit}: {archived.stderr.decode()}")
    zipfile.ZipFile(io.BytesIO(archived.stdout)).extractall(folder)
    return folder / part


def label(path):
    return str(path.relative_to(FOLDER))


def record_of(path):
    return path.parent / "records" / f"{path.name}.json"


def assert_as_recorded(path, observed):
    recorded = json.loads(record_of(path).read_text())
    for then, now in zip(
        *(_all("resumed runs", each) for each in (recorded, observed)), strict=True
    ):
        _allow_improvement(then, now)
    for then, now in zip(_sessions(recorded), _sessions(observed), strict=True):
        _allow_other_subsets(then, now)
    for study in _all("resumed studies", recorded):
        if "adaptive" in study["methods"]:  # Its runs go on with today's subsets.
            study["tables"] = {}
    found = list(_differences(recorded, json.loads(json.dumps(observed)), label(path)))
    assert not found, "\n".join(found[:20])


def _all(name, seen):
    """A database with named users has a record for each."""
    parts = [seen, *(each for each in seen.values() if isinstance(each, dict))]
    return [each for part in parts for each in part.get(name, ())]


def _sessions(seen):
    return [seen] if "past" in seen else _all("sessions", seen)


def _allow_other_subsets(then, now):
    """What was served or offered stays. Only the paper's methods promise their later subsets."""
    settings = then["settings"]
    if settings["method"] == "roids" and settings["outlier_rate"] == "auto":
        assert now["future after a rewind"] == now["future"][-2:]
        assert [*map(len, now["future"])] == [*map(len, then["future"])]
        del then["future"], then["future after a rewind"], then["final counts"]["included"]
    if settings["method"] != "adaptive":
        return
    latest = then["future"][0]
    was_told = (
        then["findings"]["history"][-1][0]
        >= len(then["past"]) + (then["findings"]["history"][0][0])
    )
    n_promised = 2 if was_told and "measured" not in latest else 1
    for old, new in zip(then["future"][:n_promised], now["future"], strict=False):
        assert new["cases"] == old["cases"]
    assert now["final findings"]["evaluations"][0] > then["findings"]["evaluations"][0]
    assert len(now["after a rewind"]) == len(then["after a rewind"])
    for at, past in enumerate(then["past"]):
        if past == "history_expired":  # Such a subset is now served all the same.
            then["past"][at] = {}
    del then["future"], then["final findings"], then["after a rewind"]
    del then["final counts"]["included"], then["final counts"]["excluded"]


def _allow_improvement(then, now):
    """Suspects are judged by today's rule, and `robust` and `adaptive` go on as they are today."""
    result = then["info"]["result"]
    del result["outliers"], result["n_outliers"]
    settings = then["info"]["settings"]
    if settings["preset"] == "robust" or settings["sampling"]["method"] == "adaptive":
        assert now["info"]["result"]["validation_mae"] <= 1.1 * result["validation_mae"]
        assert len(now["history"]) == len(then["history"])
        del then["info"]["result"], then["history"], then["front"], then["predictions"]
        del then["counts"]["excluded"], then["counts"]["included"]


def _meaning(exports):
    """What the Python export computes and the JSON model holds. How they spell it may change."""
    exec(exports["python"], names := {})
    stored = json.loads(exports["json"])
    del stored["format"]
    predictions = names["predict"](numbers(4, len(names["FEATURES"]))).tolist()
    return exports | {"python": predictions, "json": stored}


def _values(formula):
    """How a formula looks up a label may change, but not what it computes."""
    columns = {f"x{at}": np.array(cells) for at, cells in enumerate(zip(*MIXED_ROWS, strict=True))}
    return eval(formula, vars(np) | columns)


def _differences(then, now, where):
    """New fields are allowed, and so are the last digits, in which C libraries differ."""
    match then, now:
        case {"python": str(), "json": str()}, {"python": str(), "json": str()}:
            yield from _differences(_meaning(then), _meaning(now), where)
        case dict(), dict():
            for key in then:
                if key in now:
                    yield from _differences(then[key], now[key], f"{where} > {key}")
                else:
                    yield f"{where} > {key} is gone"
        case list(), list() if len(then) == len(now):
            for index, pair in enumerate(zip(then, now, strict=True)):
                yield from _differences(*pair, f"{where}[{index}]")
        case str(), str() if ("select([" in then or "known=" in then) and then != now:
            # A new run for yes and no ends with today's regression, and so with other terms.
            gap = 0.2 if "new runs" in where and then.startswith("1/(1 + exp(") else 1e-12
            if not np.allclose(_values(then), _values(now), rtol=1e-9, atol=gap):
                yield f"{where} was {then!r:.300}, and is {now!r:.300}"
        case float(), float() if math.isclose(then, now, rel_tol=1e-9, abs_tol=1e-12):
            pass
        case _ if then != now:
            yield f"{where} was {then!r:.300}, and is {now!r:.300}"
