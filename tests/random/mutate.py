"""Breaks one legality rule at a time in a scratch copy of its file; expects the random tests to fail.

    python3 -m tests.random.mutate [--only NAME]
"""
import argparse
import contextlib
import io
import json
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .batch import WRONG_RESULTS
from .builds import HERE
from .hunt import hunt, parse_options
from .mutations import MUTATIONS, WITHOUT_EXACT_CHECKS, Mutation

ROOT = HERE.resolve().parents[1]


def is_stale(mutation: Mutation) -> bool:
    return (ROOT / mutation.path).read_text().count(mutation.old) != 1


@dataclass
class Workshop:
    """Links mutated objects ahead of the build's own library, so that nothing else is compiled again."""

    build: Path
    folder: Path

    def compile(self, mutation: Mutation) -> Path:
        original, source = ROOT / mutation.path, self.folder / f"{mutation.name}.c"
        source.write_text(original.read_text().replace(mutation.old, mutation.new))
        entries = json.loads((self.build / "compile_commands.json").read_text())
        entry = next(entry for entry in entries if Path(entry["file"]).resolve() == original)
        words, result = shlex.split(entry["command"]), source.with_suffix(".o")
        command = [*words[: words.index("-o")], "-w", "-g0", "-c", str(source), "-o", str(result)]
        subprocess.run(command, cwd=entry["directory"], check=True)
        return result

    def link(self, objects: list[Path]) -> Path:
        commands = subprocess.check_output(
            ["ninja", "-t", "commands", "random_rewrite"], cwd=self.build, text=True
        )
        words = [word for word in shlex.split(commands.splitlines()[-1]) if word not in (":", "&&")]
        tool, at = self.folder / "random_rewrite", words.index("-o")
        words[at:at + 2] = [*map(str, objects), "-o", str(tool)]
        subprocess.run([*words, "-s"], cwd=self.build, check=True)
        return tool


def try_mutation(mutation: Mutation, tool: Path, options: argparse.Namespace) -> tuple[bool, str]:
    arguments = f"--pairs {options.pairs} --seed {options.seed} --keep 0 --stop --frames 0 --search 0".split()
    arguments += ["--tool", str(tool)]
    with contextlib.redirect_stdout(io.StringIO()):
        tally = hunt(parse_options([*arguments, *mutation.focus, "--build", mutation.build]))
    wrong = sum(tally.verdicts[verdict] for verdict in WRONG_RESULTS)
    if not wrong and tally.verdicts.total() < options.pairs:
        raise KeyboardInterrupt  # the hunt took it as a request for its tally
    if not wrong:
        return False, f"MISSED in {tally.verdicts.total()} pairs {tally.failures[:1]}"
    return True, f"wrong results in {wrong} of {tally.verdicts.total()} pairs"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", action="append", metavar="NAME", choices=[m.name for m in MUTATIONS])
    parser.add_argument("--pairs", type=int, default=5000, help="to run before a mutation counts as missed")
    parser.add_argument("--seed", type=int, default=0, help="of the first batch")
    parser.add_argument("--build", type=Path, default=Path("build"), help="an up-to-date Ninja build folder")
    options = parser.parse_args()
    chosen = [mutation for mutation in MUTATIONS if not options.only or mutation.name in options.only]
    for mutation in filter(is_stale, [*WITHOUT_EXACT_CHECKS, *chosen]):
        sys.exit(f"{mutation.name}: {mutation.path} no longer has its text exactly once")
    if not (options.build / "build.ninja").exists():
        sys.exit(f"{options.build} is not a Ninja build folder: build the tests first, or give --build")
    missed = 0
    with tempfile.TemporaryDirectory(prefix="loopgp-mutate-") as folder:
        workshop = Workshop(options.build.resolve(), Path(folder))
        unchecked = [workshop.compile(mutation) for mutation in WITHOUT_EXACT_CHECKS]
        for mutation in chosen:
            tool = workshop.link([*unchecked, workshop.compile(mutation)])
            is_caught, text = try_mutation(mutation, tool, options)
            missed += not is_caught
            print(f"{mutation.name}: {text}", flush=True)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
