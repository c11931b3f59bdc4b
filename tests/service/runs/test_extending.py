import pytest

from roids_client import ConflictError
from tests.support.server import PATIENCE_SECONDS

X = [[float(value)] for value in range(1, 21)]
SQUARES = {"X": X, "y": [row[0] ** 2 for row in X], "seed": 1}


def test_a_new_run_goes_on_from_an_ended_one_and_outlives_it(client):
    first = client.runs.create(**SQUARES, name="squares").wait(PATIENCE_SECONDS)
    second = first.extend(0.2).wait(PATIENCE_SECONDS)
    assert first.reload().generation < second.generation
    assert second.result.seconds >= first.result.seconds + 0.2
    first.delete()
    assert [each.generation for each in second.history()] == list(range(second.generation))
    assert (second.name, second.predict([[30.0]]).tolist()) == ("squares", [900])
    assert second.front()[-1].train_mse == 0


def test_only_an_ended_run_that_kept_its_search_is_extended(client):
    run = client.runs.create(**SQUARES, preset="paper", gp={"generations": 10**6}).pause()
    with pytest.raises(ConflictError, match="run_not_ended"):
        run.extend(1)
    run.delete()
    ended = client.runs.create(**SQUARES, preset="paper", gp={"generations": 2})
    with pytest.raises(ConflictError, match="min_seconds"):
        ended.wait(PATIENCE_SECONDS).extend(1)
