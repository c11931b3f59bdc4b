"""Runs and slices for tests that drive the store without an engine."""

import json

from roids_service.store.jobs.runs import NewRun, Source
from roids_service.store.jobs.slices import SliceResult
from roids_service.store.listing import new_id
from tests.roids.search.runs import prepare

SETTINGS = json.dumps(prepare()[1].model_dump())


def add_run(store):
    source = Source(table_id=new_id(), new_table=b"table")
    return store.create(NewRun(None, source, SETTINGS, None), None).id


def progress(generation, finished=False):
    return SliceResult(b"%d" % generation, generation, finished, "[]", None, None, None)
