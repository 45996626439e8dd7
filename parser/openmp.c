#include "parser/openmp.h"

#include "ast/preprocessing.h"
#include "base/text.h"

#include <stdlib.h>

static const char CONSTRUCTS[] =
    "parallel for simd sections section single master masked critical ordered task taskloop taskgroup";
static const char EXCLUSIVE[] = "section sections single master masked critical ordered";
/* They only say which thread runs an iteration, and when. */
static const char SCHEDULING[] = "schedule order simdlen safelen aligned nontemporal";
static const char UNDERSTOOD[] = "nowait proc_bind copyin copyprivate untied mergeable final priority depend "
                                 "grainsize num_tasks nogroup hint filter";

typedef struct {
  Arena *arena;
  const Unit *unit;
  OmpDirective *directive;
} Reader;

static bool is_macro(const Reader *reader, const Token *token) {
  return table_get(&reader->unit->macros, hash_string(token->text)) != NULL;
}

static const char *spelled(Arena *arena, Tokens tokens) {
  Text text = text_new(arena);
  for (int t = 0; t < tokens.count; t++) text_format(&text, "%s%s", t ? " " : "", tokens.items[t].text);
  return text.bytes;
}

static Tokens after(Tokens tokens, int count) { return (Tokens){tokens.items + count, tokens.count - count}; }

/* Takes what stands in the parentheses at the start of `*rest`, if there are any. */
static Tokens take_arguments(Tokens *rest) {
  if (!rest->count || !token_is(rest->items, "(")) return (Tokens){0};
  int end = 0;
  for (int depth = 0; end < rest->count && (!end || depth); end++)
    depth += token_is(&rest->items[end], "(") - token_is(&rest->items[end], ")");
  Tokens arguments = {rest->items + 1, end > 1 ? end - 2 : 0};
  *rest = after(*rest, end);
  return arguments;
}

static void note_obstacle(const Reader *reader, const char *clause) {
  if (!reader->directive->obstacle) reader->directive->obstacle = arena_string(reader->arena, clause);
}

static void read_variables(const Reader *reader, const char *clause, Tokens list, OmpVariable like) {
  for (int t = 0, depth = 0; t < list.count; t++) {
    const Token *token = &list.items[t];
    depth += token_is(token, "[") - token_is(token, "]");
    if (token->kind != TOKEN_NAME && !token_is(token, ",")) note_obstacle(reader, clause);
    if (token->kind != TOKEN_NAME || depth) continue;
    reader->directive->is_opaque |= is_macro(reader, token);
    like.name = arena_string(reader->arena, token->text);
    PUSH(reader->arena, reader->directive->variables, like);
  }
}

static void read_reduction(const Reader *reader, Tokens arguments) {
  if (arguments.count < 3 || !token_is(&arguments.items[1], ":"))
    reader->directive->is_opaque = true;
  else
    read_variables(
        reader, "reduction", after(arguments, 2),
        (OmpVariable){NULL, SHARING_REDUCTION, arena_string(reader->arena, arguments.items->text)});
}

/* Whether it is harmless to evaluate the expression once more, or not at all. */
static bool is_plain_expression(Tokens tokens) {
  for (int t = 0; t < tokens.count; t++) {
    const Token *token = &tokens.items[t];
    bool is_call = token->kind == TOKEN_NAME && t + 1 < tokens.count && token_is(token + 1, "(");
    bool assigns = token->kind == TOKEN_PUNCTUATOR && strchr(token->text, '=') &&
                   !word_is_among(token->text, "== != <= >=");
    if (assigns || word_is_among(token->text, "++ -- { , :") ||
        (is_call && !word_is_among(token->text, "sizeof omp_get_max_threads omp_get_num_procs")))
      return false;
  }
  return true;
}

static void read_expression(const Reader *reader, const char *clause, Tokens tokens, const char **text) {
  if (reader->directive->count > 1 || !tokens.count || !is_plain_expression(tokens))
    note_obstacle(reader, clause);
  *text = spelled(reader->arena, tokens);
}

static void read_loop_count(const Reader *reader, Tokens arguments) {
  OmpDirective *directive = reader->directive;
  int count = arguments.count == 1 ? (int)strtol(arguments.items->text, NULL, 0) : 0;
  directive->is_opaque |= count < 1;
  if (count > directive->loops) directive->loops = count;
}

static bool read_sharing(const Reader *reader, const char *clause, Tokens arguments) {
  static const struct {
    const char *clause;
    Sharing sharing;
  } CLAUSES[] = {{"shared", SHARING_SHARED},
                 {"private", SHARING_PRIVATE},
                 {"firstprivate", SHARING_FIRSTPRIVATE},
                 {"lastprivate", SHARING_LASTPRIVATE},
                 {"linear", SHARING_OTHER}};
  for (int c = 0; c < COUNT_OF(CLAUSES); c++) {
    if (strcmp(clause, CLAUSES[c].clause) != 0) continue;
    if (CLAUSES[c].sharing == SHARING_OTHER) note_obstacle(reader, clause);
    read_variables(reader, clause, arguments, (OmpVariable){.sharing = CLAUSES[c].sharing});
    return true;
  }
  return false;
}

static void read_clause(const Reader *reader, const char *clause, Tokens arguments) {
  OmpDirective *directive = reader->directive;
  if (read_sharing(reader, clause, arguments)) return;
  if (!strcmp(clause, "reduction")) {
    read_reduction(reader, arguments);
  } else if (!strcmp(clause, "collapse")) {
    read_loop_count(reader, arguments);
  } else if (!strcmp(clause, "ordered")) {
    note_obstacle(reader, clause);
    if (arguments.count) read_loop_count(reader, arguments);
  } else if (!strcmp(clause, "if")) {
    bool is_named = arguments.count > 2 && token_is(arguments.items, "parallel");
    read_expression(reader, clause, is_named ? after(arguments, 2) : arguments, &directive->condition);
  } else if (!strcmp(clause, "num_threads")) {
    read_expression(reader, clause, arguments, &directive->team_size);
  } else if (!strcmp(clause, "default") && arguments.count == 1) {
    directive->lists_all |= !token_is(arguments.items, "shared");
    directive->is_opaque |= !word_is_among(arguments.items->text, "shared none");
  } else if (word_is_among(clause, SCHEDULING)) {
    if (!is_plain_expression(after(arguments, arguments.count > 1 ? 2 : arguments.count)))
      note_obstacle(reader, clause);
  } else {
    note_obstacle(reader, clause);
    directive->is_opaque |= !word_is_among(clause, UNDERSTOOD);
  }
}

/* Returns what follows the names of the constructs. */
static Tokens read_constructs(const Reader *reader, Tokens rest) {
  OmpDirective *directive = reader->directive;
  Tokens names = {rest.items};
  while (names.count < rest.count && word_is_among(rest.items[names.count].text, CONSTRUCTS) &&
         !(names.count && token_is(&rest.items[names.count], "ordered"))) {
    const char *name = rest.items[names.count++].text;
    directive->shares_locals |= word_is_among(name, "parallel task taskloop");
    directive->is_deferred |= word_is_among(name, "task taskloop");
    directive->is_exclusive |= word_is_among(name, EXCLUSIVE);
    directive->is_simd |= !strcmp(name, "simd");
    if (!directive->loops) directive->loops = word_is_among(name, "for simd taskloop");
  }
  const char *all = spelled(reader->arena, names);
  directive->is_opaque |= !names.count;
  directive->is_parallel_for &= !strcmp(all, "parallel for") || !strcmp(all, "parallel for simd");
  rest = after(rest, names.count);
  take_arguments(&rest); /* the name of a `critical` */
  return rest;
}

static void read_pragma(const Reader *reader, Tokens pragma) {
  OmpDirective *directive = reader->directive;
  directive->count++;
  directive->is_hint &= openmp_is_hint(pragma);
  if (directive->condition || directive->team_size)
    note_obstacle(reader, directive->condition ? "if" : "num_threads");
  directive->is_opaque |= !token_is(pragma.items, "omp");
  for (Tokens rest = read_constructs(reader, after(pragma, 1)); rest.count;) {
    const Token *clause = rest.items;
    rest = after(rest, 1);
    if (token_is(clause, ",")) continue;
    directive->is_opaque |= is_macro(reader, clause);
    read_clause(reader, clause->text, take_arguments(&rest));
  }
}

/* Whether the group is `#ifdef _OPENMP`, in one of its spellings. */
static bool tests_for_openmp(const IfGroup *group) {
  if (group->tests.count != 1) return false;
  DirectiveTokens tokens = group->tests.items->tokens;
  for (int t = 0; t < tokens.count; t++)
    if (!word_is_among(tokens.items[t].lexeme->text, "defined ( ) _OPENMP")) return false;
  return true;
}

const OmpDirective *openmp_read(Arena *arena, const Unit *unit, const Word *word) {
  /* A word without pragmas follows a macro that may give one in another build. */
  bool is_seen = word->pragmas.count > 0 && !word->follows_wrapper;
  OmpDirective *directive = NEW(arena, OmpDirective);
  *directive = (OmpDirective){.is_opaque = !is_seen, .is_parallel_for = is_seen, .is_hint = is_seen};
  Text text = text_new(arena);
  for (const Token *pragma = word->pragmas.items; pragma < word->pragmas.items + word->pragmas.count;
       pragma++) {
    read_pragma(&(Reader){arena, unit, directive}, lexer_split(arena, pragma->text));
    text_format(&text, "%s\n", pragma->text);
    if (pragma->is_skipped || !table_get(&unit->macros, hash_string("_OPENMP"))) continue;
    const IfGroup *group = pragma->group;
    directive->is_on = true;
    directive->follows_openmp |=
        !group || group == word->group || (group->parent == word->group && tests_for_openmp(group));
  }
  directive->text = text.bytes;
  return directive;
}

bool openmp_is_hint(Tokens pragma) {
  if (pragma.count < 2 || !token_is(pragma.items, "omp") || !token_is(pragma.items + 1, "simd")) return false;
  for (int t = 2; t < pragma.count; t++)
    if (pragma.items[t].kind == TOKEN_NAME && !word_is_among(pragma.items[t].text, "simdlen safelen"))
      return false;
  return true;
}
