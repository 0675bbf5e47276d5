"""Environment markers, judged for the host and not for the controller."""

from packaging.markers import Marker, UndefinedComparison, UndefinedEnvironmentName

from rocmfleet.requirements.reader import Line


def applies(line: Line, python: str) -> bool:
    return holds(line.requirement.marker if line.requirement else None, python)


def holds(marker: Marker | None, python: str, extra: str = "") -> bool:
    try:
        return not marker or marker.evaluate(_marker_values(python) | {"extra": extra})
    except (UndefinedComparison, UndefinedEnvironmentName, KeyError):
        # pip will give its own verdict on the host.
        return True


def _marker_values(python: str) -> dict[str, str]:
    return {
        **dict.fromkeys(("python_full_version", "implementation_version"), f"{python}.0"),
        "python_version": python,
        "os_name": "posix",
        "sys_platform": "linux",
        "platform_system": "Linux",
        "platform_machine": "x86_64",
        "platform_python_implementation": "CPython",
        "implementation_name": "cpython",
        # Not known here; a marker on the kernel is all but unheard of.
        "platform_release": "0",
        "platform_version": "",
    }
