"""Applies random programs of steps to random kernels, and compares the results with the originals.

    python3 -m tests.random.hunt --pairs 20000
"""
from __future__ import annotations

import argparse
import contextlib
import random
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.support.tools import COMPILERS, require

from .batch import WRONG_RESULTS, Batch, Outcome, Pair
from .builds import BUILDS, HERE, Setup
from .generator import Kernel, generate
from .generator.configuration import other_macros, usual_macros
from .generator.file_macros import draw_file_macros
from .shrink import shrink

KERNELS_IN_BATCH, PROGRAMS_FOR_KERNEL = 20, 5
PAIRS_IN_BATCH = KERNELS_IN_BATCH * PROGRAMS_FOR_KERNEL
TARGETS = ("avx2", "avx2", "avx512", "arm", "server64")
SCALAR_STEPS = "Inline,Fold,Reuse,Unroll"
# Each batch takes the next of these, so the dear builds get a small share.
ROTATION = """
    simulated undefined simulated optimized simulated races simulated threads simulated simulated
    simulated undefined simulated clang     simulated races simulated threads simulated simulated
    simulated simulated simulated simulated simulated simulated simulated threads simulated simulated
""".split()
# Shares of the batches.
WRAPPING, WITH_FILE_MACROS, READ_AS_CXX, SEEN_OTHERWISE = 0.15, 0.25, 0.25, 0.2
OVERRIDES = {"": 0.87, "LOOPGP_ALWAYS": 0.1, "LOOPGP_NEVER": 0.03}


@dataclass
class Tally:
    verdicts: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)  # in pairs whose transformed path ran
    transformed: int = 0
    failures: list[str] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        self.verdicts[outcome.verdict] += 1
        if outcome.fast_path_ran:
            self.transformed += 1
            self.events.update(set(outcome.events) - {"rewritten"})

    def __str__(self) -> str:
        def listed(counts: Counter[str]) -> str:
            return ", ".join(f"{name} {count}" for name, count in counts.most_common())

        return (
            f"{self.verdicts.total()} pairs: {listed(self.verdicts)}\n"
            f"a transformed path ran in {self.transformed}: {listed(self.events)}"
        )


def new_pair(rng: random.Random, kernel: Kernel, setup: Setup, shares: argparse.Namespace) -> Pair:
    """The steps model threads all that it may; the machine model adds vectors and wavefronts."""
    seed = rng.getrandbits(31)
    options = [f"model={rng.choice(('steps', 'machine'))}", f"target={rng.choice(TARGETS)}"]
    if kernel.seed % 8 == 1 or "sweeps */" in str(kernel.function):  # stores are aligned only in long rows
        length = 200 if kernel.seed % 3 else 1000
        options.append(f"param=n={length},m={length},p={length}")
        if seed % 4:
            options[:2] = ["model=machine", "target=avx512"]
    options.append("min-work=auto" if setup.override == "LOOPGP_ALWAYS" else "min-work=0")
    options += ["no-privatize"] * (kernel.seed % 20 == 0)
    if rng.random() < 0.4:  # more than the outer loop has iterations, so that loops are collapsed
        options.append("threads=331")
    if shares.ops or shares.scalar:
        options.append(f"ops={shares.ops or SCALAR_STEPS}")
    if rng.random() < shares.search or kernel.included:  # only the driver follows an #include
        return Pair(kernel, seed, (*options, f"seed={seed}", "jobs=1", "evaluations=200"), "search")
    return Pair(kernel, seed, tuple(options), "frame" if seed % 1000 < 1000 * shares.frames else "random")


def new_setup(options: argparse.Namespace, seed: int) -> Setup:
    rng = random.Random(f"setup {seed}")
    seen = other_macros(rng) if rng.random() < SEEN_OTHERWISE else usual_macros()
    return Setup(
        options.build or ROTATION[seed % len(ROTATION)],
        seen,
        built=other_macros(rng) if rng.random() < options.macros else seen,
        wraps=rng.random() < WRAPPING,
        file_macros=draw_file_macros(rng) if rng.random() < WITH_FILE_MACROS else (),
        override=rng.choices(list(OVERRIDES), list(OVERRIDES.values()))[0],
        cxx_compiler=rng.choice(COMPILERS) if rng.random() < READ_AS_CXX else "",
    )


def new_pairs(options: argparse.Namespace, setup: Setup, seed: int) -> list[Pair]:
    rng = random.Random(seed)
    kernels = [
        generate(seed * KERNELS_IN_BATCH + index, setup.configuration, options.scalar, options.matching)
        for index in range(KERNELS_IN_BATCH)
    ]
    return [new_pair(rng, kernel, setup, options) for kernel in kernels for _ in range(PROGRAMS_FOR_KERNEL)]


def run_batch(options: argparse.Namespace, shared_folder: Path, seed: int) -> list[Outcome]:
    setup = new_setup(options, seed)
    with tempfile.TemporaryDirectory(dir=shared_folder) as folder:
        return Batch(options.tool, Path(folder), setup, shared_folder).run(new_pairs(options, setup, seed))


def rerun(batch: Batch, failure: Outcome) -> Outcome:
    """Leaves the files of this pair alone in the batch's folder."""
    batch.run([failure.pair])
    return failure


def keep_failure(options: argparse.Namespace, seed: int, failure: Outcome, shrinks: bool) -> str:
    """Shrinks it if asked, saves it, and returns its description."""
    with tempfile.TemporaryDirectory(prefix="loopgp-random-") as folder:
        batch = Batch(options.tool, Path(folder), new_setup(options, seed))
        failure = shrink(batch, failure) if shrinks else rerun(batch, failure)
        pair, place = failure.pair, options.failures / f"{failure.pair.kernel.seed}-{failure.pair.seed}"
        text = (
            f"{failure.verdict} in {place}\n"
            f"again with: --seed {seed} --pairs {PAIRS_IN_BATCH} --build {batch.setup.build_name} "
            f"--search {options.search} --frames {options.frames}{' --scalar' * options.scalar} "
            f"--macros {options.macros} --ops '{options.ops}' --matching '{options.matching}'\n"
            f"loopgp --{' --'.join(pair.options)} --apply '{pair.program}' "
            f"-- {' '.join(batch.setup.loopgp_flags)}\n"
            f"{batch.setup.build.compiler} {' '.join(batch.setup.build_flags)}\n"
            f"{failure.details}\n{pair.kernel.header_text('')}{pair.kernel.text('')}{pair.kernel.included}"
        )
        place.mkdir(parents=True, exist_ok=True)
        (place / "failure.txt").write_text(text)
        for path in [HERE / "prelude.h", *Path(folder).glob("*put.[ch]"), *Path(folder).glob("*.inc"),
                     *Path(folder).glob("*.jobs")]:
            shutil.copy(path, place)
        return text


def hunt(options: argparse.Namespace) -> Tally:
    """Ctrl-C ends it early, with the tally so far."""
    tally, seen = Tally(), Counter[str]()
    seeds = range(options.seed, options.seed + -(-options.pairs // PAIRS_IN_BATCH))
    require(*COMPILERS, "g++")
    with (
        contextlib.suppress(KeyboardInterrupt),
        tempfile.TemporaryDirectory(prefix="loopgp-random-") as folder,
        ProcessPoolExecutor(options.jobs) as pool,
    ):
        run_all = pool.map if options.jobs > 1 else map
        for seed, outcomes in zip(seeds, run_all(partial(run_batch, options, Path(folder)), seeds)):
            for outcome in outcomes:
                tally.add(outcome)
                if outcome.has_failed:
                    seen[outcome.signature] += 1
                    tally.failures.append(f"seed {seed}: {outcome.signature}")
                    print(tally.failures[-1], flush=True)
                    if seen[outcome.signature] <= options.keep:
                        shrinks = seen[outcome.signature] <= options.shrink
                        print(keep_failure(options, seed, outcome, shrinks), flush=True)
            if options.stop and any(outcome.verdict in WRONG_RESULTS for outcome in outcomes):
                pool.shutdown(cancel_futures=True)
                break
    return tally


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--pairs", type=int, default=1000, help=f"how many to run, {PAIRS_IN_BATCH} to a batch"
    )
    parser.add_argument(
        "--seed", type=int, default=0, help="of the first batch; each further one takes the next"
    )
    parser.add_argument("--build", choices=BUILDS, help="compile every batch this way (default: all in turn)")
    parser.add_argument(
        "--search",
        type=float,
        default=0.01,
        metavar="SHARE",
        help="of pairs whose program is a search's winner, not a random one",
    )
    parser.add_argument(
        "--frames", type=float, default=0.05, metavar="SHARE", help="of pairs that shuffle the locals instead"
    )
    parser.add_argument(
        "--scalar", action="store_true", help=f"only {SCALAR_STEPS}, on functions that give them much to do"
    )
    parser.add_argument(
        "--macros", type=float, default=0.3, metavar="SHARE", help="of batches built with other -D values"
    )
    parser.add_argument("--ops", default="", metavar="A,B,...", help="draw only these steps")
    parser.add_argument("--matching", default="", metavar="REGEX", help="draw only functions that hold this")
    parser.add_argument("--jobs", type=int, default=1, help="batches to run at once")
    parser.add_argument("--keep", type=int, default=3, metavar="N", help="save N failures of each kind")
    parser.add_argument("--shrink", type=int, default=2, metavar="N", help="shrink the first N of those")
    parser.add_argument("--stop", action="store_true", help="stop after the first batch with a wrong result")
    parser.add_argument("--failures", type=Path, default=Path("build/failures"), help="where saved cases go")
    parser.add_argument("--tool", type=Path, default=Path("build/tests/random_rewrite"))
    return parser.parse_args(arguments)


def main() -> int:
    options = parse_options(sys.argv[1:])
    if not options.tool.exists():
        print(f"{options.tool} is missing: build the tests first, or give --tool", file=sys.stderr)
        return 2
    tally = hunt(options)
    print(tally)
    return 1 if tally.failures or tally.verdicts.total() < options.pairs else 0


if __name__ == "__main__":
    sys.exit(main())
