/* Taking the words of a node, and spelling them again. */
#include "parser/convert.h"

#include "ast/print.h"
#include "base/limits.h"
#include "base/text.h"
#include "parser/openmp.h"

const Word *word_at(const Converter *converter, int at) {
  static const Word END = {"", .kind = TOKEN_END};
  return at >= 0 && at < converter->stream->words.count ? &converter->stream->words.items[at] : &END;
}

bool word_is(const Converter *converter, int at, const char *text) {
  return !strcmp(word_at(converter, at)->text, text);
}

int word_after(const Converter *converter, int at) {
  int partner = word_at(converter, at)->partner;
  return (partner ? partner : at) + 1;
}

int word_find(const Converter *converter, int at, const char *stops) {
  for (;; at = word_after(converter, at)) {
    const Word *word = word_at(converter, at);
    if (word->kind == TOKEN_END) return at;
    if (word->kind == TOKEN_PUNCTUATOR && !word->text[1] &&
        (strchr(stops, word->text[0]) || strchr(")]}", word->text[0])))
      return at;
  }
}

bool words_include(const Converter *converter, Range range, const char *names) {
  for (int at = range.first; at < range.end; at++)
    if (word_is_among(word_at(converter, at)->text, names)) return true;
  return false;
}

void take_until(Converter *converter, int end) {
  converter->has_failed |= end > converter->stream->words.count;
  for (; converter->at < end && !converter->has_failed; converter->at++)
    converter->may_change |= word_at(converter, converter->at)->may_change;
}

bool take_if(Converter *converter, const char *text) {
  if (converter->has_failed || !word_is(converter, converter->at, text)) return false;
  take_until(converter, converter->at + 1);
  return true;
}

void take(Converter *converter, const char *text) {
  if (!take_if(converter, text)) converter->has_failed = true;
}

const char *take_kind(Converter *converter, TokenKind kind) {
  const Word *word = word_at(converter, converter->at);
  converter->has_failed |= word->kind != kind;
  take_until(converter, converter->at + 1);
  return word->text;
}

Frame frame_open(Converter *converter) {
  Frame frame = {converter->at, converter->may_change};
  converter->may_change = false;
  converter->has_failed |= ++converter->depth > LIMIT_TREE_DEPTH;
  return frame;
}

void frame_abandon(Converter *converter, Frame frame) {
  converter->may_change = frame.outer_may_change;
  converter->depth--;
}

/* A copy of a statement may hold whole #if groups, but an expression's must fit on a line. */
static bool can_be_copied(const Converter *converter, Range range, const Node *node) {
  const Word *first = word_at(converter, range.first), *last = word_at(converter, range.end - 1);
  return node_is_statement(node) ? first->group == last->group : first->conditionals == last->conditionals;
}

static void place_node(const Converter *converter, Range range, Node *node) {
  Place place = stream_place(converter->stream, range);
  node->span = place.span;
  node->argument_uses = place.argument_uses;
  node->where = span_exists(place.span) ? place.span : origin_with_includes(converter, range);
  if (node_is_statement(node)) {
    const Word *word = word_at(converter, range.first);
    node->has_user_omp = word->follows_omp;
    if (word->follows_omp) node->directive = openmp_read(converter->arena, converter->notes->unit, word);
    node->span.begin = place.lead;
  }
  if (node_is_loop(node)) note_headers_in_loop(converter, range);
  if (!can_be_copied(converter, range, node)) node->span = (Span){0};
  node->macro = stream_macro(converter->stream, range);
  if (node->macro) node->macro = arena_string(converter->arena, node->macro);
  node->is_macro_fragment = converter->may_change && !node->macro;
  for (int k = 0; k < node->kid_count; k++)
    node->is_respelled |= node->kids[k] && node->kids[k]->is_respelled;
}

const Node *frame_close(Converter *converter, Frame frame, Node *node) {
  static const Type NO_TYPE = {.spelling = "", .canonical = ""};
  static const Node PLACEHOLDER = {NODE_UNKNOWN, .type = &NO_TYPE, .name = ""};
  converter->has_failed |= !node;
  if (node && !converter->has_failed) place_node(converter, (Range){frame.first, converter->at}, node);
  frame_abandon(converter, frame);
  return converter->has_failed ? &PLACEHOLDER : node;
}

typedef struct {
  Converter *converter;
  Table in_loop; /* by hash_string, of Var */
} Mentions;

static enum CXChildVisitResult find_mention(CXCursor cursor, CXCursor parent, CXClientData data) {
  (void)parent;
  if (cursor.kind != CXCursor_DeclRefExpr) return CXChildVisit_Recurse;
  Mentions *mentions = data;
  Converter *converter = mentions->converter;
  const Node *use = convert_reference(converter, clang_getCursorReferenced(cursor));
  if (!use || !use->var || use->var->storage == STORAGE_GLOBAL) return CXChildVisit_Continue;
  /* No pass sees this name, so none would rename it when it moves the body to a caller. */
  if (converter->current) converter->current->function.hides_locals = true;
  if (((const VarEntry *)use->var)->is_in_loop)
    table_put(converter->scratch, &mentions->in_loop, hash_string(use->var->name), use->var);
  return CXChildVisit_Continue;
}

/* An expression of the variable's type, for where the variable itself may be out of scope. */
static const char *stand_in(Arena *arena, const Var *var) {
  const char *pointer = var_declare(arena, var, "*");
  return pointer ? arena_format(arena, "(*(%s)0)", pointer) : NULL;
}

static void add_word(Text *text, const char *word, bool follows_space) {
  const char *last = text->length ? &text->bytes[text->length - 1] : "(";
  bool is_safe = strchr("()[],", *last) || strchr("()[],", word[0]) || (*last == '*' && word[0] != '=');
  if (text->length && (follows_space || !is_safe)) text_add_char(text, ' ');
  text_add(text, word);
}

Spelling spell(Converter *converter, Range range, Cursors cursors) {
  Mentions mentions = {converter};
  for (int c = 0; c < cursors.count; c++)
    if (find_mention(cursors.items[c], cursors.items[c], &mentions) == CXChildVisit_Recurse)
      clang_visitChildren(cursors.items[c], find_mention, &mentions);
  Spelling spelling = {.is_respelled = mentions.in_loop.count > 0};
  Text text = text_new(converter->arena);
  for (int at = range.first; at < range.end; at++) {
    const Word *word = word_at(converter, at);
    const Piece *macro = stream_leading_macro(converter->stream, (Range){at, range.end});
    bool is_member = word_is(converter, at - 1, ".") || word_is(converter, at - 1, "->");
    const Var *var = is_member ? NULL : table_get(&mentions.in_loop, hash_string(word->text));
    const char *shown = macro ? macro->use->macro->name
                        : var ? stand_in(converter->scratch, var)
                              : word->text;
    if (!shown || (var && word->may_change)) return (Spelling){0};
    add_word(&text, shown, word->follows_space);
    spelling.is_fragment |= !macro && word->may_change;
    for (; macro && at + 1 < macro->end; at++)
      if (table_get(&mentions.in_loop, hash_string(word_at(converter, at + 1)->text))) return (Spelling){0};
  }
  spelling.text = text.bytes;
  return spelling;
}
