"""The manual says what the code does."""

import re
import runpy
import shlex
from pathlib import Path

import pytest

from rocmfleet.cli import main
from rocmfleet.findings import CODES, FINAL_CODES
from rocmfleet.fleet.verify import discover_checks
from rocmfleet.sandbox.guest import amdrocm, radeon

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_the_generated_pages_are_current():
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"]
    assert {name: page(name) for name in pages} == {name: write() for name, write in pages.items()}


def blocks(*languages):
    pattern = rf"```(?:{'|'.join(languages)})\n(.*?)```"
    return [text for file in PAGES for text in re.findall(pattern, file.read_text(), re.DOTALL)]


COMMANDS = re.findall(r"^rocmfleet (.*?)(?: +[#>&].*)?$", "".join(blocks("sh")), re.MULTILINE)


@pytest.mark.parametrize("line", dict.fromkeys(COMMANDS))
def test_commands_run_or_where_they_need_hosts_parse(cli, tmp_path, line):
    words = shlex.split(line.replace("[", "").replace("]", ""))
    (tmp_path / "requirements.txt").write_text("torch\n")
    if words[0] in ("explain", "requirements", "init"):
        assert cli(*words).stdout
        return
    command = main.get_command(None, words.pop(0))
    command = command.commands[words.pop(0)] if hasattr(command, "commands") else command
    assert (ROOT / command.make_context("docs", words).params["path"]).exists()


def test_links_lead_somewhere():
    for file in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", file.read_text()):
            text = (file.parent / (name or file.name)).read_text()
            headings = {
                title.lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", text)
            }
            assert not anchor or anchor in headings, (file.name, name, anchor)


def test_every_finding_check_and_stand_in_release_is_listed():
    cells = re.findall(r"^\| (`.*?) \|", page("troubleshooting.md"), re.MULTILINE)
    listed = {code: "(final)" in cell for cell in cells for code in re.findall(r"`(.*?)`", cell)}
    assert listed == {code: code in FINAL_CODES for code in CODES}
    assert all(f"`{name}`" in page("commands.md") for name, _ in discover_checks())
    served = [row.version for row in radeon.RELEASES]
    served += [version.partition("-")[0] for row in amdrocm.REPOSITORIES for version in row[2]]
    listed = re.search(r"It serves(.*?)with their drivers", page("sandbox.md"), re.DOTALL)[1]
    assert re.findall(r"\d+\.\d+\.\d+", listed) == served


@pytest.mark.parametrize("example", blocks("yaml", "ini"))
def test_examples_load(cli, tmp_path, example):
    file = tmp_path / "example"
    file.write_text(example)
    command = ("catalog", "--catalog") if example.startswith("format:") else ("inventory",)
    assert cli(*command, file).stdout


def test_the_readme_names_the_system_packages_that_make_installs():
    names = re.search(r"SYSTEM_PACKAGES := (.*)", (ROOT / "Makefile").read_text())[1].split()
    assert ", ".join(names) in " ".join(PAGES[0].read_text().split())
