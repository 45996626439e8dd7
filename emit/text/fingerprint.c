#include "emit/text/fingerprint.h"

#include "ast/openmp.h"
#include "ast/preprocessing.h"
#include "ast/syntax.h"
#include "base/text.h"
#include "emit/text/code_tokens.h"
#include "loopir/lift/configuration.h"

#include <inttypes.h>
#include <xxhash.h>

/* A formatter may split a string literal in two. */
static void add_tokens(Text *text, Tokens tokens) {
  for (int t = 0; t < tokens.count; t++) {
    const Token *token = &tokens.items[t];
    bool continues = t && token[-1].kind == TOKEN_STRING && token->text[0] == '"';
    if (continues) text_truncate(text, text->length - strlen("\"\n"));
    text_add(text, token->text + continues);
    text_add_char(text, '\n');
  }
}

uint32_t fingerprint_tokens(Tokens tokens, uint32_t seed) {
  Text text = text_new(arena_new());
  add_tokens(&text, tokens);
  uint32_t hash = XXH32(text.bytes, text.length, seed);
  arena_free(text.arena);
  return hash;
}

uint32_t fingerprint_comments(const Source *source, Span span, uint32_t from, uint32_t seed) {
  Text text = text_new(arena_new());
  Lexer lexer = lexer_over(text.arena, source, span);
  for (Token token = lexer_next(&lexer); token.kind != TOKEN_END; token = lexer_next(&lexer))
    for (uint32_t at = token.span.begin; token.kind == TOKEN_COMMENT && at < token.span.end; at++)
      if (at >= from && !strchr(" \t\r\n/*\\", source->bytes[at])) text_add_char(&text, source->bytes[at]);
  uint32_t hash = XXH32(text.bytes, text.length, seed);
  arena_free(text.arena);
  return hash;
}

/* The context is written out in words, so that no address and no value of an enum enters the hash. The tokens
   of a function show the code that `#if` leaves out, and its tree shows headers and macros. */
typedef struct {
  Arena *arena;
  const Unit *unit;
  MarkedBlocks blocks;
  Text text;
  Table pinned; /* by hash_string: the names whose values the guard compares */
  Table types;  /* by address: descriptions without lengths */
  Table seen;   /* by hash_string: the names of `functions` */
  LIST(const Function *) functions;
} Context;

static const char *const TYPE_NAMES[] = {
    [TYPE_OTHER] = "other",     [TYPE_VOID] = "void",   [TYPE_BOOL] = "bool",
    [TYPE_INTEGER] = "integer", [TYPE_FLOAT] = "float", [TYPE_COMPLEX] = "complex",
    [TYPE_POINTER] = "pointer", [TYPE_ARRAY] = "array", [TYPE_RECORD] = "record"};

/* The kinds that a node's type, operator and other fields do not tell apart. */
static const char *kind_name(NodeKind kind) {
  switch (kind) {
  case NODE_ASSIGN: return "=";
  case NODE_CAST: return "cast";
  case NODE_INDEX: return "[]";
  case NODE_CONDITIONAL: return "?";
  case NODE_INIT_LIST: return "list";
  case NODE_BLOCK: return "{}";
  case NODE_IF: return "if";
  case NODE_FOR: return "for";
  case NODE_WHILE: return "while";
  case NODE_DO: return "do";
  case NODE_SWITCH: return "switch";
  case NODE_CASE: return "case";
  case NODE_GOTO: return "goto";
  case NODE_BREAK: return "break";
  case NODE_CONTINUE: return "continue";
  case NODE_RETURN: return "return";
  case NODE_CALL: return "call";
  case NODE_ASSERT: return "assert";
  case NODE_UNKNOWN: return "unknown";
  default: return "";
  }
}

static void add_flag(Text *text, bool is_set, const char *name) {
  if (is_set) text_format(text, " %s", name);
}

static bool layout_may_change(const Type *type) {
  while (type->kind == TYPE_ARRAY) type = type->element;
  for (int f = 0; f < type->field_count; f++)
    if (type->fields[f].type_may_change || layout_may_change(type->fields[f].type)) return true;
  return false;
}

/* A length that a macro gives is no part of a proof. A struct that a member points to counts where it is
 * used.
 */
static void describe_type(Text *text, const Type *type, bool with_lengths, bool is_member) {
  text_format(text, " %s", TYPE_NAMES[type->kind]);
  add_flag(text, type->is_signed, "signed");
  add_flag(text, type->is_union, "union");
  add_flag(text, type->is_const, "const");
  add_flag(text, type->is_volatile, "volatile");
  add_flag(text, type->is_atomic, "atomic");
  add_flag(text, type->is_restrict, "restrict");
  if (type->kind == TYPE_INTEGER || type->kind == TYPE_FLOAT) text_format(text, " %" PRId64, type->size);
  if (type->kind == TYPE_ARRAY && with_lengths) text_format(text, " %" PRId64, type->length);
  const Type *target = type->element;
  while (target && target->kind == TYPE_ARRAY) target = target->element;
  if (target && !(is_member && type->kind == TYPE_POINTER && target->kind == TYPE_RECORD))
    describe_type(text, type->element, with_lengths, is_member);
  if (type->kind != TYPE_RECORD) return;
  bool has_offsets = !layout_may_change(type);
  for (int f = 0; f < type->field_count; f++) {
    const Field *field = &type->fields[f];
    text_format(text, " .%s@%" PRId64, field->name, has_offsets ? field->offset : 0);
    add_flag(text, field->is_bit_field, "bits");
    describe_type(text, field->type, !field->type_may_change, true);
  }
  text_format(text, " %" PRId64, has_offsets ? type->size : 0);
}

static void add_type(Context *c, const Type *type, bool with_lengths) {
  if (!type) return;
  uint64_t key = (uintptr_t)type + with_lengths;
  const char *digest = table_get(&c->types, key);
  if (!digest) {
    Text description = text_new(c->arena);
    describe_type(&description, type, with_lengths, false);
    digest = arena_format(c->arena, " %x", XXH32(description.bytes, description.length, 0));
    table_put(c->arena, &c->types, key, digest);
  }
  text_add(&c->text, digest);
}

static void add_variable(Context *c, const Var *var) {
  Text *text = &c->text;
  text_format(text, " %s", var->name);
  add_flag(text, var->storage == STORAGE_STATIC, "static");
  add_flag(text, var->storage == STORAGE_GLOBAL, "global");
  add_flag(text, var->storage == STORAGE_THREAD, "thread");
  add_flag(text, var->storage == STORAGE_STATIC && var->is_address_taken, "escapes");
  add_flag(text, var->type_may_change, "configurable");
  add_flag(text, var->may_be_alias, "alias");
  add_type(c, var->type, !var->type_may_change);
  add_type(c, var->declared_type, !var->type_may_change);
}

static void add_callee(Context *c, const Function *function) {
  text_format(&c->text, " %s", function->name);
  if (table_get(&c->seen, hash_string(function->name))) return;
  table_put(c->arena, &c->seen, hash_string(function->name), function);
  PUSH(c->arena, c->functions, function);
}

static bool is_number(const Node *node) {
  if (!node || !node->type || node->var || node->function || node->kind == NODE_UNKNOWN) return false;
  for (int k = 0; k < node->kid_count; k++)
    if (!is_number(node->kids[k])) return false;
  return true;
}

/* Returns whether the guard compares its value. */
static bool add_spelling(Context *c, const char *spelling) {
  Tokens tokens = lexer_split(c->arena, spelling);
  add_tokens(&c->text, tokens);
  for (int t = 0; t < tokens.count; t++)
    if (table_get(&c->pinned, hash_string(tokens.items[t].text))) return true;
  return false;
}

/* The generated code spells a macro or an enum constant by its name, and so is right for any value. */
static void add_node(Context *c, const Node *node, bool is_pinned) {
  Text *text = &c->text;
  text_add_char(text, '(');
  if (!node) return;
  add_type(c, node->type, false);
  if (node->macro) is_pinned |= add_spelling(c, node->macro);
  if (node->macro && !is_pinned && is_number(node)) return;
  text_format(text, " %s %s", kind_name(node->kind), node->op ? op_spelling(node->op) : "");
  if (node->kind == NODE_INTEGER && node->is_symbolic) is_pinned |= add_spelling(c, node->name);
  if (node->kind == NODE_INTEGER && (is_pinned || !node->is_symbolic))
    text_format(text, " %" PRId64, node->value);
  if (node->kind == NODE_FLOAT || node->kind == NODE_LABEL || node->kind == NODE_GOTO)
    text_add(text, node->name);
  if (node->var) add_variable(c, node->var);
  if (node->field) text_format(text, " .%s", node->field->name);
  if (node->function) add_callee(c, node->function);
  for (int t = 0; t < node->target_count; t++) add_callee(c, node->targets[t]);
  add_flag(text, op_is_postfix(node->op), "after");
  if (node->has_user_omp) text_format(text, " omp %s", node->directive->text);
  for (int k = 0; k < node->kid_count; k++) add_node(c, node->kids[k], is_pinned);
  text_add_char(text, ')');
}

/* Without the code that earlier runs put there. */
static void add_user_text(Context *c, Span span) {
  const Source *source = c->unit->source;
  for (const MarkedBlock *block = c->blocks.items; block < c->blocks.items + c->blocks.count; block++) {
    const Span parts[] = {block->code, block->closers};
    for (int p = 0; p < COUNT_OF(parts); p++) {
      if (!span_contains(span, parts[p])) continue;
      add_tokens(&c->text, code_tokens(c->arena, source, (Span){span.begin, parts[p].begin}));
      span.begin = parts[p].end;
    }
  }
  add_tokens(&c->text, code_tokens(c->arena, source, span));
}

/* What the C library does is known by name, however its headers declare it. */
static void add_function(Context *c, const Function *function) {
  Text *text = &c->text;
  text_format(text, "\n%s", function->name);
  if (function->is_from_system) {
    bool computes = function->result->kind == TYPE_FLOAT || function->result->kind == TYPE_COMPLEX;
    add_flag(text, computes && c->unit->reads_errno, "errno");
    return;
  }
  add_flag(text, function->is_static, "static");
  add_flag(text, function->is_inline, "inline");
  add_flag(text, function->is_replaceable, "replaceable");
  add_flag(text, function->is_interposable, "interposable");
  add_flag(text, function->is_declare_simd, "simd");
  add_type(c, function->result, false);
  for (int p = 0; function->body && p < function->parameter_count; p++)
    add_variable(c, function->parameters[p]);
  add_node(c, function->body, false);
}

static bool starts_operand(const Token *before) {
  return before->kind == TOKEN_END || word_is_among(before->text, "&& || ; , { } if");
}

static void note_pins(Context *c, Tokens generated) {
  for (int t = 0; t + 1 < generated.count; t++) {
    if (!token_is(&generated.items[t], "==")) continue;
    for (int at = t - 1; at >= 0 && !starts_operand(&generated.items[at]); at--)
      if (generated.items[at].kind == TOKEN_NAME)
        table_put(c->arena, &c->pinned, hash_string(generated.items[at].text), c);
  }
}

/* A new macro may take a name that the fast path declares. */
static void add_macro_names(Context *c, Tokens generated) {
  bool is_directive = false;
  for (int t = 0; t < generated.count; t++) {
    const Token *token = &generated.items[t];
    is_directive = token_opens_directive(token) || (is_directive && token->kind != TOKEN_END);
    if (!is_directive && token->kind == TOKEN_NAME && token->text[0] != '_' &&
        !starts_with(token->text, "loopgp_") && !starts_with(token->text, "LOOPGP_"))
      add_flag(&c->text, table_get(&c->unit->macros, hash_string(token->text)) != NULL, token->text);
  }
}

static void add_modes(Text *text, const Unit *unit) {
  add_flag(text, unit->touches_fenv, "fenv");
  add_flag(text, unit->modes.wraps, "wrapv");
  add_flag(text, unit->modes.traps, "trapv");
  add_flag(text, unit->modes.is_freestanding, "freestanding");
  add_flag(text, unit->modes.sanitizes_threads, "tsan");
}

/* A block may hold a copy of what is included there, with its other branches and its directives. */
static void add_included_text(Context *c, Span place) {
  const Header *top = NULL;
  for (const Header *header = c->unit->preprocessing->first_header; header; header = header->next) {
    if (!header->parent) top = header;
    if (top && span_contains(place, top->directive)) text_format(&c->text, " %" PRIx64, header->hash);
  }
}

uint32_t fingerprint_context(const Unit *unit, MarkedBlocks blocks, const Function *function, Span place,
                             Tokens generated) {
  Arena *arena = arena_new();
  Context c = {arena, unit, blocks, text_new(arena)};
  note_pins(&c, generated);
  add_macro_names(&c, generated);
  add_modes(&c.text, unit);
  Tokens nest = code_tokens(arena, unit->source, place);
  if (nest.count) place = (Span){nest.items[0].span.begin, nest.items[nest.count - 1].span.end};
  add_tokens(&c.text, lexer_split(arena, configuration_summary(arena, unit, function, place)));
  add_user_text(&c, (Span){function->span.begin, place.begin});
  text_add(&c.text, "here\n");
  add_included_text(&c, place);
  add_user_text(&c, (Span){place.begin, function->span.end});
  add_callee(&c, function);
  for (int f = 0; f < c.functions.count; f++) {
    add_function(&c, c.functions.items[f]);
    if (f && span_exists(c.functions.items[f]->span)) add_user_text(&c, c.functions.items[f]->span);
  }
  uint32_t hash = XXH32(c.text.bytes, c.text.length, 0);
  arena_free(arena);
  return hash;
}
