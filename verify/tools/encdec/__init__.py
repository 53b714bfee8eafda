"""Analyse a target rho(t, s) and build its encoder-decoder: `boundcheck encdec`, from Python."""

from .analysis import Analysis, analyse
from .findings import Approximation
from .saving import load_module

__all__ = ["Analysis", "Approximation", "analyse", "load_module"]
