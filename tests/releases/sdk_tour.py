"""Programs for a released SDK: `python sdk_tour.py TOUR URL`, with that SDK on PYTHONPATH.

They run in an empty folder. `TOURS` says which of them each release's SDK has the means for.
"""

import asyncio
import sys
from pathlib import Path

import httpx
import numpy as np

import roids_client
from roids_client import (
    AsyncClient,
    Client,
    ErrorsRequiredError,
    InvalidRequestError,
    NotFoundError,
)

ERRORS = np.arange(180.0).reshape(3, 60) ** 2 % 101
X = np.arange(1.0, 81.0).reshape(40, 2) ** 2 % 13
Y = 2 * X[:, 0] + X[:, 1]
BRIEF = {"population_size": 10, "generations": 2}
PATIENCE_SECONDS = 240


def sessions(client, url):
    session = client.sessions.create(n_cases=60, population_size=300, seed=7)
    refusal = _raised(ErrorsRequiredError, session.downsample, 0)
    assert refusal.next_refresh == session.next_refresh
    served = [session.cases(generation, lambda parents: ERRORS) for generation in range(12)]
    assert served == [each.cases for each in client.downsample(ERRORS, seed=7, count=12).subsets]
    assert session.rewind(5).case_counts().generations == 5
    assert session.id in [each.id for each in client.sessions.list()]
    assert asyncio.run(_awaited_cases(url, session.id, 3)) == served[3]
    session.delete()
    _raised(NotFoundError, client.sessions.get, session.id)
    _raised(InvalidRequestError, client.downsample, ERRORS, rate=2)


def runs(client, url):
    assert client.health().status == "ok"
    assert "friedman1" in [problem.name for problem in client.problems()]
    run = client.runs.create(X=X, y=Y, seed=7, gp={"generations": 20})
    assert list(run.events()) == run.history() != []
    assert run.status == "succeeded"
    np.testing.assert_allclose(run.predict([[3, 4]]), [10], rtol=1e-3)
    assert [each.formula for each in run.front() if each.is_chosen] == [run.result.formula]
    assert run.case_counts().generations == run.generation
    assert all(run.export(each) for each in ("text", "latex", "python", "sympy", "c", "json"))
    run.delete()

    endless = client.runs.create(problem="friedman1", preset="paper", gp={"generations": 10**6})
    assert endless.pause().status == "paused"
    assert endless.id in [each.id for each in client.runs.list(status="paused")]
    assert endless.resume().cancel().status == "cancelled"
    endless.delete()


def datasets_and_studies(client, url):
    np.savetxt("table.csv", np.c_[X, Y], delimiter=",", header="a,b,y", comments="")
    dataset = client.datasets.create("table.csv")
    assert (dataset.features, dataset.target, dataset.n_rows) == (["a", "b"], "y", 40)
    assert client.datasets.get(dataset.id) in client.datasets.list()
    methods = ["rds", {"name": "wary", "sampling": {"outlier_rate": 0.1}}]
    study = client.studies.create(
        problems=[{"dataset_id": dataset.id}], methods=methods, repetitions=2, gp=BRIEF
    )
    assert study.wait(PATIENCE_SECONDS).runs["succeeded"] == 4
    assert [median.method for median in study.tables.medians] == ["rds", "wary"]
    assert study.id in [each.id for each in client.studies.list()]
    assert len(study.export("runs_csv").splitlines()) == 1 + 4
    study.delete()
    client.datasets.delete(dataset.id)


def adaptive_loop(client, url):
    x = np.linspace(0, 3, 60)
    wrong = [7, 31]
    y = 2 * x + 50 * np.isin(np.arange(60), wrong)
    session = client.sessions.create(
        n_cases=60, population_size=40, method="adaptive", transform="squared", seed=7
    )

    def play(generation):
        def measure(members, cases):
            slopes = 2 + (members - 19.5) / (20 + generation)
            return slopes[:, None] * x[cases] - y[cases]

        cases = session.cases(generation)
        session.tell(generation, measure(np.arange(40), cases), measure)
        return cases

    served = [play(generation) for generation in range(30)]
    findings = session.findings()
    assert findings.wrong == wrong
    assert findings.evaluations - findings.measured == 40 * sum(map(len, served))
    assert not set(wrong) & set(served[-1])
    session.rewind(25)
    assert [play(generation) for generation in range(25, 30)] == served[25:]
    assert session.grow(70).n_cases == 70
    session.delete()


def late_parts_and_races(client, url):
    session = client.sessions.create(n_cases=60, seed=7)
    served = [session.cases(generation, size=5) for generation in range(3)]
    for generation, members in [(2, [0, 1]), (0, [0]), (0, [1, 2]), (2, [0, 1])]:
        session.tell(generation, ERRORS[np.ix_(members, served[generation])])
    assert session.findings().evaluations == 5 * 5
    session.delete()
    race = client.best(lambda members, cases: ERRORS[np.ix_(members, cases)], 3, 60, seed=7)
    assert (race.best, race.settled) == (ERRORS.mean(axis=1).argmin(), True)


def mixed_tables(client, url):
    sites = ["north", "south"] * 20
    rows = [f"{a},{site},{3 * a + 10 * (site == 'south')}" for a, site in enumerate(sites)]
    Path("table.csv").write_text("\n".join(["a,site,y", *rows]))
    assert len(client.datasets.preview("table.csv", mixed=True).columns) == 3
    dataset = client.datasets.create("table.csv", mixed=True)
    assert dataset.features == ["a", "site"]
    run = client.runs.create(dataset_id=dataset.id, seed=7, folds=2, gp={"generations": 10})
    run.wait(PATIENCE_SECONDS)
    np.testing.assert_allclose(run.predict([[5, "south"]]), [25], rtol=1e-3)
    assert len(run.predict_file("table.csv").y) == 40
    assert "cross-validation" in [each.part for each in run.assessment().errors]
    assert run.suspects()
    assert run.export("spreadsheet").startswith("=")
    assert run.rename("sites").name == "sites"
    longer = run.extend(0.01).wait(PATIENCE_SECONDS)
    assert longer.generation > run.generation
    for each in (longer, run):
        each.delete()
    client.datasets.delete(dataset.id)


def all_that_is_offered(client, url):
    """A newer client may have stored any of it, and one reply that fails spoils a whole list."""
    schemas = httpx.get(f"{url}/openapi.json").json()["components"]["schemas"]

    square = ERRORS[:, :3]  # It suits either layout.
    for settings in _choices(schemas, "SessionRequest"):
        session = client.sessions.create(n_cases=3, population_size=300, **settings)
        assert session.cases(0, lambda parents: square), settings
        assert client.sessions.get(session.id).case_counts().generations, settings
    client.sessions.list()

    searches = [*_choices(schemas, "RunRequest")]
    for sampling in _choices(schemas, "SamplingOverrides"):
        searches.append({"preset": "paper", "sampling": sampling})
    for gp in _choices(schemas, "GPOverrides"):
        searches.append(
            {"preset": "robust" if gp == {"primitives": ["power"]} else "paper", "gp": gp}
        )
    assert {"preset": "paper", "gp": {"primitives": ["tanh"]}} in searches
    for search in searches:
        run = client.runs.create(X=X, y=Y, seed=7, **search | {"gp": BRIEF | search.get("gp", {})})
        assert len(list(run.events())) == len(run.history()), search
        assert client.runs.get(run.id).front(), search
    client.runs.list()

    methods = _members(schemas, schemas["StudyRequest"]["properties"]["methods"])
    study = client.studies.create(problems=["friedman1"], methods=methods, repetitions=1, gp=BRIEF)
    assert len(study.wait(PATIENCE_SECONDS).tables.medians) == len(methods)
    client.studies.list()

    # The only enumeration in a reply that the SDK checks. It also waits for the statuses it knows.
    for reply in ("RunInfo", "StudyInfo"):
        statuses = set(_members(schemas, schemas[reply]["properties"]["status"]))
        assert statuses == {"queued", "running", "paused", "succeeded", "failed", "cancelled"}


def _choices(schemas, request):
    """One setting for each member of each enumeration among the request's own fields."""
    for name, field in schemas[request]["properties"].items():
        is_list = any(form.get("type") == "array" for form in field.get("anyOf", [field]))
        for member in _members(schemas, field):
            yield {name: [member] if is_list else member}


def _members(schemas, field):
    if "$ref" in field:
        return _members(schemas, schemas[field["$ref"].rpartition("/")[2]])
    parts = [field["items"]] if "items" in field else field.get("anyOf", [])
    own = [field["const"]] if "const" in field else field.get("enum", [])
    return own + [member for part in parts for member in _members(schemas, part)]


async def _awaited_cases(url, id, generation):
    async with AsyncClient(url) as client:
        return await (await client.sessions.get(id)).cases(generation)


def _raised(kind, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except kind as error:
        return error
    raise AssertionError(f"{kind.__name__} was not raised")


_ALL = [sessions, adaptive_loop, mixed_tables]
TOURS = {
    "1c98d22": [sessions, runs, datasets_and_studies, all_that_is_offered],
    "b898bc2": [*_ALL, runs, datasets_and_studies],
    "31ad188": [*_ALL, late_parts_and_races, all_that_is_offered],
}

if __name__ == "__main__":
    tour, url = sys.argv[1:]
    with Client(url) as connected:
        globals()[tour](connected, url)
    print(Path(roids_client.__file__).parents[1])
