"""Times a kernel's text in eager PyTorch: time_pytorch.py KERNEL FOLDER THREADS.

FOLDER has the inputs as 0.npy, 1.npy and so on, and uopviz's result as result.npy. The first line
printed is the largest difference from that result, as a share of its largest magnitude. Then each
line read, a budget in milliseconds, is answered with the least time of the runs that fit in it.

Most of tinygrad's methods are PyTorch's too. The rest are added to torch.Tensor here, each as the
fused function that a PyTorch user would call, so that no wrapper is timed.
"""

import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy
import torch
from torch.nn import functional

FEWEST_RUNS = 3


def conv2d(
    x: Any, weight: Any, bias: Any = None, groups: int = 1, stride: Any = 1, dilation: Any = 1, padding: Any = 0
) -> Any:
    convolve = (functional.conv1d, functional.conv2d, functional.conv3d)[x.ndim - 3]
    return convolve(x, weight, bias, stride, padding, dilation, groups)


def max_pool2d(x: Any, kernel_size: Any = 2, stride: Any = None, dilation: Any = 1, padding: Any = 0) -> Any:
    return functional.max_pool2d(x, kernel_size, stride, padding, dilation)


def avg_pool2d(x: Any, kernel_size: Any = 2, stride: Any = None, *, padding: Any = 0) -> Any:
    return functional.avg_pool2d(x, kernel_size, stride, padding)


def layernorm(x: Any, *, eps: float = 1e-5) -> Any:
    return functional.layer_norm(x, x.shape[-1:], eps=eps)


def pad(x: Any, padding: Any, mode: str = "constant", value: float = 0) -> Any:
    if not isinstance(padding[0], int):
        padding = [amount for pair in reversed(padding) for amount in pair or (0, 0)]
    return functional.pad(x, padding, mode, value)


def extreme(function: Any) -> Any:
    return lambda x, axis=(), keepdim=False: function(x, axis, keepdim)


METHODS: dict[str, Any] = {
    "avg_pool2d": avg_pool2d,
    "cast": torch.Tensor.to,
    "cat": lambda *tensors, dim=0: torch.cat(tensors, dim),
    "conv2d": conv2d,
    "conv_transpose2d": lambda x, weight, **options: functional.conv_transpose2d(x, weight, **options),
    "dot": torch.Tensor.matmul,
    "gelu": lambda x, approximate="tanh": functional.gelu(x, approximate=approximate),
    "layernorm": layernorm,
    "linear": lambda x, weight, bias=None: functional.linear(x, weight.T, bias),
    "log_softmax": lambda x, axis=-1: torch.log_softmax(x, axis),
    "max": extreme(torch.amax),
    "max_pool2d": max_pool2d,
    "min": extreme(torch.amin),
    "pad": pad,
    "scaled_dot_product_attention": lambda *tensors, **options: functional.scaled_dot_product_attention(
        *tensors, **options
    ),
    "silu": lambda x: functional.silu(x),
    "softmax": lambda x, axis=-1: torch.softmax(x, axis),
    "stack": lambda *tensors, dim=0: torch.stack(tensors, dim),
    "where": torch.where,
}


def load_kernel(path: Path, folder: Path) -> Callable[[], Any]:
    code = compile(path.read_text(), path, "exec")
    files = sorted(folder.glob("[0-9]*.npy"), key=lambda file: int(file.stem))
    inputs = [torch.from_numpy(numpy.load(file)).clone() for file in files]

    def run() -> Any:
        unread = iter(inputs)
        tensor = SimpleNamespace(empty=lambda *shape, **options: next(unread), **METHODS)
        names = {"Tensor": tensor, "dtypes": torch, "math": math}
        exec(code, names)
        return names["out"].contiguous()

    return run


def difference(ours: Any, theirs: Any) -> float:
    if ours.shape != theirs.shape:
        return math.inf
    apart = numpy.abs(ours.astype(float) - theirs).max()
    return float(apart and apart / numpy.abs(ours).max())


def least_ms(run: Callable[[], Any], budget_ms: float) -> float:
    times: list[float] = []
    while len(times) < FEWEST_RUNS or sum(times) < budget_ms:
        start = time.perf_counter()
        run()
        times.append((time.perf_counter() - start) * 1000)
    return min(times)


def main(kernel: str, folder: str, threads: str) -> None:
    torch.set_num_threads(int(threads))
    for name, method in METHODS.items():
        setattr(torch.Tensor, name, lambda *args, _method=method, **options: _method(*args, **options))
    with torch.inference_mode():
        run = load_kernel(Path(kernel), Path(folder))
        print(difference(numpy.load(Path(folder, "result.npy")), run().numpy()), flush=True)
        for line in sys.stdin:
            print(least_ms(run, float(line)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
