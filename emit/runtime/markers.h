/* The words of the comments around generated code. */
#ifndef LOOPGP_EMIT_RUNTIME_MARKERS_H
#define LOOPGP_EMIT_RUNTIME_MARKERS_H

#define MARKER_BEGIN "loopgp begin"
#define MARKER_HELPERS "loopgp begin helpers"
#define MARKER_FUNCTION "loopgp begin function"
#define MARKER_ORIGINAL "loopgp original"
#define MARKER_END "loopgp end"

#endif
