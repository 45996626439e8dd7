"""The whole output for each file in programs/, so that any change in what is emitted shows in a diff.

Run with UPDATE_GOLDEN=1 to write the expected files anew, and read the difference before you commit it.
"""
import os
import re
import shlex
from pathlib import Path

from tests.support.endtoend import EndToEndTest

PROGRAMS = Path(__file__).with_name("programs")


class Golden(EndToEndTest):
    def test_outputs_are_as_pinned(self):
        inputs = sorted(PROGRAMS.glob("*.c"))
        self.assertGreaterEqual(len(inputs), 12)
        for path in inputs:
            with self.subTest(path.name):
                source = path.read_text()
                options = shlex.split(re.match(r"/\* options: (.*) \*/", source)[1])
                if path.name != "scale.c":  # one copy of the helpers is enough
                    options += ["--runtime-header", "loopgp_runtime.h"]
                text = self.optimize(source, "--min-work", "auto", *options, name=path.name).text
                self.assertIn("loopgp begin", text)
                expected = path.with_suffix(".expected")
                if os.environ.get("UPDATE_GOLDEN"):
                    expected.write_text(text)
                self.assertEqual(text, expected.read_text())
