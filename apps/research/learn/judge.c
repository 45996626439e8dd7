#include "apps/research/learn/judge.h"

#include "apps/research/learn/fit.h"
#include "apps/research/statistics.h"
#include "base/file.h"
#include "base/team.h"
#include "report/sheet.h"

#include <math.h>
#include <string.h>

enum { LEAST_VERSIONS = 5 };
enum { MACHINE, LEARNED, CORRECTED, JUDGED_COUNT };
static const char *const JUDGED[] = {"machine", "learned", "corrected"};

void judge_lesson(const Weights *weights, const Lesson *lesson, json_t *sheet) {
  int count = lesson->examples.count;
  if (count < LEAST_VERSIONS) return;
  Arena *arena = arena_new();
  double *measured = NEW_ARRAY(arena, double, count), *predicted[JUDGED_COUNT];
  for (int m = 0; m < JUDGED_COUNT; m++) predicted[m] = NEW_ARRAY(arena, double, count);
  for (int e = 0; e < count; e++) {
    const Example *example = &lesson->examples.items[e];
    measured[e] = example->measured_time;
    predicted[MACHINE][e] = example->machine_time;
    predicted[LEARNED][e] =
        predict_log_time(weights, &lesson->as_written, &lesson->placed, example->strides, example->count);
    predicted[CORRECTED][e] =
        example->machine_time +
        predict_change(&weights->correction, lesson->correction_input, example->correction_input);
  }
  json_t *row = sheet_add_row(sheet);
  row_set_text(row, "file", file_name(lesson->subject->path));
  row_set_text(row, "function", lesson->subject->function);
  row_set_number(row, "versions", count);
  for (int m = 0; m < JUDGED_COUNT; m++) {
    double correlation = rank_correlation((Sample){predicted[m], count}, (Sample){measured, count});
    /* A model that tells no versions apart has ranked nothing. */
    row_set_number(row, JUDGED[m], isnan(correlation) ? 0 : correlation);
  }
  arena_free(arena);
}

typedef struct {
  const Weights *traits;
  Lessons lessons;
  uint64_t seed;
  json_t **sheets; /* one for each lesson */
} Folds;

static void judge_fold(void *context, int member, int left_out) {
  (void)member;
  const Folds *folds = context;
  Arena *arena = arena_new();
  Weights *weights = COPY(arena, Weights, folds->traits);
  Lessons others = {0};
  const Subject *own = folds->lessons.items[left_out].subject;
  /* The same function at other sizes goes with it. */
  for (const Lesson *one = folds->lessons.items; one < folds->lessons.items + folds->lessons.count; one++)
    if (strcmp(one->subject->text, own->text) != 0 || strcmp(one->subject->function, own->function) != 0)
      PUSH(arena, others, *one);
  fit_times(arena, weights, others, folds->seed);
  judge_lesson(weights, &folds->lessons.items[left_out], folds->sheets[left_out]);
  arena_free(arena);
}

void judge_leaving_one_out(const Weights *traits, Lessons lessons, uint64_t seed, int jobs, json_t *sheet) {
  Arena *arena = arena_new();
  Folds folds = {traits, lessons, seed, NEW_ARRAY(arena, json_t *, lessons.count)};
  for (int l = 0; l < lessons.count; l++) folds.sheets[l] = sheet_keep(arena, json_array());
  team_run(team_new(arena, jobs), jobs, lessons.count, judge_fold, &folds);
  for (int l = 0; l < lessons.count; l++) json_array_extend(sheet, folds.sheets[l]);
  arena_free(arena);
}

void judge_write(Text *out, json_t *sheet) {
  size_t rows = json_array_size(sheet);
  json_t *all = sheet_keep(out->arena, json_copy(sheet)), *medians = sheet_add_row(all);
  row_set_text(medians, "file", arena_format(out->arena, "median of %zu", rows));
  for (int m = 0; m < JUDGED_COUNT; m++) {
    double *values = NEW_ARRAY(out->arena, double, rows);
    for (size_t r = 0; r < rows; r++) values[r] = row_number(json_array_get(sheet, r), JUDGED[m]);
    row_set_number(medians, JUDGED[m], sample_median((Sample){values, (int)rows}));
  }
  sheet_write_markdown(out, all,
                       (const char *[]){"file", "function", "versions", JUDGED[MACHINE], JUDGED[LEARNED],
                                        JUDGED[CORRECTED], NULL});
}
