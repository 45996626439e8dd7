/* The language server. */
#ifndef LOOPGP_APPS_LSP_SERVER_H
#define LOOPGP_APPS_LSP_SERVER_H

#include "driver/options.h"

/* Serves one client until it says `exit` or closes `input`. Returns whether it had asked for a shutdown
   first. The process must have no other threads. */
bool lsp_serve(const Options *options, int input, int output);

#endif
