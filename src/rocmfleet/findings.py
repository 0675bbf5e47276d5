"""What resolve() has to say about a host."""

from dataclasses import dataclass
from typing import Literal, get_args

Severity = Literal["refuse", "warn", "note"]

# Refusals that rocm_allow cannot override.
FinalCode = Literal[
    "access-group-unknown",
    "docker-in-use",
    "driver-unknown",
    "eula-not-accepted",
    "host-locked",
    "key-unknown",
    "ledger-newer",
    "method-unavailable",
    "no-gpu",
    "no-grub",
    "no-release-fits",
    "not-deployed",
    "os-unknown",
    "package-held",
    "python-unknown",
    "reboot-did-not-help",
    "reboot-not-allowed",
    "rebuild-unavailable",
    "release-failed",
    "release-unavailable",
    "release-unknown",
    "releases-conflict",
    "repository-down",
    "requirement-cuda",
    "requirement-local",
    "requirements-hashed",
    "source-broken",
    "sysctl-unknown",
    "tls-untrusted",
    "unreachable",
    "usecase-unavailable",
    "usecase-unknown",
    "user-unknown",
    "wheel-unavailable",
]
Code = Literal[
    FinalCode,
    "amdgpu-blacklisted",
    "cuda-build",
    "cxx-headers-missing",
    "disk-space",
    "distro-easier",
    "dkms-dead-tree",
    "dpkg-locked",
    "dpkg-unfinished",
    "dracut-in-use",
    "driver-inbox",
    "driver-window",
    "firmware-faulty",
    "firmware-missing",
    "gpu-busy",
    "gpu-community",
    "gpu-gone",
    "gpu-not-registered",
    "gpu-rdma-off",
    "gpu-unknown",
    "gpu-unsupported",
    "gpu-untested",
    "igpu-ignored",
    "image-mismatch",
    "initramfs-stale",
    "iommu-translated",
    "kernel-faulty",
    "kernel-not-held",
    "kernel-too-new",
    "kernel-unlisted",
    "key-expired",
    "key-sha1",
    "left-installed",
    "library-faulty",
    "library-missing",
    "links-missing",
    "memory-limit-ignored",
    "miopen-cache-shared",
    "modules-missing",
    "next-kernel-no-module",
    "not-managed",
    "not-root",
    "old-gpu",
    "os-unlisted",
    "os-unsupported",
    "other-release",
    "outlier",
    "override-conflict",
    "override-stale",
    "package-clash",
    "pcie-atomics",
    "reboot-due",
    "rebuild-planned",
    "release-caution",
    "releases-mixed",
    "requirement-changed",
    "requirement-doubtful",
    "secure-boot",
    "slurm-needs-smi",
    "source-floating",
    "source-foreign",
    "source-other-os",
    "tmpdir-set",
    "visibility-set",
    "wheel-unlisted",
]
SEVERITIES: tuple[str, ...] = get_args(Severity)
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
