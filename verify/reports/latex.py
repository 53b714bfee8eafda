"""The report as a booktabs table."""

from ..records.report import Report
from .tables.booktabs import fragment
from .tables.verdicts import verdict_table


def render(report: Report, bare: bool = False) -> str:
    return fragment(verdict_table(report), bare).rstrip()
