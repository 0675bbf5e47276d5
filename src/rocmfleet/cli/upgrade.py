from functools import partial
from typing import Any

import click

from rocmfleet.cli.common import deploy_option
from rocmfleet.cli.rehearse import rehearse
from rocmfleet.cli.rolling import Rolling, rolling_options
from rocmfleet.errors import Failure


@click.command()
@rolling_options
@deploy_option
@click.option("--rehearse", "rehearsing", is_flag=True, help="Try it on twins first.")
def upgrade(rehearsing: bool, **options: Any) -> None:
    """Move the hosts to the inventory's settings in waves: drain, deploy, verify, resume.

    A host that fails is rolled back and left drained. If stopped, run it again to carry on.
    """
    trial = partial(_rehearse, options) if rehearsing else None
    Rolling("upgrade", trial=trial, **options).perform()


def _rehearse(options: dict[str, Any], names: tuple[str, ...]) -> None:
    given = {"path": options["path"], "limits": names, "deploy_file": options["deploy_file"]}
    try:
        click.get_current_context().invoke(rehearse, **given)
    except SystemExit as ended:
        if ended.code:
            raise Failure("The rehearsal failed, so no host was touched.") from None
