"""Proposing a term: a new one, or a variation of one that a parent has."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.compiled.algebra import WIDE
from roids.compiled.jit import inlined, routine
from roids.compiled.lanes import fma, load, splat, store, total
from roids.compiled.splitmix import below, uniform
from roids.data.encoding import Floats
from roids.expression.operators import ADD, ARITY, MULTIPLY, NEGATE, SUBTRACT, VARIABLE
from roids.search.sums import chances
from roids.search.sums.genome import (
    DRAW_BOTH,
    DRAW_SCALE,
    IMITATE,
    SETTLED,
    Genes,
    copy_genes,
    last_operand,
)
from roids.search.sums.passes import compute_node

# What can take a node's place.
REPLACE, COMBINE, WRAP, HOIST, RELABEL, RESHIFT = range(6)
# How much likelier these are drawn than any other binary operator.
_TIMES_LISTED = {MULTIPLY: 3, ADD: 2}


class Grammar(NamedTuple):
    n_features: int
    unary: NDArray[np.int64]
    binary: NDArray[np.int64]  # An operation may be listed several times, to be drawn more often.
    borrowing_rate: float  # The chance that a new branch is one of the mate's.


def grammar_of(n_features: int, operations: list[int], borrowing_rate: float) -> Grammar:
    """A scale carries the sign, so subtracting is adding, and negating is no operation."""
    ops = sorted({ADD if op == SUBTRACT else op for op in operations} - {NEGATE})
    unary = [op for op in ops if ARITY[op] == 1]
    binary = [op for op in ops if ARITY[op] == 2 for _ in range(_TIMES_LISTED.get(op, 1))]
    return Grammar(
        n_features, np.array(unary, np.int64), np.array(binary, np.int64), borrowing_rate
    )


@routine
def new_branch(
    grammar: Grammar, mate: Genes, term: Genes, at: int, random: NDArray[np.uint64]
) -> int:
    """Write a small subtree, random or the mate's, from `at` on. Gives the position after it."""
    if uniform(random) < grammar.borrowing_rate and mate[0]["length"] > 1:
        start = 1 + below(random, mate[0]["length"] - 1)
        stop = copy_genes(mate[start : start + mate[start]["length"]], term, at)
        term[at]["pending"] = DRAW_SCALE
        return stop
    if uniform(random) < chances.FUNCTION_IN_BRANCH and len(grammar.unary):
        at = _write(term, at, grammar.unary[below(random, len(grammar.unary))], 0, random)
    if uniform(random) < chances.TWO_VARIABLES and len(grammar.binary):
        at = _write(term, at, grammar.binary[below(random, len(grammar.binary))], 0, random)
        at = _write(term, at, VARIABLE, below(random, grammar.n_features), random)
    return _write(term, at, VARIABLE, below(random, grammar.n_features), random)


@routine
def new_term(grammar: Grammar, mate: Genes, term: Genes, random: NDArray[np.uint64]) -> int:
    """Gives its length."""
    if uniform(random) < chances.SINGLE_BRANCH or not len(grammar.binary):
        return new_branch(grammar, mate, term, 0, random)
    at = _write(term, 0, grammar.binary[below(random, len(grammar.binary))], 0, random)
    return new_branch(grammar, mate, term, new_branch(grammar, mate, term, at, random), random)


@routine
def varied_term(
    grammar: Grammar,
    source: Genes,
    at: int,
    change: int,
    mate: Genes,
    term: Genes,
    random: NDArray[np.uint64],
) -> int:
    """Write `source` with its node `at` changed. Gives the length, or 0 if that can't be done."""
    old, stop = source[at], at + source[at]["length"]
    arity = ARITY[old["op"]]
    copy_genes(source[:at], term, 0)
    if change == REPLACE:
        end = new_branch(grammar, mate, term, at, random)
    elif change in (COMBINE, WRAP):
        ops = grammar.binary if change == COMBINE else grammar.unary
        if not len(ops):
            return 0
        op = ops[below(random, len(ops))]
        end = copy_genes(source[at:stop], term, _write(term, at, op, 0, random))
        inner = term[at + 1]
        inner["pending"] = DRAW_SCALE
        if op == ADD:  # The sum takes the shift over.
            inner["is_shifted"], inner["shift"] = False, 0.0
        elif not old["is_shifted"] and uniform(random) < chances.SHIFTED_WHEN_WRAPPED:
            inner["is_shifted"], inner["pending"] = True, DRAW_BOTH
        if change == COMBINE:
            end = new_branch(grammar, mate, term, end, random)
    elif change == HOIST:
        if arity == 0:
            return 0
        start = at + 1 if uniform(random) < chances.HOISTING_FIRST else last_operand(source, at)
        end = copy_genes(source[start : start + source[start]["length"]], term, at)
    else:
        end = copy_genes(source[at:stop], term, at)
        if change == RELABEL:
            ops = grammar.binary if arity == 2 else grammar.unary
            term[at]["op"] = ops[below(random, len(ops))] if arity else VARIABLE
            term[at]["column"] = 0 if arity else below(random, grammar.n_features)
            if term[at]["op"] == old["op"] and term[at]["column"] == old["column"]:
                return 0
        elif at == 0:
            return 0
    gene = term[at]
    gene["is_shifted"], gene["pending"] = old["is_shifted"] != (change == RESHIFT), IMITATE
    if change == RESHIFT and gene["is_shifted"]:
        gene["pending"] = DRAW_BOTH if uniform(random) < chances.REDRAWN_WHEN_SHIFTED else IMITATE
    return copy_genes(source[stop:], term, end)


@inlined
def _write(term: Genes, at: int, op: int, column: int, random: NDArray[np.uint64]) -> int:
    gene = term[at]
    gene["op"], gene["column"], gene["pending"] = op, column, DRAW_BOTH
    chance = chances.SHIFTED_VARIABLE if op == VARIABLE else chances.SHIFTED_OPERATOR
    gene["is_shifted"] = uniform(random) < chance
    return at + 1


@routine
def settle(
    term: Genes,
    columns: Floats,
    values: Floats,
    imitated: Floats,
    scale: float,
    random: NDArray[np.uint64],
) -> None:
    """Compute a linked term's values, and set its pending constants to suit the data.

    `imitated` × `scale` is the output of the node that was replaced.
    """
    width = columns.shape[1]
    for position in range(len(term)):
        if term[position]["op"] == ADD:  # Its own shift stands for its operands'.
            for operand in (position + 1, last_operand(term, position)):
                if term[operand]["pending"] == DRAW_BOTH:
                    term[operand]["is_shifted"] = False
    term[0]["is_shifted"] = False
    for position in range(len(term) - 1, -1, -1):
        gene = term[position]
        if gene["pending"] > DRAW_SCALE or not gene["is_shifted"]:
            gene["shift"] = 0.0
        compute_node(term, position, columns, values)
        if position > 0 and gene["pending"] != SETTLED:
            _calibrate(term, position, values[position * width :][:width], imitated, scale, random)
        gene["pending"] = SETTLED


@inlined
def _calibrate(
    term: Genes,
    position: int,
    own: Floats,
    imitated: Floats,
    scale: float,
    random: NDArray[np.uint64],
) -> None:
    gene, width = term[position], len(own)
    mean, variance = _moments(own, own)
    shift = 0.0
    if gene["pending"] == IMITATE:
        old_mean, old_variance = _moments(imitated[:width], imitated[:width])
        covariance = _moments(own, imitated[:width])[1]
        if not gene["is_shifted"]:
            variance, old_variance = variance + mean**2, old_variance + old_mean**2
            covariance += mean * old_mean
        ratio = math.copysign(math.sqrt(old_variance / variance), covariance)
        gene["scale"], shift = ratio * scale, old_mean / ratio - mean
    else:
        # Zero at one of the cases, or somewhat past it: a bend there is a bend within the data.
        shift = (
            -own[below(random, width)] + math.sqrt(variance) * 2 * (2 * uniform(random) - 1) ** 3
        )
        gain = 2.0 ** (4 * uniform(random) - 2.5) if gene["is_scaled"] else 1.0
        gene["scale"] = math.copysign(
            gain / math.sqrt(variance), uniform(random) - chances.NEGATIVE_SCALE
        )
    if gene["is_shifted"] and gene["pending"] != DRAW_SCALE:
        gene["shift"] = shift
        for case in range(0, width, WIDE):
            store(own, case, load(own, case, WIDE) + shift)


@inlined
def _moments(first: Floats, second: Floats) -> tuple[float, float]:
    """The mean of `first`, and its covariance with `second`."""
    sums = other_sums = products = splat(0.0, WIDE)
    for case in range(0, len(first), WIDE):
        x, y = load(first, case, WIDE) - first[0], load(second, case, WIDE) - second[0]
        sums, other_sums, products = sums + x, other_sums + y, fma(x, y, products)
    mean, other_mean = total(sums) / len(first), total(other_sums) / len(first)
    return first[0] + mean, total(products) / len(first) - mean * other_mean
