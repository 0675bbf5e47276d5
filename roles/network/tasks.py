"""The proxy and the private CA through which the other roles' apt, pip, git and Docker go."""

import hashlib
from functools import partial

from rocmfleet import paths
from rocmfleet.ops import Remote, Script, call, role
from rocmfleet.plan import Plan

trust_ca = Script(__package__, "trust_ca.sh")
set_proxy = Script(__package__, "set_proxy.sh")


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
        call("Set the proxy" if text else "Remove the proxy", partial(_set_proxy, text), 900)


def _proxy_file(plan: Plan) -> str | None:
    if not (proxy := plan.settings.proxy):
        return None
    direct = ",".join(("localhost", "127.0.0.1", *plan.settings.no_proxy))
    values = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": direct}
    return "".join(f"{name}={v}\n{name.upper()}={v}\n" for name, v in values.items())


def _set_proxy(text: str | None, remote: Remote) -> None:
    # Not as a stock operation, whose --diff would print the proxy's password.
    texts = remote.upload_texts({"proxy": text}) if text else ""
    set_proxy.run(remote, "Set the proxy", texts=texts)
