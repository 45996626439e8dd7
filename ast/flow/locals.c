/* A local qualifies only if every appearance of its name in the function's text is understood. */
#include "ast/flow/locals.h"

#include "ast/flow/words.h"
#include "ast/node.h"

#include <ctype.h>
#include <string.h>

/* With these, a field would not be the same object as the variable. */
static const char *const UNFIT_WORDS[] = {
    "auto",     "__auto_type", "constexpr", "typeof", "__typeof", "__typeof__",  "typeof_unqual",
    "_Alignas", "alignas",     "asm",       "__asm",  "__asm__",  "__attribute", "__attribute__"};

typedef struct {
  Arena *arena;
  const Unit *unit;
  const Function *function;
  /* For the local being examined. */
  const Var *var;
  Table mentions;     /* by offset, the Mention that starts there */
  LIST(Span) sizeofs; /* without macros in them */
  LIST(Span) strings;
  bool has_hidden_use;
} Survey;

typedef struct {
  int missing; /* uses of this macro argument that are not the variable */
} Mention;

static bool is_comment_or_hint(const Trivia *trivia) {
  return trivia->kind == TRIVIA_COMMENT || trivia->kind == TRIVIA_HINT_PRAGMA;
}

/* Under other directives the text may change its meaning as it moves, and `pack` would misalign fields. */
static bool is_plain_text(const Unit *unit, const Function *function) {
  Span span = function->span;
  if (!span_exists(span) || function->body->kind != NODE_BLOCK || !span_exists(function->body->span) ||
      memchr(unit->source->bytes + span.begin, 0, span.end - span.begin))
    return false;
  for (const Trivia *trivia = unit->trivia; trivia < unit->trivia + unit->trivia_count; trivia++) {
    if (is_comment_or_hint(trivia)) continue;
    if ((trivia->span.begin < span.end && span.begin < trivia->span.end) ||
        (trivia->kind == TRIVIA_DIRECTIVE && words_in_span(unit->source->bytes, trivia->span, "pack")))
      return false;
  }
  return true;
}

static void note_mention(Survey *survey, const Node *node) {
  if (!span_exists(node->span) || node->argument_uses < 0 ||
      strcmp(source_text(survey->arena, survey->unit->source, node->span), node->var->name) != 0) {
    survey->has_hidden_use = true;
    return;
  }
  Mention *mention = table_get(&survey->mentions, node->span.begin);
  if (!mention) {
    mention = COPY(survey->arena, Mention, &(Mention){node->argument_uses ? node->argument_uses : 1});
    table_put(survey->arena, &survey->mentions, node->span.begin, mention);
  }
  mention->missing--;
}

static bool note_node(const Node *node, void *context) {
  Survey *survey = context;
  if (node->kind == NODE_VAR && node->var == survey->var) note_mention(survey, node);
  if (!span_exists(node->span)) return true;
  const char *text = survey->unit->source->bytes + node->span.begin;
  if (node->kind == NODE_STRING && !words_name_macro(survey->unit, node->span) && *text == '"')
    PUSH(survey->arena, survey->strings, node->span);
  if (node->kind == NODE_INTEGER && node->is_symbolic && !node->argument_uses &&
      !strncmp(text, "sizeof", strlen("sizeof")) && !words_name_macro(survey->unit, node->span))
    PUSH(survey->arena, survey->sizeofs, node->span);
  return true;
}

static bool is_within(const Span *spans, int count, Span word) {
  while (count && !span_contains(spans[count - 1], word)) count--;
  return count > 0;
}

static bool names_member(const Unit *unit, Span word) {
  const char *before = unit->source->bytes + word.begin - 1;
  return before[0] == '.' || (before[0] == '>' && before[-1] == '-' && before[-2] != '-');
}

/* Not a tag, a member or a part of a literal. */
static bool is_plain_operand(const Unit *unit, Span word) {
  const char *before = unit->source->bytes + word.begin - 1;
  while (isspace((unsigned char)*before)) before--;
  return strchr("(*[", *before) || !strncmp(before + 1 - strlen("sizeof"), "sizeof", strlen("sizeof"));
}

static bool account_for(const Survey *survey, Span word, Local *local) {
  const Mention *mention = table_get(&survey->mentions, word.begin);
  if (word.begin == survey->var->where.begin) return true;
  if (!mention && (trivia_comment_holds(survey->unit, word) || names_member(survey->unit, word) ||
                   is_within(survey->strings.items, survey->strings.count, word)))
    return true;
  PUSH(survey->arena, local->uses, word.begin);
  if (mention) return !mention->missing;
  return word.begin >= local->statement->span.end && is_plain_operand(survey->unit, word) &&
         is_within(survey->sizeofs.items, survey->sizeofs.count, word);
}

/* A macro may name it where no tree shows that: under sizeof, or under another -D. */
static bool is_named_in_directive(const Unit *unit, const char *name) {
  for (const Trivia *trivia = unit->trivia; trivia < unit->trivia + unit->trivia_count; trivia++)
    if (trivia->kind == TRIVIA_DIRECTIVE && words_in_span(unit->source->bytes, trivia->span, name) &&
        words_in_span(unit->source->bytes, trivia->span, "define"))
      return true;
  return table_get(&unit->macros, hash_string(name)) != NULL;
}

static bool find_uses(Arena *arena, const Unit *unit, const Function *function, Local *local) {
  const Var *var = local->declaration->var;
  Survey survey = {arena, unit, function, var};
  node_visit(function->body, note_node, &survey);
  if (survey.has_hidden_use || is_named_in_directive(unit, var->name)) return false;
  size_t length = strlen(var->name);
  for (Span rest = function->body->span, word; words_next(unit->source->bytes, &rest, &word);)
    if (word.end - word.begin == length && !memcmp(unit->source->bytes + word.begin, var->name, length) &&
        !account_for(&survey, word, local))
      return false;
  /* A name that a continued line cuts in two is no word. */
  int seen = 0;
  for (int u = 0; u < local->uses.count; u++)
    seen += table_get(&survey.mentions, local->uses.items[u]) != NULL;
  return (size_t)seen == survey.mentions.count;
}

static bool type_fits(const Type *type) {
  if (type->kind == TYPE_OTHER || !type->size || type->is_const || type->is_atomic || type->is_restrict)
    return false;
  if (type->kind == TYPE_ARRAY) return type_fits(type->element);
  return !type->field_count || type->fields[type->field_count - 1].type->size;
}

/* An initializer becomes an assignment, which C89 allows only after all declarations. */
static bool initializer_fits(const Unit *unit, const Node *declaration) {
  const Node *value = declaration->kids[0];
  TypeKind kind = declaration->var->type->kind;
  return !value || (unit->standard >= 1999 && kind != TYPE_ARRAY && kind != TYPE_RECORD &&
                    node_without_conversions(value)->kind != NODE_INIT_LIST);
}

static bool type_mentions(const Node *declaration, const char *word) {
  return words_in_text(declaration->specifiers, word) || words_in_text(declaration->name, word);
}

static bool declaration_fits(const Unit *unit, const Node *body, const Node *declaration) {
  const Var *var = declaration->var;
  if (var->storage != STORAGE_LOCAL || var->is_register || !type_fits(var->type) ||
      !initializer_fits(unit, declaration) || strstr(declaration->specifiers, "[[") ||
      strstr(declaration->name, "[["))
    return false;
  for (int w = 0; w < COUNT_OF(UNFIT_WORDS); w++)
    if (type_mentions(declaration, UNFIT_WORDS[w])) return false;
  /* Its type moves up, past the other declarations. */
  for (int s = 0; s < body->kid_count; s++)
    for (int k = 0; body->kids[s]->kind == NODE_DECLARATIONS && k < body->kids[s]->kid_count; k++)
      if (body->kids[s]->kids[k] != declaration &&
          type_mentions(declaration, body->kids[s]->kids[k]->var->name))
        return false;
  return true;
}

/* A macro that expands to nothing is in no declaration's spelling, so it would be lost. */
static bool has_unseen_macro(Arena *arena, const Unit *unit, const Node *statement) {
  for (Span rest = statement->span, word; words_next(unit->source->bytes, &rest, &word);) {
    bool is_kept = !words_name_macro(unit, word);
    for (int k = 0; k < statement->kid_count && !is_kept; k++) {
      const Node *declaration = statement->kids[k], *value = declaration->kids[0];
      is_kept = type_mentions(declaration, source_text(arena, unit->source, word)) ||
                (value && span_contains(value->span, word));
    }
    if (!is_kept) return true;
  }
  return false;
}

/* Whether all but the initializers can be written afresh, and nothing is lost by that. */
static bool can_be_respelled(Arena *arena, const Unit *unit, const Node *statement) {
  if (!span_exists(statement->span) || statement->argument_uses || trivia_starts_in(unit, statement->span))
    return false;
  for (int k = 0; k < statement->kid_count; k++) {
    const Node *declaration = statement->kids[k], *value = declaration->kids[0];
    const Var *var = declaration->var;
    if (!declaration->specifiers || !declaration->name || declaration->is_respelled ||
        !span_contains(statement->span, var->where) ||
        strcmp(source_text(arena, unit->source, var->where), var->name) != 0 ||
        (value && (!span_contains(statement->span, value->span) || value->argument_uses)))
      return false;
    if (statement->kid_count > 1 &&
        (type_mentions(declaration, "sizeof") || strchr(declaration->specifiers, '(')))
      return false;
  }
  return !has_unseen_macro(arena, unit, statement);
}

static int64_t element_bytes(const Type *type) {
  return type->kind == TYPE_ARRAY ? element_bytes(type->element) : type->size;
}

static bool points_into(const Node *node, const Var *var) {
  return (node->type->kind == TYPE_POINTER || node->type->kind == TYPE_ARRAY) && node_mentions(node, var);
}

/* Compilers align an array beyond its type, but not a field. Code that reads one as a wider type, or with
   x86's vector intrinsics, relies on that. */
static bool needs_alignment(const Node *node, const Var *var) {
  if (!node) return false;
  bool widens = node->kind == NODE_CAST && node->type->kind == TYPE_POINTER &&
                element_bytes(node->type->element) > element_bytes(var->type);
  bool is_intrinsic = node->kind == NODE_CALL && !strncmp(node->function->name, "_mm", strlen("_mm"));
  for (int k = 0; k < node->kid_count; k++)
    if (((widens || is_intrinsic) && points_into(node->kids[k], var)) || needs_alignment(node->kids[k], var))
      return true;
  return false;
}

static bool lives_in_memory(const Var *var) {
  return var->is_address_taken || var->type->is_volatile || var->type->kind == TYPE_ARRAY ||
         var->type->kind == TYPE_RECORD;
}

Locals locals_for_frame(Arena *arena, const Unit *unit, const Function *function, bool with_scalars) {
  Locals locals = {0};
  if (!is_plain_text(unit, function)) return locals;
  const Node *body = function->body;
  for (int s = 0; s < body->kid_count; s++) {
    const Node *statement = body->kids[s];
    /* It may declare a type that later locals need. */
    if (statement->kind == NODE_UNKNOWN && locals.count) break;
    if (statement->kind != NODE_DECLARATIONS || !can_be_respelled(arena, unit, statement)) continue;
    for (int k = 0; k < statement->kid_count && locals.count < MAX_FRAME_LOCALS; k++) {
      Local local = {statement->kids[k], statement};
      const Var *var = local.declaration->var;
      if (var->type->kind == TYPE_ARRAY && unit->pointer_bytes > 2 && needs_alignment(body, var)) continue;
      if ((with_scalars || lives_in_memory(var)) && declaration_fits(unit, body, local.declaration) &&
          find_uses(arena, unit, function, &local))
        PUSH(arena, locals, local);
    }
  }
  return locals;
}
