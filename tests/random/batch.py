"""Rewrites many kernels in one file, compiles it, runs it, and compares each with its original."""
from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field, replace
from pathlib import Path

from .generator import Kernel

HERE = Path(__file__).parent
CLANG = shutil.which("clang-19") or "clang"
COMMON_FLAGS = ("-std=gnu11", "-ffp-contract=off", "-fdiagnostics-color=never", f"-I{HERE}")
WARNINGS = (
    "-Wall",
    "-Wextra",
    "-Wno-unknown-pragmas",
    "-Wno-maybe-uninitialized",
    "-Wno-array-bounds",
    "-Wno-aggressive-loop-optimizations",
)
ENVIRONMENT = {
    "OMP_WAIT_POLICY": "passive",
    "KMP_BLOCKTIME": "0",
    "KMP_AFFINITY": "disabled",
    "ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0",
    # Without Archer, which Debian keeps off the library path, every parallel region looks like a race.
    "OMP_TOOL_LIBRARIES": str(Path(CLANG).resolve().parents[1] / "lib" / "libarcher.so"),
    "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:halt_on_error=1",
}
SECONDS = 900


@dataclass(frozen=True)
class Build:
    """One way to compile and run the output."""

    compiler: str
    flags: tuple[str, ...]
    threads: tuple[int, ...]
    simulates_threads: bool = False
    checks_original: bool = False  # with the same flags, where otherwise it is compiled plainly


BUILDS = {
    "simulated": Build("gcc", ("-fopenmp",), (1, 2, 5), simulates_threads=True),
    "optimized": Build("gcc", ("-O2", "-march=native", "-fopenmp"), (3,), simulates_threads=True),
    "clang": Build(CLANG, ("-O2", "-march=native", "-fopenmp-simd"), (1,)),
    "threads": Build("gcc", ("-fopenmp",), (2, 3)),
    "undefined": Build(
        "gcc", ("-fsanitize=address,undefined", "-fno-sanitize-recover=all"), (1,), checks_original=True
    ),
    "races": Build(CLANG, ("-g1", "-fopenmp", "-fsanitize=thread"), (3,)),
}


@dataclass(frozen=True)
class Pair:
    kernel: Kernel
    seed: int
    options: tuple[str, ...]  # of loopgp, each as name=value
    program: str  # or "random", "search" or "frame"


@dataclass
class Outcome:
    pair: Pair
    verdict: str = ""  # "same" or "kept" unless something failed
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
        return self.verdict not in ("same", "kept")

    @property
    def signature(self) -> str:
        """What shrinking has to keep."""
        if self.verdict == "new-warning":
            return f"{self.verdict}: {warning_kind(self.details)}"
        last_line = self.details.strip().rpartition("\n")[2] if self.verdict != "mismatch" else ""
        return self.verdict + ": " + re.sub(r"'[^']*'|‘[^’]*’|\S*\d\S*", "_", last_line)[:90]


def execute(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        words,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=SECONDS,
        env={**os.environ, **ENVIRONMENT},
        check=False,
    )


def must(result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, result.args))} failed:\n{result.stderr[-3000:]}")
    return result.stderr


def write_kernels(path: Path, kernels: dict[str, Kernel]) -> None:
    parts = [f"\n/* unit {suffix} */\n{kernel.text(suffix)}" for suffix, kernel in kernels.items()]
    path.write_text('#include "prelude.h"\n' + "".join(parts))


def messages_by_unit(path: Path, messages: str, kind: str) -> dict[str, list[str]]:
    """The compiler's errors or warnings, by the suffix of the kernel that they point into."""
    owners, owner = [""], ""
    for line in path.read_text().splitlines():
        owner = line.split()[2] if line.startswith("/* unit ") else owner
        owners.append(owner)
    found: dict[str, list[str]] = {}
    for number, text in re.findall(rf"^{re.escape(str(path))}:(\d+):\d+: {kind}: (.*)", messages, re.M):
        found.setdefault(owners[int(number)], []).append(text)
    return found


def warning_kind(text: str) -> str:
    flag = text.rpartition("[")[2].rstrip("]")
    return "-Wunused" if flag.startswith("-Wunused") else flag


@dataclass
class Batch:
    """Runs pairs in `folder`, where the files of the last call stay."""

    tool: Path
    folder: Path
    build_name: str
    macros: dict[str, int | str]

    def compile(self, source: Path, flags: tuple[str, ...]) -> subprocess.CompletedProcess[str]:
        defines = [f"-D{name}={value}" for name, value in self.macros.items()]
        return execute(
            BUILDS[self.build_name].compiler,
            *COMMON_FLAGS,
            *WARNINGS,
            *flags,
            *defines,
            "-c",
            source,
            "-o",
            source.with_suffix(".o"),
        )

    def runtime(self) -> list[Path]:
        build, objects = BUILDS[self.build_name], []
        for name in ["harness"] + ["simulated_threads"] * build.simulates_threads:
            objects.append(self.folder / f"{name}-{self.build_name}.o")
            if not objects[-1].exists():
                must(
                    execute(
                        build.compiler,
                        *COMMON_FLAGS,
                        *build.flags,
                        "-O1",
                        "-c",
                        HERE / f"{name}.c",
                        "-o",
                        objects[-1],
                    )
                )
        return objects

    def compile_originals(
        self, pending: dict[str, Outcome], originals: dict[str, str]
    ) -> dict[str, list[str]]:
        """Settles the pairs whose originals do not compile, and returns the warnings of the others."""
        build, source = BUILDS[self.build_name], self.folder / "input.c"
        while True:
            write_kernels(source, {originals[suffix]: o.pair.kernel for suffix, o in pending.items()})
            result = self.compile(source, build.flags if build.checks_original else ())
            errors = messages_by_unit(source, result.stderr, "error")
            if not errors:
                return messages_by_unit(source, must(result), "warning")
            for suffix in [suffix for suffix in pending if originals[suffix] in errors]:
                settle(pending, suffix, "original-fails", errors[originals[suffix]][0])

    def rewrite(self, pending: dict[str, Outcome], originals: dict[str, str]) -> dict[str, str] | None:
        """The new text of each pair under its suffix, or None after settling a pair that kills the tool."""
        output, jobs = self.folder / "output.c", self.folder / "rewrite.jobs"
        jobs.write_text(
            "".join(
                f"{originals[suffix]} {o.pair.seed} {' '.join(o.pair.options)} :{o.pair.program}\n"
                for suffix, o in pending.items()
            )
        )
        result = execute(self.tool, self.folder / "input.c", output, jobs, f"-I{HERE}")
        reports = dict(zip(pending, re.split(r"^job\n", result.stdout, flags=re.M)[1:]))
        for suffix, report in reports.items():
            pending[suffix].read_report(report)
        if result.returncode and reports:
            details = f"status {result.returncode}\n{result.stderr[-3000:]}"
            settle(pending, list(reports)[-1], "tool-crashes", details)
            return None
        must(result)
        units = re.split(r"(?=/\* unit )", output.read_text())[1:]
        return {
            suffix: unit.replace(originals[suffix], suffix)
            for suffix, unit in zip(pending, units, strict=True)
        }

    def compile_output(
        self, pending: dict[str, Outcome], units: dict[str, str], old_warnings: dict[str, list[str]]
    ) -> bool:
        """Returns false after settling the pairs that do not compile."""
        source = self.folder / "output.c"
        source.write_text('#include "prelude.h"\n' + "".join(units[suffix] for suffix in pending))
        result = self.compile(source, BUILDS[self.build_name].flags)
        errors = messages_by_unit(source, result.stderr, "(?:internal compiler )?error")
        for suffix in errors.keys() & pending.keys():
            settle(pending, suffix, "output-does-not-compile", errors[suffix][0])
        if errors.keys() - {""}:
            return False
        for suffix, texts in messages_by_unit(source, must(result), "warning").items():
            known = set(map(warning_kind, old_warnings.get(suffix, [])))
            new = [text for text in texts if warning_kind(text) not in known]
            if new and suffix in pending and not pending[suffix].verdict:
                pending[suffix].verdict, pending[suffix].details = "new-warning", new[0]
        return True

    def compare(self, pending: dict[str, Outcome], originals: dict[str, str]) -> None:
        build, program, jobs = BUILDS[self.build_name], self.folder / "compare", self.folder / "compare.jobs"
        flags = [flag for flag in build.flags if not (build.simulates_threads and flag == "-fopenmp")]
        must(
            execute(
                build.compiler,
                *flags,
                "-rdynamic",
                *self.runtime(),
                self.folder / "input.o",
                self.folder / "output.o",
                "-lm",
                "-o",
                program,
            )
        )
        jobs.write_text(
            "".join(
                f"entry{suffix} entry{originals[suffix]} {len(o.pair.kernel.runs)} "
                f"{' '.join(map(str, o.pair.kernel.runs))}\n"
                for suffix, o in pending.items()
            )
        )
        report = must(execute(program, jobs, *map(str, build.threads)))
        for match in re.finditer(r"(.*?)^@ entry(\S+) (\S+) (\d+) (\d+) (\d)\n", report, re.M | re.S):
            printed, suffix, verdict, run, threads, fast_path_ran = match.groups()
            outcome = pending[suffix]
            outcome.fast_path_ran = fast_path_ran == "1"
            if verdict != "same":
                summary = re.findall(r"SUMMARY: .*", printed)
                outcome.verdict = verdict
                outcome.details = "\n".join(
                    [
                        f"on {threads} threads, with {outcome.pair.kernel.runs[int(run)]}",
                        printed[:3000],
                        *summary,
                    ]
                )
            elif not outcome.verdict:
                outcome.verdict = "same" if "rewritten" in outcome.events else "kept"

    def run(self, pairs: list[Pair]) -> list[Outcome]:
        outcomes = [Outcome(pair) for pair in pairs]
        pending = {f"_{index}": outcome for index, outcome in enumerate(outcomes)}
        names: dict[int, str] = {}
        originals = {
            suffix: names.setdefault(id(o.pair.kernel), f"_u{len(names)}u") for suffix, o in pending.items()
        }
        warnings = self.compile_originals(pending, originals)
        old_warnings = {suffix: warnings.get(original, []) for suffix, original in originals.items()}
        units = None
        while pending and units is None:
            units = self.rewrite(pending, originals)
        while units and pending and not self.compile_output(pending, units, old_warnings):
            pass
        if pending:
            self.compare(pending, originals)
        for outcome in outcomes:
            outcome.pair = replace(outcome.pair, program=outcome.program)
        return outcomes


def settle(pending: dict[str, Outcome], suffix: str, verdict: str, details: str) -> None:
    outcome = pending.pop(suffix)
    outcome.verdict, outcome.details = verdict, details
