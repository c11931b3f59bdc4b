from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import roids
from roids_client import ConflictError, ErrorsRequiredError, InvalidRequestError, NotFoundError
from tests.support.bodies import assert_refused, some_errors

N_CASES = 60


@pytest.fixture
def new_session(client):
    return lambda **options: client.sessions.create(
        n_cases=N_CASES, population_size=300, seed=7, **options
    )


def generations(reply):
    return [subset.generation for subset in reply.subsets]


def conflict_code(call, *arguments):
    with pytest.raises(ConflictError) as caught:
        call(*arguments)
    return caught.value.code


def assert_counts(session, served):
    """`served` maps each generation to the seed of the errors that it came from."""
    included, excluded = np.zeros((2, N_CASES), int)
    for generation, seed in served.items():
        reply = roids.downsample(some_errors(seed), seed=7, generation=generation)
        included[reply.subsets[0].cases] += 1
        excluded[reply.excluded] += 1
    assert session.case_counts().model_dump() == {
        "costs": None,
        "generations": len(served),
        "included": included.tolist(),
        "excluded": excluded.tolist(),
    }


def test_errors_are_due_at_the_first_generation_and_then_at_multiples(new_session):
    session = new_session(first_generation=1)
    due, announced = [], []
    for generation in range(1, 25):
        try:
            session.downsample(generation)
        except ErrorsRequiredError as error:
            due.append(error.next_refresh)
            announced.append(session.next_refresh)
            session.downsample(generation, some_errors(generation))
    assert due == announced
    assert [(each.generation, len(set(each.parents))) for each in due] == [(1, 8), (10, 8), (20, 8)]
    with pytest.raises(InvalidRequestError, match="first_generation"):
        session.downsample(0, some_errors())


def test_count_stops_short_of_the_next_refresh(new_session):
    session = new_session()
    assert generations(session.downsample(0, some_errors(), count=10**9)) == list(range(10))
    assert generations(session.downsample(17, some_errors(1), count=10)) == [17, 18, 19]


def test_early_errors_take_over_from_their_generation_on(new_session):
    session = new_session()
    session.downsample(0, some_errors(0))
    reply = session.downsample(5, some_errors(1, individuals=7))
    assert reply.next_refresh.generation == 10
    assert reply.excluded == roids.downsample(some_errors(1, individuals=7), seed=7).excluded
    earlier = session.downsample(2, count=10)
    assert generations(earlier) == [2, 3, 4]
    assert earlier.excluded == roids.downsample(some_errors(0), seed=7).excluded


def test_a_repeated_call_gives_the_same_reply_and_counts_once(new_session):
    session = new_session()
    first = session.downsample(0, some_errors(0), count=10)
    session.downsample(10, some_errors(1), count=2)
    assert session.downsample(0, some_errors(0), count=10) == first
    assert session.downsample(0, count=10) == first
    assert session.reload().next_refresh.generation == 20
    assert_counts(session, dict.fromkeys(range(10), 0) | {10: 1, 11: 1})


def test_a_failure_written_in_another_way_is_still_a_repeat(new_session):
    session = new_session()
    errors = some_errors().tolist()
    errors[0][0] = None
    first = session.downsample(0, errors)
    errors[0][0] = float("inf")
    assert session.downsample(0, errors) == first


def test_generations_may_be_skipped_and_asked_for_out_of_order(new_session):
    session = new_session()
    session.downsample(0, some_errors(0))
    session.downsample(25, some_errors(1))
    session.downsample(7)
    session.downsample(15)
    assert conflict_code(session.downsample, 15, some_errors(0)) == "generation_conflict"
    assert session.reload().latest_generation == 25
    assert_counts(session, {0: 0, 7: 0, 15: 0, 25: 1})


def test_new_errors_for_a_served_generation_need_a_rewind(new_session):
    session = new_session()
    session.downsample(0, some_errors(0), count=10)
    session.downsample(10, some_errors(1), count=10)
    with pytest.raises(ConflictError, match="rewind"):
        session.downsample(10, some_errors(2))
    assert session.rewind(10).next_refresh.generation == 10
    assert session.latest_generation == 9
    session.downsample(10, some_errors(2))
    expected = roids.downsample(some_errors(2), seed=7, generation=11)
    assert session.downsample(11).subsets[0].cases == expected.subsets[0].cases
    assert_counts(session, dict.fromkeys(range(10), 0) | {10: 2, 11: 2})


def test_a_rewind_to_the_start_leaves_a_fresh_session(new_session):
    session = new_session()
    fresh = session.model_dump()
    session.downsample(0, some_errors(), count=5)
    assert session.rewind(0).model_dump() == fresh
    assert_counts(session, {})


def test_keep_refreshes_expires_matrices_but_not_counts(new_session):
    session = new_session(keep_refreshes=2)
    for refresh in range(4):
        session.downsample(10 * refresh, some_errors(refresh), count=10)
    assert conflict_code(session.downsample, 19) == "history_expired"
    assert generations(session.downsample(20)) == [20]
    assert_counts(session, {generation: generation // 10 for generation in range(40)})
    session.rewind(15)
    assert conflict_code(session.downsample, 15) == "history_expired"
    session.downsample(15, some_errors(9))
    assert_counts(session, {generation: generation // 10 for generation in range(15)} | {15: 9})


def test_a_random_session_never_asks_for_errors(new_session):
    session = new_session(method="rds")
    reply = session.downsample(5, count=30)
    assert session.next_refresh is None
    assert generations(reply) == list(range(5, 35))
    assert sum(session.case_counts().included) == 30 * 6


def test_the_largest_integers_are_stored(new_session):
    most = 2**53 - 1
    session = new_session(first_generation=most, keep_refreshes=most, refresh_interval=most)
    assert generations(session.downsample(most, some_errors())) == [most]
    assert session.reload().next_refresh.generation == 2 * most


@pytest.mark.parametrize(
    ("errors", "named"),
    [(some_errors().T, "layout"), (-some_errors(), "negative"), ([[1, 2], [3]], "row 1")],
)
def test_bad_errors_leave_the_session_as_it_was(new_session, errors, named):
    session = new_session()
    session.downsample(0, some_errors(), count=3)
    before = session.reload().model_dump()
    with pytest.raises(InvalidRequestError, match=named):
        session.downsample(10, errors)
    assert session.reload().model_dump() == before
    assert_counts(session, dict.fromkeys(range(3), 0))


@pytest.mark.parametrize(
    ("change", "status", "code", "named"),
    [
        ({"size": 61}, 422, "subset_too_large", "size"),
        ({"name": "a\x00b"}, 422, "invalid_request", "name"),
        ({"population_size": 0}, 422, "invalid_request", "population_size"),
        ({"population_size": 10**12}, 413, "population_too_large", "population_size"),
        ({"n_cases": 10**12}, 413, "too_many_cases", "n_cases"),
    ],
)
def test_a_refused_session_is_not_stored(http, change, status, code, named):
    before = http.get("/sessions").json()
    response = http.post("/sessions", json={"n_cases": 60, "population_size": 9} | change)
    assert_refused(response, status, code, named)
    assert http.get("/sessions").json() == before


def test_a_key_creates_once_even_when_calls_race(http):
    body = {"n_cases": 60, "population_size": 9}
    key = {"Idempotency-Key": "create"}
    with ThreadPoolExecutor(8) as threads:
        replies = list(
            threads.map(lambda _: http.post("/sessions", json=body, headers=key), range(8))
        )
    assert {(reply.status_code, reply.text) for reply in replies} == {(201, replies[0].text)}
    other = http.post("/sessions", json=body | {"seed": 1}, headers=key)
    assert_refused(other, 409, "idempotency_key_reused")
    assert http.get("/sessions").json()["items"][0] == replies[0].json()


def test_a_rewind_that_arrives_twice_forgets_once(http, new_session):
    session = new_session()
    session.downsample(0, some_errors(), count=10)
    call = {"json": {"generation": 5}, "headers": {"Idempotency-Key": "rewind"}}
    first = http.post(f"/sessions/{session.id}/rewind", **call).json()
    session.downsample(5, count=3)
    assert http.post(f"/sessions/{session.id}/rewind", **call).json() == first
    assert session.reload().latest_generation == 7


def test_pages_list_sessions_newest_first_whatever_is_added_between_them(http, new_session):
    ids = [new_session().id for _ in range(4)]
    first = http.get("/sessions", params={"limit": 2}).json()
    new_session()
    second = http.get("/sessions", params={"limit": 2, "cursor": first["next_cursor"]}).json()
    assert [item["id"] for item in first["items"] + second["items"]] == ids[::-1]


def test_a_deleted_session_is_gone(client, new_session):
    session = new_session()
    session.downsample(0, some_errors())
    session.delete()
    assert session.id not in [other.id for other in client.sessions.list()]
    for call in (session.reload, session.delete, session.case_counts, lambda: session.cases(1)):
        with pytest.raises(NotFoundError):
            call()


def test_of_rival_errors_for_one_generation_exactly_one_wins(http, new_session):
    session = new_session()

    def send(seed):
        body = {"generation": 0, "errors": some_errors(seed).tolist()}
        return http.post(f"/sessions/{session.id}/downsample", json=body).status_code

    with ThreadPoolExecutor(8) as threads:
        statuses = list(threads.map(send, range(8)))
    assert sorted(statuses) == [200] + [409] * 7
    assert_counts(session, {0: statuses.index(200)})


def test_32_clients_at_once_all_get_the_librarys_subsets(client):
    def evolve(seed):
        session = client.sessions.create(n_cases=N_CASES, population_size=50, seed=seed)
        replies = [session.downsample(0, some_errors(seed))]
        replies += [session.downsample(generation) for generation in range(1, 10)]
        return [reply.subsets[0].cases for reply in replies]

    with ThreadPoolExecutor(32) as threads:
        served = list(threads.map(evolve, range(32)))
    for seed, cases in enumerate(served):
        expected = roids.downsample(some_errors(seed), seed=seed, count=10)
        assert cases == [subset.cases for subset in expected.subsets]
