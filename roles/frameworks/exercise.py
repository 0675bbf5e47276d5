"""Put the frameworks in a venv or an image to the test, with that one's Python (3.6 at the oldest):

    exercise.py build|compute|speed NUMBER_OF_GPUS FRAMEWORK...

`build` needs no GPU. torch.cuda.is_available() alone proves nothing, so `compute` runs a matrix
product and a few training steps on every GPU, and compares them with the CPU's.
"""

import importlib
import os
import sys
import time
from typing import Any

STEPS, RATE = 5, 0.1
# Far above the rounding of float32, or of TF32, and far below what a wrong kernel gives.
TOLERANCE = 5e-3
TIMED_RUNS, TIMED_BATCH = 5, 256


def inputs(*shape: int) -> Any:
    numpy = importlib.import_module("numpy")
    return numpy.random.RandomState(sum(shape)).uniform(-1, 1, shape).astype("float32")


class Torch:
    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")
        self.version, self.cpu = self.torch.__version__, "cpu"
        self.is_rocm = bool(getattr(self.torch.version, "hip", None))

    def gpus(self) -> Any:
        return [f"cuda:{index}" for index in range(self.torch.cuda.device_count())]

    def put(self, array: Any, device: Any) -> Any:
        return self.torch.from_numpy(array).to(device)

    def get(self, tensor: Any) -> Any:
        return tensor.detach().cpu().numpy()

    def gradient(self, loss: Any, weights: Any) -> Any:
        weights = weights.detach().requires_grad_()
        return self.torch.autograd.grad(loss(weights), weights)[0]

    def run(self, name: str, *tensors: Any) -> Any:
        functions = {
            "tanh": self.torch.tanh,
            "mean": self.torch.mean,
            "sigmoid": self.torch.sigmoid,
        }
        if name == "convolve":
            image, kernel = tensors[0].permute(0, 3, 1, 2), tensors[1].permute(3, 2, 0, 1)
            return self.torch.nn.functional.conv2d(image, kernel).permute(0, 2, 3, 1)
        return functions[name](*tensors)


class TensorFlow:
    def __init__(self) -> None:
        self.tf = importlib.import_module("tensorflow")
        self.version, self.cpu = self.tf.__version__, "/CPU:0"
        self.is_rocm = bool(self.tf.test.is_built_with_rocm())
        # Or an operation with no GPU kernel would quietly run on the CPU.
        self.tf.config.set_soft_device_placement(False)
        self.scope: Any = None

    def gpus(self) -> Any:
        return [device.name for device in self.tf.config.list_logical_devices("GPU")]

    def put(self, array: Any, device: Any) -> Any:
        # TensorFlow places an operation by the scope that it is in, not by its inputs.
        if self.scope:
            self.scope.__exit__(None, None, None)
        self.scope = self.tf.device(device)
        self.scope.__enter__()
        return self.tf.identity(array)

    def get(self, tensor: Any) -> Any:
        return tensor.numpy()

    def gradient(self, loss: Any, weights: Any) -> Any:
        with self.tf.GradientTape() as tape:
            tape.watch(weights)
            value = loss(weights)
        return tape.gradient(value, weights)

    def run(self, name: str, *tensors: Any) -> Any:
        functions = {"tanh": self.tf.tanh, "mean": self.tf.reduce_mean, "sigmoid": self.tf.sigmoid}
        if name == "convolve":
            return self.tf.nn.conv2d(*tensors, strides=1, padding="VALID")
        return functions[name](*tensors)


class Jax:
    def __init__(self) -> None:
        self.jax = importlib.import_module("jax")
        self.version = self.jax.__version__
        # The plugin is what makes JAX a ROCm build, and it loads only where there is a GPU.
        names = [
            name for folder in sys.path if os.path.isdir(folder) for name in os.listdir(folder)
        ]
        self.is_rocm = any(name.startswith("jax_rocm") and "plugin" in name for name in names)

    @property
    def cpu(self) -> Any:
        return self.jax.devices("cpu")[0]

    def gpus(self) -> Any:
        return [device for device in self.jax.devices() if device.platform != "cpu"]

    def put(self, array: Any, device: Any) -> Any:
        return self.jax.device_put(array, device)

    def get(self, tensor: Any) -> Any:
        return self.jax.device_get(tensor)

    def gradient(self, loss: Any, weights: Any) -> Any:
        return self.jax.grad(loss)(weights)

    def run(self, name: str, *tensors: Any) -> Any:
        jax = self.jax
        functions = {"tanh": jax.numpy.tanh, "mean": jax.numpy.mean, "sigmoid": jax.nn.sigmoid}
        if name == "convolve":
            layout = ("NHWC", "HWIO", "NHWC")
            return jax.lax.conv_general_dilated(*tensors, (1, 1), "VALID", dimension_numbers=layout)
        return functions[name](*tensors)


FRAMEWORKS = {"torch": Torch, "tensorflow": TensorFlow, "jax": Jax}


def matrix_product(framework: Any, device: Any) -> Any:
    left, right = (framework.put(inputs(*shape), device) for shape in ((257, 129), (129, 65)))
    return framework.get(left @ right)


def cnn(framework: Any, device: Any, batch: int = 8, steps: int = STEPS) -> Any:
    images = framework.put(inputs(batch, 32, 32, 16), device)

    def loss(kernel: Any) -> Any:
        hidden = framework.run("tanh", framework.run("convolve", images, kernel))
        return framework.run("mean", framework.run("convolve", hidden, kernel) ** 2)

    return train(framework, device, loss, inputs(3, 3, 16, 16) / 8, steps)


def lstm(framework: Any, device: Any, batch: int = 8, steps: int = STEPS) -> Any:
    width = 128
    sequence = [framework.put(frame, device) for frame in inputs(10, batch, width)]

    def loss(weights: Any) -> Any:
        hidden = cell = sequence[0] * 0
        for frame in sequence:
            gates = frame @ weights[:width] + hidden @ weights[width:]
            keep, take, show, new = (gates[:, n * width : (n + 1) * width] for n in range(4))
            keep, take, show = (framework.run("sigmoid", gate) for gate in (keep, take, show))
            cell = keep * cell + take * framework.run("tanh", new)
            hidden = show * framework.run("tanh", cell)
        return framework.run("mean", (hidden - sequence[0]) ** 2)

    return train(framework, device, loss, inputs(2 * width, 4 * width) / 8, steps)


def train(framework: Any, device: Any, loss: Any, start: Any, steps: int) -> Any:
    """What the steps changed, since the weights themselves would hide a wrong gradient."""
    weights = framework.put(start, device)
    for _ in range(steps):
        weights = weights - RATE * framework.gradient(loss, weights)
    return framework.get(weights) - start


def compare(framework: Any, devices: Any) -> None:
    for task in (matrix_product, cnn, lstm):
        expected = task(framework, framework.cpu)
        for device in devices:
            error = abs(task(framework, device) - expected).max() / abs(expected).max()
            # Written so that NaN fails too.
            if not error < TOLERANCE:
                sys.exit(f"{task.__name__} on {device} is {error:.2g} away from the CPU's result")


def timings(framework: Any, device: Any) -> str:
    def milliseconds(task: Any, where: Any) -> float:
        task(framework, where, TIMED_BATCH, 1)
        started = time.perf_counter()
        task(framework, where, TIMED_BATCH, TIMED_RUNS)
        return (time.perf_counter() - started) * 1000 / TIMED_RUNS

    return ", ".join(
        f"{task.__name__.upper()} step {milliseconds(task, device):.0f} ms on the GPU against "
        f"{milliseconds(task, framework.cpu):.0f} ms on the CPU"
        for task in (cnn, lstm)
    )


def main(mode: str, expected_gpus: str, *names: str) -> None:
    for name in names:
        framework: Any = FRAMEWORKS[name]()
        if not framework.is_rocm:
            sys.exit(f"{name} {framework.version} is not a ROCm build")
        if mode == "build":
            continue
        gpus = framework.gpus()
        if len(gpus) < max(1, int(expected_gpus)):
            sys.exit(f"{name} sees {len(gpus)} GPUs, not {expected_gpus}")
        if mode == "compute":
            compare(framework, gpus)
        else:
            print(f"{name}: {timings(framework, gpus[0])}")


if __name__ == "__main__":
    main(*sys.argv[1:])
