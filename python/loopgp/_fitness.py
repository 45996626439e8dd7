"""A Python function as the library's fitness."""
import ctypes
import math
import threading
import traceback
import warnings
from collections.abc import Callable

from ._errors import FitnessWarning, Refused
from ._native import FitnessCallback
from ._state import Candidate

Fitness = Callable[[Candidate], float]

USUAL_TIMEOUT = 60.0
GRACE = 0.05  # seconds after which the library has surely given up on a late call


class Abandoned(BaseException):
    """Raised in a call that no one waits for, since it would slow every other thread."""


class Call:
    """One call of the fitness, on the thread that makes this."""

    def __init__(self) -> None:
        self.thread: int | None = threading.get_ident()
        self.lock = threading.Lock()

    def end(self) -> None:
        with self.lock:
            self.thread = None

    def abandon(self) -> None:
        """Takes effect when the call next runs Python code."""
        with self.lock:
            if self.thread:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self.thread),
                                                           ctypes.py_object(Abandoned))
            self.thread = None


class Judge:
    def __init__(self, fitness: Fitness, may_cancel: bool) -> None:
        self.fitness, self.timeout, self.may_cancel = fitness, USUAL_TIMEOUT, may_cancel
        self.calls: set[Call] = set()
        self.failures: dict[tuple[str, int], str] = {}  # tracebacks, by function and nest
        self.interrupt: KeyboardInterrupt | None = None
        self.is_cancelled = False
        judges[id(self)] = self

    def judge(self, candidate: Candidate) -> float:
        try:
            return math.nan if self.is_cancelled else float(self.fitness(candidate))
        except Abandoned:
            return math.nan
        except BaseException as error:
            if isinstance(error, Refused) and error.refusal.step is None:
                return math.inf  # its text was asked for, and it has none
            if isinstance(error, KeyboardInterrupt):
                self.interrupt = error
            self.failures[candidate.function, candidate.key] = traceback.format_exc()
            return math.nan

    def call(self, handle: int) -> float:
        candidate, call = Candidate(handle), Call()
        watchdog = threading.Timer(self.timeout + GRACE, call.abandon)
        watchdog.daemon = True
        try:
            self.calls.add(call)
            if self.timeout:
                watchdog.start()
            cost = self.judge(candidate)
            call.end()
        except Abandoned:
            cost = math.nan
        finally:
            candidate._handle = None
            self.calls.discard(call)
            watchdog.cancel()
        return cost

    def cancel(self) -> None:
        """Fails every call from now on, unless a checkpoint would keep those failures."""
        if self.may_cancel:
            self.is_cancelled = True
            for call in self.calls.copy():
                call.abandon()

    def warn(self, summaries: list[str]) -> None:
        if summaries:
            first = next(iter(self.failures.copy().values()), "")
            warnings.warn("\n".join([*summaries, first]).rstrip(), FitnessWarning, stacklevel=4)

    def tell_of_failure(self, state: Candidate) -> None:
        """After a script has asked for a state's cost. No exception can pass through the library."""
        interrupt, self.interrupt = self.interrupt, None
        if interrupt:
            raise interrupt
        if failure := self.failures.get((state.function, state.key)):
            warnings.warn(f"the fitness failed on {state.program!r}\n{failure.rstrip()}", FitnessWarning,
                          stacklevel=6)

    def close(self) -> None:
        del judges[id(self)]


# The library leaves a late call behind on its thread, so its C entry must never be freed: all share one.
judges: dict[int, Judge] = {}


def dispatch(context: int, candidate: int) -> float:
    judge = judges.get(context)
    return judge.call(candidate) if judge else math.nan


entry = FitnessCallback(dispatch)
