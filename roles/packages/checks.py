import json
import re
from collections import Counter

from rocmfleet.checks import Host, NotInstalled, check, output_of
from rocmfleet.plan import Plan
from rocmfleet.resolve.environment import OVERRIDE
from rocmfleet.shell import resource
from rocmfleet.versions import gfx_of_override


@check()
def release(host: Host, plan: Plan) -> None:
    for name in plan.target.packages:
        assert host.package(name).is_installed, f"{name} is not installed"
    others = [package.name for package in plan.changes.obsolete]
    assert not others, f"packages of another release or driver are left: {', '.join(others[:5])}"
    for stack in plan.target.stacks if plan.target.prefix else ():
        prefix, version = stack.release.prefix, stack.release.version
        # A small install has only the version-* siblings.
        found = host.run("cat %s/.info/version*", prefix).stdout.split()
        assert found, f"{prefix}/.info has no version file"
        assert all(text.startswith(version) for text in found), f"{prefix} holds {', '.join(found)}"


@check()
def gpus_on_bus(host: Host, plan: Plan) -> None:
    for finding in plan.findings:
        assert finding.code != "gpu-gone", finding.message


def expected_targets(plan: Plan) -> Counter[str]:
    """Under an override every card reports the target that it borrows."""
    override = plan.target.variables.get(OVERRIDE)
    names = (card.gfx for card in plan.target.present_cards if card.gfx)
    return Counter(gfx_of_override(override) if override else name for name in names)


def _assert_lists(tool: str, seen: list[str], plan: Plan) -> None:
    # A partitioned Instinct shows as several agents, so more than expected is no fault.
    for gfx, count in expected_targets(plan).items():
        assert seen.count(gfx) >= count, f"{tool} lists {seen.count(gfx)} {gfx}, not {count}"
    assert seen, f"{tool} lists no GPU"


def _require(host: Host, tool: str) -> None:
    if not host.exists(tool):
        raise NotInstalled


@check(needs_gpu=True)
def rocminfo(host: Host, plan: Plan) -> None:
    packaged = any(name.startswith("rocminfo") for name in plan.state.packages)
    if not packaged:
        _require(host, "rocminfo")
    seen = re.findall(r"^ *Name: +(gfx\w+)", output_of(host, "rocminfo"), re.MULTILINE)
    _assert_lists("rocminfo", seen, plan)


def _has_opencl(plan: Plan) -> bool:
    return any(name.startswith(("rocm-opencl", "amdrocm-opencl")) for name in plan.state.packages)


@check(when=_has_opencl, needs_gpu=True)
def clinfo(host: Host, plan: Plan) -> None:
    _require(host, "clinfo")
    # AMD's clinfo prints "Name:", and Debian's "Device Name" twice over unless it is told -l.
    listing = output_of(host, "clinfo")
    seen = re.findall(r"^ +Name:\s+(gfx\w+)", listing, re.MULTILINE)
    if not seen and "Device Name" in listing:
        seen = re.findall(r"Device #\d+: (gfx\w+)", output_of(host, "clinfo -l"))
    _assert_lists("clinfo", seen, plan)


@check(needs_gpu=True)
def smi(host: Host, plan: Plan) -> None:
    if host.exists("amd-smi"):
        tool, seen = "amd-smi", len(re.findall(r"^GPU: \d+", output_of(host, "amd-smi list"), re.M))
    else:
        _require(host, "rocm-smi")
        listing = re.search(r"\{.*\}", output_of(host, "rocm-smi --showid --json"), re.DOTALL)
        cards = json.loads(listing[0]) if listing else {}
        tool, seen = "rocm-smi", sum(name.startswith("card") for name in cards)
    expected = max(1, expected_targets(plan).total())
    assert seen >= expected, f"{tool} lists {seen} GPUs, not {expected}"


@check(needs_gpu=True)
def hip_program(host: Host, plan: Plan) -> None:
    _require(host, "hipcc")
    targets = sorted(expected_targets(plan))
    flags = " ".join(f"--offload-arch={gfx}" for gfx in targets)
    script, source = (resource(__package__, f"scripts/saxpy.{kind}") for kind in ("sh", "hip"))
    report = output_of(host, "bash -c %s - %s %s %s", script, source, flags, " ".join(targets))
    matched, expected = report.count("matches the CPU"), max(1, expected_targets(plan).total())
    assert matched >= expected, f"the HIP program ran on {matched} GPUs, not {expected}"
