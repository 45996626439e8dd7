/* Times programs on nests under gcc and clang, and fits the weights of costmodel/tuning.def to them. */
#include "apps/library/option_table.h"
#include "apps/research/learn/invent.h"
#include "base/file.h"
#include "base/limits.h"
#include "bench/fit/measure.h"
#include "bench/fit/solve.h"
#include "driver/settings.h"
#include "report/report.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "usage: fit-model --samples=FILE [--OPTION[=VALUE]]... [NEST.c]... [OTHER.json]...\n"
    "It times the given nests and --generated=N more, adds them to the samples, and judges the weights.\n"
    "Samples from other machines count too, and stay as they are.\n"
    "  --output=costmodel/tuning.def  fits the weights, and rewrites that table\n"
    "  --cross-validate               fits to every other nest, and judges by the rest\n"
    "  --retry                        times more --versions of nests that the samples have; give a new "
    "--seed\n"
    "  --cc=gcc, --cc=clang           times only under that compiler, with -O3 -march=native\n"
    "  --explain                      lists each prediction\n";

typedef struct {
  const char *cc, *level, *processor;
} Build;

/* Each nest is timed under both compilers, with one of these sets of flags for each. */
static const Build BUILDS[COMPILER_FAMILY_COUNT][4] = {{{"gcc", "-O3", "-march=native"},
                                                        {"gcc", "-O3", "-march=native"},
                                                        {"gcc", "-O3", "-march=x86-64-v3"},
                                                        {"gcc", "-O2"}},
                                                       {{"clang-19", "-O3", "-march=native"},
                                                        {"clang-19", "-O2"},
                                                        {"clang-19", "-O3", "-march=native"},
                                                        {"clang-19", "-O3", "-march=native"}}};

/* Returns NULL, or what is wrong. */
static const char *read_words(char **words, Options *options, Strings *files, Strings *others) {
  for (; *words; words++) {
    if (!starts_with(*words, "--")) {
      const char *extension = strrchr(*words, '.');
      Strings *list = extension && !strcmp(extension, ".json") ? others : files;
      PUSH(options->arena, *list, *words);
      continue;
    }
    const char *equals = strchr(*words, '=');
    const char *name = arena_substring(options->arena, *words + 2, strcspn(*words + 2, "="));
    if (!option_find(name)) return option_unknown_message(options->arena, name);
    const char *problem = option_set(options, option_find(name), equals ? equals + 1 : NULL);
    if (problem) return problem;
  }
  return options->training.samples ? NULL : "it takes --samples";
}

static bool is_from_here(const Options *options, const Samples *samples, Diagnostics *diagnostics) {
  Machine here;
  if (!driver_machine(options->arena, options, &here, diagnostics)) return false;
  if (!strcmp(machine_print(options->arena, &here), machine_print(options->arena, &samples->machine)))
    return true;
  diagnose(diagnostics, SEVERITY_ERROR, options->training.samples, (Position){0}, "other-machine",
           "these samples come from another machine, so none can be added; name a new file");
  return false;
}

static bool add_subject(const Options *options, Samples *samples, Subject subject, Build build,
                        Diagnostics *diagnostics) {
  subject.cc = build.cc;
  PUSH(samples->arena, subject.flags, build.level);
  if (build.processor) PUSH(samples->arena, subject.flags, build.processor);
  const Subject *known = samples_find(samples, &subject);
  if (known && !options->research.retry) return true;
  if (!is_from_here(options, samples, diagnostics)) return false;
  (void)fprintf(stderr, "timing %s under %s %s\n", subject.path, build.cc, build.level);
  Subject *place = known ? &samples->subjects.items[known - samples->subjects.items] : &subject;
  if (!measure_subject(samples->arena, options, &samples->machine, place, diagnostics)) return true;
  if (!known) PUSH(samples->arena, samples->subjects, subject);
  return samples_save(samples, options->training.samples, diagnostics);
}

static bool gather(const Options *options, Strings files, Samples *samples, Diagnostics *diagnostics) {
  Samples wanted = {options->arena, samples->machine};
  for (int f = 0; f < files.count; f++)
    if (!subjects_of_file(options, files.items[f], &wanted, diagnostics)) return false;
  for (int k = 1; k <= options->training.generated; k++)
    PUSH(options->arena, wanted.subjects, invent_subject(options->arena, 1, k));
  const char *cc = options->evidence.cc;
  for (int k = 0; k < wanted.subjects.count; k++) {
    Subject subject = wanted.subjects.items[k];
    size_t choice = hash_string(subject.text) % COUNT_OF(BUILDS[0]);
    for (int family = 0; family < COMPILER_FAMILY_COUNT; family++) {
      Build build = BUILDS[family][cc ? 0 : choice];
      if ((!cc || (int)compiler_family_of(cc) == family) &&
          !add_subject(options, samples, subject, build, diagnostics))
        return false;
    }
  }
  return true;
}

static void list_series(Text *out, const Series *series, const double *predicted) {
  const Subject *subject = series->subject;
  text_format(out, "%s, %s %s; millions of cycles:\n predicted  measured\n", subject->path, subject->cc,
              words_quote(out->arena, (Words){subject->flags.items, subject->flags.count}));
  for (int k = 0; k < series->observations.count; k++) {
    const Version *version = series->observations.items[k].version;
    text_format(out, "%10.3f %9.3f  %s  %s\n", exp(predicted[k]) / 1e6,
                exp(series->observations.items[k].measured) / 1e6, version ? version->plan : "as written",
                version ? version->program : "");
  }
}

/* How near the predicted gains are, how much slower than its nest's best the favourite runs, and by what
 * share the logarithm of its gain falls short, in the least squares. */
static void judge(Text *out, const char *title, AllSeries all, const AllWeights *weights, bool lists) {
  LIST(double) errors = {0};
  double regret = 0, claimed = 0, found = 0;
  int within = 0;
  for (const Series *series = all.items; series && series < all.items + all.count; series++) {
    const Observation *observations = series->observations.items;
    double *predicted = NEW_ARRAY(out->arena, double, series->observations.count),
           fastest = observations[0].measured;
    int favourite = 0;
    series_predict(series, weights, predicted);
    if (lists) list_series(out, series, predicted);
    for (int k = 1; k < series->observations.count; k++) {
      double error =
          fabs((predicted[k] - predicted[0]) - (observations[k].measured - observations[0].measured));
      PUSH(out->arena, errors, error);
      within += error <= M_LN2;
      fastest = fmin(fastest, observations[k].measured);
      if (predicted[k] < predicted[favourite]) favourite = k;
    }
    double gain = predicted[0] - predicted[favourite];
    claimed += gain * gain;
    found += gain * (observations[0].measured - observations[favourite].measured);
    regret += (observations[favourite].measured - fastest) / all.count;
  }
  if (errors.count)
    text_format(
        out,
        "%-22s %4d versions: %.0f%% of gains within 2x, median error %.2fx, favourites %.3fx the best time, "
        "their optimism %.2f\n",
        title, errors.count, 100.0 * within / errors.count,
        exp(gsl_stats_median(errors.items, 1, (size_t)errors.count)), exp(regret),
        claimed > 0 ? 1 - found / claimed : 0);
}

/* All builds of a nest fall into the same half. */
static void cross_validate(Text *out, AllSeries all) {
  AllSeries halves[2] = {0};
  for (int k = 0; k < all.count; k++)
    PUSH(out->arena, halves[hash_string(all.items[k].subject->path) % 2], all.items[k]);
  AllWeights priors = prior_weights();
  for (int half = 0; half < 2; half++) {
    AllWeights weights = fit_weights(halves[!half]);
    judge(out, "unseen half, priors", halves[half], &priors, false);
    judge(out, "unseen half, fitted", halves[half], &weights, false);
  }
}

static void fit(Text *out, const Options *options, const Samples *samples, Strings others,
                Diagnostics *diagnostics) {
  AllSeries all = {0};
  series_add(&all, options, samples, diagnostics);
  for (int k = 0; k < others.count; k++) {
    Samples *other = COPY(out->arena, Samples, &(Samples){out->arena});
    if (!samples_load(other, others.items[k], diagnostics)) return;
    series_add(&all, options, other, diagnostics);
  }
  const char *path = options->command.output;
  Text table = text_new(out->arena);
  if (!all.count)
    diagnose(diagnostics, SEVERITY_ERROR, options->training.samples, (Position){0}, "bad-samples",
             "no nest has been timed; name some, or give --generated");
  if (!all.count || (path && !file_read(path, LIMIT_SOURCE_BYTES, &table, diagnostics))) return;
  AllWeights priors = prior_weights(), weights = path ? fit_weights(all) : weights_built_in();
  judge(out, path ? "fitted" : "built in", all, &weights, options->output.explain);
  judge(out, "priors", all, &priors, false);
  if (options->training.cross_validate) cross_validate(out, all);
  if (!path) return;
  table = table_rewritten(out->arena, table.bytes, &weights);
  file_write(path, table.bytes, table.length, diagnostics);
}

int main(int argc, char **argv) {
  Options *options = loopgp_options_new();
  Strings files = {0}, others = {0};
  Diagnostics diagnostics = {options->arena};
  Samples samples = {options->arena};
  Text out = text_new(options->arena), messages = text_new(options->arena);
  const char *problem = read_words(argv + (argc > 0), options, &files, &others);
  if (problem)
    text_format(&messages, "fit-model: %s\n%s", problem, usage);
  else if (driver_machine(options->arena, options, &samples.machine, &diagnostics) &&
           samples_load(&samples, options->training.samples, &diagnostics) &&
           gather(options, files, &samples, &diagnostics))
    fit(&out, options, &samples, others, &diagnostics);
  for (int d = 0; d < diagnostics.list.count; d++) report_diagnostic(&messages, &diagnostics.list.items[d]);
  (void)fputs(messages.bytes, stderr);
  (void)fputs(out.bytes, stdout);
  int status = diagnostics.error_count ? LOOPGP_BAD_INPUT : LOOPGP_OK;
  loopgp_options_free(options);
  return problem ? LOOPGP_BAD_USAGE : status;
}
