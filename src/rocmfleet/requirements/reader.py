"""Reads a requirements file and those that it includes, as pip would."""

import codecs
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from rocmfleet.errors import InputError, masked

MAX_BYTES = 5_000_000
MAX_FILES = 200
# Each option's long form, and whether it takes a value.
OPTIONS = {
    **dict.fromkeys(("--requirement", "--constraint", "--editable", "--find-links"), True),
    **dict.fromkeys(("--index-url", "--extra-index-url", "--trusted-host"), True),
    **dict.fromkeys(("--no-binary", "--only-binary", "--use-feature"), True),
    **dict.fromkeys(("--no-index", "--prefer-binary", "--pre", "--require-hashes"), False),
}
SHORT = {
    "-r": "--requirement",
    "-c": "--constraint",
    "-e": "--editable",
    "-f": "--find-links",
    "-i": "--index-url",
}
# UTF-32's little-endian mark begins with UTF-16's.
MARKS = (
    *((mark, "utf-32") for mark in (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)),
    *((mark, "utf-16") for mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


@dataclass(frozen=True)
class Line:
    place: str
    text: str
    constraint: bool = False
    # None for an option, and for a path or address that does not show its package's name.
    requirement: Requirement | None = None
    option: str | None = None
    # The option's value, or the path or address.
    value: str = ""
    # Per-line options, such as --hash.
    tail: str = ""

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name) if self.requirement else ""

    @property
    def shown(self) -> str:
        """The line for a message: no hashes, and no password or token from an address."""
        return masked(self.text.removesuffix(self.tail).strip())

    @property
    def is_local(self) -> bool:
        """Whether it is a path, which only means something beside the file."""
        located = self.option in (None, "--editable", "--find-links") and self.value
        return bool(located) and "://" not in self.value and not self.value.startswith("$")


def read_local(path: Path) -> tuple[Line, ...]:
    def load(name: str) -> bytes:
        try:
            with open(name, "rb") as file:
                return file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"{name}: {error.strerror}. Check the path.") from None

    return read(str(path), load)


def read(path: str, load: Callable[[str], bytes]) -> tuple[Line, ...]:
    return tuple(_read(path, load, False, (), set()))


def _read(
    path: str,
    load: Callable[[str], bytes],
    constraint: bool,
    parents: tuple[str, ...],
    seen: set[tuple[str, bool]],
) -> Iterator[Line]:
    seen.add((path, constraint))
    for number, text in _logical_lines(_decode(path, load(path))):
        for line in parse_line(f"{path}:{number}", text, constraint):
            if line.option == "--find-links" and line.is_local:
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(path), line.value))
                line = replace(line, value=beside, text=f"--find-links {shlex.quote(beside)}")
            if line.option not in ("--requirement", "--constraint"):
                yield line
                continue
            included = posixpath.normpath(posixpath.join(posixpath.dirname(path), line.value))
            if "://" in line.value:
                raise InputError(f"{line.place}: an address cannot be included. Save it as a file.")
            if included in (*parents, posixpath.normpath(path)) or len(seen) > MAX_FILES:
                raise InputError(f"{line.place}: the includes never end. Take {line.value} out.")
            kind = line.option == "--constraint"
            if (included, kind) not in seen:
                yield from _read(included, load, kind, (*parents, posixpath.normpath(path)), seen)


def _decode(path: str, raw: bytes) -> str:
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path}: larger than {MAX_BYTES // 10**6} MB. Is it a requirements file?")
    declared = re.match(rb"(?:.*\n)?#.*coding[:=]\s*([-\w.]+)", raw)
    encoding = next((name for mark, name in MARKS if raw.startswith(mark)), None)
    try:
        return raw.decode(encoding or (declared[1].decode() if declared else "utf-8"))
    except (UnicodeError, LookupError):
        # pip falls back on the locale. Only comments can hold such bytes, so any reading will do.
        return raw.decode("latin-1")


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    start, joined = 0, ""
    for number, line in enumerate([*text.splitlines(), ""], start=1):
        start = start or number
        comment = line.lstrip().startswith("#")
        if line.endswith("\\") and not comment:
            joined += line.strip("\\")
            continue
        if whole := re.sub(r"(^|\s+)#.*", "", joined + ("" if comment else line)).strip():
            yield start, whole
        start, joined = 0, ""


def parse_line(place: str, text: str, constraint: bool = False) -> list[Line]:
    if text.startswith("-"):
        return list(_options(place, text, constraint))
    head, *rest = re.split(r"\s+(?=--?[A-Za-z])", text, maxsplit=1)
    return [_requirement(Line(place, text, constraint, tail="".join(rest)), head)]


def _options(place: str, text: str, constraint: bool) -> Iterator[Line]:
    try:
        words = shlex.split(text)
    except ValueError:
        raise InputError(f"{place}: a quotation mark is not closed. Close it.") from None
    while words:
        word = words.pop(0)
        name, _, value = word.partition("=") if word.startswith("--") else (word[:2], "", word[2:])
        # Like pip, take any unambiguous beginning of a long option.
        known = (
            [name]
            if name in OPTIONS
            else [o for o in OPTIONS if o.startswith(SHORT.get(name, name))]
        )
        if len(known) != 1:
            raise InputError(f"{place}: pip takes no option {masked(name)} here. Remove it.")
        (option,) = known
        if OPTIONS[option] and not (value := value or (words.pop(0) if words else "")):
            raise InputError(f"{place}: {name} needs a value. Add one.")
        if option == "--editable":
            yield _requirement(Line(place, text, constraint, option=option), value)
            return
        written = f"{option} {shlex.quote(value) if ' ' in value else value}".strip()
        yield Line(place, written, constraint, option=option, value=value)


def _requirement(line: Line, text: str) -> Line:
    located = re.match(r"[\w+]+://|[./~$]|[^\s;@]*/|[^\s;@]*\.(whl|zip|tar\.gz)\b", text)
    try:
        if not located:
            requirement = Requirement(text)
            return replace(line, requirement=requirement, value=requirement.url or "")
        address, _, marker = text.partition("; " if "://" in text else ";")
        name = _name_in(address.strip())
        named = Requirement(f"{name};{marker}" if marker else name) if name else None
        return replace(line, requirement=named, value=address.strip())
    except InvalidRequirement:
        raise InputError(
            f"{line.place}: {line.shown[:80]!r} is not a requirement. Write it as name==version."
        ) from None


def _name_in(address: str) -> str | None:
    if egg := re.search(r"[#&]egg=([A-Za-z0-9][\w.-]*)", address):
        return egg[1]
    wheel = wheel_in(address)
    return wheel[0] if wheel else None


def wheel_in(address: str) -> tuple[str, str] | None:
    """The name and version of the wheel at an address, if that is one."""
    try:
        name, version, *_ = parse_wheel_filename(
            unquote(re.split(r"[#?]", address)[0].rpartition("/")[2])
        )
    except InvalidWheelFilename:
        return None
    return name, str(version)
