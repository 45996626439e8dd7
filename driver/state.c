#include "driver/state.h"

#include "ast/print.h"
#include "costmodel/nest_features.h"
#include "driver/pasting.h"
#include "driver/replay.h"
#include "emit/text/stamp.h"
#include "loopir/analysis/exact.h"

#include <string.h>

Subject subject_for(Arena *arena, const Outcome *outcome, const Nest *original, LoopRange loops,
                    bool names_range) {
  const Region *region = nest_region(original);
  const Source *source = region->unit->source;
  return (Subject){.shown = {.function = region->function->name,
                             .first_loop = loops.first,
                             .last_loop = loops.last,
                             .line = source_position(source, region->span.begin).line},
                   .outcome = outcome,
                   .original = original,
                   .machine_model = machine_fitness(arena, &outcome->machine),
                   .names_range = names_range};
}

LoopgpState *state_new(const Subject *subject, Route route) {
  Arena *arena = arena_new();
  LoopgpState *state = NEW(arena, LoopgpState);
  *state = (LoopgpState){arena, 1, .subject = *subject, .place.nest = route_end(route), .route = route};
  state->key = state->place.nest->hash;
  state->subject.shown.function = arena_string(arena, subject->shown.function);
  pthread_mutex_init(&state->lock, NULL);
  return state;
}

LoopgpState *state_hold(LoopgpState *state) {
  state->holders++;
  return state;
}

void state_release(LoopgpState *state) {
  while (state && !--state->holders) {
    LoopgpState *parent = state->parent;
    pthread_mutex_destroy(&state->lock);
    arena_free(state->arena);
    state = parent;
  }
}

const LoopgpRefusal *state_refusal(LoopgpState *state, const char *step, const Refusal *why) {
  const Source *source = nest_region(state->subject.original)->unit->source;
  Position at = span_exists(why->where) ? source_position(source, why->where.begin) : (Position){0};
  Reason reason = why->reason ? why->reason : REASON_NOT_APPLICABLE;
  LoopgpRefusal refusal = {step, arena_string(state->arena, why->text ? why->text : "it does not apply here"),
                           reason_name(reason), at.line, at.column};
  return COPY(state->arena, LoopgpRefusal, &refusal);
}

void state_find_program(LoopgpState *state) {
  const Subject *subject = &state->subject;
  LoopRange loops = {subject->shown.first_loop, subject->shown.last_loop};
  if (state->program) return;
  state->program = state->is_as_written
                       ? ""
                       : script_print(state->arena, state->route.program, loops, subject->names_range);
}

static const Plan *plan_of(LoopgpState *state) {
  if (state->plan) return state->plan;
  Plan *plan = NEW(state->arena, Plan);
  Arena *scratch = arena_new();
  const Fitness *fitness = state->subject.fitness;
  if (!state->is_as_written) fitness->cost(fitness, scratch, state->place.nest, plan);
  arena_free(scratch);
  return state->plan = plan;
}

static void add_nodes(LoopgpState *state, const Tree *tree, Cursor at, bool shares_threads, int *next_loop) {
  const Nest *nest = state->place.nest;
  const Region *region = nest_region(nest);
  const Cursor *cursor = &state->place.cursor;
  for (int c = 0; c < tree->child_count; c++) {
    const Tree *child = tree->children[c];
    LoopgpNode node = {.depth = at.depth, .is_loop = tree_is_loop(child)};
    if (!node.is_loop) {
      const Node *body = region->statements[bits_first(child->statements)].body;
      node.text = arena_string(state->arena, node_describe(state->arena, region->unit, body));
      PUSH(state->arena, state->nodes, node);
      continue;
    }
    const LoopPlan *plan = &plan_of(state)->loops[(*next_loop)++];
    Cursor inside = at;
    inside.child[inside.depth++] = (uint8_t)c;
    node.text = nest_loop_label(state->arena, nest, child);
    node.source_loop = child->sources ? region->loops[bits_first(child->sources)]->number : 0;
    node.tile = child->tile;
    node.jam = child->jam;
    node.unroll = child->unroll;
    node.packs = child->packs;
    node.has_threads = shares_threads || plan->threads != THREADS_NONE;
    node.has_vectors = plan->is_simd;
    node.has_cursor = cursor->depth == inside.depth && !memcmp(cursor->child, inside.child, inside.depth);
    PUSH(state->arena, state->nodes, node);
    add_nodes(state, child, inside, plan->collapses || plan->threads == THREADS_WAVEFRONT, next_loop);
  }
}

void state_find_nodes(LoopgpState *state) {
  if (!state->nodes.count) add_nodes(state, state->place.nest->root, (Cursor){0}, false, &(int){0});
}

void state_find_features(LoopgpState *state) {
  if (state->features.count) return;
  const Subject *subject = &state->subject;
  Figures figures = nest_features(state->arena, &subject->outcome->machine, subject->machine_model,
                                  state->place.nest, state->is_as_written);
  for (int k = 0; k < figures.count; k++)
    PUSH(state->arena, state->features, (LoopgpFeature){figures.items[k].name, figures.items[k].value});
}

/* With its #include lines, where the region may lie in a copy without them. */
static const Unit *file_of(const Subject *subject) {
  const Pasting *pasting = subject->outcome->pasting;
  return pasting ? pasting->relocation.unit : nest_region(subject->original)->unit;
}

static bool find_edits(Arena *scratch, LoopgpState *state, Edits *edits, Refusal *why) {
  const Subject *subject = &state->subject;
  const Nest *nest = state->place.nest;
  const Unit *unit = nest_region(subject->original)->unit;
  Rewrite rewrite;
  state_find_program(state);
  if (!nest_check_exactly(scratch, nest, plan_of(state), why) ||
      !emit_rewrite(scratch, nest, plan_of(state), state->program, &subject->emit, &rewrite, why))
    return false;
  EmitOptions options = {.line_directives = subject->emit.line_directives,
                         .runtime_header = subject->emit.runtime_header};
  *edits = emit_edits(scratch, unit, &rewrite, 1, &options);
  if (subject->outcome->pasting)
    *edits = pasting_edits(scratch, subject->outcome->pasting, unit->source, *edits);
  *edits = edits_with_stamps(scratch, file_of(subject), *edits);
  return true;
}

void state_find_text(LoopgpState *state) {
  if (state->text || state->unwritable) return;
  Arena *scratch = arena_new();
  Edits edits = {0};
  Refusal why = {0};
  if (state->is_as_written || find_edits(scratch, state, &edits, &why))
    state->text = emit_apply(state->arena, file_of(&state->subject)->source, edits, &state->length);
  else
    state->unwritable = state_refusal(state, NULL, &why);
  arena_free(scratch);
}
