---A file beside its base: the text that it would have without the agents' changes.
local api = vim.api
local client = require('emend.client')
local message = require('emend.message')
local scratch = require('emend.scratch')
local text = require('emend.text')

local M = {}

---The buffer of each base on show, by its file's path.
---@type table<string, integer>
local bases = {}

---@param path string
---@param use fun(file?: emend.ChangedFile)
local function with_base(path, use)
  client.execute_as_user('changes', { file_path = path, include_base = true }, function(result)
    use((result.files or {})[1])
  end)
end

---@param file emend.ChangedFile
---@param win integer the file's
local function show(file, win)
  local path = file.file_path
  scratch.delete(bases[path])
  local base = scratch.create(text.to_lines(file.base), 'base/' .. message.path(path))
  bases[path], vim.bo[base].bufhidden, vim.b[base].emend_base_of = base, 'wipe', path
  scratch.imitate(base, path, not file.deleted and api.nvim_win_get_buf(win) or nil)
  local base_win = api.nvim_open_win(base, false, { split = 'left', win = win })
  vim.wo[base_win][0].winhighlight = require('emend.highlight').older_side
  vim.keymap.set('n', 'q', '<C-w>c', { buffer = base, desc = 'emend: close the diff' })
  vim.fn.win_execute(base_win, 'diffthis')
  vim.fn.win_execute(win, 'diffthis')
end

---@param path string
function M.open(path)
  if vim.fn.win_gettype() == 'quickfix' then
    vim.cmd(vim.fn.line('.') .. 'cc')
  end
  local win = api.nvim_get_current_win()
  with_base(path, function(file)
    if not file then
      message.show('no agent has changed ' .. message.path(path))
    elseif api.nvim_win_is_valid(win) then
      local shown = api.nvim_buf_get_name(api.nvim_win_get_buf(win))
      if vim.fn.resolve(shown) ~= file.file_path then
        vim.fn.win_execute(win, 'hide edit ' .. vim.fn.fnameescape(file.file_path))
      end
      show(file, win)
    end
  end)
end

---Brings the bases on show up to date, and closes those of files that have no change left.
function M.refresh()
  for path, base in pairs(bases) do
    if api.nvim_buf_is_valid(base) then
      with_base(path, function(file)
        if file and api.nvim_buf_is_valid(base) then
          scratch.fill(base, text.to_lines(file.base))
        else
          scratch.delete(base)
        end
      end)
    else
      bases[path] = nil
    end
  end
end

return M
