/* The counts of a simulation, side by side or as JSON. */
#include "report/simulation.h"
#include "report/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

enum { SIMULATION_FORMAT = 1 };

static void add_figure(Text *out, Figure figure) {
  if (!strcmp(figure.name, "load_balance"))
    text_format(out, " %13.1f%%", 100 * figure.value);
  else
    text_format(out, " %14.0f", figure.value);
}

static void add_counts(Text *out, const Machine *machine, const SimulatedRegion *region) {
  Figures before = counts_figures(out->arena, machine, &region->before),
          after = counts_figures(out->arena, machine, &region->after);
  text_format(out, "  %-16s %14s %14s\n", "", "before", "after");
  for (int k = 0; k < before.count; k++) {
    char *label = arena_string(out->arena, before.items[k].name);
    for (char *gap = label; (gap = strchr(gap, '_'));) *gap = ' ';
    text_format(out, "  %-16s", label);
    add_figure(out, before.items[k]);
    add_figure(out, after.items[k]);
    text_add_char(out, '\n');
  }
  text_format(out, "  %-16s %29.2f\n", "speedup", region->before.cycles / region->after.cycles);
}

static void add_sweep(Text *out, const SimulatedRegion *region) {
  if (region->sweep.count)
    text_format(out, "  %5s %14s %14s %8s %12s\n", "cores", "cycles", "parallel steps", "speedup",
                "load balance");
  for (int k = 0; k < region->sweep.count; k++) {
    const SweepPoint *point = &region->sweep.items[k];
    text_format(out, "  %5d %14.0f %14" PRId64 " %8.2f %11.1f%%\n", point->cores, point->counts.cycles,
                point->counts.parallel_steps, region->before.cycles / point->counts.cycles,
                100 * point->counts.balance);
  }
}

static void add_region(Text *out, const Outcome *outcome, const SimulatedRegion *region) {
  const Machine *machine = &outcome->machine;
  text_format(out, "%s:%d: in '%s' on %s", outcome->source->path,
              source_position(outcome->source, region->region->span.begin).line, region->function->name,
              machine->name);
  if (!machine_is_straight(machine))
    text_format(out, " with %d core%s", machine->cores, machine->cores == 1 ? "" : "s");
  text_format(out, "%s%s\n  program: %s\n", *region->sizes ? ", " : "", region->sizes, region->program);
  if (!region->region->is_rewritten)
    text_format(out, "  loopgp would keep the original: %s\n", region->region->why.text);
  if (region->falls_back) text_add(out, "  the guard failed, so the original ran\n");
  add_counts(out, machine, region);
  add_sweep(out, region);
  if (region->race) text_format(out, "  race: %s\n", region->race);
  text_format(out, "  results: %s%s\n", region->difference ? "differ, first in " : "the same",
              region->difference ? region->difference : "");
}

void report_simulation(Text *out, const Simulation *simulation) {
  for (int r = 0; r < simulation->regions.count; r++) {
    if (simulation->regions.items[r].refusal) continue;
    if (out->length) text_add_char(out, '\n');
    add_region(out, simulation->outcome, &simulation->regions.items[r]);
  }
}

static json_t *extent_json(Extent extent) {
  return extent.first == extent.end ? json_null()
                                    : json_pack("[I, I]", (json_int_t)extent.first, (json_int_t)extent.end);
}

static json_t *digest_json(const SimulatedObject *object, uint64_t digest) {
  return object->is_result ? json_sprintf("%016" PRIx64, digest) : json_null();
}

static json_t *objects_json(Arena *scratch, const SimulatedRegion *region) {
  json_t *objects = json_array();
  for (int k = 0; k < region->objects.count; k++) {
    const SimulatedObject *object = &region->objects.items[k];
    json_array_append_new(
        objects, json_pack("{s:o, s:b, s:o, s:o, s:o, s:o}", "name", report_json_text(scratch, object->name),
                           "pointee", object->is_pointee, "touched", extent_json(object->usage.touched),
                           "written", extent_json(object->usage.written), "digest_before",
                           digest_json(object, object->digest_before), "digest_after",
                           digest_json(object, object->digest_after)));
  }
  return objects;
}

static json_t *sweep_json(Arena *scratch, const Machine *machine, const SimulatedRegion *region) {
  json_t *points = json_array();
  for (int k = 0; k < region->sweep.count; k++) {
    json_t *point = json_pack("{s:i}", "cores", region->sweep.items[k].cores);
    json_object_update_new(
        point, report_json_figures(counts_figures(scratch, machine, &region->sweep.items[k].counts)));
    json_array_append_new(points, point);
  }
  return points;
}

static json_t *region_json(Arena *scratch, const Outcome *outcome, const SimulatedRegion *region) {
  Span span = region->region->span;
  json_t *object = json_pack(
      "{s:o, s:[i, i], s:o, s:o}", "function", report_json_text(scratch, region->function->name), "lines",
      source_position(outcome->source, span.begin).line, report_last_line(outcome->source, span), "sizes",
      report_json_text(scratch, region->sizes), "refusal", report_json_text(scratch, region->refusal));
  if (region->refusal) return object;
  json_object_set_new(object, "program", report_json_text(scratch, region->program));
  json_object_set_new(object, "rewritten", json_boolean(region->region->is_rewritten));
  json_object_set_new(object, "guard_held", json_boolean(!region->falls_back));
  json_object_set_new(object, "before",
                      report_json_figures(counts_figures(scratch, &outcome->machine, &region->before)));
  json_object_set_new(object, "after",
                      report_json_figures(counts_figures(scratch, &outcome->machine, &region->after)));
  json_object_set_new(object, "difference", report_json_text(scratch, region->difference));
  json_object_set_new(object, "race", report_json_text(scratch, region->race));
  json_object_set_new(object, "sweep", sweep_json(scratch, &outcome->machine, region));
  json_object_set_new(object, "objects", objects_json(scratch, region));
  return object;
}

void report_simulation_json(Text *out, const Simulation *simulation) {
  const Outcome *outcome = simulation->outcome;
  Arena *scratch = arena_new();
  json_t *regions = json_array();
  for (int r = 0; r < simulation->regions.count; r++)
    json_array_append_new(regions, region_json(scratch, outcome, &simulation->regions.items[r]));
  report_add_json(
      out, json_pack("{s:i, s:s, s:o, s:o, s:i, s:I, s:o}", "format", SIMULATION_FORMAT, "version",
                     loopgp_version(), "file", report_json_text(scratch, outcome->source->path), "target",
                     report_json_text(scratch, outcome->machine.name), "cores", outcome->machine.cores,
                     "seed", (json_int_t)outcome->options->search.seed, "regions", regions));
  arena_free(scratch);
}
