"""What resolve() has to say about a host."""

from dataclasses import dataclass
from typing import Literal, get_args

Severity = Literal["refuse", "warn", "note"]

# Refusals that leave nothing to install, so rocm_allow cannot override them.
FinalCode = Literal[
    "access-group-unknown",
    "driver-unknown",
    "eula-not-accepted",
    "ledger-newer",
    "method-unavailable",
    "no-gpu",
    "no-grub",
    "no-release-fits",
    "os-unknown",
    "rebuild-unavailable",
    "release-unavailable",
    "release-unknown",
    "releases-conflict",
    "sysctl-unknown",
    "python-unknown",
    "requirement-cuda",
    "requirements-hashed",
    "wheel-unavailable",
    "usecase-unavailable",
    "usecase-unknown",
    "user-unknown",
]
Code = Literal[
    FinalCode,
    "amdgpu-blacklisted",
    "distro-easier",
    "dracut-in-use",
    "driver-inbox",
    "driver-window",
    "firmware-missing",
    "gpu-busy",
    "gpu-community",
    "gpu-gone",
    "gpu-unknown",
    "gpu-unsupported",
    "gpu-untested",
    "igpu-ignored",
    "kernel-too-new",
    "kernel-unlisted",
    "left-installed",
    "library-faulty",
    "library-missing",
    "not-managed",
    "old-gpu",
    "os-unlisted",
    "os-unsupported",
    "other-release",
    "override-conflict",
    "pcie-atomics",
    "reboot-did-not-help",
    "reboot-due",
    "rebuild-planned",
    "release-caution",
    "secure-boot",
    "image-mismatch",
    "requirement-changed",
    "requirement-doubtful",
    "wheel-unlisted",
]
CODES: tuple[str, ...] = get_args(Code)
FINAL_CODES: tuple[str, ...] = get_args(FinalCode)
NO_FIX = "Nothing to do."


@dataclass(frozen=True)
class Finding:
    code: Code
    severity: Severity
    message: str
    fix: str

    def __str__(self) -> str:
        fix = "" if self.fix == NO_FIX else f" {self.fix}"
        return f"{self.message}{fix} [{self.code}]"


def refuse(code: Code, message: str, fix: str) -> Finding:
    return Finding(code, "refuse", message, fix)


def warn(code: Code, message: str, fix: str) -> Finding:
    return Finding(code, "warn", message, fix)


def note(code: Code, message: str, fix: str = NO_FIX) -> Finding:
    return Finding(code, "note", message, fix)
