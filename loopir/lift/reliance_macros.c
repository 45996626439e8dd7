/* Chooses, for each macro, the test that lets most builds have the fast path. */
#include "ast/build.h"
#include "ast/flow/words.h"
#include "loopir/lift/macro_pins.h"
#include "loopir/lift/reliance.h"

static const char TYPE_WORDS[] = "char short int long signed unsigned float double";
static const char INLINE_WORDS[] = "inline __inline __inline__ __forceinline";

typedef LIST(const MacroChange *) Definitions;

/* Those that the name may have at its use in some build, latest first. */
static Definitions possible_definitions(Reliance *r, Use use) {
  Definitions definitions = {0};
  for (int c = lexeme_changes_until(use.name, use.position) - 1; c >= 0; c--) {
    const MacroChange *change = use.name->changes.items[c];
    bool is_fixed = group_is_fixed(&r->restater, change->group);
    if (change->defines && !(is_fixed && change->kind == CHANGE_SKIPPED))
      PUSH(r->scratch, definitions, change);
    if (is_fixed && change->kind == CHANGE_IN_FILE) break;
  }
  return definitions;
}

/* Whether a pin sees the macro as its use does. */
static bool can_pin(const Reliance *r, Use use) {
  return lexeme_changes_until(use.name, use.position) == lexeme_changes_until(use.name, r->restater.nest);
}

static const Node *either(Arena *arena, const Node *left, const Node *right) {
  if (!left || !right) return left ? left : right;
  bool is_repeated =
      node_equal(left, right) || (left->op == OP_LOGICAL_OR && node_equal(left->kids[1], right));
  return is_repeated ? left : build_binary(arena, OP_LOGICAL_OR, left, right);
}

/* A literal may be replaced by another of its type, since the proof knows it only by name. */
static bool admit_literals(Reliance *r, Use use, const MacroChange *present, Definitions definitions) {
  if (r->fixes_literals || use.role == ROLE_STACK || !definition_is_literal(present, use.position))
    return false;
  for (int d = 0; d < definitions.count; d++)
    if (!definition_is_literal(definitions.items[d], use.position)) return false;
  if (use.role == ROLE_DECLARATION) return true;
  if (!can_pin(r, use) || r->region->unit->modes.is_freestanding) return false;
  const Node *test = pin_literal(r->arena, use.name, present, use.role >= ROLE_NEST);
  for (int d = 0; d < definitions.count && !definition_is_one_literal(present); d++) {
    if (definition_is_one_literal(definitions.items[d])) continue;
    test = either(r->arena, test, pin_expansion(r->arena, use.name, definitions.items[d]));
    reliance_use_tokens(r, definitions.items[d]->body, use.position, use.role);
  }
  PUSH(r->scratch, r->pins,
       (MacroPin){use.name, test, use.role < ROLE_NEST ? PIN_ANY_LITERAL : PIN_NUMBER_TYPE});
  return true;
}

static bool is_default(const Lexeme *name, const MacroChange *definition) {
  for (const IfGroup *group = definition->group; group; group = group->parent)
    for (const IfTest *test = group->tests.items; test < group->tests.items + group->tests.count; test++)
      for (int t = 0; t < test->tokens.count; t++)
        if (test->tokens.items[t].lexeme == name) return true;
  return definition->kind == CHANGE_BY_FLAG;
}

static bool may_be_restrict(const MacroChange *definition) {
  for (int t = 0; t < definition->body.count; t++)
    if (definition->body.items[t].lexeme->changes.count) return true;
  return definition_mentions(definition, RESTRICT_WORDS);
}

/* Compilers spell `inline` and its kin in their own ways, and the proof can hold for all of them. */
static bool admit_decorations(Reliance *r, Use use, const MacroChange *present, Definitions definitions) {
  bool admits_storage = use.role == ROLE_DECLARATION || definition_mentions(present, INLINE_WORDS);
  bool has_words = false, is_open = false, has_pragma = false;
  for (int d = 0; d < definitions.count; d++) {
    const MacroChange *definition = definitions.items[d];
    if (!definition_is_decoration(definition, use.position, admits_storage)) return false;
    has_words |= definition->body.count > 0;
    has_pragma |= definition_mentions(definition, "_Pragma");
    is_open |= is_default(use.name, definition);
  }
  if (!has_words || (r->needs_restrict && may_be_restrict(present)) || (is_open && !can_pin(r, use)))
    return false;
  r->doubts_restrict |= may_be_restrict(present);
  const Node *test = NULL;
  for (int d = 0; d < definitions.count; d++) {
    reliance_use_tokens(r, definitions.items[d]->body, use.position, use.role);
    if (is_open && !has_pragma)
      test = either(r->arena, test, pin_expansion(r->arena, use.name, definitions.items[d]));
  }
  if (test) PUSH(r->scratch, r->pins, (MacroPin){use.name, test, PIN_WORDS});
  return true;
}

static PinKind kind_of(Use use, const MacroChange *present) {
  bool is_type = present->body.count > 0;
  for (int t = 0; t < present->body.count; t++)
    is_type &= words_in_text(TYPE_WORDS, present->body.items[t].lexeme->text);
  if (is_type && definition_mentions(present, "float double")) return PIN_NUMBER_TYPE;
  return is_type || use.role < ROLE_NEST ? PIN_WORDS : PIN_CODE;
}

/* Where two branches, such as those for gcc and for clang, say the same, a pin admits both. */
static bool admit_twins(Reliance *r, Use use, const MacroChange *present, Definitions definitions) {
  const Node *test = can_pin(r, use) ? pin_expansion(r->arena, use.name, present) : NULL;
  for (int d = 0; test && present->body.count && d < definitions.count; d++) {
    const MacroChange *other = definitions.items[d];
    if (other == present || other->kind != CHANGE_SKIPPED ||
        !node_equal(test, pin_expansion(r->scratch, use.name, other)))
      continue;
    PUSH(r->scratch, r->pins, (MacroPin){use.name, test, kind_of(use, present)});
    return true;
  }
  return false;
}

void reliance_fix_macro(Reliance *r, Use use, const MacroChange *present) {
  bool is_own = present && present->defines && present->kind != CHANGE_IN_C_LIBRARY;
  if (is_own) {
    Definitions definitions = possible_definitions(r, use);
    if (admit_literals(r, use, present, definitions) || admit_decorations(r, use, present, definitions) ||
        admit_twins(r, use, present, definitions))
      return;
  }
  if (restate_macro(&r->restater, use.name, use.position)) return;
  const Node *test = is_own && can_pin(r, use) ? pin_expansion(r->arena, use.name, present) : NULL;
  if (test)
    PUSH(r->scratch, r->pins, (MacroPin){use.name, test, kind_of(use, present)});
  else if (can_pin(r, use) && !(present && present->defines) &&
           lexeme_changes_until(use.name, r->restater.valid.first) ==
               lexeme_changes_until(use.name, use.position))
    restate_add(&r->restater, arena_format(r->arena, "!defined %s", use.name->text));
  else
    reliance_refuse(
        r, arena_format(r->scratch,
                        "another build may define `%s` otherwise, and that cannot be tested at the loop",
                        use.name->text));
}
