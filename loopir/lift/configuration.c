#include "loopir/lift/configuration.h"

#include "ast/build.h"
#include "ast/flow/words.h"
#include "base/text.h"
#include "loopir/lift/macro_pins.h"
#include "loopir/lift/region_edit.h"
#include "loopir/lift/restate.h"

#include <string.h>

static const char RESTRICT_WORDS[] = "restrict __restrict __restrict__";
static const char INLINE_WORDS[] = "inline __inline __inline__ __forceinline";
static const char TYPEOF_WORDS[] = "typeof __typeof __typeof__ typeof_unqual __auto_type _BitInt";
static const char CONTROL_WORDS[] = "if for while switch return case goto asm __asm __asm__ setjmp";

/* What the proof takes from a piece of text. */
typedef enum {
  ROLE_DECLARATION, /* types, but no sizes or values */
  ROLE_NEARBY,      /* the rest of the function: also which variables it reads and writes */
  ROLE_NEST,        /* the nest and its callees: all but the values of literals that macros name */
  ROLE_STACK        /* the length of an array in a callee: those too */
} Role;

typedef struct {
  const Lexeme *name;
  int position;
  Role role;
  bool is_member;
} Use;

typedef struct {
  const Lexeme *macro;
  const Node *test;
  bool is_weak; /* any other pin of the macro implies it */
} MacroPin;

typedef struct {
  Arena *arena, *scratch;
  const Region *region;
  const Preprocessing *preprocessing;
  bool needs_restrict;      /* the guard cannot test overlap in its place */
  bool fixes_literals;      /* since one may choose a name, a type or a header */
  const char *stack_arrays; /* the declarators of the callees' arrays */
  Restater restater;
  LIST(Use) uses;
  Table seen;
  LIST(MacroPin) pins;
  int horizon; /* the end of the last text that was read */
  bool doubts_restrict, uses_literals;
  Refusal why;
} Survey;

static bool is_new(Survey *s, const void *subject, int position, Role role) {
  uint64_t key = hash_mix(hash_mix((uintptr_t)subject, (uint64_t)position), role);
  if (table_get(&s->seen, key)) return false;
  table_put(s->scratch, &s->seen, key, s);
  return true;
}

static void keep_loop(Survey *s, const char *text) {
  if (!s->why.reason) refuse(s->arena, &s->why, REASON_CONFIGURATION, s->region->span, "%s", text);
}

static void require_group(Survey *s, const IfGroup *group, const char *what) {
  if (!group) return;
  require_group(s, group->parent, what);
  /* Without the text in `#ifndef T_DEFINED`, a build needs that of some other branch. */
  bool is_guard = group->guard && !s->preprocessing->mentions[group->stretch.first].is_in_function;
  if (is_guard || restate_one_group(&s->restater, group)) return;
  const char *place = group->path ? arena_format(s->scratch, " of %s", group->path) : "";
  keep_loop(s, arena_format(s->scratch,
                            "the #if in line %d%s selects %s, and cannot be tested again at the loop",
                            group->line, place, what));
}

static void add_use(Survey *s, Use use) {
  const Lexeme *name = use.name;
  if (use.role >= ROLE_NEST && words_in_text("__LINE__ __COUNTER__", name->text))
    keep_loop(s, arena_format(s->scratch, "a copy of the loop would change the value of `%s`", name->text));
  if (!name->is_name || (!name->changes.count && (use.is_member || !name->is_declared))) return;
  if (use.role == ROLE_NEST && words_in_text(s->stack_arrays, name->text) && name->changes.count)
    use.role = ROLE_STACK;
  if (is_new(s, use.is_member ? &name->changes : (const void *)name, use.position, use.role))
    PUSH(s->scratch, s->uses, use);
}

static bool selects_member(const Lexeme *lexeme) {
  return lexeme && (!strcmp(lexeme->text, ".") || !strcmp(lexeme->text, "->"));
}

static void use_tokens(Survey *s, DirectiveTokens tokens, int position, Role role) {
  for (int t = 0; t < tokens.count; t++)
    if (!tokens.items[t].parameter)
      add_use(s,
              (Use){tokens.items[t].lexeme, position, role, t && selects_member(tokens.items[t - 1].lexeme)});
}

static bool is_punctuator_of(const Mention *mention, const char *punctuators) {
  return mention->lexeme && strchr(punctuators, mention->lexeme->text[0]);
}

static bool is_own_macro(const Lexeme *name) {
  for (int c = 0; c < name->changes.count; c++)
    if (name->changes.items[c]->kind != CHANGE_IN_C_LIBRARY) return true;
  return false;
}

/* Whether the group holds only whole statements that call functions, and that name no variable of the user's.
 */
static bool only_calls(const Survey *s, const IfGroup *group) {
  const Mention *mentions = s->preprocessing->mentions;
  int before = group->stretch.first;
  while (before > 0 && !mentions[before].lexeme) before--;
  if (!is_punctuator_of(&mentions[before], ";{}") || group->stretch.end > s->preprocessing->mention_count)
    return false;
  for (int at = group->stretch.first; at + 1 < group->stretch.end; at++) {
    const Lexeme *lexeme = mentions[at].lexeme;
    if (!lexeme) continue;
    if (is_punctuator_of(&mentions[at], "{}") ||
        (!mentions[at + 1].lexeme && !is_punctuator_of(&mentions[at], ";")))
      return false;
    bool is_harmless =
        is_punctuator_of(&mentions[at + 1], "(") || words_in_text("stdout stderr", lexeme->text);
    if (lexeme->is_name &&
        (!is_harmless || is_own_macro(lexeme) || words_in_text(CONTROL_WORDS, lexeme->text)))
      return false;
  }
  return true;
}

static bool mentions_typeof(const Survey *s, Stretch text) {
  for (int at = text.first; at < text.end; at++) {
    const Lexeme *lexeme = s->preprocessing->mentions[at].lexeme;
    if (lexeme && lexeme->text[0] != '0' && words_in_text(TYPEOF_WORDS, lexeme->text)) return true;
  }
  return false;
}

static void read_text(Survey *s, Stretch text, Role role, const char *what) {
  const Mention *mentions = s->preprocessing->mentions;
  if (text.end > s->horizon) s->horizon = text.end;
  if (role < ROLE_NEST && mentions_typeof(s, text)) s->uses_literals = true;
  const IfGroup *group = NULL;
  bool is_idle = false;
  for (int at = text.first, position = at; at < text.end; at++) {
    const Mention *mention = &mentions[at];
    if (!mention->lexeme) {
      position = at;
      continue;
    }
    if (mention->group != group) {
      group = mention->group;
      is_idle = group && role == ROLE_NEARBY && group->stretch.first >= text.first && only_calls(s, group);
      if (!is_idle) require_group(s, group, what);
    }
    s->uses_literals |= mention->pastes_value;
    if (!mention->is_skipped && !is_idle)
      add_use(s, (Use){mention->lexeme, position, role, at && selects_member(mention[-1].lexeme)});
  }
}

static void read_declarations(Survey *s, const Lexeme *name, Role role) {
  const char *what = arena_format(s->scratch, "the declaration of `%s`", name->text);
  for (int d = 0; d < name->declarations.count; d++) {
    const Declaration *declaration = &name->declarations.items[d];
    bool is_unused = role < ROLE_NEST || stretch_holds(declaration->stretch, s->restater.nest);
    if (declaration->is_function && is_unused) return;
    Role own = declaration->is_function ? ROLE_NEST : ROLE_DECLARATION;
    if (is_new(s, declaration, 0, own)) read_text(s, declaration->stretch, own, what);
  }
  /* A type that is declared cannot be declared otherwise as well. */
  if (name->is_object ? role < ROLE_NEST : name->declarations.count > 0) return;
  for (int d = 0; d < name->skipped_declarators.count; d++) {
    const Mention *mention = &s->preprocessing->mentions[name->skipped_declarators.items[d]];
    if (!mention->is_in_function) require_group(s, mention->group, what);
  }
}

typedef LIST(const MacroChange *) Definitions;

/* Those that the name may have at its use in some build, latest first. */
static Definitions possible_definitions(Survey *s, Use use) {
  Definitions definitions = {0};
  for (int c = lexeme_changes_until(use.name, use.position) - 1; c >= 0; c--) {
    const MacroChange *change = use.name->changes.items[c];
    bool is_fixed = group_is_fixed(&s->restater, change->group);
    if (change->defines && !(is_fixed && change->kind == CHANGE_SKIPPED))
      PUSH(s->scratch, definitions, change);
    if (is_fixed && change->kind == CHANGE_IN_FILE) break;
  }
  return definitions;
}

/* Whether a pin sees the macro as its use does. */
static bool can_pin(const Survey *s, Use use) {
  return lexeme_changes_until(use.name, use.position) == lexeme_changes_until(use.name, s->restater.nest);
}

static const Node *either(Arena *arena, const Node *left, const Node *right) {
  if (!left || !right) return left ? left : right;
  bool is_repeated =
      node_equal(left, right) || (left->op == OP_LOGICAL_OR && node_equal(left->kids[1], right));
  return is_repeated ? left : build_binary(arena, OP_LOGICAL_OR, left, right);
}

/* A literal may be replaced by another of its type, since the proof knows it only by name. */
static bool admit_literals(Survey *s, Use use, const MacroChange *present, Definitions definitions) {
  if (s->fixes_literals || use.role == ROLE_STACK || !definition_is_literal(present, use.position))
    return false;
  for (int d = 0; d < definitions.count; d++)
    if (!definition_is_literal(definitions.items[d], use.position)) return false;
  if (use.role == ROLE_DECLARATION) return true;
  if (!can_pin(s, use) || s->region->unit->modes.is_freestanding) return false;
  const Node *test = pin_literal(s->arena, use.name, present, use.role >= ROLE_NEST);
  for (int d = 0; d < definitions.count && !definition_is_one_literal(present); d++) {
    if (definition_is_one_literal(definitions.items[d])) continue;
    test = either(s->arena, test, pin_expansion(s->arena, use.name, definitions.items[d]));
    use_tokens(s, definitions.items[d]->body, use.position, use.role);
  }
  PUSH(s->scratch, s->pins, (MacroPin){use.name, test, use.role < ROLE_NEST});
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
static bool admit_decorations(Survey *s, Use use, const MacroChange *present, Definitions definitions) {
  bool admits_storage = use.role == ROLE_DECLARATION || definition_mentions(present, INLINE_WORDS);
  bool has_words = false, is_open = false, has_pragma = false;
  for (int d = 0; d < definitions.count; d++) {
    const MacroChange *definition = definitions.items[d];
    if (!definition_is_decoration(definition, use.position, admits_storage)) return false;
    has_words |= definition->body.count > 0;
    has_pragma |= definition_mentions(definition, "_Pragma");
    is_open |= is_default(use.name, definition);
  }
  if (!has_words || (s->needs_restrict && may_be_restrict(present)) || (is_open && !can_pin(s, use)))
    return false;
  s->doubts_restrict |= may_be_restrict(present);
  const Node *test = NULL;
  for (int d = 0; d < definitions.count; d++) {
    use_tokens(s, definitions.items[d]->body, use.position, use.role);
    if (is_open && !has_pragma)
      test = either(s->arena, test, pin_expansion(s->arena, use.name, definitions.items[d]));
  }
  if (test) PUSH(s->scratch, s->pins, (MacroPin){use.name, test});
  return true;
}

static void fix_macro(Survey *s, Use use, const MacroChange *present) {
  bool is_own = present && present->defines && present->kind != CHANGE_IN_C_LIBRARY;
  if (is_own) {
    Definitions definitions = possible_definitions(s, use);
    if (admit_literals(s, use, present, definitions) || admit_decorations(s, use, present, definitions))
      return;
  }
  if (restate_macro(&s->restater, use.name, use.position)) return;
  const Node *test = is_own && can_pin(s, use) ? pin_expansion(s->arena, use.name, present) : NULL;
  if (test)
    PUSH(s->scratch, s->pins, (MacroPin){use.name, test});
  else if (can_pin(s, use) && !(present && present->defines) &&
           lexeme_changes_until(use.name, s->restater.valid.first) ==
               lexeme_changes_until(use.name, use.position))
    restate_add(&s->restater, arena_format(s->arena, "!defined %s", use.name->text));
  else
    keep_loop(s,
              arena_format(s->scratch,
                           "another build may define `%s` otherwise, and that cannot be tested at the loop",
                           use.name->text));
}

static void follow_use(Survey *s, Use use) {
  const MacroChange *present = lexeme_change_in_force(use.name, use.position);
  if (!macro_is_fixed(&s->restater, use.name, use.position)) fix_macro(s, use, present);
  if (present) {
    s->uses_literals |= use.role < ROLE_NEST && definition_mentions(present, TYPEOF_WORDS);
    use_tokens(s, present->body, use.position, use.role);
  }
  if (!use.is_member && use.name->is_declared && is_new(s, &use.name->declarations, 0, use.role))
    read_declarations(s, use.name, use.role);
}

/* The definition of the region's function, with any macros and directives before it that belong to it. */
static Stretch function_stretch(const Survey *s, int nest) {
  const Mention *mentions = s->preprocessing->mentions;
  const Function *function = s->region->function;
  for (int at = nest; at >= 0; at--) {
    const Lexeme *name = mentions[at].lexeme;
    if (!name || strcmp(name->text, function->name) != 0) continue;
    for (int d = 0; d < name->declarations.count; d++)
      if (stretch_holds(name->declarations.items[d].stretch, nest))
        return name->declarations.items[d].stretch;
  }
  return preprocessing_stretch(s->preprocessing, function->span);
}

static bool note_stack_array(const Node *node, void *context);

static bool enter_callee(const Node *node, void *context) {
  if (node->kind == NODE_CALL && node->function->body && is_new(context, node->function, 0, ROLE_STACK))
    node_visit(node->function->body, note_stack_array, context);
  return true;
}

static bool note_stack_array(const Node *node, void *context) {
  Survey *s = context;
  if (node->kind == NODE_DECLARE && node->name && node->var->type->kind == TYPE_ARRAY &&
      var_is_automatic(node->var))
    s->stack_arrays = arena_format(s->scratch, "%s %s", s->stack_arrays ? s->stack_arrays : "", node->name);
  return enter_callee(node, context);
}

static void survey(Survey *s) {
  const Preprocessing *preprocessing = s->preprocessing;
  const Region *region = s->region;
  Stretch nest = preprocessing_stretch(preprocessing, region->span);
  Stretch function = function_stretch(s, nest.first);
  int head = preprocessing_position(preprocessing, region->function->span.begin);
  int body = preprocessing_position(preprocessing, region->function->body->where.begin);
  s->restater = (Restater){s->scratch, {head, nest.first}, nest.first};
  for (int r = 0; r < region->root_count; r++) node_visit(region->roots[r], enter_callee, s);
  restate_enclosing(&s->restater, preprocessing->mentions[nest.first].group);
  read_text(s, nest, ROLE_NEST, "code in the loop");
  read_text(s, (Stretch){function.first, body}, ROLE_DECLARATION, "a part of the function's head");
  read_text(s, (Stretch){body, nest.first}, ROLE_NEARBY, "code before the loop");
  read_text(s, (Stretch){nest.end, function.end}, ROLE_NEARBY, "code after the loop");
  for (int u = 0, i = 0; !s->why.reason;) {
    const OpenInclude *include = i < preprocessing->includes.count ? &preprocessing->includes.items[i] : NULL;
    if (u < s->uses.count) {
      follow_use(s, s->uses.items[u++]);
    } else if (include && include->position < s->horizon) {
      require_group(s, include->group, "a header");
      use_tokens(s, include->macros, include->position, ROLE_DECLARATION);
      s->uses_literals |= include->macros.count > 0;
      i++;
    } else {
      break;
    }
  }
}

static bool has_inexact_access(const Region *region) {
  for (const Statement *statement = region->statements;
       statement < region->statements + region->statement_count; statement++)
    for (int a = 0; a < statement->access_count; a++)
      if (!access_is_exact(region, &statement->accesses[a])) return true;
  return false;
}

static bool is_implied(const Survey *s, const MacroPin *pin) {
  for (int p = 0; pin->is_weak && p < s->pins.count; p++)
    if (s->pins.items[p].macro == pin->macro && !s->pins.items[p].is_weak) return true;
  return false;
}

static Region *configured(Survey *s) {
  Arena *arena = s->arena;
  RegionEdit edit = region_edit_of(arena, s->region);
  Region *region = &edit.region;
  /* First, since the other pins may evaluate the macros. */
  region->pins = NULL;
  region->pin_count = 0;
  for (int p = 0; p < s->pins.count; p++)
    if (!is_implied(s, &s->pins.items[p])) edit_add_pin(&edit, s->pins.items[p].test);
  for (int p = 0; p < s->region->pin_count; p++) edit_add_pin(&edit, s->region->pins[p]);
  for (int c = 0; c < region->condition_count; c++) restate_add(&s->restater, region->conditions[c]);
  region->condition_count = s->restater.conditions.count;
  if (region->condition_count)
    region->conditions =
        COPY_ARRAY(arena, const char *, s->restater.conditions.items, region->condition_count);
  if (s->doubts_restrict && region->array_count) {
    Array *arrays = COPY_ARRAY(arena, Array, region->arrays, region->array_count);
    for (int a = 0; a < region->array_count; a++) arrays[a].is_restrict = false;
    region->arrays = arrays;
  }
  return COPY(arena, Region, region);
}

static Survey surveyed(Survey start) {
  Survey s = start;
  survey(&s);
  if (!s.uses_literals) return s;
  start.fixes_literals = true;
  survey(&start);
  return start;
}

const char *configuration_summary(Arena *arena, const Unit *unit, const Function *function, Span span) {
  Survey s = surveyed(
      (Survey){arena, arena_new(), &(Region){unit, function, .span = span}, unit->preprocessing, true});
  Text text = text_new(arena);
  for (int c = 0; c < s.restater.conditions.count; c++)
    text_format(&text, "%s\n", s.restater.conditions.items[c]);
  for (int p = 0; p < s.pins.count; p++) text_format(&text, "%s\n", s.pins.items[p].macro->text);
  if (s.why.reason) text_add(&text, reason_name(s.why.reason));
  arena_free(s.scratch);
  return text.bytes;
}

Region *region_configure(Arena *arena, const Region *region, Refusal *why) {
  Survey s =
      surveyed((Survey){arena, arena_new(), region, region->unit->preprocessing, has_inexact_access(region)});
  if (s.why.reason && why) *why = s.why;
  Region *result = s.why.reason ? NULL : configured(&s);
  arena_free(s.scratch);
  return result;
}
