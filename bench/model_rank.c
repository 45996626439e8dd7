/* How well do the models rank what the search shows them? For the dearest region of each function, this times
   nests from the search's own generations, and prints Spearman's correlation of predicted cost and seconds.
 */
#include "apps/library/option_table.h"
#include "apps/research/learn/judge.h"
#include "apps/research/learn/train.h"
#include "report/report.h"
#include "report/sheet.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "usage: model-rank [--OPTION[=VALUE]]... FILE[:FUNCTION]... [-- compiler flags]\n"
    "The options are those of `loopgp train`, such as --versions=30 and --param=n=500. --samples=FILE keeps "
    "the\n"
    "times, so that a changed model is judged without measuring again; --explain lists them.\n";

static void print_news(const char *news) { (void)fprintf(stderr, "%s\n", news); }

/* Returns NULL, or what is wrong. */
static const char *read_words(char **words, Options *options, Strings *files) {
  for (; *words && strcmp(*words, "--") != 0; words++) {
    if (strncmp(*words, "--", 2) != 0) {
      PUSH(options->arena, *files, *words);
      continue;
    }
    const char *equals = strchr(*words, '=');
    const char *name = arena_substring(options->arena, *words + 2, strcspn(*words + 2, "="));
    const char *problem = option_find(name)
                              ? option_set(options, option_find(name), equals ? equals + 1 : NULL)
                              : option_unknown_message(options->arena, name);
    if (problem) return problem;
  }
  while (*words && words[1]) loopgp_options_add_flag(options, *++words);
  return files->count || options->training.samples ? NULL : "it takes a file";
}

static bool measure_files(Training *training, Strings files) {
  Arena *arena = training->options->arena;
  Samples wanted = {arena, training->samples.machine};
  for (int f = 0; f < files.count; f++) {
    Options options = *training->options;
    const char *colon = strrchr(files.items[f], ':');
    if (colon)
      options.input.functions = (Strings){COPY(arena, const char *, &(const char *){colon + 1}), 1, 1};
    const char *path =
        colon ? arena_substring(arena, files.items[f], (size_t)(colon - files.items[f])) : files.items[f];
    if (!subjects_of_file(&options, path, &wanted, training->diagnostics)) return false;
  }
  return training_measure(training, &wanted, 0);
}

static void list_versions(Text *out, const Lesson *lesson) {
  text_format(out, "%s, %s: %.6f s as written; multiples of that:\n  machine measured\n",
              lesson->subject->path, lesson->subject->function, lesson->subject->seconds);
  for (const Example *one = lesson->examples.items; one < lesson->examples.items + lesson->examples.count;
       one++)
    text_format(out, "%9.4f %8.4f  %s\n", exp(one->machine_time), exp(one->measured_time), one->program);
}

static void judge_samples(const Training *training, Text *out) {
  const Options *options = training->options;
  const Weights *weights = options->fitness.weights ? options->fitness.weights
                                                    : weights_shipped(options->arena, training->diagnostics);
  if (!weights) return;
  json_t *sheet = sheet_keep(options->arena, json_array());
  Lessons lessons = training_lessons(training, weights);
  for (int l = 0; l < lessons.count; l++) {
    if (options->output.explain) list_versions(out, &lessons.items[l]);
    judge_lesson(weights, &lessons.items[l], sheet);
  }
  judge_write(out, sheet);
}

int main(int argc, char **argv) {
  Options *options = loopgp_options_new();
  Strings files = {0};
  Diagnostics diagnostics = {options->arena};
  Training training = {options, &diagnostics, print_news};
  Text table = text_new(options->arena), messages = text_new(options->arena);
  const char *problem = read_words(argv + (argc > 0), options, &files);
  if (problem)
    text_format(&messages, "model-rank: %s\n%s", problem, usage);
  else if (training_start(&training) && measure_files(&training, files))
    judge_samples(&training, &table);
  for (int d = 0; d < diagnostics.list.count; d++) report_diagnostic(&messages, &diagnostics.list.items[d]);
  (void)fputs(messages.bytes, stderr);
  (void)fputs(table.bytes, stdout);
  int status = problem ? LOOPGP_BAD_USAGE : diagnostics.error_count ? LOOPGP_BAD_INPUT : LOOPGP_OK;
  loopgp_options_free(options);
  return status;
}
