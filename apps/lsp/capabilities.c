#include "apps/lsp/capabilities.h"

/* The whole text comes with each change, so a message that is lost does no lasting harm. */
enum { SYNC_FULL_TEXT = 1 };

Client client_of(const json_t *params) {
  const json_t *capabilities = json_at(params, "capabilities");
  const json_t *action = json_at(capabilities, "textDocument.codeAction");
  const json_t *edit = json_at(capabilities, "workspace.workspaceEdit");
  return (Client){
      .takes_literals = json_is_object(json_at(action, "codeActionLiteralSupport")),
      .applies_edits = json_is_true(json_at(capabilities, "workspace.applyEdit")),
      .shows_diagnostics = json_is_object(json_at(capabilities, "textDocument.publishDiagnostics")),
      .refreshes_lenses = json_is_true(json_at(capabilities, "workspace.codeLens.refreshSupport")),
      .refreshes_hints = json_is_true(json_at(capabilities, "workspace.inlayHint.refreshSupport")),
      .hover_waits = json_is_true(json_at(params, "initializationOptions.hoverWaits")),
      .resolves_edits = json_lists(json_at(action, "resolveSupport.properties"), "edit") &&
                        !json_is_false(json_at(action, "dataSupport")),
      /* Operations on files exist only within documentChanges. */
      .takes_versions = json_is_true(json_at(edit, "documentChanges")) ||
                        json_array_size(json_at(edit, "resourceOperations")),
      .shows_progress = json_is_true(json_at(capabilities, "window.workDoneProgress")),
      .shows_disabled_actions = json_is_true(json_at(action, "disabledSupport")),
      .reads_markdown = json_lists(json_at(capabilities, "textDocument.hover.contentFormat"), "markdown")};
}

json_t *server_capabilities(const Client *client) {
  json_t *sync = json_pack("{sb si sb}", "openClose", 1, "change", SYNC_FULL_TEXT, "save", 1);
  json_t *actions = json_true();
  if (client->takes_literals)
    actions = json_pack("{s[sssss] sb sb}", "codeActionKinds", KIND_OPTIMIZE, KIND_STEP, KIND_UNDO,
                        KIND_RESTORE, KIND_FIX, "resolveProvider", 1, "workDoneProgress", 1);
  return json_pack("{ss so sb so s{sb} sb sb s{s[s] sb}}", "positionEncoding", "utf-16", "textDocumentSync",
                   sync, "hoverProvider", 1, "codeActionProvider", actions, "codeLensProvider",
                   "resolveProvider", 0, "inlayHintProvider", 1, "foldingRangeProvider", 1,
                   "executeCommandProvider", "commands", COMMAND_TAKE, "workDoneProgress", 1);
}
