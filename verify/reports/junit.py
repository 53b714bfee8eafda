"""The report as JUnit XML."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..records.report import Report
from ..records.wording import account, file_and_line, findings, headline
from .terminal import printable


def _case(suite: Element, name: str, location: str, seconds: float) -> Element:
    file, line = file_and_line(printable(location))
    place = {key: value for key, value in (("file", file), ("line", line)) if value}
    return SubElement(
        suite, "testcase", place, name=printable(name), classname=file or "boundcheck", time=f"{seconds:.3f}"
    )


def render(report: Report) -> str:
    totals = {
        "tests": str(len(report.results) + len(report.errors) + bool(report.unfinished)),
        "failures": str(sum(map(report.fails, report.results))),
        "errors": str(len(report.errors) + bool(report.unfinished)),
        "time": f"{report.seconds:.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals, name="boundcheck", skipped="0")
    for result in report.results:
        case = _case(suite, result.name, result.location, result.seconds)
        if report.fails(result):
            message = printable("; ".join([headline(result), *findings(result)]))
            detail = SubElement(case, "failure", type=result.verdict, message=message)
        else:
            detail = SubElement(case, "system-out")
        detail.text = "\n".join(map(printable, account(result)))
    for error in report.errors:
        case = _case(suite, error.location or "input", error.location, 0)
        detail = SubElement(case, "error", type="input", message=printable(error.cause))
        detail.text = "\n".join(map(printable, str(error).split("\n")))
    if report.unfinished:
        SubElement(_case(suite, "run", "", 0), "error", type="interrupted", message=report.summary)
    indent(root)
    return tostring(root, encoding="us-ascii", xml_declaration=True).decode()
