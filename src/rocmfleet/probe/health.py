"""What the probe saw of a host's upkeep: its locks, disks, leftovers and stray settings."""

import re
from dataclasses import dataclass, field

from rocmfleet import paths
from rocmfleet.probe.sections import Sections

APT_LOCKS = ("/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", "/var/lib/apt/lists/lock")
NETWORK_FILE_SYSTEMS = ("nfs", "lustre", "gpfs", "ceph", "cifs", "smb", "afs", "gluster", "beegfs")


@dataclass(frozen=True)
class Disk:
    device: str
    free: int
    shared: bool = False


@dataclass(frozen=True)
class Health:
    # False for an audit without sudo.
    as_root: bool = True
    apt_holder: str | None = None
    # Who is deploying to the host now, the text of the last claim, and a step that is under way.
    deployer: str | None = None
    claim: str = ""
    step_running: bool = False
    dead_dkms_trees: tuple[str, ...] = ()
    weak_keyrings: frozenset[str] = frozenset()
    disks: dict[str, Disk] = field(default_factory=dict)
    largest_initrd: int = 0
    stale_initrds: frozenset[str] = frozenset()
    # The newest GCC, where it has no C++ headers.
    bare_gcc: int | None = None
    # (file, name, value)
    variables: tuple[tuple[str, str, str], ...] = ()
    ttm_options: frozenset[str] = frozenset()
    slurm_uses_smi: bool = False
    firmware_overrides: tuple[str, ...] = ()
    unknown_symbols: bool = False
    lacks_gpu_rdma: bool = False
    proxy_digest: str | None = None


def read_health(sections: Sections) -> Health:
    locks = {row[1]: f"{row[2]} (pid {row[0]})" for row in sections.rows("locks") if len(row) == 3}
    liveness, claim, who = [*sections.text("holder").splitlines(), "", "", ""][:3]
    initrds = [int(size) for *_, size in sections.rows("initrds")]
    options = f"{sections.text('options')} {sections.text('boot')}"
    return Health(
        as_root=sections.text("uid") in ("", "0"),
        apt_holder=next((locks[path] for path in APT_LOCKS if path in locks), None),
        deployer=who if liveness == "live" else None,
        claim=claim,
        step_running=paths.STEP_LOCK in locks,
        dead_dkms_trees=tuple(sections.text("dead-dkms").split()),
        weak_keyrings=frozenset(
            path for path, text in sections.each("signatures").items() if _bound_by_sha1(text)
        ),
        disks=_disks(sections.rows("disks")),
        largest_initrd=max(initrds, default=0),
        stale_initrds=frozenset(sections.each("stale-initrd")),
        bare_gcc=_bare_gcc(sections.text("compilers")),
        variables=assignments(sections.text("variables")),
        ttm_options=frozenset(re.findall(r"\b((?:amd)?ttm)(?:\.| .*\b)pages_limit=", options)),
        slurm_uses_smi="autodetect=rsmi" in options.lower(),
        firmware_overrides=tuple(sections.text("firmware-overrides").split()),
        unknown_symbols="Unknown symbol" in sections.text("atomics"),
        lacks_gpu_rdma="no-rdma" in sections,
        proxy_digest=sections.text("digests")[:64] or None,
    )


def assignments(listing: str) -> tuple[tuple[str, str, str], ...]:
    """From lines of the form FILE:export NAME=VALUE."""
    pattern = r"""^(/[^:\n]*):[ \t]*(?:export[ \t]+)?(\w+)=["']?([^"'\s#]*)"""
    return tuple(re.findall(pattern, listing, re.MULTILINE))


def _bound_by_sha1(packets: str) -> bool:
    digests = re.findall(r"sigclass 0x13\ndigest algo (\d+)", packets)
    return set(digests) == {"2"}


def _disks(rows: list[list[str]]) -> dict[str, Disk]:
    """From df's rows of path, device, mount point, free bytes and type."""
    return {
        row[0]: Disk(
            # Every tmpfs has the same name.
            row[1] if row[1].startswith("/") else " ".join(row[1:-2]),
            int(row[-2]),
            row[-1].removeprefix("fuse.").startswith(NETWORK_FILE_SYSTEMS),
        )
        for row in rows
        if len(row) >= 5 and row[-2].isdigit()
    }


def _bare_gcc(listing: str) -> int | None:
    newest = max(map(int, re.findall(r"/(\d+)/crtbegin", listing)), default=None)
    return None if f"/c++/{newest}/" in listing else newest
