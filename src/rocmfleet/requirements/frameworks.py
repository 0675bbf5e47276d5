"""Gathers what is asked of each framework, and settles on one build of it."""

import re

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag
from packaging.utils import parse_wheel_filename

from rocmfleet.catalog.model import Wheel
from rocmfleet.findings import refuse
from rocmfleet.requirements.reader import wheel_in
from rocmfleet.requirements.translation import Translation
from rocmfleet.requirements.wheels import (
    Platform,
    Wish,
    accepts,
    choose_wheel,
    doubts,
    no_wheel,
    pins_for,
)
from rocmfleet.settings.workloads import Environment, Workload


class Frameworks:
    def __init__(
        self, workload: Workload, platform: Platform, owner: str, result: Translation
    ) -> None:
        self.workload, self.platform, self.owner, self.result = workload, platform, owner, result
        self.own = [(wheel, *(wheel_in(wheel.url) or ("", ""))) for wheel in workload.wheels]
        builds = workload.builds if isinstance(workload, Environment) else {}
        self.supplied = {*(name for _, name, _ in self.own), *builds}
        self.wishes: dict[str, Wish] = {}
        self.asked_at: dict[str, str] = {}

    def wish(
        self, framework: str, distribution: str, specifier: SpecifierSet, place: str, asks: bool
    ) -> None:
        """A constraint narrows the choice, but does not ask for the framework."""
        wish = self.wishes.setdefault(framework, {})
        if asks or len(specifier):
            wish[distribution] = wish.get(distribution, SpecifierSet()) & specifier
        if asks and (framework not in self.asked_at or len(specifier)):
            self.asked_at[framework] = place

    def settle(self, guard_torch: bool) -> None:
        for name, row in self.platform.catalog.frameworks.items():
            wish, place = self.wishes.get(name, {}), self.asked_at.get(name)
            present = {key: text for key, text in self.platform.present.items() if key in row.names}
            if row.names[0] in self.supplied:
                self.result.frameworks.append(name)
            elif row.names[0] in present and (name != "jax" or place):
                self._from_image(name, present, wish, place or self.owner)
            elif place:
                self._install(name, wish, place)
            elif name == "torch" and guard_torch:
                self._guard_torch(wish)
            if name in self.result.frameworks:
                self.result.constraints += [f"{other}<0" for other in row.cuda_names]
        self._own_wheels()

    def _install(self, framework: str, wish: Wish, place: str) -> None:
        result = self.result
        if not (wheel := choose_wheel(self.platform, framework, wish)):
            result.findings.append(no_wheel(self.platform, framework, wish, place))
            return
        unwanted = {*self.workload.omit, *self.supplied} - {next(iter(wheel.versions))}
        pins = dict(zip(wheel.versions, pins_for(wheel, self.platform.gfx), strict=True))
        self._constrain(wheel)
        for option, address in _sources(wheel):
            result.add_source(option, address)
        result.constraints += wheel.bounds
        result.pins[:0] = [*(pins[name] for name in pins if name not in unwanted), *wheel.bounds]
        result.versions |= {name: wheel.versions[name] for name in pins if name not in unwanted}
        result.frameworks.append(framework)
        result.findings += doubts(self.platform, wheel)

    def _guard_torch(self, wish: Wish) -> None:
        """Dependencies bring torch in unnamed. They get the ROCm build, or fail."""
        if wheel := choose_wheel(self.platform, "torch", wish):
            self._constrain(wheel)
        else:
            self.result.constraints.append("torch<0")

    def _constrain(self, wheel: Wheel) -> None:
        self.result.constraints += [
            *(f"{name}=={v}" for name, v in wheel.versions.items() if name not in self.supplied),
            # pip reads options in a constraints file too.
            *(" ".join(source) for source in _sources(wheel)),
        ]

    def _from_image(self, framework: str, present: dict[str, str], wish: Wish, place: str) -> None:
        self.result.constraints += [f"{name}=={version}" for name, version in present.items()]
        self.result.frameworks.append(framework)
        for name, specifier in wish.items():
            if name not in present or not accepts(specifier, present[name]):
                has = present.get(name, "none")
                message = f"{place}: {name}{specifier} is asked for, and the image has {has}."
                fix = f"Take an image that has it, or name {name} under `omit` to keep the image's."
                self.result.findings.append(refuse("wheel-unavailable", message, fix))

    def _own_wheels(self) -> None:
        python = self.platform.python
        for wheel, name, version in self.own:
            if not any(_runs(tag, python) for tag in parse_wheel_filename(wheel.file)[3]):
                message = f"{self.owner}: {wheel.file} is not for Python {python} on Linux x86-64."
                fix = "Take another wheel, or name its Python as the environment's `python`."
                self.result.findings.append(refuse("wheel-unavailable", message, fix))
            self.result.pins.append(f"{name} @ {wheel.url}#sha256={wheel.sha256}")
            self.result.constraints.append(f"{name}=={version}")
            self.result.versions[name] = version


def _runs(tag: Tag, python: str) -> bool:
    on_linux = tag.platform == "any" or re.fullmatch(r"(many)?linux.*_x86_64", tag.platform)
    exact = tag.abi.startswith("cp")
    return bool(on_linux) and (not exact or tag.interpreter == f"cp{python.replace('.', '')}")


def _sources(wheel: Wheel) -> list[tuple[str, str]]:
    offered = (("--extra-index-url", wheel.index), ("--find-links", wheel.links))
    return [(option, address) for option, address in offered if address]
