"""Uniform draws that depend on the seed and their position alone, so every device and batch size gives the same."""

import torch

# SplitMix64 (Steele, Lea and Flood, 2014), in signed words, whose products wrap in the same way.
_STRIDE = 0x9E3779B97F4A7C15 - 2**64
_ROUNDS = ((30, 0xBF58476D1CE4E5B9 - 2**64), (27, 0x94D049BB133111EB - 2**64), (31, 1))
_MANTISSA = 53


def _shifted(words: torch.Tensor, bits: int) -> torch.Tensor:
    return (words >> bits).bitwise_and_(2 ** (64 - bits) - 1)


def _mixed(words: torch.Tensor) -> torch.Tensor:
    for bits, factor in _ROUNDS:
        words = _shifted(words, bits).bitwise_xor_(words).mul_(factor)
    return words


def uniform_rows(seed: int, rows: range, columns: int, device: torch.device) -> torch.Tensor:
    """These consecutive rows of the seed's endless table of float64 numbers in [0, 1), made on `device`."""
    origin = int(_mixed(torch.tensor(seed % 2**63)))
    words = torch.arange(rows.start * columns + 1, rows.stop * columns + 1, device=device).mul_(_STRIDE).add_(origin)
    return _shifted(_mixed(words), 64 - _MANTISSA).double().mul_(2.0**-_MANTISSA).view(len(rows), columns)
