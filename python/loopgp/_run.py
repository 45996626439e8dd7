"""Options, runs and their results."""
import ctypes
import json
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _fitness, _native
from ._errors import Error, UsageError
from ._fitness import Fitness, Judge
from ._native import c_string, decode, encode, library, read, read_all
from ._records import Loop, Message, Progress, RegionFacts
from ._state import Candidate, Region

Path = str | os.PathLike[str]
Scalar = bool | int | float | Path
Value = Scalar | Iterable[Scalar] | Mapping[str, Scalar] | None

# A list for one of these is one value, and for any other option repeats it.
JOINED = {"ops", "objectives"}


def spell(value: Scalar) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def spellings(name: str, value: Value) -> list[str]:
    if value is None:
        return []
    if isinstance(value, Mapping):
        return [f"{key}={spell(item)}" for key, item in value.items()]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [spell(value)]
    items = [spell(item) for item in value]
    return [",".join(items)] if name in JOINED else items


class Handles:
    """The options and the result of one run, which live until no region or state needs them."""

    def __init__(self, flags: Iterable[str], options: Mapping[str, Value], fitness: Fitness | None) -> None:
        self.options: int = library.loopgp_options_new()
        self.results: list[int] = []
        timeout = options.get("fitness_timeout")
        if timeout is None:
            timeout = _fitness.USUAL_TIMEOUT
        self.judge = Judge(fitness, not options.get("checkpoint")) if fitness else None
        weakref.finalize(self, Handles.free, self.options, self.results, self.judge).atexit = False
        if isinstance(flags, str):
            raise UsageError("flags takes a list, as in flags=['-DN=4']")
        if fitness and options.get("model"):
            raise UsageError("choose one of fitness and model")
        for flag in flags:
            library.loopgp_options_add_flag(self.options, c_string(flag))
        for name, value in [*options.items(), ("fitness_timeout", timeout)]:
            for text in spellings(name, value):
                if fault := library.loopgp_options_set(self.options, c_string(name.replace("_", "-")),
                                                       c_string(text)):
                    raise UsageError(decode(fault))
        if self.judge:
            self.judge.timeout = float(str(timeout))
            library.loopgp_options_set_fitness(self.options, _fitness.entry, id(self.judge))

    def tell_of_failure(self, state: Candidate) -> None:
        if self.judge:
            self.judge.tell_of_failure(state)

    @staticmethod
    def free(options: int, results: list[int], judge: Judge | None) -> None:
        for result in results:
            library.loopgp_result_free(result)
        library.loopgp_options_free(options)
        if judge:
            judge.close()


class Result:
    """What a run found. `regions` is filled by `open`, and `text` changed by `optimize`."""

    def __init__(self, handles: Handles) -> None:
        self._handles = handles
        self._lock = threading.Lock()
        handle, = handles.results
        self.messages: tuple[Message, ...] = read_all(Message, library.loopgp_result_message, handle)
        if status := library.loopgp_result_status(handle):
            errors = "\n".join(str(message) for message in self.messages if message.kind == "error")
            raise (UsageError if status == _native.BAD_USAGE else Error)(errors, self.messages)
        length = ctypes.c_size_t()
        text = library.loopgp_result_text(handle, ctypes.byref(length))
        self.text: str = decode(ctypes.string_at(text, length.value))
        self.loops: tuple[Loop, ...] = read_all(Loop, library.loopgp_result_loop, handle)
        self.regions: tuple[Region, ...] = tuple(
            Region(**vars(read(RegionFacts, address)), _address=address, _owner=handles)
            for address in _native.addresses(library.loopgp_result_region, handle))

    def report(self, format: str = "summary") -> str:
        """As "summary", "analysis", "explanation", "diff", "scored", or an extension such as "svg"."""
        with self._lock:
            text = library.loopgp_result_report(self._handles.results[0], c_string(format))
        if text is None:
            raise UsageError(f"there is no report called {format!r}")
        return decode(text)

    def json(self) -> dict[str, Any]:
        """The JSON report, with the programs, their costs, and any Pareto fronts."""
        report: dict[str, Any] = json.loads(self.report("json"))
        return report


def call_interruptibly(handles: Handles, call: Callable[[], int],
                       progress: Callable[[Progress], None] | None) -> None:
    """Only the main thread sees Ctrl-C, and only in Python code; so it waits, and another makes the call."""
    raised: list[BaseException] = []
    done = threading.Event()

    def goes_on(context: int, address: int) -> bool:
        try:
            if progress and not raised:
                progress(read(Progress, address))
        except BaseException as error:
            raised.append(error)
        return not raised

    def work() -> None:
        callback = _native.ProgressCallback(goes_on)
        library.loopgp_options_on_progress(handles.options, callback, None)
        try:
            handles.results.append(call())
        except BaseException as error:
            raised.append(error)
        done.set()

    threading.Thread(target=work, daemon=True).start()
    while not done.is_set():
        try:
            done.wait()
        except BaseException as error:
            if raised:
                raise  # a second Ctrl-C does not wait
            raised.append(error)
            if handles.judge:
                handles.judge.cancel()
    if raised:
        raise raised[0]


def run(verb: str, handles: Handles, path: Path, text: str | bytes | None,
        progress: Callable[[Progress], None] | None) -> Result:
    arguments: list[object] = [handles.options, c_string(os.fspath(path))]
    if text is not None:
        data = encode(text) if isinstance(text, str) else text
        arguments += [data, len(data)]
    function = getattr(library, f"loopgp_{verb}_{'file' if text is None else 'buffer'}")
    call_interruptibly(handles, lambda: int(function(*arguments)), progress)
    result = Result(handles)
    if handles.judge:
        handles.judge.warn([str(message) for message in result.messages if message.name == "fitness-failed"])
    return result


def optimize(path: Path, *, text: str | bytes | None = None, flags: Iterable[str] = (),
             fitness: Fitness | None = None, progress: Callable[[Progress], None] | None = None,
             **options: Value) -> Result:
    """Searches the file, or `text` under its name, and writes nothing. `flags` are the compiler's.

    `fitness` gives a candidate's cost, zero or more, and is called on up to `jobs` threads at once. One that
    raises, or outlasts `fitness_timeout`, costs that candidate and draws a FitnessWarning. An exception from
    `progress` ends the run.
    """
    return run("optimize", Handles(flags, options, fitness), path, text, progress)


def open(path: Path, *, text: str | bytes | None = None, flags: Iterable[str] = (),
         fitness: Fitness | None = None, **options: Value) -> Result:
    """Reads the file once, for stepping through its `regions`. Its `loops` say why others are in none."""
    return run("open", Handles(flags, options, fitness), path, text, None)
