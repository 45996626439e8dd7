#include "loopir/lift/reliance.h"

#include "ast/flow/summary.h"
#include "ast/flow/words.h"
#include "ast/node.h"
#include "loopir/lift/macro_pins.h"

#include <string.h>

enum { LONGEST_DECORATION = 64 }; /* in tokens */

static const char TYPEOF_WORDS[] = "typeof __typeof __typeof__ typeof_unqual __auto_type _BitInt";
static const char CONTROL_WORDS[] = "if for while switch return case goto asm __asm __asm__ setjmp";
/* Names that are neither the user's variables nor code, whichever compiler defines them. */
static const char BUILT_IN_VALUES[] =
    "stdout stderr __func__ __FILE__ __LINE__ __VERSION__ _OPENMP __GNUC__ __GNUC_MINOR__ "
    "__GNUC_PATCHLEVEL__ "
    "__clang_major__ __clang_minor__ __clang_patchlevel__ __clang_version__";

static bool is_new(Reliance *r, const void *subject, int position, Role role) {
  uint64_t key = hash_mix(hash_mix((uintptr_t)subject, (uint64_t)position), role);
  if (table_get(&r->seen, key)) return false;
  table_put(r->scratch, &r->seen, key, r);
  return true;
}

void reliance_refuse(Reliance *r, const char *text) {
  if (!r->why.reason) refuse(r->arena, &r->why, REASON_CONFIGURATION, r->region->span, "%s", text);
}

static void require_group(Reliance *r, const IfGroup *group, const char *what) {
  if (!group) return;
  require_group(r, group->parent, what);
  /* Without the text in `#ifndef T_DEFINED`, a build needs that of some other branch. */
  bool is_guard = group->guard && !r->preprocessing->mentions[group->stretch.first].is_in_function;
  if (is_guard || restate_one_group(&r->restater, group)) return;
  const char *place = group->path ? arena_format(r->scratch, " of %s", group->path) : "";
  reliance_refuse(r, arena_format(r->scratch,
                                  "the #if in line %d%s selects %s, and cannot be tested again at the loop",
                                  group->line, place, what));
}

typedef struct {
  const char *name;
  bool has_string;
} StringSearch;

static void find_string(const Node *node, void *context) {
  StringSearch *search = context;
  if (node->kind == NODE_CALL && !strcmp(node->function->name, search->name))
    search->has_string |= node_contains(node->function->body, NODE_STRING);
}

/* Inline leaves a callee with a string where it is, as one with a message is. Without roots, no code is
 * copied. */
static bool is_never_copied(const Reliance *r, int position) {
  for (const CalleeText *callee = r->callees.items; callee < r->callees.items + r->callees.count; callee++) {
    StringSearch search = {callee->name};
    for (int k = 0; stretch_holds(callee->text, position) && k < r->region->root_count; k++)
      summary_visit(r->region->roots[k], find_string, &search);
    if (search.has_string) return true;
  }
  return !r->region->root_count;
}

static void add_use(Reliance *r, Use use) {
  const Lexeme *name = use.name;
  if (use.role >= ROLE_NEST && words_in_text("__LINE__ __COUNTER__", name->text) &&
      !is_never_copied(r, use.position))
    reliance_refuse(
        r, arena_format(r->scratch, "a copy of the loop would change the value of `%s`", name->text));
  if (!name->is_name || (!name->changes.count && (use.is_member || !name->is_declared))) return;
  if (use.role == ROLE_NEST && words_in_text(r->stack_arrays, name->text) && name->changes.count)
    use.role = ROLE_STACK;
  if (is_new(r, use.is_member ? &name->changes : (const void *)name, use.position, use.role))
    PUSH(r->scratch, r->uses, use);
}

static bool selects_member(const Lexeme *lexeme) {
  return lexeme && (!strcmp(lexeme->text, ".") || !strcmp(lexeme->text, "->"));
}

void reliance_use_tokens(Reliance *r, DirectiveTokens tokens, int position, Role role) {
  for (int t = 0; t < tokens.count; t++)
    if (!tokens.items[t].parameter)
      add_use(r,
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

/* Whether the group holds only whole statements that call functions and name none of the user's variables. */
static bool only_calls(const Reliance *r, const IfGroup *group) {
  const Mention *mentions = r->preprocessing->mentions;
  int before = group->stretch.first;
  while (before > 0 && !mentions[before].lexeme) before--;
  if (!is_punctuator_of(&mentions[before], ";{}") || group->stretch.end > r->preprocessing->mention_count)
    return false;
  for (int at = group->stretch.first; at + 1 < group->stretch.end; at++) {
    const Lexeme *lexeme = mentions[at].lexeme;
    if (!lexeme) continue;
    if (is_punctuator_of(&mentions[at], "{}") ||
        (!mentions[at + 1].lexeme && !is_punctuator_of(&mentions[at], ";")))
      return false;
    if (!lexeme->is_name || words_in_text(BUILT_IN_VALUES, lexeme->text)) continue;
    if (!is_punctuator_of(&mentions[at + 1], "(") || is_own_macro(lexeme) ||
        words_in_text(CONTROL_WORDS, lexeme->text))
      return false;
  }
  return true;
}

/* Whether all its branches hold only such words as `inline` and harmless attributes. */
static bool only_decorates(Reliance *r, const IfGroup *group) {
  MacroChange words = {.defines = true};
  int end = group->stretch.end < r->preprocessing->mention_count ? group->stretch.end
                                                                 : r->preprocessing->mention_count;
  if (end - group->stretch.first > LONGEST_DECORATION) return false;
  for (int at = group->stretch.first; at < end; at++) {
    const Lexeme *lexeme = r->preprocessing->mentions[at].lexeme;
    if (lexeme && is_own_macro(lexeme)) return false;
    if (lexeme) PUSH(r->scratch, words.body, (DirectiveToken){lexeme});
  }
  return !definition_mentions(&words, RESTRICT_WORDS) &&
         definition_is_decoration(&words, group->stretch.first, false);
}

static bool mentions_typeof(const Reliance *r, Stretch text) {
  for (int at = text.first; at < text.end; at++) {
    const Lexeme *lexeme = r->preprocessing->mentions[at].lexeme;
    if (lexeme && lexeme->text[0] != '0' && words_in_text(TYPEOF_WORDS, lexeme->text)) return true;
  }
  return false;
}

static void read_text(Reliance *r, Stretch text, Role role, const char *what) {
  const Mention *mentions = r->preprocessing->mentions;
  if (text.end > r->horizon) r->horizon = text.end;
  if (role < ROLE_NEST && mentions_typeof(r, text)) r->uses_literals = true;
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
      is_idle =
          group && (only_decorates(r, group) ||
                    (role == ROLE_NEARBY && group->stretch.first >= text.first && only_calls(r, group)));
      require_group(r, is_idle ? group->parent : group, what);
    }
    r->uses_literals |= mention->pastes_value;
    if (!mention->is_skipped && !is_idle)
      add_use(r, (Use){mention->lexeme, position, role, at && selects_member(mention[-1].lexeme)});
  }
}

static void read_declarations(Reliance *r, const Lexeme *name, Role role) {
  const char *what = arena_format(r->scratch, "the declaration of `%s`", name->text);
  for (int d = 0; d < name->declarations.count; d++) {
    const Declaration *declaration = &name->declarations.items[d];
    bool is_unused = role < ROLE_NEST || stretch_holds(declaration->stretch, r->restater.nest);
    if (declaration->is_function && is_unused) return;
    Role own = declaration->is_function ? ROLE_NEST : ROLE_DECLARATION;
    if (!is_new(r, declaration, 0, own)) continue;
    if (declaration->is_function)
      PUSH(r->scratch, r->callees, (CalleeText){name->text, declaration->stretch});
    read_text(r, declaration->stretch, own, what);
  }
  /* A type that is declared cannot be declared otherwise as well. */
  if (name->is_object ? role < ROLE_NEST : name->declarations.count > 0) return;
  for (int d = 0; d < name->skipped_declarators.count; d++) {
    const Mention *mention = &r->preprocessing->mentions[name->skipped_declarators.items[d]];
    if (mention->is_in_function) continue;
    /* Beside a declaration that was seen, it could at most add an attribute. */
    if (name->declarations.count)
      restate_group(&r->restater, mention->group);
    else
      require_group(r, mention->group, what);
  }
}

static void follow_use(Reliance *r, Use use) {
  const MacroChange *present = lexeme_change_in_force(use.name, use.position);
  if (!macro_is_fixed(&r->restater, use.name, use.position)) reliance_fix_macro(r, use, present);
  if (present) {
    r->uses_literals |= use.role < ROLE_NEST && definition_mentions(present, TYPEOF_WORDS);
    reliance_use_tokens(r, present->body, use.position, use.role);
  }
  if (!use.is_member && use.name->is_declared && is_new(r, &use.name->declarations, 0, use.role))
    read_declarations(r, use.name, use.role);
}

/* The definition of the region's function, with any macros and directives before it that belong to it. */
static Stretch function_stretch(const Reliance *r, int nest) {
  const Mention *mentions = r->preprocessing->mentions;
  const Function *function = r->region->function;
  for (int at = nest; at >= 0; at--) {
    const Lexeme *name = mentions[at].lexeme;
    if (!name || strcmp(name->text, function->name) != 0) continue;
    for (int d = 0; d < name->declarations.count; d++)
      if (stretch_holds(name->declarations.items[d].stretch, nest))
        return name->declarations.items[d].stretch;
  }
  return preprocessing_stretch(r->preprocessing, function->span);
}

static bool note_stack_array(const Node *node, void *context);

static bool enter_callee(const Node *node, void *context) {
  if (node->kind == NODE_CALL && node->function->body && is_new(context, node->function, 0, ROLE_STACK))
    node_visit(node->function->body, note_stack_array, context);
  return true;
}

static bool note_stack_array(const Node *node, void *context) {
  Reliance *r = context;
  if (node->kind == NODE_DECLARE && node->name && node->var->type->kind == TYPE_ARRAY &&
      var_is_automatic(node->var))
    r->stack_arrays = arena_format(r->scratch, "%s %s", r->stack_arrays ? r->stack_arrays : "", node->name);
  return enter_callee(node, context);
}

/* The nest does not name the functions that it reaches through pointers. */
static void read_targets(const Node *node, void *context) {
  Reliance *r = context;
  for (int t = 0; t < node->target_count; t++) {
    const Function *target = node->targets[t];
    if (target->span.end > r->region->function->span.begin || !is_new(r, target, 0, ROLE_NEST)) continue;
    node_visit(target->body, note_stack_array, r);
    read_text(r, preprocessing_stretch(r->preprocessing, target->span), ROLE_NEST,
              arena_format(r->scratch, "a part of `%s`", target->name));
  }
}

void reliance_trace(Reliance *r) {
  const Preprocessing *preprocessing = r->preprocessing;
  const Region *region = r->region;
  Stretch nest = preprocessing_stretch(preprocessing, region->span);
  Stretch function = function_stretch(r, nest.first);
  int head = preprocessing_position(preprocessing, region->function->span.begin);
  int body = preprocessing_position(preprocessing, region->function->body->where.begin);
  r->restater = (Restater){r->scratch, {head, nest.first}, nest.first};
  for (int k = 0; k < region->root_count; k++) node_visit(region->roots[k], enter_callee, r);
  const IfGroup *enclosing = preprocessing->mentions[nest.first].group;
  /* An #if that selects the headers holds the nest's start, but every build has its end. */
  if (enclosing && enclosing->stretch.end < nest.end) {
    enclosing = enclosing->parent;
    r->restater.nest = nest.end - 1;
  }
  restate_enclosing(&r->restater, enclosing);
  read_text(r, nest, ROLE_NEST, "code in the loop");
  for (int k = 0; k < region->root_count; k++) summary_visit(region->roots[k], read_targets, r);
  read_text(r, (Stretch){function.first, body}, ROLE_DECLARATION, "a part of the function's head");
  read_text(r, (Stretch){body, nest.first}, ROLE_NEARBY, "code before the loop");
  read_text(r, (Stretch){nest.end, function.end}, ROLE_NEARBY, "code after the loop");
  for (int u = 0, i = 0; !r->why.reason;) {
    const OpenInclude *include = i < preprocessing->includes.count ? &preprocessing->includes.items[i] : NULL;
    if (u < r->uses.count) {
      follow_use(r, r->uses.items[u++]);
    } else if (include && include->position < r->horizon) {
      require_group(r, include->group, "a header");
      reliance_use_tokens(r, include->macros, include->position, ROLE_DECLARATION);
      r->uses_literals |= include->macros.count > 0;
      i++;
    } else {
      break;
    }
  }
}
