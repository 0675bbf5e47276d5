from typing import Any

import click

from rocmfleet.cli.rolling import Rolling, rolling_options


@click.command()
@rolling_options
def rollback(**options: Any) -> None:
    """Give each host back what it had before its last upgrade, from the packages kept on it."""
    Rolling("rollback", **options).perform()
