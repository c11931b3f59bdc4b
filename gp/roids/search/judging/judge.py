"""Why a formula is chosen: it gives the shortest description of the targets.

That description is in nats, and adds up

1. the misfit, under the likeliest noise, with the gross errors named one by one;
2. the digits that the fitted constants need;
3. the price of the shape, from `Price`, which is how seldom such a shape is the true one;
4. the price of poles and turns that the data does not show, and of running away beyond it.

Unless a standard form leads on a table of one numeric column, the formula is partly or wholly a
means to predict, and users measure that by squared errors. So those then count for a share of the
misfit: see `_aim`.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import Dataset, frozen_generator, some_rows
from roids.expression import operators
from roids.expression.algebra.signs import with_fewest_signs
from roids.expression.form import Form, Rival
from roids.expression.prediction import evaluated
from roids.expression.trees import Tree
from roids.search.fitting.fit import Fit, refitted
from roids.search.fitting.noise import Mask, Misfit, Noise, sigma_of
from roids.search.fitting.observations import MOST_ROWS, Observations
from roids.search.fitting.tidying import fitted_places, tidied, with_fewest_digits
from roids.search.judging.plausibility import FAR, far_rows, grid_along, has_pole, probes, turns
from roids.search.settings import ARITHMETIC, GpSettings


class Price:
    """In nats. Each standard form's own is beside it in the catalogue."""

    # A fitted constant costs the logarithm of its range over its error, but at least this much.
    CONSTANT, WEIGHT = 2.8, 1.9  # The second is for one that multiplies a column of a regression.
    FEW_ROWS = 0.7  # More for each constant, times the constants for each row that is left.
    # The nodes of a formula that a search composed. A column costs the logarithm of their number.
    ARITHMETIC, FUNCTION, NUMBER = 0.2, 1.5, 0.7
    ROUND_NUMBER = 2.0  # More for one such as π/3, which a fitted one may have lain near by chance.
    # On noisy data some curve of thousands fits by luck. So the 6th to 20th node cost this more.
    LUCK, LUCKY_NODES = 0.9, (5, 20)
    # Real measurements stray a little from any law, and to follow that is worth no loss of meaning.
    # This is for being no standard form, and for each of up to 30 rows. The columns share it.
    UNNAMED, UNNAMED_A_ROW = 2.0, 0.15
    # On a large table a slight gain is real but no use. A node must gain this for each row, and
    # one past the 50th of a law or a sum twice as much. A sum pays about what a regression on its
    # terms does, or that would win with a worse fit.
    LAW_NODE_A_ROW, SUM_NODE_A_ROW, TERM_NODE_A_ROW, YES_NO_NODE_A_ROW = 0.002, 0.001, 7e-4, 1e-4
    REGRESSION, TERM_NODE = 2.0, 0.4  # For being one, and for a node of a term that is not linear.
    CURVE = 4.0  # For a curved form, times the share of the variance left: a cloud shows no law.
    BY_LABEL = 1.0  # For letting a form's constant differ between labels, and for saying which.
    UNSEEN_PLACE = 2.0  # For a peak, a midpoint or a half-life that the data doesn't show.
    # Against fitting relative errors: once, for each row, and for falling short of the mean.
    RELATIVE, RELATIVE_A_ROW, BIAS = 1.0, 0.02, 0.25
    RELATIVE_OWN_A_ROW = 0.5  # Whoever brings a form expects ordinary least squares.
    # A pole near the rows, once and for each row. One among them costs three times as much.
    POLE, POLE_A_ROW, POLE_AT_ZERO = 10.0, 0.1, 2.0
    FAR_ROW = 0.3  # The chance of one among as many new rows. It counts for rough formulas alone.
    TURN, CHANGE_OF_SIGN = 3.0, 1.5
    FALSE_WAVE, FALSE_WAVE_A_ROW = 8.0, 0.6  # It may fit far better than any true shape.


NOISY, PRECISE = 0.35, 0.01  # σ over the targets' deviation.
_ALIKE, _MOST_RIVALS = 2.5, 3  # Forms that differ by fewer nats fit about as well.
_SHORT, _LONG = 20, 40  # In nodes.
_ROUGH = {True: 0.3, False: 0.03}  # The relative σ past which a short or a long one is no law.
_MOST_SHARE = 0.9  # Of the squared errors. They can't tell an exact law from a close one.
_TIDIED, _LEAST_GAIN_ON_THE_FRONT = 3, 1.0
_LINES = ("constant", "straight line")
_WAVES = [operators.NAMES.index(name) for name in ("sin", "cos")]


@dataclass(frozen=True, eq=False)
class Candidate:
    """What a search proposes. `price` is that of a form, or of a regression's choice of terms."""

    tree: Tree
    origin: Literal["form", "law", "sum", "regression"]
    price: float = 0.0
    form: Form | None = None
    n_constants: float | None = None  # If they count for less than their number, being shrunk.
    judged_by: Tree | None = None  # As fitted to fewer rows, which shows if it was overfitted.


class Judged(NamedTuple):
    length: float
    misfit: float  # With its poles, but no other price.
    candidate: Candidate
    noise: Noise
    own: Misfit
    values: Floats


class Judge:
    def __init__(self, data: Dataset, gp: GpSettings, most_rows: int = MOST_ROWS) -> None:
        self._data, self._gp = data, gp
        self.seen = Observations(data, some_rows(data.fitted, most_rows), gp.noise)
        self._probes = probes(self.seen.columns, frozen_generator("probes", 0))
        self._far = far_rows(self.seen.columns)
        self._judged: dict[Candidate, Judged] = {}

    def decide(self, candidates: list[Candidate]) -> list[Candidate]:
        """The model and then the front. There is none if no candidate is finite on every row."""
        if not (ranked := self.ranked(candidates)):
            return []
        share, is_rough, trusted = self._aim(ranked)

        def aimed(each: Judged) -> Judged:
            if not share or each.length == math.inf:
                return each
            length, own = self.evidence(each.values, each.candidate, self.seen.noises[0], trusted)
            before = self.evidence(each.values, each.candidate, each.noise, each.own.kept)[0]
            change = own.nats - each.own.nats
            return each._replace(
                length=each.length + share * (length - before), misfit=each.misfit + share * change
            )

        def tidy(each: Judged) -> Candidate:
            """A sum was fitted to more rows than are here, and keeps its constants."""
            own, noise = each.candidate, self.seen.noises[0] if is_rough else each.noise
            tree = tidied(own.tree, self.seen.columns, noise, may_refit=own.origin == "law")
            return replace(own, tree=tree)

        ranked = sorted(map(aimed, ranked), key=_length)
        for place, each in enumerate(ranked[:_TIDIED]):
            if each.candidate.origin == "law":
                ranked[place] = aimed(self.judged(tidy(each)))
        ranked.sort(key=_length)
        for best in (each for each in ranked if each.length < math.inf):
            model = tidy(best) if best.candidate.origin == "sum" else best.candidate
            if model.origin == "law" and not is_rough:
                places = fitted_places(model.tree)
                fit = refitted(model.tree, None, self._data, self._gp.noise, places)
                model = replace(model, tree=fit.tree)
            model = self._with_rivals(best, ranked) if model.form else self._short(model, best)
            is_finite = np.isfinite(evaluated(model.tree, self._data.table.X)).all()
            if is_finite and self._gp.allows(model.tree):
                return [model, *self._front(ranked, len(model.tree.ops))]
        return []

    def ranked(self, candidates: list[Candidate]) -> list[Judged]:
        every = (self.judged(each) for each in candidates if self._gp.allows(each.tree))
        return sorted((each for each in every if each.length < math.inf), key=_length)

    def judged(self, candidate: Candidate) -> Judged:
        if candidate in self._judged:
            return self._judged[candidate]
        form, tree = candidate.form, candidate.tree
        values = (candidate.judged_by or tree).evaluate(self.seen.columns)
        noises = [each for each in self.seen.noises if not form or each.kind == form.noise]
        options = [(*self.evidence(values, candidate, each), each) for each in noises]
        length, own, noise = min(options, key=lambda option: option[0])
        poles, features = self._of_features(tree, values, noise) if length < math.inf else (0, 0)
        noisiness = min(own.sigma / noise.deviation, 1)
        length += self._of_shape(candidate, noisiness) + poles + features
        if length < math.inf and len(tree.inputs) > 1 and not form and not noise.is_discrete:
            length += min(noisiness / NOISY, 1) ** 4 * self._of_running_away(tree, values, own.kept)
        self._judged[candidate] = Judged(length, own.nats + poles, candidate, noise, own, values)
        return self._judged[candidate]

    def evidence(
        self, values: Floats, candidate: Candidate, noise: Noise, kept: Mask | None = None
    ) -> tuple[float, Misfit]:
        """Parts 1 and 2: the negative logarithm of the marginal likelihood.

        Unlike a likelihood at the best σ, it gives no credit for threading through few rows.
        """
        form, tree = candidate.form, candidate.tree
        count = candidate.n_constants or len(form.constants if form else fitted_places(tree))
        if not np.isfinite(values).all():
            return math.inf, Misfit(math.inf, math.inf, np.ones(len(values), np.bool_))
        own, n_rows = noise.misfit(values, count, kept), len(values)
        least = Price.WEIGHT if candidate.origin == "regression" else Price.CONSTANT
        each = max(self._range(noise, count), least + math.log(own.sigma * own.inflation))
        each += Price.FEW_ROWS * (count - 1) / max(n_rows - count, 1)
        bias = Price.BIAS * n_rows * min(own.sigma, 0.5) ** 2 if noise.knee else 0
        return own.nats + count * each + self._of_noise(noise) + bias, own

    def goals(self, length: float, n_constants: int, noises: list[Noise]) -> Floats:
        """For each noise, about the ln σ at which a form's evidence would be that length."""

        def goal(noise: Noise) -> float:
            slopes = 1 if noise.knows_sigma else noise.scale.slopes(noise.y) / noise.unit
            rest = length - n_constants * self._range(noise, n_constants) - self._of_noise(noise)
            rest += float(np.sum(np.log(slopes)))
            return rest / (len(noise.y) - n_constants) - math.log(math.tau * math.e) / 2

        return np.array([goal(each) for each in noises])

    def _range(self, noise: Noise, count: float) -> float:
        """The logarithm of a constant's range over its error, if σ is 1."""
        return math.log(noise.deviation * math.sqrt(len(noise.y) / max(count, 1))) - 0.5

    def _of_noise(self, noise: Noise) -> float:
        price = Price.RELATIVE + Price.RELATIVE_A_ROW * len(noise.y)
        return price + 2 * self.seen.odds_against(noise) - 1 if noise.knee else 0.0

    def _of_shape(self, candidate: Candidate, noisiness: float) -> float:
        if candidate.origin == "regression":
            return candidate.price
        if form := candidate.form:
            return candidate.price + Price.CURVE * noisiness**2 * (form.name not in _LINES)
        tree, n_rows, (first, last) = candidate.tree, self.seen.n_conditions, Price.LUCKY_NODES
        size, numbers = len(tree.ops), np.abs(tree.values[tree.ops == operators.CONSTANT])
        n_columns, n_fitted = np.sum(tree.ops == operators.VARIABLE), len(fitted_places(tree))
        n_plain = np.count_nonzero(np.isin(tree.ops, ARITHMETIC))
        unnamed = Price.UNNAMED + Price.UNNAMED_A_ROW * min(n_rows, 30)
        unnamed += Price.ROUND_NUMBER * (np.sum(~np.isin(numbers, (0.5, 1, 2, 3))) - n_fitted)
        # Precise rows can show a law with round numbers and hardly any other, such as Kepler's.
        unnamed *= min((noisiness / PRECISE) ** 2 + max(n_fitted - 1, 0) / 2, 1)
        a_row = Price.SUM_NODE_A_ROW if candidate.origin == "sum" else Price.LAW_NODE_A_ROW
        return float(
            n_columns * math.log(1 + len(self.seen.columns))
            + len(numbers) * Price.NUMBER
            + n_plain * Price.ARITHMETIC
            + (size - n_columns - len(numbers) - n_plain) * Price.FUNCTION
            + min(noisiness / NOISY, 1) ** 2 * Price.LUCK * (min(max(size, first), last) - first)
            + unnamed / (len(tree.inputs) or math.inf)
            + max(size, 2 * size - 50) * n_rows * a_row
        )

    def _of_features(self, tree: Tree, values: Floats, noise: Noise) -> tuple[float, float]:
        """The prices of its poles, and of all else that a curve of one column does unseen."""
        columns, pole = self.seen.columns, Price.POLE + Price.POLE_A_ROW * len(values)
        if has_pole(tree, columns):
            return 3 * pole, 0
        numbers = [at for at in tree.inputs if self._data.encoding.inputs[at].form == "value"]
        if len(numbers) != 1:
            return pole * has_pole(tree, self._probes), 0
        places, is_observed = grid_along(columns[numbers[0]])
        grid = np.repeat(columns[:, [np.argsort(values)[len(values) // 2]]], len(places), axis=1)
        grid[numbers[0]] = places
        if has_pole(tree, grid):
            return 3 * pole, 0
        curve = tree.evaluate(grid)
        sigma = sigma_of(np.abs(noise.scale.bent(noise.start) - noise.scale.bent(values)))
        n_shown, n_others = turns(noise.scale.bent(curve), is_observed, sigma)
        is_no_share = noise.kind == "binomial" and not 0 <= curve.min() <= curve.max() <= 1
        price = Price.TURN * (min(n_others, 3) + is_no_share)
        price += Price.CHANGE_OF_SIGN * (noise.start.min() > 0 > curve[-1])
        if 0 < places[is_observed][0] < places[is_observed][-1] / 20:
            grid[numbers[0]] = 0
            price += Price.POLE_AT_ZERO * np.isinf(tree.evaluate(grid[:, :1])[0])
        if np.isin(tree.ops, _WAVES).any() and n_shown < 2 and len(tree.inputs) == 1:
            price += Price.FALSE_WAVE + Price.FALSE_WAVE_A_ROW * len(values)
        return 0, float(price)

    def _of_running_away(self, tree: Tree, values: Floats, kept: Mask) -> float:
        """What the squared errors would gain from a new row that lies far out."""
        y, middle = self.seen.y[kept], np.median(self.seen.y)
        reach = np.abs(tree.evaluate(self._far[:, kept]) - middle).max()
        reach = np.maximum(reach, np.abs(tree.evaluate(self._probes) - middle).max() / 2)
        excess = np.maximum(reach - FAR * np.abs(y - middle).max(), 0) ** 2
        gain = np.log1p(Price.FAR_ROW * excess / (np.sum((y - values[kept]) ** 2) + 1e-300))
        return float(len(y) / 2 * np.fmin(gain, 1))

    def _aim(self, ranked: list[Judged]) -> tuple[float, bool, Mask]:
        """The squared errors' share, whether no law was found, and the rows on which they count.

        Beside a law with relative errors, the share is that of the rows with large targets. A long
        formula may lead only by calling wrong the rows that it can't fit. So with one, a row is
        wrong only if it and the best of another origin agree better than either does with the row.
        """
        (_, _, leader, noise, own, values), plain = ranked[0], self.seen.noises[0]
        size, trusted = len(leader.tree.ops), noise.sound(values, len(fitted_places(leader.tree)))
        n_numbers = sum(each.form == "value" for each in self._data.encoding.inputs)
        if (leader.form and n_numbers == 1) or plain.kind != "absolute":
            return 0, False, trusted
        others = [each.values for each in ranked if each.candidate.origin != leader.origin]
        if size > _LONG and others:
            first, second = plain.residuals(values), plain.residuals(others[0])
            trusted |= np.minimum(np.abs(first), np.abs(second)) <= np.abs(first - second)
        if not noise.knee or own.sigma > _ROUGH[size <= _SHORT]:
            return _MOST_SHARE, bool(noise.knee), trusted
        sizes = np.abs(plain.y[trusted]) + 1e-300
        squares = (sizes / sizes.max()) ** 2
        n_large = float(squares.sum() ** 2 / (squares**2).sum()) * (4 if size > _LONG else 1)
        return min(n_large / len(values), _MOST_SHARE), False, trusted

    def trusted(self, candidates: list[Candidate]) -> Mask:
        """The rows of `seen` that the best of these don't take for wrong."""
        ranked = self.ranked(candidates)
        return self._aim(ranked)[2] if ranked else np.ones(len(self.seen.y), np.bool_)

    def _short(self, candidate: Candidate, judged: Judged) -> Candidate:
        """With no more digits than its fit needs. A form keeps them all."""
        if candidate.form:
            return candidate
        tree, noises = with_fewest_signs(candidate.tree), [judged.noise, self.seen.noises[0]]
        return replace(candidate, tree=with_fewest_digits(tree, self.seen.columns, noises))

    def _with_rivals(self, best: Judged, ranked: list[Judged]) -> Candidate:
        own = best.candidate.form
        assert own
        rivals: dict[str | None, Rival] = {}
        for length, _, each, *_ in ranked:
            form, lag = each.form, length - best.length
            is_wanted = lag < _ALIKE and len(rivals) < _MOST_RIVALS
            if is_wanted and form and form.name and form.name not in (own.name, *rivals):
                errors = Fit(each.tree, form, self._data, self._gp.noise).standard_errors.tolist()
                constants = tuple(
                    (e.name, float(each.tree.values[e.places[0]]), error if error >= 0 else None)
                    for e, error in zip(form.constants, errors, strict=True)
                )
                rivals[form.name] = Rival(form.name, form.text or "", lag, constants)
        ranking = tuple(rivals.values())
        form = replace(own, rivals=tuple(e.name for e in ranking), ranking=ranking)
        return replace(best.candidate, form=form)

    def _front(self, ranked: list[Judged], own_size: int) -> list[Candidate]:
        """Those that fit clearly better than all smaller ones. Of equals, a standard form stays."""

        def misfit(each: Judged) -> float:
            """A misfit with σ integrated out is that of the rows which the constants leave over."""
            count = len(fitted_places(each.candidate.tree))
            return each.misfit + count * (math.log(each.own.sigma) + 1) - bool(each.candidate.form)

        front, to_beat = [], math.inf
        for each in sorted(ranked, key=lambda each: (len(each.candidate.tree.ops), misfit(each))):
            if misfit(each) < to_beat and len(each.candidate.tree.ops) != own_size:
                own = self._short(each.candidate, each)
                front += [own] * self._gp.allows(own.tree)
            to_beat = min(to_beat, misfit(each) - _LEAST_GAIN_ON_THE_FRONT)
        return front


def _length(each: Judged) -> float:
    return each.length
