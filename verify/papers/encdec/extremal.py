"""The cases nearest to the paper's bounds. Every run tries them, and they give the constants' lower bounds."""

from fractions import Fraction

from ....numerics.papers.encdec.families.kantorovich import Decay, RoughKernel
from ....numerics.papers.encdec.families.mixture import Mixture, Mode, with_spectrum
from .strategies import Case

_SLOW = Mode(Fraction(33, 32))


def steep_start(alpha: int) -> Case:
    """A fast term turns round the highest derivative at the origin, and hardly changes the lower ones."""
    fast = Fraction(64)
    target = Mixture(((Fraction(1), _SLOW, _SLOW), (-2 / fast**alpha, Mode(fast), _SLOW)), alpha)
    return {"rho": target, "k": alpha, "l": 0, "u": Fraction(1), "v": Fraction(1)}


def slow_wave() -> Case:
    """Large and slow. It decays barely fast enough, and changes sign where the model's one state cannot follow."""
    wave = Mode(Fraction(9, 8), 0, Fraction(3, 4), odd=True)
    return {
        "rho": Mixture(((Fraction(1000), wave, Mode(wave.rate)),), 1, Fraction(1, 1000)),
        "m_E": 1,
        "m_D": 1,
        "N": 1,
    }


def heavy_tail() -> Case:
    """Found by screening. The tail is most of the bound of Theorem 4.3, and the residual is nearly flat."""
    slow = Mode(Fraction(5, 4), 1, Fraction(3, 16), odd=True)
    first, second = Mode(Fraction(8, 5), 0, Fraction(4, 5)), Mode(Fraction(3, 2), 1, Fraction(7, 5))
    target = Mixture(((Fraction(1), slow, slow), (Fraction(1, 5), first, second)), 3)
    return {"rho": target, "m_E": 48, "m_D": 48, "N": 1}


def unresolved_wave(alpha: int, width: int) -> Case:
    """Its frequency grows with the width, so that the model always misses the same share, and the rate is attained."""
    wave = Mode(_SLOW.rate, 0, Fraction(3 * width, 2 * (alpha + 1)))
    return {"rho": Mixture(((Fraction(1), wave, _SLOW),), alpha), "m_E": width, "m_D": width, "N": width}


def unlike_channels() -> Case:
    """Each channel has rank one, but their row has rank two."""
    first, second = (Mixture(((Fraction(1), mode, _SLOW),), 4) for mode in (_SLOW, Mode(Fraction(2))))
    return {"rho_1": first, "rho_2": second, "m_E": 240, "m_D": 120, "N": 1}


def through_the_tool() -> list[Case]:
    """With formulas for channels, which have no closed forms, so that every step is that of `boundcheck encdec`."""
    gaussian, quotient = "exp(-(t + s)^2/2)", "exp(-2*(t + s))/(1 + t + s)"
    return [
        {"formulas": [gaussian, quotient], "alpha": 2, "beta": 1, "m_E": 129, "m_D": 64, "N": 1},
        {
            "formulas": [quotient, "exp(-2*t - 3*s)", "t*exp(-3*t - 2*s)"],
            "alpha": 3,
            "beta": 1,
            "m_E": 96,
            "m_D": 32,
            "N": 1,
        },
    ]


def jump(width: int) -> Case:
    """One jump in t, at about u = 1/2. The profile in s is nearly exp(-s), which every width fits."""
    late, plain = (Decay(delay, Fraction(1), Fraction(32)) for delay in (Fraction(11, 16), Fraction(0)))
    return {"rho": RoughKernel(((Fraction(1), late, plain),)), "m": width}


def poorly_resolved() -> Case:
    """A large, narrow kernel of rank one, of which one polynomial or one cell catches little."""
    narrow = Mode(Fraction(64))
    return {"rho": Mixture(((Fraction(10_000), narrow, narrow),)), "m": 1, "k": 1}


def rescaled() -> Case:
    """Doubling a kernel of rank one moves its singular value by exactly the distance."""
    return {"rho": with_spectrum([Fraction(1)]), "other": with_spectrum([Fraction(2)]), "k": 1}
