"""Attaching a template to a form, with many random starts that suit the data's magnitudes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roids.data.encoding import Floats
from roids.search.laws.fitter import Mask, Starts
from roids.search.laws.form import COS, EXP, PRODUCT, SIN, SUM, Form
from roids.search.laws.sample import Sample
from roids.search.laws.templates import COLUMN, CONSTANT, ONE, POWERS, Factor, Template, Term

_EXPONENTS = np.repeat([1, -1, 2, -2, 0.5, -0.5, 3], [42, 31, 14, 6, 3, 2, 2])
_PLAIN_COEFFICIENTS = np.array([1, 1, 1, 1, 1, 1, 2, 2, 0.5, 0.5, np.pi, 2 * np.pi])
_BANK = 1024
_ROWS = 32

# The chances that a product's powers are a multiple of some in the form, or start from those of the
# product beside or around it.
_COPYING, _RELATING = 0.15, 0.3
# The chances that a coefficient is a plain number in the data's own units.
_PLAIN, _PLAIN_IN_A_WAVE = 0.15, 0.45
# The chance that a start has the exponents of the template's host rounded.
_ROUNDING_HOST = 0.4


class Growth(NamedTuple):
    form: Form
    starts: Starts
    first_new: int
    unsure: int  # The product whose sign is anyone's guess.


class Grower:
    """Draws for one parent, from a bank of sparse powers."""

    def __init__(self, sample: Sample, in_use: Mask, random: np.random.RandomState) -> None:
        self._sample, self._random = sample, random
        self._logs = sample.logs[:, random.randint(sample.n_rows, size=_ROWS)]
        appeal = np.where(in_use, 1.0, 0.35)
        self._appeal = appeal / appeal.sum()
        expected = random.choice([0, 0, 1, 1.5, 2.5, 0.75 * appeal.sum()], (_BANK, 1))
        is_used = random.random_sample((_BANK, len(appeal))) < expected * self._appeal
        is_used[np.arange(_BANK), random.choice(len(appeal), _BANK, p=self._appeal)] = True
        self._bank = is_used * random.choice(_EXPONENTS, is_used.shape)
        self._single = np.eye(len(appeal))[random.choice(len(appeal), _BANK, p=self._appeal)]

    def attach(self, form: Form, place: int, template: Template) -> Growth:
        first_new, parts = len(form.kinds), [(template.part, place)]
        for node, (part, _) in enumerate(parts, first_new):
            parts += [(each, node) for each in part[1]]
        kinds = [part.kind if isinstance(part, Factor) else PRODUCT for part, _ in parts]
        grown = form.extended(kinds, [parent for _, parent in parts])
        starts = Starts.of(grown, template.n_starts)
        for node, (part, _) in enumerate(parts, first_new):
            if isinstance(part, Factor):
                powers = self._pick(np.array(part.powers), template.n_starts)
                starts.values[:, node, 0], starts.odd[:, node, 0] = powers, powers % 2 == 1
            elif part.role != ONE:
                self._draw(grown, starts, node, part, node == first_new)
        if isinstance(template.part, Term):
            return Growth(grown, starts, first_new, first_new)
        if place not in form.anchors():
            rounded = starts.values[: int(_ROUNDING_HOST * template.n_starts), place, 1:]
            rounded[:] = np.round(rounded)
        return Growth(grown, starts, first_new, place)

    def redraw(self, form: Form, node: int, n_starts: int) -> Growth:
        """The same nodes, with other powers in one product."""
        starts = Starts.of(form, n_starts)
        has_peers = form.kinds[form.parents[node]] == SUM
        self._draw(form, starts, node, Term(POWERS), has_peers)
        return Growth(form, starts, len(form.kinds), node)

    def _draw(self, form: Form, starts: Starts, node: int, term: Term, joins_peers: bool) -> None:
        count, sample, above = len(starts.values), self._sample, form.parents[node]
        luck = self._random.random_sample((5, count))
        peers = [each for each in form.children(above) if each != node] if joins_peers else []
        peer = self._pick(np.array(peers), count) if peers else None
        if term.role == CONSTANT:
            exponents = np.zeros((count, len(sample.columns)))
        elif term.role == COLUMN:
            exponents = self._pick(self._single, count)
        else:
            exponents = self._powers(form, node, peer, luck[0])
        starts.values[:, node, 1:] = exponents
        starts.odd[:, node, 1:] = (np.round(exponents) % 2 == 1) & sample.is_signed

        plain = np.exp(np.clip(exponents @ sample.log_units, -600, 600))
        signs = np.where(luck[1] < 0.5, -1.0, 1.0)
        if term.role == COLUMN:
            first = form.children(above)[0]
            if form.kinds[above] == SUM:  # The sum is in units of its first column.
                units = np.exp(np.clip(starts.values[:, first, 1:] @ sample.log_units, -600, 600))
                plain = plain / units
            starts.values[:, node, 0] = plain * (
                1 if node == first else np.where(luck[1] < 0.7, -1, 1)
            )
            return
        sizes = self._sizes(exponents, form.kinds[above], luck[2], luck[3])
        if peer is not None and form.kinds[above] not in (SIN, COS):
            beside = np.abs(form.values[peer, :1]) * self._magnitudes(form.values[peer, 1:])
            ratios = beside / (self._magnitudes(exponents) + 1e-300)
            sizes = np.sort(ratios)[np.arange(count), (luck[2] * _ROWS * 0.8).astype(int)]
            sizes = np.where(sizes > 0, sizes, 1.0) * 10 ** (0.3 - 1.5 * luck[3])
            plain = plain * np.abs(form.values[peer, 0])
            plain /= np.exp(np.clip(form.values[peer, 1:] @ sample.log_units, -600, 600))
        is_wave = form.kinds[above] in (SIN, COS)
        is_plain = luck[4] < (_PLAIN_IN_A_WAVE if is_wave else _PLAIN) * (
            1 + 2 * (term.role == CONSTANT)
        )
        if is_wave:
            plain *= self._pick(_PLAIN_COEFFICIENTS, count)
        if is_wave and term.role == CONSTANT:
            sizes, is_plain = 2 * np.pi * (0.5 + luck[3]), np.zeros(count, np.bool_)
        is_plain &= (plain < 100 * sizes) & (sizes < 1000 * plain)
        starts.values[:, node, 0] = signs * np.where(is_plain, plain, sizes)

    def _powers(
        self, form: Form, node: int, peer: NDArray[np.int64] | None, luck: Floats
    ) -> Floats:
        count, sample, above = len(luck), self._sample, form.parents[node]
        exponents = self._pick(self._bank, count)
        if form.kinds[above] in (SIN, COS):
            exponents = np.where(luck[:, None] > 0.55, self._pick(self._single, count), exponents)
        known = form.values[form.values[:, 1:].any(axis=1), 1:]
        if len(known):
            multiples = self._pick(np.array([[1], [1], [-1], [2], [0.5]]), count)
            copies = np.round(2 * self._pick(known, count) * multiples) / 2
            exponents = np.where(luck[:, None] < _COPYING, copies, exponents)
        if peer is not None or form.kinds[above] == SUM:
            related = (
                -form.values[form.parents[above], 1:] if peer is None else form.values[peer, 1:]
            )
            is_kept = self._random.random_sample(exponents.shape) < 0.7
            exponents = exponents + (luck[:, None] > 1 - _RELATING) * is_kept * np.round(related)
        exponents = np.where(sample.has_zeros, np.abs(exponents), exponents)
        return np.where(sample.is_indicator, exponents != 0, exponents)

    def _sizes(self, exponents: Floats, kind: int, which: Floats, gain: Floats) -> Floats:
        """Coefficients with which the function bends within the data."""
        magnitudes = self._magnitudes(exponents)
        typical = magnitudes[np.arange(len(gain)), (which * 1e4).astype(int) % _ROWS]
        if kind in (SIN, COS):
            spreads = magnitudes.std(axis=1)
            scales = np.where(which < 0.7, spreads, typical) / 10 ** (2 * gain - 0.5)
        elif kind == EXP:
            spreads = magnitudes.std(axis=1)
            scales = np.where(which < 0.5, spreads, typical) / 10 ** (1.4 * gain - 0.8)
        else:
            largest = magnitudes.max(axis=1) * 10 ** (1.2 * gain)
            scales = np.where(which < 0.35, largest, typical / 10 ** (1.4 * gain - 0.7))
        return 1 / np.where(scales > 1e-300, scales, 10 ** (1 - 2 * gain))

    def _magnitudes(self, exponents: Floats) -> Floats:
        return np.exp(np.minimum(exponents @ self._logs, 300))

    def _pick(self, options: NDArray[Any], count: int) -> NDArray[Any]:
        places = (self._random.random_sample(count) * len(options)).astype(int)
        return np.asarray(options[places])
