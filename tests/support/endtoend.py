"""Helpers for tests that drive the binary named by $LOOPGP and run what it writes.

    from tests.support.endtoend import EndToEndTest

    class Example(EndToEndTest):
        def test_scale(self):
            run = self.optimize(SOURCE, "--apply", "L1 Tile(8)")
            self.assert_same_results(SOURCE, run.text)
"""
import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from tests.support.tools import LOOPGP, ROOT  # noqa: F401 (tests take ROOT from here)

TIMEOUT_SECONDS = 300
VECTORIZED = ("-O3", "-march=native")

# A fixed machine, so that what the model chooses does not depend on the host.
TARGET = ("--target", "avx2", "--threads", "4")

# For test programs: fill(array) gives doubles seeded values, and show(array) prints a hash of its bytes.
PRELUDE = r"""#include <stdio.h>
static inline void fill_doubles(double *values, size_t count) {
  static unsigned long long state = 1;
  while (count--) values[count] = (double)((state = state * 6364136223846793005u + 1) >> 44) / 1e6;
}
static inline void show_bytes(const unsigned char *bytes, size_t count) {
  unsigned long long hash = 0;
  while (count--) hash = (hash ^ bytes[count]) * 1099511628211u + (hash >> 40);
  printf("%016llx\n", hash);
}
#define fill(array) fill_doubles((double *)(array), sizeof(array) / sizeof(double))
#define show(array) show_bytes((const unsigned char *)&(array), sizeof(array))
"""


def decode(data):
    """Keeps line ends, and bytes that are not UTF-8."""
    return data.decode("utf-8", "surrogateescape")


def encode(text):
    return text if isinstance(text, bytes) else text.encode("utf-8", "surrogateescape")


@dataclass
class Optimized:
    text: str
    messages: str
    report: dict

    def function(self, name):
        return next(function for function in self.report["functions"] if function["name"] == name)

    def verdicts(self, name):
        return [loop["verdict"] for loop in self.function(name)["loops"]]

    def reasons(self, name):
        return [loop["reason_name"] for loop in self.function(name)["loops"]]

    def program(self, name):
        """What --apply takes to repeat the run on this function."""
        return " ".join(region["program"] for region in self.function(name)["regions"] if region["rewritten"])


class EndToEndTest(unittest.TestCase):
    """Each test has an empty folder, `self.folder`, in which its commands run."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="loopgp-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, contents):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(encode(contents))
        return path

    def read(self, name):
        return decode((self.folder / name).read_bytes())

    def command(self, *words, status=0, stdin="", env=None, **more):
        """Runs a command and checks its exit status, unless that is None. Its output comes back as text."""
        more = {"cwd": self.folder, "stdout": subprocess.PIPE, **more}
        done = subprocess.run([str(word) for word in words], input=encode(stdin), stderr=subprocess.PIPE,
                              env={**os.environ, **(env or {})}, timeout=TIMEOUT_SECONDS, **more)
        done.stdout, done.stderr = decode(done.stdout or b""), decode(done.stderr)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{words}\n{done.stderr}")
        return done

    def loopgp(self, *arguments, **more):
        return self.command(LOOPGP, *arguments, **more)

    def optimize(self, source, *options, name="in.c"):
        """Optimizes a text for TARGET. Compiler flags may follow "--" among the options."""
        self.write(name, source)
        done = self.loopgp(name, "-o", "out.c", "--report", "report.json", *TARGET, *options)
        return Optimized(self.read("out.c"), done.stderr, json.loads(self.read("report.json")))

    def build(self, source, name, *flags, cc="gcc"):
        self.write(f"{name}.c", source)
        self.command(cc, "-O1", "-ffp-contract=off", *flags, f"{name}.c", "-o", name, "-lm")
        return self.folder / name

    def assert_same_results(self, original, optimized, *flags, threads=(1, 2, 3), cc="gcc"):
        """Both programs print the same: without OpenMP, with it at each number of threads, and at -O3."""
        expected = self.command(self.build(original, "original", *flags, cc=cc)).stdout
        self.assertTrue(expected, "the program prints nothing to compare")
        serial = self.build(optimized, "serial", *flags, cc=cc)
        self.assertEqual(self.command(serial).stdout, expected, f"without OpenMP:\n{optimized}")
        threaded = self.build(optimized, "threaded", "-fopenmp", *flags, cc=cc)
        for count in threads:
            self.assertEqual(self.output_on(count, threaded), expected, f"on {count} threads:\n{optimized}")
        if any(str(flag).startswith(("-O", "-march", "-fsanitize")) for flag in flags):
            return  # the test has chosen its build
        vectorized = self.build(optimized, "vectorized", "-fopenmp", *flags, *VECTORIZED, cc=cc)
        actual = self.output_on(max(threads, default=1), vectorized)
        if actual != expected:  # gcc 12 gets some originals wrong at this level too
            control = self.command(self.build(original, "control", *flags, *VECTORIZED, cc=cc)).stdout
            self.assertNotEqual(control, expected, f"at -O3 the output prints\n{actual}\n{optimized}")

    def output_on(self, threads, program):
        settings = {"OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
        return self.command(program, env=settings).stdout
