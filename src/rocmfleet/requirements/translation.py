"""What becomes of a set of requirements."""

from dataclasses import dataclass, field

from rocmfleet.findings import Finding


@dataclass
class Translation:
    options: list[str] = field(default_factory=list)
    # The frameworks and the environment's own packages, then the project's lines.
    pins: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    # What keeps the frameworks on ROCm, for good; and the project's own -c lines.
    constraints: list[str] = field(default_factory=list)
    project_constraints: list[str] = field(default_factory=list)
    # Framework distribution -> the version that has to end up installed.
    versions: dict[str, str] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    frameworks: list[str] = field(default_factory=list)
    # Addresses that the chosen builds come from.
    indexes: list[str] = field(default_factory=list)
    hashed: bool = False
    findings: list[Finding] = field(default_factory=list)

    @property
    def refusals(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "refuse"]

    def add_source(self, option: str, address: str) -> None:
        if address not in self.indexes:
            self.indexes.append(address)
            self.options.append(f"{option} {address}")
