-- The harness's way into Neovim: JSON-RPC, one message a line, on the standard streams.
local input, output = assert(vim.uv.new_pipe()), assert(vim.uv.new_pipe())
input:open(0)
output:open(1)

---@type table<string, fun(params: table, reply: fun(result: any))>
local methods = {}

function methods.input(params, reply)
  reply(vim.api.nvim_input(params.keys) == #params.keys)
end

function methods.mode(_, reply)
  reply(vim.api.nvim_get_mode())
end

function methods.lua(params, reply)
  local result = assert(loadstring(params.chunk))(unpack(params.args))
  reply(params.wanted and result)
end

function methods.call(params, reply)
  local start = vim.uv.hrtime()
  local function done(result)
    reply({ nanoseconds = math.floor(vim.uv.hrtime() - start), result = result })
  end
  if params.plugin then
    require('emend').call(params.name, params.arguments, done)
    return
  end
  local command = { command = 'emend.' .. params.name, arguments = { params.arguments } }
  vim.lsp
    .get_clients({ name = 'emend' })[1]
    :request('workspace/executeCommand', command, function(err, result)
      done(result or vim.inspect(err))
    end)
end

local function serve(request)
  local function send(key, value)
    output:write(vim.json.encode({ id = request.id, [key] = value }) .. '\n')
  end
  local ok, err = pcall(methods[request.method], request.params, function(result)
    send('result', result == nil and vim.NIL or result)
  end)
  if not ok then
    send('error', { code = 1, message = tostring(err) })
  end
end

local pieces = {}
input:read_start(function(_, data)
  if not data then
    vim.schedule(function()
      vim.cmd('qall!')
    end)
    return
  end
  for piece, ending in data:gmatch('([^\n]*)(\n?)') do
    table.insert(pieces, piece)
    if ending ~= '' then
      local request = vim.json.decode(table.concat(pieces))
      pieces = {}
      -- These two are answered even while Neovim waits for the rest of a command.
      local at_once = request.method == 'input' or request.method == 'mode'
      local run = at_once and serve or vim.schedule_wrap(serve)
      run(request)
    end
  end
end)
