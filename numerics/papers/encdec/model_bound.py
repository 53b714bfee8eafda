"""The repaired bound of Theorems 4.2 and 4.3, which holds for the paper's construction at a model's sizes."""

from fractions import Fraction

from ....theory.papers.encdec.repaired_bounds import rank_bound, time_scale, width_bound
from ....theory.terms.term import num, sym
from ...certified.arb import precision
from ...certified.enclosure import enclose
from ...certified.interval import Interval
from .adapted.dynamics import AdaptedModel
from .model import Model
from .rectangles import BOUND_BITS
from .spectrum import Spectrum


def error_bound(
    alpha: int, beta: Fraction, gamma: Interval, spectrum: Spectrum, model: Model | AdaptedModel
) -> Interval:
    widths = num(model.encoder_width // model.channels), num(model.decoder_width)
    width_error = width_bound(num(alpha), num(beta), sym("gamma"), *widths)
    bound = rank_bound(width_error, num(time_scale(alpha, beta)), sym("tail"), num(model.channels))
    tail = spectrum.tail(model.rank, min(model.encoder_width, model.decoder_width))
    with precision(BOUND_BITS):
        return enclose(bound, {"gamma": gamma, "tail": tail})
