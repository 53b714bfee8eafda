"""Who decides: the kernel, the engines, the papers' checks, reports and the command line.

The names here are the public API. Each is imported on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..numerics.certified.enclosure import enclose as enclose
    from ..numerics.certified.interval import Interval as Interval
    from ..theory.errors import InputError as InputError
    from ..theory.formula.reader import read_term as read_term
    from ..theory.formula.scaled_bound import ScaledBound as ScaledBound
    from ..theory.formula.scaled_bound import instance as instance
    from ..theory.formula.scaled_bound import symmetry as symmetry
    from ..theory.formula.sympy_bridge import from_sympy as from_sympy
    from ..theory.terms.claim import Claim as Claim
    from .checks.best_constant import Best as Best
    from .checks.kinds import Bound as Bound
    from .checks.kinds import Cited as Cited
    from .checks.kinds import CrossCheck as CrossCheck
    from .checks.kinds import Formula as Formula
    from .checks.kinds import Growth as Growth
    from .checks.kinds import Measurement as Measurement
    from .checks.kinds import Quantity as Quantity
    from .checks.kinds import Reduction as Reduction
    from .checks.kinds import Sampled as Sampled
    from .checks.kinds import Screen as Screen
    from .checks.scaling import ScalingCheck as ScalingCheck
    from .commands.api import Checked as Checked
    from .commands.api import assert_holds as assert_holds
    from .commands.api import best as best
    from .commands.api import check as check
    from .commands.api import check_all as check_all
    from .commands.api import check_file as check_file
    from .commands.api import claim as claim
    from .commands.api import review as review
    from .commands.table_files import write_tables as write_tables
    from .kernel.goal import Fails as Fails
    from .records.protocol import Check as Check
    from .records.protocol import Mutant as Mutant
    from .records.result import Result as Result
    from .records.settings import Settings as Settings
    from .reports.tables.table_record import Math as Math
    from .reports.tables.table_record import Section as Section
    from .reports.tables.table_record import Table as Table
    from .reports.tables.table_record import about as about
    from .reports.tables.table_record import enclosure as enclosure
    from .reports.tables.table_record import lower as lower
    from .reports.tables.table_record import upper as upper
    from .tools.kernel import KernelApproximation as KernelApproximation
    from .tools.kernel import KernelCompression as KernelCompression
    from .tools.kernel import KernelModel as KernelModel
    from .tools.kernel import KernelProblem as KernelProblem
    from .tools.kernel import approximate_kernel as approximate_kernel
    from .tools.kernel import read_kernel_problem as read_kernel_problem
    from .tools.review.reviewed import Review as Review
    from .tools.review.reviewed import ReviewedStep as ReviewedStep

_NAMES_BY_MODULE = {
    "..numerics.certified.enclosure": ["enclose"],
    "..numerics.certified.interval": ["Interval"],
    "..theory.errors": ["InputError"],
    "..theory.formula.reader": ["read_term"],
    "..theory.formula.scaled_bound": ["ScaledBound", "instance", "symmetry"],
    "..theory.formula.sympy_bridge": ["from_sympy"],
    "..theory.terms.claim": ["Claim"],
    ".checks.best_constant": ["Best"],
    ".checks.kinds": [
        "Bound",
        "Cited",
        "CrossCheck",
        "Formula",
        "Growth",
        "Measurement",
        "Quantity",
        "Reduction",
        "Sampled",
        "Screen",
    ],
    ".checks.scaling": ["ScalingCheck"],
    ".commands.api": ["Checked", "assert_holds", "best", "check", "check_all", "check_file", "claim", "review"],
    ".commands.table_files": ["write_tables"],
    ".kernel.goal": ["Fails"],
    ".records.protocol": ["Check", "Mutant"],
    ".records.result": ["Result"],
    ".records.settings": ["Settings"],
    ".reports.tables.table_record": ["Math", "Section", "Table", "about", "enclosure", "lower", "upper"],
    ".tools.kernel": [
        "KernelApproximation",
        "KernelCompression",
        "KernelModel",
        "KernelProblem",
        "approximate_kernel",
        "read_kernel_problem",
    ],
    ".tools.review.reviewed": ["Review", "ReviewedStep"],
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}
__all__ = sorted(_MODULES)  # pyright: ignore[reportUnsupportedDunderAll]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
