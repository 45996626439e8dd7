/* A statement's branches in the form that the plan asks for. */
#include "loopir/analysis/selects.h"

#include "emit/loops/emitter.h"

static const char *local_name(void *e, const char *wish) { return variable_name(e, wish); }

static const char *select_name(void *e, const Type *type) {
  return code_helper(((Emitter *)e)->code, type->size == sizeof(float) ? HELPER_SELECTF : HELPER_SELECT);
}

static const char *root_name(void *e, const Type *type) {
  return code_helper(((Emitter *)e)->code, type->size == sizeof(float) ? HELPER_SQRTF : HELPER_SQRT);
}

const Node *statement_code(Emitter *e, int statement) {
  const Body *body = e->flat->body;
  const Node *code = bits_has(e->tested, statement) ? conditions_of(body)[statement].action
                                                    : e->region->statements[statement].body;
  /* The iterations that fill no block are too few to earn the longer form. */
  if (!e->plan->lanes[statement].selects || (e->flat->places[statement].jams && !e->is_in_blocks))
    return code;
  Selects selects =
      selects_of(e->arena, body, statement, code, &(SelectNames){e, local_name, select_name, root_name});
  if (!selects.code) return code;
  for (int p = 0; p < selects.pins.count; p++) add_pin(e, selects.pins.items[p]);
  return selects.code;
}
