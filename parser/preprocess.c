#include "parser/preprocess.h"

#include "base/bisect.h"
#include "base/text.h"
#include "parser/headers.h"

#include <stdlib.h>

typedef struct {
  int inclusion;
  Lexer lexer;
  Token ahead;
  bool is_system;
  bool is_standard; /* a header of the C library, or one that such a header includes */
  bool has_content; /* so far */
  const char *path; /* once it is needed */
  int line;         /* from 0, at the byte `counted` */
  uint32_t counted;
  unsigned first_base, base; /* see base_of; the second is 0 until it is known */
  uint32_t skipped_until;
} OpenFile;

typedef struct {
  Arena *arena;
  CXTranslationUnit translation;
  Preprocessed *result;
  Notes *notes;
  LIST(OpenFile) files;
  Tokens line;
  CXSourceRangeList *skipped;
  unsigned next_skipped;
  int next_inclusion, serial;
  int conditionals;
  bool follows_directive;
  Header *last_header;
  Recorder recorder;
} Reader;

/* Tells the inclusions of one file apart: clang numbers the bytes of each from a base of its own. */
static unsigned base_of(CXSourceLocation location) {
  unsigned offset;
  clang_getFileLocation(location, NULL, NULL, NULL, &offset);
  return location.int_data - offset;
}

static void add_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
  Reader *reader = data;
  Preprocessed *result = reader->result;
  const int *previous = table_get(&result->last_inclusion, (uintptr_t)file);
  Inclusion inclusion = {file, .previous = previous ? *previous : NOWHERE};
  if (depth) clang_getExpansionLocation(stack[0], &inclusion.parent, NULL, NULL, &inclusion.parent_offset);
  table_put(reader->arena, &result->last_inclusion, (uintptr_t)file,
            COPY(reader->arena, int, &result->inclusions.count));
  PUSH(reader->arena, result->inclusions, inclusion);
}

static Token take_token(Reader *reader, OpenFile *file) {
  Token taken = file->ahead;
  bool follows_comment = false;
  for (file->ahead = lexer_next(&file->lexer); file->ahead.kind == TOKEN_COMMENT;
       file->ahead = lexer_next(&file->lexer)) {
    if (file->inclusion == MAIN_FILE) note_comment(reader->notes, &file->ahead);
    follows_comment = true;
  }
  file->ahead.follows_space |= follows_comment;
  Header *header = file->is_system ? NULL : reader->result->inclusions.items[file->inclusion].header;
  if (header && taken.text)
    header->hash = hash_mix(header->hash + taken.starts_line, hash_string(taken.text));
  if (file->inclusion == MAIN_FILE && taken.kind == TOKEN_NAME) note_name(reader->notes, taken.text);
  return taken;
}

static void enter(Reader *reader, int inclusion) {
  CXFile entered = reader->result->inclusions.items[inclusion].file;
  size_t length = 0;
  const char *bytes = clang_getFileContents(reader->translation, entered, &length);
  CXSourceLocation start = clang_getLocationForOffset(reader->translation, entered, 0);
  OpenFile file = {inclusion, lexer_new(reader->arena, bytes ? bytes : "", length),
                   .is_system = inclusion != MAIN_FILE && clang_Location_isInSystemHeader(start),
                   .first_base = base_of(start)};
  if (reader->result->inclusions.items[inclusion].previous == NOWHERE) file.base = file.first_base;
  file.lexer.has_digit_separators = reader->notes->unit->standard >= 2023;
  take_token(reader, &file);
  PUSH(reader->arena, reader->files, file);
}

static const Inclusion *next_inclusion(const Reader *reader) {
  const Preprocessed *result = reader->result;
  return reader->next_inclusion < result->inclusions.count ? &result->inclusions.items[reader->next_inclusion]
                                                           : NULL;
}

static bool is_include(const char *directive) {
  return word_is_among(directive, "include include_next import");
}

/* NULL where the including file is not the project's. */
static Header *note_header(Reader *reader, const OpenFile *file, Span directive, Tokens line) {
  Arena *arena = reader->notes->arena;
  const Header *parent = reader->result->inclusions.items[file->inclusion].header;
  if (file->is_system || (!parent && file->inclusion != MAIN_FILE)) return NULL;
  int position = reader->recorder.mentions.count;
  Header *header = NEW(arena, Header);
  *header = (Header){parent,
                     NULL,
                     directive,
                     include_name(arena, line),
                     .stretch = {position - 1, position},
                     .is_bracketed = line.count && token_is(line.items, "<")};
  *(reader->last_header ? &reader->last_header->next : &reader->recorder.result->first_header) = header;
  return reader->last_header = header;
}

static void follow_include(Reader *reader, const OpenFile *file, Span directive, Tokens header) {
  Header *noted = note_header(reader, file, directive, header);
  const Inclusion *next = next_inclusion(reader);
  if (!next || !clang_File_isEqual(next->parent, reader->result->inclusions.items[file->inclusion].file) ||
      next->parent_offset < directive.begin || directive.end < next->parent_offset)
    return;
  bool is_standard = file->is_standard || header_is_standard(include_name(reader->arena, header));
  reader->result->inclusions.items[reader->next_inclusion].header = noted;
  enter(reader, reader->next_inclusion++);
  OpenFile *entered = &reader->files.items[reader->files.count - 1];
  if (noted) {
    noted->path = string_take(reader->notes->arena, clang_getFileName(next->file));
    noted->length = entered->lexer.length;
    noted->is_system = entered->is_system;
  }
  entered->is_standard = is_standard && entered->is_system;
}

static void follow_conditional(Reader *reader, OpenFile *file, Span directive) {
  if (reader->next_skipped == reader->skipped->count) return;
  CXSourceRange range = reader->skipped->ranges[reader->next_skipped];
  CXFile skipping;
  unsigned begin, end, base = base_of(clang_getRangeStart(range));
  clang_getFileLocation(clang_getRangeStart(range), &skipping, NULL, NULL, &begin);
  if (begin + 1 < directive.begin || begin >= directive.end || (file->base && base != file->base) ||
      !clang_File_isEqual(skipping, reader->result->inclusions.items[file->inclusion].file))
    return;
  clang_getFileLocation(clang_getRangeEnd(range), NULL, NULL, NULL, &end);
  file->base = base;
  file->skipped_until = end;
  reader->next_skipped++;
}

static const char *joined(Arena *arena, Tokens tokens) {
  Text text = text_new(arena);
  for (int t = 0; t < tokens.count; t++) text_format(&text, "%s ", tokens.items[t].text);
  return text.bytes;
}

static void note_definition(Reader *reader, Tokens line) {
  Arena *arena = reader->notes->arena;
  const char *text = joined(reader->arena, (Tokens){line.items + 1, line.count - 1});
  PUSH(arena, reader->notes->unit->definitions,
       (MacroDefinition){arena_string(arena, line.items[0].text), arena_string(arena, text)});
}

static DirectivePlace place_of(Reader *reader, OpenFile *file, Span directive) {
  for (; file->counted < directive.begin; file->counted++)
    file->line += file->lexer.bytes[file->counted] == '\n';
  if (!file->path && file->inclusion != MAIN_FILE)
    file->path = string_take(reader->notes->arena,
                             clang_getFileName(reader->result->inclusions.items[file->inclusion].file));
  /* A header that was pasted into the file stands between two #line directives. */
  bool ends_file =
      file->ahead.kind == TOKEN_END || starts_with(file->lexer.bytes + file->ahead.span.begin, "#line ");
  return (DirectivePlace){file->path, file->line + 1, !file->has_content, ends_file};
}

static void change_macro(Reader *reader, const OpenFile *file, bool defines, Tokens line, bool is_skipped) {
  Macros *macros = &reader->result->macros;
  int position = reader->result->stream.words.count;
  if (is_skipped && file->is_standard) return;
  const Macro *macro = NULL;
  if (defines && is_skipped)
    macro = macro_read(reader->arena, line.items, line.count);
  else if (defines)
    macro = macros_define(macros, line.items, line.count, file->is_system, position);
  else if (!is_skipped)
    macros_undefine(macros, line.items[0].text, position);
  ChangeKind kind = is_skipped ? CHANGE_SKIPPED : CHANGE_IN_FILE;
  record_change(&reader->recorder, file->is_standard ? CHANGE_IN_C_LIBRARY : kind, line.items, macro);
}

static void note_popped_macro(Reader *reader, Tokens pragma) {
  if (pragma.count < 3 || !token_is(pragma.items, "pop_macro")) return;
  const char *name = include_name(reader->arena, (Tokens){pragma.items + 2, 1});
  record_change(&reader->recorder, CHANGE_UNKNOWN, &(Token){TOKEN_NAME, name}, NULL);
}

/* Reads a directive's line. Returns a TOKEN_PRAGMA for a pragma of the user's, also in a skipped branch,
   since that is where OpenMP directives often stand; else TOKEN_END. */
static Token read_directive(Reader *reader, OpenFile *file) {
  Span span = take_token(reader, file).span;
  Token keyword = file->ahead.starts_line ? (Token){TOKEN_END, "", span} : take_token(reader, file);
  const char *name = keyword.text;
  reader->line.count = 0;
  while (!file->ahead.starts_line) PUSH(reader->arena, reader->line, take_token(reader, file));
  Tokens line = reader->line;
  span.end = line.count ? line.items[line.count - 1].span.end : keyword.span.end;
  reader->follows_directive = true;

  bool is_conditional = word_is_among(name, "if ifdef ifndef elif elifdef elifndef else endif");
  bool is_pragma = !strcmp(name, "pragma") && !file->is_system;
  if (file->inclusion == MAIN_FILE && !is_pragma)
    note_trivia(reader->notes,
                is_conditional         ? TRIVIA_CONDITIONAL
                : strcmp(name, "line") ? TRIVIA_DIRECTIVE
                                       : TRIVIA_LINE,
                span);
  reader->conditionals += is_conditional;
  bool is_definition = !strcmp(name, "define") && line.count;
  if (is_definition && !file->is_system)
    for (int t = 0; t < line.count; t++) note_token(reader->notes, &line.items[t]);
  bool is_skipped = span.begin < file->skipped_until;
  if (is_definition && (!is_skipped || !file->is_system)) note_macro(reader->notes, line.items[0].text);
  if (is_pragma) {
    Header *header = reader->result->inclusions.items[file->inclusion].header;
    if (header && line.count && token_is(line.items, "once")) header->is_once = true;
    note_popped_macro(reader, line);
    Token pragma = {TOKEN_PRAGMA, joined(reader->arena, line), .file = file->inclusion,
                    .group = reader->recorder.group, .is_skipped = is_skipped};
    if (file->inclusion == MAIN_FILE) note_pragma_trivia(reader->notes, (Tokens){&pragma, 1}, span, false);
    return pragma;
  }

  if (is_conditional && !is_skipped) follow_conditional(reader, file, span);
  if (is_conditional && !file->is_standard)
    record_conditional(&reader->recorder, name, line, file->ahead.span.begin < file->skipped_until,
                       place_of(reader, file, span));
  file->has_content = strcmp(name, "line") != 0 || line.count != 2 || !token_is(line.items, "1");
  if (is_definition && !file->is_system) note_definition(reader, line);
  if (is_definition || (!strcmp(name, "undef") && line.count))
    change_macro(reader, file, is_definition, line, is_skipped);
  if (is_include(name) && !file->is_standard) record_include(&reader->recorder, line);
  if (is_include(name) && !is_skipped) follow_include(reader, file, span, line);
  return (Token){TOKEN_END};
}

static void take_pasted(Reader *reader) {
  Tokens *pasted = &reader->result->macros.pasted;
  for (int t = 0; t < pasted->count; t++) record_pasted(&reader->recorder, &pasted->items[t]);
  pasted->count = 0;
}

/* The next token of the user's code. */
static Token read_token(void *context) {
  Reader *reader = context;
  take_pasted(reader);
  while (reader->files.count) {
    /* Files named by -include come before the main file's text. */
    if (reader->files.count == 1 && next_inclusion(reader) && !next_inclusion(reader)->parent)
      enter(reader, reader->next_inclusion++);
    OpenFile *file = &reader->files.items[reader->files.count - 1];
    if (file->ahead.kind == TOKEN_END) {
      Header *header = reader->result->inclusions.items[file->inclusion].header;
      if (header) header->stretch.end = reader->recorder.mentions.count;
      reader->files.count--;
    } else if (file->ahead.starts_line && token_is(&file->ahead, "#")) {
      Token pragma = read_directive(reader, file);
      pragma.is_outermost = true;
      if (pragma.kind == TOKEN_PRAGMA) return pragma;
    } else {
      Token token = take_token(reader, file);
      file->has_content = true;
      if (!file->is_standard) record_token(&reader->recorder, file->inclusion, &token);
      if (file->is_system) continue;
      note_token(reader->notes, &token);
      if (token.span.begin < file->skipped_until) continue;
      bool is_main = file->inclusion == MAIN_FILE;
      token.file = file->inclusion;
      token.serial = is_main ? ++reader->serial : 0;
      token.group = reader->recorder.group;
      token.conditionals = reader->conditionals;
      token.is_outermost = true;
      token.follows_directive = reader->follows_directive;
      reader->follows_directive = false;
      return token;
    }
  }
  return (Token){TOKEN_END, ""};
}

/* A macro of clang's own or of the command line, whose text only clang has. */
static Tokens predefinition(const Reader *reader, CXCursor cursor) {
  CXToken *tokens;
  unsigned count, end = 0;
  clang_tokenize(reader->translation, clang_getCursorExtent(cursor), &tokens, &count);
  Text text = text_new(reader->arena);
  for (unsigned t = 0; t < count; t++) {
    CXSourceRange extent = clang_getTokenExtent(reader->translation, tokens[t]);
    if (extent.begin_int_data != end) text_add_char(&text, ' ');
    text_add(&text, string_take(reader->arena, clang_getTokenSpelling(reader->translation, tokens[t])));
    end = extent.end_int_data;
  }
  clang_disposeTokens(reader->translation, tokens, count);
  return lexer_split(reader->arena, text.bytes);
}

static int standard_of(const char *version) {
  static const struct {
    long above;
    int standard;
  } STANDARDS[] = {{201710, 2023}, {201112, 2017}, {199901, 2011}, {199409, 1999}};
  for (int s = 0; s < COUNT_OF(STANDARDS); s++)
    if (strtol(version, NULL, 0) > STANDARDS[s].above) return STANDARDS[s].standard;
  return 1989;
}

static void predefine(Reader *reader, Cursors top_level, Arguments arguments) {
  Unit *unit = reader->notes->unit;
  unit->standard = 1989;
  for (int c = 0; c < top_level.count; c++) {
    CXCursor cursor = top_level.items[c];
    if (cursor.kind != CXCursor_MacroDefinition) continue;
    CXFile file;
    clang_getFileLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    if (file) continue;
    Tokens line = predefinition(reader, cursor);
    if (!line.count) continue;
    const char *name = line.items[0].text, *value = line.items[line.count - 1].text;
    note_macro(reader->notes, name);
    if (!strcmp(name, "__STDC_VERSION__")) unit->standard = standard_of(value);
    if (!strcmp(name, "__SIZEOF_LONG__")) unit->long_bytes = (int)strtol(value, NULL, 0);
    if (!strcmp(name, "__SIZEOF_POINTER__")) unit->pointer_bytes = (int)strtol(value, NULL, 0);
    if (arguments_undefine(arguments, name)) continue;
    bool is_built_in = cursor_is_from_system(cursor);
    const Macro *macro = macros_define(&reader->result->macros, line.items, line.count, is_built_in, 0);
    if (!is_built_in) record_change(&reader->recorder, CHANGE_BY_FLAG, line.items, macro);
  }
}

/* A pragma that a macro gives is trivia as wide as the whole use. */
static void note_pragmas(Reader *reader, Tokens output, bool has_code) {
  Tokens pragmas = {0};
  for (int t = 0; t < output.count; t++) {
    if (output.items[t].kind != TOKEN_PRAGMA) continue;
    note_pragma(reader->notes, lexer_split(reader->arena, output.items[t].text));
    PUSH(reader->arena, pragmas, output.items[t]);
  }
  const MacroUse *use = output.items[0].use;
  if (use && span_exists(use->text)) note_pragma_trivia(reader->notes, pragmas, use->text, has_code);
}

static void add_expansion(Reader *reader, const Token *origin, Tokens output) {
  if (!output.count) return;
  Stream *stream = &reader->result->stream;
  int first = stream->words.count;
  stream_add(stream, origin, output);
  note_pragmas(reader, output, stream->words.count > first);
  for (int w = first; w < stream->words.count; w++) {
    const Word *word = &stream->words.items[w];
    PUSH(reader->arena, reader->result->inclusions.items[origin->file].words, w);
    if (word->kind == TOKEN_NAME && word->file == MAIN_FILE) note_name(reader->notes, word->text);
  }
}

const Preprocessed *preprocess(Arena *scratch, CXTranslationUnit translation, Cursors top_level,
                               Arguments arguments, Notes *notes) {
  Preprocessed *result = NEW(scratch, Preprocessed);
  result->macros = macros_new(scratch);
  result->stream = stream_new(scratch, &result->macros);
  result->stream.ignores_openmp = notes->unit->modes.ignores_openmp;
  Reader reader = {scratch,
                   translation,
                   result,
                   notes,
                   .skipped = clang_getAllSkippedRanges(translation),
                   .recorder = recorder_new(notes->arena, scratch)};
  clang_getInclusions(translation, add_inclusion, &reader);
  predefine(&reader, top_level, arguments);
  if (next_inclusion(&reader)) enter(&reader, reader.next_inclusion++);

  Expander expander = {&result->macros, read_token, &reader};
  Tokens output = {0};
  Token origin = {0};
  for (Token token = expander_take(&expander); token.kind != TOKEN_END; token = expander_take(&expander)) {
    if (token.is_outermost) {
      add_expansion(&reader, &origin, output);
      output.count = 0;
      origin = token;
    }
    expander_expand(&expander, token, &output);
  }
  add_expansion(&reader, &origin, output);
  clang_disposeSourceRangeList(reader.skipped);
  record_declarations(&reader.recorder, result, top_level);
  notes->unit->preprocessing = record_finish(&reader.recorder);
  return result;
}

static int find_in(const Stream *stream, const Inclusion *inclusion, unsigned offset, const char *name) {
  const Word *words = stream->words.items;
  const int *own = inclusion->words.items;
  int low = 0;
  BISECT(low, inclusion->words.count, middle, words[own[middle]].offset < offset);
  for (int at = low; at < inclusion->words.count && words[own[at]].offset == offset; at++)
    if (!name || !strcmp(words[own[at]].text, name)) return own[at];
  return NOWHERE;
}

int preprocessed_find(const Preprocessed *preprocessed, CXSourceLocation location, const char *name) {
  CXFile file;
  unsigned offset;
  clang_getExpansionLocation(location, &file, NULL, NULL, &offset);
  const int *last = table_get(&preprocessed->last_inclusion, (uintptr_t)file);
  for (int at = last ? *last : NOWHERE; at != NOWHERE; at = preprocessed->inclusions.items[at].previous) {
    int word = find_in(&preprocessed->stream, &preprocessed->inclusions.items[at], offset, name);
    if (word != NOWHERE) return word;
  }
  return NOWHERE;
}
