-- Starts `rewrite lsp` for .rules files. Put this file in Neovim's plugin directory.
local config = { name = "rewrite", cmd = { "rewrite", "lsp" } }
local client ---@type integer?

vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  pattern = "*.rules",
  callback = function()
    vim.bo.filetype = "rewrite"
    vim.bo.commentstring = "// %s"
    vim.bo.omnifunc = "v:lua.vim.lsp.omnifunc"
    if vim.lsp.start then
      vim.lsp.start(config)
    else -- Neovim 0.7
      client = client or vim.lsp.start_client(config)
      vim.lsp.buf_attach_client(0, client)
    end
  end,
})
