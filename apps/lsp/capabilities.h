/* What the two sides tell each other at the start. */
#ifndef LOOPGP_APPS_LSP_CAPABILITIES_H
#define LOOPGP_APPS_LSP_CAPABILITIES_H

#include "apps/lsp/work.h"

/* From the parameters of `initialize`. */
Client client_of(const json_t *params);
json_t *server_capabilities(const Client *client);

#endif
