---The workspace folders, which are Neovim's current folder and those of its tabs.
local M = {}

---@return lsp.WorkspaceFolder[]
function M.list()
  local paths = { vim.fn.getcwd(-1, -1) }
  for tab = 1, vim.fn.tabpagenr('$') do
    paths[#paths + 1] = vim.fn.getcwd(-1, tab)
  end
  -- The home folder and the root are where one happens to be, not projects to open to an agent.
  local skipped, folders = { [vim.uv.fs_realpath(vim.uv.os_homedir() or '') or ''] = true }, {}
  for _, path in ipairs(paths) do
    local real = vim.uv.fs_realpath(path)
    if real and not skipped[real] and vim.fn.fnamemodify(real, ':h') ~= real then
      skipped[real] = true
      folders[#folders + 1] = { uri = vim.uri_from_fname(path), name = path }
    end
  end
  return folders
end

---@param folders lsp.WorkspaceFolder[]
---@param others lsp.WorkspaceFolder[]
---@return lsp.WorkspaceFolder[]
local function without(folders, others)
  return vim.tbl_filter(function(folder)
    return not vim.iter(others):any(function(other)
      return other.uri == folder.uri
    end)
  end, folders)
end

---Tells a server of each change to the folders that it started with.
---@param known lsp.WorkspaceFolder[]
function M.connect(known)
  local function update()
    local current = M.list()
    local event = { added = without(current, known), removed = without(known, current) }
    known = current
    if #event.added + #event.removed > 0 then
      require('emend.client').notify('workspace/didChangeWorkspaceFolders', { event = event })
    end
  end
  vim.api.nvim_create_autocmd({ 'DirChanged', 'TabClosed' }, {
    group = vim.api.nvim_create_augroup('emend.folders', {}),
    callback = update,
  })
  update()
end

return M
