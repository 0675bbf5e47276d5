"""The kinds of value that settings take. None admits what a shell or a file could misread."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from rocmfleet.catalog import load_catalog
from rocmfleet.errors import InputError
from rocmfleet.versions import series
from rocmfleet.yamlfile import read_text


def matching(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            # What is mistyped may be an address with no scheme before its password.
            shown = re.sub(r"^(\w+://)?.*:.*@", r"\1****@", text, flags=re.DOTALL)
            raise ValueError(f"{shown!r} is not valid. Give {expected}")
        return text

    return AfterValidator(check)


def split_at(separator: str) -> BeforeValidator:
    def split(value: Any) -> Any:
        if isinstance(value, str):
            return [part.strip() for part in re.split(separator, value) if part.strip()]
        return [value] if isinstance(value, int | float) else value

    return BeforeValidator(split)


def _version_text(value: Any) -> Any:
    """A float has lost its trailing zeros, so it passes only where one reading is known."""
    if isinstance(value, float):
        rows = load_catalog(None).releases.values()
        known = {row.series for row in rows} | {series(row.driver or "") for row in rows}
        readings = [text for text in (str(value), f"{value}0") if text in known]
        if len(readings) > 1:
            raise ValueError(
                f"the number {value} could be {' or '.join(readings)}. "
                f"""Give it as text: --data 'KEY="{value}"', or {value}.0"""
            )
        return readings[0] if readings else str(value)
    return re.sub(r"^(rocm[- ]?|v)(?=\d)", "", str(value).strip().lower())


def _stripped(change: Callable[[str], str]) -> BeforeValidator:
    return BeforeValidator(lambda value: change(value.strip()) if isinstance(value, str) else value)


@cache
def certificates_in(path: str) -> str:
    """Only the certificates, so that a private key in the same file goes nowhere."""
    pattern = r"-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----"
    found = re.findall(pattern, read_text(Path(path).expanduser()).replace("\r", ""), re.ASCII)
    return "".join(f"{certificate}\n" for certificate in found)


def pem_file(path: str) -> str:
    try:
        if certificates_in(path):
            return path
    except InputError as error:
        raise ValueError(str(error).removesuffix(".")) from None
    raise ValueError(f"{path} holds no certificate. Give a PEM file")


PROXY = r"https?://([\w.%~+-]+(:[\w.%~+-]*)?@)?[\w.-]+(:\d{1,5})?/?"
NUMBER = r"\d{1,3}\.\d{1,3}(\.\d{1,3})?"
as_version, lowered, commas = BeforeValidator(_version_text), _stripped(str.lower), split_at(",")
words = split_at(r"[,\s]")
ReleaseNumber = Annotated[str, as_version, matching(NUMBER, "a release such as 6.2.4 or 6.2")]
Name = Annotated[str, lowered, matching(r"[a-z0-9][a-z0-9_-]*", "a plain name")]
Account = Annotated[str, matching(r"\w[\w.@\\-]*\$?", "a user name")]
Group = Annotated[str, matching(r"\w[\w.@\\ -]*", "a group name")]
KernelArg = Annotated[str, matching(r"\w[\w.,:=/@+-]*", "an argument such as iommu=pt")]
SysctlKey = Annotated[str, matching(r"\w+(\.[\w-]+)+", "a key such as kernel.numa_balancing")]
SysctlValue = Annotated[
    str,
    BeforeValidator(
        lambda value: " ".join(str(+value if isinstance(value, int) else value).split())
    ),
    matching(r"[\w .,:/%|+-]+", "a number or a few plain words"),
]
Fingerprint = Annotated[
    str,
    _stripped(lambda text: text.replace(" ", "").upper()),
    matching(r"[0-9A-F]{40}", "a fingerprint of 40 hexadecimal digits"),
]


GitAddress = Annotated[
    str,
    matching(r"(https?://|git://|file://|/)[\w.:/~%+-]+", "a git address with no password in it"),
]
Revision = Annotated[str, BeforeValidator(str), matching(r"\w[\w./+-]*", "a tag, branch or commit")]
Folder = Annotated[str, matching(r"\.|\w[\w-]*(/\w[\w-]*)*", "a relative path")]
Mirror = Annotated[
    str,
    _stripped(lambda text: text.rstrip("/")),
    matching(r"https?://[\w.:/~%+-]+", "an address with no password, such as http://repo/rocm"),
]
