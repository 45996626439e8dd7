/* `loopgp train`: times programs on nests, and fits the learned models to them. */
#include "research/learn/train.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "research/learn/invent.h"
#include "research/learn/judge.h"
#include "research/sheet.h"

#include <stdio.h>
#include <string.h>

enum { DEFAULT_GENERATED = 80 };
static const double RANDOM_SHARE = 1.0 / 3;

static void print_news(const char *news) { fprintf(stderr, "%s\n", news); }

static int check_usage(const Invocation *invocation) {
  const Options *options = invocation->options;
  if (!options->output && !options->cross_validate)
    return usage_error("name the model to write with -o FILE, or ask for --cross-validate");
  if (options->in_place || options->diff || options->restore || options->apply || options->verify ||
      options->tune || options->reports.count || options->build_directory || options->grammar ||
      options->checkpoints)
    return usage_error("`loopgp train` takes none of -i, -p, --diff, --restore, --apply, --verify, --tune, "
                       "--report, --grammar and --checkpoint");
  if (options->weights || options->profiles.count || options->reassociate || options->no_privatize ||
      options->alias || options->operators != bits_below(operator_count()))
    return usage_error(
        "samples do not record --weights, --profile, --reassociate, --no-privatize, --alias or --ops, "
        "so `loopgp train` takes none of them");
  if (options->output && options->samples && file_is_same(options->output, options->samples))
    return usage_error("the model would replace the samples in '%s'; name another file", options->samples);
  for (int k = 0; k < invocation->arguments.count && options->output; k++)
    if (file_is_same(options->output, invocation->arguments.items[k]))
      return usage_error("the model would replace '%s'; name another file", options->output);
  return LOOPGP_OK;
}

static bool gather_samples(const Invocation *invocation, Training *training) {
  const Options *options = invocation->options;
  if (!training_start(training)) return false;
  Samples wanted = {options->arena, training->samples.machine};
  for (int k = 0; k < invocation->arguments.count; k++)
    if (!subjects_of_file(options, invocation->arguments.items[k], &wanted, training->diagnostics))
      return false;
  for (int k = 1; k <= (options->generated ? options->generated : DEFAULT_GENERATED); k++) {
    Subject subject = invent_subject(options->arena, (uint64_t)options->seed, k);
    subject.flags = options->flags;
    PUSH(options->arena, wanted.subjects, subject);
  }
  return training_measure(training, &wanted, RANDOM_SHARE);
}

static bool train(const Invocation *invocation, Diagnostics *diagnostics) {
  const Options *options = invocation->options;
  Training training = {options, diagnostics, options->quiet ? NULL : print_news};
  if ((options->output && !file_check_writable(options->output, diagnostics)) ||
      !gather_samples(invocation, &training))
    return false;
  json_t *verdicts = options->cross_validate ? sheet_keep(options->arena, json_array()) : NULL;
  const Weights *weights = training_fit(&training, verdicts);
  if (!weights) return false;
  const char *json = weights_print(options->arena, weights);
  if (options->output && !file_write(options->output, json, strlen(json), diagnostics)) return false;
  Text table = text_new(options->arena);
  if (verdicts) judge_write(&table, verdicts);
  return print_output(&table) == LOOPGP_OK;
}

int run_train(const Invocation *invocation) {
  if (check_usage(invocation)) return LOOPGP_BAD_USAGE;
  Diagnostics diagnostics = {invocation->options->arena};
  bool is_done = train(invocation, &diagnostics);
  print_diagnostics(&diagnostics, invocation->options->quiet);
  return is_done ? LOOPGP_OK : LOOPGP_BAD_INPUT;
}
