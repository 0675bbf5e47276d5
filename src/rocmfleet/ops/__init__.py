"""What roles are built from: the decorator that gives each its plan, and a few operations."""

from rocmfleet.ops.files import own_file, remove_file, shared_file, write_file
from rocmfleet.ops.jobs import Script, call
from rocmfleet.ops.remote import Remote
from rocmfleet.ops.role import role
from rocmfleet.rendering import Templates

__all__ = [
    "Remote",
    "Script",
    "Templates",
    "call",
    "own_file",
    "remove_file",
    "role",
    "shared_file",
    "write_file",
]
