/* One region's new text: the guard, the fast path and the original, between markers. */
#include "emit/emit.h"

#include "emit/guard/guard.h"
#include "emit/layout.h"
#include "emit/plain.h"
#include "emit/rearrange/rearrange.h"

#include <string.h>

/* The parts of a rewrite, and its text so far. */
typedef struct {
  Arena *arena;
  const Region *region;
  const EmitOptions *options;
  Layout layout;
  Span span; /* the region's, from the start of its line if nothing else stands there */
  bool starts_line;
  const char *fast_path;
  LoopNeeds needs;
  Guard guard;
  Text text;
} Draft;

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

static void add_line_directive(Draft *draft, uint32_t offset) {
  const Source *source = draft->region->unit->source;
  if (draft->options->line_directives)
    text_format(&draft->text, "#line %d%s", presumed_line(source, offset), source->newline);
}

static void add_lines(Draft *draft, const char *lines) {
  const Region *region = draft->region;
  int line =
      draft->options->line_directives ? presumed_line(region->unit->source, first_statement(region)) : 0;
  layout_add(&draft->text, &draft->layout, lines, line);
}

static void add_original(Draft *draft, int level) {
  const Unit *unit = draft->region->unit;
  const char *begin = unit->source->bytes + draft->span.begin, *end = unit->source->bytes + draft->span.end;
  Text inset = text_new(draft->arena);
  for (int l = 0; l < level; l++) text_add(&inset, draft->layout.step);
  text_format(&draft->text, "%s%s%s%s", draft->layout.margin, inset.bytes,
              layout_comment(draft->arena, unit, MARKER_ORIGINAL, false), unit->source->newline);
  add_line_directive(draft, draft->span.begin);
  if (!draft->starts_line) text_add(&draft->text, draft->layout.margin);
  bool moves = text_may_move(begin, end);
  for (const char *line = begin; line < end; line += line_length(line, end)) {
    size_t position = inset_position(line, inset.bytes);
    text_add_bytes(&draft->text, line, position);
    if (moves && line_may_move(begin, line, end)) text_add(&draft->text, inset.bytes);
    text_add_bytes(&draft->text, line + position, line_length(line, end) - position);
  }
  text_add(&draft->text, unit->source->newline);
}

static bool is_followed_on_line(const Draft *draft) {
  const Source *source = draft->region->unit->source;
  const char *rest = source->bytes + draft->span.end;
  rest += strspn(rest, " \t");
  return rest < source->bytes + source->length && *rest != '\r' && *rest != '\n';
}

static void add_releases(Code *code, const LoopNeeds *needs, int count) {
  for (int b = 0; b < count; b++)
    code_line(code, "%s(%s);", code_helper(code, HELPER_RELEASE), needs->buffers.items[b].name);
}

static void add_fast_path(Code *code, const Draft *draft) {
  const char *first = draft->options->on_fast_path;
  if (first) {
    code_add(code, first);
    code_open_block(code);
  }
  code_add(code, draft->fast_path);
  if (first) code_close(code);
  add_releases(code, &draft->needs, draft->needs.buffers.count);
}

static void write_marked(Draft *draft, Code *code, const char *program) {
  const Region *region = draft->region;
  const char *words = *program ? arena_format(draft->arena, MARKER_BEGIN ": %s", program) : MARKER_BEGIN;
  text_format(&draft->text, "%s%s%s", draft->starts_line ? draft->layout.margin : "",
              layout_comment(draft->arena, region->unit, words, false), region->unit->source->newline);
  if (draft->guard.declarations.count || draft->guard.flag ||
      !is_in_block(region->function->body, region->span))
    code_open_block(code);
  guard_open(code, &draft->guard);
  add_fast_path(code, draft);
  code_else(code);
  /* If the last buffer had been allocated, the fast path would have run. */
  add_releases(code, &draft->needs, draft->needs.buffers.count - 1);
  add_lines(draft, code->text.bytes);
  add_original(draft, code->level);

  code->text = text_new(draft->arena);
  while (code->level) code_close(code);
  layout_add(&draft->text, &draft->layout, code->text.bytes, 0);
  add_line_directive(draft, draft->span.end - 1);
  text_format(&draft->text, "%s%s", draft->layout.margin,
              layout_comment(draft->arena, region->unit, MARKER_END, is_followed_on_line(draft)));
}

static void write_plain(Draft *draft, Code *code, bool shadows) {
  const Region *region = draft->region;
  const char *newline = region->unit->source->newline;
  plain_add(code, region, draft->fast_path, is_in_block(region->function->body, region->span), shadows);
  if (!draft->starts_line) text_add(&draft->text, newline);
  add_lines(draft, code->text.bytes);
  add_line_directive(draft, draft->span.end - 1);
  /* The rest of the last line may follow at once, unless a comment or a directive would swallow it. */
  const char *last_line = code->text.bytes + code->text.length - 1;
  while (last_line > code->text.bytes && last_line[-1] != '\n') last_line--;
  if (!draft->options->line_directives && !(is_followed_on_line(draft) && strstr(last_line, "//")))
    text_truncate(&draft->text, draft->text.length - strlen(newline));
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
static const char *with_team_switch(const Draft *draft, const char *loops) {
  const char *name = draft->needs.team_switch;
  if (!draft->guard.team_test) return loops;
  return arena_format(draft->arena, "const int %s = %s;\n%s(void)%s;\n", name, draft->guard.team_test, loops,
                      name);
}

static Draft draft_for(Arena *arena, const Region *region, const EmitOptions *options) {
  Draft draft = {arena, region, options, .span = region->span, .text = text_new(arena)};
  draft.layout = layout_at(arena, region->unit, region->function->span, first_statement(region));
  int64_t line_start = blank_line_start(region->unit->source, region->span.begin);
  draft.starts_line = line_start >= 0;
  if (draft.starts_line) draft.span.begin = (uint32_t)line_start;
  return draft;
}

/* Writes the nest plainly under the source's own loop headers, if it then needs no guard. */
static bool write_rearranged(Draft *draft, const Nest *nest) {
  Arena *arena = draft->arena;
  const Region *region = draft->region;
  Names names = names_for(arena, region);
  uint64_t helpers = 0;
  Code code = {arena, region->unit, &names, &helpers, text_new(arena)};
  Guard guard;
  if (holds_marker(arena, region, &(Refusal){0}) || !rearranged_loops(&code, nest) ||
      !guard_build(&code, rearranged_region(arena, region), &(LoopNeeds){0}, (Thresholds){{.statement = -1}},
                   &guard, NULL) ||
      !guard_is_empty(&guard))
    return false;
  draft->fast_path = code.text.bytes;
  code.text = text_new(arena);
  write_plain(draft, &code, false);
  return true;
}

bool emit_rewrite(Arena *arena, const Nest *nest, const Plan *plan, const char *program,
                  const EmitOptions *options, Rewrite *rewrite, Refusal *why) {
  const Region *region = nest_region(nest);
  Draft draft = draft_for(arena, region, options);
  if (options->keeps_headers && !options->on_fast_path && write_rearranged(&draft, nest)) {
    *rewrite = (Rewrite){region->function, draft.span, draft.text.bytes};
    return true;
  }
  Names names = names_for(arena, region);
  uint64_t helpers = 0;
  Code code = {arena, region->unit, &names, &helpers, text_new(arena)};
  Thresholds work = thresholds(plan, options);
  if (work.team.instances > 0 && size_may_vary(&region->statements[work.team.statement]))
    draft.needs.team_switch = names_fresh(&names, "threads_pay");
  if (holds_marker(arena, region, why) || !emit_loops(&code, nest, plan, &draft.needs, why) ||
      !guard_build(&code, region, &draft.needs, work, &draft.guard, why))
    return false;
  draft.fast_path = with_team_switch(&draft, code.text.bytes);
  code.text = text_new(arena);
  bool is_guarded = !guard_is_empty(&draft.guard);
  if (options->plain_if_unguarded && !is_guarded && !options->on_fast_path && *draft.fast_path)
    write_plain(&draft, &code, true);
  else
    write_marked(&draft, &code, program ? program : "");
  *rewrite = (Rewrite){
      region->function,        draft.span, draft.text.bytes, helpers, is_guarded, draft.needs.uses_openmp,
      draft.needs.uses_threads};
  return true;
}
