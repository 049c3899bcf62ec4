-- Save as ~/.config/nvim/plugin/xref.lua. Needs Neovim 0.7 or later, and no plugin.
-- For a team's server, set this first:
--   vim.g.xref_command = { "xref", "lsp", "--server", "http://code.example.org:8080" }

local clients = {}

local function root_of(file)
  local folder = vim.fn.fnamemodify(file, ":p:h")
  while true do
    for _, mark in ipairs({ ".xref", "xref.toml", ".git" }) do
      if vim.fn.getftype(folder .. "/" .. mark) ~= "" then
        return folder
      end
    end
    local parent = vim.fn.fnamemodify(folder, ":h")
    if parent == folder then
      return nil
    end
    folder = parent
  end
end

local function attach(buffer, root)
  local config = { name = "xref", cmd = vim.g.xref_command or { "xref", "lsp" }, root_dir = root }
  if vim.lsp.start then
    return vim.lsp.start(config, { bufnr = buffer })
  end
  clients[root] = clients[root] or vim.lsp.start_client(config)
  vim.lsp.buf_attach_client(buffer, clients[root])
end

vim.api.nvim_create_autocmd("FileType", {
  pattern = {
    "c", "cpp", "cuda", "python", "rust", "go", "java", "javascript", "javascriptreact",
    "typescript", "typescriptreact", "sh", "cmake",
  },
  callback = function(event)
    local root = root_of(vim.api.nvim_buf_get_name(event.buf))
    if not root then
      return
    end
    attach(event.buf, root)
    for keys, action in pairs({
      gd = vim.lsp.buf.definition,
      gD = vim.lsp.buf.declaration,
      gri = vim.lsp.buf.implementation,
      grr = vim.lsp.buf.references,
      grc = vim.lsp.buf.incoming_calls,
      K = vim.lsp.buf.hover,
    }) do
      vim.keymap.set("n", keys, action, { buffer = event.buf })
    end
  end,
})

vim.filetype.add({ extension = { hip = "cuda" } })
