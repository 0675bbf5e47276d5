"""The value of rocm_drain, where a site gives commands of its own."""

from typing import Literal

from rocmfleet.settings.workloads import Entry


class DrainCommands(Entry):
    drain: str
    resume: str
    # Prints something if the host is already out of service.
    status: str | None = None
    run_on: Literal["host", "controller"] = "host"
