import numpy as np
from playwright.sync_api import expect

from tests.support.pages import button, downloaded, section, traces


def test_an_adaptive_session_shows_its_evaluations_and_the_wrong_cases(page, server, client):
    rng = np.random.default_rng(0)
    x = np.linspace(-1, 1, 300)
    y = np.sin(3 * x) + rng.normal(0, 0.02, 300)
    y[[40, 170]] += 9
    residuals = rng.normal(0, 0.5, (50, 3)) @ [x**0, x, x**2] - y
    made = []

    def measure(members, cases):
        made.append(len(members) * len(cases))
        return residuals[np.ix_(members, cases)]

    session = client.sessions.create(
        n_cases=300, population_size=50, method="adaptive", transform="squared", size=100, seed=7
    )
    page.goto(f"{server.url}/ui/sessions/{session.id}")
    expect(section(page, "Evaluations")).to_contain_text("No generation has been told yet.")
    expect(section(page, "Taken for wrong")).to_contain_text("No case has been examined yet.")
    for generation in range(12):
        session.tell(generation, measure(range(50), session.cases(generation)), measure)
    expect(page.locator(".verdict")).to_contain_text(f"{sum(made):,} evaluations")
    expect(section(page, "Evaluations")).to_contain_text("would have taken 180,000")
    expect(section(page, "Taken for wrong").locator(".cases")).to_have_text("40, 170")
    _, text = downloaded(page, button(page, "Download the hard cases"))
    assert [int(case) for case in text.split()[1:]] == session.findings().hard
    assert traces(page, "The numbers of hard")["wrong"]["y"][-1] == 2

    session.rewind(0)
    expect(section(page, "Taken for wrong")).to_contain_text("No case has been examined yet.")
    expect(page.locator(".main-svg")).to_have_count(0)


def test_a_large_session_says_how_little_its_lists_cover(page, server, client):
    x = np.linspace(-1, 1, 20_000)
    y = x + 9 * (np.arange(20_000) % 10 == 0)
    slopes = np.random.default_rng(0).normal(1, 0.3, 200)

    def measure(members, cases):
        return np.outer(slopes[members], x[cases]) - y[cases]

    session = client.sessions.create(n_cases=20_000, transform="squared", size=150, seed=7)
    for generation in range(6):
        session.tell(generation, measure(range(200), session.cases(generation)), measure)
    found = session.findings()
    assert 0 < found.examined < 20_000
    page.goto(f"{server.url}/ui/sessions/{session.id}")
    expect(section(page, "Taken for wrong")).to_contain_text(
        f"{len(found.wrong)}, of the {found.examined:,} cases that it has examined. "
        f"Nothing is known of the other {20_000 - found.examined:,}."
    )
    n_picked = np.count_nonzero(session.case_counts().included)
    expect(section(page, "Most often picked")).to_contain_text(
        f"at least once: {n_picked}. These are the first 100."
    )
    expect(page.locator("main")).not_to_contain_text("population of")
