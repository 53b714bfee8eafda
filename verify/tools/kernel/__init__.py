"""`boundcheck kernel` from Python."""

from ....numerics.papers.rademacher.problem import Problem as KernelProblem
from .approximate import approximate_kernel
from .approximation import KernelApproximation
from .problem_file import read_kernel_problem

__all__ = ["KernelApproximation", "KernelProblem", "approximate_kernel", "read_kernel_problem"]
