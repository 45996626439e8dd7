#include "report/html/html.h"

#include "ast/print.h"

typedef struct {
  Text *out;
  Arena *scratch;
  const Nest *nest;
  const Plan *plan;
  int next_loop; /* in preorder */
} Drawing;

static void add_tag(const Drawing *drawing, const char *style, const char *text) {
  text_format(drawing->out, " <span class=\"tag %s\">%s</span>", style, text);
}

static void add_sources(const Drawing *drawing, const Tree *loop) {
  text_add(drawing->out, "<span class=\"sources\">");
  FOR_EACH_BIT (l, loop->sources)
    text_format(drawing->out, " L%d", nest_region(drawing->nest)->loops[l]->number);
  text_add(drawing->out, "</span>");
}

static void add_children(Drawing *drawing, const Tree *tree, bool shares_threads);

static void add_loop(Drawing *drawing, const Tree *loop, bool shares_threads) {
  LoopPlan plan = drawing->plan ? drawing->plan->loops[drawing->next_loop++] : (LoopPlan){0};
  bool is_threaded = shares_threads || plan.threads != THREADS_NONE;
  const char *style = is_threaded ? "threads" : plan.is_simd ? "vector" : loop->tile ? "tile" : "serial";
  text_format(drawing->out, "<li class=\"loop %s\"><div><code>for <b>%s</b></code>", style,
              html_escape(drawing->scratch, nest_loop_label(drawing->scratch, drawing->nest, loop)));
  if (is_threaded) add_tag(drawing, "threads", "threads");
  if (plan.holds_team) add_tag(drawing, "threads", "one team");
  if (plan.is_simd) add_tag(drawing, "vector", "vector");
  if (loop->tile) add_tag(drawing, "tile", "tiles");
  add_sources(drawing, loop);
  text_add(drawing->out, "</div><ul>");
  add_children(drawing, loop, plan.collapses || plan.threads == THREADS_WAVEFRONT);
  text_add(drawing->out, "</ul></li>");
}

static void add_children(Drawing *drawing, const Tree *tree, bool shares_threads) {
  const Region *region = nest_region(drawing->nest);
  for (int c = 0; c < tree->child_count; c++) {
    const Tree *child = tree->children[c];
    if (tree_is_loop(child)) {
      add_loop(drawing, child, shares_threads);
      continue;
    }
    const Node *body = region->statements[bits_first(child->statements)].body;
    text_format(drawing->out, "<li class=\"statement\"><code>%s</code></li>",
                html_escape(drawing->scratch, node_describe(drawing->scratch, region->unit, body)));
  }
}

void html_tree(Text *out, Arena *scratch, const Nest *nest, const Plan *plan) {
  text_add(out, "<ul class=\"tree\">");
  add_children(&(Drawing){out, scratch, nest, plan}, nest->root, false);
  text_add(out, "</ul>\n");
}
