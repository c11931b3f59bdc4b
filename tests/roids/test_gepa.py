"""`roids.gepa` in the real `gepa.optimize`, with a mock model."""

from types import SimpleNamespace

import gepa
import pytest
from gepa.core.adapter import EvaluationBatch
from gepa.strategies.proposal_sampling import SameParentSampling

import roids
from benchmarks.races.mock_model import SEED_PROMPT, MockModel, accuracy, examples
from roids.gepa import Minibatches, Validation

TRAINSET, VALSET = examples("training", 60), examples("validation", 100)


class Spy:
    def __init__(self):
        self.minibatches = {}

    def on_minibatch_sampled(self, event):
        self.minibatches.setdefault(event["iteration"], []).append(event["minibatch_ids"])


def optimized(calls, session=None, **options):
    model, minibatches, spy = MockModel(0), Minibatches(session), Spy()
    result = gepa.optimize(
        seed_candidate=SEED_PROMPT,
        trainset=TRAINSET,
        valset=VALSET,
        adapter=model,
        batch_sampler=minibatches,
        val_evaluation_policy=Validation(model, VALSET),
        max_metric_calls=calls,
        logger=SimpleNamespace(log=lambda message: None),
        **{"callbacks": [minibatches, spy]} | options,
    )
    return SimpleNamespace(
        result=result, calls=model.calls, session=minibatches.session, minibatches=spy.minibatches
    )


@pytest.mark.parametrize("options", [{}, {"use_merge": True}])
def test_the_calls_that_are_reported_were_made_and_validation_takes_a_fraction(options):
    run = optimized(500, **options)
    result = run.result
    assert result.total_metric_calls == run.calls
    assert sum(map(len, result.val_subscores)) < len(result.candidates) * len(VALSET) / 3
    assert accuracy(result.best_candidate) > accuracy(SEED_PROMPT) + 0.05
    for candidate, scores in zip(result.candidates, result.val_subscores, strict=True):
        again = MockModel(0).evaluate([VALSET[each] for each in scores], candidate)
        assert again.scores == list(scores.values())


def test_parallel_proposals_get_different_minibatches_and_each_is_told():
    run = optimized(400, sampling_strategy=SameParentSampling(4))
    assert all(len({frozenset(ids) for ids in each}) == 4 for each in run.minibatches.values())
    assert run.session.findings().evaluations == 4 * 3 * (len(run.minibatches) - 1)


def test_a_resumed_run_goes_on_with_what_its_session_had_learnt(tmp_path):
    first = optimized(200, run_dir=str(tmp_path))
    second = optimized(400, run_dir=str(tmp_path))
    assert min(second.minibatches) == max(first.minibatches) + 1
    assert second.result.candidates[: len(first.result.candidates)] == first.result.candidates
    assert len(second.result.candidates) > len(first.result.candidates)
    assert second.session.findings().evaluations == 3 * (max(second.minibatches) - 1)
    assert second.session.cases(0, size=3) == first.minibatches[1][0]


def test_a_session_on_a_server_gives_the_same_run(client):
    settings = {"n_cases": 60, "method": "adaptive", "direction": "maximize", "seed": 4}
    local = optimized(150, roids.Session(**settings))
    served = optimized(150, client.sessions.create(**settings, index_base=1))
    assert served.minibatches == local.minibatches


def test_a_wrong_set_up_is_refused_at_once_or_works_with_a_warning():
    with pytest.raises(roids.InvalidInputError, match="maximize"):
        Minibatches(roids.Session(n_cases=60))
    with pytest.raises(roids.InvalidInputError, match="task_lm"):
        Validation(None, VALSET)
    with pytest.warns(UserWarning, match="callbacks"):
        assert optimized(100, callbacks=[], raise_on_exception=False).calls >= 100
    with pytest.warns(UserWarning, match="trainset has 60"):
        optimized(100, roids.Session(n_cases=61, direction="maximize"), raise_on_exception=False)


class TwoParts:
    """Each part of a candidate solves the examples of its kind that it names."""

    def evaluate(self, batch, candidate, capture_traces=False):
        scores = [
            float(each in (6, 17) or str(each) in candidate["ab"[each % 2]].split())
            for each in batch
        ]
        return EvaluationBatch(scores, scores, batch if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {name: [{"id": i} for i in eval_batch.trajectories] for name in components_to_update}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        return {
            name: " ".join(str(each["id"]) for each in examples)
            for name, examples in reflective_dataset.items()
        }


def test_a_weak_seed_prompt_and_few_examples_stop_no_merges():
    def merges(seed, policy):
        adapter, examples = TwoParts(), list(range(30))
        result = gepa.optimize(
            seed_candidate={"a": "", "b": ""},
            trainset=examples,
            valset=examples,
            adapter=adapter,
            val_evaluation_policy=policy and policy(adapter, examples, seed=seed),
            use_merge=True,
            stop_callbacks=lambda state: state.i >= 25,
            seed=seed,
            logger=SimpleNamespace(log=lambda message: None),
        )
        return sum(len(parents) == 2 for parents in result.parents)

    ours, theirs = (sum(merges(seed, each) for seed in range(12)) for each in (Validation, None))
    assert ours >= theirs / 2 > 0
