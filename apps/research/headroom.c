#include "apps/research/headroom.h"

#include "apps/library/option_table.h"
#include "apps/research/statistics.h"
#include "driver/driver.h"
#include "driver/models.h"
#include "driver/replay.h"
#include "report/report.h"
#include "report/sheet.h"

#include <math.h>

enum { HEADROOM_FORMAT = 1, USUAL_SEEDS = 10, USUAL_EVALUATIONS = 1000, USUAL_SLOW_EVALUATIONS = 48 };

typedef struct {
  Outcome *outcome;
  const char *function;
  const RegionOutcome *region;
  json_t *searches;
} Study;

static bool goes_on(const Study *study) { return study->outcome->status == LOOPGP_OK; }

static bool show_progress(void *context, int generation, double best_cost) {
  (void)best_cost;
  const Study *study = context;
  const Options *options = study->outcome->options;
  const Source *source = study->outcome->source;
  LoopgpProgress progress = {source->path, study->function,
                             source_position(source, study->region->span.begin).line, generation,
                             (double)study->region->span.begin / source->length};
  return goes_on(study) && (!options->progress || options->progress(options->progress_context, &progress));
}

/* The search ranks by cost and length; here only the cost matters. */
static const Candidate *cheapest(const SearchResult *found) {
  const Candidate *best = found->best.items;
  for (int k = 1; k < found->best.count; k++)
    if (found->best.items[k].cost < best->cost) best = &found->best.items[k];
  return best;
}

static void note_best(Arena *arena, const Study *study, json_t *row, const Candidate *best) {
  const RegionOutcome *region = study->region;
  row_set_number(row, "best", best->cost);
  row_set_number(row, "gain", region->cost_before / best->cost);
  row_set_text(row, "program", script_print(arena, best->program, region->loops, false));
}

static void note_spread(json_t *row, Sample costs) {
  ConfidenceInterval interval = sample_median_interval(costs);
  json_t *list = json_array();
  for (int k = 0; k < costs.count; k++)
    json_array_append_new(list, isfinite(costs.values[k]) ? json_real(costs.values[k]) : json_null());
  row_set_number(row, "median", sample_median(costs));
  row_set_number(row, "low", interval.low);
  row_set_number(row, "high", interval.high);
  row_set_number(row, "worst", sample_quantile(costs, 1));
  json_object_set_new(row, "costs", list);
}

/* Adds a row for searches with consecutive seeds, and returns their costs. */
static Sample repeat_search(const Study *study, SearchOptions options, int seeds) {
  const RegionDetails *details = study->region->details;
  double *costs = NEW_ARRAY(study->outcome->arena, double, seeds), evaluations = 0, least = INFINITY;
  json_t *row = sheet_add_row(study->searches);
  row_set_text(row, "search", option_find("search")->choice((int)options.kind));
  Sample sample = {costs, 0};
  for (; sample.count < seeds && goes_on(study); sample.count++, options.seed++) {
    Arena *arena = arena_new();
    SearchResult found = search(arena, details->original, details->fitness, &options);
    const Candidate *best = cheapest(&found);
    if (best->cost < least) note_best(arena, study, row, best);
    least = fmin(least, best->cost);
    costs[sample.count] = best->cost;
    evaluations += (double)found.evaluations;
    if (options.kind == SEARCH_EXHAUSTIVE) {
      json_object_set_new(row, "complete", json_boolean(found.is_complete));
      json_object_set_new(row, "tied_arguments", json_boolean(found.ties_arguments));
    }
    arena_free(arena);
  }
  row_set_number(row, "evaluations", round(evaluations / seeds));
  if (options.kind != SEARCH_EXHAUSTIVE) note_spread(row, sample);
  return sample;
}

static void compare_searches(Study *study, json_t *row) {
  const Options *given = study->outcome->options;
  const RegionDetails *details = study->region->details;
  SearchOptions options = driver_region_search_options(given, &study->outcome->machine, details);
  options.progress = show_progress;
  options.progress_context = study;
  if (!options.evaluations)
    options.evaluations = details->fitness->is_slow ? USUAL_SLOW_EVALUATIONS : USUAL_EVALUATIONS;
  int seeds = given->research.seeds ? (int)given->research.seeds : USUAL_SEEDS;
  row_set_number(row, "seeds", seeds);
  row_set_number(row, "budget", (double)options.evaluations);
  Sample evolved = repeat_search(study, options, seeds);
  options.kind = SEARCH_RANDOM;
  options.grammar = NULL;
  RankTest test = rank_test(evolved, repeat_search(study, options, seeds));
  row_set_number(row, "p", test.p);
  row_set_number(row, "chance_lower", test.chance_lower);
  json_object_set_new(row, "significant", json_boolean(test.p < SIGNIFICANCE_LEVEL));
  if (!options.max_length) return;
  row_set_number(row, "max_length", options.max_length);
  options.kind = SEARCH_EXHAUSTIVE;
  options.evaluations = options.generations = 0;
  repeat_search(study, options, 1);
}

static void study_region(Outcome *outcome, const char *function, const RegionOutcome *region, json_t *row) {
  Study study = {outcome, function, region, json_array()};
  row_set_text(row, "function", function);
  json_object_set_new(row, "lines",
                      json_pack("[i, i]", source_position(outcome->source, region->span.begin).line,
                                report_last_line(outcome->source, region->span)));
  row_set_text(row, "unit", region->cost_unit);
  row_set_number(row, "cost_serial", region->serial_cost > 0 ? region->serial_cost : NAN);
  row_set_number(row, "cost_before", region->cost_before);
  json_object_set_new(row, "searches", study.searches);
  compare_searches(&study, row);
}

Outcome *headroom_measure(const Options *options, const char *path, json_t **document) {
  Options *own = COPY(options->arena, Options, options);
  own->search.apply = "";
  own->output.keeps_details = own->output.only_predicts = true;
  Outcome *outcome = optimize_named_file(own, path, path);
  json_t *regions = json_array();
  *document =
      sheet_keep(outcome->arena, json_pack("{s:i, s:s, s:s, s:I}", "format", HEADROOM_FORMAT, "version",
                                           loopgp_version(), "model", model_at(own->fitness.model)->name,
                                           "seed", (json_int_t)own->search.seed));
  row_set_text(*document, "file", path);
  row_set_text(*document, "target", outcome->machine.name);
  json_object_set_new(*document, "regions", regions);
  for (int f = 0; f < outcome->functions.count; f++) {
    const FunctionOutcome *function = &outcome->functions.items[f];
    for (int r = 0; r < function->regions.count && outcome->status == LOOPGP_OK; r++)
      if (function->regions.items[r].details)
        study_region(outcome, function->function->name, &function->regions.items[r], sheet_add_row(regions));
  }
  return outcome;
}

static void write_conclusions(Text *out, const json_t *region) {
  const json_t *searches = json_object_get(region, "searches"), *exhaustive = json_array_get(searches, 2);
  const char *engine = row_text(json_array_get(searches, 0), "search");
  const char *verdict = !json_is_true(json_object_get(region, "significant"))
                            ? "does not differ significantly from"
                        : row_number(region, "chance_lower") > 0.5 ? "is significantly better than"
                                                                   : "is significantly worse than";
  text_format(out, "\n%s %s random search (rank test, p = %.2g).\n", engine, verdict,
              row_number(region, "p"));
  if (row_number(region, "seeds") < rank_test_least_size(1))
    text_format(out, "No difference can be significant with fewer than %d seeds.\n", rank_test_least_size(1));
  if (!exhaustive) return;
  if (json_is_true(json_object_get(exhaustive, "complete")))
    text_format(out, "The median of %s costs %.4g times the optimum among programs of length %.0f or less.\n",
                engine, row_number(json_array_get(searches, 0), "median") / row_number(exhaustive, "best"),
                row_number(region, "max_length"));
  else
    text_add(
        out,
        "The exhaustive search was cut short, so its best is no optimum; lower --max-length or --ops.\n");
  if (json_is_true(json_object_get(exhaustive, "tied_arguments")))
    text_add(out, "It tried every such program with square tiles, and other sizes only in the best few.\n");
}

void headroom_write_text(Text *out, const json_t *document) {
  const json_t *regions = json_object_get(document, "regions");
  if (!json_array_size(regions))
    text_format(out, "%s: no nest can be searched; `loopgp analyze` says why\n", row_text(document, "file"));
  for (size_t k = 0; k < json_array_size(regions); k++) {
    const json_t *region = json_array_get(regions, k);
    text_format(out, "%s%s:%.0f: %s: %.6g %s under the empty program; %.0f seeds of %.0f evaluations\n\n",
                k ? "\n" : "", row_text(document, "file"),
                json_number_value(json_array_get(json_object_get(region, "lines"), 0)),
                row_text(region, "function"), row_number(region, "cost_before"), row_text(region, "unit"),
                row_number(region, "seeds"), row_number(region, "budget"));
    sheet_write_markdown(
        out, json_object_get(region, "searches"),
        (const char *[]){"search", "evaluations", "gain", "best", "median", "worst", "program", NULL});
    write_conclusions(out, region);
  }
}
