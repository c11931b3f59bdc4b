import numpy as np
from playwright.sync_api import expect

from tests.support.pages import button, downloaded, section, traces


def test_an_adaptive_session_shows_its_savings_and_the_wrong_cases(page, server, client):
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
    expect(section(page, "What it saves")).to_contain_text("No generation has been told yet.")
    for generation in range(12):
        session.tell(generation, measure(range(50), session.cases(generation)), measure)
    expect(page.locator(".verdict")).to_contain_text(f"{sum(made):,} in place of 180,000")
    expect(section(page, "Taken for wrong").locator(".cases")).to_have_text("40, 170")
    _, text = downloaded(page, button(page, "Download the hard cases"))
    assert [int(case) for case in text.split()[1:]] == session.findings().hard
    assert traces(page, "The numbers of hard")["wrong"]["y"][-1] == 2
