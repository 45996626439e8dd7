-- Selects two lines, takes the action whose title starts with $ACTION, and saves.
local function wait_until(what, condition)
  assert(vim.wait(120000, condition, 10), "gave up waiting for " .. what)
end

local function drive()
  require("loopgp").setup({ cmd = vim.fn.json_decode(vim.env.SERVER) })
  vim.cmd("filetype on")
  vim.cmd("edit " .. vim.fn.fnameescape(vim.env.FILE))
  vim.api.nvim_buf_set_lines(0, 0, 0, true, { "/* not saved */" })
  wait_until("the server", function()
    local _, client = next(vim.lsp.buf_get_clients(0))
    return client and client.initialized
  end)
  vim.ui.select = function(items, options, choose)
    for _, item in ipairs(items) do
      if vim.startswith(options.format_item(item), vim.env.ACTION) then
        return choose(item)
      end
    end
    io.stderr:write("no such action in " .. vim.inspect(items))
    vim.cmd("cquit")
  end
  local before = vim.b.changedtick
  assert(vim.fn.search("\\V" .. vim.env.WORDS) > 0)
  vim.cmd("normal! vj")
  if vim.lsp.buf.range_code_action then
    vim.cmd("normal! \27")
    vim.lsp.buf.range_code_action()
  else
    vim.lsp.buf.code_action()
  end
  wait_until("the edit", function()
    return vim.b.changedtick ~= before
  end)
  vim.cmd("write")
end

local ok, fault = pcall(drive)
if not ok then
  io.stderr:write(fault)
end
vim.cmd(ok and "quit" or "cquit")
