"""libloopgp.so through ctypes, which lets other threads run during each call."""
import ctypes
import dataclasses
import functools
import itertools
import os
from collections.abc import Callable
from ctypes import c_bool, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, TypeVar

Record = TypeVar("Record")

OK, BAD_INPUT, BAD_USAGE = range(3)

ProgressCallback = ctypes.CFUNCTYPE(c_bool, c_void_p, c_void_p)
FitnessCallback = ctypes.CFUNCTYPE(c_double, c_void_p, c_void_p)

# Each function's result, and then its arguments.
SIGNATURES: dict[str, list[Any]] = {
    "version": [c_char_p],
    "options_new": [c_void_p],
    "options_free": [None, c_void_p],
    "options_set": [c_char_p, c_void_p, c_char_p, c_char_p],
    "options_add_flag": [None, c_void_p, c_char_p],
    "options_on_progress": [None, c_void_p, ProgressCallback, c_void_p],
    "options_set_fitness": [None, c_void_p, FitnessCallback, c_void_p],
    "optimize_file": [c_void_p, c_void_p, c_char_p],
    "optimize_buffer": [c_void_p, c_void_p, c_char_p, c_char_p, c_size_t],
    "open_file": [c_void_p, c_void_p, c_char_p],
    "open_buffer": [c_void_p, c_void_p, c_char_p, c_char_p, c_size_t],
    "result_free": [None, c_void_p],
    "result_status": [c_int, c_void_p],
    "result_text": [c_void_p, c_void_p, c_void_p],
    "result_loop": [c_void_p, c_void_p, c_size_t],
    "result_message": [c_void_p, c_void_p, c_size_t],
    "result_region": [c_void_p, c_void_p, c_size_t],
    "result_report": [c_char_p, c_void_p, c_char_p],
    "region_start": [c_void_p, c_void_p],
    "state_free": [None, c_void_p],
    "state_apply": [c_void_p, c_void_p, c_char_p],
    "state_refusal": [c_void_p, c_void_p],
    "state_region": [c_void_p, c_void_p],
    "state_program": [c_char_p, c_void_p],
    "state_key": [c_uint64, c_void_p],
    "state_step": [c_void_p, c_void_p, c_size_t],
    "state_node": [c_void_p, c_void_p, c_size_t],
    "state_feature": [c_void_p, c_void_p, c_size_t],
    "state_cost": [c_double, c_void_p],
    "state_text": [c_void_p, c_void_p, c_void_p, c_void_p],
}


def load() -> ctypes.CDLL:
    """The library that $LOOPGP_LIBRARY names, or else the wheel's, or else the system's."""
    own = Path(__file__).with_name("libloopgp.so")
    path = os.environ.get("LOOPGP_LIBRARY") or (str(own) if own.exists() else "libloopgp.so.0")
    try:
        loaded = ctypes.CDLL(path)
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(loaded, f"loopgp_{name}")
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ImportError(f"cannot load loopgp's library: {error}") from error
    return loaded


library = load()


def encode(text: str) -> bytes:
    """Bytes that are not UTF-8 survive the round trip."""
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def c_string(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} holds a zero byte")
    return encode(text)


@functools.cache
def layout(record: type) -> Any:
    kinds: dict[object, Any] = {int: c_int, float: c_double, bool: c_bool}
    fields = [(field.name, kinds.get(field.type, c_char_p)) for field in dataclasses.fields(record)]
    return type(record.__name__, (ctypes.Structure,), {"_fields_": fields})


def read(record: type[Record], address: int) -> Record:
    kind: type = record
    struct = layout(kind).from_address(address)
    values = (getattr(struct, name) for name, _ in struct._fields_)
    return record(*(decode(value) if isinstance(value, bytes) else value for value in values))


def addresses(item_at: Callable[[int, int], int], handle: int) -> list[int]:
    return list(itertools.takewhile(bool, (item_at(handle, index) for index in itertools.count())))


def read_all(record: type[Record], item_at: Callable[[int, int], int], handle: int) -> tuple[Record, ...]:
    return tuple(read(record, address) for address in addresses(item_at, handle))
