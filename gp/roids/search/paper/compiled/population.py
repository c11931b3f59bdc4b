"""The compiled engine, as the search sees it."""

import numpy as np
from numpy.typing import NDArray

from roids.data.table import Indices, Table
from roids.expression.trees import Forest
from roids.search.evolution.selection import tournament_winners
from roids.search.evolution.threads import WorkerPool
from roids.search.paper.compiled import variation
from roids.search.paper.compiled.evaluation import Evaluator
from roids.search.paper.compiled.graph import compacted, empty_graph, forest_at, graph_of
from roids.search.paper.compiled.program import Assembler
from roids.search.paper.population import SavedPopulation
from roids.search.paper.settings import PaperSettings
from roids.streams import stream_for


class CompiledPopulation:
    def __init__(
        self,
        table: Table,
        settings: PaperSettings,
        saved: SavedPopulation | None,
        workers: WorkerPool,
    ) -> None:
        gp = settings.gp
        self._tournament_size = gp.tournament_size
        random = saved.random_state.copy() if saved else np.array([stream_for("gp", settings.seed)])
        self._breeder = variation.Breeder(
            np.array(gp.operations),
            table.X.shape[1],
            gp.max_size,
            gp.max_depth,
            float(gp.crossover_rate),
            float(gp.mutation_rate),
            random,
            *variation.scratch_space(),
        )
        if saved:
            self._graph, self._roots = graph_of(saved.forest)
        else:
            self._graph = empty_graph(gp.population_size * variation.LARGEST_INITIAL_TREE)
            self._roots = np.empty(gp.population_size, np.int64)
            variation.first_generation(self._graph, self._breeder, self._roots)
        self._assembler = Assembler(self._graph, len(self._roots))
        self._evaluator = Evaluator(table, workers)

    def sizes(self) -> NDArray[np.int64]:
        return self._graph.nodes["size"][self._roots].astype(np.int64)

    def mean_squared_errors(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        program = self._assembler.assemble(self._roots[members])
        return self._evaluator.mean_squared_errors(program, self._graph.nodes, rows)

    def residuals(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        program = self._assembler.assemble(self._roots[members])
        return self._evaluator.residuals(program, self._graph.nodes, rows)

    def hold_tournaments(self, fitness: NDArray[np.float64]) -> Indices:
        return tournament_winners(fitness, self._tournament_size, self._breeder.random)

    def breed(self, parents: Indices) -> None:
        needed = variation.most_new_nodes(len(self._roots), self._breeder.max_depth)
        if len(self._graph.nodes) - self._graph.n_nodes[0] < needed:
            self._graph = compacted(self._graph, self._roots, 2 * needed)
            self._assembler = Assembler(self._graph, len(self._roots))
        self._roots = self._roots[parents]
        variation.vary(self._graph, self._breeder, self._roots)

    def forest(self, members: Indices) -> Forest:
        return forest_at(self._graph, self._roots[members])

    def random_state(self) -> NDArray[np.uint64]:
        return self._breeder.random.copy()
