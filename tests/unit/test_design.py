"""The import direction, and what it takes to add a release or a role."""

import ast
import json
import sys
from pathlib import Path

import pytest
from hosts import probed

import rocmfleet.roles
from rocmfleet.fleet import drift, verify
from rocmfleet.fleet.survey import Survey
from rocmfleet.probe import Probe, text_files
from rocmfleet.settings import read_settings

ROOT = Path(__file__).parents[2]
IO = ("os", "subprocess", "socket", "pyinfra", "fabric", "rocmfleet.ops", "rocmfleet.fleet")


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("src", ("rocmfleet.roles", "rocmfleet.deploy", "pyinfra_cli")),
        ("roles", ("rocmfleet.deploy", "rocmfleet.cli", "rocmfleet.sandbox", "rocmfleet.fleet")),
        ("src/rocmfleet/resolve", IO),
        ("src/rocmfleet/sandbox/guest", ("rocmfleet",)),
    ],
)
def test_imports_run_one_way(folder, forbidden):
    files = list((ROOT / folder).rglob("*.py"))
    prefixes = tuple(f"{name}." for name in forbidden)
    assert files
    assert [
        (f.name, name) for f in files for name in imports(f) if f"{name}.".startswith(prefixes)
    ] == []


def test_a_new_release_is_one_catalogue_entry(cli, tmp_path):
    (site := tmp_path / "site.yaml").write_text(
        "format: 1\nreleases:\n  10.2.99: {route: amdrocm, ubuntu: {noble: []}, key: amdrocm, "
        "apt_url: 'https://example.org/rocm/ubuntu{yymm}', apt_suite: stable, source: a test}\n"
    )
    asked = ("explain", "--gpu", "MI300X", "--os", "24.04", "--set", f"rocm_catalog={site}")
    answer = json.loads(cli(*asked, "--json").stdout)
    assert (answer["release"], answer["driver"]) == ("10.2.99", "31.70")
    assert "https://example.org/rocm/ubuntu2404 stable" in answer["apt_sources"][0]


def test_a_new_role_is_one_folder_which_verify_and_audit_find(tmp_path, monkeypatch):
    (tmp_path / "motd").mkdir()
    (tmp_path / "motd/__init__.py").write_text(
        "from rocmfleet.ops import own_file, role\n@role('Motd', files=['/etc/motd'])\n"
        "def motd(plan):\n    own_file(plan, 'Greet', '/etc/motd', str(plan.target))\n"
    )
    (tmp_path / "motd/checks.py").write_text(
        "from rocmfleet.checks import check\n@check()\ndef greets(host, plan):\n    assert False\n"
    )
    monkeypatch.setattr(rocmfleet.roles, "__path__", [*rocmfleet.roles.__path__, str(tmp_path)])
    files = list(text_files)
    caches = (verify.role_names, drift.role_functions)
    try:
        for cached in caches:
            cached.cache_clear()
        plan = Survey.of(read_settings({"rocm_gpus": "gfx942"}), probed({})).plan
        assert "Greet" in drift.drift(plan)
        assert "/etc/motd" in Probe(plan.settings).command
        assert "motd.greets" in dict(verify.discover_checks())
    finally:
        text_files[:] = files
        for cached in caches:
            cached.cache_clear()
        sys.modules.pop("rocmfleet.roles.motd", None)


def test_the_shell_completes_commands_and_options(cli, monkeypatch):
    def completed(words):
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        return cli().stdout.split()

    monkeypatch.setenv("_MAIN_COMPLETE", "bash_complete")
    assert completed("main up") == ["plain,upgrade"]
    assert completed("main upgrade --ba") == ["plain,--batch"]
