/* One region's new text: the guard, the fast path and the original, between markers. */
#include "emit/text/emit.h"

#include "emit/guard/guard.h"
#include "emit/loops/loops.h"
#include "emit/loops/rearrange.h"
#include "emit/text/indentation.h"
#include "emit/text/plain.h"

#include <string.h>

/* The parts of a rewrite, and its text so far. */
typedef struct {
  Arena *arena;
  const Region *region;
  const EmitOptions *options;
  Indentation indentation;
  Span span; /* the region's, from the start of its line if nothing else stands there */
  bool starts_line;
  const char *fast_path;
  LoopNeeds needs;
  Guard guard;
  Text text;
} RewriteText;

static Names names_for(Arena *arena, const Region *region) {
  Names names = {arena, region->unit};
  for (int n = 0; n < region->generated_name_count; n++) names_take(&names, region->generated_names[n]);
  return names;
}

static bool holds_marker(Arena *arena, const Region *region, Refusal *why) {
  const char *text = source_text(arena, region->unit->source, region->span);
  if (!strstr(text, MARKER_BEGIN) && !strstr(text, MARKER_END) && !strstr(text, MARKER_ORIGINAL))
    return false;
  refuse(arena, why, REASON_ALREADY_OPTIMIZED, region->span, "it holds one of loopgp's own markers");
  return true;
}

bool emit_can_guard(Arena *arena, const Region *region, Refusal *why) {
  if (region->unit->pointer_bytes < 4)
    return refuse(arena, why, REASON_UNSUPPORTED, region->span,
                  "new loops need a 32-bit int, which this target may lack");
  Names names = names_for(arena, region);
  uint64_t helpers = 0;
  Code code = {arena, region->unit, &names, &helpers, text_new(arena)};
  Guard guard;
  return !holds_marker(arena, region, why) &&
         guard_build(&code, region, &(LoopNeeds){0}, (Thresholds){{.statement = -1}}, &guard, why);
}

/* Whether the region stands in a block, and is not the branch of an `if`, say. */
static bool is_in_block(const Node *node, Span region) {
  for (int k = 0; k < node->kid_count; k++) {
    const Node *kid = node->kids[k];
    if (kid && span_contains(kid->where, region) && !span_contains(region, kid->where))
      return is_in_block(kid, region);
  }
  return node->kind == NODE_BLOCK;
}

static uint32_t first_statement(const Region *region) {
  const Source *source = region->unit->source;
  const char *at = source->bytes + region->span.begin, *end = source->bytes + region->span.end;
  while (at < end && *at == '#') {
    at += line_length(at, end);
    at += strspn(at, " \t\r\n");
  }
  return (uint32_t)(at - source->bytes);
}

static void add_line_directive(RewriteText *block, uint32_t offset) {
  const Source *source = block->region->unit->source;
  if (block->options->line_directives)
    text_format(&block->text, "#line %d%s", presumed_line(source, offset), source->newline);
}

static void add_lines(RewriteText *block, const char *lines) {
  const Region *region = block->region;
  int line =
      block->options->line_directives ? presumed_line(region->unit->source, first_statement(region)) : 0;
  indent_lines(&block->text, &block->indentation, lines, line);
}

static void add_original(RewriteText *block, int level) {
  const Unit *unit = block->region->unit;
  const char *begin = unit->source->bytes + block->span.begin, *end = unit->source->bytes + block->span.end;
  Text inset = text_new(block->arena);
  for (int l = 0; l < level; l++) text_add(&inset, block->indentation.step);
  text_format(&block->text, "%s%s%s%s", block->indentation.margin, inset.bytes,
              comment_line(block->arena, unit, MARKER_ORIGINAL, false), unit->source->newline);
  add_line_directive(block, block->span.begin);
  if (!block->starts_line) text_add(&block->text, block->indentation.margin);
  bool moves = text_may_move(begin, end);
  for (const char *line = begin; line < end; line += line_length(line, end)) {
    size_t position = inset_position(line, inset.bytes);
    text_add_bytes(&block->text, line, position);
    if (moves && line_may_move(begin, line, end)) text_add(&block->text, inset.bytes);
    text_add_bytes(&block->text, line + position, line_length(line, end) - position);
  }
  text_add(&block->text, unit->source->newline);
}

static bool is_followed_on_line(const RewriteText *block) {
  const Source *source = block->region->unit->source;
  const char *rest = source->bytes + block->span.end;
  rest += strspn(rest, " \t");
  return rest < source->bytes + source->length && *rest != '\r' && *rest != '\n';
}

static void add_releases(Code *code, const LoopNeeds *needs, int count) {
  for (int b = 0; b < count; b++)
    code_line(code, "%s(%s);", code_helper(code, HELPER_RELEASE), needs->buffers.items[b].name);
}

static void add_fast_path(Code *code, const RewriteText *block) {
  const char *first = block->options->on_fast_path;
  if (first) {
    code_add(code, first);
    code_open_block(code);
  }
  code_add(code, block->fast_path);
  if (first) code_close(code);
  add_releases(code, &block->needs, block->needs.buffers.count);
}

static void write_marked(RewriteText *block, Code *code, const char *program) {
  const Region *region = block->region;
  const char *words = *program ? arena_format(block->arena, MARKER_BEGIN ": %s", program) : MARKER_BEGIN;
  text_format(&block->text, "%s%s%s", block->starts_line ? block->indentation.margin : "",
              comment_line(block->arena, region->unit, words, false), region->unit->source->newline);
  if (block->guard.declarations.count || block->guard.flag ||
      !is_in_block(region->function->body, region->span))
    code_open_block(code);
  guard_open(code, &block->guard);
  add_fast_path(code, block);
  code_else(code);
  /* If the last buffer had been allocated, the fast path would have run. */
  add_releases(code, &block->needs, block->needs.buffers.count - 1);
  add_lines(block, code->text.bytes);
  add_original(block, code->level);

  code->text = text_new(block->arena);
  while (code->level) code_close(code);
  indent_lines(&block->text, &block->indentation, code->text.bytes, 0);
  add_line_directive(block, block->span.end - 1);
  text_format(&block->text, "%s%s", block->indentation.margin,
              comment_line(block->arena, region->unit, MARKER_END, is_followed_on_line(block)));
}

static void write_plain(RewriteText *block, Code *code, bool shadows) {
  const Region *region = block->region;
  const char *newline = region->unit->source->newline;
  plain_add(code, region, block->fast_path, is_in_block(region->function->body, region->span), shadows);
  if (!block->starts_line) text_add(&block->text, newline);
  add_lines(block, code->text.bytes);
  add_line_directive(block, block->span.end - 1);
  /* The rest of the last line may follow at once, unless a comment or a directive would swallow it. */
  const char *last_line = code->text.bytes + code->text.length - 1;
  while (last_line > code->text.bytes && last_line[-1] != '\n') last_line--;
  if (!block->options->line_directives && !(is_followed_on_line(block) && strstr(last_line, "//")))
    text_truncate(&block->text, block->text.length - strlen(newline));
}

static Thresholds thresholds(const Plan *plan, const EmitOptions *options) {
  if (options->min_work < 0) return (Thresholds){plan->work, plan->team_work};
  return (Thresholds){{-1, bits_below(MAX_COUNTERS), (double)options->min_work}};
}

static bool size_may_vary(const Statement *statement) {
  for (int c = 0; c < statement->domain.constraint_count; c++)
    if (affine_parameters(&statement->domain.constraints[c])) return true;
  return false;
}

/* Without OpenMP nothing else reads the switch. */
static const char *with_team_switch(const RewriteText *block, const char *loops) {
  const char *name = block->needs.team_switch;
  if (!block->guard.team_test) return loops;
  return arena_format(block->arena, "const int %s = %s;\n%s(void)%s;\n", name, block->guard.team_test, loops,
                      name);
}

static RewriteText block_for(Arena *arena, const Region *region, const EmitOptions *options) {
  RewriteText block = {arena, region, options, .span = region->span, .text = text_new(arena)};
  block.indentation = indentation_at(arena, region->unit, region->function->span, first_statement(region));
  int64_t line_start = blank_line_start(region->unit->source, region->span.begin);
  block.starts_line = line_start >= 0;
  if (block.starts_line) block.span.begin = (uint32_t)line_start;
  return block;
}

/* Writes the nest plainly under the source's own loop headers, if it then needs no guard. */
static bool write_rearranged(RewriteText *block, const Nest *nest) {
  Arena *arena = block->arena;
  const Region *region = block->region;
  Names names = names_for(arena, region);
  uint64_t helpers = 0;
  Code code = {arena, region->unit, &names, &helpers, text_new(arena)};
  Guard guard;
  if (holds_marker(arena, region, &(Refusal){0}) || !rearranged_loops(&code, nest) ||
      !guard_build(&code, rearranged_region(arena, region), &(LoopNeeds){0}, (Thresholds){{.statement = -1}},
                   &guard, NULL) ||
      !guard_is_empty(&guard))
    return false;
  block->fast_path = code.text.bytes;
  code.text = text_new(arena);
  write_plain(block, &code, false);
  return true;
}

bool emit_rewrite(Arena *arena, const Nest *nest, const Plan *plan, const char *program,
                  const EmitOptions *options, Rewrite *rewrite, Refusal *why) {
  const Region *region = nest_region(nest);
  RewriteText block = block_for(arena, region, options);
  if (options->keeps_headers && !options->on_fast_path && write_rearranged(&block, nest)) {
    *rewrite = (Rewrite){region->function, block.span, block.text.bytes};
    return true;
  }
  Names names = names_for(arena, region);
  uint64_t helpers = 0;
  Code code = {arena, region->unit, &names, &helpers, text_new(arena)};
  Thresholds work = thresholds(plan, options);
  if (work.team.instances > 0 && size_may_vary(&region->statements[work.team.statement]))
    block.needs.team_switch = names_fresh(&names, "threads_pay");
  if (holds_marker(arena, region, why) || !emit_loops(&code, nest, plan, &block.needs, why) ||
      !guard_build(&code, region, &block.needs, work, &block.guard, why))
    return false;
  block.fast_path = with_team_switch(&block, code.text.bytes);
  code.text = text_new(arena);
  bool is_guarded = !guard_is_empty(&block.guard);
  if (options->plain_if_unguarded && !is_guarded && !options->on_fast_path && *block.fast_path)
    write_plain(&block, &code, true);
  else
    write_marked(&block, &code, program ? program : "");
  *rewrite = (Rewrite){region->function,
                       block.span,
                       block.text.bytes,
                       NULL,
                       NULL,
                       helpers,
                       is_guarded,
                       block.needs.uses_openmp,
                       block.needs.uses_threads};
  return true;
}
