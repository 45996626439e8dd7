#include "apps/research/learn/train.h"

#include "apps/research/learn/fit.h"
#include "apps/research/learn/invent.h"
#include "apps/research/learn/judge.h"
#include "driver/driver.h"

#include <math.h>

enum { DEFAULT_VERSIONS = 30, RANDOM_EVALUATIONS = 300, LEAST_SUBJECTS = 2 };
/* The traits after a step can be counted, so their networks learn from further nests that nobody times. */
enum { UNTIMED_PER_SUBJECT = 3, MOST_UNTIMED = 300, UNTIMED_VERSIONS = 24, UNTIMED_EVALUATIONS = 400 };

static void tell(const Training *training, const char *news) {
  if (training->tell) training->tell(news);
}

bool training_start(Training *training) {
  const Options *options = training->options;
  Samples *samples = &training->samples;
  *samples = (Samples){options->arena};
  return driver_machine(options->arena, options, &samples->machine, training->diagnostics) &&
         (!options->training.samples ||
          samples_load(samples, options->training.samples, training->diagnostics));
}

/* Times from two machines would teach nothing about either. */
static bool is_on_same_machine(const Training *training) {
  const Options *options = training->options;
  Machine here;
  if (!driver_machine(options->arena, options, &here, training->diagnostics)) return false;
  const Machine *there = &training->samples.machine;
  bool is_same = here.cores == there->cores && here.vector_bytes == there->vector_bytes;
  for (int level = 0; level < CACHE_LEVELS; level++)
    is_same &= here.caches[level].bytes == there->caches[level].bytes;
  if (is_same) return true;
  diagnose(training->diagnostics, SEVERITY_ERROR, options->training.samples, (Position){0}, "other-machine",
           "these samples come from another machine, so none can be added; name a new file, or give "
           "--generated 0 and no FILE");
  return false;
}

static bool measure_subject(Training *training, Subject subject, double random_share) {
  const Options *options = training->options;
  Samples *samples = &training->samples;
  Arena *scratch = arena_new();
  int errors = training->diagnostics->error_count;
  int wanted = options->training.versions ? (int)options->training.versions : DEFAULT_VERSIONS;
  int at_random = (int)(random_share * wanted);
  const Specimen *specimen =
      specimen_open(scratch, options, &samples->machine, &subject, training->diagnostics);
  if (specimen)
    specimen_draw(specimen, SEARCH_GP, options->search.evaluations, wanted - at_random, samples->arena,
                  &subject);
  if (specimen && at_random)
    specimen_draw(specimen, SEARCH_RANDOM, RANDOM_EVALUATIONS, at_random, samples->arena, &subject);
  if (specimen && specimen_measure(specimen, &subject, training->diagnostics)) {
    PUSH(samples->arena, samples->subjects, subject);
    if (options->training.samples) samples_save(samples, options->training.samples, training->diagnostics);
  }
  arena_free(scratch);
  return training->diagnostics->error_count == errors;
}

bool training_measure(Training *training, const Samples *wanted, double random_share) {
  for (int k = 0; k < wanted->subjects.count; k++) {
    const Subject *subject = &wanted->subjects.items[k];
    if (samples_find(&training->samples, subject)) continue;
    if (!is_on_same_machine(training)) return false;
    tell(training, arena_format(wanted->arena, "[%d/%d] timing '%s' of %s", k + 1, wanted->subjects.count,
                                subject->function, subject->path));
    if (!measure_subject(training, *subject, random_share)) return false;
  }
  return true;
}

Lessons training_lessons(const Training *training, const Weights *weights) {
  const Samples *samples = &training->samples;
  Lessons lessons = {0};
  for (int k = 0; k < samples->subjects.count; k++) {
    Arena *scratch = arena_new();
    const Subject *subject = &samples->subjects.items[k];
    const Specimen *specimen =
        specimen_open(scratch, training->options, &samples->machine, subject, training->diagnostics);
    Lesson lesson = specimen ? lesson_new(samples->arena, weights, specimen, subject) : (Lesson){0};
    if (specimen && lesson.examples.count < subject->versions.count)
      diagnose(training->diagnostics, SEVERITY_WARNING, subject->path, (Position){0}, "stale-samples",
               "%d programs on '%s' no longer apply, and are left out",
               subject->versions.count - lesson.examples.count, subject->function);
    if (lesson.examples.count) PUSH(samples->arena, lessons, lesson);
    arena_free(scratch);
  }
  return lessons;
}

static Lessons untimed_lessons(const Training *training, const Weights *weights, int count) {
  Arena *arena = training->samples.arena;
  Lessons lessons = {0};
  for (int k = 0; k < count; k++) {
    Arena *scratch = arena_new();
    Subject subject = invent_subject(scratch, ~(uint64_t)training->options->search.seed, k + 1);
    const Specimen *specimen = specimen_open(scratch, training->options, &training->samples.machine, &subject,
                                             &(Diagnostics){scratch});
    if (specimen) {
      specimen_draw(specimen, SEARCH_GP, UNTIMED_EVALUATIONS, UNTIMED_VERSIONS, scratch, &subject);
      specimen_draw(specimen, SEARCH_RANDOM, UNTIMED_VERSIONS, UNTIMED_VERSIONS / 2, scratch, &subject);
      PUSH(arena, lessons, lesson_new(arena, weights, specimen, &subject));
      lessons.items[lessons.count - 1].subject = NULL;
    }
    arena_free(scratch);
  }
  return lessons;
}

const Weights *training_fit(const Training *training, json_t *verdicts) {
  const Options *options = training->options;
  const Machine *machine = &training->samples.machine;
  Weights *weights = weights_untrained(options->arena);
  Lessons lessons = training_lessons(training, weights);
  if (lessons.count < LEAST_SUBJECTS) {
    diagnose(training->diagnostics, SEVERITY_ERROR, NULL, (Position){0}, "too-few-subjects",
             "training takes at least %d timed nests, and has %d; give more files, or raise --generated",
             LEAST_SUBJECTS, lessons.count);
    return NULL;
  }
  weights->origin = arena_format(
      options->arena, "loopgp %s, seed %lld, %d nests, %d cores, vectors of %d bytes", loopgp_version(),
      (long long)options->search.seed, lessons.count, machine->cores, machine->vector_bytes);
  tell(training, "fitting the networks of the traits");
  int untimed = (int)fmin(MOST_UNTIMED, UNTIMED_PER_SUBJECT * lessons.count);
  fit_traits(options->arena, weights, untimed_lessons(training, weights, untimed),
             (uint64_t)options->search.seed);
  tell(training, "fitting the networks of the times");
  fit_times(options->arena, weights, lessons, (uint64_t)options->search.seed);
  if (!verdicts) return weights;
  tell(training, "leaving out each nest in turn");
  judge_leaving_one_out(weights, lessons, (uint64_t)options->search.seed, driver_jobs(options), verdicts);
  return weights;
}
