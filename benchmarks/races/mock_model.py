"""A mock language model behind GEPA's adapter interface.

An example has a topic and a difficulty, and is answered if the prompt's skill at the topic is
higher. Any change of the prompt also draws a tenth of the difficulties anew. Reflection writes a
rule of random quality for most failed examples, and often spoils another rule. From a wrong label
it learns that one answer, and a bad rule for the topic.
"""

import json
import random
import zlib
from typing import Any, NamedTuple

import gepa

SEED_PROMPT = {"prompt": json.dumps({"rules": {}, "memorised": []})}
_N_TOPICS, _BASE_SKILL, _BAD_SKILL = 20, 0.4, 0.2
_UNSTABLE, _REWRITTEN, _SPOILT = 0.1, 0.7, 0.3
_WEIGHTS = [1 / (topic + 2) for topic in range(_N_TOPICS)]


class Example(NamedTuple):
    name: str
    topic: str
    difficulty: float
    is_mislabelled: bool


def examples(name: str, count: int, wrong_labels: float = 0.0) -> list[Example]:
    rng = random.Random(name)
    return [
        Example(f"{name} {number}", str(topic), rng.random(), rng.random() < wrong_labels)
        for number, topic in enumerate(rng.choices(range(_N_TOPICS), _WEIGHTS, k=count))
    ]


def accuracy(candidate: dict[str, str]) -> float:
    """On endless new examples with right labels."""
    rules = json.loads(candidate["prompt"])["rules"]
    skills = (rules.get(str(topic), _BASE_SKILL) for topic in range(_N_TOPICS))
    return float(sum(a * b for a, b in zip(skills, _WEIGHTS, strict=True)) / sum(_WEIGHTS))


class MockModel:
    def __init__(self, seed: int) -> None:
        self.calls, self._rng = 0, random.Random(seed)

    def evaluate(
        self, batch: list[Example], candidate: dict[str, str], capture_traces: bool = False
    ) -> Any:
        self.calls += len(batch)
        prompt, scores = json.loads(candidate["prompt"]), []
        digest = zlib.crc32(candidate["prompt"].encode())
        for each in batch:
            luck = hash((digest, zlib.crc32(each.name.encode()))) % 9973 / 9973
            difficulty = luck / _UNSTABLE if luck < _UNSTABLE else each.difficulty
            is_right = difficulty < prompt["rules"].get(each.topic, _BASE_SKILL)
            scores.append(
                float(is_right != each.is_mislabelled or each.name in prompt["memorised"])
            )
        return gepa.EvaluationBatch(outputs=scores, scores=scores, trajectories=batch)

    def make_reflective_dataset(self, candidate: Any, batch: Any, components: Any) -> Any:
        results = zip(batch.trajectories, batch.scores, strict=True)
        return {"prompt": [{"failed": each} for each, score in results if not score]}

    def propose_new_texts(self, candidate: Any, dataset: Any, components: Any) -> Any:
        prompt, rng = json.loads(candidate["prompt"]), self._rng
        rules = prompt["rules"]
        if rules and rng.random() < _SPOILT:
            del rules[rng.choice(sorted(rules))]
        for each in (row["failed"] for row in dataset["prompt"] if rng.random() < _REWRITTEN):
            if each.is_mislabelled:
                prompt["memorised"].append(each.name)
            rules[each.topic] = _BAD_SKILL if each.is_mislabelled else round(rng.uniform(0.5, 1), 3)
        return {"prompt": json.dumps(prompt)}
