"""Gives each role its host's plan, made once from one probe."""

import time
from collections.abc import Callable, Collection
from functools import wraps
from itertools import count
from weakref import WeakKeyDictionary

import gevent
from pyinfra import logger
from pyinfra.api import Host, deploy
from pyinfra.context import ctx_host

from rocmfleet.catalog import load_catalog
from rocmfleet.errors import Failure, InputError
from rocmfleet.ops.jobs import call
from rocmfleet.ops.remote import remote_of
from rocmfleet.ops.steps import Add, steps_go_to
from rocmfleet.plan import Plan
from rocmfleet.probe import HostState, text_files
from rocmfleet.resolve import Resolution, resolve, resolve_removal
from rocmfleet.settings import Settings, read_settings
from rocmfleet.shell import printable

# For stock operations. Scripts and calls set their own.
OPERATION_DEADLINE = 120

Role = Callable[[], None]
_LOG = {"refuse": logger.error, "warn": logger.warning, "note": logger.info}
_LABEL = {"refuse": "refused", "warn": "warning", "note": "note"}


class Planning:
    """One host's probe and resolve(), under way in the background."""

    def __init__(self, host: Host, removal: bool) -> None:
        self.host = host
        self.refused = self._claimed = False
        self.remote = remote_of(host)
        self.work = gevent.spawn(self._plan, resolve_removal if removal else resolve)

    def _plan(self, decide: Callable[..., Resolution]) -> Plan | None:
        try:
            settings = read_settings(self.host.data.dict())
            state = self._settled_state(settings)
            self.remote.variables["lock_wait"] = settings.lock_wait
            resolution = decide(settings, state, load_catalog(settings.catalog))
        except (InputError, Failure) as error:
            self.refused = isinstance(error, InputError)
            fail_host(self.host, f"{'refused' if self.refused else 'probe failed'}: {error}")
            return None
        # Notes explain a choice, so a host that has settled on it need not repeat them.
        settled = resolution.target and not (resolution.changes.missing or resolution.refusals)
        for finding in resolution.findings:
            if settled and finding.severity == "note":
                continue
            self.host.log(
                printable(f"{_LABEL[finding.severity]}: {finding}"), _LOG[finding.severity]
            )
        if resolution.refusals:
            self.refused = True
            fail_host(self.host)
        if self.refused or not resolution.target:
            return None
        return Plan(settings, state, resolution.target, resolution.changes, resolution.findings)

    def _settled_state(self, settings: Settings) -> HostState:
        """A plan made while an interrupted deploy's last step runs would be out of date."""
        state, give_up = self.remote.probe(settings), time.monotonic() + settings.lock_wait
        for attempt in count():
            health = state.health
            if not health.step_running or health.deployer or time.monotonic() > give_up:
                break
            if not attempt:
                self.host.log("Waiting for the last step of an interrupted deploy.", logger.warning)
            gevent.sleep(2)
            state = self.remote.probe(settings)
        return state

    def claim_once(self) -> None:
        if not self._claimed and (plan := self.plan):
            self._claimed = True
            call("Lock out other deploys", lambda remote: remote.claim(plan.state), 120)

    @property
    def plan(self) -> Plan | None:
        plan: Plan | None = self.work.get()
        return plan


plannings: WeakKeyDictionary[Host, Planning] = WeakKeyDictionary()


def current_host() -> Host:
    host = ctx_host.get()
    assert isinstance(host, Host), "roles run inside a pyinfra deploy"
    return host


def planning(removal: bool = False) -> Planning:
    host = current_host()
    if host not in plannings:
        plannings[host] = Planning(host, removal)
    return plannings[host]


def fail_host(host: Host, message: str | None = None) -> None:
    """State.fail_hosts would ask a question, or end the run when no host is left."""
    if message:
        host.log(message, logger.error)
    host.state.failed_hosts.add(host)
    host.state.active_hosts.discard(host)


def role(name: str, files: Collection[str] = ()) -> Callable[[Callable[[Plan], None]], Role]:
    """Make a pyinfra deploy, called with no arguments, of a function of the host's plan.

    `files` are text files of the role's own, which the probe then reads for `own_file`.
    """
    text_files.extend(files)

    def decorate(function: Callable[[Plan], None]) -> Role:
        # Entered for each step and not for the role: most have none, and pyinfra is slow at it.
        in_deploy: Callable[..., object] = deploy(name)(lambda add: add())

        def take(_: str, add: Add) -> None:
            planned = planning()
            planned.claim_once()
            in_deploy(add, _sudo=planned.remote.sudo, _timeout=OPERATION_DEADLINE)

        @wraps(function)
        def apply() -> None:
            planned = planning()
            if planned.plan and planned.host not in planned.host.state.failed_hosts:
                with steps_go_to(take):
                    function(planned.plan)

        return apply

    return decorate
