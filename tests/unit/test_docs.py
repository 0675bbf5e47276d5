"""The manual says what the code does."""

import re
import runpy
from pathlib import Path

import pytest

from rocmfleet.findings import CODES, FINAL_CODES
from rocmfleet.fleet.verify import discover_checks
from rocmfleet.sandbox.guest import amdrocm, radeon

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_settings_page_is_current():
    assert page("settings.md") == runpy.run_path(str(ROOT / "docs/generate.py"))["settings_page"]()


def test_every_finding_check_and_stand_in_release_is_listed():
    cells = re.findall(r"^\| (`.*?) \|", page("troubleshooting.md"), re.MULTILINE)
    listed = {code: "(final)" in cell for cell in cells for code in re.findall(r"`(.*?)`", cell)}
    assert listed == {code: code in FINAL_CODES for code in CODES}
    assert all(f"`{name}`" in page("commands.md") for name, _ in discover_checks())
    served = [row.version for row in radeon.RELEASES]
    served += [version.partition("-")[0] for row in amdrocm.REPOSITORIES for version in row[2]]
    assert re.findall(r"\d+\.\d+\.\d+", page("sandbox.md").partition("It serves")[2]) == served


@pytest.mark.parametrize(
    "example",
    [
        text
        for file in PAGES
        for text in re.findall(r"```yaml\n(.*?)```", file.read_text(), re.DOTALL)
    ],
)
def test_yaml_examples_load(cli, tmp_path, example):
    file = tmp_path / "example.yaml"
    file.write_text(example)
    command = ("catalog", "--catalog") if example.startswith("format:") else ("inventory",)
    assert cli(*command, file).stdout


def test_the_readme_names_the_system_packages_that_make_installs():
    names = re.search(r"SYSTEM_PACKAGES := (.*)", (ROOT / "Makefile").read_text())[1].split()
    assert ", ".join(names) in " ".join(PAGES[0].read_text().split())
