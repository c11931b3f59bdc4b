"""GEPA evolves a prompt. A session picks the examples that it reflects on, and a race validates.

The model here is a mock, and needs no network: it answers a question if the prompt has a rule for
its topic.

Usage: python gepa_prompts.py [URL of a ROIDS server]
"""

import sys
from types import SimpleNamespace
from typing import Any

import gepa

import roids.gepa
from roids_client import Client

TOPICS = ["sums"] * 48 + ["dates"] * 6 + ["units"] * 3 + ["money", "primes", "angles"]
VALSET = sorted(set(TOPICS)) * 20


class MockModel:
    """A GEPA adapter. Its reflection adds a rule for one topic that was failed."""

    def evaluate(self, batch: list[str], candidate: dict[str, str], capture_traces: bool) -> Any:
        scores = [float(topic in candidate["prompt"]) for topic in batch]
        return gepa.EvaluationBatch(outputs=scores, scores=scores, trajectories=batch)

    def make_reflective_dataset(self, candidate: Any, batch: Any, components: Any) -> Any:
        results = zip(batch.trajectories, batch.scores, strict=True)
        return {"prompt": [{"failed": topic} for topic, score in results if not score]}

    def propose_new_texts(self, candidate: Any, dataset: Any, components: Any) -> Any:
        return {"prompt": f"{candidate['prompt']} Mind {dataset['prompt'][0]['failed']}."}


create = Client(sys.argv[1]).sessions.create if sys.argv[1:] else roids.Session
session = create(
    n_cases=len(TOPICS), method="adaptive", direction="maximize", measure_rate=0, seed=1
)
model, minibatches = MockModel(), roids.gepa.Minibatches(session)
result = gepa.optimize(
    seed_candidate={"prompt": "Answer the question."},
    trainset=TOPICS,
    valset=VALSET,
    adapter=model,
    batch_sampler=minibatches,
    callbacks=[minibatches],
    val_evaluation_policy=roids.gepa.Validation(model, VALSET),
    max_metric_calls=400,
    logger=SimpleNamespace(log=lambda message: None),
)
prompt = result.best_candidate["prompt"]
print(prompt)
print("calls of the model:", result.total_metric_calls)
print("examples failed:", sum(topic not in prompt for topic in TOPICS))
