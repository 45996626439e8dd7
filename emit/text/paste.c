#include "emit/text/paste.h"

#include "ast/flow/words.h"
#include "ast/preprocessing.h"
#include "base/file.h"
#include "base/limits.h"
#include "emit/text/indentation.h"

#include <string.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

typedef struct {
  Arena *arena;
  const Unit *unit;
  const PasteOptions *options;
  Table sources;     /* by Header */
  bool pastes_every; /* own header, since the compiler would not know that it has seen a `#pragma once` */
  int64_t shift;     /* from the edits so far */
  Paste paste;
} Paster;

#define FOR_EACH_HEADER(header, paster)                                                                      \
  for (const Header *header = (paster)->unit->preprocessing->first_header; header; (header) = (header)->next)

static const Source *read_header(const Paster *paster, const Header *header) {
  const PasteOptions *options = paster->options;
  for (int h = 0; h < options->header_count; h++)
    if (file_is_same(options->headers[h]->path, header->path)) return options->headers[h];
  Text text = text_new(paster->arena);
  if (options->takes_all ||
      !file_read(header->path, LIMIT_SOURCE_BYTES, &text, &(Diagnostics){.arena = paster->arena}))
    return NULL;
  const char *path = file_path_from_here(paster->arena, header->path);
  return source_new(paster->arena, path, text.bytes, text.length);
}

static bool leaves_loopgp_off(const char *bytes) {
  const char *last = NULL;
  for (const char *at = bytes; (at = strstr(at, "loopgp off")); at++) last = at;
  return last && !strstr(last, "loopgp on");
}

static bool means_the_same_elsewhere(const Source *text) {
  static const char *const OBSTACLES[] = {"include_next", "system_header", "__INCLUDE_LEVEL__",
                                          MARKER_BEGIN,   MARKER_ORIGINAL, MARKER_END};
  for (int o = 0; o < COUNT_OF(OBSTACLES); o++)
    if (strstr(text->bytes, OBSTACLES[o])) return false;
  return strlen(text->bytes) == text->length && !leaves_loopgp_off(text->bytes);
}

/* NULL if it cannot be pasted. */
static const Source *text_of(Paster *paster, const Header *header) {
  if (!header->path || header->is_system) return NULL;
  const Source **known = table_get(&paster->sources, (uintptr_t)header);
  if (known) return *known;
  const Source *text = read_header(paster, header);
  if (text && (text->length != header->length || !means_the_same_elsewhere(text))) text = NULL;
  table_put(paster->arena, &paster->sources, (uintptr_t)header, COPY(paster->arena, const Source *, &text));
  return text;
}

static bool is_beside_main(const Paster *paster, const Header *header) {
  const char *main = paster->unit->source->path;
  return file_is_same(header->path, arena_format(paster->arena, "%.*s%s", (int)(file_name(main) - main), main,
                                                 file_name(header->path)));
}

static bool holds_loop(const Paster *paster, const Header *header) {
  FOR_EACH_HEADER(inner, paster)
  if (inner->has_loop && header_holds(header, inner)) return true;
  return false;
}

/* For a header whose parent is pasted. From the main file, a name in quotes may not lead to it. */
static bool is_wanted(const Paster *paster, const Header *header) {
  return header->path && !header->is_system &&
         (paster->pastes_every || holds_loop(paster, header) ||
          (header->parent && !header->is_bracketed && !is_beside_main(paster, header->parent)));
}

/* Whether it gave nothing, since one of the project's headers had already been read under that name. */
static bool is_repeat(const Paster *paster, const Header *header) {
  FOR_EACH_HEADER(other, paster)
  if (!header->path && other->path && !other->is_system &&
      !strcmp(file_name(other->path), file_name(header->name)))
    return true;
  return false;
}

/* In a file that is kept, the copy must be right in other builds too, which may take other branches. */
static bool holds_in_other_builds(const Paster *paster, const Header *header, const Source *text) {
  return *header->name && !header->is_once &&
         (is_beside_main(paster, header) || !words_in_text(text->bytes, "include"));
}

static bool may_paste(Paster *paster, const Header *header) {
  const Source *text = text_of(paster, header);
  if (!text || (!paster->options->takes_all && !holds_in_other_builds(paster, header, text))) return false;
  FOR_EACH_HEADER(inner, paster)
  if (inner->parent == header && is_wanted(paster, inner) && !may_paste(paster, inner)) return false;
  return true;
}

static void add_line_directive(const Paster *paster, Text *text, int line, const char *path) {
  if (!paster->options->line_directives) return;
  text_format(text, "#line %d \"", line);
  for (const char *c = path; *c; c++)
    text_format(text, (unsigned char)*c < ' ' || strchr("\"\\?", *c) ? "\\%03o" : "%c", (unsigned char)*c);
  text_add(text, "\"\n");
}

/* `start` is where `text` begins in the edited file. */
static void add_part(Paster *paster, Text *text, uint32_t start, const Source *header, Span part) {
  uint32_t begin = start + (uint32_t)text->length;
  PUSH(paster->arena, paster->paste.texts,
       (PastedText){{begin, begin + (part.end - part.begin)}, header, part.begin});
  text_add_bytes(text, header->bytes + part.begin, part.end - part.begin);
}

static void add_line_ends(Text *text, const Source *source, Span span) {
  for (uint32_t at = span.begin; at < span.end; at++)
    if (source->bytes[at] == '\n') text_add_char(text, '\n');
}

static void add_header(Paster *paster, Text *text, uint32_t start, const Header *header) {
  const Source *own = text_of(paster, header);
  const Source *parent = header->parent ? text_of(paster, header->parent) : paster->unit->source;
  add_line_directive(paster, text, 1, own->path);
  uint32_t done = starts_with(own->bytes, BYTE_ORDER_MARK) ? (uint32_t)strlen(BYTE_ORDER_MARK) : 0;
  FOR_EACH_HEADER(inner, paster) {
    bool is_dropped = paster->options->takes_all && inner->parent == header && is_repeat(paster, inner);
    if (inner->parent != header || (!is_dropped && !is_wanted(paster, inner))) continue;
    add_part(paster, text, start, own, (Span){done, inner->directive.begin});
    if (is_dropped)
      add_line_ends(text, own, inner->directive);
    else
      add_header(paster, text, start, inner);
    done = inner->directive.end;
  }
  add_part(paster, text, start, own, (Span){done, own->length});
  bool ends_line = own->length > 2 && own->bytes[own->length - 1] == '\n' &&
                   !memchr(own->bytes + own->length - 3, '\\', 2);
  if (!ends_line) text_add(text, "\n\n");
  add_line_directive(paster, text, presumed_line(parent, header->directive.end - 1), parent->path);
}

static bool is_closed(const Unit *unit, Span directive) {
  for (const Trivia *trivia = unit->trivia; trivia < unit->trivia + unit->trivia_count; trivia++)
    if ((trivia->kind == TRIVIA_OFF || trivia->kind == TRIVIA_GENERATED) &&
        span_holds(trivia->span, directive.begin))
      return true;
  return false;
}

/* With a comment that follows on the same line. */
static Span whole_line(const Unit *unit, Span directive) {
  int next = trivia_before(unit, directive.end);
  const char *rest = unit->source->bytes + directive.end;
  if (next < unit->trivia_count && unit->trivia[next].kind == TRIVIA_COMMENT &&
      unit->trivia[next].span.begin == directive.end + strspn(rest, " \t") &&
      source_position(unit->source, unit->trivia[next].span.end - 1).line ==
          source_position(unit->source, directive.end - 1).line)
    directive.end = unit->trivia[next].span.end;
  return directive;
}

static bool is_chosen(Paster *paster, const Header *header) {
  return !header->parent && (paster->options->takes_all || header->is_in_function) &&
         is_wanted(paster, header) && !is_closed(paster->unit, header->directive) &&
         may_paste(paster, header);
}

static void add_edit(Paster *paster, const Header *header, bool is_dropped) {
  Span span = whole_line(paster->unit, header->directive);
  Text text = text_new(paster->arena);
  if (is_dropped)
    add_line_ends(&text, paster->unit->source, span);
  else
    add_header(paster, &text, (uint32_t)(span.begin + paster->shift), header);
  PUSH(paster->arena, paster->paste.edits, (Edit){span, text.bytes});
  paster->shift += (int64_t)text.length - (span.end - span.begin);
}

static bool takes_once(Paster *paster) {
  FOR_EACH_HEADER(header, paster) {
    const Header *top = header;
    while (top->parent && is_wanted(paster, top)) top = top->parent;
    if (header->is_once && is_chosen(paster, top)) return true;
  }
  return false;
}

Paste paste_headers(Arena *arena, const Unit *unit, const PasteOptions *options) {
  Paster paster = {arena, unit, options};
  paster.pastes_every = options->takes_all && takes_once(&paster);
  FOR_EACH_HEADER(header, &paster) {
    bool is_dropped = paster.pastes_every && !header->parent && is_repeat(&paster, header);
    if (is_dropped || is_chosen(&paster, header)) add_edit(&paster, header, is_dropped);
  }
  return paster.paste;
}

const PastedText *paste_text_at(const Paste *paste, uint32_t offset) {
  for (int t = 0; t < paste->texts.count; t++)
    if (span_holds(paste->texts.items[t].span, offset)) return &paste->texts.items[t];
  return NULL;
}
