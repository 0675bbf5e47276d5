"""Runs roles so that one host's trouble is its own.

Stock pyinfra makes every operation a fleet-wide barrier, ends the run on one host's exception, and
exits 0 when interrupted. This module is the only one that replaces any of its internals, and
tests/e2e/test_isolation.py pins each replacement.
"""

import signal
import sys
import zlib
from collections.abc import Generator
from importlib import import_module
from typing import Any

import gevent
from pyinfra import logger
from pyinfra.api import Host, State, operation
from pyinfra.api.operations import run_host_op, run_ops
from pyinfra.context import ctx_host, ctx_state

from rocmfleet.ops.role import Role, current_host, fail_host, planning, plannings

__all__ = ["run"]

# With -y nobody waits for a plan, so a host that is slower than this is planned in its own time.
PLANNING_GRACE = 8
LATE_DEADLINE = 48 * 3600

_operation_module: Any = import_module("pyinfra.api.operation")
_stock_identity = _operation_module.solve_operation_consistency


def run(*roles: Role, remove: bool = False) -> None:
    """Apply the roles in order. With `remove`, they take away what they once added."""
    host = current_host()
    _take_over(host.state)
    work = planning(remove).work
    unattended = not host.state.check_for_changes and "--dry" not in sys.argv
    others_wait = len(host.state.activated_hosts) > 1
    work.join(PLANNING_GRACE if unattended and others_wait else None)
    if work.ready():
        _apply(host, roles)
    else:
        _late(roles=roles, name="Plan and apply once the probe answers", _timeout=LATE_DEADLINE)


def _apply(host: Host, roles: tuple[Role, ...]) -> None:
    try:
        for role in roles:
            role()
    except Exception as error:
        fail_host(host, f"failed: {type(error).__name__}: {error}")


@operation(_set_in_op=False)
def _late(roles: tuple[Role, ...]) -> Generator[str]:
    # By now pyinfra is executing, so each operation runs as soon as a role adds it.
    _apply(current_host(), roles)
    yield from ()


def _take_over(state: State) -> None:
    if cli := sys.modules.get("pyinfra_cli.cli"):
        cli.run_ops = _run_hosts_apart  # type: ignore[attr-defined]
        _operation_module.solve_operation_consistency = _identity_with_name
        signal.signal(signal.SIGINT, _interrupted)
        never_ask_to_continue(state)


def never_ask_to_continue(state: State) -> None:
    """Without -y pyinfra stops at a failed host to ask. The question before applying remains."""
    if state.should_raise_failed_hosts:
        state.should_raise_failed_hosts = lambda _: False


def _interrupted(*_: object) -> None:
    logger.error("Interrupted. A step under way on a host will finish; run again to go on.")
    sys.exit(130)


def _identity_with_name(names: set[str], state: State, host: Host) -> Any:
    """pyinfra knows an operation by its line alone, which would merge 'Pin 4.2' with 'Pin 6.2'."""
    host.loop_position.append(zlib.crc32(min(names).encode("utf-8", "replace")))
    try:
        return _stock_identity(names, state, host)
    finally:
        host.loop_position.pop()


def _run_hosts_apart(state: State, serial: bool = False, no_wait: bool = False) -> None:
    pacing = (meta.global_arguments for meta in state.op_meta.values())
    if any(own["_serial"] or own["_parallel"] not in (0, state.config.PARALLEL) for own in pacing):
        # An operation of the site's own asks for hosts to take turns, which needs the barriers.
        return run_ops(state, serial, no_wait)  # type: ignore[no-any-return]
    state.is_executing = True
    with ctx_state.use(state):
        for host in state.inventory.get_active_hosts():
            work = state.pool.spawn(_run_host, state, host)
            if serial:
                work.join()
        state.pool.join()
    _summarise(state)


def _run_host(state: State, host: Host) -> None:
    with ctx_host.use(host):
        for op_hash in list(host.op_hash_order):
            host.log_styled(", ".join(state.op_meta[op_hash].names), bold=True)
            deadline = state.ops[host][op_hash].global_arguments.get("_timeout")
            try:
                with gevent.Timeout(deadline and deadline + 30, TimeoutError("no answer")):
                    if not run_host_op(state, host, op_hash):
                        fail_host(host)
            except Exception as error:
                fail_host(host, f"failed: {type(error).__name__}: {error}")
            if host in state.failed_hosts:
                return
    host.log_styled("Finished", fg="green")


def _summarise(state: State) -> None:
    logger.info("--> Hosts:")
    for host in filter(state.is_host_in_limit, state.inventory):
        planned = plannings.get(host)
        if host in state.failed_hosts:
            outcome = "unreachable" if not planned else "refused" if planned.refused else "failed"
            host.log_styled(outcome, fg="red")
        elif planned and (plan := planned.plan):
            due = plan.changes.reboot_reasons and not plan.changes.reboots
            done = (op.operation_meta.executed for op in state.ops[host].values())
            outcome = "changed" if any(done) else "unchanged"
            host.log(f"{outcome}: {plan.target}{'; a reboot is due' if due else ''}")
