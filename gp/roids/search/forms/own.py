"""The user's own form, `gp.formula`: checked against the table, and fitted from no given start."""

import itertools
from dataclasses import replace

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import Dataset, frozen_generator
from roids.errors import InvalidInputError, shortened
from roids.expression.export.text.readable import formula_text
from roids.expression.form import Form, NamedConstant, NoiseKind
from roids.expression.formula import Curve, Nodes
from roids.expression.operators import VARIABLE
from roids.expression.parsing import parse
from roids.search.fitting.descent import Descent, Limits, Trials
from roids.search.fitting.fit import refitted
from roids.search.fitting.noise import Mask, Noise
from roids.search.forms.labels import indicators_of
from roids.search.forms.roles import Axis, blind_guesses, likely_roles
from roids.search.judging.judge import Candidate, Judge, Price
from roids.search.settings import GpSettings

Bounds = dict[str, list[float | None]]

_MOST_CONSTANTS, _MOST_WITH_LABELS = 20, 100
_MOST_ROWS_TRIED = 256
_GUESSES, _MOST_GUESSES = 80, 320  # For each constant that the form is not linear in, and in all.
_RACERS, _STEPS, _LEAST_GAIN = 5, 25, 0.02
_MOST_ROUNDS, _PATIENCE = 24, 6
_ROUNDING = 1e-4  # Relative errors under this come from the digits that were written down.


class OwnForm:
    """Opening one checks it. Raises InvalidInputError."""

    def __init__(self, data: Dataset, gp: GpSettings, text: str, bounds: Bounds | None) -> None:
        self._gp, indicators = gp, indicators_of(data.encoding)
        self._written = written = parse(text, _variables(data), data.table.target or "y")
        if not written.tree.inputs and not any("[" in name for name in written.constants):
            names = ", ".join(f'"{shortened(name)}"' for name in data.source.feature_names[:8])
            raise _unfit(f"It names no column. Mind the letter case: the table has {names}.")
        if (count := len(written.constants)) > _MOST_CONSTANTS:
            raise _unfit(f"It has {count} constants, and may have {_MOST_CONSTANTS}.")
        # For each constant of the whole formula, the written one that it stands for.
        self._formula, self._sources = written, list(range(count))
        for at, name in reversed(list(enumerate(written.constants))):
            if column := name.partition("[")[2][:-1]:
                self._formula, sources = self._formula.by_label(at, indicators[column])
                self._sources = [self._sources[each] for each in sources]
        columns = [data.encoding.inputs[at].column for at in self._formula.tree.inputs]
        rows = data.fitted[~np.isnan(data.source.X[:, columns][data.fitted]).any(axis=1)]
        if (count := len(self._sources)) > _MOST_WITH_LABELS:
            raise _unfit(f"With labels it has {count} constants, and may have {_MOST_WITH_LABELS}.")
        if count >= len(rows):
            raise _unfit(f"Its {count} constants need more rows than the {len(rows)} there are.")
        self._data = replace(data, train=rows, validation=rows[:0])
        self._bounds = _bounds(self._formula.constants, bounds or {})

    def fitted(self) -> Candidate:
        """Raises InvalidInputError if it has no value on some row, whatever its constants."""
        judge = Judge(self._data, self._gp, max(_MOST_ROWS_TRIED, 8 * len(self._sources)))
        formula, limits, noises = self._formula, Limits.of(self._bounds), judge.seen.noises[:2]
        curve, readings = Curve(formula, judge.seen.columns), [noises]
        # For yes and no, a formula that is not linear may give the probability or its log-odds.
        if noises[0].is_yes_no and len(formula.linear_constants()) < len(formula.constants):
            readings.append([replace(noises[0], kind="binomial")])
        if formula.constants:
            descents = [Descent(curve, each, limits) for each in readings]
            fits = [fit for each in descents for fit in each.finished(self._explored(each, judge))]
        else:
            fits = [(np.empty(0), formula.tree.evaluate(judge.seen.columns), noises[0])]

        def length(fit: tuple[Floats, Floats, Noise]) -> float:
            constants, values, noise = fit
            nats, own = judge.evidence(values, self._candidate(constants, noise.kind), noise)
            if not noise.knee or len(noises) == 1 or noises[0].knee:
                return nats
            price = Price.RELATIVE_OWN_A_ROW if own.sigma >= _ROUNDING / 2 else np.inf
            return nats + price * len(values)

        if fits:
            constants, _, noise = min(fits, key=length)
            best = self._candidate(_with_plain_signs(constants, curve, limits), noise.kind)
            fit = refitted(best.tree, best.form, self._data, self._gp.noise)
            if np.isfinite(fit.values[self._data.fitted]).all():
                return replace(best, tree=fit.tree)
        raise _unfit(
            "No constants give it a finite value on every row. Look for a division by 0, or a "
            "logarithm or root of a negative number."
        )

    def _candidate(self, constants: Floats, noise: NoiseKind) -> Candidate:
        formula, text = self._formula, formula_text(self._written, self._data.encoding)
        named = (
            NamedConstant(name, formula.places(at), None, self._bounds[at])
            for at, name in enumerate(formula.constants)
        )
        form = Form(None, tuple(named), noise, text=text)
        return Candidate(formula.with_values(constants), "form", 0, form)

    def _explored(self, descent: Descent, judge: Judge) -> Trials:
        """Rounds of guesses, mostly changes to a constant or two of the best, until none gains.

        The labels of a constant first share their guess.
        """
        seen, random, (low, high) = judge.seen, frozen_generator("guesses", 0), descent.limits
        n_guessed, roles = len(self._sources) - len(descent.linear), likely_roles(self._written)
        axes = [Axis(seen.columns[at], seen.y) for at in self._written.tree.inputs or [0]]
        count, n_stalled = min(_GUESSES * n_guessed, _MOST_GUESSES) or 1, 0
        best = Trials(np.empty((0, len(low))), np.empty(0, int), np.empty(0, bool), np.empty(0))
        for _ in range(_MOST_ROUNDS if n_guessed else 1):
            axis = (axes[at] for at in random.randint(len(axes), size=len(roles)))
            columns = [blind_guesses(role, next(axis), seen.y, count, random) for role in roles]
            guesses = np.transpose(columns)[:, self._sources]
            if (is_out := ((guesses < low) | (guesses > high)) & np.isfinite(high - low)).any():
                within = low + (high - low) * random.random_sample(guesses.shape)
                guesses = np.where(is_out, within, guesses)
            if len(best.losses):
                is_kept = random.random_sample(guesses.shape) < 1 - 1.3 / n_guessed
                is_kept[::3] = False
                parents = best.constants[random.randint(len(best.losses), size=count)]
                guesses = np.where(is_kept, parents, guesses)
            started = best.joined(descent.started(guesses, _RACERS, axes[0].x)).best(_RACERS + 2)
            trials = descent.descended(started, _STEPS, _LEAST_GAIN)
            if any("period" in each for each in roles) and len(axes) == 1:
                is_alias = _is_alias(descent.curve, trials.constants, seen.columns, axes[0])
                trials.losses[is_alias] = np.inf
            before, best = best.best(1), trials.best(2)
            old, new = (each.losses[~each.is_robust] for each in (before, best.best(1)))
            has_gained = len(old) != len(new) or (new < old - 0.002).any()
            n_stalled = 0 if has_gained or not len(best.losses) else n_stalled + 1
            if n_stalled >= min(n_guessed, _PATIENCE):
                break
        return best


def _bounds(constants: tuple[str, ...], given: Bounds) -> list[tuple[float | None, float | None]]:
    """A bound on `half` holds for each `half[label]` that has none of its own."""
    stems = [name.partition("[")[0] for name in constants]
    for name, (low, high) in given.items():
        if name not in (*constants, *stems):
            known = ", ".join(constants) or "none"
            raise _unfit(f'"{shortened(name)}" has a bound, but its constants are {known}.')
        if low is not None and high is not None and low > high:
            raise _unfit(f"The bounds of {name} are crossed: {low:g} is over {high:g}.")
    ends = (
        given.get(name) or given.get(stem) or [None, None]
        for name, stem in zip(constants, stems, strict=True)
    )
    return [(low, high) for low, high in ends]


def _is_alias(curve: Curve, constants: Floats, columns: Floats, axis: Axis) -> Mask:
    """Evenly spaced rows also lie on waves that swing between them, past the Nyquist frequency."""
    values, share = curve.values(constants), 1e-3
    steps = share * axis.finest * (columns == axis.x).all(axis=1, keepdims=True)
    slopes = (Curve(curve.formula, columns + steps).values(constants) - values) / share
    return np.asarray(slopes.std(axis=1) > np.pi * values.std(axis=1))


def _with_plain_signs(constants: Floats, curve: Curve, limits: Limits) -> Floats:
    """A width that is squared, or a period, comes out positive."""
    values, every = curve.values(constants[None]), range(len(constants))
    guessed = sorted(set(every) - set(curve.formula.linear_constants()))
    for own, other in itertools.product(guessed, [-1, *every]):
        flipped = np.where(np.isin(every, (own, other)), -constants, constants).clip(*limits)
        if constants[own] < 0 and np.allclose(curve.values(flipped[None]), values, 1e-12, 0):
            constants = flipped
    return constants


def _variables(data: Dataset) -> dict[str, Nodes | str]:
    """What each name stands for, or why it can't be used."""
    encoding = data.encoding
    variables: dict[str, Nodes | str] = {
        name: f'the column "{shortened(name)}" is dropped, or is the groups or the weights. Keep '
        "it as a feature, or give the constant another name"
        for name in data.source.left_out
    }
    variables |= {
        e.name: f'"{shortened(e.name)}" holds no numbers that can be used' for e in encoding.columns
    }
    for position, each in enumerate(encoding.inputs):
        if each.form == "value":
            variables[encoding.columns[each.column].name] = [(VARIABLE, float(position))]
    for column, labels in indicators_of(encoding).items():
        variables |= {f"[{column} = {label}]": nodes for label, nodes in labels.items()}
        indicator = shortened(f"[{column} = {list(labels)[-1]}]")
        variables[column] = (
            f"it is a category. Write {indicator} for 1 or 0, or a[{shortened(column)}]"
        )
    return variables


def _unfit(cause: str) -> InvalidInputError:
    return InvalidInputError("invalid_formula", f"The formula can't be fitted. {cause}")
