"""Making a child: a parent with one term dropped, or one added, or both.

A proposal is judged by how much of the residuals it would explain beside the other terms, which
costs a few dot products. Only the winner is worth tuning.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.algebra import WIDE, dot, factorize, substitute_back, substitute_forward
from roids.compiled.jit import inlined, routine
from roids.compiled.lanes import fma, load, store
from roids.compiled.splitmix import below, uniform
from roids.data.encoding import Floats
from roids.search.sums import chances
from roids.search.sums.cases import Cases
from roids.search.sums.genome import (
    LONGEST_TERM,
    Genes,
    copy_genes,
    link,
    nesting_of,
    size_of,
    written_size,
)
from roids.search.sums.passes import forward, move_constants
from roids.search.sums.proposals import (
    COMBINE,
    HOIST,
    RELABEL,
    REPLACE,
    RESHIFT,
    WRAP,
    Grammar,
    new_term,
    settle,
    varied_term,
)
from roids.search.sums.tuning import Workspace, normal_equations, weigh

_NEW, _NOTHING = -1, -2
# What takes a dropped term's place, with the likelier ones listed more often. All of one child's
# proposals make the same kind of change: otherwise the slightest would always win.
_CHANGES = (_NOTHING, _NEW, _NEW, REPLACE, COMBINE, COMBINE, WRAP, HOIST, RELABEL, RESHIFT)
_ROOM_FOR_A_TERM = 6


class Recipe(NamedTuple):
    grammar: Grammar
    max_size: int
    max_nesting: int
    n_proposals: int
    n_steps: int
    node_cost: float  # The loss that a node must save.
    loss_width: float


@routine
def make_child(
    parent: Genes,
    mate: Genes,
    recipe: Recipe,
    cases: Cases,
    space: Workspace,
    random: NDArray[np.uint64],
    child: Genes,
) -> int:
    """Its weights fit one block of the cases. Gives the nodes × cases of the proposals."""
    n_nodes, width = parent[0]["length"], cases.targets.shape[1]
    block = below(random, len(cases.targets))
    start, stop = _random_term(parent, random)
    has_room = size_of(parent) + _ROOM_FOR_A_TERM <= recipe.max_size
    keeps_all = n_nodes == 1 or (has_room and uniform(random) < chances.ADDING)
    if keeps_all:
        change = _NEW if n_nodes == 1 or uniform(random) < chances.ADDED_TERM_IS_NEW else COMBINE
    else:
        change = _CHANGES[below(random, len(_CHANGES))]

    # The parent's residuals weigh the cases: the gap that a dropped term leaves is no outlier.
    forward(parent, cases.columns[block], cases.targets[block], space.values)
    weigh(cases.weights[block], recipe.loss_width, space)
    source_values = space.flows[width:]
    for case in range(0, (stop - start) * width, WIDE):
        store(source_values, case, load(space.values, start * width + case, WIDE))
    end = copy_genes(parent[: n_nodes if keeps_all else start], child, 0)
    if not keeps_all:
        end = copy_genes(parent[stop:n_nodes], child, end)
        for case in range(0, width, WIDE):
            dropped = load(source_values, case, WIDE)
            store(
                space.values,
                case,
                fma(dropped, parent[start]["scale"], load(space.values, case, WIDE)),
            )
        for case in range(0, (n_nodes - stop) * width, WIDE):
            store(space.values, start * width + case, load(space.values, stop * width + case, WIDE))
    child[0]["length"] = end
    n_weights = normal_equations(child, True, width, space, False)
    factorize(space.gram, n_weights, 1e-12, space.upper)
    for row in range(n_weights):
        space.best_steps[row] = space.upper[row, n_weights]

    length = n_screened = 0
    if change != _NOTHING:
        room = recipe.max_size - size_of(child)
        source = parent[start:stop]
        length, n_screened = _screen(
            source, change, mate, room, n_weights, recipe, cases.columns[block], space, random
        )
    substitute_back(space.upper, n_weights, space.best_steps)
    move_constants(child, True, space.best_steps)
    child[0]["length"] = copy_genes(space.best_term[:length], child, end)
    return int(n_screened * width)


@inlined
def _random_term(genome: Genes, random: NDArray[np.uint64]) -> tuple[int, int]:
    """Its bounds, which are equal if the genome has no term."""
    start = stop = root = 1
    seen = 0
    while root < genome[0]["length"]:
        seen += 1
        if below(random, seen) == 0:
            start, stop = root, root + genome[root]["length"]
        root += genome[root]["length"]
    return start, stop


@routine
def _screen(
    source: Genes,
    change: int,
    mate: Genes,
    room: int,
    n_weights: int,
    recipe: Recipe,
    columns: Floats,
    space: Workspace,
    random: NDArray[np.uint64],
) -> tuple[int, int]:
    """Leave the best proposal in `best_term`, and its effect on the other weights in `best_steps`.

    Gives its length, and the nodes of all the proposals.
    """
    width, upper, overlaps = columns.shape[1], space.upper, space.steps
    best_cost, best_length, n_screened = np.inf, 0, 0
    has_many_outcomes = change <= WRAP
    for _ in range(recipe.n_proposals if has_many_outcomes else recipe.n_proposals // 8 + 1):
        at, scale = 0, 1.0
        if change == _NEW:
            length = new_term(recipe.grammar, mate, space.term, random)
        else:
            is_anywhere = change != COMBINE or uniform(random) < chances.COMBINING_ANYWHERE
            at = below(random, len(source)) if is_anywhere else 0
            scale = source[at]["scale"]
            length = varied_term(recipe.grammar, source, at, change, mate, space.term, random)
        if not 0 < length <= LONGEST_TERM:
            continue
        term, own = space.term[:length], space.term_values
        link(term)
        if nesting_of(term) > recipe.max_nesting:
            continue
        settle(term, columns, own, space.flows[(1 + at) * width :], scale, random)
        size = written_size(term)
        n_screened += size
        if size > room:
            continue
        for case in range(0, width, WIDE):
            store(own, case, load(own, case, WIDE) * load(space.flows, case, WIDE))
        for row in range(n_weights + 1):
            overlaps[row] = dot(own, 0, space.jacobian, row * width, width)
        substitute_forward(upper, n_weights, overlaps)
        norm = dot(own, 0, own, 0, width)
        novelty, agreement = norm, overlaps[n_weights]
        for row in range(n_weights):
            novelty -= overlaps[row] ** 2
            agreement -= overlaps[row] * upper[row, n_weights]
        if not novelty > 1e-7 * norm:
            continue
        cost = recipe.node_cost * size - agreement**2 / novelty / width
        if cost < best_cost:
            best_cost, best_length = cost, length
            term[0]["scale"] = agreement / novelty
            copy_genes(term, space.best_term, 0)
            for row in range(n_weights):
                space.best_steps[row] = upper[row, n_weights] - overlaps[row] * term[0]["scale"]
    return best_length, n_screened
