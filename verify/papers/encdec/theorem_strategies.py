"""Hypothesis strategies that span the main theorems: in width, rank, channels and smoothness."""

from collections.abc import Sequence
from fractions import Fraction
from math import factorial
from typing import Any

from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from ....numerics.papers.encdec.families.kantorovich import Decay, RoughKernel
from ....numerics.papers.encdec.families.mixture import Mixture, Mode
from ....numerics.papers.encdec.families.periodic import Periodic
from ....numerics.papers.encdec.model import MAX_WIDTH
from .strategies import MAX_POWER, Case, composite, magnitudes, rationals

MAX_CHANNELS, MAX_ALPHA, _MAX_RANK = 4, 4, 8
# For one channel. Below the first of these, the constant is so large that even the zero model is within the bound.
_WIDE, _WIDEST = 48, 120
_WEIGHTS = st.sampled_from([Fraction(n, 4) for n in (4, -4, 3, -3, 2, -2, 1, -1)])
_LEAST_WIDTHS = st.sampled_from([_WIDE, _WIDE, _WIDE, 1])
_CHANNELS, _ALPHAS = st.integers(1, MAX_CHANNELS), st.sampled_from([2, 3, MAX_ALPHA, 1])


def named_channels(channels: Sequence[Any], name: str = "rho") -> Case:
    entries = {f"{name}_{i}" if len(channels) > 1 else name: channel for i, channel in enumerate(channels, 1)}
    return {**entries, "d": len(channels)}


def channels_of(case: Case) -> list[Any]:
    return [value for name, value in case.items() if name.partition("_")[0] in ("rho", "R")]


def _mostly(usual: SearchStrategy[Any], other: SearchStrategy[Any]) -> SearchStrategy[Any]:
    """Three times in four."""
    return st.sampled_from([usual, usual, usual, other]).flatmap(lambda strategy: strategy)


def least_rate(power: int) -> Fraction:
    """Nearer to 1, a late peak would make gamma large and the bounds slack."""
    return Fraction(17, 16) + Fraction(power, 4)


@composite
def _fast_waves(draw: st.DrawFn, alpha: int, width: int) -> Mode:
    """Near the fastest that the width can follow."""
    frequency = draw(rationals(Fraction(3, 4), 2)) * width / (alpha + 1)
    return Mode(least_rate(0) + draw(rationals(0, Fraction(1, 8), 16)), 0, frequency, draw(st.booleans()))


@composite
def _slow_modes(draw: st.DrawFn, alpha: int) -> Mode:
    """Smooth, or with exactly alpha continuous derivatives."""
    is_smooth = draw(st.booleans())
    power = draw(st.integers(0, MAX_POWER)) if is_smooth else alpha + 1
    rate = least_rate(power) + draw(rationals(0, Fraction(1, 2), 16))
    frequency = draw(st.just(Fraction(0)) | rationals(0, 1))
    if is_smooth:
        return Mode(rate, power, frequency, bool(frequency) and draw(st.booleans()))
    return Mode(rate, power, frequency, delay=draw(rationals(Fraction(1, 8), 1, 8)))


def _modes(alpha: int, width: int) -> SearchStrategy[Mode]:
    return _mostly(_slow_modes(alpha), _fast_waves(alpha, width)) if width else _slow_modes(alpha)


def _unit(mode: Mode, alpha: int) -> Fraction:
    """The weight that gives the mode about the same share of gamma as any other."""
    return Fraction(int(max(mode.rate, mode.frequency))) ** (mode.power - alpha) / factorial(mode.power)


@composite
def _side(draw: st.DrawFn, alpha: int, width: int, count: int) -> list[Mode]:
    """The first is a plain exponential. Its norm is large for its gamma, so a model that misses it is caught."""
    plain = Mode(least_rate(0) + draw(rationals(0, Fraction(1, 2), 16)))
    others = _modes(alpha, width).filter(lambda mode: mode != plain)
    return [plain, *draw(st.lists(others, min_size=count - 1, max_size=count - 1, unique=True))]


@composite
def _rows(draw: st.DrawFn, channels: int, most: int, encoder_width: int = 0, decoder_width: int = 0) -> Case:
    """The channels pair the same modes in different ways. With widths, there are also waves that test them."""
    alpha, rank = draw(_ALPHAS), draw(st.integers(2, most))
    firsts, (plain, *seconds) = (
        draw(_side(alpha, width, rank)) for width in (decoder_width, encoder_width // channels)
    )
    amplitude, beta, found = draw(magnitudes()), draw(magnitudes()), []
    for _ in range(channels):
        pairs = zip(firsts, [plain, *seconds], strict=True)
        products = ((amplitude * draw(_WEIGHTS) * _unit(f, alpha) * _unit(g, alpha), f, g) for f, g in pairs)
        found.append(Mixture(tuple(products), alpha, beta))
        seconds = [*seconds[1:], seconds[0]]
    return {**named_channels(found), "alpha": alpha}


def _rank(case: Case) -> int:
    """Of the first channel."""
    return len(channels_of(case)[0].products)


@composite
def _hard_rows(draw: st.DrawFn, channels: int, decoder_width: int) -> Case:
    """Each channel is one fast wave, so that the error is of the order of the bound."""
    alpha, beta = draw(st.integers(1, 2)), draw(magnitudes())
    product = st.tuples(st.just(draw(magnitudes())), _fast_waves(alpha, decoder_width), st.just(Mode(least_rate(0))))
    found = [Mixture((draw(product),), alpha, beta) for _ in range(channels)]
    return {**named_channels(found), "alpha": alpha}


@composite
def _model_cases(draw: st.DrawFn, most: int, least_channels: int = 1, widest: int = _WIDEST) -> Case:
    """A target of up to `most` products a channel, and two widths, most often such that the bounds say something."""
    channels = draw(st.integers(least_channels, MAX_CHANNELS))
    least = min(draw(_LEAST_WIDTHS), widest // 2)
    encoder_width = draw(st.integers(least * channels, min(widest * channels, MAX_WIDTH)))
    widths = encoder_width, draw(st.integers(least, widest))
    target = draw(_mostly(_rows(channels, most, *widths), _hard_rows(channels, widths[1])))
    return {**target, "m_E": widths[0], "m_D": widths[1]}


def width_cases(widest: int = _WIDEST) -> SearchStrategy[Case]:
    cases = _model_cases(_MAX_RANK // 2, widest=widest)
    return cases.map(lambda case: {**case, "N": min(case["m_E"], case["m_D"])})


@composite
def rank_cases(draw: st.DrawFn, least_channels: int = 1) -> Case:
    """Any coding size, and most often one up to the rank of the target."""
    case = draw(_model_cases(_MAX_RANK, least_channels))
    width = min(case["m_E"], case["m_D"])
    return {**case, "N": draw(_mostly(st.integers(1, min(_rank(case), width)), st.integers(1, width)))}


@composite
def rival_cases(draw: st.DrawFn) -> Case:
    """A rival is the model of that rank, with its P and Q moved by 2^-closeness in the direction that `seed` gives."""
    case, widths = draw(_rows(draw(_CHANNELS), _MAX_RANK // 2)), st.integers(MAX_CHANNELS, _WIDEST)
    sizes = {"m_E": draw(widths), "m_D": draw(widths), "N": draw(st.integers(1, _rank(case) - 1))}
    return {**case, **sizes, "closeness": draw(st.integers(0, 24)), "seed": draw(st.integers(0, 99))}


@composite
def _finite_rank_cases(draw: st.DrawFn) -> Case:
    """With m, the kernel is the polynomial that a model of that width starts from."""
    case = draw(_rows(draw(_CHANNELS), _MAX_RANK))
    width = draw(st.just({}) | st.fixed_dictionaries({"m": st.integers(_WIDE // 3, _WIDEST)}))
    return {**case, **width, "N": draw(st.integers(0, _rank(case) - 1))}


@composite
def _infinite_rank_cases(draw: st.DrawFn) -> Case:
    orders = st.integers(1, MAX_ALPHA + 2)
    channels = [Periodic(draw(_WEIGHTS) * draw(magnitudes()), draw(orders)) for _ in range(draw(_CHANNELS))]
    return {**named_channels(channels, "R"), "N": draw(st.integers(0, MAX_WIDTH))}


def truncation_cases() -> SearchStrategy[Case]:
    return _finite_rank_cases() | _infinite_rank_cases()


@composite
def density_cases(draw: st.DrawFn) -> Case:
    """Targets with jumps, and with tails from t^(-5/4) to t^-32."""
    heaviest = draw(_mostly(st.just(Fraction(3)), st.sampled_from([Fraction(2), Fraction(3, 2), Fraction(5, 4)])))
    exponents = st.sampled_from([heaviest, *map(Fraction, (4, 6, 8, 16, 32))])
    profile = st.builds(Decay, rationals(0, 1, 8), rationals(Fraction(3, 4), 2), exponents)
    amplitude, channels = draw(magnitudes()), draw(_CHANNELS)
    product = st.tuples(_WEIGHTS.map(lambda weight: amplitude * weight), profile, profile)
    found = [RoughKernel(tuple(draw(st.lists(product, min_size=1, max_size=3)))) for _ in range(channels)]
    least = 2 * draw(_LEAST_WIDTHS) - 1
    return {**named_channels(found), "m": draw(st.integers(least, MAX_WIDTH))}
