"""Fitting the catalogue's standard forms to a table."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import Dataset
from roids.data.table import Indices
from roids.expression.export.text.readable import formula_text
from roids.expression.form import Form, NamedConstant
from roids.expression.formula import Curve, Formula, Nodes
from roids.expression.operators import CONSTANT, SUBTRACT, VARIABLE
from roids.expression.parsing import parse
from roids.search.fitting.descent import Descent, Limits
from roids.search.fitting.fit import refitted
from roids.search.fitting.noise import Noise
from roids.search.forms.labels import indicators_of
from roids.search.forms.roles import Axis
from roids.search.judging.judge import Candidate, Judge, Price
from roids.search.settings import GpSettings
from roids.search.shapes import SHAPES, StandardForm, power_product, quadratic_surface

SMALL_TABLE = 200
_MOST_ROWS_TRIED = 256
_LEAST_SMOOTHNESS = {True: 0.4, False: 0.97}  # Of one of several columns, by whether it is small.
_GUESSES = (1, 12, 32, 48)  # By the number of constants that the form is not linear in.
_STEPS, _LEAST_GAIN = 15, 0.1
_FINALISTS = 8
_MARGIN = 7.0  # In nats. A form that lags further is given up.
_MOST_COLUMNS, _MOST_LEVELS = 4, 5
_LINEAR_ROLES = ("free", "positive", "logarithm")


class _Entry(NamedTuple):
    standard: StandardForm
    written: Formula  # It has `half[strain]` where `formula` has a constant for each label.
    formula: Formula
    constants: Floats
    limits: Limits
    noise: Noise
    length: float
    pattern: float = 0.0  # The smoothness of its residuals.


def standard_forms(data: Dataset, gp: GpSettings) -> list[Candidate]:
    """The best few, from the best."""
    inputs, judge = data.encoding.inputs, Judge(data, gp)
    columns, ranks = judge.seen.columns, np.argsort(np.argsort(judge.seen.y))
    numbers = [at for at, e in enumerate(inputs) if e.form == "value" and len(set(columns[at])) > 2]
    if data.table.classes or not numbers or not np.ptp(judge.seen.y):
        return []
    # The forms of one column take that along which the target runs most smoothly.
    best, column = max((smoothness(ranks, columns[at]), at) for at in numbers)
    forms = _Forms(data, gp, judge, column)
    is_curve = len(numbers) == 1 or best > _LEAST_SMOOTHNESS[judge.seen.n_conditions < SMALL_TABLE]
    suited = (form for shape in SHAPES for form in shape.forms if is_curve and forms.suits(form))
    # Saying which column it is has a price too.
    catalogue = [form._replace(price=form.price + math.log(len(numbers))) for form in suited]
    if 1 < len(numbers) <= _MOST_COLUMNS:
        positive = [at for at in numbers if columns[at].min() > 0 and is_curve]
        sets = (c for n in range(2, len(positive) + 1) for c in itertools.combinations(positive, n))
        catalogue += [power_product(used) for used in sets if column in used]
        if all(len(set(columns[at])) <= _MOST_LEVELS for at in numbers):  # A designed experiment.
            catalogue.append(quadratic_surface(numbers))
    return forms.best(catalogue)


def smoothness(y: Indices | Floats, x: Floats) -> float:
    """By von Neumann's ratio: near 1 if neighbours along `x` are alike, and near 0 for noise."""
    steps = np.diff(y[np.argsort(x, kind="stable")])
    return float(1 - np.mean(steps**2) / (2 * np.var(y, ddof=1)))


class _Forms:
    """Forms of the input `column`. All are tried on some rows, and the best few on all."""

    def __init__(self, data: Dataset, gp: GpSettings, judge: Judge, column: int) -> None:
        self._data, self._gp, self._judge, encoding = data, gp, judge, data.encoding
        is_large = len(data.fitted) > _MOST_ROWS_TRIED
        self._some = Judge(data, gp, _MOST_ROWS_TRIED) if is_large else judge
        self._candidates: dict[tuple[str, bytes], Candidate] = {}
        self._axis = axis = Axis(self._some.seen.columns[column], self._some.seen.y)
        positions = {"x": column, "t": column} | {f"x{n}": n for n in range(len(encoding.inputs))}
        self._variables: dict[str, Nodes] = {n: [(VARIABLE, at)] for n, at in positions.items()}
        self._names, origin = {name: encoding.name(at) for name, at in positions.items()}, 0.0
        if axis.low > 2 * axis.span:
            unit = 10.0 ** (math.floor(math.log10(axis.span)) - 1)
            origin = float(f"{math.floor(axis.low / unit) * unit:.15g}")
            self._variables["t"] = [(SUBTRACT, 0.0), *self._variables["x"], (CONSTANT, origin)]
        self._names["start"] = f"{encoding.name(column)} = {origin:.15g}"

    def suits(self, form: StandardForm) -> bool:
        low, high, y = self._axis.low, self._axis.high, self._some.seen.y
        least, most = float(y.min()), float(y.max())
        are_shares = self._some.seen.noises[0].kind == "binomial"
        return {
            "any": True,
            "not negative": low >= 0,
            "positive": low > 0,
            "from zero": 0 <= low < high / 2,
            "many decades": 0 < 1000 * low < high and 0 < 100 * least < most,
            "with zero": low == 0,
            "dilutions": low >= 0 and float(np.median(self._axis.levels)) < high / 10,
            "steep": 0 < 4 * least < most and float(np.median(y)) < (least + most) / 2,
            "shares": are_shares,
            "shares of doses": are_shares and low >= 0,
        }[form.domain]

    def best(self, catalogue: list[StandardForm]) -> list[Candidate]:
        tried: dict[str, _Entry] = {}
        parents = {each.after for each in catalogue}
        for form in sorted(catalogue, key=lambda e: (bool(e.after), e.price + len(e.constants))):
            best = min(tried.values(), key=lambda entry: entry.length, default=None)
            if best and form.price - best.standard.price > self._most_gain(best, form):
                continue
            # While the best leaves a pattern, one that lags may still be the start of a better one.
            to_beat = math.inf
            if best and not (self._has_pattern(best) and form.name in parents):
                to_beat = best.length + _MARGIN
            entry = self._tried(form, to_beat, tried.get(form.after or ""))
            if entry and entry.length < (tried[form.name].length if form.name in tried else np.inf):
                tried[form.name] = entry
        entries = sorted(tried.values(), key=lambda entry: entry.length)[:_FINALISTS]
        entries = [self._converged(e) for e in entries if e.length < entries[0].length + _MARGIN]
        entries = sorted(map(self._by_label, entries), key=self._length)
        least = math.inf
        for place, entry in enumerate(entries):
            # The best is fitted to all rows, and to the last digit. That may put another first.
            if self._length(entry) < least:
                own = self._candidate(entry)
                fit = refitted(own.tree, own.form, self._data, self._gp.noise)
                entries[place] = entry._replace(constants=Formula.of(fit.tree, fit.places)[1])
                least = min(least, self._length(entries[place]))
        found = (self._candidate(each) for each in entries if _is_sound(each))
        return [each.candidate for each in self._judge.ranked(list(found))]

    def _tried(
        self, standard: StandardForm, to_beat: float, parent: _Entry | None
    ) -> _Entry | None:
        if standard.after and not (parent and self._has_pattern(parent)):
            return None
        formula, judge, seen = parse(standard.text, self._variables), self._some, self._some.seen
        n_constants, noises = len(formula.constants), seen.noises[:2]
        if n_constants > seen.n_conditions - 2 or not self._gp.allows(formula.tree):
            return None
        curve, roles = Curve(formula, seen.columns), _roles(standard, formula)
        guesses, limits = self._guesses(curve, roles, self._axis)
        goals = None  # With replicates or other columns, σ alone doesn't tell who will lead.
        if not parent and seen.n_conditions == len(seen.y) and len(seen.columns) == 1:
            goals = judge.goals(to_beat - standard.price, n_constants, noises)
        if parent:
            if 3 * n_constants > len(seen.y):
                return None
            left = seen.y - parent.formula.with_values(parent.constants).evaluate(seen.columns)
            added = self._guesses(curve, roles, Axis(self._axis.x, left))[0]
            known = dict(zip(parent.formula.constants, parent.constants, strict=True))
            for at, name in ((at, n) for at, n in enumerate(formula.constants) if n in known):
                added[:, at] = value = known[name]
                added[::2, at] /= 1 + (roles[at] == "width")  # One peak may have covered two.
                if name == "height":  # All are peaks, or all are dips.
                    limits[bool(value < 0)][np.char.startswith(formula.constants, name)] = 0
            limits.high[np.equal(roles, "width")] = self._axis.span / 8  # Wide ones fit any curve.
            guesses = np.concatenate([added, guesses])
        descent = Descent(curve, noises, limits, is_quick=True)
        started = descent.started(guesses, 4 if standard.after else 2, self._axis.x)
        trials, entries = descent.descended(started, _STEPS, _LEAST_GAIN, goals=goals), []
        counted = Candidate(formula.tree, "form", n_constants=n_constants)
        for constants, values, noise in descent.finished(trials):
            length = judge.evidence(values, counted, noise)[0]
            left = noise.residuals(values)  # Their ranks would hide a narrow peak.
            pattern = max(smoothness(e, self._axis.x) for e in (np.argsort(np.argsort(left)), left))
            fitted = constants, limits, noise, length + standard.price, pattern
            entries.append(_Entry(standard, formula, formula, *fitted))
        return min(filter(_is_sound, entries), key=lambda entry: entry.length, default=None)

    def _has_pattern(self, entry: _Entry) -> bool:
        return bool(entry.pattern > 2 / len(self._axis.x) ** 0.5)

    def _most_gain(self, best: _Entry, form: StandardForm) -> float:
        """What another form of one column could gain at most: it can only take up the pattern."""
        n_rows, has_others = len(self._axis.x), len(self._some.seen.columns) > 1
        left = 1 - abs(best.pattern) - 2.5 / n_rows**0.5
        gain = math.inf if has_others or left < 0.3 else -n_rows / 2 * math.log(min(left, 1))
        return gain - Price.CONSTANT * (len(form.constants) - len(best.constants))

    def _guesses(self, curve: Curve, roles: list[str], axis: Axis) -> tuple[Floats, Limits]:
        """Spread evenly over all combinations, by Roberts's additive sequence."""
        is_guessed, ratio = np.isin(roles, _LINEAR_ROLES, invert=True), 1.5
        for _ in range(10):
            ratio = (1 + ratio) ** (1 / (1 + max(int(is_guessed.sum()), 1)))
        turns = np.arange(_GUESSES[min(is_guessed.sum(), len(_GUESSES) - 1)])
        shares = (0.5 + ratio ** -np.cumsum(is_guessed, dtype=float)[:, None] * turns) % 1
        values, low, high = map(np.array, zip(*map(axis.guesses, roles, shares), strict=True))
        if rates := _rates_in_order(roles):
            values[rates] = np.sort(values[rates], axis=0) * [[1], [1.5]]
        if "logarithm" in roles:  # Of a factor, to the base 10.
            values[at := roles.index("logarithm")] = 0
            factors = np.abs(self._some.seen.y) / curve.values(values.T)
            values[at] = np.median(np.log10(factors), axis=1)
        return values.T, Limits(low, high)

    def _converged(self, entry: _Entry) -> _Entry:
        seen, count = self._judge.seen, len(entry.constants)
        curve = Curve(entry.formula, seen.columns)
        noise = next(each for each in seen.noises if each.knee == entry.noise.knee)
        kept = noise.sound(curve.values(entry.constants[None])[0], count)
        constants = Descent(curve, [noise], entry.limits).converged(entry.constants, kept, 0.01)
        is_phase = np.equal(_roles(entry.standard, entry.formula), "phase")
        constants = np.where(is_phase, (constants + math.pi) % math.tau - math.pi, constants)
        return entry._replace(constants=constants, noise=noise)

    def _by_label(self, entry: _Entry) -> _Entry:
        """With one constant after another differing between labels, for as long as that pays."""
        while options := list(self._separated(entry)):
            promising = sorted(options, key=lambda each: each.length)[:2]
            best = min(map(self._converged, promising), key=self._length)
            if not self._length(best) < self._length(entry):
                break
            # What looked like absolute noise may have been the labels' differences.
            noises = self._judge.seen.noises[:2]
            others = (best._replace(noise=each) for each in noises if each is not best.noise)
            entry = min([best, *map(self._converged, others)], key=self._length)
        return entry

    def _separated(self, entry: _Entry) -> Iterator[_Entry]:
        """Their `length` only ranks them, by Rao's score test."""
        seen, noise, indicators = self._judge.seen, entry.noise, indicators_of(self._data.encoding)
        shared = [name for name in entry.written.constants if "[" not in name]
        n_options = max(len(shared) * len(indicators), 1)
        price = entry.standard.price + Price.BY_LABEL + math.log(n_options)
        for name, (column, labels) in itertools.product(shared, indicators.items()):
            formula, sources = entry.formula.by_label(entry.formula.constants.index(name), labels)
            curve = Curve(formula, seen.columns)
            (values,), (slopes,) = curve.with_slopes(entry.constants[None, sources])
            slopes = np.nan_to_num(slopes * noise.precisions(values)).T
            slopes /= np.abs(slopes).max(axis=0) + 1e-300
            residuals = noise.pearson(values)
            left = residuals - slopes @ np.linalg.lstsq(slopes, residuals)[0]
            names = tuple(e + f"[{column}]" * (e == name) for e in entry.written.constants)
            if len(sources) < seen.n_conditions - 1 and self._gp.allows(formula.tree):
                yield _Entry(
                    entry.standard._replace(price=price),
                    entry.written._replace(constants=names),
                    formula,
                    entry.constants[sources],
                    Limits(entry.limits.low[sources], entry.limits.high[sources]),
                    noise,
                    len(left) / 2 * math.log(left @ left + 1e-300) + Price.CONSTANT * len(sources),
                )

    def _length(self, entry: _Entry) -> float:
        return self._judge.judged(self._candidate(entry)).length if _is_sound(entry) else math.inf

    def _candidate(self, entry: _Entry) -> Candidate:
        """The same one each time, so that the judge looks at it once."""
        if (key := (entry.standard.name, entry.constants.tobytes())) not in self._candidates:
            self._candidates[key] = self._described(entry)
        return self._candidates[key]

    def _described(self, entry: _Entry) -> Candidate:
        standard, formula, named, is_unseen = entry.standard, entry.formula, [], False
        every = zip(formula.constants, entry.constants, *entry.limits, strict=True)
        for at, (name, value, *ends) in enumerate(every):
            role, text = standard.constants[name.partition("[")[0]]
            meaning = text.format(
                half_life=f"{np.log(2) / value:.4g}", fwhm=f"{2.35482 * value:.4g}", **self._names
            )
            low, high = (float(end) if np.isfinite(end) else None for end in ends)
            named.append(NamedConstant(name, formula.places(at), meaning, (low, high)))
            is_unseen |= self._axis.is_unseen(role, value)
        text = formula_text(entry.written, self._data.encoding)
        form = Form(standard.name, tuple(named), entry.noise.kind, text=text)
        price = standard.price + Price.UNSEEN_PLACE * is_unseen
        return Candidate(formula.with_values(entry.constants), "form", price, form)


def _roles(standard: StandardForm, formula: Formula) -> list[str]:
    return [standard.constants[name.partition("[")[0]][0] for name in formula.constants]


def _rates_in_order(roles: list[str]) -> list[int]:
    """The positions of the slower and the faster of two rates, which could otherwise swap."""
    pair = ("slower rate", "rate") if "slower rate" in roles else ("rate", "faster rate")
    return [roles.index(role) for role in pair] if set(pair) <= set(roles) else []


def _is_sound(entry: _Entry) -> bool:
    """A constant that ends at a limit no longer means what its name says."""
    roles = _roles(entry.standard, entry.formula)
    is_within = (entry.limits.low < entry.constants) & (entry.constants < entry.limits.high)
    return bool(is_within.all() and (np.diff(entry.constants[_rates_in_order(roles)]) > 0).all())
