"""Everything that a role or a check knows about one host."""

from dataclasses import dataclass

from rocmfleet.catalog import Catalog, load_catalog
from rocmfleet.findings import Finding
from rocmfleet.probe import HostState
from rocmfleet.resolve.target import Changes, Target
from rocmfleet.settings import Settings


@dataclass(frozen=True)
class Plan:
    settings: Settings
    state: HostState
    target: Target
    changes: Changes
    findings: tuple[Finding, ...]

    @property
    def catalog(self) -> Catalog:
        return load_catalog(self.settings.catalog)
