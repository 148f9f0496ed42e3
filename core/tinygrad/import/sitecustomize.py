"""Python imports this at start-up in a command that uopviz records.

The environment alone makes tinygrad save its trace. This adds what that cannot: a file for each
process, a trace from one that ends through os._exit(), and the times of kernels on devices that do
not record any. It waits for the script to import tinygrad, and never touches a graph.
"""
from __future__ import annotations

import gc
import importlib.machinery
import itertools
import os
import sys
from types import ModuleType
from typing import Any, NoReturn, Sequence

HERE = os.path.dirname(os.path.abspath(__file__))
FOLDER = os.path.dirname(HERE)
UNTIMED_PROGRAMS = ("CPUProgram", "PythonProgram", "CLProgram", "CUDAProgram", "HIPProgram")

inherited_passes = 0  # those that a forked process has from its parent


def count_passes() -> int:
    return sum(map(len, getattr(sys.modules.get("tinygrad.uop.ops"), "tracked_ctxs", ())))


def note_fork() -> None:
    global inherited_passes
    inherited_passes = count_passes()


def complete_estimates() -> None:
    """Release 0.12 works them out on demand, and saves only those that were asked for."""
    for key in sys.modules["tinygrad.uop.ops"].tracked_keys:
        if type(key.ret).__name__ == "ProgramSpec":
            with sys.modules["tinygrad.helpers"].Context(TRACK_MATCH_STATS=0):
                getattr(key.ret, "estimates", None)


def collect_last_replays() -> None:
    """A JIT's graph hands over a replay's times at the next one, which the last does not have."""
    for thing in gc.get_objects():
        if type(thing).__name__ == "HCQGraph" and thing.kickoff_value >= 1:
            thing.collect_timestamps()


def patch_helpers(helpers: Any) -> None:
    usual = helpers.temp

    def temp(name: str, *args: Any, **kwargs: Any) -> Any:
        if name not in ("rewrites.pkl", "profile.pkl"):
            return usual(name, *args, **kwargs)
        if count_passes() == inherited_passes:
            return os.devnull
        (complete_estimates if name == "rewrites.pkl" else collect_last_replays)()
        return os.path.join(FOLDER, f"{name}.{os.getpid()}")

    helpers.temp = temp
    open(os.path.join(FOLDER, "imported"), "w").close()


def patch_ops(ops: Any) -> None:
    usual_exit = os._exit

    # The profile is left out, since saving it waits for devices that a forked process may not have.
    def save_and_exit(status: int) -> NoReturn:
        try:
            if count_passes() > inherited_passes:
                ops.print_match_stats()
        finally:
            usual_exit(status)

    # Once both files are saved, VIZ must be off for the tensors that die as Python shuts down.
    def launch_no_viewer(*args: Any) -> None:
        if not ops.TRACK_MATCH_STATS and not ops.PROFILE:
            ops.VIZ.value = 0

    # It names a file that is about to be removed.
    def print_but_for_path(*args: Any, **kwargs: Any) -> None:
        if not (args and str(args[0]).startswith("rewrote ")):
            print(*args, **kwargs)

    ops.launch_viz, ops.print = launch_no_viewer, print_but_for_path
    os._exit = save_and_exit


def patch_device(device: Any) -> None:
    """A call should name the base of a view, which has no allocation of its own. tinygrad's numbers
    also repeat between buffers that are not yet allocated."""
    numbers = itertools.count()
    device.Buffer.trace_num = property(lambda buffer: vars(buffer.base).setdefault("_trace_num", next(numbers)))


def time_calls(kind: Any) -> None:
    from decimal import Decimal
    from tinygrad import helpers

    usual = kind.__call__

    def call(self: Any, *args: Any, wait: bool = False, **kwargs: Any) -> Any:
        label = getattr(self, "uopviz_label", None)
        seconds = usual(self, *args, wait=wait or label is not None, **kwargs)
        if label is not None and seconds is not None:
            end = helpers.perf_counter_us()
            event = helpers.ProfileRangeEvent(label[0], label[1], end - Decimal(round(seconds * 1e9)) / 1000, end)
            event.profile_key = label[2]
            helpers.cpu_events.append(event)
        return seconds if wait or label is None else None

    kind.__call__, kind.uopviz_label = call, None


def label_program(program: Any, device: str, name: str, key: bytes | None) -> None:
    kind = type(program)
    # What tinygrad compiles for its own use is not in the trace.
    if not sys.modules["tinygrad.uop.ops"].TRACK_MATCH_STATS:
        return
    # A class that inherits its call has a queue that times it, as has any device under HCQ2.
    if kind.__name__ not in UNTIMED_PROGRAMS or "__call__" not in vars(kind):
        return
    if kind.__name__ == "CPUProgram" and os.environ.get("HCQ2", "0") != "0":
        return
    if "uopviz_label" not in vars(kind):
        time_calls(kind)
    program.uopviz_label = (device, name, key)


def patch_realize(realize: Any) -> None:
    if hasattr(realize, "get_runtime"):
        usual = realize.get_runtime

        def get_runtime(device: str, ast: Any, *args: Any, **kwargs: Any) -> Any:
            program = usual(device, ast, *args, **kwargs)
            label_program(program, device, ast.arg.name, ast.key)
            return program

        realize.get_runtime = get_runtime
    elif hasattr(realize, "CompiledRunner"):
        usual = realize.CompiledRunner.__init__

        def init(self: Any, *args: Any, **kwargs: Any) -> None:
            usual(self, *args, **kwargs)
            label_program(self._prg, self.p.device, self.p.name, None)

        realize.CompiledRunner.__init__ = init


PATCHES = {
    "tinygrad.helpers": patch_helpers,
    "tinygrad.device": patch_device,
    "tinygrad.uop.ops": patch_ops,
    "tinygrad.engine.realize": patch_realize,
}


class Patcher:
    """Finds those modules as Python would, and patches each as soon as it has run."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if name in PATCHES else None
        if spec is not None:
            run = spec.loader.exec_module

            def run_and_patch(module: ModuleType) -> None:
                run(module)
                if module.__name__ == name:
                    PATCHES[name](module)

            spec.loader.exec_module = run_and_patch
        return spec


def run_usual_sitecustomize() -> None:
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec is not None and spec.loader is not None:
        from importlib.util import module_from_spec

        spec.loader.exec_module(module_from_spec(spec))


# The script's own temporary files go where they would have, and outlast the recording.
if os.path.abspath(os.environ.get("TMPDIR", "")) == FOLDER:
    os.environ["TMPDIR"] = os.environ["UOPVIZ_USUAL_TMPDIR"]
open(os.path.join(FOLDER, "started"), "w").close()
os.register_at_fork(after_in_child=note_fork)
sys.meta_path.insert(0, Patcher)
run_usual_sitecustomize()
