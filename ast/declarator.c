/* Types around names. */
#include "ast/print.h"

#include "base/text.h"

#include <string.h>

static bool ends_with(const char *start, const char *end, const char *word) {
  size_t length = strlen(word);
  return (size_t)(end - start) >= length && !strncmp(end - length, word, length);
}

static const char *closing_parenthesis(const char *at) {
  for (int depth = 0; at[1]; at++) {
    depth += (*at == '(') - (*at == ')');
    if (!depth) break;
  }
  return at;
}

/* Where the name belongs in a type such as `double (*const)[4]`. */
static const char *name_place(const char *spelling) {
  static const char *const OWN_PARENTHESES[] = {"_Atomic",       "_BitInt", "typeof",        "typeof ",
                                                "typeof_unqual", "struct ", "__attribute__", "union ",
                                                "enum ",         "::"};
  const char *at = spelling;
  for (; *at && *at != ')' && *at != '['; at++) {
    if (*at != '(') continue;
    bool is_own = false;
    for (int w = 0; w < COUNT_OF(OWN_PARENTHESES); w++) is_own |= ends_with(spelling, at, OWN_PARENTHESES[w]);
    if (is_own)
      at = closing_parenthesis(at);
    else if (at[1] != '*')
      break;
  }
  return at;
}

const char *type_spelling_around(Arena *arena, const char *spelling, const char *declarator) {
  if (!declarator[0]) return spelling;
  const char *place = name_place(spelling);
  bool binds_loosely = declarator[0] == '*' && (*place == '[' || *place == '(');
  bool needs_space = place > spelling && !strchr("* (", place[-1]);
  return arena_format(arena, "%.*s%s%s%s%s%s", (int)(place - spelling), spelling, needs_space ? " " : "",
                      binds_loosely ? "(" : "", declarator, binds_loosely ? ")" : "", place);
}

static bool has_variable_length(const Type *type) {
  for (; type; type = type->element)
    if (type->kind == TYPE_ARRAY && !type->size && !strstr(type->canonical, "[]")) return true;
  return false;
}

static bool is_nameable(const char *spelling) {
  return spelling && spelling[0] && !strstr(spelling, "(unnamed") && !strstr(spelling, "(anonymous") &&
         !strstr(spelling, "typeof");
}

/* Returns NULL if the const hides in a typedef. */
static const char *without_const(Arena *arena, const char *spelling) {
  static const char CONST[] = "const";
  const char *place = name_place(spelling), *qualifiers = place;
  while (qualifiers > spelling && qualifiers[-1] != '*') qualifiers--;
  if (strncmp(qualifiers, CONST, strlen(CONST)) != 0) return NULL;
  const char *rest = qualifiers + strlen(CONST);
  if (rest != place && *rest != ' ') return NULL;
  return arena_format(arena, "%.*s%s", (int)(qualifiers - spelling), spelling, rest + (*rest == ' '));
}

const char *type_declare(Arena *arena, const Type *type, const char *name) {
  if (has_variable_length(type)) return NULL;
  const char *spelling = type->spelling;
  if (type->is_const && spelling) {
    const char *bare = without_const(arena, spelling);
    spelling = bare ? bare : type->canonical;
  }
  if (!is_nameable(spelling)) spelling = type->canonical;
  return is_nameable(spelling) ? type_spelling_around(arena, spelling, name) : NULL;
}

const char *var_declare(Arena *arena, const Var *var, const char *name) {
  if (!var->type_may_change) return type_declare(arena, var->type, name);
  if (!var->before_name) return NULL;
  const char *last = var->before_name + strlen(var->before_name) - 1;
  bool binds_loosely = name[0] == '*' && (var->after_name[0] == '[' || var->after_name[0] == '(');
  return arena_format(arena, "%s%s%s%s%s%s", var->before_name, name[0] && !strchr("*(", *last) ? " " : "",
                      binds_loosely ? "(" : "", name, binds_loosely ? ")" : "", var->after_name);
}
