import json

from tests.support.endtoend import ROOT, EndToEndTest


class Calibrate(EndToEndTest):
    def setUp(self):
        super().setUp()
        small = json.loads((ROOT / "costmodel/machines/arm.json").read_text())
        small["cores"], small["l3"]["bytes"] = 1, 1 << 20
        self.write("small.json", json.dumps(small))

    def fake_runner(self, output):
        return self.write("runner.py", f"print({output!r})")

    def test_a_measured_description_serves_as_a_target(self):
        self.loopgp("calibrate", "--target", "small.json", "-o", "m.json")
        machine = json.loads(self.read("m.json"))
        self.assertEqual((machine["format"], machine["cores"], machine["vector_bytes"]), (1, 1, 16))
        self.assertNotEqual(machine["memory"], json.loads(self.read("small.json"))["memory"])
        self.write("in.c", "int x;\n")
        self.assertEqual(self.loopgp("in.c", "--target", "m.json").stdout, "int x;\n")

    def test_figures_come_from_the_runner(self):
        runner = self.fake_runner("l2.latency_cycles 17.5\nmemory.bytes_per_cycle 50\nbarrier_cycles 900")
        machine = json.loads(
            self.loopgp("calibrate", "--target", "arm", "--runner", f"python3 {runner}").stdout
        )
        self.assertEqual(machine["l2"]["latency_cycles"], 17.5)
        self.assertEqual(machine["memory"]["all_cores_bytes_per_cycle"], 50)

    def test_failures_write_nothing(self):
        cut_short = f"python3 {self.fake_runner('gigahertz 3')}"
        for options, status, text in [
            (("--cc", "no-such-compiler"), 1, "--cc"),
            (("--runner", cut_short), 1, "figures"),
            (("--target", "avx3"), 2, "avx2"),
            (("other.json",), 2, "-o other.json"),
        ]:
            self.assertIn(text, self.loopgp("calibrate", "-o", "m.json", *options, status=status).stderr)
            self.assertFalse((self.folder / "m.json").exists())
