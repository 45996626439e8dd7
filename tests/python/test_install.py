"""pip takes the package, and the example runs, in a new environment away from the checkout."""
import re
import shutil
import sys
from pathlib import Path

from tests.support.endtoend import LOOPGP, ROOT, EndToEndTest
from tests.support.programs import PRODUCT

BUILDING = {"LOOPGP_LIBRARY": str(Path(LOOPGP).with_name("libloopgp.so")), "PYTHONDONTWRITEBYTECODE": "1"}


class Install(EndToEndTest):
    def pip(self, *words, **more):
        return self.command("environment/bin/pip", "--isolated", "--disable-pip-version-check",
                            "--no-cache-dir", *words, **more)

    def python(self, *words):
        return self.command("environment/bin/python", "-I", *words, env={"LOOPGP_LIBRARY": ""})

    def test_from_the_checkout_and_from_a_wheel(self):
        self.command(sys.executable, "-m", "venv", "environment")
        self.pip("install", "--no-index", ROOT / "python", env=BUILDING)
        shutil.copy(ROOT / "python/examples/beam_search.py", self.folder)
        self.write("in.c", PRODUCT)
        printed = self.python("beam_search.py", "in.c", "product", "-o", "out.c").stdout
        self.assertGreater(float(re.search(r"beam search: L.*predicted (\S+) times", printed)[1]), 2)
        self.assert_same_results(PRODUCT, self.read("out.c"))

        self.pip("uninstall", "--yes", "loopgp")
        self.assertEqual(list(self.folder.glob("environment/lib/*/site-packages/loopgp*")), [])
        self.pip("wheel", "--no-index", ROOT / "python", env=BUILDING)
        wheel, = self.folder.glob("loopgp-*-py3-none-linux_*.whl")
        self.pip("install", "--no-index", wheel)
        version = self.python("-c", "import loopgp; print('loopgp', loopgp.__version__)").stdout
        self.assertEqual(version, self.loopgp("--version").stdout)
        self.assertIn(version.split()[1], wheel.name)
        self.assertTrue(list(self.folder.glob("environment/lib/*/site-packages/loopgp/py.typed")))
