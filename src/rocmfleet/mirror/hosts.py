"""Fills a mirror for one host after another, with nothing fetched twice."""

from dataclasses import dataclass, field, replace

from rocmfleet.errors import Failure
from rocmfleet.fleet.survey import Survey
from rocmfleet.mirror import wheels
from rocmfleet.mirror.closure import closure_command
from rocmfleet.mirror.packages import Tree, copy_packages
from rocmfleet.plan import Plan
from rocmfleet.versions import numbers, series


@dataclass(frozen=True)
class Origin:
    """The real servers, or a tree in which each of them is a folder."""

    address: str | None = None
    pip_options: tuple[str, ...] = ()


@dataclass
class Filler:
    tree: Tree
    _done: set[object] = field(default_factory=set)

    def add(self, found: Survey, origin: Origin) -> None:
        if found.resolution.lasting_refusals:
            raise Failure(" ".join(map(str, found.resolution.lasting_refusals)))
        plan = Survey.of(
            found.settings.model_copy(update={"mirror": origin.address}), found.state
        ).plan
        assert plan
        self.tree.base = f"{origin.address}/" if origin.address else "https://"
        target, glibc = plan.target, _glibc(plan)
        packages = tuple(closure_command(plan))
        if target.sources and packages not in self._done:
            copy_packages(plan, self.tree)
            self._done.add(packages)
        for own in target.environments:
            if (own.signature, glibc) not in self._done:
                if origin.address:
                    own = replace(own, translation=own.translation.read_from(origin.address))
                wheels.copy_wheels(own, glibc, self.tree, [*origin.pip_options])
                self._done.add((own.signature, glibc))


def _glibc(plan: Plan) -> int:
    libc = plan.state.packages.get("libc6")
    return numbers(series(libc.version))[1] if libc else wheels.ASSUMED_GLIBC
