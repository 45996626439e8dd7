#include "apps/lsp/place.h"

#include "emit/text/code_tokens.h"
#include "report/report.h"

#include <ctype.h>

typedef struct {
  const Source *source;
  Lines selected;
  uint32_t offset;
  const Function *function;
  Place around, first;
} Search;

Lines lines_of(const Source *source, Span span) {
  return (Lines){source_position(source, span.begin).line, report_last_line(source, span)};
}

/* A cursor in the margin, or past the end of its line, means the nearest text on that line. */
static uint32_t nearest_text(const Source *source, uint32_t offset) {
  Span line = source_line(source, source_position(source, offset).line);
  while (line.begin < line.end && isspace((unsigned char)source->bytes[line.begin])) line.begin++;
  while (line.begin < line.end && isspace((unsigned char)source->bytes[line.end - 1])) line.end--;
  return offset < line.begin || line.begin == line.end ? line.begin
         : offset < line.end                           ? offset
                                                       : line.end - 1;
}

static void consider(Search *search, const Node *loop, const Node *next) {
  Place place = {search->function, loop, next && next->loop_number ? next : NULL,
                 .lines = lines_of(search->source, loop->where)};
  if (span_holds(loop->where, search->offset)) {
    const Node *body = loop->kids[loop->kid_count - 1];
    /* An opening brace on the header's line belongs to the header. */
    place.is_in_header = !body || !span_holds(body->span, search->offset - (body->kind == NODE_BLOCK));
    search->around = place;
  } else if (!search->first.loop && place.lines.first <= search->selected.last &&
             place.lines.last >= search->selected.first) {
    search->first = place;
  }
}

static void visit(Search *search, const Node *node) {
  for (int k = 0; node && k < node->kid_count; k++) {
    const Node *kid = node->kids[k];
    if (kid && kid->loop_number)
      consider(search, kid, node->kind == NODE_BLOCK && k + 1 < node->kid_count ? node->kids[k + 1] : NULL);
    visit(search, kid);
  }
}

Place place_find(const Unit *unit, Span selection) {
  Search search = {unit->source, lines_of(unit->source, selection),
                   nearest_text(unit->source, selection.begin)};
  for (int k = 0; k < unit->function_count; k++) {
    search.function = unit->functions[k];
    if (search.function->loop_count) visit(&search, search.function->body);
  }
  Place place = search.around.loop ? search.around : search.first;
  if (place.lines.last < search.selected.last) place.lines.last = search.selected.last;
  return place;
}

static const Node *first_loop_within(const Node *node, Span span) {
  if (!node || (node->loop_number && span_contains(span, node->where))) return node;
  const Node *loop = NULL;
  for (int k = 0; !loop && k < node->kid_count; k++) loop = first_loop_within(node->kids[k], span);
  return loop;
}

Place place_find_within(const Unit *unit, Span span) {
  for (int k = 0; k < unit->function_count; k++) {
    const Node *loop = first_loop_within(unit->functions[k]->body, span);
    if (loop) return (Place){unit->functions[k], loop, .lines = lines_of(unit->source, loop->where)};
  }
  return (Place){0};
}

Span loop_header(const Source *source, const Node *loop) {
  Span span = loop->where;
  /* It only stands for a loop in an included file. */
  if (!loop->kid_count)
    return (Span){span.begin, source_line(source, source_position(source, span.begin).line).end};
  const Node *body = loop->kids[loop->kid_count - 1];
  if (body && body->where.begin > span.begin && body->where.begin < span.end) span.end = body->where.begin;
  Arena *scratch = arena_new();
  Tokens tokens = code_tokens(scratch, source, span);
  for (int t = 0, depth = 0; t < tokens.count; t++) {
    depth += token_is(&tokens.items[t], "(") - token_is(&tokens.items[t], ")");
    span.end = tokens.items[t].span.end;
    if (!depth && (t || loop->kind == NODE_DO)) break;
  }
  arena_free(scratch);
  return span;
}
