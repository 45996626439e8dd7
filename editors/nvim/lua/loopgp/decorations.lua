-- Lenses, verdicts and folds. The server says when it has news, so nothing is asked while the user types.
local M = {}

M.namespace = vim.api.nvim_create_namespace("loopgp")

local function request(client, buffer, method, params, handler)
  params.textDocument = { uri = vim.uri_from_bufnr(buffer) }
  local tick = vim.api.nvim_buf_get_changedtick(buffer)
  local function unless_changed(fault, result, context)
    if not fault and vim.api.nvim_buf_is_loaded(buffer) and vim.api.nvim_buf_get_changedtick(buffer) == tick then
      handler(result or {}, context)
    end
  end
  if vim.fn.has("nvim-0.11") == 1 then
    client:request(method, params, unless_changed, buffer)
  else
    client.request(method, params, unless_changed, buffer)
  end
end

local function show_lenses(client, buffer)
  request(client, buffer, "textDocument/codeLens", {}, function(lenses, context)
    -- Older releases leave the last lens standing when there are none.
    local namespace = vim.api.nvim_get_namespaces()["vim_lsp_codelens:" .. client.id]
    if namespace then
      vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    end
    vim.lsp.codelens.on_codelens(nil, lenses, context)
  end)
end

-- Neovim has inlay hints only from 0.10, and switches them on for all servers at once.
local function show_hints(client, buffer)
  local whole = {
    start = { line = 0, character = 0 },
    ["end"] = { line = vim.api.nvim_buf_line_count(buffer), character = 0 },
  }
  request(client, buffer, "textDocument/inlayHint", { range = whole }, function(hints)
    vim.api.nvim_buf_clear_namespace(buffer, M.namespace, 0, -1)
    if vim.lsp.inlay_hint and vim.lsp.inlay_hint.is_enabled({ bufnr = buffer }) then
      return
    end
    for _, hint in ipairs(hints) do
      local text = { { hint.label, "LoopgpVerdict" } }
      vim.api.nvim_buf_set_extmark(buffer, M.namespace, hint.position.line, 0, { virt_text = text, priority = 1 })
    end
  end)
end

-- The handler for one of the server's requests to refresh.
local function refresher(method, show)
  return function(fault, params, context)
    local client = vim.lsp.get_client_by_id(context.client_id)
    for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
      if client and vim.lsp.buf_is_attached(buffer, client.id) then
        show(client, buffer)
      end
    end
    if vim.lsp.handlers[method] then
      vim.lsp.handlers[method](fault, params, context)
    end
    return vim.NIL
  end
end

function M.handlers(options)
  local function nothing() end
  local lenses = options.lenses ~= false and show_lenses or nothing
  local hints = options.hints ~= false and show_hints or nothing
  return {
    ["workspace/codeLens/refresh"] = refresher("workspace/codeLens/refresh", lenses),
    ["workspace/inlayHint/refresh"] = refresher("workspace/inlayHint/refresh", hints),
  }
end

-- Closes a manual fold over each stretch of generated code in the current window.
function M.fold(client)
  local window = vim.api.nvim_get_current_win()
  request(client, vim.api.nvim_win_get_buf(window), "textDocument/foldingRange", {}, function(ranges)
    vim.api.nvim_win_call(window, function()
      vim.cmd("setlocal foldmethod=manual foldenable")
      for _, range in ipairs(ranges) do
        if range.kind == "region" and vim.fn.foldclosed(range.startLine + 1) == -1 then
          vim.cmd(("%d,%dfold"):format(range.startLine + 1, range.endLine + 1))
        end
      end
    end)
  end)
end

return M
