"""Verification results as JSON and as JUnit XML."""

from dataclasses import asdict
from typing import Any
from xml.etree import ElementTree

from rocmfleet.fleet.verify import Report


def as_json(reports: list[Report]) -> dict[str, Any]:
    hosts = {
        report.host.name: {
            "ok": report.ok,
            "sandbox": report.host.is_sandbox,
            "release": report.plan.target.release.version if report.plan else None,
            "driver": report.plan.target.driver_name if report.plan else None,
            "gfx": report.plan.target.gfx if report.plan else [],
            "checks": [
                {"name": result.name, "status": result.status, "message": result.message}
                for result in report.results
            ],
            "findings": [asdict(found) for found in report.plan.findings] if report.plan else [],
        }
        for report in reports
    }
    return {"ok": all(report.ok for report in reports), "hosts": hosts}


def as_junit(reports: list[Report]) -> bytes:
    root = ElementTree.Element("testsuites", name="rocmfleet verify")
    for report in reports:
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name=report.host.name,
            tests=str(len(report.results)),
            failures=str(len(report.having("failed"))),
            skipped=str(len(report.having("skipped"))),
            errors="0",
        )
        for result in report.results:
            case = ElementTree.SubElement(
                suite,
                "testcase",
                classname=report.host.name,
                name=result.name,
                time=f"{result.seconds:.3f}",
            )
            if result.status != "passed":
                tag = "failure" if result.status == "failed" else "skipped"
                ElementTree.SubElement(case, tag, message=result.message)
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))
