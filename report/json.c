#include "driver/models.h"
#include "driver/profile.h"
#include "report/searches.h"

#include <jansson.h>
#include <math.h>

enum { JSON_FORMAT = 1 };

json_t *report_json_text(Arena *scratch, const char *text) {
  return text ? json_string(text_valid_utf8(scratch, text)) : json_null();
}

static json_t *number(double value) {
  if (!isfinite(value)) return json_null();
  return value == floor(value) && fabs(value) < 9e15 ? json_integer((json_int_t)value) : json_real(value);
}

json_t *report_json_figures(Figures figures) {
  json_t *object = figures.count ? json_object() : json_null();
  for (int k = 0; k < figures.count; k++)
    json_object_set_new(object, figures.items[k].name, number(figures.items[k].value));
  return object;
}

static json_t *history_json(const RegionOutcome *region) {
  json_t *history = json_array();
  for (int k = 0; k < region->history.count; k++) {
    const Generation *generation = &region->history.items[k];
    json_array_append_new(
        history, json_pack("{s:I, s:o, s:o, s:o, s:i}", "evaluations", (json_int_t)generation->evaluations,
                           "best_cost", number(generation->best_cost), "mean_cost",
                           number(generation->mean_cost), "mean_length", number(generation->mean_length),
                           "distinct_nests", generation->distinct_nests));
  }
  return history;
}

static json_t *verification_json(Arena *scratch, const Verification *result) {
  if (result->status == VERIFY_NOT_ASKED) return json_null();
  return json_pack("{s:s, s:o, s:b, s:i, s:i, s:i, s:i, s:b}", "status",
                   result->status == VERIFY_PASSED ? "passed" : "unverified", "text",
                   report_json_text(scratch, result->text), "in_place", result->is_in_place, "cases",
                   result->cases, "overlap_cases", result->overlap_cases, "fast_cases", result->fast_cases,
                   "fast_cases_as_written", result->written_fast_cases, "tolerant", result->is_tolerant);
}

static json_t *tuning_json(const RegionOutcome *region) {
  if (region->seconds_original <= 0) return json_null();
  json_t *candidates = json_array();
  for (const TunedProgram *one = region->tuned.items; one < region->tuned.items + region->tuned.count; one++)
    json_array_append_new(candidates, json_pack("{s:s, s:o?, s:o?}", "program", one->program, "cost",
                                                json_real(one->cost), "seconds",
                                                one->seconds > 0 ? json_real(one->seconds) : NULL));
  return json_pack("{s:f, s:f, s:o}", "seconds_original", region->seconds_original, "seconds_after",
                   region->seconds_after, "candidates", candidates);
}

static json_t *refused_json(Arena *scratch, const RegionOutcome *region) {
  json_t *steps = json_array();
  for (int k = 0; k < region->refused_steps.count; k++) {
    const RefusedStep *step = &region->refused_steps.items[k];
    json_array_append_new(steps, json_pack("{s:i, s:s, s:o, s:s, s:o}", "index", step->index, "step",
                                           step->step, "reason", report_json_text(scratch, step->reason),
                                           "reason_name", reason_name(step->kind), "advice",
                                           report_json_text(scratch, step->advice)));
  }
  return steps;
}

static json_t *region_json(Arena *scratch, const Source *source, const RegionOutcome *region) {
  json_t *object = json_object();
  json_object_set_new(object, "lines",
                      json_pack("[i, i]", source_position(source, region->span.begin).line,
                                report_last_line(source, region->span)));
  json_object_set_new(object, "rewritten", json_boolean(region->is_rewritten));
  json_object_set_new(object, "program", report_json_text(scratch, region->program));
  json_object_set_new(object, "refused_steps", refused_json(scratch, region));
  json_object_set_new(object, "description", report_json_text(scratch, region->description));
  json_object_set_new(object, "unit", report_json_text(scratch, region->cost_unit));
  json_object_set_new(object, "cost_serial",
                      region->serial_cost > 0 ? number(region->serial_cost) : json_null());
  json_object_set_new(object, "cost_before", number(region->cost_before));
  json_object_set_new(object, "cost_after", number(region->cost_after));
  double speedup = region->is_rewritten ? report_gain(region).factor : 0;
  json_object_set_new(object, "speedup", speedup > 0 ? number(speedup) : json_null());
  json_object_set_new(object, "counts_serial", report_json_figures(region->counts_serial));
  json_object_set_new(object, "counts_after", report_json_figures(region->counts_after));
  json_object_set_new(object, "evaluations", json_integer(region->evaluations));
  json_object_set_new(object, "guarded", json_boolean(region->is_rewritten && region->rewrite.is_guarded));
  json_object_set_new(object, "threads", json_boolean(region->is_rewritten && region->rewrite.uses_threads));
  json_object_set_new(object, "tuning", tuning_json(region));
  json_object_set_new(object, "verification", verification_json(scratch, &region->verification));
  json_object_set_new(object, "history", history_json(region));
  return object;
}

static json_t *loop_id(Arena *scratch, int loop_number) {
  return report_json_text(scratch, loop_number ? arena_format(scratch, "L%d", loop_number) : NULL);
}

static json_t *loop_json(Arena *scratch, const Source *source, const LoopOutcome *loop) {
  Position at = source_position(source, loop->node->where.begin);
  Position obstacle = source_position(source, loop->why.where.begin);
  Reason reason = loop->why.reason;
  json_t *object = json_object();
  json_object_set_new(object, "id", loop_id(scratch, loop->number));
  json_object_set_new(object, "parent", loop_id(scratch, loop->parent));
  json_object_set_new(object, "line", json_integer(at.line));
  json_object_set_new(object, "column", json_integer(at.column));
  if (loop->header)
    json_object_set_new(object, "included",
                        json_pack("{s:o, s:i}", "file", report_json_text(scratch, loop->header->path), "line",
                                  source_position(loop->header, loop->in_header->node->where.begin).line));
  json_object_set_new(object, "verdict", json_string(verdict_name(loop->verdict)));
  json_object_set_new(object, "reason", report_json_text(scratch, loop->why.text));
  json_object_set_new(object, "reason_name", report_json_text(scratch, reason ? reason_name(reason) : NULL));
  json_object_set_new(object, "advice", report_json_text(scratch, loop->advice));
  json_object_set_new(object, "obstacle",
                      reason ? json_pack("{s:i, s:i}", "line", obstacle.line, "column", obstacle.column)
                             : json_null());
  return object;
}

static json_t *measured_json(const NestRecord *record) {
  json_t *sizes = json_object();
  for (int k = 0; record->sizes && k < record->site.size_count; k++)
    json_object_set_new(sizes, record->site.size_names[k], json_integer(record->sizes[k]));
  return json_pack("{s:I, s:f, s:o}", "calls", (json_int_t)fmin(record->calls, 9e18), "seconds",
                   record->seconds, "sizes", sizes);
}

static json_t *function_json(Arena *scratch, const Outcome *file, const FunctionOutcome *function) {
  const Source *source = file->source;
  json_t *regions = json_array(), *loops = json_array();
  for (int k = 0; k < function->regions.count; k++)
    json_array_append_new(regions, region_json(scratch, source, &function->regions.items[k]));
  for (int k = 0; k < function->loops.count; k++) {
    json_t *loop = loop_json(scratch, source, &function->loops.items[k]);
    const NestRecord *record = profile_of_loop(file, function, k + 1);
    if (record) json_object_set_new(loop, "profile", measured_json(record));
    json_array_append_new(loops, loop);
  }
  return json_pack("{s:o, s:o, s:o, s:o}", "name", report_json_text(scratch, function->function->name),
                   "file", report_json_text(scratch, source->path), "regions", regions, "loops", loops);
}

static json_t *frame_json(Arena *scratch, const Source *source, const FrameOutcome *frame) {
  json_t *order = json_array();
  for (int k = 0; k < frame->order.count; k++)
    json_array_append_new(order, report_json_text(scratch, frame->order.items[k]));
  return json_pack("{s:o, s:o, s:i, s:o, s:o, s:o, s:o, s:o, s:I, s:o}", "function",
                   report_json_text(scratch, frame->function->name), "file",
                   report_json_text(scratch, source->path), "locals", frame->local_count, "order", order,
                   "bytes_before", number(frame->bytes_before), "bytes_after", number(frame->bytes_after),
                   "bytes_evolved", number(frame->bytes_evolved), "bytes_random", number(frame->bytes_random),
                   "evaluations", (json_int_t)frame->evaluations, "verification",
                   verification_json(scratch, &frame->verification));
}

static json_t *frames_json(Arena *scratch, const Outcome *const *files, int count) {
  json_t *frames = json_array();
  for (int f = 0; f < count; f++)
    for (int k = 0; k < files[f]->frames.count; k++)
      json_array_append_new(frames, frame_json(scratch, files[f]->source, &files[f]->frames.items[k]));
  return frames;
}

static int add_to_text(const char *bytes, size_t length, void *text) {
  text_add_bytes(text, bytes, length);
  return 0;
}

void report_add_json(Text *out, json_t *document) {
  json_dump_callback(document, add_to_text, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
  text_add_char(out, '\n');
  json_decref(document);
}

void report_json(Text *out, const Outcome *const *files, int count) {
  Arena *scratch = arena_new();
  json_t *functions = json_array();
  for (int f = 0; f < count; f++)
    for (int k = 0; k < files[f]->functions.count; k++)
      json_array_append_new(functions, function_json(scratch, files[f], &files[f]->functions.items[k]));
  const Options *options = files[0]->options;
  json_t *report = json_pack("{s:i, s:s, s:s, s:s, s:I, s:o, s:i, s:o}", "format", JSON_FORMAT, "version",
                             loopgp_version(), "model", model_at(options->fitness.model)->name, "search",
                             search_kind_name(options->search.kind), "seed", (json_int_t)options->search.seed,
                             "target", report_json_text(scratch, files[0]->machine.name), "threads",
                             files[0]->machine.cores, "functions", functions);
  if (model_at(options->fitness.model)->is_for_size)
    json_object_set_new(report, "frames", frames_json(scratch, files, count));
  report_add_searches(scratch, report, files, count);
  report_add_json(out, report);
  arena_free(scratch);
}
