"""GEPA evolves a prompt, and the session picks the examples that it reflects on.

A call of a language model costs money, so the session may have nothing measured. It learns from the
minibatches alone, and still visits every example. The model here is a mock, and needs no network:
it answers a question if the prompt has a rule for its topic.

Usage: python gepa_prompts.py [URL of a ROIDS server]
"""

import sys
from types import SimpleNamespace
from typing import Any

import gepa

import roids
from roids_client import Client

TOPICS = ["sums"] * 48 + ["dates"] * 6 + ["units"] * 3 + ["money", "primes", "angles"]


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
    n_cases=len(TOPICS),
    population_size=1,
    method="adaptive",
    direction="maximize",
    size=3,
    measure_rate=0,
    seed=1,
)


class Minibatches:
    """Both GEPA's batch sampler and a callback. A generation is one of GEPA's iterations."""

    def next_minibatch_ids(self, loader: Any, state: Any) -> list[int]:
        self.generation = state.i
        return session.cases(self.generation)

    def on_evaluation_end(self, event: Any) -> None:
        if event["candidate_idx"] is not None:  # The parent, whose failures GEPA reflects on.
            session.tell(self.generation, [event["scores"]])


minibatches = Minibatches()
result = gepa.optimize(
    seed_candidate={"prompt": "Answer the question."},
    trainset=TOPICS,
    valset=sorted(set(TOPICS)),
    adapter=MockModel(),
    batch_sampler=minibatches,
    callbacks=[minibatches],
    max_metric_calls=150,
    logger=SimpleNamespace(log=lambda message: None),
)
prompt = result.best_candidate["prompt"]
print(prompt)
print("examples never seen:", session.case_counts().included.count(0))
print("examples failed:", sum(topic not in prompt for topic in TOPICS))
