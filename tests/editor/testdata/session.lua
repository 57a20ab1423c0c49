-- Edits the open file as a user would, and prints what the editor then shows.
local function say(...) io.stdout:write(table.concat({ ... }, " "), "\n") end

local function await(what, condition)
  assert(vim.wait(60000, condition, 10), "no " .. what)
end

local function ask(method, params)
  local _, reply = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000)))
  return assert(reply.result, vim.inspect(reply))
end

local function at(pattern)
  assert(vim.fn.search(pattern, "we") > 0, pattern)
  return vim.lsp.util.make_position_params(0, "utf-16")
end

local function session()
  await("diagnostic", function() return #vim.diagnostic.get(0) > 0 end)
  local first = vim.diagnostic.get(0)[1]
  say("diagnostic", first.lnum + 1, first.col + 1, first.message)

  for _, item in ipairs(ask("completion", at("S_ANDN2_B3")).items) do
    say("completion", item.label)
  end
  vim.cmd("%s/S_ANDN2_B33/S_ANDN2_B32/")
  await("end of the diagnostic", function() return #vim.diagnostic.get(0) == 0 end)

  say("hover", vim.split(ask("hover", at("oneUse")).contents.value, "\n")[1])
  local place = ask("definition", at("Enabled"))
  say("definition", vim.fn.fnamemodify(vim.uri_to_fname(place.uri), ":t"), place.range.start.line + 1)

  vim.lsp.util.apply_text_edits(ask("formatting", vim.lsp.util.make_formatting_params()), vim.fn.bufnr(), "utf-16")
  vim.cmd("write")
end

local ok, failure = pcall(session)
if not ok then
  io.stderr:write(failure, "\n")
end
vim.cmd(ok and "qall!" or "cquit")
