import csv
import io

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.pages import PHONE, assert_fits, button, downloaded, section, traces

X = np.linspace(-1, 1, 300)
WRONG = list(range(5, 300, 10))
Y = np.sin(3 * X) + np.random.default_rng(0).normal(0, 0.05, 300)
Y[WRONG] += np.linspace(6, 9, 30) * np.resize([1, -1], 30)


def residuals(spread):
    """Of 50 members, scattered so far around the true curve."""
    weights = np.random.default_rng(1).normal(0, spread, (50, 3))
    return np.sin(3 * X) + weights @ [X**0, X, X**2] - Y


def tell(session, generations, values_at):
    """Gives the evaluations made."""
    made = []
    for generation in generations:
        values = values_at(generation)

        def measure(members, cases, values=values):
            made.append(len(members) * len(cases))
            return values[np.ix_(members, cases)]

        session.tell(generation, measure(range(50), session.cases(generation)), measure)
    return sum(made)


def table_in(page, name):
    return list(csv.DictReader(io.StringIO(downloaded(page, button(page, name))[1])))


def test_excluding_outliers_is_no_progress_but_getting_closer_is(page, server, client):
    session = client.sessions.create(n_cases=300, transform="squared", size=100, seed=7)
    page.goto(f"{server.url}/ui/sessions/{session.id}")
    verdict, excluded = page.locator(".verdict"), section(page, "Excluded cases")
    expect(verdict).to_contain_text("No generation has been told yet.")
    expect(excluded).to_contain_text("No case has been examined yet.")
    made = tell(session, range(24), lambda _: residuals(0.5))
    expect(page.locator(".tiles")).to_contain_text(f"{made:,}evaluations")
    expect(page.locator(".tiles")).to_contain_text("would take 360,000")
    expect(verdict).to_contain_text("No clear change")
    expect(excluded.locator(".cases")).to_have_text(", ".join(map(str, WRONG)))

    made += tell(session, range(24, 44), lambda at: residuals(0.5 * 0.9 ** (at - 23)))
    expect(page.get_by_text("Told up to generation 43.")).to_be_visible()
    expect(verdict).to_contain_text("The run is improving")
    last = table_in(page, "The history as CSV")[-1]
    squares = residuals(0.5 * 0.9**20) ** 2
    assert float(last["estimate"]) == pytest.approx(squares.mean(), rel=0.1)
    assert float(last["trusted_estimate"]) == pytest.approx(
        np.delete(squares, WRONG, 1).mean(), 0.5
    )
    assert traces(page, "The estimated loss")["on all cases"]["x"][-1] == made
    assert set(traces(page, "The subset's size")["size"]["y"]) == {100}
    hard = [row for row in table_in(page, "The cases as CSV") if row["hard_rank"]]
    hard.sort(key=lambda row: int(row["hard_rank"]))
    assert [int(row["case"]) for row in hard] == session.findings().hard

    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    assert_fits(page)
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")
    expect(page.locator(".xtitle").first).to_have_css("fill", "rgb(228, 232, 236)")
    session.rewind(0)
    expect(excluded).to_contain_text("No case has been examined yet.")
    expect(page.locator(".chart:visible")).to_have_count(0)


def test_every_method_says_what_it_knows_and_what_it_does_not_check(page, server, client):
    def show(n_generations, values, **settings):
        session = client.sessions.create(n_cases=300, seed=7, **settings)
        tell(session, range(n_generations), lambda _: values)
        page.goto(f"{server.url}/ui/sessions/{session.id}")
        return session

    with pytest.warns(UserWarning, match="outlier_rate"):
        ids = show(23, residuals(0.1), method="ids", transform="squared", outlier_rate=0.1, size=60)
    expect(page.locator(".notice")).to_contain_text("most picked cases have extreme errors")
    expect(page.locator(".notice")).to_contain_text("takes no notice of outlier_rate")
    expect(section(page, "Excluded cases")).to_contain_text("The method ids excludes none.")
    hard = section(page, "Hard cases").locator(".cases").text_content()
    assert sorted(map(int, hard.split(", "))) == WRONG
    ids.downsample(23, count=5)  # Fetched ahead, and never used.
    cases = table_in(page, "The cases as CSV")
    assert sum(int(row["generations_included"]) for row in cases) == 23 * 60

    show(3, np.abs(residuals(0.5)) > 0.4)
    expect(section(page, "Excluded cases")).to_contain_text("not checked for being wrong")
    expect(page.locator(".verdict")).to_contain_text("too early")

    show(3, residuals(0.5), method="rds", transform="absolute", costs=[2.0] * 300)
    assert traces(page, "The estimated loss")["on all cases"]["x"] == [3000, 6000, 9000]


def test_the_papers_loop_is_judged_by_its_parents(page, server, client):
    session = client.sessions.create(
        n_cases=300, population_size=200, outlier_rate=0.1, transform="squared", index_base=1
    )
    parents = [residuals(spread)[:2] for spread in (1, 0.1)]
    for generation, errors in zip((0, 10), parents, strict=True):
        session.cases(generation, lambda _, errors=errors: errors)
    page.goto(f"{server.url}/ui/sessions/{session.id}")
    points = traces(page, "The estimated loss")["on all cases"]
    assert points["y"] == pytest.approx([np.mean(each**2) for each in parents])
    assert points["x"] == [600, 1200 + 10 * 200 * 30]
    expect(page.get_by_text("Errors last came at generation 10.")).to_contain_text("may be ahead")
    expect(section(page, "Excluded cases").locator(".cases")).to_have_text(
        ", ".join(str(case + 1) for case in WRONG)
    )
    counts, bars = session.case_counts(), traces(page, "How often")
    assert bars["included"]["x"] == list(range(1, 301))
    assert bars["included"]["y"] == [count / counts.generations for count in counts.included]
    expect(section(page, "Most often picked").locator("td:nth-child(2)")).to_have_text(
        [str(n) for n in sorted(counts.included, reverse=True)[:100] if n]
    )


def test_a_large_session_says_how_little_its_lists_cover(page, server, client):
    x = np.linspace(-1, 1, 20_000)
    y = x + 9 * (np.arange(20_000) % 10 == 0)
    values = np.outer(np.random.default_rng(0).normal(1, 0.3, 50), x) - y
    session = client.sessions.create(n_cases=20_000, transform="squared", size=150, seed=7)
    tell(session, range(6), lambda _: values)
    found = session.findings()
    assert 0 < found.examined < 20_000
    page.goto(f"{server.url}/ui/sessions/{session.id}")
    expect(section(page, "Excluded cases")).to_contain_text(
        f"{len(found.wrong)}, of the {found.examined:,} cases that it has examined. "
        f"Nothing is known of the other {20_000 - found.examined:,}."
    )
    n_picked = np.count_nonzero(session.case_counts().included)
    expect(section(page, "Most often picked")).to_contain_text(
        f"at least once: {n_picked}. These are the first 100."
    )
