-- Presses the keys that config/editors/neovim.lua maps, and writes down where they led.
local function await(what, condition)
  assert(vim.wait(60000, condition, 20), "timed out waiting for " .. what)
end

local function attached()
  local clients = vim.lsp.get_clients and vim.lsp.get_clients({ bufnr = 0 }) or vim.lsp.buf_get_clients(0)
  local _, client = next(clients)
  return client ~= nil and client.initialized
end

local function steps()
  vim.cmd("edit main.cpp")
  await("the server", attached)
  vim.api.nvim_buf_set_lines(0, 0, 0, false, { "// not saved" })
  vim.fn.search("scale")
  vim.cmd("normal gd")
  await("the jump", function() return vim.fn.expand("%:t") ~= "main.cpp" end)
  local seen = { jump = { vim.fn.expand("%:."), vim.fn.line("."), vim.fn.getline("."):sub(vim.fn.col("."), vim.fn.col(".") + 4) } }

  await("the second buffer", attached)
  vim.cmd("normal grr")
  await("the references", function() return #vim.fn.getqflist() > 0 end)
  seen.references = vim.tbl_map(function(item)
    return vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ":.") .. ":" .. item.lnum
  end, vim.fn.getqflist())
  return seen
end

local _, outcome = pcall(steps)
vim.fn.writefile({ vim.fn.json_encode(outcome) }, vim.env.OUTCOME)
vim.cmd("qall!")
