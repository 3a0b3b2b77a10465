if vim.g.loaded_emend then
  return
end
vim.g.loaded_emend = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('emend needs Neovim 0.11 or newer', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Emend', function(invocation)
  require('emend.command').run(invocation.args)
end, {
  nargs = '*',
  desc = 'Review, undo and inspect the edits of coding agents',
  complete = function(lead, line)
    return require('emend.command').complete(lead, line)
  end,
})

require('emend.disk').watch()

-- Later, so that the first screen does not wait and a setup() call has been seen.
vim.schedule(function()
  require('emend.client').start()
end)
