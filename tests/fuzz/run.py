#!/usr/bin/env python3
"""Builds and runs the libFuzzer targets in this folder.

A target is NAME.c, with its seeds in seeds/NAME/. The sources that its `Instruments:` line names are compiled
again with coverage and sanitizers; everything else comes from the library of an ordinary build.
"""
import argparse
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def build(target: Path, build_folder: Path, program: Path) -> None:
    sources = re.findall(r"\S+\.c\b", target.read_text().partition("Instruments:")[2].partition("*/")[0])
    packages = ("isl", "gsl", "jansson", "libelf", "libxxhash")
    libraries = subprocess.check_output(["pkg-config", "--libs", *packages], text=True).split()
    libraries += re.findall(r"(?m)^LIBCLANG_LIBRARY:\w+=(.*)$", (build_folder / "CMakeCache.txt").read_text())
    subprocess.run(
        [
            "clang-19",
            "-O1",
            "-g",
            "-fsanitize=fuzzer,address,undefined",
            "-fno-sanitize-recover=all",
            "-D_GNU_SOURCE",
            f"-I{ROOT}",
            f"-I{ROOT}/include",
            f"-I{build_folder}/generated",
            target,
            *[ROOT / source for source in sources],
            build_folder / "libloopgp_core.a",
            *libraries,
            "-o",
            program,
        ],
        check=True,
    )


def fuzz(target: Path, options: argparse.Namespace) -> bool:
    folder = options.build / "fuzz" / target.stem
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    build(target, options.build, folder / "fuzzer")
    done = subprocess.run(
        [
            folder / "fuzzer",
            f"-runs={options.runs}",
            f"-seed={options.seed}",
            "-timeout=20",
            f"-artifact_prefix={folder}/",
            folder / "corpus",
            HERE / "seeds" / target.stem,
        ],
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        check=False,
    )
    print(f"{target.stem}: {done.stderr[-6000:] if done.returncode else done.stderr.splitlines()[-1]}")
    return done.returncode == 0


def main() -> int:
    names = sorted(path.stem for path in HERE.glob("*.c"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", action="append", choices=names, help="default: all")
    parser.add_argument("--runs", type=int, default=100000, help="inputs to try on each target")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--build", type=Path, default=ROOT / "build", help="a finished build without sanitizers"
    )
    options = parser.parse_args()
    results = [fuzz(HERE / f"{name}.c", options) for name in options.target or names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
