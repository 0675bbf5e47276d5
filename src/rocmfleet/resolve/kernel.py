"""What a hold on the kernel takes."""

import re
from collections.abc import Iterator

from rocmfleet.findings import Finding, warn
from rocmfleet.probe import HostState
from rocmfleet.resolve.target import Target


def meta_packages(state: HostState) -> list[str]:
    """Those through which a new kernel arrives, such as linux-image-generic-hwe-22.04."""
    flavours = {re.sub(r"^[\d.+-]+(deb\d+-)?", "", kernel) for kernel in state.kernels}
    flavours |= {"virtual"} if "generic" in flavours else set()
    names = "|".join(re.escape(flavour) for flavour in flavours)
    pattern = rf"linux-(image-|headers-|modules-extra-|image-extra-)?({names})(-.+)?"
    return sorted(name for name in state.packages if re.fullmatch(pattern, name))


def hold_findings(target: Target, state: HostState) -> Iterator[Finding]:
    if target.hold_kernel and state.probed and not meta_packages(state):
        yield warn(
            "kernel-not-held",
            f"No meta package brings kernel {state.kernel}, so rocm_hold_kernel holds nothing.",
            "Hold whatever updates it with `apt-mark hold`, and drop the setting.",
        )
