/* Walks a run of statements until no guess is refuted any more. */
#include "ast/flow/summary.h"
#include "ast/print.h"
#include "base/text.h"
#include "loopir/lift/demands.h"
#include "loopir/lift/rotation.h"
#include "loopir/lift/shared_buffers.h"

enum { MAX_ATTEMPTS = 24, MAX_EFFORT = 400000 };

void give_up(Lifter *l, Reason reason, const Node *where, const char *format, ...) {
  if (l->has_failed) return;
  l->has_failed = true;
  Text text = text_new(l->arena);
  va_list values;
  va_start(values, format);
  text_vformat(&text, format, values);
  va_end(values);
  const Frame *frame = l->frame;
  while (frame && frame->caller) frame = frame->caller;
  if (frame) {
    bool names_callee = reason == REASON_UNKNOWN_CALL && frame == l->frame;
    if (reason != REASON_LIMIT && !names_callee)
      text_format(&text, " (reached through `%s`)", frame->function->name);
    where = frame->call;
  }
  Span span = where && span_exists(where->where) ? where->where : l->span;
  l->why = (Refusal){.reason = reason, .where = span, .text = text.bytes};
}

bool spend_effort(Lifter *l, int effort) {
  l->effort += effort;
  if (l->effort > MAX_EFFORT) give_up(l, REASON_LIMIT, NULL, "the nest is too large to analyse");
  return !l->has_failed;
}

bool knows_lesson(const Lifter *l, Lesson lesson, uint64_t subject) {
  return table_get(l->lessons, hash_mix(lesson, subject)) != NULL;
}

void learn_lesson(Lifter *l, Lesson lesson, uint64_t subject) {
  /* A walk that has failed goes on with values that mean nothing. */
  if (l->has_failed || knows_lesson(l, lesson, subject)) return;
  table_put(l->memory, l->lessons, hash_mix(lesson, subject), l->lessons);
  l->has_learned |= lesson < LESSON_LIVE;
}

const char *quote_node(const Lifter *l, const Node *node) {
  return node_describe(l->arena, l->unit, parsed_node(node));
}

const char *walked_code(const Lifter *l) {
  return l->frame ? arena_format(l->scratch, "`%s`", l->frame->function->name) : "the loop";
}

const Var *generate_var(Lifter *l, const char *wish, const Type *type) {
  const char *name = names_fresh(&l->names, wish);
  PUSH(l->arena, l->generated_names, name);
  return var_new(l->arena, name, type);
}

/* A step that rewrote the roots has made up names of its own. */
static void inherit_names(Lifter *l, const Region *replaced) {
  for (int n = 0; replaced && n < replaced->generated_name_count; n++) {
    names_take(&l->names, replaced->generated_names[n]);
    PUSH(l->arena, l->generated_names, replaced->generated_names[n]);
  }
}

typedef struct {
  const Function *function;
  bool is_called;
} CallSearch;

static void find_call(const Node *node, void *context) {
  CallSearch *search = context;
  search->is_called |= node->function == search->function;
}

/* No OpenMP construct may run in such a function's lanes, and a guard would keep it from having any. */
static void refuse_declare_simd(Lifter *l) {
  const Function *own = l->around->function;
  if (own->is_declare_simd) give_up(l, REASON_USER_OPENMP, NULL, "`%s` is under `declare simd`", own->name);
  for (int f = 0; f < l->unit->function_count && !l->has_failed; f++) {
    const Function *caller = l->unit->functions[f];
    CallSearch search = {own, false};
    if (caller->is_declare_simd) summary_visit(caller->body, find_call, &search);
    if (search.is_called)
      give_up(l, REASON_USER_OPENMP, NULL, "`%s` is called from `%s`, which is under `declare simd`",
              own->name, caller->name);
  }
}

/* `rotation` may be NULL. */
static void walk(Lifter *l, Region *region, const Rotation *rotation) {
  refuse_declare_simd(l);
  if (l->has_failed) return;
  inherit_names(l, l->around->replaced);
  const Node *const *roots =
      survey_roots(l, rotation ? &rotation->unrolled : region->roots, region->root_count);
  for (int v = 0, count = l->variable_list.count; v < count; v++) {
    Variable *variable = l->variable_list.items[v];
    if (!variable_has_slot(variable) || variable->is_inside) continue;
    slot_set(l, variable,
             variable_is_bound(l, variable)
                 ? variable_entry_value(l, variable, node_var(l->arena, variable->original))
                 : value_unknown(l, variable->var->type));
  }
  l->initial_clock = l->clock;
  lift_sequence(l, roots, region->root_count);
  if (!l->has_failed) find_shared_buffers(l);
  if (!l->has_failed) write_epilogue(l);
  if (rotation) PUSH(l->arena, l->epilogue, rotation->swaps);
  if (!l->has_failed) assemble_region(l, region);
  if (!l->has_failed) demand_known_callees(l->arena, region, l->around->replaced);
}

static Attempt walk_until_settled(Arena *arena, const Surroundings *around, const Region *place,
                                  const Rotation *rotation) {
  Arena *scratch = arena_new(), *memory = arena_new();
  Table lessons = {0};
  Attempt attempt = {0};
  refuse(arena, &attempt.why, REASON_LIMIT, place->span, "the nest is too intricate to analyse");
  for (int round = 0; round < MAX_ATTEMPTS; round++) {
    arena_reset(scratch);
    const Path start = {.is_exact = true};
    Lifter l = {arena,
                scratch,
                memory,
                around,
                around->unit,
                place->span,
                place,
                &lessons,
                .names = {arena, around->unit},
                .copies = 1,
                .state = {.path = &start, .is_reachable = true}};
    Region region = *place;
    walk(&l, &region, rotation);
    if (l.has_learned && l.effort <= MAX_EFFORT) continue;
    attempt = l.has_failed
                  ? (Attempt){.why = l.why}
                  : (Attempt){COPY(arena, Region, &region), .kept = l.kept.items, .kept_count = l.kept.count};
    break;
  }
  arena_free(scratch);
  arena_free(memory);
  return attempt;
}

Attempt lift_roots(Arena *arena, const Surroundings *around, const Region *place) {
  Attempt plain = walk_until_settled(arena, around, place, NULL);
  Rotation rotation;
  if (plain.region || !rotation_unroll(arena, place, &rotation)) return plain;
  Attempt unrolled = walk_until_settled(arena, around, place, &rotation);
  return unrolled.region ? unrolled : plain;
}
