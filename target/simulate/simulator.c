#include "target/simulate/simulator.h"

#include "base/limits.h"
#include "base/text.h"
#include "target/harness/sizes.h"

#include <string.h>

/* The statement instances to which sizes that nobody gave are cut down. */
enum { GUESSED_INSTANCES = 100000 };

static Object *input_object(Simulator *simulator, const Inputs *inputs, int input) {
  return world_variable(simulator->world, inputs->region->function, inputs->variables.items[input].variable);
}

static uint64_t read_initial(World *world, uint64_t address, Scalar type) {
  Arena *scratch = arena_new();
  uint64_t bits = memory_load(memory_new(scratch, world), address, type);
  arena_free(scratch);
  return bits;
}

static uint64_t address_at(Simulator *simulator, const Inputs *inputs, const Place *place) {
  uint64_t address = input_object(simulator, inputs, place->input)->address + (uint64_t)place->offsets[0];
  for (int depth = 1; depth <= place->depth; depth++)
    address = read_initial(simulator->world, address, SCALAR_U64) + (uint64_t)place->offsets[depth];
  return address;
}

/* Returns the value that the knob has afterwards, which a file of data may have given. */
static double set_knob(Simulator *simulator, const Inputs *inputs, const Knob *knob, double size) {
  uint64_t address = address_at(simulator, inputs, &knob->place), bits = (uint64_t)(int64_t)size;
  Scalar type;
  if (!scalar_of_type(knob->type, &type) || !world_object_at(simulator->world, address)) return size;
  bool is_pointer = knob->type->kind == TYPE_POINTER;
  if (is_pointer)
    bits = address_at(simulator, inputs, &knob->start) +
           bits * (uint64_t)(knob->type->element->size ? knob->type->element->size : 1);
  world_set(simulator->world, address, type, bits);
  return is_pointer ? size : (double)(int64_t)read_initial(simulator->world, address, type);
}

/* --param may also name a variable that decides no trip count. */
static void set_named_sizes(Simulator *simulator, const Inputs *inputs) {
  const LiftOptions *options = inputs->region->options;
  for (const NamedSize *size = options->sizes; size && size < options->sizes + options->size_count; size++)
    for (int v = 0; v < inputs->variables.count; v++) {
      const Var *variable = inputs->variables.items[v].variable;
      Scalar type;
      if (!strcmp(variable->name, size->name) && variable->type->kind != TYPE_POINTER &&
          scalar_of_type(variable->type, &type))
        world_set(simulator->world, input_object(simulator, inputs, v)->address, type,
                  scalar_convert(type, SCALAR_I64, (uint64_t)size->value));
    }
}

static void set_sizes(Simulator *simulator, const Inputs *inputs) {
  const Knobs *knobs = knobs_find(simulator->arena, inputs);
  Sizes sizes = sizes_estimated(knobs, GUESSED_INSTANCES);
  Text text = text_new(simulator->arena);
  set_named_sizes(simulator, inputs);
  for (int k = 0; k < knobs->count; k++) {
    const NamedSize *given = given_size(inputs->region->options, knobs->knobs[k].name);
    sizes.of[k] = set_knob(simulator, inputs, &knobs->knobs[k], given ? (double)given->value : sizes.of[k]);
    text_format(&text, "%s%s = %.0f", k ? ", " : "", knobs->knobs[k].name, sizes.of[k]);
  }
  simulator->sizes = text.bytes;
  simulator->instances = sizes_work(knobs, &sizes);
}

Simulator *simulator_new(Arena *arena, const Scenario *scenario, const Region *rewritten) {
  Simulator *simulator = NEW(arena, Simulator);
  *simulator = (Simulator){arena, *scenario, world_new(arena, scenario->seed, scenario->data_directory),
                           .most_instructions = LIMIT_SIMULATED_INSTRUCTIONS};
  const Inputs *inputs = inputs_find(arena, scenario->region, rewritten);
  for (int v = 0; v < inputs->variables.count; v++)
    input_object(simulator, inputs, v)->is_dead = !inputs->variables.items[v].lives_on;
  set_sizes(simulator, inputs);
  return simulator;
}

const Executable *simulator_load_original(Simulator *simulator, Refusal *why) {
  const Region *region = simulator->scenario.region;
  if (simulator->instances > LIMIT_SIMULATED_INSTANCES)
    return refuse(
        simulator->arena, why, REASON_NOT_SIMULATED, region->span,
        "it runs about %.2g statements, over the limit of %.2g; give smaller sizes with --param or -D",
        simulator->instances, (double)LIMIT_SIMULATED_INSTANCES);
  Excerpt excerpt = {region->unit, region->function, region->roots, region->root_count};
  return lower_excerpt(simulator->arena, &excerpt, simulator->world, why);
}

/* Fills `span` with where the rewrite stands in the result. */
static const Source *rewritten_source(Arena *arena, const Unit *unit, const Rewrite *rewrite, Span *span) {
  Edits edits = emit_edits(arena, unit, rewrite, 1, &(EmitOptions){0});
  span->begin = rewrite->span.begin;
  for (Edit *edit = edits.items; edit < edits.items + edits.count && edit->span.begin < rewrite->span.begin;
       edit++)
    span->begin +=
        (uint32_t)strlen(edit->text) - (span_exists(edit->span) ? edit->span.end - edit->span.begin : 0);
  span->end = span->begin + (uint32_t)strlen(rewrite->text);
  size_t length = 0;
  const char *bytes = emit_apply(arena, unit->source, edits, &length);
  return source_new(arena, unit->source->path, bytes, length);
}

typedef LIST(const Node *) Statements;

static void find_roots(Arena *arena, const Node *node, Span span, Statements *roots) {
  if (!node || node->type) return;
  if (span_contains(span, node->where))
    PUSH(arena, *roots, node);
  else
    for (int k = 0; k < node->kid_count; k++) find_roots(arena, node->kids[k], span, roots);
}

const Executable *simulator_load_rewrite(Simulator *simulator, const Rewrite *rewrite, Refusal *why) {
  Arena *arena = simulator->arena;
  const Scenario *scenario = &simulator->scenario;
  Diagnostics diagnostics = {arena};
  Span span;
  const Source *source = rewritten_source(arena, scenario->region->unit, rewrite, &span);
  Excerpt excerpt = {parse_unit(arena, source, scenario->flags, &diagnostics),
                     .uses_openmp = !machine_is_straight(scenario->machine)};
  Statements roots = {0};
  for (int f = 0; excerpt.unit && f < excerpt.unit->function_count && !roots.count; f++) {
    excerpt.function = excerpt.unit->functions[f];
    find_roots(arena, excerpt.function->body, span, &roots);
  }
  if (!roots.count)
    return refuse(arena, why, REASON_NOT_SIMULATED, (Span){0}, "it cannot be read back%s%s",
                  diagnostics.list.count ? ": " : "",
                  diagnostics.list.count ? diagnostics.list.items[0].text : "");
  excerpt.roots = roots.items;
  excerpt.root_count = roots.count;
  return lower_excerpt(arena, &excerpt, simulator->world, why);
}

Execution simulator_run(Arena *arena, const Simulator *simulator, const Executable *executable, int cores) {
  Machine machine = *simulator->scenario.machine;
  machine.cores = machine_is_straight(&machine) ? 1 : cores;
  Execution refused = {0};
  if (machine.cores > LIMIT_SIMULATED_CORES) {
    refuse(arena, &refused.why, REASON_NOT_SIMULATED, (Span){0}, "the machine has over %d cores",
           LIMIT_SIMULATED_CORES);
    return refused;
  }
  Launch launch = {executable, simulator->world, &machine, simulator->most_instructions};
  return (machine_is_straight(&machine) ? run_on_straight : run_on_multicore)(arena, &launch);
}

Figures counts_figures(Arena *arena, const Machine *machine, const Counts *counts) {
  bool is_straight = machine_is_straight(machine);
  const struct {
    bool applies;
    Figure figure;
  } ROWS[] = {{true, {"cycles", counts->cycles}},
              {is_straight, {"instructions", (double)counts->instructions}},
              {is_straight, {"rmovs", (double)counts->rmovs}},
              {!is_straight, {"statements", (double)counts->statements}},
              {!is_straight, {"parallel_steps", (double)counts->parallel_steps}},
              {true, {"loads", (double)counts->loads}},
              {true, {"stores", (double)counts->stores}},
              {true, {"l1_misses", (double)counts->misses[0]}},
              {true, {"l2_misses", (double)counts->misses[1]}},
              {!is_straight, {"l3_misses", (double)counts->misses[2]}},
              {!is_straight, {"barriers", (double)counts->barriers}},
              {!is_straight, {"load_balance", counts->balance}},
              {!is_straight, {"races", (double)counts->races}}};
  Figures figures = {0};
  for (int r = 0; r < COUNT_OF(ROWS); r++)
    if (ROWS[r].applies) PUSH(arena, figures, ROWS[r].figure);
  return figures;
}
