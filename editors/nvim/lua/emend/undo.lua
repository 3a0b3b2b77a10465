---Makes a change one undo step of its own, together with the options that say how lines end.
local api = vim.api

local M = {}

---@alias emend.Endings { fileformat: string, endofline: boolean }

---@class emend.Step
---@field buf integer
---@field tick integer b:changedtick before the step
---@field endings emend.Endings before the step

---The steps that changed a buffer's endings, which Neovim's undo does not restore.
---@type table<integer, { number: integer, before: emend.Endings, after: emend.Endings, undone: boolean }[]>
local ending_changes = {}

---b:changedtick after each buffer's latest step.
---@type table<integer, integer>
local latest_tick = {}

---@param buf integer
---@return emend.Endings
local function get_endings(buf)
  return { fileformat = vim.bo[buf].fileformat, endofline = vim.bo[buf].endofline }
end

---@param buf integer
---@param endings emend.Endings
local function set_endings(buf, endings)
  vim.bo[buf].fileformat, vim.bo[buf].endofline = endings.fileformat, endings.endofline
end

---@param buf integer
---@param command string
local function run_in(buf, command)
  api.nvim_buf_call(buf, function()
    vim.cmd(command)
  end)
end

---Ends the open undo step. Neovim does so only on a typed command, and only in the current buffer.
---@param buf integer
function M.seal(buf)
  run_in(buf, 'noautocmd let &l:undolevels = &l:undolevels')
end

---Gives a buffer the endings that belong to its place in the undo tree.
---@param buf integer
function M.restore_endings(buf)
  local changes = ending_changes[buf]
  if not changes then
    return
  end
  local tree = vim.fn.undotree(buf)
  local in_effect = {}
  for _, entry in ipairs(tree.entries) do
    in_effect[entry.seq] = entry.seq <= tree.seq_cur
  end
  local oldest = tree.entries[1] and not tree.entries[1].alt and tree.entries[1].seq or 0
  local undone_to, redone_to
  for _, change in ipairs(changes) do
    local undone = not in_effect[change.number] and change.number >= oldest
    if undone and not change.undone then
      undone_to = undone_to or change.before
    elseif change.undone and not undone then
      redone_to = change.after
    end
    change.undone = undone
  end
  if redone_to or undone_to then
    set_endings(buf, redone_to or undone_to)
  end
end

---@param step emend.Step
local function remember_endings(step)
  local buf = step.buf
  if not ending_changes[buf] then
    ending_changes[buf] = {}
    api.nvim_create_autocmd({ 'TextChanged', 'BufWritePre', 'BufUnload' }, {
      buffer = buf,
      callback = function(event)
        if event.event == 'BufUnload' then
          ending_changes[buf] = nil
        end
        M.restore_endings(buf)
        return not ending_changes[buf]
      end,
    })
  end
  table.insert(ending_changes[buf], {
    number = vim.fn.undotree(buf).seq_cur,
    before = step.endings,
    after = get_endings(buf),
    undone = false,
  })
end

---@param buf integer
---@return emend.Step
function M.begin(buf)
  M.seal(buf)
  return { buf = buf, tick = api.nvim_buf_get_changedtick(buf), endings = get_endings(buf) }
end

---@param step emend.Step
function M.commit(step)
  M.seal(step.buf)
  latest_tick[step.buf] = api.nvim_buf_get_changedtick(step.buf)
  if not vim.deep_equal(step.endings, get_endings(step.buf)) then
    remember_endings(step)
  end
end

---Takes a step back, leaving nothing to redo.
---@param step emend.Step
function M.abort(step)
  if api.nvim_buf_get_changedtick(step.buf) ~= step.tick then
    M.seal(step.buf)
    run_in(step.buf, 'silent undo!')
    set_endings(step.buf, step.endings)
  end
end

---Lets the next change, a formatter's, join the buffer's last step if that was emend's.
---@param buf integer
function M.reopen(buf)
  if latest_tick[buf] == api.nvim_buf_get_changedtick(buf) then
    run_in(buf, 'undojoin')
  end
end

return M
