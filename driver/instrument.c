/* --profile-generate: which loops get a probe. */
#include "ast/node.h"
#include "driver/profile.h"
#include "driver/settings.h"
#include "emit/text/probes.h"
#include "emit/text/stamp.h"
#include "loopir/lift/trivia.h"

typedef struct {
  Arena *arena;
  const Unit *unit;
  const char *file;
  const Function *function;
  LIST(Probe) probes;
} Prober;

static void add_probe(Prober *prober, ProbeKind kind, const Node *first, const Node *last, Span span,
                      const Region *region) {
  /* A directive cannot stand in a macro's argument. */
  if (first->argument_uses || last->argument_uses) return;
  uint32_t fingerprint =
      profile_fingerprint(prober->unit->source, (Span){first->where.begin, last->where.end});
  ProbeSite site = {kind,       prober->file, prober->function->name, first->loop_number, last->loop_number,
                    fingerprint};
  PUSH(prober->arena, prober->probes, (Probe){site, prober->function, span, region});
}

/* Loops inside a nest get no probe, whose cost would drown their time. */
static void probe_region(Prober *prober, const Region *region) {
  if (region->is_in_team || !region->roots[0]->loop_number) return;
  bool is_run = region->root_count > 1;
  add_probe(prober, is_run ? PROBE_RUN : PROBE_NEST, region->roots[0], region->roots[region->root_count - 1],
            region->span, region);
  if (!is_run) return;
  Lifted parts = lift_parts(prober->arena, region);
  for (int k = 0; k < parts.regions.count; k++) probe_region(prober, parts.regions.items[k]);
}

/* No jump may enter the scope of a cleanup, and no computed one leave it. */
static bool may_hide_jump(const Node *node, bool is_in_switch) {
  if (!node) return false;
  if (node->kind == NODE_LABEL || (node->kind == NODE_CASE && !is_in_switch) ||
      (node->kind == NODE_UNKNOWN && !node->type))
    return true;
  for (int k = 0; k < node->kid_count; k++)
    if (may_hide_jump(node->kids[k], is_in_switch || node->kind == NODE_SWITCH)) return true;
  return false;
}

static bool is_off_limits(Reason reason) {
  return reason == REASON_SWITCHED_OFF || reason == REASON_ALREADY_OPTIMIZED || reason == REASON_NOT_SELECTED;
}

/* Their time tells the user which obstacles are worth removing. */
static void probe_kept_loops(Prober *prober, const Lifted *lifted, const Node *node) {
  if (!node || node->type || node->kind == NODE_UNKNOWN || node->has_user_omp) return;
  for (int k = 0; !node->loop_number && k < node->kid_count; k++)
    probe_kept_loops(prober, lifted, node->kids[k]);
  for (int k = 0; node->loop_number && k < lifted->kept.count; k++) {
    if (lifted->kept.items[k].loop != node) continue;
    Span span = node->span;
    if (!is_off_limits(lifted->kept.items[k].why.reason) && span_exists(span) &&
        !may_hide_jump(node, false) && span_is_plain(prober->arena, prober->unit, span, NULL) &&
        span_take_pragmas(prober->arena, prober->unit, &span, NULL))
      add_probe(prober, PROBE_LOOP, node, node, span, NULL);
    return;
  }
}

void instrument_functions(Outcome *outcome) {
  Arena *arena = outcome->arena;
  Prober prober = {arena, outcome->unit, profile_file_name(arena, outcome->source->path)};
  LiftOptions options = driver_lift_options(outcome->options);
  options.enters_openmp = options.takes_directives = true;
  for (int f = 0; f < outcome->functions.count; f++) {
    const Function *function = prober.function = outcome->functions.items[f].function;
    /* An inline function that is not static may not mention the file's static recording. */
    if (function->is_inline && !function->is_static) continue;
    Lifted lifted = lift_function(arena, outcome->unit, function, &options);
    probe_kept_loops(&prober, &lifted, function->body);
    for (int k = 0; k < lifted.regions.count; k++) probe_region(&prober, lifted.regions.items[k]);
  }
  outcome->functions.count = 0;
  for (int p = 0; p < prober.probes.count; p++)
    outcome->probe_count += prober.probes.items[p].site.kind != PROBE_RUN;
  if (!prober.probes.count) return;
  Edits edits = probes_edits(arena, outcome->unit, prober.probes.items, prober.probes.count);
  outcome->edits = edits_with_stamps(arena, outcome->unit, edits);
}
