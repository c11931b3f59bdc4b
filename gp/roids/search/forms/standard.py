"""Fitting the catalogue's standard forms to a table, and ranking them."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from roids.data.encoding import Encoding
from roids.expression.form import Form
from roids.expression.operators import ADD, CONSTANT, MULTIPLY, SUBTRACT, VARIABLE
from roids.expression.parsing import Formula, Nodes, parse
from roids.expression.trees import Tree, tree_of
from roids.search.fitting.noise import Floats
from roids.search.forms.evidence import Observations
from roids.search.forms.fitted import FULL_PRECISION, Fit, converged, fits_of
from roids.search.forms.fitter import Fitter, Limits
from roids.search.forms.plausibility import price_of_features
from roids.search.forms.roles import Axis
from roids.search.forms.slopes import Curve
from roids.search.shapes import SHAPES, StandardForm

_GUESSES = (1, 12, 32, 48)  # By the number of constants that the form is not linear in.
_STEPS, _LEAST_GAIN = 15, 0.1
_FINALISTS, _VARIED = 8, 3
_ALIKE = 2.5  # In nats: forms that differ by less fit about as well.
_MARGIN = 7.0  # In nats. A form that lags further is given up.
_MOST_RIVALS, _MOST_POWERS = 3, 4
_PRICE_OF_AN_UNSEEN_PLACE = 2.0
_PRICE_OF_A_SHIFT, _MOST_SHIFTS = 1.0, 3


class Ranked(NamedTuple):
    tree: Tree
    form: Form
    length: float


class _Entry(NamedTuple):
    standard: StandardForm
    fit: Fit
    limits: Limits

    @property
    def length(self) -> float:
        return self.fit.length + self.standard.price


class StandardForms:
    """Forms of the input `column`. All are tried on the rows of `some`, and the best on `seen`."""

    def __init__(
        self, some: Observations, seen: Observations, encoding: Encoding, column: int
    ) -> None:
        self._some, self._seen, self._encoding, self._column = some, seen, encoding, column
        self._axis = axis = Axis(some.columns[column], some.y)
        x: Nodes = [(VARIABLE, float(column))]
        self._variables, self._names = {"x": x, "t": x}, {"x": encoding.name(column)}
        for at in range(len(encoding.inputs)):
            self._variables[f"x{at}"] = [(VARIABLE, float(at))]
            self._names[f"x{at}"] = encoding.name(at)
        origin = 0.0
        if axis.low > 2 * axis.span:
            unit = 10.0 ** (math.floor(math.log10(axis.span)) - 1)
            origin = float(f"{math.floor(axis.low / unit) * unit:.15g}")
            self._variables["t"] = [(SUBTRACT, 0.0), *x, (CONSTANT, origin)]
        self._names["start"] = f"{encoding.name(column)} = {origin:.15g}"

    def ranked(self, is_allowed: Callable[[Tree], bool]) -> list[Ranked]:
        """The best few, from the best."""
        forms = [form for shape in SHAPES for form in shape.forms if self._suits(form.domain)]
        entries: list[_Entry] = []
        for form in sorted([*forms, *self._power_laws()], key=lambda f: f.price + len(f.constants)):
            to_beat = min((entry.length for entry in entries), default=math.inf) + _MARGIN
            if entry := self._tried(form, is_allowed, to_beat):
                entries.append(entry)
        entries = sorted(entries, key=lambda entry: entry.length)[:_FINALISTS]
        entries = [self._converged(e, _LEAST_GAIN) for e in entries if e.length < to_beat]
        entries += [each for entry in entries[:_VARIED] for each in self._by_category(entry)]
        pairs = sorted(((self._ranked(e), e) for e in entries), key=lambda pair: pair[0].length)
        found: dict[str, Ranked] = {}
        for each, entry in pairs:
            if not found:
                each = self._ranked(self._converged(entry, FULL_PRECISION))
            if each.length < math.inf and is_allowed(each.tree):
                found.setdefault(each.form.name or "", each)
        return [_with_rivals(each, found) for each in found.values()]

    def _suits(self, domain: str) -> bool:
        low, high, y = self._axis.low, self._axis.high, self._some.y
        least, most = float(y.min()), float(y.max())
        return {
            "any": True,
            "not negative": low >= 0,
            "positive": low > 0,
            "from zero": 0 <= low < high / 2,
            "many decades": 0 < 1000 * low < high and 0 < 100 * least < most,
            "with zero": low == 0,
            "steep": 0 < 4 * least < most and float(np.median(y)) < (least + most) / 2,
        }[domain]

    def _power_laws(self) -> Iterator[StandardForm]:
        """The one form of several columns: a product of powers of the column and some others."""
        inputs, columns = self._encoding.inputs, self._some.columns
        numbers = [at for at, e in enumerate(inputs) if e.form == "value" and columns[at].min() > 0]
        for count in range(2, len(numbers) + 1) if len(numbers) <= _MOST_POWERS else ():
            for used in (c for c in itertools.combinations(numbers, count) if self._column in c):
                text = "*".join(["a", *(f"x{at}^b{n}" for n, at in enumerate(used, 1))])
                constants = {"a": ("free", "the factor")} | {
                    f"b{n}": ("exponent", f"the exponent of {{x{at}}}")
                    for n, at in enumerate(used, 1)
                }
                yield StandardForm("product of powers", text, count, constants)

    def _tried(
        self, standard: StandardForm, is_allowed: Callable[[Tree], bool], to_beat: float
    ) -> _Entry | None:
        formula, some = parse(standard.text, self._variables), self._some
        if len(formula.constants) > some.n_conditions - 2 or not is_allowed(formula.tree):
            return None
        roles = [standard.constants[name][0] for name in formula.constants]
        curve = Curve(formula, some.columns)
        guesses, limits = self._guesses(curve, roles)
        fitter = Fitter(curve, some.noises, limits, projects=False)
        goals = some.log_sigmas(to_beat - standard.price, len(roles))
        trials = fitter.descended(fitter.started(guesses, 2), _STEPS, _LEAST_GAIN, goals=goals)
        fits = [fit for fit in fits_of(fitter, trials, some) if _is_sound(fit, roles, limits)]
        return _Entry(standard, min(fits, key=lambda fit: fit.length), limits) if fits else None

    def _guesses(self, curve: Curve, roles: list[str]) -> tuple[Floats, Limits]:
        """Spread evenly over all combinations, by Roberts's additive sequence."""
        is_guessed = np.isin(roles, ("free", "positive", "logarithm"), invert=True)
        ratio = 1.5
        for _ in range(10):
            ratio = (1 + ratio) ** (1 / (1 + max(int(is_guessed.sum()), 1)))
        turns = np.arange(_GUESSES[min(is_guessed.sum(), len(_GUESSES) - 1)])
        shares = (0.5 + ratio ** -np.cumsum(is_guessed, dtype=float)[:, None] * turns) % 1
        values, low, high = map(np.array, zip(*map(self._axis.guesses, roles, shares), strict=True))
        if rates := _rates_in_order(roles):
            values[rates] = np.sort(values[rates], axis=0) * [[1], [1.5]]
        if "logarithm" in roles:  # Of a factor, to the base 10.
            values[at := roles.index("logarithm")] = 0
            values[at] = np.median(np.log10(np.abs(self._some.y) / curve.values(values.T)), axis=1)
        return values.T, Limits(low, high)

    def _converged(self, entry: _Entry, least_gain: float) -> _Entry:
        seen = self._seen
        fitter = Fitter(Curve(entry.fit.formula, seen.columns), seen.noises, entry.limits)
        is_far = seen.outliers(entry.fit.tree.evaluate(seen.columns), entry.fit.noise)
        return entry._replace(fit=converged(fitter, entry.fit, seen, least_gain, is_far))

    def _by_category(self, entry: _Entry) -> Iterator[_Entry]:
        """With one constant after another differing between labels, for as long as that pays."""
        seen, n_own = self._seen, len(entry.fit.constants)
        inputs = [at for at, e in enumerate(self._encoding.inputs) if e.form in ("label", "groups")]
        for _ in range(_MOST_SHIFTS * bool(inputs)):
            fit, noise = entry.fit, seen.noises[entry.fit.noise]
            values, slopes = Curve(fit.formula, seen.columns).with_slopes(fit.constants[None])
            slopes = slopes[0] * noise.root_weights / np.hypot(1, values / noise.knee)
            slopes = np.nan_to_num(slopes / np.abs(slopes).max(axis=1, keepdims=True))
            # Rao's score test says which promises most.
            whole = (slopes[:n_own, None] * seen.columns[inputs]).reshape(-1, len(seen.y))
            basis = np.linalg.qr(slopes.T)[0]
            rest = whole - whole @ basis @ basis.T
            norms = (rest**2).sum(axis=1) + 1e-9 * (whole**2).sum(axis=1)
            scores = np.nan_to_num((rest @ noise.residuals(values[0])) ** 2 / norms)
            constant, at = divmod(int(scores.argmax()), len(inputs))
            price = _PRICE_OF_A_SHIFT + math.log(len(scores))
            shifted = self._converged(
                self._shifted(entry, constant, inputs[at], price), _LEAST_GAIN
            )
            if not shifted.length < entry.length:
                return
            yield (entry := shifted)

    def _shifted(self, entry: _Entry, constant: int, position: int, price: float) -> _Entry:
        (tree, names), standard = entry.fit.formula, entry.standard
        added = [(MULTIPLY, 0.0), (VARIABLE, -1.0 - len(names)), (VARIABLE, float(position))]
        nodes: Nodes = []
        for node in zip(tree.ops.tolist(), tree.values.tolist(), strict=True):
            nodes += [(ADD, 0.0), node, *added] if node == (VARIABLE, -1 - constant) else [node]
        name = f"{names[constant]}_{1 + sum(e.startswith(names[constant] + '_') for e in names)}"
        meaning = {name: ("free", f"what {{x{position}}} adds to {names[constant]}")}
        formula = Formula(tree_of(nodes), (*names, name))
        return _Entry(
            standard._replace(
                price=standard.price + price, constants={**standard.constants, **meaning}
            ),
            replace(entry.fit, formula=formula, constants=np.append(entry.fit.constants, 0.0)),
            Limits(np.append(entry.limits.low, -np.inf), np.append(entry.limits.high, np.inf)),
        )

    def _ranked(self, entry: _Entry) -> Ranked:
        fit, seen, tree = entry.fit, self._seen, entry.fit.tree
        roles, texts = zip(*map(entry.standard.constants.get, fit.formula.constants), strict=True)
        meanings = [
            text.format(half_life=f"{np.log(2) / k:.4g}", fwhm=f"{2.35482 * k:.4g}", **self._names)
            for text, k in zip(texts, fit.constants, strict=True)
        ]
        length = entry.length + price_of_features(tree, seen.columns, seen.noises[fit.noise])
        length += _PRICE_OF_AN_UNSEEN_PLACE * any(map(self._axis.is_unseen, roles, fit.constants))
        form = fit.form(seen, entry.standard.name, meanings)
        return Ranked(tree, form, length if _is_sound(fit, list(roles), entry.limits) else math.inf)


def _rates_in_order(roles: list[str]) -> list[int]:
    """The positions of the slower and the faster of two rates, which could otherwise swap."""
    pair = ("slower rate", "rate") if "slower rate" in roles else ("rate", "faster rate")
    return [roles.index(role) for role in pair] if set(pair) <= set(roles) else []


def _is_sound(fit: Fit, roles: list[str], limits: Limits) -> bool:
    """A constant that ends at a limit no longer means what its name says."""
    rates = fit.constants[_rates_in_order(roles)]
    is_within = (limits.low < fit.constants) & (fit.constants < limits.high)
    return bool(fit.length < math.inf and is_within.all() and (np.diff(rates) > 0).all())


def _with_rivals(own: Ranked, found: dict[str, Ranked]) -> Ranked:
    rivals = (n for n, e in found.items() if e is not own and e.length < own.length + _ALIKE)
    return own._replace(form=replace(own.form, rivals=tuple(rivals)[:_MOST_RIVALS]))
