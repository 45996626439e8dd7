"""Rewrites many kernels in one file, compiles it, runs it, and compares each with its original."""
from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from .builds import HERE, Compiler, Setup, execute, must
from .generator import Kernel
from .sources import HEAD, Messages, Source, messages_by_unit, split_units, warning_kind

# "compiler-fault": the build gets the original wrong as well.
PASSING = ("same", "kept", "compiler-fault")
WRONG_RESULTS = ("mismatch", "output-fails")


@dataclass(frozen=True)
class Pair:
    kernel: Kernel
    seed: int
    options: tuple[str, ...]  # of loopgp, each as name=value
    program: str  # or "random", "search" or "frame"


@dataclass
class Outcome:
    pair: Pair
    verdict: str = ""  # one of PASSING, unless something failed
    details: str = ""
    program: str = ""
    events: list[str] = field(default_factory=list)  # the operators that applied, and what the plans hold
    fast_path_ran: bool = False

    def read_report(self, report: str) -> None:
        self.events = re.findall(r"^event (.*)", report, re.M)
        self.program = re.findall(r"^program (.*)", report, re.M)[-1]
        for fault in re.findall(r"^fault (.*)", report, re.M):
            self.verdict, self.details = "checks-disagree", fault

    @property
    def has_failed(self) -> bool:
        return self.verdict not in PASSING

    @property
    def signature(self) -> str:
        """What shrinking has to keep."""
        if self.verdict == "new-warning":
            return f"{self.verdict}: {warning_kind(self.details)}"
        last_line = self.details.strip().rpartition("\n")[2]
        return self.verdict + ": " + re.sub(r"'[^']*'|‘[^’]*’|\S*\d\S*", "_", last_line)[:90]


Pending = dict[str, Outcome]  # by the suffix of the pair's names in the output


def settle(pending: Pending, suffix: str, verdict: str, details: str) -> None:
    """What is wrong in the head goes to the first pair."""
    outcome = pending.pop(suffix if suffix != HEAD else next(iter(pending)))
    outcome.verdict, outcome.details = verdict, details


def take_twins(pending: Pending, names: dict[str, str], output: Source) -> list[tuple[Outcome, Outcome]]:
    """Takes out each pair whose output is that of an earlier one, and returns the two."""
    firsts: dict[tuple[str, str], Outcome] = {}
    twins = []
    for suffix, outcome in list(pending.items()):
        first = firsts.setdefault((names[suffix], output.units[suffix].replace(suffix, "")), outcome)
        if first is not outcome and not outcome.verdict:
            twins.append((pending.pop(suffix), first))
    return twins


@dataclass
class Batch:
    """Runs pairs in `folder`, where the files of the last call stay."""

    tool: Path
    folder: Path
    setup: Setup
    shared_folder: Path | None = None  # for the objects that all batches link

    def compile(self, compiler: Compiler, source: Source, name: str) -> tuple[Messages, Messages]:
        """Returns the errors and the warnings."""
        path = (source.as_cxx() if compiler.is_cxx else source).write(self.folder / f"{name}.c")
        result = compiler.compile(path, *self.setup.build_flags, "-o", path.with_suffix(".o"))
        errors = messages_by_unit(path, result.stderr, "(?:internal compiler |fatal )?error")
        return errors, messages_by_unit(path, result.stderr if errors else must(result), "warning")

    def originals(self, pending: Pending) -> Source:
        """Under the names of their outputs."""
        return Source.of({suffix: o.pair.kernel for suffix, o in pending.items()}, self.setup.file_macros)

    def harness_objects(self) -> list[Path]:
        build, objects = self.setup.build, []
        for name in ["harness"] + ["simulated_threads"] * build.simulates_threads:
            objects.append((self.shared_folder or self.folder) / f"{name}-{self.setup.build_name}.o")
            if not objects[-1].exists():
                unfinished = objects[-1].with_suffix(f".{os.getpid()}.o")
                must(build.compiler.compile(HERE / f"{name}.c", "-O1", "-o", unfinished))
                unfinished.replace(objects[-1])
        return objects

    def compile_input(self, pending: Pending, names: dict[str, str]) -> None:
        """Settles the pairs whose originals do not compile."""
        while pending:
            kernels = {names[suffix]: o.pair.kernel for suffix, o in pending.items()}
            source = Source.of(kernels, self.setup.file_macros)
            errors = self.compile(self.setup.build.original_compiler, source, "input")[0]
            if not errors:
                return
            for suffix in [suffix for suffix in pending if names[suffix] in errors or HEAD in errors]:
                settle(pending, suffix, "original-fails", errors.get(names[suffix], errors.get(HEAD))[0])

    def rewrite(self, pending: Pending, names: dict[str, str]) -> Source | None:
        """The output, or None after settling a pair that kills the tool."""
        output, jobs = self.folder / "output.c", self.folder / "rewrite.jobs"
        jobs.write_text(
            "".join(
                f"{names[suffix]} {o.pair.seed} {' '.join(o.pair.options)} :{o.pair.program}\n"
                for suffix, o in pending.items()
            )
        )
        result = execute(self.tool, self.folder / "input.c", output, jobs, *self.setup.loopgp_flags)
        reports = dict(zip(pending, re.split(r"^job\n", result.stdout, flags=re.M)[1:]))
        for suffix, report in reports.items():
            pending[suffix].read_report(report)
        if result.returncode and reports:
            details = f"status {result.returncode}\n{result.stderr[-3000:]}"
            settle(pending, list(reports)[-1], "tool-crashes", details)
            return None
        must(result)
        head, texts = split_units(output.read_text())
        units = {s: text.replace(names[s], s) for s, text in zip(pending, texts, strict=True)}
        return Source(head, units, {suffix: o.pair.kernel for suffix, o in pending.items()})

    def settle_unchanged(self, pending: Pending, output: Source) -> None:
        for suffix, text in self.originals(pending).units.items():
            if output.units[suffix] == text and not pending[suffix].verdict:
                settle(pending, suffix, "kept", "")

    def accepted_by(self, compiler: Compiler, pending: Pending) -> Pending:
        """The pairs whose originals it compiles."""
        accepted = dict(pending)
        while errors := self.compile(compiler, self.originals(accepted), "control")[0]:
            assert HEAD not in errors, errors
            accepted = {suffix: outcome for suffix, outcome in accepted.items() if suffix not in errors}
        return accepted

    def compile_output(self, compiler: Compiler, pending: Pending, output: Source) -> None:
        """Settles the pairs that do not compile, and marks those with a warning that their originals lack."""
        chosen = self.accepted_by(compiler, pending) if compiler.is_cxx else pending
        while True:
            source = output.only(pending.keys() & chosen.keys())
            errors, warnings = self.compile(compiler, source, "output")
            for suffix, texts in errors.items():
                if pending:
                    settle(pending, suffix, "output-does-not-compile", f"{compiler}\n{texts[0]}")
            if not pending:
                return
            if not errors:
                break
        if not warnings:
            return
        old = self.compile(compiler, self.originals(pending).only(warnings), "control")[1]
        for suffix, texts in warnings.items():
            known = set(map(warning_kind, old.get(suffix, [])))
            new = [text for text in texts if warning_kind(text) not in known]
            outcome = pending.get(suffix) or next(iter(pending.values()))
            if new and not outcome.verdict:
                outcome.verdict, outcome.details = "new-warning", f"{compiler}\n{new[0]}"

    def compare(self, pending: Pending, names: dict[str, str], name: str) -> None:
        build, program, jobs = self.setup.build, self.folder / "compare", self.folder / f"{name}.jobs"
        flags = [flag for flag in build.compiler.flags if flag != "-fopenmp" or not build.simulates_threads]
        objects = [*self.harness_objects(), self.folder / "input.o", self.folder / f"{name}.o"]
        must(execute(build.compiler.program, *flags, "-rdynamic", *objects, "-lm", "-o", program))
        jobs.write_text(
            "".join(
                f"entry{suffix} entry{names[suffix]} {len(o.pair.kernel.runs)} "
                f"{' '.join(map(str, o.pair.kernel.runs))}\n"
                for suffix, o in pending.items()
            )
        )
        report = must(execute(program, jobs, *map(str, build.threads)))
        is_never = self.setup.override == "LOOPGP_NEVER"
        for match in re.finditer(r"(.*?)^@ entry(\S+) (\S+) (\d+) (\d+) (\d)\n", report, re.M | re.S):
            printed, suffix, verdict, run, threads, fast_path_ran = match.groups()
            outcome = pending[suffix]
            outcome.fast_path_ran = fast_path_ran == "1"
            if verdict != "same":
                place = f"on {threads} threads, with {outcome.pair.kernel.runs[int(run)]}"
                outcome.verdict = verdict
                outcome.details = "\n".join([place, printed[:3000], *re.findall(r"SUMMARY: .*", printed)])
            elif outcome.fast_path_ran and is_never and "frame" not in outcome.events:
                outcome.verdict = "fast-path-under-never"
            elif not outcome.verdict:
                outcome.verdict = "same"

    def excuse_compiler_faults(self, pending: Pending, names: dict[str, str]) -> None:
        """Compares the optimized original of each wrong pair with the unoptimized one."""
        controls = {suffix: Outcome(o.pair) for suffix, o in pending.items() if o.verdict in WRONG_RESULTS}
        if not controls:
            return
        self.compile(self.setup.build.compiler, self.originals(controls), "control")
        self.compare(controls, names, "control")
        for suffix, control in controls.items():
            if control.verdict in WRONG_RESULTS:
                pending[suffix].verdict = "compiler-fault"

    def check(self, pending: Pending, names: dict[str, str], output: Source) -> None:
        self.settle_unchanged(pending, output)
        twins = take_twins(pending, names, output)
        for compiler in [*self.setup.readers, self.setup.build.compiler]:
            if pending:
                self.compile_output(compiler, pending, output)
        if pending:
            self.compare(pending, names, "output")
        if self.setup.build.is_optimized:
            self.excuse_compiler_faults(pending, names)
        for twin, first in twins:
            twin.verdict, twin.details, twin.fast_path_ran = first.verdict, first.details, first.fast_path_ran

    def run(self, pairs: list[Pair]) -> list[Outcome]:
        outcomes = [Outcome(pair) for pair in pairs]
        pending = {f"_o{index}o": outcome for index, outcome in enumerate(outcomes)}
        numbers: dict[int, int] = {}
        # The pairs of one kernel share its unit in the input.
        names = {s: f"_u{numbers.setdefault(id(o.pair.kernel), len(numbers))}u" for s, o in pending.items()}
        self.compile_input(pending, names)
        output = None
        while pending and not output:
            output = self.rewrite(pending, names)
        if output:
            self.check(pending, names, output)
        for outcome in outcomes:
            outcome.pair = replace(outcome.pair, program=outcome.program)
        return outcomes
