"""The DEAP engine: the paper's recipe on DEAP's own operators, evaluated with NumPy.

It is the reference for the compiled engine's results, and the baseline for its speed.
"""

import functools
import operator
import random
from collections.abc import Iterator
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from deap import algorithms, base, gp
from deap.tools import selection
from numpy.typing import NDArray

from roids.data.table import Indices, Table
from roids.expression import operators
from roids.expression.trees import Forest, Tree, forest_of, tree_of
from roids.search.paper import recipe
from roids.search.paper.population import SavedPopulation
from roids.search.paper.settings import PaperGp, PaperSettings
from roids.streams import stream_for


class _Fitness(base.Fitness):  # type: ignore[misc]
    weights = (-1.0,)


class _Individual(gp.PrimitiveTree):  # type: ignore[misc]
    def __init__(self, nodes: Any) -> None:
        super().__init__(nodes)
        self.fitness = _Fitness()

    def __deepcopy__(self, memo: Any) -> "_Individual":
        # Nodes never change, and everyone is scored again on the next subset.
        return _Individual(self)


class DeapPopulation:
    def __init__(
        self, table: Table, settings: PaperSettings, saved: SavedPopulation | None
    ) -> None:
        self._table = table
        self._gp = settings.gp
        self._random = random.Random(int(stream_for("gp", settings.seed)))
        self._primitives = _primitive_set(settings.gp.operations, table.X.shape[1], self._random)
        self._toolbox = _toolbox(self._primitives, settings.gp, self._random)
        if saved:
            version, _, _ = self._random.getstate()
            self._random.setstate((version, tuple(saved.random_state.tolist()), None))
            self._members = [self._individual(tree) for tree in saved.forest.trees()]
        else:
            self._members = []
            while len(self._members) < settings.gp.population_size:
                if len(nodes := self._toolbox.grow()) <= settings.gp.max_size:
                    self._members.append(_Individual(nodes))

    def sizes(self) -> NDArray[np.int64]:
        return np.array([len(member) for member in self._members], np.int64)

    def mean_squared_errors(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        with np.errstate(all="ignore"):
            means = np.array([np.square(each).mean() for each in self._residuals(members, rows)])
        return np.where(np.isnan(means), np.inf, means)

    def residuals(self, members: Indices, rows: Indices) -> NDArray[np.float64]:
        with np.errstate(all="ignore"):
            return np.array(list(self._residuals(members, rows)))

    def hold_tournaments(self, fitness: NDArray[np.float64]) -> Indices:
        for member, value in zip(self._members, fitness.tolist(), strict=True):
            member.fitness.values = (value,)
        places = {id(member): place for place, member in enumerate(self._members)}
        winners = self._toolbox.select(self._members, len(self._members))
        return np.array([places[id(winner)] for winner in winners])

    def breed(self, parents: Indices) -> None:
        children = self._toolbox.vary(
            [self._members[place] for place in parents],
            self._toolbox,
            self._gp.crossover_rate,
            self._gp.mutation_rate,
        )
        # staticLimit can give one object for both children of a pair. Each needs its own fitness.
        self._members = [_Individual(child) for child in children]

    def forest(self, members: Indices) -> Forest:
        return forest_of([tree_of([_node(n) for n in self._members[member]]) for member in members])

    def random_state(self) -> NDArray[np.uint64]:
        return np.array(self._random.getstate()[1], np.uint64)

    def _residuals(self, members: Indices, rows: Indices) -> Iterator[NDArray[np.float64]]:
        columns, y = list(self._table.X[rows].T.copy()), self._table.y[rows]
        for member in members:
            yield gp.compile(self._members[member], self._primitives)(*columns) - y

    def _individual(self, tree: Tree) -> _Individual:
        named = self._primitives.mapping
        nodes = []
        for op, value in zip(tree.ops.tolist(), tree.values.tolist(), strict=True):
            if op == operators.CONSTANT:
                nodes.append(gp.Terminal(value, False, object))
            else:
                nodes.append(
                    named[f"x{int(value)}" if op == operators.VARIABLE else operators.NAMES[op]]
                )
        return _Individual(nodes)


def _node(node: Any) -> tuple[int, float]:
    if node.arity:
        return operators.NAMES.index(node.name), 0.0
    if isinstance(node.value, str):
        return operators.VARIABLE, float(node.value.removeprefix("x"))
    return operators.CONSTANT, node.value


def _primitive_set(operations: list[int], n_features: int, generator: random.Random) -> Any:
    primitives = gp.PrimitiveSet("formula", n_features, prefix="x")
    for op in operations:
        primitives.addPrimitive(
            operators.OPERATORS[op].numpy, operators.ARITY[op], name=operators.NAMES[op]
        )
    draw = functools.partial(generator.choice, recipe.RANDOM_CONSTANTS)
    primitives.addEphemeralConstant("constant", draw)
    return primitives


def _toolbox(primitives: Any, settings: PaperGp, generator: random.Random) -> Any:
    own = _drawing_from(generator, gp)
    toolbox = base.Toolbox()
    deepest = min(recipe.DEEPEST_INITIAL_TREE, settings.max_depth)
    toolbox.register("grow", own.genHalfAndHalf, primitives, 0, deepest)
    toolbox.register("clone", _Individual)
    select = _drawing_from(generator, selection).selTournament
    toolbox.register("select", select, tournsize=settings.tournament_size)
    toolbox.register("vary", _drawing_from(generator, algorithms).varAnd)
    toolbox.register("mate", own.cxOnePoint)
    branch = functools.partial(own.genFull, min_=0, max_=recipe.DEEPEST_MUTATION)
    toolbox.register("mutate", own.mutUniform, expr=branch, pset=primitives)
    for name in ("mate", "mutate"):
        toolbox.decorate(name, own.staticLimit(operator.attrgetter("height"), settings.max_depth))
        toolbox.decorate(name, own.staticLimit(len, settings.max_size))
    return toolbox


def _drawing_from(generator: random.Random, module: ModuleType) -> SimpleNamespace:
    """A DEAP module's functions, unchanged but for using `generator` as their `random`.

    DEAP draws from the global generator, which other runs and the user's own code share.
    """
    scope = {**vars(module), "random": generator}
    for name, function in vars(module).items():
        if isinstance(function, FunctionType) and function.__module__ == module.__name__:
            scope[name] = FunctionType(function.__code__, scope, name, function.__defaults__)
    return SimpleNamespace(**scope)
