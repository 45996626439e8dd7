-- The session of session.py, on fade.c.
local function wait_until(what, condition)
  assert(vim.wait(120000, condition, 10), "gave up waiting for " .. what)
end

local function shows(text)
  vim.cmd("redraw")
  for _, namespace in pairs(vim.api.nvim_get_namespaces()) do
    for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })) do
      for _, chunk in ipairs(mark[4].virt_text or mark[4].virt_lines and mark[4].virt_lines[1] or {}) do
        if chunk[1]:find(text, 1, true) then
          return true
        end
      end
    end
  end
  return false
end

local function wait_to_see(text)
  wait_until(text, function()
    return shows(text)
  end)
end

-- Runs `start` with the cursor on `words`, chooses the title that starts so, and waits for the edit.
local function choose(words, start, title)
  vim.cmd("normal! gg")
  assert(vim.fn.search("\\V" .. words) > 0, "no " .. words)
  vim.ui.select = function(items, options, take)
    for _, item in ipairs(items) do
      if vim.startswith(options.format_item(item), title) then
        return take(item)
      end
    end
    io.stderr:write("no " .. title .. " in " .. vim.inspect(items))
    vim.cmd("cquit")
  end
  local before = vim.b.changedtick
  start()
  wait_until(title, function()
    return vim.b.changedtick ~= before
  end)
end

local function has_stale_block()
  for _, diagnostic in ipairs(vim.diagnostic.get(0)) do
    if diagnostic.code == "stale-block" or diagnostic.message:find("stale") then
      return true
    end
  end
  return false
end

local function drive()
  local marker = "loopgp begin: "
  require("loopgp").setup({ cmd = vim.fn.json_decode(vim.env.SERVER) })
  vim.cmd("filetype on")
  vim.cmd("edit fade.c")
  wait_to_see("Optimize (predicted")
  wait_to_see("L1 kept: float-reduction")
  choose("for (int col", vim.lsp.codelens.run, "Optimize")
  vim.cmd("write optimized.c")
  vim.fn.search(marker, "w")
  wait_to_see("Restore")
  choose(marker, vim.lsp.codelens.run, "Restore")
  vim.cmd("write restored.c")

  for number, step in ipairs(vim.fn.json_decode(vim.env.STEPS)) do
    choose(number == 1 and "for (int col" or marker, vim.lsp.buf.code_action, step)
  end
  vim.cmd("write chained.c")
  vim.cmd("LoopGPFold")
  wait_until("the folds", function()
    return vim.fn.foldclosed(vim.fn.search("loopgp begin helpers", "nw") + 1) > 0
  end)
  assert(vim.fn.foldclosed(vim.fn.search("loopgp original", "nw")) == -1, "the original is folded")
  vim.cmd("normal! zE")

  vim.fn.search("loopgp original", "w")
  vim.fn.search("0\\.5")
  vim.cmd([[s/0\.5/0.25/]])
  wait_until("the diagnostic", has_stale_block)
  choose(marker, vim.lsp.buf.code_action, "Make the stale rewrite anew")
  wait_until("the diagnostic to go", function()
    return not has_stale_block()
  end)
  vim.cmd("write renewed.c")
end

local ok, fault = pcall(drive)
if not ok then
  io.stderr:write(fault)
end
vim.cmd(ok and "quit!" or "cquit")
