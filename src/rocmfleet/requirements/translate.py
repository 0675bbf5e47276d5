"""Turns requirements written for CUDA into ROCm ones. Does no I/O, and changes no file."""

import re
from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from rocmfleet.catalog import Catalog
from rocmfleet.catalog.model import CudaPackage, Release
from rocmfleet.errors import masked
from rocmfleet.findings import Finding, note, refuse, warn
from rocmfleet.requirements.frameworks import Frameworks
from rocmfleet.requirements.markers import applies
from rocmfleet.requirements.reader import Line, parse_line, wheel_in
from rocmfleet.requirements.translation import Translation
from rocmfleet.requirements.wheels import Platform, accepts
from rocmfleet.settings.workloads import Container, Workload, framework_name

# PyTorch's indexes for CUDA or another ROCm, JAX's CUDA links, and NVIDIA's own indexes.
GPU_INDEX = re.compile(
    r"/whl/(.+/)?(cu\d+|rocm[\d.]+|torch_stable\.html|torch/?$)|jax_cuda|jax_releases|\.nvidia\.com"
    r"|[/+_-]cu(da)?-?\d{2,3}\b"
)
CUDA_BUILD = re.compile(r"(\+|%2B)\S*cu(da)?\d{2,3}", re.IGNORECASE)
JAX_CUDA = re.compile(r"jax-cuda\d+-(plugin|pjrt)")
SOURCE_OPTIONS = ("--index-url", "--extra-index-url", "--find-links")
WAYS_OUT = "Name it under `omit` to go without, or supply it under `wheels` or `builds`."


def translate(
    lines: Iterable[Line], workload: Workload, platform: Platform, owner: str
) -> Translation:
    """`owner` names the workload in findings that no line of a file is to blame for."""
    return _Translator(tuple(lines), workload, platform, owner).run()


def refusals_in_any_image(
    workload: Workload, catalog: Catalog, release: Release, owner: str
) -> list[Finding]:
    """Those that hold whatever ROCm and Python an image turns out to have."""

    def is_certain(line: Line) -> bool:
        rules = (row for row in catalog.cuda_packages.values() if row.pattern.fullmatch(line.name))
        varies = any(row.since or row.until or row.not_for for row in rules)
        return bool(line.requirement and not line.requirement.marker and not varies)

    packages = {text: parse_line(owner, text) for text in workload.packages}
    unsure = {line.name for lines in packages.values() for line in lines if not is_certain(line)}
    certain = workload.model_copy(update={"omit": (*workload.omit, *unsure)})
    anywhere = Platform(catalog, release, (), "3.0")
    result = translate(filter(is_certain, workload.lines), certain, anywhere, owner)
    return [found for found in result.refusals if found.code == "requirement-cuda"]


class _Translator:
    def __init__(
        self, lines: tuple[Line, ...], workload: Workload, platform: Platform, owner: str
    ) -> None:
        self.lines, self.workload, self.platform, self.owner = lines, workload, platform, owner
        self.result = Translation()
        self.frameworks = Frameworks(workload, platform, owner, self.result)
        self.changed: list[Line] = []
        self.packages = [line for text in workload.packages for line in parse_line(owner, text)]
        named = {framework_name(text) for text in workload.frameworks}
        active = [line for line in (*self.packages, *lines) if applies(line, platform.python)]
        self.jax_on_gpu = "jax" in named or any(map(is_cuda_jax, active))
        # A project that installs the CPU build on purpose has no CUDA requirement.
        self.torch_on_cpu = "torch" not in named and _wants_cpu_torch(active)

    def run(self) -> Translation:
        for text in self.workload.frameworks:
            name = framework_name(text)
            main = self.platform.catalog.frameworks[name].names[0]
            self.frameworks.wish(name, main, Requirement(text).specifier, self.owner, True)
        jupyter = parse_line(self.owner, "jupyterlab") if self.workload.jupyter else []
        for line in (*self.packages, *jupyter):
            self.result.pins += self._translate(line)
        self.changed.clear()
        overridden = {line.name for line in self.packages}
        for line in self.lines:
            if line.name in overridden:
                self._change(line, "gives way to its entry under `packages`")
            else:
                self._list_for(line).extend(self._translate(line))
        self.frameworks.settle(guard_torch=not self.torch_on_cpu)
        self._respect_hashes()
        return self.result

    def _list_for(self, line: Line) -> list[str]:
        if line.option and line.option != "--editable":
            return self.result.options
        return self.result.project_constraints if line.constraint else self.result.lines

    def _say(self, line: Line, what: str, doubtful: bool = False) -> list[str]:
        message = f"{line.place}: {line.shown} {what}."
        fix = "Check that the project still does what you need."
        self.result.findings.append(
            warn("requirement-doubtful", message, fix)
            if doubtful
            else note("requirement-changed", message)
        )
        return []

    def _change(self, line: Line, what: str, doubtful: bool = False) -> list[str]:
        self.changed.append(line)
        return self._say(line, what, doubtful)

    def _refuse(self, line: Line, why: str, fix: str = WAYS_OUT) -> list[str]:
        if line.constraint:
            return self._change(line, f"is dropped: {why}")
        self.result.findings.append(
            refuse("requirement-cuda", f"{line.place}: {line.shown}: {why}.", fix)
        )
        return []

    def _translate(self, line: Line) -> list[str]:
        if line.option in SOURCE_OPTIONS and GPU_INDEX.search(line.value):
            return self._change(line, "is dropped: it offers builds for another GPU platform")
        if not applies(line, self.platform.python):
            return self._say(line, "is dropped: its marker does not hold on the host")
        if line.name in self.workload.omit:
            return self._change(line, "is dropped: it is to be omitted")
        if line.name in self.frameworks.supplied:
            return self._change(line, "is replaced by your own wheel or build")
        if family := self._family(line):
            return self._framework_line(line, *family)
        if (row := self._rule(line)) and not (self.torch_on_cpu and "triton" in line.name):
            return self._by_rule(line, row)
        if CUDA_BUILD.search(line.shown) and line.option in (None, "--editable"):
            return self._refuse(line, "it is a CUDA build")
        return self._keep(line)

    def _keep(self, line: Line) -> list[str]:
        if isinstance(self.workload, Container) and masked(line.text) != line.text:
            self._say(line, "is kept, and its password stays in the image", doubtful=True)
        if line.name and not line.constraint:
            self.result.names.append(line.name)
        return [line.text]

    def _family(self, line: Line) -> tuple[str, str] | None:
        """The framework that a line belongs to, and its distribution's name on ROCm."""
        if JAX_CUDA.fullmatch(line.name):
            return "jax", "jax"
        for name, row in self.platform.catalog.frameworks.items():
            if (name == "jax" and not self.jax_on_gpu) or (name == "torch" and self.torch_on_cpu):
                continue
            if line.name in (*row.names, *row.cuda_names):
                return name, line.name if line.name in row.names else row.names[0]
        return None

    def _framework_line(self, line: Line, framework: str, distribution: str) -> list[str]:
        assert line.requirement
        wheel = wheel_in(line.value)
        if line.value and not wheel:
            return self._refuse(line, "a framework cannot come from source here", "Name a version.")
        pinned = f"=={wheel[1]}" if wheel else str(line.requirement.specifier)
        specifier = SpecifierSet(re.sub(r"\+[\w.]+", "", pinned))
        if distribution in self.frameworks.supplied:
            return self._change(line, "is replaced by your own wheel or build")
        main = self.platform.catalog.frameworks[framework].names[0]
        if main in self.frameworks.supplied:
            return self._refuse(line, f"no build of it is known to suit your own {main}")
        self.frameworks.wish(framework, distribution, specifier, line.place, not line.constraint)
        return self._change(line, f"is replaced by the ROCm build of {distribution}")

    def _rule(self, line: Line) -> CudaPackage | None:
        # An address that is not a CUDA build is the user's own choice, such as a HIP port.
        if line.value and not CUDA_BUILD.search(line.value):
            return None
        for row in self.platform.catalog.cuda_packages.values():
            fits = row.covers(self.platform.release.version) and not set(row.not_for) & set(
                self.platform.gfx
            )
            if fits and row.pattern.fullmatch(line.name):
                return row
        return None

    def _by_rule(self, line: Line, row: CudaPackage) -> list[str]:
        assert line.requirement
        if row.action == "refuse" or (line.value and row.action != "drop"):
            return self._refuse(line, "it is a CUDA build" if line.value else row.why)
        if row.action == "warn":
            self._say(line, f"is kept, but {row.why}", doubtful=True)
            return self._keep(line)
        if row.action != "replace" or not row.by:
            return self._change(line, f"is dropped: {row.why}", doubtful=row.action == "leave-out")
        other = Requirement(row.by)
        own = [
            part.version.removesuffix(".*")
            for part in line.requirement.specifier
            if part.operator != "!="
        ]
        if (
            other.name == line.name
            and own
            and all(accepts(other.specifier, version) for version in own)
        ):
            return self._keep(line)
        self._change(line, f"becomes {other}: {row.why}", doubtful=True)
        if row.links:
            self.result.add_source(
                "--find-links", row.links.replace("{series}", self.platform.release.series)
            )
        if not line.constraint:
            self.result.names.append(other.name)
            self.result.constraints += row.bounds
        return [str(other)]

    def _respect_hashes(self) -> None:
        self.result.hashed = any(
            "--hash" in line.tail or line.option == "--require-hashes" for line in self.lines
        )
        if self.result.hashed and (changed := [line for line in self.changed if line.requirement]):
            self.result.findings.append(
                refuse(
                    "requirements-hashed",
                    f"{changed[0].place}: {changed[0].shown} has to change, and the file is locked "
                    "with hashes, which its replacement would lack.",
                    "Translate the file that the lock was made from, and lock the result again.",
                )
            )


def is_cuda_jax(line: Line) -> bool:
    if line.requirement and line.name in ("jax", "jaxlib"):
        return bool(CUDA_BUILD.search(line.text)) or any(
            re.match("cuda|gpu|rocm", extra) for extra in line.requirement.extras
        )
    return bool(JAX_CUDA.fullmatch(line.name))


def _wants_cpu_torch(lines: list[Line]) -> bool:
    """Not where a CUDA build is named too, as when the CPU index only supplies a helper."""
    texts = [line.shown for line in lines]
    on_cpu = any(re.search(r"/whl/cpu|^torch\w*\s*==\S+\+cpu", text) for text in texts)
    return on_cpu and not any(CUDA_BUILD.search(text) for text in texts if "torch" in text)
