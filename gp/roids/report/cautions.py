"""What the verdict adds about the fit itself, and how the noise is described."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roids.data.files.messages import listed_names
from roids.search.fitting.fit import Fit

_UNLIKELY = 0.01
_CLEAR_GAIN = 5.0  # In nats.
_NOISES = {
    "absolute": "The errors are absolute: alike for small and large targets.",
    "relative": "The errors are relative: they grow with the target.",
    "sigma": "The errors are the given ones, and the standard errors come from them.",
    "counts": "The targets are counts, with Poisson's noise.",
    "binomial": "The targets are successes out of trials, and the formula gives their share.",
}


def noise_text(fit: Fit) -> str:
    text = _NOISES[fit.noise.kind]
    sizes = np.abs(fit.values[fit.seen.rows])
    if fit.rival_noise and sizes.max() > 2 * sizes.min():
        text += f" They could also be {fit.rival_noise}: the data can hardly tell."
    if fit.loss is not fit.noise and fit.noise.knee:
        text += (
            " The constants are those of ordinary least squares, and their errors allow for that."
        )
    if fit.data.source.groups is not None:
        text += " The standard errors go by how much the groups differ."
    return text


@np.errstate(all="ignore")
def cautions(fit: Fit) -> Iterator[str]:
    noise, form = fit.noise, fit.form
    if noise.kind == "sigma" and fit.residual_degrees:
        total, chance = fit.chi_square
        text = f"χ² is {total:.4g} on {fit.residual_degrees:,} degrees of freedom ({_p(chance)})"
        text += "" if fit.kept.all() else ", without the suspect rows"
        missed = (
            ": the formula doesn't fit within the error bars, so the standard errors are too small"
        )
        yield f"{text}{missed * (chance < _UNLIKELY)}."
    elif noise.is_discrete and fit.sigma > 1:
        yield f"The rows scatter {fit.sigma:.2g} times as widely as chance explains, and all errors allow for that."
    if form and fit.lack_of_fit:
        ratio, chance = fit.lack_of_fit
        misses = "more" if chance < _UNLIKELY else "no more"
        yield f"The form misses the replicates by {misses} than they scatter (F {ratio:.3g}, {_p(chance)})."
    if form and fit.residual_degrees:
        names, is_held = np.array([each.name for each in form.constants], str), fit.is_at_a_bound
        if is_held.any():
            yield f"At a bound, and so without an error: {listed_names(names[is_held].tolist())}."
        if (is_loose := np.isnan(fit.standard_errors) & ~is_held).any():
            yield f"The data can't fix {listed_names(names[is_loose].tolist())}: other values fit just as well."
    if fit.data.source.weights is not None and not noise.knows_sigma:
        values, roots = fit.values[fit.seen.rows], noise.roots**-2.0
        as_given, as_sigma = (
            each.misfit(values, len(fit.places), fit.kept).nats - np.log(each.roots).sum()
            for each in (noise, replace(noise, roots=roots / roots.mean()))
        )
        plain = (
            replace(noise, roots=np.ones(len(roots))).misfit(values, len(fit.places), fit.kept).nats
        )
        if as_sigma < min(as_given - _CLEAR_GAIN, plain):
            yield "The rows with the largest weights scatter most. If those are error bars, give them as sigma."
    if form and form.rivals:
        yield f"Other forms fit about as well ({'; '.join(form.rivals)}), and may part from this one beyond the data."


def _p(chance: float) -> str:
    return f"p = {chance:.2g}" if chance >= 1e-4 else "p < 0.0001"
