"""GEPA's validation as one race between all its candidates."""

import math
from typing import Annotated, Any

import numpy as np
from gepa.core.data_loader import ensure_loader
from pydantic import Field

from roids.errors import InvalidInputError
from roids.sampling.racing.calls import race
from roids.sampling.racing.known import case_order
from roids.sampling.settings import Seed, Settings

_FIRST_SHARE = 0.25  # Of a new candidate's allowance, spent before it joins the race.
_LEAST_SHARED = 5  # GEPA merges no two candidates that share fewer examples.


class _Options(Settings):
    rate: Annotated[float, Field(gt=0, le=1)]
    seed: Seed


class Validation:
    """Give it to `gepa.optimize` as `val_evaluation_policy`.

    GEPA evaluates every accepted candidate on the whole validation set. Here each one adds a share
    of that to the budget of a race, which spends it on the candidates that may be the best. These
    calls count in `max_metric_calls` and in the result's `total_metric_calls`.

    Args:
        adapter: The adapter that `gepa.optimize` gets.
        valset: The validation set that it gets.
        rate: The share of the validation set that a candidate adds to the budget.
        seed: Fixes the order of the examples. Keep it when you resume a run.
    """

    def __init__(
        self, adapter: Any, valset: Any, *, rate: float = 0.2, seed: int | str = 0
    ) -> None:
        if not hasattr(adapter, "evaluate") or valset is None:
            raise InvalidInputError(
                "invalid_request",
                "Validation evaluates candidates itself, so it needs the adapter and the valset "
                "that GEPA gets. In place of task_lm, pass DefaultAdapter(model) from "
                "gepa.adapters.default_adapter.default_adapter to both. dspy.GEPA keeps its "
                "adapter to itself: use Minibatches alone there.",
            )
        self._adapter, self._valset = adapter, ensure_loader(valset)
        self._options = _Options.parse({"rate": rate, "seed": seed})

    def get_seed_eval_batch(self, loader: Any) -> list[Any]:
        """Internal: the examples that every candidate starts with."""
        ids = list(loader.all_ids())
        size = math.ceil(_FIRST_SHARE * self._options.rate * len(ids))
        order = case_order(self._options.seed, len(ids), max(size, _LEAST_SHARED))
        return [ids[case] for case in order]

    def get_eval_batch(self, loader: Any, state: Any, target_program_idx: Any = None) -> list[Any]:
        """Internal."""
        return self.get_seed_eval_batch(loader)

    def get_valset_score(self, program_idx: int, state: Any) -> float:
        """Internal."""
        return float(state.get_program_average_val_subset(program_idx)[0])

    def get_best_program(self, state: Any) -> int:
        """Internal: GEPA calls it after each new candidate, so this is where the race goes on."""
        ids, scores = list(self._valset.all_ids()), state.prog_candidate_val_subscores
        # A tie goes to the first row. The newer candidate has won a minibatch as well.
        rows = range(len(scores))[::-1]
        known = np.ma.MaskedArray(np.zeros((len(rows), len(ids))), mask=True)
        column = {each: case for case, each in enumerate(ids)}
        for row, candidate in enumerate(rows):
            known[row, [column[each] for each in scores[candidate]]] = [*scores[candidate].values()]

        def evaluate(row: int, cases: Any) -> None:
            known[row, cases] = self._evaluate(state, rows[row], [ids[case] for case in cases])

        budget, seed = math.ceil(self._options.rate * known.size), self._options.seed
        order = case_order(seed, len(ids), len(ids))
        # A merge draws an ancestor by its mean, and fails if that is 0 for all of them.
        parents = {each for own in state.parent_program_for_candidate for each in own} - {None}
        for row in map(rows.index, sorted(parents) if len(state.program_candidates[0]) > 1 else ()):
            while not known[row].any() and len(
                lacking := order[np.ma.getmaskarray(known)[row, order]]
            ):
                evaluate(row, lacking[:_LEAST_SHARED])
        while True:
            step = race(known, budget=budget, direction="maximize", seed=seed)
            if step.measure:
                for row in step.measure.members:
                    evaluate(row, step.measure.cases)
                continue
            # GEPA goes by plain means and by who has solved what. So the highest mean, and the
            # newest candidate while it keeps up, go on towards the leader's examples, on credit.
            means = state.program_full_scores_val_set
            top = max(range(len(means)), key=means.__getitem__)
            keeps_up = (known[0] - known[step.best]).filled(0).sum() >= 0
            is_open = np.ma.getmaskarray(known)
            for row in (0, rows.index(top)) if keeps_up else (rows.index(top),):
                if len(lacking := order[(is_open[row] & ~is_open[step.best])[order]]):
                    evaluate(row, lacking[: math.ceil(known[row].count() / 3)])
                    break
            else:
                return top

    def _evaluate(self, state: Any, candidate: int, ids: list[Any]) -> Any:
        batch, program = self._valset.fetch(ids), state.program_candidates[candidate]
        result = self._adapter.evaluate(batch, program, capture_traces=False)
        state.increment_evals(len(ids))
        for each, score, output in zip(ids, result.scores, result.outputs, strict=True):
            state.prog_candidate_val_subscores[candidate][each] = score
            # GEPA has no public way to add scores to a candidate that it has already.
            state._update_pareto_front_for_val_id(each, score, candidate, output, None, state.i + 1)
        return result.scores
