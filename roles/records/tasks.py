"""The last step of a deploy, and of an uninstall."""

from rocmfleet import paths
from rocmfleet.ops import Script, role, write_file
from rocmfleet.plan import Plan
from rocmfleet.resolve.upgrades import to_record

erase = Script(__package__, "erase.sh")


@role("Records")
def records(plan: Plan) -> None:
    """Record the settings that a rollback would return to. An uninstall removes all records.

    from rocmfleet.roles.records import records
    records()
    """
    if not plan.target.stacks:
        erase.add("Remove rocmfleet's ledger and caches", environments=paths.ENVIRONMENTS)
        return
    text = to_record(plan.settings, plan.target).text
    if plan.state.health.as_root and plan.state.files.get(paths.DEPLOYED) != text:
        # Not own_file, whose --diff would print a token among a build's variables.
        write_file("Record these settings on the host", paths.DEPLOYED, text, "600")
