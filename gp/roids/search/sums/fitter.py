"""The compiled steps of the search for sums, shared among threads, with their work counted."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from roids.compiled.jit import kernel
from roids.data.encoding import Floats
from roids.search.checkpoint import SearchProgress
from roids.search.evolution.threads import WorkerPool
from roids.search.sums.cases import Cases, in_order
from roids.search.sums.genome import GENE, Genes, size_of
from roids.search.sums.offspring import Recipe, make_child
from roids.search.sums.passes import forward
from roids.search.sums.proposals import grammar_of
from roids.search.sums.tuning import Workspace, tune, workspace

# `screened` is the nodes × cases of the proposals.
SCORE = np.dtype([("loss", "f8"), ("size", "i8"), ("passes", "i8"), ("screened", "i8")])
Scores = NDArray[np.void]

_TASKS_A_THREAD = 4


class Fitter:
    def __init__(self, genome_length: int, workers: WorkerPool, progress: SearchProgress) -> None:
        self._workers = workers
        self._spaces = [workspace(genome_length) for _ in range(workers.size)]
        self.progress = progress

    def score(self, genomes: Genes, cases: Cases, loss_width: float, n_steps: int = 0) -> Scores:
        """Each genome's loss and size, after tuning it in place for up to `n_steps`."""
        least_gain = loss_width**2 / cases.n_cases / 1000
        return self._shared(
            len(genomes),
            cases,
            lambda part, space, scores: _tune(
                genomes[part], n_steps, cases, loss_width, least_gain, space, scores
            ),
        )

    def breed(
        self,
        parents: Genes,
        mates: Genes,
        streams: NDArray[np.uint64],
        recipe: Recipe,
        cases: Cases,
    ) -> tuple[Genes, Scores]:
        children = np.zeros_like(parents)

        def work(part: slice, space: Workspace, scores: Scores) -> None:
            # As two kernels, since one that did both would compile the tuning a second time.
            own, least_gain = children[part], recipe.node_cost / 4
            _breed(parents[part], mates[part], streams[part], recipe, cases, space, own, scores)
            _tune(own, recipe.n_steps, cases, recipe.loss_width, least_gain, space, scores)

        return children, self._shared(len(parents), cases, work)

    def residuals(self, genome: Genes, cases: Cases) -> Floats:
        blocks = np.empty(cases.targets.shape)
        size = _residuals(genome, cases, self._spaces[0], blocks)
        self.progress.evaluations += cases.n_cases
        self.progress.node_evaluations += size * cases.n_cases
        return in_order(blocks, cases)

    def _shared(
        self, count: int, cases: Cases, work: Callable[[slice, Workspace, Scores], None]
    ) -> Scores:
        scores = np.zeros(count, SCORE)
        step = (
            count
            if self._workers.size == 1
            else -(-count // (_TASKS_A_THREAD * self._workers.size))
        )

        def task(thread: int, number: int) -> None:
            part = slice(number * step, (number + 1) * step)
            work(part, self._spaces[thread], scores[part])

        self._workers.share(-(-count // step), task)
        self.progress.evaluations += int(scores["passes"].sum()) * cases.n_cases
        self.progress.node_evaluations += int(
            scores["passes"] @ scores["size"] * cases.n_cases + scores["screened"].sum()
        )
        return scores


def compile_breeding() -> None:
    """Put the largest kernel into the cache, by breeding no child."""
    genes, block = np.empty((0, 1), GENE), np.empty((1, 1))
    recipe = Recipe(grammar_of(1, [], 0.0), 1, 1, 1, 1, 1.0, 1.0)
    streams, cases = np.empty(0, np.uint64), Cases(block[None], block, block, 1)
    _breed(genes, genes, streams, recipe, cases, workspace(1), genes, np.empty(0, SCORE))


@kernel
def _tune(
    genomes: Genes,
    n_steps: int,
    cases: Cases,
    loss_width: float,
    least_gain: float,
    space: Workspace,
    scores: Scores,
) -> None:
    for number in range(len(genomes)):
        genome, score = genomes[number], scores[number]
        score["loss"], score["passes"] = tune(genome, n_steps, cases, loss_width, least_gain, space)
        score["size"] = size_of(genome)


@kernel
def _breed(
    parents: Genes,
    mates: Genes,
    streams: NDArray[np.uint64],
    recipe: Recipe,
    cases: Cases,
    space: Workspace,
    children: Genes,
    scores: Scores,
) -> None:
    for number in range(len(children)):
        child, score, random = children[number], scores[number], streams[number : number + 1]
        score["screened"] = make_child(
            parents[number], mates[number], recipe, cases, space, random, child
        )


@kernel
def _residuals(genome: Genes, cases: Cases, space: Workspace, residuals: Floats) -> int:
    for block in range(len(cases.targets)):
        forward(genome, cases.columns[block], cases.targets[block], space.values)
        for case in range(residuals.shape[1]):
            residuals[block, case] = space.values[case]
    return size_of(genome)
