"""Ansible's ranges of host names."""

import re
from collections.abc import Iterator
from string import ascii_letters

from rocmfleet.errors import InputError

MAX_HOSTS = 100_000


def expand(pattern: str, place: str) -> Iterator[tuple[str, int | None]]:
    """gpu[01:40], rack[a:c]-[1:9:2] and host:2222."""
    with_port = re.fullmatch(r"((?:[^:\[]|\[[^]]*\])+):(\d{1,5})", pattern)
    names = [with_port[1] if with_port else pattern]
    while found := re.search(r"\[([^]]*)\]", names[0]):
        values = _range(found[1], place)
        if len(names) * len(values) > MAX_HOSTS:
            raise InputError(f"{place}: {pattern} is more than {MAX_HOSTS} hosts. Narrow it.")
        names = [name.replace(found[0], value, 1) for name in names for value in values]
    if not re.fullmatch(r"\w[\w.:-]*", names[0], re.ASCII):
        raise InputError(f"{place}: {pattern!r} cannot name a host. Use letters, digits, . and -.")
    return ((name, int(with_port[2]) if with_port else None) for name in names)


def _range(text: str, place: str) -> list[str]:
    values = []
    if match := re.fullmatch(r"(\d{0,9}):(\d{1,9})(?::([1-9]\d{0,8}))?", text, re.ASCII):
        width = len(match[1]) if match[1].startswith("0") else 0
        numbers = range(int(match[1] or 0), int(match[2]) + 1, int(match[3] or 1))
        values = [str(number).zfill(width) for number in numbers[: MAX_HOSTS + 1]]
    elif match := re.fullmatch(r"([a-zA-Z]):([a-zA-Z])(?::([1-9]\d?))?", text):
        first, last = ascii_letters.index(match[1]), ascii_letters.index(match[2])
        values = list(ascii_letters[first : last + 1 : int(match[3] or 1)])
    if not values:
        raise InputError(f"{place}: [{text}] is not a range. Write it as [01:40] or [a:f].")
    return values
