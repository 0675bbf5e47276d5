"""Checks a host's rocm_* data, and words what is wrong with it."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rocmfleet.catalog import load_catalog
from rocmfleet.errors import InputError, masked, suggestion
from rocmfleet.settings.drain import DrainCommands
from rocmfleet.settings.model import NAMES, PREFIX, UPGRADE_ID, RebuildSource, Settings
from rocmfleet.settings.workloads import (
    Container,
    Environment,
    OwnWheel,
    SourceBuild,
    framework_name,
)

__all__ = ["RebuildSource", "Settings", "read_settings"]


@cache
def _meant_for_us(key: str) -> bool:
    """A slip in the prefix, as in rcom_release, would pass for someone else's variable."""
    near = get_close_matches(key.lower(), NAMES, n=1, cutoff=0.9)
    return key.lower().startswith(("rocm_", "rocm-")) or bool(near)


def read_settings(data: Mapping[str, Any], place: Callable[[str], str] = str) -> Settings:
    """Check the rocm_* keys among a host's data. `place` words where a key was set."""
    sandbox = data.get("sandbox")
    if isinstance(sandbox, dict) and "folder" not in sandbox:
        # Only the loader adds the folder, and it redirects the connection as it does.
        raise InputError(
            f"{place('sandbox')}: this works only in a YAML or INI inventory. Move it."
        )
    own = {key: value for key, value in data.items() if _meant_for_us(key)}
    for key in own:
        if key not in NAMES:
            raise InputError(
                f"{place(key)}: unknown setting.{suggestion(key.lower(), NAMES)} "
                "docs/settings.md lists them all."
            )
    own[UPGRADE_ID] = data.get(UPGRADE_ID)
    try:
        settings = Settings.model_validate({k: v for k, v in own.items() if v is not None})
    except ValidationError as error:
        raise InputError(_worded(error.errors()[0], place)) from None
    _check_against_catalog(settings, place)
    _check_workloads(settings, place)
    return settings


def _worded(problem: ErrorDetails, place: Callable[[str], str]) -> str:
    key, *inner = (part for part in problem["loc"] if isinstance(part, str) and part != "[key]")
    message = problem["msg"].removeprefix("Value error, ").replace("KEY", key)
    if problem["type"] == "extra_forbidden":
        models = (Environment, Container, OwnWheel, SourceBuild, RebuildSource, DrainCommands)
        fields = {name for model in models for name in model.model_fields} - {inner[-1]}
        message = f"unknown field.{suggestion(inner[-1], fields)} See docs/settings.md"
    elif problem["type"] == "missing":
        message = "this field is needed. Add it"
    elif problem["type"] != "value_error":
        in_our_words = message.replace("tuple", "list").replace("Tuple", "List")
        message = f"{problem['input']!r} is not valid. {in_our_words}"
    return ": ".join([place(key), *inner, f"{masked(message)}."])


def _check_against_catalog(settings: Settings, place: Callable[[str], str]) -> None:
    catalog = load_catalog(settings.catalog)
    lookups: list[tuple[str, Callable[[str], object], str]] = [
        *(("rocm_gpus", catalog.find_gpu, gpu) for gpu in settings.gpus),
        *(("rocm_os", catalog.system, name) for name in filter(None, [settings.os])),
    ]
    for key, look_up, text in lookups:
        try:
            look_up(text)
        except InputError as error:
            raise InputError(f"{place(key)}: {error}") from None
    named = {
        "rebuild": set(settings.rebuild) - {"auto"},
        "rebuild_sources": settings.rebuild_sources,
    }
    for key, libraries in named.items():
        for library in sorted(set(libraries) - set(catalog.recipes)):
            raise InputError(
                f"{place(PREFIX + key)}: there is no recipe for {library}. "
                f"Use {' or '.join(catalog.recipes)}."
            )


def _check_workloads(settings: Settings, place: Callable[[str], str]) -> None:
    short = [framework_name(text) for text in settings.frameworks]
    names = [*short, *settings.environments, *settings.containers]
    ports = [str(workload.port) for workload in settings.workloads.values() if workload.jupyter]
    key = (
        "rocm_containers"
        if settings.containers
        else "rocm_environments"
        if settings.environments
        else "rocm_frameworks"
    )
    for kind, values in (("name", names), ("Jupyter port", ports)):
        for value in (value for value in values if values.count(value) > 1):
            raise InputError(
                f"{place(key)}: two environments or containers have the {kind} {value}. Change one."
            )
