"""Every address in the catalogue, and whether its server still has what the row says."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from http.client import HTTPException
from tempfile import TemporaryDirectory
from urllib.parse import unquote
from urllib.request import Request, urlopen

from rocmfleet.catalog import Catalog
from rocmfleet.catalog.model import Release, Wheel, for_system
from rocmfleet.openpgp import valid_keys
from rocmfleet.versions import series

DEADLINE = 30
MAX_PAGE = 50_000_000


@dataclass(frozen=True)
class Address:
    url: str
    # A file name's beginning that the page has to list, or the key's fingerprint.
    wheel: str = ""
    fingerprint: str = ""


def addresses(catalog: Catalog, releases: list[Release]) -> list[Address]:
    found = [address for release in releases for address in _of_release(catalog, release)]
    wanted = {release.series for release in releases}
    for wheel in (row for row in catalog.wheels.values() if series(row.rocm) in wanted):
        found += _of_wheel(wheel)
    return list(dict.fromkeys(found))


def _of_release(catalog: Catalog, release: Release) -> Iterator[Address]:
    if not release.apt_url:
        return
    key = catalog.keys[release.key]
    yield Address(key.url, fingerprint=key.fingerprint)
    for codename in (name for name in release.ubuntu if name in catalog.systems):
        patterns = [
            f"{release.apt_url}/dists/{release.apt_suite}/InRelease",
            *(
                f"{url}/dists/{codename}/InRelease"
                for url in (release.driver_url, release.graphics_url)
                if url
            ),
            *filter(None, [release.installer_url]),
        ]
        version = catalog.systems[codename].version
        yield from (Address(for_system(pattern, codename, version)) for pattern in patterns)


def _of_wheel(wheel: Wheel) -> Iterator[Address]:
    name, version = next(iter(wheel.versions.items()))
    if url := f"{wheel.index.rstrip('/')}/{name}/" if wheel.index else wheel.links:
        yield Address(url, wheel=f"{name.replace('-', '_')}-{version}")


def fault_of(address: Address) -> str | None:
    try:
        return _fault(address)
    except (OSError, HTTPException, subprocess.SubprocessError) as error:
        # Some repositories sign a Release file in place of an InRelease.
        if address.url.endswith("/InRelease") and getattr(error, "code", None) == 404:
            return fault_of(Address(address.url.removesuffix("InRelease") + "Release.gpg"))
        return str(error) or type(error).__name__


def _fault(address: Address) -> str | None:
    method = "GET" if address.wheel or address.fingerprint else "HEAD"
    request = Request(address.url, method=method, headers={"User-Agent": "rocmfleet"})
    with urlopen(request, timeout=DEADLINE) as answer:
        page = answer.read(MAX_PAGE)
    listed = rf"{re.escape(address.wheel)}[-+]"
    if address.wheel and not re.search(listed, unquote(page.decode("utf-8", "replace"))):
        return f"it does not list {address.wheel}"
    return _key_fault(page, address.fingerprint) if address.fingerprint else None


def _key_fault(key: bytes, fingerprint: str) -> str | None:
    if not shutil.which("gpg"):
        return "its fingerprint cannot be read without gpg. Install gnupg"
    with TemporaryDirectory() as home:
        command = ["gpg", "--homedir", home, "--no-autostart", "--with-colons", "--show-keys"]
        listing = subprocess.run(command, input=key, capture_output=True, timeout=DEADLINE).stdout
    valid = valid_keys(listing.decode("utf-8", "replace"))
    return None if fingerprint in valid else f"it holds no valid key {fingerprint}"
