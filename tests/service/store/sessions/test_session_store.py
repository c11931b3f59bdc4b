"""Sessions on one database, as two servers would share it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sqlalchemy import func, select

import roids
from roids.sampling.records.storage import NewUpdate, OvertakenError, Stored, Update
from roids.sampling.samplers.method import Draw
from roids_service.sampling.sessions import Sessions
from roids_service.store.schema import matrix_parts
from roids_service.store.sessions import SessionStore
from roids_service.store.sessions.matrices import PART_BYTES, Upload
from roids_wire.sessions import RewindRequest, SessionDownsampleRequest, SessionRequest
from tests.support.bodies import some_errors

N_CASES = PART_BYTES // 8 + 1
PARTS_PER_MATRIX = 3


def errors(seed):
    return some_errors(seed, N_CASES, individuals=2)


def serve(sessions, id, generation, matrix=None):
    request = SessionDownsampleRequest.model_construct(generation=generation, errors=matrix)
    return sessions.downsample(id, request).subsets[0].cases


def stored_parts(database):
    with database.read() as connection:
        return connection.scalar(select(func.count()).select_from(matrix_parts))


@pytest.fixture
def sessions(database):
    return Sessions(SessionStore(database))


@pytest.fixture
def id(sessions):
    request = SessionRequest(n_cases=N_CASES, population_size=9, size=5, seed=7, keep_refreshes=2)
    return sessions.create(request).id


def test_a_server_sees_the_errors_that_another_one_put_in_place_of_its_own(database, sessions, id):
    other = Sessions(SessionStore(database))
    serve(sessions, id, 0, errors(0))
    other.rewind(id, RewindRequest(generation=0))
    serve(other, id, 0, errors(1))
    expected = roids.downsample(errors(1), size=5, seed=7, generation=1)
    assert serve(sessions, id, 1) == expected.subsets[0].cases


def test_expiry_rewind_and_deletion_free_the_matrices(database, sessions, id):
    for generation in range(3):
        serve(sessions, id, generation, errors(generation))
    assert stored_parts(database) == 2 * PARTS_PER_MATRIX
    sessions.rewind(id, RewindRequest(generation=2))
    assert stored_parts(database) == PARTS_PER_MATRIX
    sessions.delete(id)
    assert stored_parts(database) == 0


def test_a_refresh_that_another_call_overtook_leaves_nothing_behind(database, sessions, id):
    store = SessionStore(database)
    outdated = store.records(id)
    view = outdated.view(0)
    sessions.rewind(id, RewindRequest(generation=0))
    refresh = NewUpdate(Update(0, 0, 0, "digest", 0, 0), {"errors": errors(0)}, np.arange(2))
    with pytest.raises(OvertakenError):
        outdated.record(view, {0: Stored(Draw(np.arange(5)), 0)}, refresh)
    assert (stored_parts(database), store.case_counts(id).generations) == (0, 0)


def test_the_parts_of_an_upload_that_was_cut_off_go_when_it_is_repeated(database, sessions, id):
    serve(sessions, id, 0, errors(0))
    Upload(id, errors(1)).begin(database)
    assert stored_parts(database) > PARTS_PER_MATRIX
    serve(sessions, id, 1, errors(1))
    assert stored_parts(database) == 2 * PARTS_PER_MATRIX


def test_servers_that_get_the_same_calls_at_once_count_each_generation_once(database, id):
    def evolve(_):
        own = Sessions(SessionStore(database))
        return [serve(own, id, each, None if each % 10 else errors(each)) for each in range(12)]

    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(evolve, range(4))
    assert others == [first] * 3
    tally = SessionStore(database).case_counts(id)
    assert (tally.generations, sum(tally.included)) == (12, 12 * 5)
    assert stored_parts(database) == 2 * PARTS_PER_MATRIX


def test_the_largest_numbers_fit(sessions):
    most = 2**53 - 1
    request = SessionRequest(
        n_cases=60, population_size=9, first_generation=most, keep_refreshes=most, seed="\0"
    )
    id = sessions.create(request, key="once").id
    serve(sessions, id, most, some_errors())
    assert [each.latest_generation for each in sessions.page(9, "9" * 18).items] == [most]
