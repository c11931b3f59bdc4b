"""What the verdict adds about the fit itself, and how the noise is described."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from roids.data.encoding import Floats
from roids.data.files.messages import listed_names
from roids.search.fitting.fit import Fit, converged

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
    if fit.is_sandwich:
        text += " The constants are those of ordinary least squares, with errors that allow for it."
    elif fit.loss is not fit.noise:
        text += " The constants and their errors are those of ordinary least squares."
    if fit.data.source.groups is not None:
        text += " The standard errors go by how much the groups differ."
    return text


def cautions(fit: Fit) -> Iterator[str]:
    noise, form = fit.noise, fit.form
    if noise.kind == "sigma" and fit.residual_degrees:
        total, chance = fit.chi_square
        text = f"χ² is {total:.4g} on {fit.residual_degrees:,} degrees of freedom ({_p(chance)})"
        text += "" if fit.kept.all() else ", without the rows that lie far off"
        if chance < _UNLIKELY:
            text += ": the formula doesn't fit within the error bars, so its errors are too small"
        yield f"{text}."
    elif noise.is_discrete and fit.sigma > 1:
        text = f"The rows scatter {fit.sigma:.2g} times as widely as chance explains"
        yield f"{text}, and all errors allow for that."
    if form and fit.lack_of_fit:
        ratio, chance = fit.lack_of_fit
        misses, test = "more" if chance < _UNLIKELY else "no more", f"F {ratio:.3g}, {_p(chance)}"
        yield f"The form misses the replicates by {misses} than they scatter ({test})."
    if form and fit.residual_degrees:
        names, is_held = np.array([each.name for each in form.constants], str), fit.is_at_a_bound
        if held := names[is_held].tolist():
            yield f"At a bound, and so without an error: {listed_names(held)}."
        if loose := names[np.isnan(fit.standard_errors) & ~is_held].tolist():
            yield f"The data can't fix {listed_names(loose)}: other values fit just as well."
    if fit.data.source.weights is not None and not noise.knows_sigma and _has_sigmas(fit):
        yield "The heaviest rows scatter most. If the weights are error bars, give them as sigma."
    if form and (rivals := "; ".join(form.rivals)):
        yield f"Other forms fit about as well ({rivals}), and may differ beyond the data."


@np.errstate(all="ignore")
def _has_sigmas(fit: Fit) -> bool:
    """Whether the weights explain the residuals far better if they are read as error bars."""

    def nats(roots: Floats) -> float:
        noise = replace(fit.noise, roots=roots / roots.mean())
        tree = converged(fit, fit.kept, 0.1, noise) if fit.form else fit.tree
        own = noise.misfit(tree.evaluate(fit.seen.columns), len(fit.places), fit.kept)
        return float(own.nats - np.log(noise.roots[fit.kept]).sum())

    given = fit.noise.roots
    return nats(given**-2.0) < min(nats(given) - _CLEAR_GAIN, nats(np.ones(len(given))))


def _p(chance: float) -> str:
    return f"p = {chance:.2g}" if chance >= 1e-4 else "p < 0.0001"
