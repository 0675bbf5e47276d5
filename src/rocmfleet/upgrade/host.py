"""One host's way through an upgrade or a rollback. Any step can be begun again."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from pathlib import Path

from rocmfleet.errors import Failure, InputError, masked
from rocmfleet.fleet.children import Children
from rocmfleet.fleet.deploys import run_pyinfra, step_in, stock_deploy
from rocmfleet.fleet.looks import look
from rocmfleet.fleet.results import having
from rocmfleet.fleet.verify import verify
from rocmfleet.inventory.hosts import HostEntry
from rocmfleet.probe import HostState
from rocmfleet.resolve import upgrades
from rocmfleet.shell import printable
from rocmfleet.upgrade import control
from rocmfleet.upgrade.drains import drain_for
from rocmfleet.upgrade.journal import Journal, Outcome, Progress
from rocmfleet.upgrade.planning import as_it_was, with_data

RETURN_DEADLINE, SILENCE_DEADLINE = 1200, 300
VERDICTS = ("rocmfleet: ", "refused: ")
# Step -> the next one if it passes, and if it fails. A name in capitals is an outcome.
UPGRADE = {
    "download": ("drain", "UNTOUCHED"),
    "drain": ("wait", "give-back"),
    "wait": ("apply", "give-back"),
    "apply": ("verify", "roll-back"),
    "verify": ("resume", "roll-back"),
    "resume": ("DONE", "BROKEN"),
    "give-back": ("UNTOUCHED", "UNTOUCHED"),
    "return": ("DONE", "BROKEN"),
    "roll-back": ("verify-earlier", "hold-broken"),
    "verify-earlier": ("hold", "hold-broken"),
    "hold": ("ROLLED-BACK", "ROLLED-BACK"),
    "hold-broken": ("BROKEN", "BROKEN"),
}
ROLLBACK = UPGRADE | {
    "wait": ("roll-back", "give-back"),
    "verify-earlier": ("resume", "hold-broken"),
}


@dataclass
class Run:
    """What all hosts of one run share."""

    journal: Journal
    children: Children
    scratch: Path
    deploy_file: Path
    drain_deadline: int
    show: Callable[[str, str], None]


class HostRun:
    def __init__(self, entry: HostEntry, run: Run) -> None:
        self.entry, self.run, self.name = entry, run, entry.name
        self._scheduler = drain_for(entry, run.drain_deadline)
        self._upgrading = run.journal.stored.action == "upgrade"

    @property
    def progress(self) -> Progress:
        return self.run.journal.stored.hosts[self.name]

    def perform(self) -> None:
        flow = UPGRADE if self._upgrading else ROLLBACK
        if self.name in self.run.journal.inherited and not self._safe_to_carry_on():
            return
        step = self.progress.step or ("download" if self._upgrading else "drain")
        while not step.isupper():
            self.run.journal.note(self.name, step=step)
            self._say(step)
            try:
                getattr(self, f"_{step.replace('-', '_')}")()
                step = flow[step][0]
            except (Failure, InputError) as failure:
                if self.run.children.stopped:
                    return
                step = self._failed(step, failure, flow[step][1])
        with suppress(Failure):
            control.unlock(self.entry, self.run.journal.stored.id)
        outcome: Outcome = step.lower()  # type: ignore[assignment]
        self.run.journal.note(self.name, outcome=outcome)
        self._say(outcome)

    def _safe_to_carry_on(self) -> bool:
        """Since the run stopped, someone may have put the host back to work."""
        self._await_quiet_host()
        try:
            if self.progress.step in ("apply", "roll-back"):
                self._drain()
                self._wait()
        except Failure as failure:
            self._say(f"left halfway, to carry on with later: {masked(str(failure))}")
            return False
        return True

    def _failed(self, step: str, failure: Exception, then: str) -> str:
        said = masked(printable(str(failure)))
        self._log(said)
        # A script's own verdict, where there is one, says more than its last line.
        lines = said.splitlines() or [""]
        verdicts = [line.removeprefix("rocmfleet: ") for line in lines if line.startswith(VERDICTS)]
        reason = f"{step} failed: {(verdicts or lines[-1:])[0].strip()}"
        later = {} if then.isupper() else {"step": then}
        self.run.journal.note(self.name, reason=f"{self.progress.reason} {reason}".strip(), **later)
        return then

    def _log(self, line: str) -> None:
        self.run.journal.logs.mkdir(exist_ok=True)
        with (self.run.journal.logs / f"{self.name}.log").open("a") as log:
            log.write(f"{datetime.now():%F %T} {line}\n")

    def _say(self, message: str) -> None:
        self._log(message)
        self.run.show(self.name, message)

    def _state(self) -> HostState:
        if isinstance(found := look(self.entry), str):
            raise Failure(found)
        return found.state

    def _await_quiet_host(self) -> None:
        """The stopped run may have left it rebooting, or its deploy running."""
        give_up = time.monotonic() + RETURN_DEADLINE
        while time.monotonic() < give_up and not self.run.children.stopped:
            with suppress(Failure):
                if not self._state().health.deployer:
                    return
            time.sleep(2)

    def _deploy(self, entry: HostEntry, file: Path) -> None:
        def follow(line: str) -> None:
            self._log(masked(printable(line)))
            if operation := step_in(line):
                self.run.show(self.name, f"{self.progress.step}: {operation}")

        # A function in a Python inventory's data has become a string on its way here.
        data = {key: v for key, v in entry.data.items() if key != "ssh_paramiko_connect_kwargs"}
        run_pyinfra(
            self.run.children,
            *(files(__package__) / "one_host.py", file, "-y"),
            on_line=follow,
            variables={"ROCMFLEET_HOST": json.dumps([entry.name, data, entry.groups])},
        )

    def _download(self) -> None:
        # Nothing is removed yet, so jobs are no obstacle.
        allowed = {"rocm_allow": [*self.entry.settings.allow, "gpu-busy"]}
        busy = with_data(self.entry, allowed)
        self._deploy(busy, stock_deploy("download"))

    def _drain(self) -> None:
        if not self.progress.drained:
            if why := self._scheduler.taken_by_another():
                self._say(f"already drained by someone else ({printable(why)}), and stays so")
            else:
                # Noted first: resuming a host that is in service does no harm.
                was_out = self._scheduler.out_of_service() is True
                self.run.journal.note(self.name, drained=True, was_out=was_out)
        self._scheduler.drain(f"{self.run.journal.stored.action} to ROCm {self.progress.goal[0]}")

    def _work(self) -> list[str]:
        if self._scheduler.out_of_service() is False:
            self._drain()
        return self._scheduler.jobs() or [*self._state().gpu_processes]

    def _wait(self) -> None:
        started = answered = time.monotonic()
        shown = ""
        while True:
            try:
                if not (work := ", ".join(self._work()[:3])):
                    return
                answered = time.monotonic()
            except Failure:
                if time.monotonic() - answered > SILENCE_DEADLINE:
                    raise
                work = "an answer"
            waited = time.monotonic() - started
            if waited > self.run.drain_deadline or self.run.children.stopped:
                raise Failure(
                    f"still waiting for {work} after {waited:.0f} s. Raise --drain-timeout."
                )
            if work != shown:
                self._say(f"wait: for {(shown := work)}")
            time.sleep(min(30, 1 + waited / 20))

    def _apply(self) -> None:
        self._deploy(self.entry, self.run.deploy_file)

    def _verify(self, entry: HostEntry | None = None) -> None:
        (report,) = verify([entry or self.entry], parallel=1)
        for result in report.results:
            self._log(f"{result.status} {result.name} {result.message}")
        if failed := having(report.results, "failed"):
            raise Failure("; ".join(f"{result.name}: {result.message}" for result in failed))
        if not entry and (lost := upgrades.regressions(self.progress.had, report.findings)):
            raise Failure(" ".join(map(str, lost)))
        self._scheduler.check()

    def _resume(self) -> None:
        if self.progress.drained and (why := self._scheduler.resume()):
            self._say(f"drained by someone else meanwhile ({printable(why)}), and stays so")
        self.run.journal.note(self.name, drained=False)

    def _give_back(self) -> None:
        if not self.progress.was_out:
            self._resume()

    _return = _give_back

    def _earlier(self) -> HostEntry:
        if not (earlier := upgrades.kept(self._state())):
            raise Failure("its earlier packages are gone")
        return as_it_was(self.entry, earlier, self.run.scratch)

    def _roll_back(self) -> None:
        # The stock roles, since a site's own may be what failed.
        self._deploy(self._earlier(), stock_deploy())

    def _verify_earlier(self) -> None:
        self._verify(self._earlier())

    def _hold(self) -> None:
        if self._upgrading:
            control.record_failure(self.entry, *self.progress.goal, self.progress.reason)
        if self.progress.drained:
            self._scheduler.drain(" ".join(self.progress.reason.split())[:200])

    _hold_broken = _hold
