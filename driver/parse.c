#include "driver/parse.h"

#include "driver/settings.h"
#include "driver/size.h"

const Unit *driver_parse(Outcome *outcome, const Source *source) {
  const Options *options = outcome->options;
  bool is_for_size = model_at(options->fitness.model)->is_for_size && !options->output.restore;
  CompileFlags flags;
  const Unit *unit = NULL;
  if (driver_flags(outcome->arena, options, source->path, &flags, &outcome->diagnostics) &&
      (!is_for_size || size_parser_flags(outcome, &flags)))
    unit = parse_unit(outcome->arena, source, flags, &outcome->diagnostics);
  if (!unit) outcome->status = LOOPGP_BAD_INPUT;
  return unit;
}
