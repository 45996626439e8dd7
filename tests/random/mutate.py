"""Breaks one legality rule at a time in a scratch copy of the source; expects the random tests to fail.

    python3 -m tests.random.mutate [--only NAME]
"""
import argparse
import contextlib
import io
import shutil
import sys
import tempfile
from pathlib import Path

from .batch import HERE, execute, must
from .hunt import hunt, parse_options
from .mutations import MUTATIONS, WITHOUT_EXACT_CHECK, Mutation

ROOT = HERE.resolve().parents[1]


def apply(mutation: Mutation, source: Path) -> bool:
    text = (source / mutation.path).read_text()
    (source / mutation.path).write_text(text.replace(mutation.old, mutation.new))
    return text.count(mutation.old) == 1


def try_mutation(mutation: Mutation, source: Path, pairs: int) -> tuple[bool, str]:
    before = (source / mutation.path).read_text()
    try:
        if not apply(mutation, source):
            return False, f"STALE: {mutation.path} no longer has its text exactly once"
        must(execute("cmake", "--build", source / "build", "--target", "random_rewrite"))
        tool = source / "build" / "tests" / "random_rewrite"
        options = [
            "--tool",
            str(tool),
            "--pairs",
            str(pairs),
            "--build",
            mutation.build,
            "--shrink",
            "0",
            "--stop",
        ]
        with contextlib.redirect_stdout(io.StringIO()):
            tally = hunt(parse_options(options))
        wrong = tally.verdicts["mismatch"] + tally.verdicts["output-fails"]
        if not wrong:
            return False, f"MISSED in {tally.verdicts.total()} pairs {tally.failures[:1]}"
        return True, f"wrong results in {wrong} of {tally.verdicts.total()} pairs"
    finally:
        (source / mutation.path).write_text(before)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", action="append", metavar="NAME", choices=[m.name for m in MUTATIONS])
    parser.add_argument("--pairs", type=int, default=5000, help="to run before a mutation counts as missed")
    options = parser.parse_args()
    missed = 0
    with tempfile.TemporaryDirectory(prefix="loopgp-mutate-") as folder:
        source = Path(folder) / "source"
        shutil.copytree(
            ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".git", "build", "build-*")
        )
        must(
            execute("cmake", "-G", "Ninja", "-S", source, "-B", source / "build", "-DCMAKE_BUILD_TYPE=Debug")
        )
        if not apply(WITHOUT_EXACT_CHECK, source):
            sys.exit(f"cannot switch off the exact check in {WITHOUT_EXACT_CHECK.path}")
        for mutation in MUTATIONS:
            if not options.only or mutation.name in options.only:
                is_caught, text = try_mutation(mutation, source, options.pairs)
                missed += not is_caught
                print(f"{mutation.name}: {text}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
