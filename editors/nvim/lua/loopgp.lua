-- Starts `loopgp lsp` for C buffers, beside any other server:
--   require("loopgp").setup({ cmd = { "loopgp", "lsp", "--threads", "8" } })
local decorations = require("loopgp.decorations")

local M = {}

local function capabilities()
  local all = vim.lsp.protocol.make_client_capabilities()
  -- Neovim checks the version of an edit, but older releases do not say so.
  all.workspace.workspaceEdit.documentChanges = true
  all.window.workDoneProgress = true
  -- From 0.12, Neovim asks for lenses by itself but misses a refresh after an edit, so its requests must wait.
  all.workspace.codeLens = { refreshSupport = not vim.lsp.codelens.enable }
  all.workspace.inlayHint = { refreshSupport = true }
  return all
end

-- One server takes all buffers, since it finds each file's project by itself.
local client_id

-- For C and for the protocol, but not for Neovim, such a character ends a line, so edits would land elsewhere.
local function line_with_carriage_return(buffer)
  for number, line in ipairs(vim.api.nvim_buf_get_lines(buffer, 0, -1, false)) do
    if line:find("\r.") then
      return number
    end
  end
end

local function attach(buffer, config)
  local line = line_with_carriage_return(buffer)
  if line then
    vim.notify("loopgp: line " .. line .. " has a carriage return inside; remove it and reload", vim.log.levels.WARN)
    return
  end
  if vim.lsp.start then
    vim.lsp.start(config, { bufnr = buffer })
    return
  end
  local client = client_id and vim.lsp.get_client_by_id(client_id)
  if not client or client.is_stopped() then
    client_id = vim.lsp.start_client(config)
  end
  if client_id then
    vim.lsp.buf_attach_client(buffer, client_id)
  end
end

local function fold(name)
  local clients = vim.lsp.get_clients and vim.lsp.get_clients({ bufnr = 0 }) or vim.lsp.buf_get_clients(0)
  for _, client in pairs(clients) do
    if client.name == name then
      decorations.fold(client)
    end
  end
end

-- `options` may hold any field of a client's configuration, such as `cmd` or `on_attach`, and `lenses = false`
-- or `hints = false`.
function M.setup(options)
  local defaults = { name = "loopgp", cmd = { "loopgp", "lsp" }, capabilities = capabilities() }
  local config = vim.tbl_extend("force", defaults, options or {})
  config.handlers = vim.tbl_extend("keep", config.handlers or {}, decorations.handlers(config))
  if vim.fn.executable(config.cmd[1]) == 0 then
    vim.notify("loopgp: cannot run " .. config.cmd[1] .. "; install it, or give setup() a cmd", vim.log.levels.WARN)
    return
  end
  vim.cmd("highlight default link LoopgpVerdict Comment")
  vim.api.nvim_create_user_command("LoopGPFold", function()
    fold(config.name)
  end, { desc = "Fold the code that loopgp generated" })
  local group = vim.api.nvim_create_augroup("loopgp", { clear = true })
  if vim.lsp.codelens.enable and config.lenses ~= false then
    vim.api.nvim_create_autocmd("LspAttach", {
      group = group,
      callback = function(event)
        if vim.lsp.get_client_by_id(event.data.client_id).name == config.name then
          vim.lsp.codelens.enable(true, { client_id = event.data.client_id })
        end
      end,
    })
  end
  vim.api.nvim_create_autocmd("FileType", {
    group = group,
    pattern = "c",
    callback = function(event)
      attach(event.buf, config)
    end,
  })
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buffer) and vim.bo[buffer].filetype == "c" then
      attach(buffer, config)
    end
  end
end

return M
