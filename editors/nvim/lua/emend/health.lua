local client = require('emend.client')
local config = require('emend.config')

local M = {}

local wait_ms = 3000

---@return boolean found
local function check_binary()
  local name = config.command()[1]
  if vim.fn.executable(name) == 0 then
    vim.health.error(('cannot run `%s`'):format(name), {
      'Put emend on PATH, or run `emend setup nvim` again.',
      "Or name it: require('emend').setup({ cmd = { '/path/to/emend', 'lsp' } })",
    })
    return false
  end
  vim.health.ok('binary: ' .. vim.fn.exepath(name))
  return true
end

local function check_server()
  local result ---@type emend.Result?
  require('emend').call('status', {}, function(answer)
    result = answer
  end)
  vim.wait(wait_ms, function()
    return result ~= nil
  end)
  local server = client.server_info()
  if not (result and result.success and server) then
    vim.health.error(result and result.message or 'the server does not answer', {
      'Its last words are in ' .. vim.lsp.log.get_filename(),
      'Start it again with :Emend restart',
    })
    return
  end
  vim.health.ok('the server answers; version ' .. (server.version or 'unknown'))
  vim.health.info('file buffers: ' .. require('emend.documents').count())
  for _, folder in ipairs(require('emend.folders').list()) do
    vim.health.info('folder: ' .. folder.name)
  end
end

local function check_duplicates()
  local copies = vim.api.nvim_get_runtime_file('plugin/emend.lua', true)
  if #copies > 1 then
    vim.health.warn('the plugin is installed more than once; keep one', copies)
  end
  local function is_emend(other)
    local cmd = other.config.cmd
    return type(cmd) == 'table' and vim.fs.basename(cmd[1]) == 'emend'
  end
  if vim.iter(vim.lsp.get_clients()):any(is_emend) then
    vim.health.warn('emend also runs as an ordinary language server', {
      'Remove it from vim.lsp.enable() or lspconfig: the plugin starts its own.',
    })
  end
end

function M.check()
  vim.health.start('emend')
  if check_binary() then
    check_server()
  end
  check_duplicates()
end

return M
