"""Prints tinygrad's time in milliseconds for a kernel: time_tinygrad.py lower|run TEXT.

`run` prints one median. `lower` prints one time for each line that it reads.
"""

import statistics
import sys
import time
from collections.abc import Callable

from tinygrad import Device, Tensor
from tinygrad.codegen import full_rewrite_to_sink
from tinygrad.engine.realize import compile_linear, link_linear, run_linear
from tinygrad.uop.ops import Ops, UOp

BUDGET_SECONDS = 1.0
FEWEST_RUNS = 3


class FilledTensor:
    """Stands in for Tensor, since untouched pages would read faster than real data."""

    @staticmethod
    def empty(*shape: int) -> Tensor:
        count = 1
        for size in shape:
            count *= size
        pattern = bytes(range(1, 62)) * (4 * count // 61 + 1)
        data = bytearray(pattern[: 4 * count])
        data[3::4] = b"\x3f" * count  # every float lies between 0.5 and 1
        return Tensor(bytes(data)).bitcast("float32").reshape(shape).contiguous().realize()


def schedule(text: str) -> UOp:
    names: dict[str, object] = {"Tensor": FilledTensor}
    exec(text, names)
    out = names["out"]
    assert isinstance(out, Tensor)
    return out.schedule_linear()


def median_ms(action: Callable[[], object]) -> float:
    action()
    times: list[float] = []
    while len(times) < FEWEST_RUNS or sum(times) < BUDGET_SECONDS:
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000


def time_lowering(linear: UOp) -> None:
    renderer = Device[Device.DEFAULT].renderer
    kernels = [call.src[0] for call in linear.src if call.src[0].op is Ops.SINK]

    def lower() -> float:
        start = time.perf_counter()
        for kernel in kernels:
            full_rewrite_to_sink(kernel, renderer)
        return (time.perf_counter() - start) * 1000

    lower()
    for _ in sys.stdin:
        print(lower(), flush=True)


def running_ms(linear: UOp) -> float:
    compiled = link_linear(compile_linear(linear))

    def run() -> None:
        run_linear(compiled, update_stats=False, jit=True)
        Device[Device.DEFAULT].synchronize()

    return median_ms(run)


if __name__ == "__main__":
    if sys.argv[1] == "lower":
        time_lowering(schedule(sys.argv[2]))
    else:
        print(running_ms(schedule(sys.argv[2])))
