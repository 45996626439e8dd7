#include "apps/research/learn/fit.h"

#include "apps/research/learn/descent.h"
#include "gp/random.h"

#include <math.h>

#define TRAIT_UNITS 20
#define TIME_UNITS 10
#define TRAIT_BATCH 16
#define COMMON_TRAIT_EPOCHS 6
#define OWN_TRAIT_EPOCHS 12
#define COMMON_TIME_EPOCHS 60
#define OWN_TIME_EPOCHS 6
#define TRAIT_RATE 0.004
#define TIME_RATE 0.01
#define OWN_TIME_RATE 0.001
#define TRAIT_PULL 1e-4
#define TIME_PULL 1e-3
#define CORRECTION_PULL 2e-3
#define OWN_TIME_PULL 0.3
/* An error that all versions of a subject share spoils no ranking, so it counts for less. */
#define FORGIVEN_SHARE 0.7
/* Beyond this, an error is more likely noise or a compiler's whim than something to learn. */
#define OUTLYING_ERROR 0.3

Weights *weights_untrained(Arena *arena) {
  Weights *weights = NEW(arena, Weights);
  for (int op = 0; op < operator_count(); op++)
    if (!operator_at(op)->is_move) weights->operators[weights->operator_count++] = op;
  return weights;
}

static double clipped(double error) { return fmax(-OUTLYING_ERROR, fmin(OUTLYING_ERROR, error)); }

static gsl_rng *random_new(uint64_t seed) {
  gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
  random_seed(random, hash_mix(0, seed));
  return random;
}

/* Each step starts from the traits predicted before it, as it will in use, and so learns to undo their drift.
 */
static void learn_traits(const Weights *weights, Descent *const *descents, const Lesson *lesson,
                         const Example *example, double rate) {
  Traits traits = lesson->placed;
  for (int k = 0; k < example->count; k++) {
    const Stride *stride = &example->strides[k];
    Descent *descent = descents[weights_find(weights, stride->op)];
    double input[MAX_NETWORK_WIDTH], slopes[MAX_TRAITS];
    stride_input(weights, &traits, stride, input);
    traits = predict_traits(weights, &traits, stride);
    for (int t = FIRST_LOAD; t < weights_trait_count(weights); t++)
      slopes[t - FIRST_LOAD] = clipped(traits.of[t] - example->counted[k].of[t]);
    descent_add(descent, input, slopes);
    if (descent->pending == TRAIT_BATCH) descent_step(descent, rate);
  }
}

static void descend_on_traits(const Weights *weights, Descent *const *descents, Lessons lessons,
                              double epochs, gsl_rng *random) {
  double draws = 0;
  for (int l = 0; l < lessons.count; l++) draws += epochs * lessons.items[l].examples.count;
  for (int draw = 0; draw < draws; draw++) {
    const Lesson *lesson = &lessons.items[random_below(random, lessons.count)];
    if (lesson->examples.count)
      learn_traits(weights, descents, lesson,
                   &lesson->examples.items[random_below(random, lesson->examples.count)],
                   TRAIT_RATE * (1 - draw / draws));
  }
}

void fit_traits(Arena *arena, Weights *weights, Lessons lessons, uint64_t seed) {
  Arena *scratch = arena_new();
  gsl_rng *random = random_new(seed);
  Network *common = &weights->common.traits;
  *common = network_random(arena, random, weights_step_input_count(weights), TRAIT_UNITS,
                           weights_trait_count(weights) - OUTLINE_COUNT);
  Descent shared = descent_new(scratch, common, NULL, TRAIT_PULL), *descents[MAX_ROOMS] = {0};
  for (int k = 0; k < weights->operator_count; k++) {
    weights->own[k].traits = *common;
    descents[k] = &shared;
  }
  descend_on_traits(weights, descents, lessons, COMMON_TRAIT_EPOCHS, random);
  for (int k = 0; k < weights->operator_count; k++) {
    weights->own[k].traits = network_copy(arena, common);
    descents[k] = NEW(scratch, Descent);
    *descents[k] = descent_new(scratch, &weights->own[k].traits, common->weights, TRAIT_PULL);
  }
  descend_on_traits(weights, descents, lessons, OWN_TRAIT_EPOCHS, random);
  gsl_rng_free(random);
  arena_free(scratch);
}

/* The change in one network's output between two inputs. */
typedef struct {
  Descent *descent;
  const double *before, *after;
} Term;

/* Its terms should add up to `target`. */
typedef struct {
  LIST(Term) terms;
  double target, error;
} Sum;

typedef LIST(Sum) Batch; /* of one subject */

static void learn_batch(Batch batch, double rate) {
  double mean = 0;
  for (int s = 0; s < batch.count; s++) {
    Sum *sum = &batch.items[s];
    sum->error = -sum->target;
    for (int t = 0; t < sum->terms.count; t++) {
      Term term = sum->terms.items[t];
      sum->error += predict_change(term.descent->network, term.before, term.after);
    }
    mean += sum->error / batch.count;
  }
  for (int s = 0; s < batch.count; s++) {
    const Sum *sum = &batch.items[s];
    double slope = clipped(sum->error - mean) + (1 - FORGIVEN_SHARE) * clipped(mean);
    for (int t = 0; t < sum->terms.count; t++) {
      Term term = sum->terms.items[t];
      descent_add(term.descent, term.after, &slope);
      descent_add(term.descent, term.before, &(double){-slope});
    }
  }
  for (int s = 0; s < batch.count; s++)
    for (int t = 0; t < batch.items[s].terms.count; t++)
      descent_step(batch.items[s].terms.items[t].descent, rate);
}

static void descend_on_sums(const Batch *batches, int count, double epochs, double rate, gsl_rng *random) {
  double draws = epochs * count;
  for (int draw = 0; draw < draws; draw++)
    learn_batch(batches[random_below(random, count)], rate * (1 - draw / draws));
}

typedef struct {
  Batch *whole, *stepwise, *corrected; /* one of each for each lesson */
  Descent common, correction, own[MAX_ROOMS];
} Syllabus;

static void push_sum(Arena *arena, Batch *batch, Term term, double target) {
  PUSH(arena, *batch, (Sum){{COPY(arena, Term, &term), 1, 1}, target});
}

/* Under the common network, the changes of a program's steps add up to the change from first to last. */
static void add_example(Arena *arena, const Weights *weights, Syllabus *syllabus, int l, const Lesson *lesson,
                        const Example *example) {
  const Traits *traits = &lesson->placed;
  Sum steps = {.target = example->measured_time};
  for (int k = 0; k < example->count; k++) {
    Traits *after = NEW(arena, Traits);
    *after = predict_traits(weights, traits, &example->strides[k]);
    PUSH(arena, steps.terms,
         (Term){&syllabus->own[weights_find(weights, example->strides[k].op)], traits->of, after->of});
    traits = after;
  }
  PUSH(arena, syllabus->stepwise[l], steps);
  push_sum(arena, &syllabus->whole[l], (Term){&syllabus->common, lesson->as_written.of, traits->of},
           example->measured_time);
  push_sum(arena, &syllabus->corrected[l],
           (Term){&syllabus->correction, lesson->correction_input, example->correction_input},
           example->measured_time - example->machine_time);
}

void fit_times(Arena *arena, Weights *weights, Lessons lessons, uint64_t seed) {
  Arena *scratch = arena_new();
  gsl_rng *random = random_new(seed);
  Network *common = &weights->common.time;
  *common = network_random(arena, random, weights_trait_count(weights), TIME_UNITS, 1);
  weights->correction = network_random(arena, random, CORRECTION_INPUTS, TIME_UNITS, 1);
  Syllabus syllabus = {NEW_ARRAY(scratch, Batch, lessons.count), NEW_ARRAY(scratch, Batch, lessons.count),
                       NEW_ARRAY(scratch, Batch, lessons.count),
                       descent_new(scratch, common, NULL, TIME_PULL),
                       descent_new(scratch, &weights->correction, NULL, CORRECTION_PULL)};
  for (int l = 0; l < lessons.count; l++)
    for (int e = 0; e < lessons.items[l].examples.count; e++)
      add_example(scratch, weights, &syllabus, l, &lessons.items[l], &lessons.items[l].examples.items[e]);
  descend_on_sums(syllabus.corrected, lessons.count, COMMON_TIME_EPOCHS, TIME_RATE, random);
  descend_on_sums(syllabus.whole, lessons.count, COMMON_TIME_EPOCHS, TIME_RATE, random);
  for (int k = 0; k < weights->operator_count; k++) {
    weights->own[k].time = network_copy(arena, common);
    syllabus.own[k] = descent_new(scratch, &weights->own[k].time, common->weights, OWN_TIME_PULL);
  }
  for (int l = 0; l < lessons.count; l++) {
    double placing = predict_change(common, lessons.items[l].as_written.of, lessons.items[l].placed.of);
    for (int s = 0; s < syllabus.stepwise[l].count; s++) syllabus.stepwise[l].items[s].target -= placing;
  }
  descend_on_sums(syllabus.stepwise, lessons.count, OWN_TIME_EPOCHS, OWN_TIME_RATE, random);
  gsl_rng_free(random);
  arena_free(scratch);
}
