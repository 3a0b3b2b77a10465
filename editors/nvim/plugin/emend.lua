if vim.g.loaded_emend then
  return
end
vim.g.loaded_emend = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('emend needs Neovim 0.11 or newer', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Emend', function(command)
  require('emend.command').run(command)
end, {
  nargs = '*',
  bang = true,
  range = true,
  desc = 'See, keep, revert and review the edits of coding agents',
  complete = function(lead, line, cursor)
    return require('emend.command').complete(lead, line:sub(1, cursor))
  end,
})

---@param modes string|string[]
---@param arguments string
---@param rhs? string
local function plug(modes, arguments, rhs)
  local name = ('<Plug>(emend-%s)'):format(arguments:gsub(' ', '-'))
  vim.keymap.set(modes, name, rhs or ('<Cmd>Emend %s<CR>'):format(arguments), { silent = true })
end

plug({ 'n', 'x', 'i', 't' }, 'review')
for _, name in ipairs({ 'changes', 'diff', 'removed', 'undo', 'keep', 'revert' }) do
  plug('n', name)
end
for _, name in ipairs({ 'keep', 'revert' }) do
  plug('x', name, (':Emend %s<CR>'):format(name))
  for _, scope in ipairs({ 'file', 'turn', 'all' }) do
    plug('n', name .. ' ' .. scope)
  end
end

-- :mksession cannot be told to leave a window out, so a review's tab goes when it is restored.
vim.api.nvim_create_autocmd('SessionLoadPost', {
  group = vim.api.nvim_create_augroup('emend.session', {}),
  pattern = 'emend://*',
  callback = vim.schedule_wrap(function()
    require('emend.scratch').delete_restored()
  end),
})

-- An agent that runs in one of this Neovim's terminals has its reviews sent here.
vim.env.EMEND_EDITOR = ('nvim-%d-%d'):format(vim.fn.getpid(), os.time())

require('emend.disk').watch()

-- Later, so that the first screen does not wait and a setup() call has been seen.
vim.schedule(function()
  require('emend.client').start()
end)
