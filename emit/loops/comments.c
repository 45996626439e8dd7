#include "emit/loops/comments.h"

#include "ast/build.h"
#include "ast/print.h"
#include "base/text.h"

#include <string.h>

typedef enum { BEFORE, INSIDE, AFTER } Side;

typedef struct Comment {
  Span span;
  int statement, loop; /* what it stands by: one of the two, or neither, is not -1 */
  Side side;
  bool trails, is_put;
} Comment;

static int line_at(const Region *region, uint32_t offset) {
  return source_position(region->unit->source, offset).line;
}

/* The part of the innermost loop's text that holds the comment, or all of the region. */
static Span surroundings(const Region *region, Span comment) {
  Span around = region->span;
  for (int l = 0; l < region->loop_count; l++)
    if (span_contains(region->loops[l]->node->where, comment)) around = region->loops[l]->node->where;
  return around;
}

/* A comment in a loop's header, or behind it on its line. */
static int loop_headed_by(const Region *region, Span comment) {
  int found = -1;
  for (int l = 0; l < region->loop_count; l++) {
    const Node *loop = region->loops[l]->node, *body = loop->kids[loop->kid_count - 1];
    if (span_contains(loop->where, comment) && body &&
        (comment.begin < body->where.begin
             ? line_at(region, comment.begin) == line_at(region, loop->where.begin)
             : body->kind == NODE_BLOCK &&
                   line_at(region, comment.begin) == line_at(region, body->where.begin)))
      found = l;
  }
  return found;
}

static Comment anchored(const Region *region, Span span) {
  Span around = surroundings(region, span);
  int before = -1, after = -1;
  for (int s = 0; s < region->statement_count; s++) {
    Span where = region->statements[s].where;
    if (span_contains(where, span)) return (Comment){span, s, -1, INSIDE};
    if (where.end <= span.begin) before = s;
    if (where.begin >= span.end && where.begin < around.end && after < 0) after = s;
  }
  if (before >= 0 && line_at(region, region->statements[before].where.end) == line_at(region, span.begin))
    return (Comment){span, before, -1, AFTER, .trails = true};
  int loop = loop_headed_by(region, span);
  for (int l = 0; l < region->loop_count && loop < 0 && after >= 0; l++) {
    uint32_t begin = region->loops[l]->node->where.begin;
    if (begin >= span.end && begin <= region->statements[after].where.begin) loop = l;
  }
  if (loop >= 0) return (Comment){span, -1, loop, BEFORE};
  return after >= 0 ? (Comment){span, after, -1, BEFORE} : (Comment){span, before, -1, AFTER};
}

Comments comments_of(Arena *arena, const Region *region) {
  Comments comments = {arena, region};
  const Unit *unit = region->unit;
  for (const Trivia *trivia = unit->trivia; trivia && trivia < unit->trivia + unit->trivia_count; trivia++)
    if (trivia->kind == TRIVIA_COMMENT && span_contains(region->span, trivia->span))
      PUSH(arena, comments.list, anchored(region, trivia->span));
  return comments;
}

/* Its later lines lose their old margin. */
static void put_comment(const Comments *comments, Comment *comment, Nodes *block) {
  Text lines = text_new(comments->arena);
  for (const char *at = source_text(comments->arena, comments->region->unit->source, comment->span); *at;) {
    size_t length = strcspn(at, "\r\n");
    text_format(&lines, "%s%s%.*s", lines.length ? "\n" : "", *at == '*' ? " " : "", (int)length, at);
    at += length + strspn(at + length, " \t\r\n");
  }
  PUSH(comments->arena, *block, build_comment(comments->arena, lines.bytes, comment->trails));
  comment->is_put = true;
}

void comments_before_loop(Comments *comments, Bits sources, Nodes *block) {
  for (int c = 0; c < comments->list.count; c++) {
    Comment *comment = &comments->list.items[c];
    if (!comment->is_put && comment->loop >= 0 && bits_has(sources, comment->loop))
      put_comment(comments, comment, block);
  }
}

static void put_side(Comments *comments, int statement, const Node *code, bool is_after, Nodes *block) {
  for (int c = 0; c < comments->list.count; c++) {
    Comment *comment = &comments->list.items[c];
    if (comment->is_put || comment->statement != statement || (comment->side == AFTER) != is_after) continue;
    comment->is_put =
        comment->side == INSIDE && node_print_copies(comments->region->unit, code, comment->span);
    if (!comment->is_put) put_comment(comments, comment, block);
  }
}

void comments_around(Comments *comments, int statement, const Node *code, Nodes *block) {
  put_side(comments, statement, code, false, block);
  PUSH(comments->arena, *block, code);
  put_side(comments, statement, code, true, block);
}

void comments_left_over(Comments *comments, Nodes *block) {
  for (int c = 0; c < comments->list.count; c++) {
    Comment *comment = &comments->list.items[c];
    comment->trails = false;
    if (!comment->is_put) put_comment(comments, comment, block);
  }
}
