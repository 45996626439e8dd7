#include "parser/macros.h"

#include "base/text.h"

#include <limits.h>

typedef struct {
  Tokens written, expanded;
  bool is_expanded;
} Argument;

/* One use of a macro, while its body is filled in. */
typedef struct {
  Macros *macros;
  Macro *macro;
  LIST(Argument) arguments;
  bool may_change;
} Call;

static Macro *find(const Macros *macros, const char *name) {
  Macro *macro = table_get(&macros->by_name, hash_string(name));
  return macro && !macro->is_undefined ? macro : NULL;
}

Macros macros_new(Arena *arena) {
  static const char *const BUILT_IN[] = {"_Pragma(text)",       "__LINE__ 0",    "__COUNTER__ 0",
                                         "__INCLUDE_LEVEL__ 0", "__FILE__ \"\"", "__FILE_NAME__ \"\"",
                                         "__BASE_FILE__ \"\"",  "__DATE__ \"\"", "__TIME__ \"\"",
                                         "__TIMESTAMP__ \"\""};
  Macros macros = {arena};
  for (int b = 0; b < COUNT_OF(BUILT_IN); b++) {
    Tokens line = lexer_split(arena, BUILT_IN[b]);
    macros_define(&macros, line.items, line.count, false, 0);
  }
  return macros;
}

/* Returns the index after the closing parenthesis. */
static int read_parameters(Arena *arena, Macro *macro, const Token *line, int count) {
  int at = 2;
  for (; at < count && !token_is(&line[at], ")"); at++) {
    if (line[at].kind == TOKEN_NAME) PUSH(arena, macro->parameters, line[at]);
    if (!token_is(&line[at], "...")) continue;
    macro->is_variadic = true;
    if (line[at - 1].kind != TOKEN_NAME) PUSH(arena, macro->parameters, (Token){TOKEN_NAME, "__VA_ARGS__"});
  }
  return at + 1;
}

Macro *macro_read(Arena *arena, const Token *line, int count) {
  Macro *macro = NEW(arena, Macro);
  *macro = (Macro){line[0].text, .valid_until = INT_MAX};
  macro->is_function_like = count > 1 && token_is(&line[1], "(") && !line[1].follows_space;
  int body = macro->is_function_like ? read_parameters(arena, macro, line, count) : 1;
  if (body < count) {
    macro->body.items = COPY_ARRAY(arena, Token, line + body, count - body);
    macro->body.count = count - body;
  }
  return macro;
}

const Macro *macros_define(Macros *macros, const Token *line, int count, bool is_from_system, int position) {
  Macro *macro = macro_read(macros->arena, line, count);
  macro->is_from_system = is_from_system;
  macro->valid_from = position;
  macros_undefine(macros, macro->name, position);
  table_put(macros->arena, &macros->by_name, hash_string(macro->name), macro);
  return macro;
}

void macros_undefine(Macros *macros, const char *name, int position) {
  Macro *macro = find(macros, name);
  if (!macro) return;
  macro->is_undefined = true;
  macro->valid_until = position;
}

Token expander_take(Expander *expander) {
  while (expander->pending.count) {
    Token token = expander->pending.items[--expander->pending.count];
    if (token.kind == TOKEN_ENABLE) {
      token.use->macro->is_expanding = false;
      continue;
    }
    const Macro *macro = token.kind == TOKEN_NAME ? find(expander->macros, token.text) : NULL;
    token.is_spent |= macro && macro->is_expanding;
    return token;
  }
  return expander->read ? expander->read(expander->context) : (Token){TOKEN_END, ""};
}

static void put_back(Expander *expander, const Token *tokens, int count) {
  while (count > 0) PUSH(expander->macros->arena, expander->pending, tokens[--count]);
}

static void append(Arena *arena, Tokens *to, Tokens from) {
  for (int t = 0; t < from.count; t++) PUSH(arena, *to, from.items[t]);
}

static Tokens expanded(Macros *macros, Argument *argument) {
  if (argument->is_expanded) return argument->expanded;
  Expander inner = {macros};
  put_back(&inner, argument->written.items, argument->written.count);
  for (Token token = expander_take(&inner); token.kind != TOKEN_END; token = expander_take(&inner))
    expander_expand(&inner, token, &argument->expanded);
  argument->is_expanded = true;
  return argument->expanded;
}

/* The operand of # or ##, without marks. Editing its text would change more than a value. */
static Tokens quoted(Macros *macros, Tokens tokens) {
  Tokens plain = {0};
  for (int t = 0; t < tokens.count; t++) {
    const Token *token = &tokens.items[t];
    int serial = token->use ? token->use->first_serial : token->serial;
    if (serial) table_put(macros->arena, &macros->quoted, (uint64_t)serial, macros);
    if (!token_is_mark(token)) PUSH(macros->arena, plain, *token);
  }
  return plain;
}

static Token stringified(const Call *call, Tokens tokens) {
  Token string = {TOKEN_STRING, .may_change = call->may_change};
  Text text = text_new(call->macros->arena);
  text_add_char(&text, '"');
  for (int t = 0; t < tokens.count; t++) {
    const Token *token = &tokens.items[t];
    bool is_literal = token->kind == TOKEN_STRING || token->kind == TOKEN_CHARACTER;
    if (t && token->follows_space) text_add_char(&text, ' ');
    for (const char *c = token->text; *c; c++) {
      if (is_literal && (*c == '"' || *c == '\\')) text_add_char(&text, '\\');
      text_add_char(&text, *c);
    }
    string.may_change |= token->may_change;
  }
  text_add_char(&text, '"');
  string.text = text.bytes;
  return string;
}

static Token pasted(Arena *arena, const Token *left, const Token *right) {
  const char *text = arena_format(arena, "%s%s", left->text, right->text);
  Lexer lexer = lexer_new(arena, text, strlen(text));
  return (Token){lexer_next(&lexer).kind, text, .follows_space = left->follows_space, .is_pasted = true,
                 .may_change = left->may_change || right->may_change};
}

static Argument *argument_for(Call *call, const Token *token) {
  if (token->kind != TOKEN_NAME) return NULL;
  for (int p = 0; p < call->macro->parameters.count; p++)
    if (token_is(&call->macro->parameters.items[p], token->text)) return &call->arguments.items[p];
  return NULL;
}

static bool has_code(Tokens tokens) {
  for (int t = 0; t < tokens.count; t++)
    if (!token_is_mark(&tokens.items[t])) return true;
  return false;
}

static Tokens substituted(Call *call, int begin, int end);

/* `*at` is on __VA_OPT__, and moves to its closing parenthesis. */
static Tokens optional_part(Call *call, int *at, int end) {
  const Token *body = call->macro->body.items;
  int begin = *at + 2;
  for (int depth = 0; *at + 1 < end;) {
    ++*at;
    depth += token_is(&body[*at], "(") - token_is(&body[*at], ")");
    if (!depth) break;
  }
  Argument *rest = &call->arguments.items[call->macro->parameters.count - 1];
  return has_code(expanded(call->macros, rest)) ? substituted(call, begin, *at) : (Tokens){0};
}

/* What the operand at `*at` stands for, unless it is one plain token. Moves to the operand's last token. */
static bool replacement(Call *call, int *at, int end, bool follows_paste, Tokens *result) {
  const Token *token = &call->macro->body.items[*at];
  Argument *argument = argument_for(call, token);
  if (argument) {
    bool is_pasted = follows_paste || (*at + 1 < end && token_is(token + 1, "##"));
    *result = is_pasted ? argument->written : expanded(call->macros, argument);
  } else if (call->macro->is_variadic && token_is(token, "__VA_OPT__")) {
    *result = optional_part(call, at, end);
  } else if (call->macro->is_function_like && token_is(token, "#") && *at + 1 < end) {
    Tokens operand = {0};
    ++*at;
    replacement(call, at, end, true, &operand);
    PUSH(call->macros->arena, *result, stringified(call, quoted(call->macros, operand)));
  } else {
    return false;
  }
  return true;
}

/* GNU C's `, ## __VA_ARGS__` pastes nothing, but drops the comma before an empty argument. */
static bool is_comma_paste(Call *call, int at) {
  const Token *body = call->macro->body.items;
  return call->macro->is_variadic && at >= 2 && token_is(&body[at - 1], "##") &&
         token_is(&body[at - 2], ",") &&
         argument_for(call, &body[at]) == &call->arguments.items[call->macro->parameters.count - 1];
}

static Tokens substituted(Call *call, int begin, int end) {
  Arena *arena = call->macros->arena;
  const Token *body = call->macro->body.items;
  Tokens result = {0};
  bool has_left = false;
  for (int at = begin; at < end; at++) {
    bool follows_paste = at > begin && at + 1 < end && token_is(&body[at], "##");
    at += follows_paste;
    Token plain = body[at];
    plain.may_change = call->may_change;
    bool is_after_comma = is_comma_paste(call, at);
    Tokens part = {0};
    if (!replacement(call, &at, end, follows_paste, &part)) part = (Tokens){&plain, 1, 1};
    if (is_after_comma) {
      result.count -= result.count && !has_code(part);
      follows_paste = false;
    }
    if (follows_paste || (at + 1 < end && token_is(&body[at + 1], "##"))) part = quoted(call->macros, part);
    bool is_joined = follows_paste && has_left && part.count;
    has_left = part.count || (follows_paste && has_left);
    if (is_joined) {
      Token *left = &result.items[result.count - 1];
      *left = pasted(arena, left, part.items++);
      PUSH(arena, call->macros->pasted, *left);
      part.count--;
    }
    int first = result.count;
    append(arena, &result, part);
    while (first < result.count && token_is_mark(&result.items[first])) first++;
    if (!is_joined && first < result.count) result.items[first].follows_space = plain.follows_space;
  }
  return result;
}

/* Tears every use that an argument holds only one mark of. */
static void tear_split_uses(Arena *arena, Tokens argument) {
  LIST(MacroUse *) open = {0};
  for (int t = 0; t < argument.count; t++) {
    const Token *token = &argument.items[t];
    if (!token->use || token->use->is_torn) continue;
    if (token->kind == TOKEN_OPEN)
      PUSH(arena, open, token->use);
    else if (open.count && open.items[open.count - 1] == token->use)
      open.count--;
    else
      token->use->is_torn = true;
  }
  while (open.count) open.items[--open.count]->is_torn = true;
}

/* Reads through the closing parenthesis, and returns it if the main file spells all from `opening` on. */
static Token read_arguments(Expander *expander, Call *call, const Token *opening, bool all_may_change) {
  Arena *arena = expander->macros->arena;
  Macro *macro = call->macro;
  int serial = opening->serial, argument_count = 1;
  PUSH(arena, call->arguments, (Argument){0});
  Token token = expander_take(expander);
  for (int depth = 0; token.kind != TOKEN_END; token = expander_take(expander)) {
    if (!token_is_mark(&token)) serial = serial && token.serial == serial + 1 ? token.serial : 0;
    depth += token_is(&token, "(") - token_is(&token, ")");
    if (depth < 0) break;
    bool is_in_rest = macro->is_variadic && call->arguments.count == macro->parameters.count;
    argument_count += !depth && token_is(&token, ",");
    token.is_outermost = false;
    token.may_change |= all_may_change;
    if (!depth && !is_in_rest && token_is(&token, ","))
      PUSH(arena, call->arguments, (Argument){0});
    else
      PUSH(arena, call->arguments.items[call->arguments.count - 1].written, token);
  }
  if (!macro->first_argument_count) macro->first_argument_count = argument_count;
  while (call->arguments.count < macro->parameters.count) PUSH(arena, call->arguments, (Argument){0});
  for (int a = 0; a < call->arguments.count; a++) tear_split_uses(arena, call->arguments.items[a].written);
  token.serial = serial;
  return token;
}

/* Whether the body is a loop's header or has a brace without its partner. Such a macro is no value that -D
   would set, so it is taken by its text, like one with parameters. */
static bool opens_or_closes(const Macro *macro) {
  int depth = 0;
  const Token *body = macro->body.items;
  for (int t = 0; t < macro->body.count && depth >= 0; t++)
    depth += token_is(&body[t], "{") - token_is(&body[t], "}");
  return depth || (macro->body.count && token_is(body, "for") && token_is(&body[macro->body.count - 1], ")"));
}

static void extend_use(MacroUse *use, const Token *opening, const Token *closing) {
  bool is_spelled = use->first_serial && closing->serial && opening->serial == use->last_serial + 1;
  use->is_object_like = false;
  use->last_serial = closing->serial;
  use->text = is_spelled ? (Span){use->text.begin, closing->span.end} : (Span){0};
}

/* Takes the arguments if there are any. `ended` gets the marks of the uses that ended with the macro's name,
   as `max` does after `#define max MAX`; those now reach to the closing parenthesis. */
static bool take_call(Expander *expander, Call *call, const Token *name, MacroUse *use, Tokens *ended) {
  Arena *arena = expander->macros->arena;
  Tokens marks = {0};
  Token next = expander_take(expander);
  for (; next.use; next = expander_take(expander)) PUSH(arena, marks, next);
  if (!token_is(&next, "(")) {
    if (next.kind != TOKEN_END) put_back(expander, &next, 1);
    put_back(expander, marks.items, marks.count);
    return false;
  }
  /* Where a macro's value picked the name, it also picked what becomes of the arguments. */
  Token closing = read_arguments(expander, call, &next, name->is_pasted && name->may_change);
  extend_use(use, &next, &closing);
  for (int m = 0; m < marks.count; m++) {
    MacroUse *outer = marks.items[m].use;
    outer->is_torn |= marks.items[m].kind == TOKEN_OPEN;
    extend_use(outer, &next, &closing);
  }
  *ended = marks;
  return true;
}

static Tokens pragma_of(Call *call) {
  Tokens argument = expanded(call->macros, &call->arguments.items[0]), result = {0};
  Text text = text_new(call->macros->arena);
  for (int t = 0; t < argument.count; t++) {
    if (argument.items[t].kind != TOKEN_STRING) continue;
    for (const char *c = strchr(argument.items[t].text, '"') + 1; c[0] && c[1]; c++) {
      c += c[0] == '\\' && c[2];
      text_add_char(&text, *c);
    }
  }
  PUSH(call->macros->arena, result, (Token){TOKEN_PRAGMA, text.bytes});
  return result;
}

void expander_expand(Expander *expander, Token token, Tokens *output) {
  Macros *macros = expander->macros;
  Macro *macro = token.kind == TOKEN_NAME && !token.is_spent ? find(macros, token.text) : NULL;
  if (!macro) {
    PUSH(macros->arena, *output, token);
    return;
  }
  MacroUse *use = NEW(macros->arena, MacroUse);
  *use = (MacroUse){macro,
                    token.serial ? token.span : (Span){0},
                    token.serial,
                    token.serial,
                    token.follows_directive,
                    .is_object_like = true};
  Call call = {macros, macro,
               .may_change = token.may_change ||
                             (!macro->is_function_like && !macro->is_from_system && !opens_or_closes(macro))};
  Tokens ended = {0};
  if (macro->is_function_like && !take_call(expander, &call, &token, use, &ended)) {
    PUSH(macros->arena, *output, token);
    return;
  }
  bool is_pragma = macro->is_function_like && macro->parameters.count && token_is(&token, "_Pragma");
  Tokens body = is_pragma ? pragma_of(&call) : substituted(&call, 0, macro->body.count);
  if (body.count) body.items[0].follows_space = token.follows_space;
  put_back(expander, ended.items, ended.count);
  put_back(expander, (Token[]){{TOKEN_ENABLE, "", .use = use}, {TOKEN_CLOSE, "", .use = use}}, 2);
  put_back(expander, body.items, body.count);
  PUSH(macros->arena, *output, (Token){TOKEN_OPEN, "", .use = use});
  macro->is_expanding = true;
}
