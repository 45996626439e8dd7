#include "loopir/lift/macro_pins.h"

#include "ast/build.h"
#include "ast/flow/words.h"
#include "base/text.h"

#include <string.h>

enum { MAX_MACRO_DEPTH = 6, MAX_INT_DIGITS = 9 };

static const char DIGITS[] = "0123456789";
static const char DECORATIONS[] = "inline __inline __inline__ __forceinline restrict __restrict __restrict__ "
                                  "register __extension__ _Noreturn";
static const char TAKE_PARENTHESES[] =
    "__attribute__ __attribute __declspec _Alignas alignas _Pragma __pragma";
/* Parts of the names of attributes and pragmas that change a type, a value or what a name refers to. */
static const char *const MEANINGFUL[] = {"weak",      "alias",   "ifunc", "cleanup", "mode", "vector_",
                                         "packed",    "section", "simd",  "target",  "omp",  "hidden",
                                         "protected", "thread",  "STDC",  "acc ",    "pack"};

static bool is(const DirectiveToken *token, const char *text) { return !strcmp(token->lexeme->text, text); }

static bool is_word_of(const DirectiveToken *token, const char *words) {
  return token->lexeme->is_name && !token->parameter && words_in_text(words, token->lexeme->text);
}

bool definition_mentions(const MacroChange *definition, const char *words) {
  for (int t = 0; t < definition->body.count; t++)
    if (is_word_of(&definition->body.items[t], words)) return true;
  return false;
}

/* The literal under any parentheses and minus signs, if it is one that the run-time's test can read. */
static const Lexeme *sole_literal(const MacroChange *definition) {
  const DirectiveToken *first = definition->body.items, *end = first + definition->body.count;
  while (first < end && (is(first, "(") || is(first, "-")) &&
         !(first > definition->body.items && first->follows_space))
    first++;
  while (first < end && is(end - 1, ")") && !end[-1].follows_space) end--;
  if (definition->is_function_like || end - first != 1 ||
      (first > definition->body.items && first->follows_space))
    return NULL;
  const char *text = first->lexeme->text;
  bool is_decimal = first->lexeme->is_number && !text[strspn(text, "0123456789.eE+-fFlLuU")];
  return is_decimal || (text[0] == '"' && !strchr(text, '\\')) ? first->lexeme : NULL;
}

bool definition_is_one_literal(const MacroChange *definition) { return sole_literal(definition) != NULL; }

static bool is_int_literal(const Lexeme *lexeme) {
  const char *text = lexeme->text;
  if (starts_with(text, "0x")) return strlen(text) <= MAX_INT_DIGITS && !strpbrk(text, "uUlLpP");
  return lexeme->is_number && !text[strspn(text, DIGITS)] && strlen(text) <= MAX_INT_DIGITS;
}

static bool is_int_arithmetic(const MacroChange *definition, int position, int depth) {
  if (!definition || definition->is_function_like || !definition->body.count || depth == MAX_MACRO_DEPTH)
    return false;
  DirectiveTokens body = definition->body;
  for (int t = 0, open = 0; t < body.count; t++) {
    const Lexeme *lexeme = body.items[t].lexeme;
    open += is(&body.items[t], "(") - is(&body.items[t], ")");
    if (!open && t + 1 < body.count) return false;
    if (lexeme->is_name ? !is_int_arithmetic(lexeme_change_in_force(lexeme, position), position, depth + 1)
                        : !is_int_literal(lexeme) && lexeme->text[strspn(lexeme->text, "()+-*/%<>&|^~")])
      return false;
  }
  return true;
}

bool definition_is_literal(const MacroChange *definition, int position) {
  return sole_literal(definition) || is_int_arithmetic(definition, position, 0);
}

/* A parameter may stand for an attribute's argument, but not for its name. */
static bool may_have_meaning(const DirectiveToken *token, int position, bool names_attribute) {
  if (names_attribute && (token->parameter || lexeme_change_in_force(token->lexeme, position))) return true;
  for (int m = 0; m < COUNT_OF(MEANINGFUL); m++)
    if (strstr(token->lexeme->text, MEANINGFUL[m])) return true;
  return false;
}

static bool is_decoration(const MacroChange *definition, int position, bool admits_storage, int depth) {
  if (!definition || !definition->defines || definition->kind == CHANGE_IN_C_LIBRARY ||
      depth == MAX_MACRO_DEPTH)
    return false;
  const DirectiveToken *taker = NULL;
  for (int t = 0, open = 0; t < definition->body.count; t++) {
    const DirectiveToken *token = &definition->body.items[t];
    bool is_storage =
        is_word_of(token, "static extern") || is(token, "\"C\"") || is(token, "{") || is(token, "}");
    if (open || (taker && is(token, "("))) {
      open += is(token, "(") - is(token, ")");
      if (may_have_meaning(token, position, open <= 2 && !is_word_of(taker, "_Alignas alignas")))
        return false;
      if (!open) taker = NULL;
    } else if (is_word_of(token, TAKE_PARENTHESES)) {
      taker = token;
    } else if (!is_word_of(token, DECORATIONS) && !(admits_storage && is_storage) &&
               (token->parameter || !is_decoration(lexeme_change_in_force(token->lexeme, position), position,
                                                   admits_storage, depth + 1))) {
      return false;
    }
  }
  return true;
}

bool definition_is_decoration(const MacroChange *definition, int position, bool admits_storage) {
  return is_decoration(definition, position, admits_storage, 0);
}

static void add_placeholders(Text *text, int first, int last) {
  for (int a = first; a <= last; a++) text_format(text, "%s_%d", a > first ? ", " : "", a);
}

/* The body with `_1`, `_2` and so on for the arguments. Returns false if its parentheses do not pair. */
static bool add_body(Text *text, const MacroChange *definition, int argument_count) {
  int open = 0;
  bool is_joined = true, is_quoted = false;
  for (int t = 0; t < definition->body.count && open >= 0; t++) {
    const DirectiveToken *token = &definition->body.items[t];
    open += is(token, "(") - is(token, ")");
    if (token->follows_space && !is_joined && !is(token, "##")) text_add_char(text, ' ');
    bool quotes = definition->is_function_like && is(token, "#");
    bool is_rest = definition->is_variadic && token->parameter == definition->parameter_count;
    is_joined = quotes || is(token, "##");
    if (token->parameter)
      add_placeholders(text, token->parameter, is_rest ? argument_count : token->parameter);
    else if (!is_joined)
      text_add(text, token->lexeme->text);
    if (quotes || is_quoted) text_add_char(text, '"');
    is_quoted = quotes;
  }
  return !open;
}

/* The arguments are one piece of text, so that no line break gives `__LINE__` two values. */
static const Node *helper_call(Arena *arena, const char *helper, const char *arguments) {
  return build_call(arena, type_int(), helper, NODES(node_text(arena, type_int(), arguments)));
}

const Node *pin_expansion(Arena *arena, const Lexeme *macro, const MacroChange *definition) {
  if (definition_mentions(definition, "_Pragma __VA_OPT__ __COUNTER__")) return NULL;
  int count = definition->argument_count ? definition->argument_count : definition->parameter_count;
  Text text = text_new(arena);
  text_format(&text, "(%s", macro->text);
  if (definition->is_function_like) {
    text_add_char(&text, '(');
    add_placeholders(&text, 1, count);
    text_add_char(&text, ')');
  }
  text_add(&text, "), (");
  if (!add_body(&text, definition, count)) return NULL;
  text_add_char(&text, ')');
  return helper_call(arena, "loopgp_same_text", text.bytes);
}

const Node *pin_literal(Arena *arena, const Lexeme *macro, const MacroChange *definition, bool keeps_type) {
  if (!keeps_type) return helper_call(arena, "loopgp_is_literal", macro->text);
  const Lexeme *literal = sole_literal(definition);
  return helper_call(arena, "loopgp_is_like",
                     arena_format(arena, "%s, %s", macro->text, literal ? literal->text : "1"));
}
