#include "emit/loops/movable.h"

#include "ast/flow/words.h"
#include "ast/variable_arrays.h"
#include "base/text.h"

#include <string.h>

typedef struct {
  Arena *arena;
  const Region *region;
  Variables locals;
  bool is_found;
} Search;

static bool collect_local(const Node *node, void *context) {
  Search *search = context;
  if (node->kind == NODE_DECLARE && node->where.begin < search->region->span.begin)
    PUSH(search->arena, search->locals, node->var);
  return true;
}

Variables locals_before(Arena *arena, const Region *region) {
  Search search = {arena, region};
  for (int p = 0; p < region->function->parameter_count; p++)
    PUSH(arena, search.locals, region->function->parameters[p]);
  node_visit(region->function->body, collect_local, &search);
  return search.locals;
}

/* The words of some text, and of every macro that it may expand to. */
typedef struct {
  Arena *arena;
  const Unit *unit;
  Table words;
  bool is_open; /* a macro pastes names */
} Vocabulary;

static bool has_word(const Vocabulary *vocabulary, const char *word) {
  return table_get(&vocabulary->words, hash_string(word));
}

static void learn_text(Vocabulary *vocabulary, const char *text);

static void learn_word(Vocabulary *vocabulary, const char *bytes, Span span) {
  const char *word = arena_substring(vocabulary->arena, bytes + span.begin, span.end - span.begin);
  if (has_word(vocabulary, word)) return;
  table_put(vocabulary->arena, &vocabulary->words, hash_string(word), word);
  const Unit *unit = vocabulary->unit;
  for (int d = 0; table_get(&unit->macros, hash_string(word)) && d < unit->definitions.count; d++)
    if (!strcmp(unit->definitions.items[d].name, word))
      learn_text(vocabulary, unit->definitions.items[d].text);
}

static void learn_text(Vocabulary *vocabulary, const char *text) {
  if (!text) return;
  vocabulary->is_open |= strstr(text, "##") != NULL;
  for (Span rest = {0, (uint32_t)strlen(text)}, word; words_next(text, &rest, &word);)
    learn_word(vocabulary, text, word);
}

static Vocabulary vocabulary_of(Arena *arena, const Unit *unit, Span span) {
  Vocabulary vocabulary = {arena, unit};
  for (Span word; words_next(unit->source->bytes, &span, &word);)
    if (!trivia_comment_holds(unit, word)) learn_word(&vocabulary, unit->source->bytes, word);
  return vocabulary;
}

static bool has_any(const Vocabulary *vocabulary, const char *const *words) {
  while (*words && !has_word(vocabulary, *words)) words++;
  return *words;
}

/* A type or a function that is declared in the user's function is unknown before it. */
static bool find_local_declaration(const Node *node, void *context) {
  Search *search = context;
  bool declares_other = node->name && !declares_variable_arrays(node) &&
                        (node->kind == NODE_UNKNOWN ? starts_with(node->name, "declaration")
                                                    : node->kind != NODE_STRING && strchr(node->name, '{'));
  bool is_extern = node->kind == NODE_DECLARE && node->var->storage == STORAGE_GLOBAL;
  search->is_found |= (declares_other || is_extern) && node->where.begin < search->region->span.end;
  return true;
}

static bool has_local_declarations(const Region *region, Span head) {
  const Unit *unit = region->unit;
  Search search = {.region = region,
                   .is_found = memchr(unit->source->bytes + head.begin, '{', head.end - head.begin)};
  for (int t = trivia_before(unit, head.begin); t < trivia_before(unit, region->span.end); t++)
    search.is_found |= unit->trivia[t].kind == TRIVIA_DIRECTIVE;
  node_visit(region->function->body, find_local_declaration, &search);
  return search.is_found;
}

static bool changes_code_generation(Arena *arena, const Unit *unit, Span declaration) {
  static const char *const ATTRIBUTES[] = {"target",
                                           "__target__",
                                           "target_clones",
                                           "optimize",
                                           "__optimize__",
                                           "section",
                                           "__section__",
                                           "no_sanitize",
                                           "no_sanitize_address",
                                           "no_sanitize_thread",
                                           "no_instrument_function",
                                           NULL};
  static const char *const INTRODUCERS[] = {"__attribute__", "__attribute", "gnu", NULL};
  Vocabulary vocabulary = vocabulary_of(arena, unit, declaration);
  return has_any(&vocabulary, ATTRIBUTES) && has_any(&vocabulary, INTRODUCERS);
}

/* On the definition, or on an earlier prototype. */
static bool has_own_attributes(Arena *arena, const Region *region, Span head) {
  const char *bytes = region->unit->source->bytes;
  for (Span rest = {0, head.begin}, word; words_next(bytes, &rest, &word);) {
    if (!words_in_span(bytes, word, region->function->name)) continue;
    while (word.begin && !strchr(";}", bytes[word.begin - 1])) word.begin--;
    word.end += (uint32_t)strcspn(bytes + word.end, ";{");
    if (changes_code_generation(arena, region->unit, word)) return true;
  }
  return changes_code_generation(arena, region->unit, head);
}

static bool is_in_tree(const Region *region, const Var *variable) {
  for (int r = 0; r < region->root_count; r++)
    if (node_mentions(region->roots[r]->original ? region->roots[r]->original : region->roots[r], variable))
      return true;
  return false;
}

/* As the operand of _Generic or typeof, a local leaves no trace in the tree. */
static bool names_what_moves_away(Arena *arena, const Region *region) {
  static const char *const OWN_NAMES[] = {"__func__", "__FUNCTION__", "__PRETTY_FUNCTION__", "assert", NULL};
  static const char *const TYPE_QUERIES[] = {
      "_Generic", "typeof", "__typeof", "__typeof__", "typeof_unqual", "__builtin_types_compatible_p", NULL};
  Vocabulary vocabulary = vocabulary_of(arena, region->unit, region->span);
  if (has_any(&vocabulary, OWN_NAMES)) return true;
  Variables locals = has_any(&vocabulary, TYPE_QUERIES) ? locals_before(arena, region) : (Variables){0};
  for (int l = 0; l < locals.count; l++)
    if (has_word(&vocabulary, locals.items[l]->name) &&
        (locals.items[l]->type->kind == TYPE_ARRAY || !is_in_tree(region, locals.items[l])))
      return true;
  return false;
}

bool region_may_move(const Region *region) {
  const Function *function = region->function;
  /* An inline function with external linkage may not call a static one. */
  if (region->pins_code || (function->is_inline && !function->is_static) ||
      table_get(&region->unit->macros, hash_string("static")))
    return false;
  for (int s = 0; s < region->statement_count; s++)
    if (node_contains(region->statements[s].body, NODE_ASSERT) ||
        node_contains(region->statements[s].body, NODE_UNKNOWN))
      return false;
  Span head = {function->span.begin, function->body->where.begin};
  Arena *scratch = arena_new();
  bool may_move = !has_local_declarations(region, head) && !has_own_attributes(scratch, region, head) &&
                  !names_what_moves_away(scratch, region);
  arena_free(scratch);
  return may_move;
}

static bool learn_kept_text(const Node *node, void *vocabulary) {
  bool is_declaration = node->kind == NODE_DECLARE;
  if (is_declaration) learn_text(vocabulary, node->specifiers);
  if (node->kind == NODE_INTEGER || node->kind == NODE_FLOAT) learn_text(vocabulary, node->macro);
  if (is_declaration || node->kind == NODE_CAST || node->kind == NODE_INTEGER || node->kind == NODE_TEXT)
    learn_text(vocabulary, node->name);
  return true;
}

bool code_hides_local(Arena *arena, const Region *region, const Node *code, VariableUses uses) {
  Vocabulary kept = {arena, region->unit};
  node_visit(code, learn_kept_text, &kept);
  Variables locals = locals_before(arena, region);
  for (int l = 0; l < locals.count && !kept.is_open; l++) {
    const Var *local = locals.items[l];
    if (!has_word(&kept, local->name)) continue;
    const VariableUse *use = find_use(uses, local->name);
    bool is_passed = use && use->variable == local && local->type->kind != TYPE_ARRAY;
    if (!is_passed && (use || !declares_name(code, local->name) || !is_in_tree(region, local))) return true;
  }
  return kept.is_open;
}
