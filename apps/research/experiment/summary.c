/* The plan's figure over the seeds, and each variant against its reference. */
#include "apps/research/experiment/experiment.h"

#include "apps/research/statistics.h"
#include "report/sheet.h"

#include <math.h>
#include <string.h>

/* The runs of one file and variant that gave the figure. */
typedef struct {
  Sample sample;
  const char *unit; /* NULL unless the figure is in the model's unit */
} Cell;

static Cell cell_of(const Experiment *experiment, json_t *results, int file, int variant) {
  double *values = NEW_ARRAY(experiment->arena, double, experiment->seeds.count);
  Cell cell = {{values, 0}};
  for (int k = 0; k < experiment->seeds.count; k++) {
    const json_t *row = json_array_get(results, (size_t)experiment_cell(experiment, file, variant) + k);
    if (isnan(row_number(row, experiment->figure))) continue;
    values[cell.sample.count++] = row_number(row, experiment->figure);
    if (strncmp(experiment->figure, "cost_", strlen("cost_")) == 0) cell.unit = row_text(row, "unit");
  }
  return cell;
}

static void describe(json_t *row, Cell cell) {
  ConfidenceInterval interval = sample_median_interval(cell.sample);
  row_set_number(row, "runs", cell.sample.count);
  row_set_text(row, "unit", cell.unit);
  row_set_number(row, "median", sample_median(cell.sample));
  row_set_number(row, "low", interval.low);
  row_set_number(row, "high", interval.high);
  row_set_number(row, "least", sample_quantile(cell.sample, 0));
  row_set_number(row, "greatest", sample_quantile(cell.sample, 1));
  row_set_number(row, "mean", sample_mean(cell.sample));
}

static void compare(json_t *row, Cell own, Cell other, const char *other_name) {
  if (!own.sample.count || !other.sample.count ||
      (own.unit && other.unit && strcmp(own.unit, other.unit) != 0))
    return;
  RankTest test = rank_test(own.sample, other.sample);
  row_set_text(row, "against", other_name);
  row_set_number(row, "ratio", sample_median(own.sample) / sample_median(other.sample));
  row_set_number(row, "ratio_of_means", sample_mean(own.sample) / sample_mean(other.sample));
  row_set_number(row, "chance_lower", test.chance_lower);
  row_set_number(row, "p", test.p);
}

static void adjust(Arena *arena, json_t *summary) {
  int count = (int)json_array_size(summary);
  double *p = NEW_ARRAY(arena, double, count), *adjusted = NEW_ARRAY(arena, double, count);
  for (int k = 0; k < count; k++) p[k] = row_number(json_array_get(summary, (size_t)k), "p");
  adjust_p_values(p, count, adjusted);
  for (int k = 0; k < count; k++)
    if (!isnan(p[k])) row_set_number(json_array_get(summary, (size_t)k), "p_adjusted", adjusted[k]);
}

json_t *summarize_files(const Experiment *experiment, json_t *results) {
  json_t *summary = sheet_keep(experiment->arena, json_array());
  for (int f = 0; f < experiment->files.count; f++)
    for (int v = 0; v < experiment->variants.count; v++) {
      const Variant *variant = &experiment->variants.items[v];
      json_t *row = sheet_add_row(summary);
      Cell cell = cell_of(experiment, results, f, v);
      row_set_number(row, "format", EXPERIMENT_FORMAT);
      row_set_text(row, "file", experiment->files.items[f].name);
      row_set_text(row, "variant", variant->name);
      row_set_text(row, "figure", experiment->figure);
      describe(row, cell);
      if (variant->reference != v)
        compare(row, cell, cell_of(experiment, results, f, variant->reference),
                experiment->variants.items[variant->reference].name);
    }
  adjust(experiment->arena, summary);
  return summary;
}

static void summarize_variant(const Experiment *experiment, json_t *summary, int variant, json_t *sheet) {
  double *of_medians = NEW_ARRAY(experiment->arena, double, experiment->files.count);
  double *of_means = NEW_ARRAY(experiment->arena, double, experiment->files.count);
  int count = 0, lower = 0, higher = 0;
  for (int f = 0; f < experiment->files.count; f++) {
    const json_t *row = json_array_get(summary, (size_t)f * experiment->variants.count + variant);
    if (!*row_text(row, "against")) continue;
    of_medians[count] = row_number(row, "ratio");
    of_means[count++] = row_number(row, "ratio_of_means");
    if (row_number(row, "p_adjusted") < SIGNIFICANCE_LEVEL)
      ++*(row_number(row, "chance_lower") > 0.5 ? &lower : &higher);
  }
  if (!count) return;
  const Variant *variants = experiment->variants.items;
  json_t *row = sheet_add_row(sheet);
  row_set_text(row, "variant", variants[variant].name);
  row_set_text(row, "against", variants[variants[variant].reference].name);
  row_set_number(row, "files", count);
  row_set_number(row, "ratio_of_medians", sample_geometric_mean((Sample){of_medians, count}));
  row_set_number(row, "ratio_of_means", sample_geometric_mean((Sample){of_means, count}));
  row_set_number(row, "lower", lower);
  row_set_number(row, "higher", higher);
}

json_t *summarize_variants(const Experiment *experiment, json_t *summary) {
  json_t *sheet = sheet_keep(experiment->arena, json_array());
  for (int v = 0; v < experiment->variants.count; v++) summarize_variant(experiment, summary, v, sheet);
  return sheet;
}
