import pickle
from typing import get_args, get_type_hints

import pytest

from roids.sampling.settings import SessionSettings
from roids.search.presets import PRESETS
from roids.search.settings import GpSettings, RunSampling, RunSettings
from roids_client import options
from roids_wire import races, runs, sampling, sessions, studies
from tests.contract import sdk_settings


def bounds(model, name):
    """The values that a field takes besides null, as JSON Schemas."""
    schema = model.model_json_schema()["properties"][name]
    return [
        {
            key: sorted(value["enum"]) if key == "items" and "enum" in value else value
            for key, value in each.items()
            if key not in ("title", "description", "default")
        }
        for each in schema.get("anyOf", [schema])
        if each.get("type") != "null"
    ]


@pytest.mark.parametrize(
    ("wire", "library"),
    [
        (runs.SamplingOverrides, RunSampling),
        (runs.GPOverrides, GpSettings),
        (runs.RunRequest, RunSettings),
    ],
)
def test_the_wire_has_the_librarys_bounds(wire, library):
    for name in library.model_fields.keys() - {"preset", "sampling", "gp"}:
        holder = runs.RunData if name == "split" else wire
        assert bounds(holder, name) == bounds(library, name), name


def test_the_wire_has_the_librarys_presets():
    assert set(get_args(runs.Preset)) == set(PRESETS)


def test_the_wire_has_the_librarys_defaults():
    request = sessions.SessionRequest(n_cases=1, population_size=1, seed=1)
    sent = request.model_dump(include=set(SessionSettings.model_fields))
    assert SessionSettings.parse(sent) == SessionSettings.parse({"seed": 1})


def test_the_wires_settings_are_made_from_the_librarys():
    assert sdk_settings.PATH.read_text() == sdk_settings.source(), "Run make snapshot."


@pytest.mark.parametrize(
    ("keywords", "request_model", "apart"),
    [
        (options.DownsampleOptions, sampling.DownsampleRequest, {"errors", "not_evaluated"}),
        (options.StepOptions, races.RaceRequest, {"errors", "not_evaluated"}),
        (options.SessionOptions, sessions.SessionRequest, set()),
        (options.RunSamplingOptions, runs.SamplingOverrides, set()),
        (options.GPOptions, runs.GPOverrides, set()),
        (options.RunOptions, runs.RunRequest, {"data", *runs.RunData.model_fields}),
        (options.StudyOptions, studies.StudyRequest, set()),
        (options.MethodOptions, studies.MethodVariant, set()),
        (options.StudyDatasetOptions, studies.StudyDataset, set()),
    ],
)
def test_the_sdk_has_a_keyword_for_every_field(keywords, request_model, apart):
    assert get_type_hints(keywords).keys() ^ request_model.model_fields.keys() == apart


def test_a_reply_from_a_newer_server_is_accepted():
    reply = sampling.DownsampleReply.model_validate(sampling.EXAMPLE_REPLY | {"novelty": 1})
    assert (reply.excluded, reply.novelty) == ([2], 1)


def test_a_reply_that_a_release_pickled_opens():
    subset = sampling.Subset(generation=3, cases=[1, 2])
    released = pickle.dumps(subset, 0).replace(b"roids_wire", b"roids_client.models")
    assert pickle.loads(released) == subset
