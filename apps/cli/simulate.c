#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "base/file.h"
#include "driver/driver.h"
#include "report/simulation.h"

#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_SWEEP = 64 };

static int check_usage(const Options *options, Strings files) {
  struct stat status;
  if (files.count != 1) return usage_error("`loopgp simulate` takes one input file");
  if (options->command.in_place || options->command.diff || options->output.restore ||
      options->command.reports.count || options->command.export)
    return usage_error(
        "`loopgp simulate` takes none of -i, --diff, --restore, --report and --export; see --json");
  if (options->simulation.data_directory &&
      (stat(options->simulation.data_directory, &status) != 0 || !S_ISDIR(status.st_mode)))
    return usage_error("--data: '%s' is not a directory", options->simulation.data_directory);
  if ((options->simulation.plot && file_is_same(options->simulation.plot, files.items[0])) ||
      (options->command.output && file_is_same(options->command.output, files.items[0])))
    return usage_error("the counts would overwrite the input '%s'", files.items[0]);
  return LOOPGP_OK;
}

/* A rewrite is simulated without a work threshold, which would send small sizes to the original. */
static int prepare(Options *options) {
  Diagnostics diagnostics = {options->arena};
  Machine machine;
  bool has_machine = driver_machine(options->arena, options, &machine, &diagnostics);
  if (options->command.output) file_check_writable(options->command.output, &diagnostics);
  if (options->simulation.plot) file_check_writable(options->simulation.plot, &diagnostics);
  print_diagnostics(&diagnostics, false);
  if (diagnostics.error_count) return has_machine ? LOOPGP_BAD_INPUT : LOOPGP_BAD_USAGE;
  if (options->simulation.plot && !options->simulation.sweep) options->simulation.sweep = DEFAULT_SWEEP;
  if (options->freedom.min_work == MIN_WORK_UNSET) options->freedom.min_work = 0;
  options->output.keeps_details = true;
  options->output.omits_openmp = machine_is_straight(&machine);
  if (options->output.omits_openmp && (options->simulation.sweep || options->fitness.threads > 1))
    return usage_error(
        "the target 'straight' has one core, so it takes none of --sweep, --plot and --threads");
  return LOOPGP_OK;
}

static void write_results(Outcome *outcome, const Simulation *simulation) {
  const Options *options = outcome->options;
  Text counts = text_new(outcome->arena), plot = text_new(outcome->arena);
  (options->simulation.json ? report_simulation_json : report_simulation)(&counts, simulation);
  if (options->simulation.plot) report_speedup_svg(&plot, simulation);
  FileContents files[] = {
      {options->command.output ? options->command.output : "-", counts.bytes, counts.length},
      {options->simulation.plot, plot.bytes, plot.length}};
  if (!file_write_all(files, options->simulation.plot ? 2 : 1, &outcome->diagnostics))
    outcome->status = LOOPGP_BAD_INPUT;
}

int run_simulate(const Invocation *invocation) {
  Options options = *invocation->options;
  int status = check_usage(&options, invocation->arguments);
  if (status == LOOPGP_OK) status = prepare(&options);
  if (status != LOOPGP_OK) return status;
  const char *path = invocation->arguments.items[0];
  const char *name = !file_is_standard_stream(path)    ? path
                     : options.command.assume_filename ? options.command.assume_filename
                                                       : "<stdin>";
  ProgressLine progress;
  progress_attach(&progress, &options);
  Outcome *outcome = optimize_named_file(&options, path, name);
  progress_clear(&progress);
  if (outcome->status == LOOPGP_OK) {
    Simulation simulation = simulate_outcome(outcome);
    if (outcome->status != LOOPGP_BAD_INPUT) write_results(outcome, &simulation);
  }
  print_diagnostics(&outcome->diagnostics, options.command.quiet);
  status = (int)outcome->status;
  loopgp_result_free(outcome);
  return status;
}
