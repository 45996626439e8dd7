"""A file of many kernels, each in a unit of its own, and the compiler's messages about them."""
from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from .generator import Kernel
from .generator.kernel import BEFORE_ENTRY, SUFFIX

HEAD = ""  # in place of a suffix, for what precedes the first unit
Messages = dict[str, list[str]]


@dataclass(frozen=True)
class Source:
    head: str
    units: dict[str, str]  # by the suffix of their names
    kernels: dict[str, Kernel]

    @staticmethod
    def of(kernels: dict[str, Kernel], file_macros: tuple[str, ...]) -> Source:
        """loopgp puts the helpers for all units before the function in the head."""
        head = "".join(f"#define {definition}\n" for definition in file_macros)
        head += "__attribute__((__unused__)) static void after_helpers(void) {}\n"
        units = {s: f"/* unit {s} */\n{kernel.text(s)}\n" for s, kernel in kernels.items()}
        return Source(head, units, kernels)

    def only(self, suffixes) -> Source:
        return Source(self.head, {s: unit for s, unit in self.units.items() if s in suffixes}, self.kernels)

    def as_cxx(self) -> Source:
        """Without the entries and KEEP, which are C alone."""
        units = {suffix: unit.partition(BEFORE_ENTRY)[0] for suffix, unit in self.units.items()}
        return Source("#undef KEEP\n#define KEEP(x) (void)(x)\n" + self.head, units, self.kernels)

    def write(self, path: Path) -> Path:
        header = path.with_suffix(".h")
        header.write_text("".join(self.kernels[suffix].header_text(suffix) for suffix in self.units))
        for suffix in self.units:
            if part := self.kernels[suffix].included:
                path.with_name(f"part{suffix}.inc").write_text(part.replace(SUFFIX, suffix) + "\n")
        includes = f'#include "prelude.h"\n#include "{header.name}"\n'
        path.write_text(includes + self.head + "".join(self.units.values()))
        return path


def split_units(text: str) -> tuple[str, list[str]]:
    """The head and the units of a file that Source wrote."""
    head, *units = re.split(r"(?=/\* unit )", text)
    return head.split("\n", 2)[2], units


def messages_by_unit(path: Path, messages: str, kind: str) -> Messages:
    """The compiler's errors or warnings, each with the line that it points at."""
    owners, lines = [HEAD], ["", *path.read_text().split("\n")]
    for line in lines[1:]:
        owners.append(line.split()[2] if line.startswith("/* unit ") else owners[-1])
    found: Messages = {}
    for number, text in re.findall(rf"^{re.escape(str(path))}:(\d+):(?:\d+:)? {kind}: (.*)", messages, re.M):
        found.setdefault(owners[int(number)], []).append(f"{lines[int(number)].strip()}\n{text}")
    for suffix, text in re.findall(rf"^\S*part(_\w+)\.inc:\d+:(?:\d+:)? {kind}: (.*)", messages, re.M):
        found.setdefault(suffix, []).append(f"in the included part\n{text}")
    return found


def warning_kind(text: str) -> str:
    """A variable that is set and never read is unused in a copy without the assignment."""
    return text.rpartition("[")[2].rstrip("]").replace("-but-set", "")
