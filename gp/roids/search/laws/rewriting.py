"""Other ways to write the same form, of which the cheapest is kept."""

import numpy as np

from roids.search.laws.fitter import MOST_NODES
from roids.search.laws.form import EXP, PRODUCT, SUM, Form
from roids.search.laws.prices import Prices
from roids.search.laws.sample import Sample

_NEARLY = 0.06  # An exponent this near to a round one will probably be rounded.


def cheapest(form: Form, sample: Sample, prices: Prices) -> Form:
    """With common powers taken out of sums, or brackets multiplied out, where that pays."""
    form = balanced(collapsed(form), sample, prices)
    while True:
        others = [_multiplied_out(form, node) for node in form.factors() if _is_bare(form, node)]
        if len(form.kinds) + 2 <= MOST_NODES:
            others += [
                balanced(bracketed(form, node), sample, prices)
                for node in (0, *form.factors())
                if (not node or form.kinds[node] != SUM) and len(form.children(node)) > 1
            ]
        best = min([form, *others], key=prices.of)
        if best is form:
            return form
        form = best


def bracketed(form: Form, node: int) -> Form:
    """The node's terms a + b + … as one: 1 × (a + b + …)."""
    terms, count = form.children(node), len(form.kinds)
    form = form.extended([PRODUCT, SUM], [node, count])
    form.parents[terms] = count + 1
    return form.without()


def collapsed(form: Form) -> Form:
    """Without inner sums of one term, and with a product's exponentials joined."""
    for node in form.factors():
        host, terms = form.parents[node], form.children(node)
        if form.kinds[node] == SUM and len(terms) == 1:
            return collapsed(_merged(form.copy(), node, terms[0]))
        twins = [each for each in form.children(host) if form.kinds[each] == EXP]
        if node in twins[1:]:
            form = form.copy()
            form.parents[terms] = twins[0]
            return collapsed(form.without(node))
    return form


def balanced(form: Form, sample: Sample, prices: Prices) -> Form:
    """With each column's power moved into or out of each inner sum, wherever it costs least."""
    form = form.copy()
    for node in reversed(form.of_kind(SUM)[1:]):
        nodes = [form.parents[node], *form.children(node)]
        used = (form.values[nodes[1:], 1:] != 0) | form.odd[nodes[1:], 1:]
        for column in np.flatnonzero(used.any(axis=0)).tolist():
            _balance(form, node, nodes, column, bool(sample.has_zeros[column]), prices)
    return form


def _balance(
    form: Form, node: int, nodes: list[int], column: int, has_zeros: bool, prices: Prices
) -> None:
    power, keeps_sign = float(form.values[node, 0]), bool(form.odd[node, 0])
    outer, *inner = form.values[nodes, 1 + column].tolist()
    outer_odd, *inner_odd = form.odd[nodes, 1 + column].tolist()

    def moved(taken: float, is_odd: bool) -> tuple[list[float], list[bool]]:
        exponents = [outer + power * taken, *(each - taken for each in inner)]
        odd = [outer_odd ^ (is_odd and keeps_sign), *(each ^ is_odd for each in inner_odd)]
        return [_without_dust(each) for each in exponents], odd

    def price(option: tuple[list[float], list[bool]]) -> float:
        exponents, odd = option
        if has_zeros and min(exponents) < 0:
            return np.inf
        near = [round(a) if abs(a - round(a)) < _NEARLY else a for a in exponents]
        return sum(prices.of_power(column, *pair) for pair in zip(near, odd, strict=True))

    options = [moved(*pair) for pair in zip(inner, inner_odd, strict=True)]
    if all(each in prices.round for each in (outer, power, *inner)) and power:
        options.append(moved(-outer / power, -outer / power % 2 == 1))
    best = min(options, key=price)
    if price(best) < np.inf:
        form.values[nodes, 1 + column], form.odd[nodes, 1 + column] = best


def _without_dust(exponent: float) -> float:
    twelfths = round(exponent * 12)
    return twelfths / 12 if abs(exponent * 12 - twelfths) < 1e-12 else exponent


def _is_bare(form: Form, node: int) -> bool:
    is_plain = form.kinds[node] == SUM and form.values[node, 0] == 1 and form.odd[node, 0]
    return bool(is_plain and len(form.children(form.parents[node])) == 1)


def _multiplied_out(form: Form, node: int) -> Form:
    form, host, terms = form.copy(), form.parents[node], form.children(node)
    form.values[terms, 0] *= form.values[host, 0]
    form.values[terms, 1:] += form.values[host, 1:]
    form.odd[terms, 1:] ^= form.odd[host, 1:]
    form.parents[terms] = form.parents[host]
    return form.without(host)


def _merged(form: Form, node: int, term: int) -> Form:
    host, power, keeps_sign = form.parents[node], form.values[node, 0], form.odd[node, 0]
    coefficient = form.values[term, 0]
    form.values[host, 0] *= abs(coefficient) ** power * (np.sign(coefficient) if keeps_sign else 1)
    form.values[host, 1:] += power * form.values[term, 1:]
    form.odd[host, 1:] ^= form.odd[term, 1:] & keeps_sign
    for factor in form.children(term):
        form.parents[factor] = host
        if form.kinds[factor] == EXP:
            form.values[form.children(factor), 0] *= power
        else:
            form.values[factor, 0] *= power
            form.odd[factor, 0] &= keeps_sign
    return form.without(node)
