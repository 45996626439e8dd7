/* `loopgp headroom`: evolution, random search and the optimum, side by side for each region. */
#include "apps/research/headroom.h"
#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "base/file.h"
#include "report/report.h"
#include "report/sheet.h"

#include <string.h>

static int check_usage(const Invocation *invocation) {
  const Options *options = invocation->options;
  if (invocation->arguments.count != 1) return usage_error("`loopgp headroom` takes one C file");
  if (options->command.output || options->command.in_place || options->command.diff ||
      options->output.restore || options->search.apply || options->evidence.verify || options->evidence.tune)
    return usage_error("`loopgp headroom` only searches, so it takes none of -o, -i, --diff, --restore, "
                       "--apply, --verify and --tune");
  if (options->search.kind == SEARCH_RANDOM || options->search.kind == SEARCH_EXHAUSTIVE)
    return usage_error("--search must name an evolving engine; random search always runs, and --max-length "
                       "adds the exhaustive one");
  if (options->search.kind == SEARCH_NSGA || options->search.objectives || options->search.keeps_scored)
    return usage_error(
        "`loopgp headroom` compares best costs, so it takes none of --search nsga2, --objectives, "
        "--export and --keep-scored");
  for (int k = 0; k < options->command.reports.count; k++) {
    const char *path = options->command.reports.items[k];
    if (strcmp(report_format_of_file(path)->name, "json") != 0 ||
        file_is_same(path, invocation->arguments.items[0]))
      return usage_error("`loopgp headroom` cannot write '%s'; name a new .json file", path);
  }
  return LOOPGP_OK;
}

static int write_results(Outcome *outcome, json_t *document) {
  Text text = text_new(outcome->arena), json = text_new(outcome->arena);
  headroom_write_text(&text, document);
  sheet_write_json(&json, document);
  Strings reports = outcome->options->command.reports;
  for (int k = 0; k < reports.count; k++)
    if (!file_write(reports.items[k], json.bytes, json.length, &outcome->diagnostics))
      return LOOPGP_BAD_INPUT;
  return print_output(&text);
}

int run_headroom(const Invocation *invocation) {
  Options *options = invocation->options;
  if (check_usage(invocation)) return LOOPGP_BAD_USAGE;
  Diagnostics early = {options->arena};
  for (int k = 0; k < options->command.reports.count; k++)
    file_check_writable(options->command.reports.items[k], &early);
  print_diagnostics(&early, false);
  if (early.error_count) return LOOPGP_BAD_INPUT;
  ProgressLine progress;
  progress_attach(&progress, options);
  json_t *document = NULL;
  Outcome *outcome = headroom_measure(options, invocation->arguments.items[0], &document);
  progress_clear(&progress);
  int status = outcome->status == LOOPGP_OK ? write_results(outcome, document) : (int)outcome->status;
  print_diagnostics(&outcome->diagnostics, options->command.quiet);
  loopgp_result_free(outcome);
  return status;
}
