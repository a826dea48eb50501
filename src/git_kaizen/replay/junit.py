"""The results in JUnit XML. Exported tasks carry a copy of this file, so it stands alone."""

from __future__ import annotations

from xml.etree import ElementTree

MAX_REPORT_BYTES = 64 << 20


def outcomes(report: str) -> dict[str, bool]:
    """Whether each test passed, by `class::name`. Raises ValueError.

    A skipped test did not pass. Tests that share a name pass only together.
    """
    if "<!ENTITY" in report.partition("<testsuite")[0]:
        raise ValueError("it declares entities")
    try:
        root = ElementTree.fromstring(report.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"broken XML: {error}") from None
    found: dict[str, bool] = {}
    for case in root.iterfind(".//{*}testcase"):
        name = f"{case.get('classname', '')}::{case.get('name', '')}"
        faults = (case.find(f"{{*}}{tag}") for tag in ("failure", "error", "skipped"))
        found[name] = found.get(name, True) and all(fault is None for fault in faults)
    return found
