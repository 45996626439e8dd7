#include "target/harness/inputs.h"

#include "ast/flow/words.h"
#include "ast/node.h"

#include <string.h>

const Type *type_innermost(const Type *type) {
  while (type->kind == TYPE_ARRAY) type = type->element;
  return type;
}

bool type_has_variable_length(const Type *type) {
  for (; type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER; type = type->element)
    if (type->kind == TYPE_ARRAY && !type->size) return true;
  return false;
}

static bool is_constant_type(const Type *type) { return type->is_const || type_innermost(type)->is_const; }

/* Returns -1 for a variable that is no input. */
static int inputs_index(const Inputs *inputs, const Var *variable) {
  for (int v = 0; v < inputs->variables.count; v++)
    if (inputs->variables.items[v].variable == variable) return v;
  return -1;
}

typedef struct {
  Arena *arena;
  Inputs *inputs;
  LIST(const Node *) followers; /* the statements that run after the region, in order */
  Table seen_functions;
} Finder;

static Declaration *declaration_of(const Inputs *inputs, const Var *variable) {
  for (int d = 0; d < inputs->scope.count; d++)
    if (inputs->scope.items[d].variable == variable) return &inputs->scope.items[d];
  return NULL;
}

static bool is_constant(const Inputs *inputs, const Node *node) {
  if (!node) return true;
  if (node->kind == NODE_CALL || node->kind == NODE_UNKNOWN || node->kind == NODE_ASSIGN) return false;
  if (node->kind == NODE_VAR) {
    const Declaration *declaration = declaration_of(inputs, node->var);
    return declaration ? declaration->node != NULL : is_constant_type(node->var->type);
  }
  for (int k = 0; k < node->kid_count; k++)
    if (!is_constant(inputs, node->kids[k])) return false;
  return true;
}

/* The parser does not model typedefs, tags and prototypes, so their text is copied, unless it would run code.
 */
static bool declares_types(const Finder *finder, const Node *statement) {
  static const char kind[] = "declaration";
  if (statement->kind != NODE_UNKNOWN || strncmp(statement->name, kind, strlen(kind)) != 0) return false;
  const char *text = source_text(finder->arena, finder->inputs->region->unit->source, statement->where);
  const char *after_members = strrchr(text, '}');
  const char *equals = strchr(text, '='), *members = strchr(text, '{');
  return !equals || (members && after_members && members < equals && !strchr(after_members, '='));
}

static void declare(Finder *finder, const Node *statement) {
  if (!statement) return;
  if (declares_types(finder, statement) && span_exists(statement->span))
    PUSH(finder->arena, finder->inputs->scope, (Declaration){NULL, statement, .input = -1});
  if (statement->kind == NODE_DECLARE) {
    const Node *initializer = statement->kid_count ? statement->kids[0] : NULL;
    if (!is_constant_type(statement->var->type) || !is_constant(finder->inputs, initializer))
      initializer = NULL;
    PUSH(finder->arena, finder->inputs->scope, (Declaration){statement->var, initializer, .input = -1});
  }
  bool holds_declarations = statement->kind == NODE_DECLARATIONS || statement->kind == NODE_UNKNOWN ||
                            statement->kind == NODE_LABEL || statement->kind == NODE_CASE;
  for (int k = 0; k < statement->kid_count && holds_declarations; k++) declare(finder, statement->kids[k]);
}

/* Goes down to the region, noting what is declared before it and what follows it. */
static void descend(Finder *finder, const Node *node) {
  Span span = finder->inputs->region->span;
  int at = 0;
  for (; at < node->kid_count && (!node->kids[at] || node->kids[at]->where.end <= span.begin); at++)
    declare(finder, node->kids[at]);
  if (at < node->kid_count && node->kids[at]->where.begin < span.begin) descend(finder, node->kids[at]);
  for (; at < node->kid_count && node->kind == NODE_BLOCK; at++)
    if (node->kids[at]->where.begin >= span.end) PUSH(finder->arena, finder->followers, node->kids[at]);
}

static void add_variable(Finder *finder, const Var *variable, bool is_local) {
  if (inputs_index(finder->inputs, variable) < 0)
    PUSH(finder->arena, finder->inputs->variables, (Variable){variable, is_local, !is_local});
}

static bool note_use(const Node *node, void *context) {
  Finder *finder = context;
  if (node->kind == NODE_CALL && node->function->body &&
      !table_get(&finder->seen_functions, (uintptr_t)node->function)) {
    table_put(finder->arena, &finder->seen_functions, (uintptr_t)node->function, node);
    node_visit(node->function->body, note_use, finder);
  }
  if (node->kind != NODE_VAR) return true;
  Declaration *declaration = declaration_of(finder->inputs, node->var);
  bool is_global = node->var->storage == STORAGE_GLOBAL || node->var->storage == STORAGE_THREAD;
  if (declaration)
    declaration->is_used = true;
  else if (is_global && !is_constant_type(node->var->type))
    add_variable(finder, node->var, false);
  return true;
}

/* The tree shows neither the lengths in a type nor the operand of a constant sizeof. Marks the variables
   before `end` that `text` names. */
static void note_words(Inputs *inputs, int end, const char *text, bool *named) {
  for (int d = 0; d < end; d++) {
    Declaration *declaration = &inputs->scope.items[d];
    if (!declaration->variable || !words_in_text(text, declaration->variable->name)) continue;
    declaration->is_used = true;
    if (named) named[d] = true;
  }
}

static void choose_locals(Finder *finder) {
  Inputs *inputs = finder->inputs;
  const Source *source = inputs->region->unit->source;
  bool *is_length = NEW_ARRAY(finder->arena, bool, inputs->scope.count);
  note_words(inputs, inputs->scope.count, source_text(finder->arena, source, inputs->region->span), NULL);
  for (int d = inputs->scope.count - 1; d >= 0; d--) {
    const Declaration *declaration = &inputs->scope.items[d];
    const Var *variable = declaration->variable;
    if (variable && declaration->is_used && type_has_variable_length(variable->type))
      note_words(inputs, d, variable->type->canonical, is_length);
  }
  for (int d = 0; d < inputs->scope.count; d++) {
    Declaration *declaration = &inputs->scope.items[d];
    if (!declaration->is_used || declaration->node) continue;
    declaration->input = inputs->variables.count;
    add_variable(finder, declaration->variable, true);
    inputs->variables.items[declaration->input].is_length = is_length[d];
  }
}

typedef enum { USE_NONE, USE_READ, USE_OTHER } Use;

static Use first_use(const Node *node, const Var *variable) {
  if (!node) return USE_NONE;
  if (node->kind == NODE_VAR) return node->var == variable ? USE_READ : USE_NONE;
  if (node->kind == NODE_GOTO || node->kind == NODE_BREAK || node->kind == NODE_CONTINUE) return USE_OTHER;
  bool may_write = node->kind == NODE_UNKNOWN || node->op == OP_ADDRESS;
  if (may_write && node_mentions(node, variable)) return USE_OTHER;
  if (node->kind == NODE_ASSIGN && node->op == OP_NONE && node_without_parens(node->kids[0])->var == variable)
    return first_use(node->kids[1], variable) == USE_READ ? USE_READ : USE_OTHER;
  for (int k = 0; k < node->kid_count; k++) {
    /* A `for` runs its body before its step. */
    Use use = first_use(node->kids[node->kind == NODE_FOR && k >= 2 ? 5 - k : k], variable);
    if (use) return use;
  }
  return node->kind == NODE_RETURN ? USE_OTHER : USE_NONE;
}

/* A second opinion, lest a last value that the lifter forgot be missed by the harness too. */
static bool is_plainly_read_later(const Finder *finder, const Var *variable) {
  if (variable->type->kind == TYPE_ARRAY || variable->type->kind == TYPE_RECORD) return false;
  Use use = USE_NONE;
  for (int f = 0; f < finder->followers.count && !use; f++)
    use = first_use(finder->followers.items[f], variable);
  return use == USE_READ;
}

typedef struct {
  const Var *variable;
  bool is_assigned;
} AssignmentSearch;

static bool find_assignment(const Node *node, void *context) {
  AssignmentSearch *search = context;
  if (node->kind == NODE_ASSIGN && node_without_parens(node->kids[0])->var == search->variable)
    search->is_assigned = true;
  return true;
}

static bool is_result(const Region *region, const Var *variable) {
  for (int a = 0; a < region->array_count; a++) {
    const Array *array = &region->arrays[a];
    if (array->kind == ARRAY_VARIABLE && array->variable == variable && !array->is_temporary) return true;
  }
  AssignmentSearch search = {variable};
  for (int e = 0; e < region->epilogue_count; e++) node_visit(region->epilogue[e], find_assignment, &search);
  return search.is_assigned;
}

static bool is_behind(const Array *array, const Var *pointer) {
  return array->kind == ARRAY_MEMORY && array->base.expression && array->base.expression->var == pointer;
}

static bool is_only_scratch(const Region *region, const Var *pointer) {
  bool is_private = false;
  for (const Array *array = region->arrays; array < region->arrays + region->array_count; array++) {
    if (is_behind(array, pointer) && !array->is_temporary) return false;
    is_private |= is_behind(array, pointer);
  }
  return is_private;
}

bool inputs_own_scratch(const Inputs *inputs, const Array *array) {
  for (int v = 0; v < inputs->variables.count; v++)
    if (inputs->variables.items[v].is_scratch && is_behind(array, inputs->variables.items[v].variable))
      return true;
  return false;
}

const Inputs *inputs_find(Arena *arena, const Region *region, const Region *rewritten) {
  Inputs *inputs = NEW(arena, Inputs);
  inputs->region = region;
  Finder finder = {arena, inputs};
  for (int p = 0; p < region->function->parameter_count; p++)
    PUSH(arena, inputs->scope, (Declaration){region->function->parameters[p], .input = -1});
  descend(&finder, region->function->body);
  for (int r = 0; r < region->root_count; r++) node_visit(region->roots[r], note_use, &finder);
  choose_locals(&finder);
  for (int v = 0; v < inputs->variables.count; v++) {
    Variable *input = &inputs->variables.items[v];
    input->is_scratch = is_only_scratch(rewritten, input->variable);
    input->lives_on |=
        is_result(rewritten, input->variable) || is_plainly_read_later(&finder, input->variable);
  }
  return inputs;
}

static bool move_by(Place *place, const Node *index, const Type *element) {
  index = node_without_conversions(index);
  if (index->kind != NODE_INTEGER || (index->value && !element->size)) return false;
  place->offsets[place->depth] += index->value * element->size;
  return true;
}

bool inputs_target(const Inputs *inputs, const Node *pointer, Place *place) {
  pointer = node_without_parens(pointer);
  if (!pointer->type) return false;
  if (pointer->type->kind == TYPE_ARRAY) return inputs_place(inputs, pointer, place);
  if (pointer->type->kind != TYPE_POINTER) return false;
  if (pointer->kind == NODE_CAST) return inputs_target(inputs, pointer->kids[0], place);
  if (pointer->op == OP_ADDRESS) return inputs_place(inputs, pointer->kids[0], place);
  if (pointer->kind == NODE_BINARY && pointer->op == OP_ADD)
    return inputs_target(inputs, pointer->kids[0], place) &&
           move_by(place, pointer->kids[1], pointer->type->element);
  if (!inputs_place(inputs, pointer, place) || place->depth + 1 == MAX_PLACE_DEPTH) return false;
  place->depth++;
  return true;
}

bool inputs_place(const Inputs *inputs, const Node *lvalue, Place *place) {
  lvalue = node_without_parens(lvalue);
  switch (lvalue->kind) {
  case NODE_VAR: *place = (Place){inputs_index(inputs, lvalue->var)}; return place->input >= 0;
  case NODE_UNARY: return lvalue->op == OP_DEREFERENCE && inputs_target(inputs, lvalue->kids[0], place);
  case NODE_INDEX:
    return inputs_target(inputs, lvalue->kids[0], place) && move_by(place, lvalue->kids[1], lvalue->type);
  case NODE_MEMBER:
    if (!lvalue->field || lvalue->field->is_bit_field ||
        !(lvalue->is_arrow ? inputs_target : inputs_place)(inputs, lvalue->kids[0], place))
      return false;
    place->offsets[place->depth] += lvalue->field->offset;
    return true;
  default: return false;
  }
}
