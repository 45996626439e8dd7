"""loopgp from Python: optimize a C file, with a fitness of your own if you like, or step through a nest.

    import loopgp

    print(loopgp.optimize("blur.c", threads=8).text)

    state = loopgp.open("blur.c", function="blur").regions[0].start()
    state = state.apply("Interchange Tile(32,32)")
    print(state.cost, state.tree)

Keyword arguments are the command's long options, with `_` for `-`.
"""
from . import _native
from ._errors import Error, FitnessWarning, Refused, UsageError
from ._records import Loop, Message, Node, Progress, Refusal, Step
from ._run import Result, open, optimize
from ._state import Candidate, Region, State

__version__: str = _native.decode(_native.library.loopgp_version())

__all__ = ["Candidate", "Error", "FitnessWarning", "Loop", "Message", "Node", "Progress", "Refusal",
           "Refused", "Region", "Result", "State", "Step", "UsageError", "open", "optimize"]
