"""--tune and --model time follow the clock. A runner stands in for it, so nothing here depends on speed."""
import sys

from tests.support.endtoend import EndToEndTest

SOURCE = """
void transpose(int n, double *restrict out, const double *restrict in) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) out[j * n + i] += in[i * n + j];
}
"""

# Logs each run, and answers with the next of the given times; the last of them repeats.
CLOCK = """
import sys
log, times = sys.argv[1], sys.argv[2].split(",")
with open(log, "a") as file:
    seconds = times[min(file.tell(), len(times) - 1)]
    file.write(".")
print(f"0 0 done 1 {seconds} -")
"""
SMALL = ("--param", "n=600", "--jobs", "1", "--evaluations", "4")
QUICK = ("--", "-O0")


class Tuning(EndToEndTest):
    def clocked(self, times, *options):
        runner = f"{sys.executable} -S {self.write('clock.py', CLOCK)} {self.folder / 'runs'} {times}"
        run = self.optimize(SOURCE, *options, "--runner", runner, *SMALL, *QUICK)
        return run, run.function("transpose")["regions"][0]

    def test_the_fastest_candidate_wins(self):
        run, region = self.clocked("1,0.5,0.25,0.75", "--tune")
        tuning = region["tuning"]
        self.assertEqual((tuning["seconds_original"], tuning["seconds_after"]), (1, 0.25))
        self.assertEqual([one["seconds"] for one in tuning["candidates"]][:2], [0.5, 0.25])
        self.assertEqual(tuning["candidates"][1]["program"], region["program"])
        self.assertIn("measured 4.0 times as fast", run.messages)
        self.assertNotEqual(region["program"], self.optimize(SOURCE, *SMALL).program("transpose"))

    def test_only_the_best_few_predictions_are_timed(self):
        _, region = self.clocked("1,0.5,0.25", "--tune", "--candidates", "1", "--model", "learned")
        self.assertEqual((region["tuning"]["seconds_after"], self.read("runs")), (0.5, ".."))

    def test_the_original_stays_if_nothing_beats_it(self):
        run, _ = self.clocked("1", "--tune")
        self.assertEqual(run.text, SOURCE)
        self.assertIn("no rewrite of the nest is measured to be faster", run.messages)

    def test_the_time_model_times_each_text_once(self):
        # The empty program is scored first and last; timed again, it would take 0.75.
        _, region = self.clocked("1,0.5,0.75", "--model", "time")
        self.assertEqual((region["unit"], region["cost_serial"], region["cost_after"]), ("seconds", 1, 0.5))
        self.assertGreater(len(self.read("runs")), 2)

    def test_the_real_clock_gives_times(self):
        run = self.optimize(SOURCE, "--tune", "--model", "steps", *SMALL, *QUICK)
        tuning = run.function("transpose")["regions"][0]["tuning"]
        self.assertGreater(min(tuning["seconds_original"], tuning["seconds_after"]), 0)

    def test_a_missing_compiler_is_an_error(self):
        self.write("in.c", SOURCE)
        for options in (("--tune",), ("--model", "time")):
            done = self.loopgp("in.c", *options, "--cc", "no-such-cc", "--threads", "4", *SMALL, status=1)
            self.assertEqual(done.stderr.count("cannot run 'no-such-cc'"), 1)
            self.assertEqual(done.stdout, "")
