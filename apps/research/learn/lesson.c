#include "apps/research/learn/lesson.h"

#include <math.h>

static Example example_of(Arena *arena, const Weights *weights, const Specimen *specimen,
                          const Scales *scales, Route route, bool is_timed) {
  Arena *scratch = arena_new();
  Stride *strides = NEW_ARRAY(arena, Stride, route.count);
  Traits *counted = is_timed ? NULL : NEW_ARRAY(arena, Traits, route.count);
  for (int k = 0; k < route.count; k++) {
    const Leg *leg = &route.legs[k];
    strides[k] = stride_of(scales, leg);
    count_outline(scratch, scales, leg->after, false, strides[k].outline);
    if (counted) counted[k] = count_traits(scratch, weights, scales, specimen->machine, leg->after, false);
  }
  Example example = {strides, route.count, counted};
  double cycles =
      correction_input(scratch, scales, specimen->machine, route_end(route), false, example.correction_input);
  example.machine_time = log(cycles / specimen->serial_cycles);
  arena_free(scratch);
  return example;
}

Lesson lesson_new(Arena *arena, const Weights *weights, const Specimen *specimen, const Subject *subject) {
  const Nest *original = specimen->details.original;
  Scales scales = scales_new(original, NULL);
  Lesson lesson = {subject,
                   count_traits(specimen->arena, weights, &scales, specimen->machine, original, true),
                   count_traits(specimen->arena, weights, &scales, specimen->machine, original, false)};
  correction_input(specimen->arena, &scales, specimen->machine, original, true, lesson.correction_input);
  for (int k = 0; k < subject->versions.count; k++) {
    Version version = subject->versions.items[k];
    Replay run;
    if (!specimen_replay(specimen, version.program, &run)) continue;
    Example example = example_of(arena, weights, specimen, &scales, run.route, version.seconds > 0);
    example.program = arena_string(arena, version.program);
    if (version.seconds > 0) example.measured_time = log(version.seconds / subject->seconds);
    if (isfinite(example.machine_time)) PUSH(arena, lesson.examples, example);
  }
  return lesson;
}
