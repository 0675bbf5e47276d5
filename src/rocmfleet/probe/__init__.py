"""All of a host's state in one remote command, which changes nothing and needs no agent."""

import base64
import binascii
import gzip
import secrets
import shlex
import zlib

from rocmfleet import paths
from rocmfleet.catalog import load_catalog
from rocmfleet.errors import Failure
from rocmfleet.probe.parse import parse
from rocmfleet.probe.sections import Sections
from rocmfleet.probe.state import HostState
from rocmfleet.settings import Settings
from rocmfleet.shell import resource, with_variables

__all__ = ["DEADLINE", "HostState", "Probe", "text_files"]

DEADLINE = 90
DISKS = ("/boot", "/opt", paths.ENVIRONMENTS, "/var", "/var/lib/docker", "/tmp", "/home")
# A role adds its own as it is imported, which is before any host is probed.
text_files = list(paths.TEXT_FILES)


class Probe:
    """The command for one host, and the reader of its output. For pyinfra and fabric alike."""

    def __init__(self, settings: Settings) -> None:
        catalog = load_catalog(settings.catalog)
        watched = {gfx for recipe in catalog.recipes.values() for gfx in recipe.automatic_for}
        # Random, so that no file on the host can pose as a section.
        self._mark = secrets.token_hex(8)
        script = with_variables(
            "\n".join(resource(__name__, name) for name in ("holder.sh", "health.sh", "probe.sh")),
            {
                "kept": paths.KEPT,
                "holder": paths.HOLDER,
                "lease": paths.LEASE,
                "proxy_file": paths.PROXY,
                "disks": DISKS,
                "mark": self._mark,
                "files": text_files,
                "ledger": paths.LEDGER,
                "keyrings": paths.KEYRINGS,
                "users": settings.named_users,
                "pythons": sorted({own.interpreter for own in settings.all_environments.values()}),
                "environments": paths.ENVIRONMENTS,
                "launchers": paths.LAUNCHERS,
                "services": paths.SERVICES,
                "access_group": [settings.access_group] if settings.access_group else [],
                "sysctls": list(settings.sysctl),
                "gpu_targets": resource(__name__, "gpu_targets.py"),
                "libraries": [recipe.file for recipe in catalog.recipes.values()],
                "inspect": bool(settings.gpus or set(settings.rebuild) - {"auto"}),
                "inspect_for": [key for key, gpu in catalog.gpus.items() if gpu.gfx in watched],
            },
        )
        self.command = shlex.join(["bash", "-c", script])

    def read(self, output: str) -> HostState:
        # The payload is the last line, after whatever a login script printed. It is compressed and
        # encoded since pyinfra drops all output after one byte that is not UTF-8.
        try:
            raw = gzip.decompress(base64.b64decode(output.strip().rpartition("\n")[2]))
            sections = Sections(raw.decode("utf-8", "surrogateescape"), self._mark)
            if "end" not in sections:
                raise ValueError("it was cut short")
            return parse(sections)
        except (binascii.Error, zlib.error, OSError, EOFError, ValueError, LookupError) as error:
            raise Failure(
                f"The host's answer to the probe could not be read ({error}). "
                "Check that it runs Ubuntu or Debian, with bash, gzip and base64."
            ) from None
