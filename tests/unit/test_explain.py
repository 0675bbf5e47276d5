"""`explain` and `catalog`. The addresses here are written out, not taken from the catalogue."""

import json
import subprocess
import sys

import pytest

RADEON = "https://repo.radeon.com"


@pytest.fixture
def explain(cli):
    def run(gpu, os, status=0, **settings):
        options = [f"--set=rocm_{key}={value}" for key, value in settings.items()]
        return json.loads(
            cli("explain", "--json", "--gpu", gpu, "--os", os, *options, status=status).stdout
        )

    return run


def addresses(answer):
    return [line.partition("] ")[2] for line in answer["apt_sources"]]


def test_polaris(explain):
    answer = explain("RX 570", "20.04", release="4.2")
    assert (answer["gfx"], answer["release"], answer["route"]) == (["gfx803"], "4.2.0", "rocm-dkms")
    assert addresses(answer) == [f"{RADEON}/rocm/apt/4.2 ubuntu main"]
    assert (answer["rebuilds"], answer["installer_url"]) == (["rocrand"], None)
    assert explain("GFX803", "focal", release="4.5.2")["rebuilds"] == []


def test_vega(explain):
    answer = explain("1002:6860", "20.04", release="4.5.2", driver="5.4.3", usecases="rocm,dkms")
    assert answer["installer_url"] == (
        f"{RADEON}/amdgpu-install/5.4.3/ubuntu/focal/amdgpu-install_5.4.50403-1_all.deb"
    )
    assert addresses(answer) == [
        f"{RADEON}/rocm/apt/4.5.2 ubuntu main",
        f"{RADEON}/amdgpu/5.4.3/ubuntu focal main",
    ]
    assert [f["code"] for f in answer["findings"] if f["severity"] == "warn"] == ["driver-window"]


def test_instinct_and_rdna4(explain):
    assert addresses(explain("MI300X", "24.04", release="7.2.0")) == [
        f"{RADEON}/rocm/apt/7.2 noble main",
        f"{RADEON}/amdgpu/30.30/ubuntu noble main",
        f"{RADEON}/graphics/7.2/ubuntu noble main",
    ]
    assert addresses(explain("Radeon RX 9070 XT", "26.04")) == [
        "https://stable.repo.amd.com/rocm/core/packages/ubuntu2604 stable main",
        f"{RADEON}/amdgpu/31.70/ubuntu resolute main",
    ]


def test_unquoted_3_10_is_not_3_1(explain):
    assert explain("gfx900", "18.04", release="3.10")["release"] == "3.10.0"


def test_an_old_card_is_told_what_it_can_run(explain):
    answer = explain("RX 580", "24.04", status=1)
    said = {finding["code"]: finding["message"] + finding["fix"] for finding in answer["findings"]}
    assert (answer["ok"], answer["gfx"], answer["release"]) == (False, ["gfx803"], None)
    assert "up to ROCm 6.4" in said["old-gpu"]
    assert "rocm_release: distro" in said["distro-easier"]


@pytest.mark.parametrize(
    "options",
    [
        ("--gpu", "GTX 1080"),
        ("--gpu", "gfx9999"),
        ("--os", "19.10"),
        ("--kernel", "new"),
        ("--set", "x"),
    ],
)
def test_a_wrong_call_exits_2_with_nothing_on_standard_output(cli, options):
    result = cli("explain", "--json", "--gpu", "MI25", "--os", "22.04", *options, status=2)
    assert result.stdout == ""
    assert options[1] in result.stderr


def test_a_new_release_is_one_row_in_a_sites_catalogue(explain, tmp_path):
    (tmp_path / "site.yaml").write_text(
        "format: 1\nreleases:\n  11.0.0:\n    route: amdrocm\n    ubuntu: {noble: [6.8]}\n"
        "    apt_url: https://apt.example.org/{yymm}\n    apt_suite: stable\n    source: a test\n"
    )
    answer = explain("MI300X", "24.04", catalog=tmp_path / "site.yaml")
    assert answer["packages"] == ["amdrocm-core-sdk11.0-gfx942"]


def test_catalog_shows_it_all(cli):
    tables = json.loads(cli("catalog", "--json").stdout)
    assert (len(tables["releases"]), len(tables["gpus"])) == (82, 241)
    assert {gpu["gfx"] for gpu in tables["gpus"].values()} - {None} <= set(tables["targets"])
    assert all(word in cli("catalog").stdout for word in ("3.5.0", "10.2.0", "gfx803", "mlsdk"))


def test_our_command_line_never_imports_pyinfras():
    code = (
        "import sys; from rocmfleet import cli; from rocmfleet.fleet import verify;"
        "[cli.main.get_command(None, name) for name in cli.COMMANDS];"
        "list(verify.discover_checks()); sys.exit('pyinfra_cli' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0
