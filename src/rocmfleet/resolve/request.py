"""The inputs that every rule reads."""

from dataclasses import dataclass

from rocmfleet.catalog import Catalog
from rocmfleet.catalog.model import Feature, UseCase
from rocmfleet.probe import HostState
from rocmfleet.resolve.target import Card
from rocmfleet.settings import Settings


@dataclass(frozen=True)
class Request:
    settings: Settings
    state: HostState
    catalog: Catalog
    cards: tuple[Card, ...]

    @property
    def usecases(self) -> dict[str, UseCase]:
        known = self.catalog.usecases
        return {name: known[name] for name in self.settings.usecases if name in known}

    @property
    def card_by_gfx(self) -> dict[str, Card]:
        return {card.gfx: card for card in reversed(self.cards) if card.gfx}

    @property
    def os_name(self) -> str:
        return f"{self.state.os_id.title()} {self.state.os_version}"

    def provides(self, feature: Feature | None) -> bool:
        return not feature or any(feature in row.provides for row in self.usecases.values())

    def fill(self, pattern: str) -> str:
        """An address or suite from the catalogue, for this host's OS."""
        version = self.state.os_version
        values = {
            "codename": self.state.codename,
            "version": version,
            "yymm": version.replace(".", ""),
        }
        for name, value in values.items():
            pattern = pattern.replace(f"{{{name}}}", value)
        return pattern
