import csv
import io

import pytest

from roids_client import InvalidRequestError

SMALL = {
    "problems": ["nguyen6-even"],  # With one column, a report does without UMAP.
    "repetitions": 2,
    "preset": "paper",
    "gp": {"population_size": 40, "generations": 20},
    "seed": 1,
}
HALF = {"name": "half", "sampling": {"method": "rds", "rate": 0.5}}
# Of 100 rows, 15 validate each generation's best, and the subset has 8 of the other 85.
COST_OF_RDS = 20 * (40 * 8 + 15)


def costs(study):
    return {each.method: each.evaluations for each in study.tables.medians}


def test_methods_whose_subsets_differ_end_within_a_generation_of_one_budget(client):
    study = client.studies.create(methods=["rds", "adaptive", HALF], **SMALL).wait()
    found = costs(study)
    assert found["rds"] == COST_OF_RDS
    assert COST_OF_RDS <= found["adaptive"] < 1.15 * COST_OF_RDS
    assert COST_OF_RDS <= found["half"] < COST_OF_RDS + 40 * 42 + 15
    assert study.tables.caveats == []
    assert "To even out the cost, half ran only 4 generations" in study.tables.verdict


def test_unequal_costs_are_named_and_stand_in_every_export(client):
    study = client.studies.create(methods=["rds", HALF], equal_cost=False, **SMALL).wait()
    dear = 20 * (40 * 42 + 15)
    assert costs(study) == {"rds": COST_OF_RDS, "half": dear}
    assert "generations" not in study.tables.verdict
    (caveat,) = study.tables.caveats
    assert "half made 5.1 times the evaluations of rds" in caveat
    for text in study.export("markdown"), study.export("latex"), study.report():
        assert caveat in text
        assert f"{dear:,} evaluations" in text
    for format in "summary_csv", "runs_csv", "pairs_csv":
        first = next(csv.DictReader(io.StringIO(study.export(format))))
        assert first["evaluations"] == str(COST_OF_RDS)


def test_a_variant_keeps_its_own_generations_and_equal_subsets_change_nothing(client):
    long = HALF | {"gp": {"generations": 7}}
    study = client.studies.create(methods=["rds", "ids", long], **SMALL).wait()
    runs = client.runs.list(study_id=study.id)
    assert {run.name: run.generation for run in runs} == {"rds": 20, "ids": 20, "half": 7}


def test_the_default_search_gets_fewer_generations_on_larger_subsets(client):
    methods = [{"name": "few", "sampling": {"size": 17}}, "none"]
    study = client.studies.create(methods=methods, **SMALL | {"preset": "robust"}).cancel()
    runs = client.runs.list(study_id=study.id)
    assert {run.name: run.settings.gp["generations"] for run in runs} == {"few": 20, "none": 4}


def test_a_variant_that_is_named_after_a_method_runs_it(client):
    study = client.studies.create(methods=[{"name": "Adaptive"}], name="  ", **SMALL).cancel()
    assert study.name is None
    assert client.runs.list(study_id=study.id)[0].settings.sampling["method"] == "adaptive"
    with pytest.raises(InvalidRequestError, match="would run the method roids"):
        client.studies.create(
            methods=[{"name": "adaptive", "sampling": {"method": "roids"}}], **SMALL
        )


@pytest.mark.parametrize(
    ("sampling", "detail"),
    [
        ({"rate": 0}, "methods[1].sampling.rate: Input should be greater than 0."),
        (
            {"outlier_rate": 1},
            "methods[1].sampling.outlier_rate: Input should be less than 1, or 'auto'.",
        ),
    ],
)
def test_a_variants_bad_setting_is_named_alone(client, sampling, detail):
    with pytest.raises(InvalidRequestError) as refusal:
        client.studies.create(methods=["rds", {"name": "odd", "sampling": sampling}], **SMALL)
    assert refusal.value.detail == detail
