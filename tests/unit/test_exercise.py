"""The framework checks, against a real PyTorch on the CPU."""

import pytest

from rocmfleet.roles.frameworks import exercise


@pytest.mark.parametrize("mode", ["build", "compute", "speed"])
def test_real_cpu_torch_is_reported_as_no_rocm_build(mode):
    with pytest.raises(SystemExit, match=r"torch 2\.13\.0.* is not a ROCm build"):
        exercise.main(mode, "1", "torch")


class Faulty(exercise.Torch):
    """The CPU a second time, as the device "faulty", with one operation off by a factor."""

    def __init__(self, operation, factor):
        super().__init__()
        self.operation, self.factor = operation, factor

    def put(self, array, device):
        self.device = device
        off = device == "faulty" and self.operation == "put"
        return super().put(array * self.factor if off else array, "cpu")

    def run(self, name, *tensors):
        off = self.device == "faulty" and name == self.operation
        return super().run(name, *tensors) * (self.factor if off else 1)


@pytest.mark.parametrize(
    ("operation", "factor", "task"),
    [("put", 1.02, "matrix_product"), ("convolve", 1.02, "cnn"), ("sigmoid", float("nan"), "lstm")],
)
def test_wrong_numbers_fail_on_the_device_that_gives_them(operation, factor, task):
    with pytest.raises(SystemExit, match=f"{task} on faulty is"):
        exercise.compare(Faulty(operation, factor), ["cpu", "faulty"])


def test_rounding_passes():
    assert exercise.compare(Faulty("put", 1.00001), ["faulty"]) is None


def test_a_rocm_build_that_sees_too_few_gpus_fails(monkeypatch):
    monkeypatch.setattr("torch.version.hip", "6.2")
    with pytest.raises(SystemExit, match="sees 0 GPUs, not 2"):
        exercise.main("compute", "2", "torch")


def test_timings_name_both_models(monkeypatch):
    monkeypatch.setattr(exercise, "TIMED_BATCH", 2)
    assert exercise.timings(exercise.Torch(), "cpu").count("ms on the GPU against") == 2
