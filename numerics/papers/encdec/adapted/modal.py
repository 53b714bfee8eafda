"""The diagonal form of an adapted model: the same function as a sum of complex exponentials."""

from dataclasses import dataclass

import numpy as np

from .....theory.errors import InputError
from ....certified.arb import acb, acb_mat, precision
from ....certified.array import Array
from .dynamics import AdaptedModel, Dynamics
from .samples import MAX_STATES

_BITS = 16 * MAX_STATES


def _modes(dynamics: Dynamics, readout: Array) -> tuple[list[acb], Array, Array]:
    """The poles, and the two factors of readout exp(A t) B on either side of their exponentials."""
    try:
        poles, vectors = acb_mat(dynamics.generator.tolist()).eig(right=True)
    except ValueError:
        raise InputError("this model has a repeated pole, so it has no diagonal form") from None
    outputs, inputs = acb_mat(readout.tolist()) * vectors, vectors.solve(acb_mat(dynamics.inputs.tolist()))
    return poles, np.array(outputs.tolist()), np.array(inputs.tolist())


@dataclass(frozen=True, eq=False)
class ModalForm:
    """As `DiagonalForm`, in complex balls. `rates` has the decoder's poles and then the encoder's."""

    rates: list[acb]
    coefficients: list[Array]

    @staticmethod
    def of(model: AdaptedModel) -> "ModalForm":
        with precision(_BITS):
            decoder, p, c = _modes(model.decoder, model.decoding.T)
            encoder, q, u = _modes(model.encoder, model.encoding)
            coupled, unused = c * (p.T @ q), np.full((len(decoder),) * 2, acb(0))
            return ModalForm(decoder + encoder, [np.hstack([unused, coupled * inputs]) for inputs in u.T])

    def kernel(self, t: Array, s: Array) -> Array:
        """Real balls on a grid, with shape (channels, len(t), len(s))."""
        with precision(_BITS):
            f, g = (np.array([[(rate * float(x)).exp() for rate in self.rates] for x in xs]) for xs in (t, s))
            values = np.array([f[:, : len(m)] @ m @ g.T for m in self.coefficients])
            return np.frompyfunc(lambda z: z.real, 1, 1)(values)
