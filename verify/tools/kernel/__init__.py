"""`boundcheck kernel` from Python."""

from ....numerics.papers.rademacher.kernel_model import KernelModel
from ....numerics.papers.rademacher.problem import Problem as KernelProblem
from .approximate import approximate_kernel
from .approximation import KernelApproximation
from .compression import KernelCompression
from .problem_file import read_kernel_problem

__all__ = [
    "KernelApproximation",
    "KernelCompression",
    "KernelModel",
    "KernelProblem",
    "approximate_kernel",
    "read_kernel_problem",
]
