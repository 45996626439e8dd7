#include "parser/stream.h"

#include "parser/trivia.h"

Stream stream_new(Arena *arena, const Macros *macros) {
  Stream stream = {arena, macros};
  PUSH(arena, stream.levels, (Level){NOWHERE});
  return stream;
}

static Level *top_level(Stream *stream) { return &stream->levels.items[stream->levels.count - 1]; }

static int add_piece(Stream *stream, const MacroUse *use, Span text, Range serials, bool follows_directive) {
  Level *level = top_level(stream);
  int at = stream->words.count;
  Piece piece = {use, at, at + 1, level->piece, .serial = serials.first, .text = text, .lead = text.begin};
  if (span_exists(text)) {
    bool continues = level->run && level->last_serial + 1 == serials.first;
    piece.run = continues ? level->run : ++stream->run_count;
    if (continues && level->has_lead && !follows_directive) piece.lead = level->lead;
  }
  if (serials.first) {
    while (stream->copies.count <= serials.first) PUSH(stream->arena, stream->copies, 0);
    stream->copies.items[serials.first]++;
  }
  level->run = piece.run;
  level->last_serial = serials.end - 1;
  level->has_lead = false;
  PUSH(stream->arena, stream->pieces, piece);
  return stream->pieces.count - 1;
}

static void pair_brackets(Stream *stream, const Token *token) {
  if (token->kind != TOKEN_PUNCTUATOR) return;
  if (strchr("([{", token->text[0])) {
    PUSH(stream->arena, stream->open_brackets, stream->words.count);
  } else if (strchr(")]}", token->text[0]) && stream->open_brackets.count) {
    int opening = stream->open_brackets.items[--stream->open_brackets.count];
    stream->words.items[opening].partner = stream->words.count;
  }
}

static void add_word(Stream *stream, const Token *origin, const Token *token) {
  int piece = add_piece(stream, NULL, token->serial ? token->span : (Span){0},
                        (Range){token->serial, token->serial + 1}, token->follows_directive);
  /* An empty macro could be a sign under another -D, but before a loop it could only be a hint. */
  bool follows_empty = stream->next_may_change && !word_is_among(token->text, "for while do");
  const Token *written = token->serial ? token : origin;
  pair_brackets(stream, token);
  PUSH(stream->arena, stream->words,
       (Word){token->text, written->group, written->conditionals, token->kind, piece, .file = origin->file,
              .offset = origin->span.begin, .follows_space = token->follows_space,
              .empty_macro = token->may_change ? NULL : stream->next_empty_macro,
              .may_change = token->may_change || follows_empty,
              .follows_omp = stream->next_follows_wrapper || stream->next_pragmas.count,
              .follows_wrapper = stream->next_follows_wrapper, .pragmas = stream->next_pragmas,
              .follows_simd = stream->next_follows_simd});
  stream->next_pragmas = (Tokens){0};
  stream->next_follows_wrapper = stream->next_follows_simd = stream->next_may_change = false;
  stream->next_empty_macro = NULL;
}

static void open_use(Stream *stream, const MacroUse *use) {
  int piece = add_piece(stream, use, use->text, (Range){use->first_serial, use->last_serial + 1},
                        use->follows_directive);
  PUSH(stream->arena, stream->levels, (Level){piece});
}

/* Without OpenMP, a project's wrapper for its directives expands to nothing. */
static bool may_wrap_omp(const Macro *macro) {
  const char *omp = strcasestr(macro->name, "omp");
  return (omp && (omp == macro->name || omp[-1] == '_')) || strcasestr(macro->name, "openmp") ||
         strcasestr(macro->name, "pragma") || strcasestr(macro->name, "parallel");
}

static void close_use(Stream *stream) {
  if (stream->levels.count == 1) return;
  Level inner = stream->levels.items[--stream->levels.count], *level = top_level(stream);
  Piece *piece = &stream->pieces.items[inner.piece];
  piece->end = stream->words.count;
  level->has_pragma |= inner.has_pragma;
  if (piece->end > piece->first || inner.has_pragma) return;
  const Macro *macro = piece->use->macro;
  level->has_lead = true;
  level->lead = piece->lead;
  bool is_alone = piece->use->is_object_like && !stream->next_may_change && stream->levels.count == 1;
  stream->next_empty_macro = is_alone ? macro->name : NULL;
  stream->next_may_change |= piece->use->is_object_like && !macro->is_from_system;
  stream->next_follows_wrapper |= may_wrap_omp(macro) && !stream->ignores_openmp;
}

void stream_add(Stream *stream, const Token *origin, Tokens tokens) {
  for (int t = 0; t < tokens.count; t++) {
    const Token *token = &tokens.items[t];
    if (token->kind == TOKEN_PRAGMA) {
      top_level(stream)->has_pragma = true;
      Tokens pragma = lexer_split(stream->arena, token->text);
      if (stream->ignores_openmp && pragma_is_openmp(pragma)) continue;
      if (pragma_applies_omp(pragma)) PUSH(stream->arena, stream->next_pragmas, *token);
      stream->next_follows_simd |= pragma_declares_simd(pragma);
    } else if (!token->use) {
      add_word(stream, origin, token);
    } else if (!token->use->is_torn) {
      if (token->kind == TOKEN_OPEN)
        open_use(stream, token->use);
      else
        close_use(stream);
    }
  }
  while (stream->levels.count > 1) close_use(stream);
}

static const Piece *piece_of(const Stream *stream, int word) {
  return &stream->pieces.items[stream->words.items[word].piece];
}

static const Piece *parent_of(const Stream *stream, const Piece *piece) {
  return piece->parent == NOWHERE ? NULL : &stream->pieces.items[piece->parent];
}

static const Piece *parent_within(const Stream *stream, const Piece *piece, Range range) {
  const Piece *parent = parent_of(stream, piece);
  return parent && parent->first >= range.first && parent->end <= range.end ? parent : NULL;
}

static int argument_uses(const Stream *stream, const Piece *first, const Piece *last) {
  if (first->parent == NOWHERE) return 0;
  int copies = stream->copies.items[first->serial];
  const Table *quoted = &stream->macros->quoted;
  bool is_quoted = table_get(quoted, (uint64_t)first->serial) || table_get(quoted, (uint64_t)last->serial);
  return is_quoted || copies != stream->copies.items[last->serial] ? -1 : copies;
}

Place stream_place(const Stream *stream, Range range) {
  Place place = {0};
  if (range.first >= range.end) return place;
  for (const Piece *first = piece_of(stream, range.first); first;
       first = parent_within(stream, first, range)) {
    if (!first->run) continue;
    for (const Piece *last = piece_of(stream, range.end - 1); last; last = parent_within(stream, last, range))
      if (last->run == first->run)
        place = (Place){{first->text.begin, last->text.end}, first->lead, argument_uses(stream, first, last)};
  }
  return place;
}

static Span origin_of(const Stream *stream, int at) {
  const Word *word = &stream->words.items[at];
  if (word->file != MAIN_FILE) return (Span){0};
  const Piece *piece = piece_of(stream, at);
  while (parent_of(stream, piece)) piece = parent_of(stream, piece);
  return span_exists(piece->text) ? piece->text : (Span){word->offset, word->offset + 1};
}

Span stream_origin(const Stream *stream, Range range) {
  if (range.first >= range.end) return (Span){0};
  Span first = origin_of(stream, range.first), last = origin_of(stream, range.end - 1);
  if (!span_exists(first)) return last;
  return last.end > first.end ? (Span){first.begin, last.end} : first;
}

const Piece *stream_leading_macro(const Stream *stream, Range range) {
  const Piece *outermost = NULL;
  if (range.first >= range.end) return NULL;
  for (const Piece *piece = piece_of(stream, range.first); piece; piece = parent_within(stream, piece, range))
    if (piece->use && piece->use->is_object_like) outermost = piece;
  return outermost;
}

const char *stream_macro(const Stream *stream, Range range) {
  const Piece *piece = stream_leading_macro(stream, range);
  return piece && piece->end == range.end ? piece->use->macro->name : NULL;
}

bool stream_is_system_use(const Stream *stream, Range range, const char *macro) {
  if (range.first >= range.end) return false;
  for (const Piece *piece = piece_of(stream, range.first); piece; piece = parent_within(stream, piece, range))
    if (piece->use && piece->end == range.end && piece->use->macro->is_from_system &&
        !strcmp(piece->use->macro->name, macro))
      return true;
  return false;
}

static Range narrowed(Range range, int first, int end) {
  return (Range){first > range.first ? first : range.first, end < range.end ? end : range.end};
}

Range stream_validity(const Stream *stream, Range range, Range valid) {
  if (range.first >= range.end) return valid;
  for (const Piece *piece = piece_of(stream, range.first); piece <= piece_of(stream, range.end - 1);
       piece++) {
    if (!piece->use) continue;
    const Macro *macro = piece->use->macro;
    valid = narrowed(valid, macro->valid_from, macro->valid_until);
  }
  return valid;
}
