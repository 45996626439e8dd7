#include "parser/record.h"

#include "base/text.h"
#include "parser/compilers.h"
#include "parser/headers.h"

static const char OF_PLACE[] = "__LINE__ __COUNTER__ __INCLUDE_LEVEL__ __has_include_next";
static const char QUERIES[] = "defined __has_attribute __has_builtin __has_include";

Recorder recorder_new(Arena *arena, Arena *scratch) {
  return (Recorder){arena, scratch, NEW(arena, Preprocessing)};
}

Lexeme *record_lexeme(Recorder *recorder, const Token *token) {
  const char *text = compilers_true_name(token->text);
  uint64_t key = hash_string(text);
  Lexeme *lexeme = table_get(&recorder->lexemes, key);
  if (lexeme) return lexeme;
  lexeme = NEW(recorder->arena, Lexeme);
  *lexeme =
      (Lexeme){arena_string(recorder->arena, text), token->kind == TOKEN_NAME, token->kind == TOKEN_NUMBER};
  table_put(recorder->scratch, &recorder->lexemes, key, lexeme);
  return lexeme;
}

static int add_mention(Recorder *recorder, Mention mention) {
  mention.group = recorder->group;
  mention.is_skipped = recorder->is_skipping;
  PUSH(recorder->scratch, recorder->mentions, mention);
  return recorder->mentions.count - 1;
}

static const Lexeme *lexeme_before(const Recorder *recorder, int distance) {
  int position = recorder->mentions.count - distance;
  return position >= 0 ? recorder->mentions.items[position].lexeme : NULL;
}

/* Skipped text is not parsed, so this goes by the token after a name that stands outside all brackets. */
static void note_skipped_declarator(Recorder *recorder, const Token *token) {
  int position = recorder->mentions.count - 1;
  Lexeme *name = (Lexeme *)lexeme_before(recorder, 1);
  const Lexeme *attribute = lexeme_before(recorder, 2);
  bool ends_declarator = word_is_among(token->text, "; , = [ ( { __attribute__ asm __asm __asm__");
  if (name && name->is_name && ends_declarator && !recorder->skipped_brackets)
    PUSH(recorder->arena, name->skipped_declarators, position);
  if (token->kind == TOKEN_STRING && attribute && word_is_among(attribute->text, "alias __alias__")) {
    const char *target = arena_substring(recorder->scratch, token->text + 1, strcspn(token->text + 1, "\""));
    name = record_lexeme(recorder, &(Token){TOKEN_NAME, target});
    PUSH(recorder->arena, name->skipped_declarators, position);
  }
  if (word_is_among(token->text, "( [ {")) recorder->skipped_brackets++;
  if (word_is_among(token->text, ") ] }") && recorder->skipped_brackets) recorder->skipped_brackets--;
}

void record_token(Recorder *recorder, int inclusion, const Token *token) {
  const Lexeme *taker = lexeme_before(recorder, 2);
  bool is_argument = taker && word_is_among(taker->text, "visibility __visibility__ _Pragma");
  bool is_literal = token->kind != TOKEN_NAME && token->kind != TOKEN_PUNCTUATOR && !is_argument;
  Lexeme *lexeme = record_lexeme(recorder, is_literal ? &(Token){TOKEN_NUMBER, "0"} : token);
  lexeme->is_used = true;
  if (recorder->is_skipping) note_skipped_declarator(recorder, token);
  int position = add_mention(recorder, (Mention){lexeme, .offset = token->span.begin});
  while (recorder->by_inclusion.count <= inclusion)
    PUSH(recorder->scratch, recorder->by_inclusion, (Positions){0});
  PUSH(recorder->scratch, recorder->by_inclusion.items[inclusion], position);
}

void record_pasted(Recorder *recorder, const Token *token) {
  if (token->kind != TOKEN_NAME && !token->may_change) return;
  Lexeme *lexeme = record_lexeme(recorder, token);
  lexeme->is_used = true;
  add_mention(recorder, (Mention){lexeme, .is_pasted = true, .pastes_value = token->may_change});
}

static DirectiveTokens directive_tokens(Recorder *recorder, Tokens tokens) {
  DirectiveTokens result = {NEW_ARRAY(recorder->arena, DirectiveToken, tokens.count), tokens.count};
  for (int t = 0; t < tokens.count; t++)
    result.items[t] = (DirectiveToken){record_lexeme(recorder, &tokens.items[t]),
                                       .follows_space = tokens.items[t].follows_space};
  return result;
}

/* The X of `defined X` or `defined(X)`, if that is all from `first` on; else NULL. */
static const Token *sole_defined(Tokens line, int first) {
  int count = line.count - first;
  if (count < 2 || !token_is(&line.items[first], "defined")) return NULL;
  if (count == 2) return &line.items[first + 1];
  return count == 4 && token_is(&line.items[first + 1], "(") ? &line.items[first + 2] : NULL;
}

/* The name, if the directive asks only whether it is a macro. */
static const Token *asked_macro(const char *keyword, Tokens line, bool *wants_defined) {
  if (strstr(keyword, "def")) {
    *wants_defined = !strstr(keyword, "ndef");
    return line.items;
  }
  *wants_defined = !token_is(line.items, "!");
  return sole_defined(line, !*wants_defined);
}

/* A call such as `__has_feature(x)` is a syntax error where the name is no macro, even after `0 &&`. */
static bool is_movable(const Recorder *recorder, Tokens line) {
  bool is_always_read = !recorder->group->tests.count;
  for (const IfGroup *outer = recorder->group->parent; outer; outer = outer->parent)
    is_always_read &= outer->guard != NULL;
  for (int t = 0; t < line.count; t++) {
    const Token *token = &line.items[t];
    bool is_call = token->kind == TOKEN_NAME && t + 1 < line.count && token_is(token + 1, "(");
    if (word_is_among(token->text, OF_PLACE) || (token->kind == TOKEN_STRING && recorder->group->path) ||
        (is_call && !is_always_read && !word_is_among(token->text, QUERIES)))
      return false;
  }
  return true;
}

static const char *expression_outcome(Arena *arena, DirectiveTokens tokens, bool holds) {
  Text text = text_new(arena);
  for (int t = 0; t < tokens.count; t++)
    text_format(&text, "%s%s", t && tokens.items[t].follows_space ? " " : "", tokens.items[t].lexeme->text);
  return arena_format(arena, "%s(%s)", holds ? "" : "!", text.bytes);
}

static void add_test(Recorder *recorder, const char *keyword, Tokens line, bool holds, int position) {
  bool wants_defined;
  const Token *asked = asked_macro(keyword, line, &wants_defined);
  IfTest test = {position, directive_tokens(recorder, asked ? (Tokens){(Token *)asked, 1} : line),
                 .is_movable = asked || is_movable(recorder, line)};
  for (int t = 0; !asked && t < line.count; t++) {
    bool is_asked = (t > 0 && token_is(&line.items[t - 1], "defined")) ||
                    (t > 1 && token_is(&line.items[t - 1], "(") && token_is(&line.items[t - 2], "defined"));
    ((Lexeme *)test.tokens.items[t].lexeme)->is_used |= !is_asked;
  }
  const Lexeme *first = test.tokens.items[0].lexeme;
  test.outcome =
      asked ? arena_format(recorder->arena, "%sdefined %s", holds == wants_defined ? "" : "!", first->text)
            : expression_outcome(recorder->arena, test.tokens, holds);
  PUSH(recorder->arena, recorder->group->tests, test);
}

static void open_group(Recorder *recorder, DirectivePlace place) {
  IfGroup group = {recorder->group,
                   {recorder->mentions.count, INT32_MAX},
                   .path = place.path,
                   .line = place.line,
                   .spans_file = place.opens_file};
  recorder->group = COPY(recorder->arena, IfGroup, &group);
  PUSH(recorder->scratch, recorder->groups, recorder->group);
}

void record_conditional(Recorder *recorder, const char *keyword, Tokens line, bool skips,
                        DirectivePlace place) {
  bool opens = starts_with(keyword, "if"), closes = !strcmp(keyword, "endif");
  if (recorder->skipped_groups || (opens && recorder->is_skipping)) {
    recorder->skipped_groups += opens - closes;
    return;
  }
  if (opens) open_group(recorder, place);
  IfGroup *group = recorder->group;
  if (!group) return;
  int position = add_mention(recorder, (Mention){0});
  bool is_evaluated = opens || (recorder->is_skipping && !recorder->has_taken);
  if (!opens && !closes) {
    group->guard = NULL;
    table_put(recorder->scratch, &recorder->branched, (uintptr_t)group, group);
  }
  if (is_evaluated && line.count && !word_is_among(keyword, "else endif"))
    add_test(recorder, keyword, line, !skips, position);
  /* A group that is entered has a parent whose present branch was taken. */
  recorder->has_taken = closes || !skips || !is_evaluated;
  recorder->is_skipping = skips && !closes;
  recorder->skipped_brackets = 0;
  if (!closes) return;
  group->stretch.end = position + 1;
  group->spans_file &= place.ends_file;
  recorder->group = (IfGroup *)group->parent;
}

static void note_body(Recorder *recorder, MacroChange *change, const Macro *macro) {
  change->is_function_like = macro->is_function_like;
  change->is_variadic = macro->is_variadic;
  change->parameter_count = macro->parameters.count;
  change->body = directive_tokens(recorder, macro->body);
  for (int t = 0; t < macro->body.count; t++) {
    DirectiveToken *token = &change->body.items[t];
    for (int p = 0; p < macro->parameters.count; p++)
      if (token_is(&macro->parameters.items[p], token->lexeme->text)) token->parameter = p + 1;
    ((Lexeme *)token->lexeme)->is_used |= !token->parameter;
  }
  if (macro->is_variadic) PUSH(recorder->scratch, recorder->macros, (RecordedMacro){change, macro});
}

static bool is_guard_definition(const Recorder *recorder, const Lexeme *name, const Macro *macro) {
  const IfGroup *group = recorder->group;
  if (!group || table_get(&recorder->branched, (uintptr_t)group) || recorder->skipped_groups ||
      !group->tests.count || macro->is_function_like)
    return false;
  const IfTest *test = &group->tests.items[0];
  bool asks_if_absent = (test->outcome[0] == '!') != recorder->is_skipping;
  return test->tokens.count == 1 && test->tokens.items[0].lexeme == name && asks_if_absent &&
         (!macro->body.count || (macro->body.count == 1 && token_is(macro->body.items, "1")));
}

void record_change(Recorder *recorder, ChangeKind kind, const Token *name, const Macro *macro) {
  Lexeme *lexeme = record_lexeme(recorder, name);
  MacroChange *change = NEW(recorder->arena, MacroChange);
  *change = (MacroChange){kind, recorder->mentions.count - 1, recorder->group, .defines = macro != NULL};
  PUSH(recorder->arena, lexeme->changes, change);
  if (kind == CHANGE_IN_C_LIBRARY) return;
  if (macro) note_body(recorder, change, macro);
  if (macro && is_guard_definition(recorder, lexeme, macro)) recorder->group->guard = lexeme;
  if (kind != CHANGE_BY_FLAG) change->position = add_mention(recorder, (Mention){0});
}

const char *include_name(Arena *arena, Tokens line) {
  Text name = text_new(arena);
  if (line.count && line.items[0].kind == TOKEN_STRING)
    text_add_bytes(&name, line.items[0].text + 1, strcspn(line.items[0].text + 1, "\""));
  else if (line.count && token_is(line.items, "<"))
    for (int t = 1; t < line.count - 1; t++) text_add(&name, line.items[t].text);
  return name.bytes;
}

void record_include(Recorder *recorder, Tokens line) {
  const char *name = include_name(recorder->scratch, line);
  OpenInclude include = {add_mention(recorder, (Mention){0}), recorder->group};
  bool is_own = line.count && line.items[0].kind == TOKEN_STRING && strcmp(name, "omp.h") != 0;
  if (!*name && !recorder->is_skipping) include.macros = directive_tokens(recorder, line);
  bool is_unseen = recorder->is_skipping ? is_own || header_changes_meaning(name)
                                         : header_is_standard(name) && header_changes_meaning(name);
  if (is_unseen || include.macros.count) PUSH(recorder->arena, recorder->result->includes, include);
}

const Preprocessing *record_finish(Recorder *recorder) {
  for (int g = 0; g < recorder->groups.count; g++) {
    IfGroup *group = recorder->groups.items[g];
    if (group->guard && group->guard->is_used) group->guard = NULL;
  }
  for (int m = 0; m < recorder->macros.count; m++)
    recorder->macros.items[m].change->argument_count = recorder->macros.items[m].macro->first_argument_count;
  Preprocessing *result = recorder->result;
  Positions main = recorder->by_inclusion.count ? recorder->by_inclusion.items[0] : (Positions){0};
  if (!main.count) return result;
  result->mention_count = recorder->mentions.count;
  result->mentions = COPY_ARRAY(recorder->arena, Mention, recorder->mentions.items, result->mention_count);
  result->main_positions.items = COPY_ARRAY(recorder->arena, int, main.items, main.count);
  result->main_positions.count = main.count;
  return result;
}
