/* `loopgp grammar` */
#include "apps/cli/commands.h"
#include "apps/cli/terminal.h"
#include "grammar/bnf.h"

int run_grammar(const Invocation *invocation) {
  if (invocation->arguments.count)
    return usage_error("`loopgp grammar` takes no file; try one with --grammar FILE");
  Text out = text_new(invocation->options->arena);
  text_add(&out, grammar_default_text(out.arena, invocation->options->search.operators));
  return print_output(&out);
}
