"""The ways to compile a batch."""
from __future__ import annotations

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.tools import CLANG, COMPILERS, archer

from .generator.configuration import Configuration, Macros, define_flags, usual_macros
from .generator.file_macros import PRAGMA_WORDS

HERE = Path(__file__).parent
SECONDS = 900
COMMON_FLAGS = ("-ffp-contract=off", "-fdiagnostics-color=never", "-pipe", f"-I{HERE}")
WARNINGS = ("-Wall", "-Wextra", "-Wshadow")
# Every message is wanted, and it must point into the function that draws it.
MESSAGE_FLAGS = {
    "gcc": ("-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret"),
    CLANG: ("-ferror-limit=0", "-fno-caret-diagnostics"),
}


def environment() -> dict[str, str]:
    return {
        **os.environ,
        "OMP_NUM_THREADS": "2",  # any value, so that a CPU quota does not cut the teams
        "OMP_WAIT_POLICY": "passive",
        "KMP_BLOCKTIME": "0",
        "ASAN_OPTIONS": "detect_leaks=0:detect_stack_use_after_return=0",
        "OMP_TOOL_LIBRARIES": str(archer()),
        "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:halt_on_error=1",
    }


def execute(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(words, capture_output=True, errors="replace", timeout=SECONDS, env=environment())


def must(result: subprocess.CompletedProcess[str]) -> str:
    if result.returncode:
        raise RuntimeError(f"{' '.join(map(str, result.args))} failed:\n{result.stderr[-3000:]}")
    return result.stderr


@dataclass(frozen=True)
class Compiler:
    program: str
    flags: tuple[str, ...]

    @property
    def has_openmp(self) -> bool:
        return "-fopenmp" in self.flags

    @property
    def is_cxx(self) -> bool:
        return "-xc++" in self.flags

    def __str__(self) -> str:
        return " ".join([self.program, *self.flags])

    def compile(self, source: Path, *more: str | Path) -> subprocess.CompletedProcess[str]:
        standard = "-std=gnu++17" if self.is_cxx else "-std=gnu11"
        flags = (standard, *COMMON_FLAGS, *WARNINGS, *MESSAGE_FLAGS[self.program], *self.flags)
        return execute(self.program, *flags, "-c", source, *more)


@dataclass(frozen=True)
class Build:
    """One way to compile and run the output."""

    compiler: Compiler
    threads: tuple[int, ...]
    simulates_threads: bool = False
    checks_original: bool = False  # with the same flags, where otherwise it is compiled plainly

    @property
    def is_optimized(self) -> bool:
        return any(flag.startswith("-O") for flag in self.compiler.flags)

    @property
    def original_compiler(self) -> Compiler:
        kept = tuple(flag for flag in self.compiler.flags if flag in ("-fopenmp", "-frounding-math"))
        return self.compiler if self.checks_original else Compiler(self.compiler.program, kept)


# -frounding-math keeps gcc from computing constants in another rounding mode than the caller's.
LITERAL = Compiler("gcc", ("-frounding-math", "-fopenmp"))
VECTORIZED = ("-O3", "-march=native", "-fopenmp")
SANITIZED = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
CXX_FLAGS = ("-fsyntax-only", "-fopenmp", "-xc++", "-Werror=vla")  # C++ has no variable-length arrays
BUILDS = {
    "simulated": Build(LITERAL, (1, 2, 5), simulates_threads=True),
    "optimized": Build(Compiler("gcc", VECTORIZED), (3,), simulates_threads=True),
    "clang": Build(Compiler(CLANG, VECTORIZED), (3,)),
    "threads": Build(LITERAL, (2, 3)),
    "undefined": Build(Compiler("gcc", SANITIZED), (1,), checks_original=True),
    "races": Build(Compiler(CLANG, ("-g1", "-fopenmp", "-fsanitize=thread")), (3,)),
}


@dataclass(frozen=True)
class Setup:
    """All that the pairs of a batch share."""

    build_name: str
    seen: Macros = field(default_factory=usual_macros)  # by loopgp
    built: Macros = field(default_factory=usual_macros)
    wraps: bool = False
    file_macros: tuple[str, ...] = ()  # definitions at the top of the file
    override: str = ""  # LOOPGP_ALWAYS or LOOPGP_NEVER
    cxx_compiler: str = ""  # that also reads the file as C++

    @property
    def build(self) -> Build:
        return BUILDS[self.build_name]

    @property
    def configuration(self) -> Configuration:
        compiler, build = self.build.compiler, self.build
        return Configuration(
            self.built,
            is_clang=compiler.program == CLANG,
            has_openmp=compiler.has_openmp,
            wraps=self.wraps,
            is_literal=compiler == LITERAL,
            may_leave_rows=not build.is_optimized and not build.checks_original,
            may_have_directives=not any(macro.startswith(tuple(PRAGMA_WORDS)) for macro in self.file_macros),
        )

    @property
    def loopgp_flags(self) -> list[str]:
        return [f"-I{HERE}", *define_flags(self.seen)] + ["-fwrapv"] * self.wraps

    @property
    def build_flags(self) -> list[str]:
        override = [f"-D{self.override}"] if self.override else []
        return define_flags(self.built) + ["-fwrapv"] * self.wraps + override

    @property
    def readers(self) -> list[Compiler]:
        """These only look for errors and warnings, in the ways that the build itself does not."""
        own = self.build.compiler
        readers = [
            Compiler(program, ("-fsyntax-only",) + ("-fopenmp",) * has_openmp)
            for program in COMPILERS
            for has_openmp in (False, True)
            if (program, has_openmp) != (own.program, own.has_openmp)
        ]
        if self.cxx_compiler:
            readers.append(Compiler(self.cxx_compiler, CXX_FLAGS))
        return readers
