#include "loopir/analysis/nests.h"

#include "ast/print.h"
#include "base/text.h"
#include "loopir/analysis/body.h"
#include "loopir/tree.h"

#include <stdlib.h>

const Nest *nest_new(Arena *arena, const Body *body, const Tree *root, Bits expanded) {
  Nest nest = {body, root, expanded, hash_mix(hash_mix(body->hash, root->hash), expanded)};
  return COPY(arena, Nest, &nest);
}

static Bits source_bit(const Region *region, const SourceLoop *loop) {
  for (int l = 0; l < region->loop_count && l < 64; l++)
    if (region->loops[l] == loop) return bit(l);
  return 0;
}

/* Takes the statements from `*next` on that lie in `loop`, or all of them for NULL. */
static const Tree *source_tree(Arena *arena, const Region *region, const SourceLoop *loop, int *next) {
  int depth = loop ? loop->depth + 1 : 0, first = *next;
  Forest children = {0};
  while (*next < region->statement_count) {
    const Statement *statement = &region->statements[*next];
    if (statement->domain.depth < depth || (loop && statement_loop(statement, loop->depth) != loop)) break;
    forest_add(&children, statement->domain.depth == depth
                              ? tree_statement(arena, (*next)++)
                              : source_tree(arena, region, statement_loop(statement, depth), next));
  }
  if (!loop) return tree_new(arena, &(Tree){0}, NULL, &children);
  Affine *row = NEW(arena, Affine);
  row->counter[loop->depth] = loop->is_downward ? -1 : 1;
  Rows rows;
  for (int s = first; s < *next; s++) rows.of[s] = row;
  return tree_new(arena, &(Tree){.sources = source_bit(region, loop)}, &rows, &children);
}

const Tree *tree_as_written(Arena *arena, const Region *region) {
  return source_tree(arena, region, NULL, &(int){0});
}

const Nest *nest_from_region(Arena *arena, const Region *region, Refusal *why) {
  const Tree *root = tree_as_written(arena, region);
  if (!tree_loop_count(root))
    return refuse(arena, why, REASON_NO_GAIN, region->span, "the loop does no work");
  if (region->loop_count > 64)
    return refuse(arena, why, REASON_LIMIT, region->span, "the nest has more than 64 loops");
  Body *body = body_new(arena, region, NULL, why);
  if (!body) return NULL;
  const Nest *nest = nest_new(arena, body, root, 0);
  body->lifted_hash = nest->hash;
  return nest;
}

const Region *nest_region(const Nest *nest) { return nest->body->region; }

const Tree *nest_at(const Nest *nest, Cursor cursor) {
  const Tree *tree = nest->root;
  for (int level = 0; level < cursor.depth; level++) tree = tree->children[cursor.child[level]];
  return tree;
}

static bool find_derived(const Tree *tree, Bits sources, Cursor at, Cursor *found) {
  if (tree->sources & sources) {
    *found = at;
    return true;
  }
  for (int c = 0; c < tree->child_count; c++)
    if (tree_is_loop(tree->children[c]) &&
        find_derived(tree->children[c], sources, cursor_child(at, c), found))
      return true;
  return false;
}

bool nest_find_loop(const Nest *nest, int number, Cursor *cursor) {
  const Region *region = nest_region(nest);
  Bits sources = 0;
  for (int l = 0; l < region->loop_count; l++) sources |= (Bits)(region->loops[l]->number == number) << l;
  return sources && find_derived(nest->root, sources, (Cursor){0}, cursor);
}

static int list_loops(const Tree *tree, Cursor at, Cursor *cursors, int count) {
  for (int c = 0; c < tree->child_count; c++) {
    if (!tree_is_loop(tree->children[c])) continue;
    cursors[count] = cursor_child(at, c);
    count = list_loops(tree->children[c], cursors[count], cursors, count + 1);
  }
  return count;
}

int nest_loops(const Nest *nest, Cursor cursors[MAX_NEST_LOOPS]) {
  return list_loops(nest->root, (Cursor){0}, cursors, 0);
}

static int add_term(Text *text, int coefficient, const char *name) {
  if (!coefficient) return 0;
  if (coefficient < 0 || text->length) text_add(text, coefficient < 0 ? "-" : "+");
  if (abs(coefficient) != 1 || !name) text_format(text, "%d%s", abs(coefficient), name ? "*" : "");
  if (name) text_add(text, name);
  return 1;
}

const char *nest_counter_name(const Nest *nest, const Tree *loop) {
  int heaviest = body_heaviest(nest->body, loop->statements);
  Bits counters = affine_counters(tree_row(loop, heaviest));
  if (!counters) return "once";
  return statement_loop(&nest_region(nest)->statements[heaviest], bits_last(counters))->counter->name;
}

const char *nest_loop_label(Arena *arena, const Nest *nest, const Tree *loop) {
  const Region *region = nest_region(nest);
  int heaviest = body_heaviest(nest->body, loop->statements), terms = 0;
  const Statement *statement = &region->statements[heaviest];
  const Affine *row = tree_row(loop, heaviest);
  Text text = text_new(arena);
  for (int c = statement->domain.depth - 1; c >= 0; c--)
    terms += add_term(&text, row->counter[c], statement_loop(statement, c)->counter->name);
  FOR_EACH_BIT (p, affine_parameters(row))
    terms += add_term(&text, row->parameter[p],
                      node_describe(arena, region->unit, region->parameters[p].value.expression));
  terms += add_term(&text, row->constant, NULL);
  if (!terms) text_add(&text, "0");
  if (loop->tile) {
    const char *sum = text.bytes;
    text = text_new(arena);
    text_format(&text, terms > 1 ? "(%s)/%d" : "%s/%d", sum, loop->tile);
  }
  if (loop->jam) text_format(&text, " jam %d", loop->jam);
  if (loop->unroll) text_format(&text, " unroll %d", loop->unroll);
  if (loop->packs) text_add(&text, " pack");
  if (loop->is_wavefront) text_add(&text, " wavefront");
  return text.bytes;
}

static void describe(Text *text, const Nest *nest, const Tree *tree, int indent) {
  const Region *region = nest_region(nest);
  for (int c = 0; c < tree->child_count; c++) {
    const Tree *child = tree->children[c];
    if (tree_is_loop(child)) {
      text_format(text, "%*sfor %s\n", indent, "", nest_loop_label(text->arena, nest, child));
      describe(text, nest, child, indent + 2);
    } else {
      const Node *body = region->statements[bits_first(child->statements)].body;
      text_format(text, "%*s%s\n", indent, "", node_describe(text->arena, region->unit, body));
    }
  }
}

const char *nest_describe(Arena *arena, const Nest *nest) {
  Text text = text_new(arena);
  describe(&text, nest, nest->root, 0);
  return text.bytes;
}
