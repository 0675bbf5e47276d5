import re

from rocmfleet.checks import Host, check, output_of
from rocmfleet.plan import Plan
from rocmfleet.resolve.environment import OVERRIDE
from rocmfleet.roles.environment.tasks import links, session_variables


@check(when=links)
def opt_rocm(host: Host, plan: Plan) -> None:
    for link, goal in links(plan).items():
        found = output_of(host, "readlink -m %s", link).strip()
        assert found == goal, f"{link} leads to {found}, not {goal}"


@check(when=lambda plan: plan.target.prefix)
def loader(host: Host, plan: Plan) -> None:
    cache = output_of(host, "/sbin/ldconfig -p")
    found = re.findall(r"^\s*libhsa-runtime64\.so\.1 .*=> (\S+)", cache, re.MULTILINE)
    assert found, "the loader does not know libhsa-runtime64"
    real = output_of(host, "readlink -m %s", found[0]).strip()
    assert real.startswith(f"{plan.target.prefix}/"), f"the loader takes {real}"


@check()
def shells(host: Host, plan: Plan) -> None:
    for kind, command in (("non-login", "env"), ("login", "env -i bash -lc env")):
        seen = dict(line.partition("=")[::2] for line in output_of(host, command).splitlines())
        for name, value in session_variables(plan).items():
            assert seen.get(name) == value, (
                f"a {kind} shell has {name}={seen.get(name)}, not {value}"
            )
        if plan.target.prefix:
            assert "/opt/rocm/bin" in seen["PATH"].split(":"), f"a {kind} shell's PATH lacks ROCm"
        stray = OVERRIDE in seen and OVERRIDE not in plan.target.variables
        assert not stray, f"a {kind} shell has {OVERRIDE}={seen[OVERRIDE]}, which no GPU here needs"
