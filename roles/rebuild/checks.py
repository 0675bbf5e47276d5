from rocmfleet.checks import Host, NotInstalled, check, on_compute_cards, output_of
from rocmfleet.plan import Plan
from rocmfleet.resolve.rebuilds import is_due
from rocmfleet.shell import resource


@check(when=lambda plan: plan.target.rebuilds)
def library_targets(host: Host, plan: Plan) -> None:
    reader = resource("rocmfleet.probe", "gpu_targets.py")
    for job in plan.target.rebuilds:
        library = plan.state.libraries.get((job.release.prefix, job.recipe.file))
        assert library, f"{job.release.prefix} has no {job.recipe.file}"
        held = output_of(host, "python3 -c %s %s", reader, library.path).split()
        lacking = [gfx for gfx in job.targets if gfx not in held]
        assert not lacking, f"{library.path} has no code for {', '.join(lacking)}"
        assert not is_due(job, plan.state), f"{job} is not in place"


def _computes_doubtfully(plan: Plan) -> bool:
    old = any(row.old for gfx, row in plan.catalog.targets.items() if gfx in plan.target.gfx)
    return old or bool(plan.target.rebuilds)


def _compare_with_cpu(host: Host, plan: Plan, test: str) -> None:
    program, ran = resource(__package__, "compare_with_cpu.py"), False
    for stack in plan.target.stacks:
        words = [*on_compute_cards(plan), "python3", "-c", program, test, stack.release.prefix]
        words.append(str(len(plan.target.present_cards)))
        report = output_of(host, "timeout -k 5 240" + " %s" * len(words), *words)
        ran = ran or "not installed" not in report
    if not ran:
        raise NotInstalled


@check(when=_computes_doubtfully, needs_gpu=True)
def random_numbers(host: Host, plan: Plan) -> None:
    _compare_with_cpu(host, plan, "rocrand")


@check(when=_computes_doubtfully, needs_gpu=True)
def matrix_product(host: Host, plan: Plan) -> None:
    _compare_with_cpu(host, plan, "rocblas")
