/* Calls to functions whose bodies are visible, by walking those. */
#include "loopir/lift/lifter.h"

#include "ast/flow/library.h"
#include "ast/flow/summary.h"
#include "ast/flow/words.h"
#include "ast/preprocessing.h"
#include "loopir/lift/checks.h"

static bool is_local_name(const Lifter *l, const char *name) {
  return table_get(&l->around->local_names, hash_string(name)) != NULL;
}

bool callee_name_carries_over(Lifter *l, const Node *node) {
  Span callee = l->frame->function->span;
  /* A callee under other macros than its callers is never entered. */
  if (node->macro) return true;
  if (node->kind == NODE_VAR) {
    const Var *var = node->var;
    return (var->storage == STORAGE_GLOBAL || var->storage == STORAGE_THREAD) &&
           !is_local_name(l, var->name) && var->where.begin < l->around->function->span.begin &&
           !span_contains(callee, var->where);
  }
  const char *text = l->unit->source->bytes;
  return node->name && callee.begin < l->span.begin && !is_local_name(l, node->name) &&
         !(names_size(node) && l->frame->function->hides_locals) && !words_in_span(text, callee, "enum") &&
         !words_in_span(text, callee, "typedef");
}

static bool is_active(const Frame *frame, const Function *function) {
  return frame && (frame->function == function || is_active(frame->caller, function));
}

static bool takes_only_numbers(const Function *function) {
  for (int p = 0; p < function->parameter_count; p++) {
    TypeKind kind = function->parameters[p]->type->kind;
    if (kind < TYPE_BOOL || kind > TYPE_COMPLEX) return false;
  }
  return true;
}

static bool may_be_interposed(const Lifter *l, const Function *function) {
  return l->unit->modes.interposes && function_is_interposable(function);
}

/* The compiler may take other branches of an #if than the parser did, and an alias needs its definition. */
static bool has_alias(const Lifter *l, const Function *function) {
  return l->around->options->has_aliases && table_get(&l->unit->macros, hash_string("__ELF__")) &&
         span_exists(function->span) && span_exists(function->body->span) && guard_may_name(l, function) &&
         !preprocessing_group_at(l->unit->preprocessing, function->body->span);
}

static bool can_enter(Lifter *l, const Node *call) {
  const Function *function = call->function;
  const char *obstacle = NULL;
  if (function->is_from_system && l->unit->modes.is_freestanding && !library_is_builtin(function))
    obstacle = "may be any function under -ffreestanding or -fno-builtin";
  else if (!function->body)
    obstacle = function->is_from_system ? "is a library function whose effects are not modelled"
                                        : "is not defined in this file or its headers";
  else if (function->summary_symbol && is_local_name(l, function->name))
    obstacle = "a local variable hides from the run-time test";
  else if (function->is_replaceable)
    obstacle = "may be another function under other flags or at link time";
  else if (may_be_interposed(l, function) && !has_alias(l, function))
    obstacle = "another library may replace under -fPIC, unless it is static, inline or hidden";
  else if (function->is_variadic || function->parameter_count != call->kid_count)
    obstacle = "takes varying arguments";
  else if (function == l->around->function ||
           (is_active(l->frame, function) && !takes_only_numbers(function)))
    obstacle = "is recursive";
  else if (l->frame && l->frame->call_depth == MAX_CALL_DEPTH)
    obstacle = "lies too deep in a chain of calls";
  else if (span_exists(function->span) && span_has_directive(l->unit, function->span))
    obstacle = "has a directive in its body";
  if (obstacle)
    give_up(l, REASON_UNKNOWN_CALL, call, "%s calls `%s`, which %s", walked_code(l), function->name,
            obstacle);
  return !obstacle;
}

static void pass_argument(Lifter *l, const Var *parameter, Value value, const Type *type) {
  Variable *variable = variable_of(l, parameter);
  variable->is_local = true;
  if (!variable_has_slot(variable)) return;
  const Node *node = value.node;
  value = convert_value(l, value, type, parameter->type);
  /* The type of an array of variable length cannot be named outside the callee. */
  const Type *element = parameter->type->element;
  value.node = element && element->kind == TYPE_ARRAY && !element->size ? NULL : node;
  slot_set(l, variable, value_complete(l, as_stored(l, value, parameter->type), parameter->type));
}

/* A struct that neither side changes need not be told from its copy, so its fields stay invariant. */
static const Value *shared_struct(Lifter *l, const Function *function, const Var *parameter,
                                  const Node *argument) {
  argument = node_without_conversions(argument);
  if (parameter->type->kind != TYPE_RECORD || parameter->is_address_taken || argument->kind != NODE_VAR ||
      changes_part(function->body, parameter))
    return NULL;
  Value place = locate_place(l, argument);
  if (!place.node || !base_is_unaliased(place.base) || place.base->variable->write_count) return NULL;
  return COPY(l->scratch, Value, &place);
}

/* The symbol is another name of the function, if that still is what it was taken for, and else null. */
static void pin_callee(Lifter *l, const Function *function, const char *symbol) {
  static const char TEST[] = "__extension__({ extern void %s(void) __attribute__((__weak__, "
                             "__visibility__(\"hidden\"))); %s == (void (*)(void))%s; })";
  commit_needs(l, need_pin(l, arena_format(l->arena, TEST, symbol, symbol, function->name)));
}

static Value enter(Lifter *l, const Node *call, const Value *arguments) {
  const Function *function = call->function;
  if (function->summary_symbol) pin_callee(l, function, function->summary_symbol);
  if (may_be_interposed(l, function))
    pin_callee(l, function, arena_format(l->arena, ALIAS_PREFIX "%s", function->name));
  /* One walk with unknown arguments stands for the calls at every depth. */
  bool is_recursive = knows_lesson(l, LESSON_RECURSIVE, (uintptr_t)function);
  for (int p = 0; p < function->parameter_count; p++) {
    const Type *type = call->kids[p]->type;
    variable_of(l, function->parameters[p])->copy_of =
        shared_struct(l, function, function->parameters[p], call->kids[p]);
    pass_argument(l, function->parameters[p], is_recursive ? value_unknown(l, type) : arguments[p], type);
  }
  Frame *caller = l->frame;
  Frame frame = {caller, function, call, .call_depth = caller ? caller->call_depth + 1 : 1,
                 .returns.exists = true};
  Landing breaks = l->breaks, continues = l->continues;
  State outside = state_copy(l, &l->state);
  l->frame = &frame;
  l->breaks = l->continues = (Landing){0};
  run_statement(l, function->body);
  bool has_result = frame.returns.count && !l->state.is_reachable;
  l->frame = caller;
  l->breaks = breaks;
  l->continues = continues;
  /* No followed variable of the caller is within the callee's reach. */
  l->state = outside;
  for (int p = 0; p < function->parameter_count; p++) slot_clear(l, variable_of(l, function->parameters[p]));
  return has_result ? frame.result : (Value){0};
}

Value evaluate_call(Lifter *l, const Node *call) {
  Value *arguments = NEW_ARRAY(l->scratch, Value, call->kid_count);
  for (int k = 0; k < call->kid_count; k++) arguments[k] = evaluate_value(l, call->kids[k]);
  return evaluate_call_with(l, call, arguments);
}

Value evaluate_call_with(Lifter *l, const Node *call, const Value *arguments) {
  const Function *function = call->function;
  Value result = {0};
  if (function->is_from_system && call_library(l, call, arguments, &result)) return result;
  if (!can_enter(l, call)) return result;
  if (!is_active(l->frame, function)) return enter(l, call, arguments);
  learn_lesson(l, LESSON_RECURSIVE, (uintptr_t)function);
  return result;
}
