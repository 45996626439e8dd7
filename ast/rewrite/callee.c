#include "ast/rewrite/callee.h"

#include "ast/flow/liveness.h"
#include "ast/flow/words.h"
#include "ast/node.h"
#include "ast/print.h"
#include "ast/rewrite/blocks.h"

#include <string.h>

enum { MAX_CALLEE_NODES = 1500 };

typedef LIST(const char *) Words;

/* The names that a function declares, and those that it takes from around it. */
typedef struct {
  Arena *arena;
  const Unit *unit;
  Words locals, free;
  Words spelled; /* in text that is copied as it is: types, macros and sizeof */
  Words tags;    /* of structs, unions and enums, which no variable can hide */
  Words shown;   /* the macros that nodes remember, among other words */
  bool has_static, has_macro_statement;
  LIST(Span) unknown; /* local typedefs and enums among them */
} Vocabulary;

static bool has_word(Words words, const char *word) {
  for (int w = 0; w < words.count; w++)
    if (!strcmp(words.items[w], word)) return true;
  return false;
}

static void add_word(Arena *arena, Words *words, const char *word) {
  if (!has_word(*words, word)) PUSH(arena, *words, word);
}

static void add_words(Arena *arena, Words *words, const char *bytes, Span span) {
  for (Span word; words_next(bytes, &span, &word);)
    add_word(arena, words, arena_substring(arena, bytes + word.begin, word.end - word.begin));
}

static void add_spelling(Vocabulary *v, const char *text) {
  bool is_tag = false;
  for (Span rest = {0, text ? (uint32_t)strlen(text) : 0}, word; words_next(text, &rest, &word);) {
    add_words(v->arena, is_tag ? &v->tags : &v->spelled, text, word);
    is_tag = words_in_span(text, word, "struct") || words_in_span(text, word, "union") ||
             words_in_span(text, word, "enum");
  }
}

static bool add_expanded_name(const Node *node, void *context) {
  if (node->var) add_spelling(context, node->var->name);
  return true;
}

static void note_local(Vocabulary *v, const Var *variable) {
  add_word(v->arena, &v->locals, variable->name);
  add_spelling(v, var_declare(v->arena, variable, ""));
}

static bool note_names(const Node *node, void *context) {
  Vocabulary *v = context;
  const char *texts[] = {node->macro, node->name, node->specifiers};
  for (int t = 0; t < COUNT_OF(texts); t++)
    if (texts[t]) add_words(v->arena, &v->shown, texts[t], (Span){0, (uint32_t)strlen(texts[t])});
  v->has_macro_statement |= node->macro && node_is_statement(node);
  if (node->kind == NODE_DECLARE) {
    note_local(v, node->var);
    v->has_static |= !var_is_automatic(node->var);
  }
  if (node->kind == NODE_VAR && !var_is_automatic(node->var)) add_word(v->arena, &v->free, node->var->name);
  if (node->function) add_word(v->arena, &v->free, node->function->name);
  if (node->kind == NODE_CAST && !node->is_implicit) add_spelling(v, node->type->spelling);
  if (node->is_symbolic) add_spelling(v, node->name);
  if (node->macro) node_visit(node, add_expanded_name, v);
  if (node->kind == NODE_UNKNOWN) PUSH(v->arena, v->unknown, node->where);
  return true;
}

static Vocabulary vocabulary_of(Arena *arena, const Unit *unit, const Function *function) {
  Vocabulary v = {arena, unit};
  for (int p = 0; p < function->parameter_count; p++) note_local(&v, function->parameters[p]);
  add_spelling(&v, function->result->spelling);
  node_visit(function->body, note_names, &v);
  return v;
}

static bool may_define_type(const Vocabulary *caller, const char *word) {
  for (int u = 0; u < caller->unknown.count; u++)
    if (words_in_span(caller->unit->source->bytes, caller->unknown.items[u], word)) return true;
  return false;
}

static bool is_hidden_by(const Vocabulary *caller, const char *word) {
  return may_define_type(caller, word) || has_word(caller->locals, word);
}

/* An object-like macro in the body that left no node, so that a copy would lose it; or NULL. */
static const char *unseen_macro(const Vocabulary *own, const Function *callee) {
  const Source *source = own->unit->source;
  for (Span rest = callee->body->span, word; words_next(source->bytes, &rest, &word);) {
    const char *after = source->bytes + word.end, *name = source_text(own->arena, source, word);
    if (after[strspn(after, " \t\r\n")] != '(' && table_get(&own->unit->macros, hash_string(name)) &&
        !has_word(own->shown, name) && !has_word(own->free, name) && !trivia_comment_holds(own->unit, word))
      return name;
  }
  return NULL;
}

static bool is_keyword(const char *word) {
  return (word[0] >= '0' && word[0] <= '9') ||
         words_in_text(
             "char short int long float double signed unsigned const struct union enum void sizeof static "
             "if else for while do return restrict inline",
             word);
}

/* Whether the text between the two functions may declare, define or undefine `word` at file scope. */
static bool is_named_between(const Unit *unit, Span gap, bool callee_is_later, const char *word) {
  const char *bytes = unit->source->bytes;
  for (const Trivia *t = unit->trivia; t < unit->trivia + unit->trivia_count; t++) {
    if (t->kind != TRIVIA_DIRECTIVE || !span_contains(gap, t->span)) continue;
    Span rest = t->span, command, subject;
    if (!words_next(bytes, &rest, &command) || words_in_span(bytes, command, "pragma")) continue;
    if (!words_in_span(bytes, command, "define")) return true;
    if (words_next(bytes, &rest, &subject) && words_in_span(bytes, subject, word)) return true;
  }
  if (!callee_is_later) return false;
  uint32_t from = gap.begin;
  for (int f = 0; f < unit->function_count; f++) {
    Span span = unit->functions[f]->span;
    if (span.end <= gap.begin || span.begin > gap.end) continue;
    if (span.begin > from && words_in_span(bytes, (Span){from, span.begin}, word)) return true;
    if (span.begin >= gap.begin && !strcmp(unit->functions[f]->name, word)) return true;
    from = span.end;
  }
  return false;
}

/* Whether #if could give the callee another body than the one that was parsed, while the call stays. */
static bool is_conditional(const Unit *unit, const Function *callee, Span gap) {
  int depth = 0;
  for (const Trivia *t = unit->trivia; t < unit->trivia + unit->trivia_count; t++) {
    if (t->kind != TRIVIA_COMMENT && t->kind != TRIVIA_HINT_PRAGMA && span_contains(callee->span, t->span))
      return true;
    Span rest = t->span, word;
    if (t->kind != TRIVIA_CONDITIONAL || !span_contains(gap, t->span) ||
        !words_next(unit->source->bytes, &rest, &word))
      continue;
    const char *command = unit->source->bytes + word.begin;
    if (!strncmp(command, "if", 2))
      depth++;
    else if (!depth)
      return true;
    else
      depth -= !strncmp(command, "endif", 5);
  }
  return depth && gap.end == callee->span.begin;
}

static const char *scope_obstacle(Arena *arena, const RewriteSite *site, const Function *callee,
                                  Vocabulary *own) {
  const Unit *unit = site->unit;
  for (int w = 0; w < own->spelled.count; w++) {
    if (has_word(own->locals, own->spelled.items[w]))
      return arena_format(arena, "names `%s` in a type, a macro or sizeof", own->spelled.items[w]);
    add_word(arena, &own->free, own->spelled.items[w]);
  }
  Vocabulary caller = vocabulary_of(arena, unit, site->function);
  for (int w = 0; w < own->free.count; w++)
    if (!is_keyword(own->free.items[w]) && is_hidden_by(&caller, own->free.items[w]))
      return arena_format(arena, "uses `%s`, which the caller hides", own->free.items[w]);
  for (int t = 0; t < own->tags.count; t++)
    if (may_define_type(&caller, own->tags.items[t]))
      return arena_format(arena, "uses `%s`, which the caller hides", own->tags.items[t]);
  if (!span_exists(callee->span)) return NULL;
  bool is_later = callee->span.begin > site->span.begin;
  Span gap =
      is_later ? (Span){site->span.begin, callee->span.begin} : (Span){callee->span.end, site->span.end};
  if (is_conditional(unit, callee, gap)) return "depends on a directive";
  add_words(arena, &own->free, unit->source->bytes, callee->span);
  for (int w = 0; w < own->free.count; w++) {
    const char *word = own->free.items[w];
    if (!is_keyword(word) && !has_word(own->locals, word) && !has_word(caller.free, word) &&
        is_named_between(unit, gap, is_later, word))
      return arena_format(arena, "uses `%s`, which may not mean the same at the call", word);
  }
  return NULL;
}

const char *callee_obstacle(Arena *arena, const RewriteSite *site, const Function *callee) {
  if (callee->is_replaceable) return "may have another definition than the one seen here";
  if (callee->hides_locals) return "names its own variables in `sizeof`, a type or an assertion";
  if (callee->is_variadic) return "takes a variable number of arguments";
  if (type_has_const_part(callee->result)) return "returns a struct with a const member";
  if (callee == site->function) return "holds the loop itself";
  if (callee->summary_symbol) return "is defined in another file";
  if (node_size(callee->body) > MAX_CALLEE_NODES) return "is too large";
  Vocabulary own = vocabulary_of(arena, site->unit, callee);
  if (own.has_static) return "declares a static variable";
  if (own.has_macro_statement) return "holds a macro that stands for statements";
  const char *macro = unseen_macro(&own, callee);
  if (macro) return arena_format(arena, "uses `%s`, which is no whole expression", macro);
  if (own.unknown.count || (!span_exists(callee->span) && node_contains(callee->body, NODE_ASSERT)) ||
      node_contains(callee->body, NODE_LABEL) || node_contains(callee->body, NODE_STRING))
    return "holds code that cannot be copied";
  for (int w = 0; w < own.locals.count; w++)
    if (flow_is_named_unseen(site->unit, callee->body, own.locals.items[w]))
      return arena_format(arena, "passes `%s` to a macro that ignores it", own.locals.items[w]);
  return scope_obstacle(arena, site, callee, &own);
}
