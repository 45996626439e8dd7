/* `loopgp train`: times programs on nests, and fits the learned models to them. */
#include "apps/research/learn/train.h"
#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "apps/research/learn/invent.h"
#include "apps/research/learn/judge.h"
#include "base/file.h"
#include "report/sheet.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_GENERATED = 80 };
static const double RANDOM_SHARE = 1.0 / 3;

static void print_news(const char *news) { fprintf(stderr, "%s\n", news); }

static int check_usage(const Invocation *invocation) {
  const Options *options = invocation->options;
  if (!options->command.output && !options->training.cross_validate)
    return usage_error("name the model to write with -o FILE, or ask for --cross-validate");
  if (options->command.in_place || options->command.diff || options->output.restore ||
      options->search.apply || options->evidence.verify || options->evidence.tune ||
      options->command.reports.count || options->command.export || options->input.build_directory ||
      options->search.grammar || options->search.checkpoints)
    return usage_error("`loopgp train` takes none of -i, -p, --diff, --restore, --apply, --verify, --tune, "
                       "--report, --export, --grammar and --checkpoint");
  if (options->fitness.weights || options->fitness.profiles.count || options->fitness.recorded ||
      options->output.records_profile || options->freedom.reassociate || options->freedom.no_privatize ||
      options->freedom.alias || options->search.operators != bits_below(operator_count()))
    return usage_error(
        "samples do not record --weights, --profile, --reassociate, --no-privatize, --alias or --ops, "
        "so `loopgp train` takes none of them");
  if (options->command.output && options->training.samples &&
      file_is_same(options->command.output, options->training.samples))
    return usage_error("the model would replace the samples in '%s'; name another file",
                       options->training.samples);
  for (int k = 0; k < invocation->arguments.count && options->command.output; k++)
    if (file_is_same(options->command.output, invocation->arguments.items[k]))
      return usage_error("the model would replace '%s'; name another file", options->command.output);
  return LOOPGP_OK;
}

static bool gather_samples(const Invocation *invocation, Training *training) {
  const Options *options = invocation->options;
  if (!training_start(training)) return false;
  Samples wanted = {options->arena, training->samples.machine};
  for (int k = 0; k < invocation->arguments.count; k++)
    if (!subjects_of_file(options, invocation->arguments.items[k], &wanted, training->diagnostics))
      return false;
  for (int k = 1; k <= (options->training.generated ? options->training.generated : DEFAULT_GENERATED); k++) {
    Subject subject = invent_subject(options->arena, (uint64_t)options->search.seed, k);
    subject.flags = options->input.flags;
    PUSH(options->arena, wanted.subjects, subject);
  }
  return training_measure(training, &wanted, RANDOM_SHARE);
}

static bool train(const Invocation *invocation, Diagnostics *diagnostics) {
  const Options *options = invocation->options;
  Training training = {options, diagnostics, options->command.quiet ? NULL : print_news};
  if ((options->command.output && !file_check_writable(options->command.output, diagnostics)) ||
      !gather_samples(invocation, &training))
    return false;
  json_t *verdicts = options->training.cross_validate ? sheet_keep(options->arena, json_array()) : NULL;
  const Weights *weights = training_fit(&training, verdicts);
  if (!weights) return false;
  const char *json = weights_print(options->arena, weights);
  if (options->command.output && !file_write(options->command.output, json, strlen(json), diagnostics))
    return false;
  Text table = text_new(options->arena);
  if (verdicts) judge_write(&table, verdicts);
  return print_output(&table) == LOOPGP_OK;
}

int run_train(const Invocation *invocation) {
  if (check_usage(invocation)) return LOOPGP_BAD_USAGE;
  Diagnostics diagnostics = {invocation->options->arena};
  bool is_done = train(invocation, &diagnostics);
  print_diagnostics(&diagnostics, invocation->options->command.quiet);
  return is_done ? LOOPGP_OK : LOOPGP_BAD_INPUT;
}
