"""The last step of an uninstall."""

from rocmfleet.ops import Script, role
from rocmfleet.plan import Plan

erase = Script(__package__, "erase.sh")


@role("Records")
def records(plan: Plan) -> None:
    """Remove the ledger and caches, once the other roles have no more use for them."""
    if not plan.target.stacks:
        erase.add("Remove rocmfleet's ledger and caches")
