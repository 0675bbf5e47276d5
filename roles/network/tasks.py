"""The proxy and the private CA through which the other roles' apt, pip, git and Docker go."""

import hashlib

from rocmfleet import paths
from rocmfleet.ops import Script, remove_file, role, write_file
from rocmfleet.plan import Plan

trust_ca = Script(__package__, "trust_ca.sh")


@role("Network")
def network(plan: Plan) -> None:
    """Apply rocm_proxy and rocm_ca_file. It comes before every role that downloads.

    from rocmfleet.roles.network import network
    network()
    """
    state, wanted = plan.state, bool(plan.target.stacks)
    certificates = plan.settings.ca_text if wanted else None
    if state.files.get(paths.CA) != certificates:
        name = "Trust the site's CA" if certificates else "Stop trusting the site's CA"
        trust_ca.add(name, file=paths.CA, certificates=certificates or "")
    text = _proxy_file(plan) if wanted else None
    digest = hashlib.sha256(text.encode()).hexdigest() if text else None
    if state.health.as_root and state.health.proxy_digest != digest:
        if text:
            write_file("Set the proxy", paths.PROXY, text, "600")
        else:
            remove_file(paths.PROXY)


def _proxy_file(plan: Plan) -> str | None:
    if not (proxy := plan.settings.proxy):
        return None
    direct = ",".join(("localhost", "127.0.0.1", *plan.settings.no_proxy))
    values = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": direct}
    return "".join(f"{name}={v}\n{name.upper()}={v}\n" for name, v in values.items())
