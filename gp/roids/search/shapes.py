"""The catalogue of shapes: how each attaches to a growing law, and how the sciences write it.

A shape's *templates* are what the law finder attaches, as a factor of some product or as a term of
some sum. In them `c` is a constant, `m` a constant × powers of some columns, `x` one column, and
`p` one of the template's `powers`.

Its *standard forms* are whole formulas of one column, `x`. `t` is that column less a round origin,
where it lies far from 0, and `{start}` says where `t` is 0. Each constant has a role, from which
the fitter reads its starts and limits (`forms/roles.py`), and a meaning. A form's price, in nats,
says how seldom it is the one.
"""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Template(NamedTuple):
    text: str
    chance: float  # Of being tried at any one place.
    n_starts: int = 40
    powers: tuple[float, ...] = (1.0,)  # One is drawn for each start.


class StandardForm(NamedTuple):
    name: str
    text: str
    price: float
    constants: Mapping[str, tuple[str, str]]  # By name: the role and the meaning.
    # The columns that it suits: "any", "not negative", "positive", "with zero", "dilutions",
    # "many decades", "steep" (most targets lie far under the largest),
    # "from zero" (none is negative, and some are under half the largest),
    # or, for successes out of trials, "shares" and "shares of doses" (none is negative).
    domain: str = "any"
    after: str | None = None  # The form that it adds a part to, and starts from.


class Shape(NamedTuple):
    name: str
    factor: Template | None = None
    term: Template | None = None
    forms: tuple[StandardForm, ...] = ()


_Form = StandardForm
_FACTOR = {"a": ("free", "the factor")}
_SLOPE = {"slope": ("free", "the change for each unit of {x}")}
_AT_ZERO = {"a": ("free", "the value at {start}")}
_DECAY = {"k": ("rate", "the rate; the half-life is {half_life}")}
_GROWTH = {"k": ("rate", "the rate; the doubling time is {half_life}")}
_APPROACH = {"k": ("rate", "the rate; what is left to go halves every {half_life}")}
_LEVEL = {"level": ("free", "the level that it approaches")}
_TOP = {"top": ("free", "the level that it approaches")}
_BASE = {"base": ("free", "the baseline")}
_HALF = {"half": ("half", "the {x} at which it is halfway")}
_HILL = {"n": ("hill", "the Hill coefficient")}
_STEP = {
    "mid": ("place", "the {x} at which it is halfway"),
    "k": ("steepness", "the steepness: the rate at which it leaves a level"),
}
_PEAK = {"height": ("free", "the height"), "centre": ("centre", "the centre")}
_SIGMA = {"sigma": ("width", "the standard deviation; the full width at half height is {fwhm}")}
_GAMMA = {"gamma": ("width", "the half width at half height")}
_EXPONENT = {"b": ("exponent", "the exponent")}
_WAVE = {
    "mean": ("free", "the mean"),
    "amplitude": ("positive", "the amplitude"),
    "period": ("period", "the period"),
    "phase": ("phase", "the phase at {start}, in radians"),
}
_SINE = "sin(2*pi*t/period + phase)"
_GAUSSIAN = "height*exp(-((x - centre)/sigma)^2/2)"
_LORENTZIAN = "height/(1 + ((x - centre)/gamma)^2)"
_SLOPING = {"base": ("free", "the baseline at {start}")} | _SLOPE
_KNEE = {"knee": ("knee", "the {x} of the knee")}
_SECOND = {
    "second": ("positive", "the amplitude at half the period"),
    "phase2": ("phase", "its phase at {start}, in radians"),
}
_SEASON = f"amplitude*{_SINE} + second*sin(4*pi*t/period + phase2)"
_COUNTS = ("", "", "two", "three", "four")


def _peaks(kind: str, text: str, width: Mapping[str, tuple[str, str]]) -> tuple[StandardForm, ...]:
    """One peak alone, on a baseline and on a slope, and then up to four on a baseline."""
    one, extra = {**_PEAK, **width}, 1.0 * (kind != "Gaussian")
    forms = [
        _Form(f"{kind} peak", text, 1 + extra, one),
        _Form(
            f"{kind} peak on a slope", f"base + slope*t + {text}", 3.5 + extra / 2, _SLOPING | one
        ),
        _Form(f"{kind} peak on a baseline", f"base + {text}", 1.5 + extra / 2, _BASE | one),
    ]
    for count in 2, 3, 4:
        last, added = forms[-1], text
        for name in one:
            added = added.replace(name, f"{name}{count}")
        constants = {**last.constants, **{f"{name}{count}": one[name] for name in one}}
        name = f"{_COUNTS[count]} {kind} peaks"
        forms.append(
            _Form(name, f"{last.text} + {added}", last.price + 2, constants, after=last.name)
        )
    return tuple(forms)


def power_product(columns: Sequence[int]) -> StandardForm:
    powers = {
        f"b{n}": ("exponent", f"the exponent of {{x{at}}}") for n, at in enumerate(columns, 1)
    }
    text = "*".join(["a", *(f"x{at}^{name}" for at, name in zip(columns, powers, strict=True))])
    return _Form("product of powers", text, len(columns), _FACTOR | powers)


def quadratic_surface(columns: Sequence[int]) -> StandardForm:
    """A design with three to five levels of each column is made for it. So its terms come cheap."""
    text, constants = "b0", {"b0": ("free", "the value where all columns are 0")}
    numbered = list(enumerate(columns, 1))
    for term in [*zip(numbered), *itertools.combinations_with_replacement(numbered, 2)]:
        name, factors = "b" + "".join(str(n) for n, _ in term), [f"x{at}" for _, at in term]
        text += f" + {name}*{'*'.join(factors)}".replace(
            f"{factors[0]}*{factors[0]}", f"{factors[0]}^2"
        )
        constants[name] = ("free", "the weight of " + " × ".join(f"{{{each}}}" for each in factors))
    return _Form("quadratic surface", text, -2.3 * (len(constants) - 1), constants)


# fmt: off
# These are likelier for a series of dilutions than for evenly spaced values.
_DECLINE = _Form("log-logistic decline", "top/(1 + (x/half)^n)", 1.5,
                 {"top": ("free", "the value at {x} = 0")} | _HALF | _HILL, "from zero")
_ENDS = {"start": ("free", "the value at {x} = 0"), "end": _LEVEL["level"]}
_LOG_LOGISTIC = _Form("four-parameter log-logistic", "end + (start - end)/(1 + (x/half)^n)", 1.5,
                      _ENDS | _HALF | _HILL, "from zero")
_HORMESIS = _Form("hormesis (Brain–Cousens)", "end + (start - end + boost*x)/(1 + (x/half)^n)", 9,
                  _ENDS | {"boost": ("positive", "the rise for each unit of {x}, at low ones"),
                           "half": ("half", "the {x} around which it falls")} | _HILL, "from zero")
SHAPES = (
    Shape("power", term=Template("m", 1, 60), forms=(
        _Form("proportionality", "slope*x", 1.5, _SLOPE),
        _Form("power law", "a*x^b", 1.8, _FACTOR | _EXPONENT, "not negative"),
        _Form("power law", "a*x^b", -6, _FACTOR | _EXPONENT, "many decades"),
        _Form("square law", "a*x^2", 3, _FACTOR),
        _Form("cube law", "a*x^3", 4, _FACTOR),
        _Form("square-root law", "a*sqrt(x)", 2.5, _FACTOR, "not negative"),
        _Form("inverse proportionality", "a/x", 2.5, _FACTOR, "positive"),
        _Form("inverse-square law", "a/x^2", 3.5, _FACTOR, "positive"),
    )),
    Shape("knee", forms=(
        _Form("two lines with a knee", "level + before*min(x - knee, 0) + after*max(x - knee, 0)",
              4, {"level": ("free", "the value at the knee"),
                  "before": ("free", "the slope before it"),
                  "after": ("free", "the slope after it")} | _KNEE),
        _Form("broken power law", "level*min(x/knee, 1)^before*max(x/knee, 1)^after", 5,
              {"level": ("free", "the value at the knee"),
               "before": ("exponent", "the exponent before it"),
               "after": ("exponent", "the exponent after it")} | _KNEE, "positive"),
    )),
    Shape("constant", term=Template("c", 1, 6), forms=(
        _Form("constant", "mean", 0, {"mean": ("free", "the mean")}),
    )),
    Shape("linear", Template("1 + m", 1), forms=(
        _Form("straight line", "intercept + slope*x", -0.5,
              {"intercept": ("free", "the value at {x} = 0")} | _SLOPE),
        _Form("quadratic", "a + b*t + c*t^2", 2,
              _AT_ZERO | {"b": ("free", "the slope there"), "c": ("free", "half the curvature")}),
        _Form("quadratic through the origin", "b*x + c*x^2", 3,
              {"b": ("free", "the slope at {x} = 0"), "c": ("free", "half the curvature")}),
        _Form("power law with an offset", "c + a*x^b", 2.5,
              {"c": ("free", "the offset")} | _FACTOR | _EXPONENT, "not negative"),
    )),
    Shape("saturation", Template("1/(1 + m)", 1), forms=(
        _Form("Michaelis–Menten saturation", "Vmax*x/(Km + x)", -0.3,
              {"Vmax": ("free", "the maximum"), "Km": ("half", "the {x} that gives half of it")},
              "from zero"),
        _Form("hyperbolic decline", "a/(1 + x/half)", 2.5, _AT_ZERO | _HALF, "from zero"),
        _Form("hyperbola with an offset", "level + a/x", 3, _LEVEL | _FACTOR, "positive"),
        _Form("line plus a hyperbola (van Deemter)", "a + b/x + c*x", 4,
              {"a": ("free", "the constant part"), "b": ("positive", "the part that falls"),
               "c": ("positive", "the part that rises")}, "positive"),
        _Form("saturation from a baseline", "base + rise*x/(half + x)", 2.5,
              _BASE | {"rise": ("free", "the whole change")} | _HALF, "from zero"),
        _Form("Hill curve", "top/(1 + (half/x)^n)", 2, _TOP | _HALF | _HILL, "positive"),
        _Form("Hill curve", "top*x^n/(half^n + x^n)", 2, _TOP | _HALF | _HILL, "with zero"),
        _DECLINE, _DECLINE._replace(price=-1, domain="dilutions"),
        _LOG_LOGISTIC, _LOG_LOGISTIC._replace(price=-0.5, domain="dilutions"),
        _HORMESIS, _HORMESIS._replace(price=1.5, domain="dilutions"),
        _Form("log-logistic share", "1/(1 + (x/half)^b)", 0,
              {"b": ("exponent", "the steepness; under 0, the share rises with {x}")} | _HALF,
              "shares of doses"),
        _Form("substrate inhibition", "Vmax*x/(Km + x + x^2/Ki)", 4,
              {"Vmax": ("free", "the maximum without inhibition"),
               "Km": ("half", "the Michaelis constant"), "Ki": ("half", "the inhibition constant")},
              "from zero"),
    )),
    Shape("power of a sum",
          Template("(1 + m)^p", 1, powers=(0.5, -0.5, -0.5, 2, -2, -1.5)), forms=(
        _Form("first-order roll-off", "gain/sqrt(1 + (x/cutoff)^2)", 3,
              {"gain": _AT_ZERO["a"], "cutoff": ("half", "the {x} at which the power is halved")},
              "from zero"),
    )),
    Shape("difference", Template("(x + x)^p", 0.5, powers=(1, -1, 2, -2))),
    Shape("exponential", Template("exp(m)", 1), Template("m*exp(m)", 0.6), (
        _Form("exponential decay", "a*exp(-k*t)", 0, _AT_ZERO | _DECAY),
        _Form("exponential growth", "a*exp(k*t)", 0.8, _AT_ZERO | _GROWTH),
        _Form("exponential growth with an offset", "c + a*exp(k*t)", 3,
              {"c": ("free", "the offset"), "a": ("free", "the excess at {start}")} | _GROWTH),
        _Form("two exponentials", "a1*exp(-k1*x) + a2*exp(-k2*x)", 0.3,
              {"a1": ("positive", "the fast part at {x} = 0"), "k1": _DECAY["k"],
               "a2": ("positive", "the slow part at {x} = 0"),
               "k2": ("slower rate", _DECAY["k"][1])},
              "from zero"),
        _Form("rise and decay (Bateman)", "a*(exp(-ke*x) - exp(-ka*x))", 1,
              _FACTOR | {"ke": ("rate", "the rate of decay; the half-life is {half_life}"),
                         "ka": ("faster rate", "the rate of rise; its half-life is {half_life}")},
              "from zero"),
        _Form("rise and decay (Ricker)", "a*x*exp(-k*x)", 2.5,
              {"a": ("free", "the slope at {x} = 0"), "k": ("rate", "1 over the {x} of the peak")},
              "from zero"),
        _Form("gamma curve", "a*x^b*exp(-k*x)", 3.5,
              _FACTOR | {"b": ("hill", "the exponent of the rise"),
                         "k": ("rate", "the rate of decay")},
              "from zero"),
        _Form("stretched exponential", "a*exp(-(x/tau)^n)", 3,
              _AT_ZERO | {"tau": ("half", "the {x} at which 1/e is left"),
                          "n": ("hill", "the shape")},
              "from zero"),
        _Form("reciprocal exponential", "A*exp(-B/x)", 1.5,
              {"A": ("free", "the factor"),
               "B": ("activation", "the {x} at which the exponential is 1/e")}, "positive"),
        _Form("power times a reciprocal exponential", "A*x^n*exp(-B/x)", 4.5,
              {"A": ("free", "the factor"), "n": _EXPONENT["b"],
               "B": ("activation", "the {x} at which the exponential is 1/e")}, "positive"),
    )),
    Shape("logarithm", Template("log(m)", 0.7), Template("m*log(m)", 0.5), (
        _Form("logarithm", "a + b*log(x)", 1.5,
              {"a": ("free", "the value at {x} = 1"),
               "b": ("free", "the change for a factor of e")},
              "positive"),
    )),
    Shape("shifted logarithm", Template("log(1 + m)", 0.5)),
    Shape("hyperbolic tangent", Template("tanh(m)", 0.4), forms=(
        _Form("hyperbolic tangent", "top*tanh(x/scale)", 2.5,
              _TOP | {"scale": ("half", "the {x} at which its first slope would reach the level")},
              "from zero"),
    )),
    # Waves, whose frequencies take many starts.
    Shape("sine", Template("sin(m)^p", 0.7, 80, (1, 1, 2)),
          Template("m*sin(m)^p", 0.4, 60, (1, 1, 2))),
    Shape("cosine", Template("cos(m)^p", 0.7, 80, (1, 1, 2)),
          Template("m*cos(m)^p", 0.4, 60, (1, 1, 2))),
    Shape("wave", Template("sin(m + c)", 0.5, 120), Template("c*sin(m + c)", 0.4, 120), (
        _Form("wave", f"mean + amplitude*{_SINE}", 3, _WAVE),
        _Form("wave on a trend", f"mean + slope*t + amplitude*{_SINE}", 5,
              _WAVE | _SLOPE | {"mean": ("free", "the trend's value at {start}")}),
        _Form("trend with a season", f"mean + slope*t + {_SEASON}", 6.5,
              _WAVE | _SECOND | _SLOPE | {"mean": ("free", "the trend's value at {start}")},
              after="wave on a trend"),
        _Form("growth with a season", f"(mean + {_SEASON})*exp(k*t)", 6.5,
              _WAVE | _SECOND | {"mean": ("free", "the trend's value at {start}"),
                                 "k": ("signed rate", "the rate at which all of it grows")},
              after="wave on a trend"),
        _Form("damped wave", f"mean + amplitude*exp(-k*t)*{_SINE}", 3, _WAVE | _DECAY),
    )),
    Shape("cosine of a difference", Template("cos(x + x)", 0.2), Template("m*cos(x + x)", 0.2)),
    Shape("conic", Template("(1 + m*cos(m))^p", 0.4, 60, (1, -1))),
    Shape("approach to a level", Template("1 + c*exp(m)", 0.7), forms=(
        _Form("rise to a level", "top*(1 - exp(-k*x))", -0.2, _TOP | _APPROACH, "from zero"),
        _Form("decay to a level", "level + a*exp(-k*t)", 0.5,
              _LEVEL | {"a": ("positive", "the excess at {start}")} | _DECAY),
        _Form("rise to a level, with an offset", "level - a*exp(-k*t)", 1,
              _LEVEL | {"a": ("positive", "the shortfall at {start}")} | _APPROACH),
        _Form("Chapman–Richards growth", "top*(1 - exp(-k*x))^n", 3.5,
              _TOP | {"k": ("rate", "the rate"), "n": ("hill", "the shape")}, "from zero"),
        _Form("Weibull curve", "top*(1 - exp(-(x/tau)^n))", 3,
              _TOP | {"tau": ("half", "the {x} at which 1/e is left to go"),
                      "n": ("hill", "the shape")}, "from zero"),
    )),
    Shape("logistic", Template("1/(1 + c*exp(m))", 0.7), forms=(
        _Form("logistic growth", "top/(1 + exp(-k*(x - mid)))", 0.5, _TOP | _STEP),
        _Form("logistic share", "1/(1 + exp(-slope*(x - mid)))", 0,
              {"slope": ("signed rate", "the change of the log-odds for each unit of {x}"),
               "mid": _STEP["mid"]}, "shares"),
        _Form("logistic decline", "top/(1 + exp(k*(x - mid)))", 2,
              {"top": ("free", "the level that it starts from")} | _STEP),
        _Form("four-parameter logistic", "start + (end - start)/(1 + exp(-k*(x - mid)))", 1.5,
              {"start": ("free", "the level that it starts from"), "end": _LEVEL["level"]} | _STEP),
    )),
    Shape("logistic of a sum", Template("1/(1 + m*exp(m + m))", 0.3)),
    Shape("linear in a logarithm", Template("(1 + c*log(m))^p", 0.3, powers=(1, -1))),
    Shape("Gompertz", Template("exp(c*exp(m))", 0.2), forms=(
        _Form("Gompertz growth", "top*exp(-exp(-k*(x - mid)))", 1.5,
              _TOP | {"k": ("steepness", "the rate"),
                      "mid": ("place", "the {x} of the fastest rise")}),
    )),
    Shape("hyperbola", term=Template("m*(1 + m)^p", 0.6, powers=(-1, -1, 2, 0.5))),
    Shape("squared difference", term=Template("m*(x + x)^2", 0.4)),
    Shape("Gaussian", Template("exp(c*(1 + m)^2)", 0.4), Template("c*exp(c*(1 + m)^2)", 0.4), (
        *_peaks("Gaussian", _GAUSSIAN, _SIGMA),
        _Form("log-normal peak", "height*exp(-(log(x/centre)/sigma)^2/2)", 3.5,
              {"height": _PEAK["height"], "centre": ("half", "the {x} of the peak"),
               "sigma": ("hill", "the standard deviation of log({x})")}, "positive"),
    )),
    Shape("Gaussian of a difference", Template("exp(m*(x + x)^2)", 0.3)),
    Shape("Lorentzian", Template("(1 + c*(1 + m)^2)^p", 0.4, powers=(-1, -1, -0.5)),
          forms=_peaks("Lorentzian", _LORENTZIAN, _GAMMA)),
    Shape("distance", Template("(1 + m*(x + x)^2)^p", 0.3, powers=(-1, -1, -0.5, 0.5))),
    Shape("Antoine", Template("exp(m*(1 + m)^p)", 0.4, powers=(-1, 1)), forms=(
        _Form("shifted reciprocal exponential", "10^(A - B/(C + x))", 3,
              {"A": ("logarithm", "the logarithm of its limit"), "B": ("activation", "the slope"),
               "C": ("offset", "the offset of {x}")}, "steep"),
    )),
    Shape("varying exponent", Template("exp(m*log(m))", 0.3)),
    Shape("compound growth", Template("exp(m*log(1 + m))", 0.3)),
)
# fmt: on
