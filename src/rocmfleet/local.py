"""The controller: its folders and its name."""

import os
import socket
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rocmfleet"


def state_folder() -> Path:
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "rocmfleet"


def who_we_are() -> str:
    return f"{os.environ.get('USER') or os.getuid()}@{socket.gethostname()} (pid {os.getpid()})"
