#include "costmodel/learned/predict.h"

#include <math.h>
#include <string.h>

/* No counted trait comes near this, so a chain that drifts is held here. */
static const double GREATEST_TRAIT = 8;

static double count_outline_and_load(Arena *scratch, const Scales *scales, const Machine *machine,
                                     const Nest *nest, bool is_as_written, double *traits) {
  Appraisal appraisal = machine_appraise(scratch, machine, nest, is_as_written);
  count_outline(scratch, scales, nest, is_as_written, traits);
  count_load(scales, machine, &appraisal, traits + FIRST_LOAD);
  return appraisal.cycles;
}

Traits count_traits(Arena *scratch, const Weights *weights, const Scales *scales, const Machine *machine,
                    const Nest *nest, bool is_as_written) {
  Traits traits = {0};
  count_outline_and_load(scratch, scales, machine, nest, is_as_written, traits.of);
  for (int k = 0; k < weights->operator_count; k++)
    count_room(scales, nest, weights->operators[k], &traits.of[FIRST_ROOM + ROOM_TRAITS * k]);
  return traits;
}

Stride stride_of(const Scales *scales, const Leg *leg) {
  Stride stride = {leg->step.op};
  count_step(scales, leg, stride.step);
  return stride;
}

static const StepNetworks *networks_for(const Weights *weights, int op) {
  int place = weights_find(weights, op);
  return place < 0 ? &weights->common : &weights->own[place];
}

void stride_input(const Weights *weights, const Traits *before, const Stride *stride, double *input) {
  int count = weights_trait_count(weights);
  memcpy(input, before->of, (size_t)count * sizeof *input);
  memcpy(input + count, stride->step, sizeof stride->step);
  for (int t = 0; t < OUTLINE_COUNT; t++)
    input[count + STEP_TRAIT_COUNT + t] = stride->outline[t] - before->of[t];
}

Traits predict_traits(const Weights *weights, const Traits *before, const Stride *stride) {
  double input[MAX_NETWORK_WIDTH];
  Traits after = {0};
  stride_input(weights, before, stride, input);
  memcpy(after.of, stride->outline, sizeof stride->outline);
  network_run(&networks_for(weights, stride->op)->traits, input, after.of + FIRST_LOAD);
  for (int t = FIRST_LOAD; t < weights_trait_count(weights); t++)
    after.of[t] = fmax(0, fmin(GREATEST_TRAIT, before->of[t] + after.of[t]));
  return after;
}

double predict_change(const Network *time, const double *before, const double *after) {
  double from = 0, to = 0;
  network_run(time, before, &from);
  network_run(time, after, &to);
  return to - from;
}

double predict_log_time(const Weights *weights, const Traits *as_written, const Traits *placed,
                        const Stride *strides, int count) {
  double sum = predict_change(&weights->common.time, as_written->of, placed->of);
  Traits traits = *placed;
  for (const Stride *stride = strides; stride < strides + count; stride++) {
    Traits after = predict_traits(weights, &traits, stride);
    sum += predict_change(&networks_for(weights, stride->op)->time, traits.of, after.of);
    traits = after;
  }
  return sum;
}

double correction_input(Arena *scratch, const Scales *scales, const Machine *machine, const Nest *nest,
                        bool is_as_written, double input[CORRECTION_INPUTS]) {
  double cycles = count_outline_and_load(scratch, scales, machine, nest, is_as_written, input);
  input[FIRST_ROOM] = log(fmax(1, cycles) / scales->work);
  return cycles;
}
