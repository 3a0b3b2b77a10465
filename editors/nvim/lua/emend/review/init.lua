---The queue of reviews, of which the first is on show or about to be.
local message = require('emend.message')
local notice = require('emend.review.notice')
local proposal = require('emend.review.proposal')
local tab = require('emend.review.tab')
local typing = require('emend.typing')

local M = {}

---@class emend.Review
---@field id string
---@field title string
---@field explanation? string
---@field warnings? string[]
---@field files emend.ReviewFile[]
---@field respond fun(verdict: emend.Verdict)

---@class emend.Verdict
---@field choice 'accept'|'reject'|'correct'
---@field feedback? string
---@field files? { index: integer, text: string }[]

---@type emend.Review[]
local queue = {}
---The review in the tab. A withdrawn one has left the queue, and stays until the user pauses.
---@type emend.Review?
local shown
local timer = assert(vim.uv.new_timer())
local poll_ms = 50

local function close()
  shown = nil
  tab.close()
end

local function open()
  local review = queue[1]
  shown = review
  local ok, problem = pcall(tab.open, review, {
    accept = M.accept,
    reject = M.reject,
    correct = function()
      M.correct('')
    end,
    closed = function()
      if shown == review then
        M.reject()
      end
    end,
  })
  if not ok then
    M.reject()
    message.show('cannot show the review: ' .. message.cause(problem), vim.log.levels.ERROR)
  end
end

---Brings the screen into line with the queue, as far as the user's typing allows.
local function advance()
  if shown and shown ~= queue[1] and (typing.is_idle() or not tab.is_current()) then
    close()
    message.show('the review was withdrawn; nothing was changed')
  end
  if not shown and queue[1] and typing.is_idle() then
    open()
  end
  if shown then
    tab.set_state(shown ~= queue[1], #queue - (shown == queue[1] and 1 or 0))
  end
  notice.set(shown and 0 or #queue)
  if shown == queue[1] then
    timer:stop()
  else
    timer:start(poll_ms, 0, vim.schedule_wrap(advance))
  end
end

---@param verdict emend.Verdict
local function decide(verdict)
  local review = assert(shown, 'no review is on show')
  if review == queue[1] then
    table.remove(queue, 1)
    verdict.files = verdict.choice == 'accept' and proposal.edited(review.files) or nil
    review.respond(verdict)
  elseif verdict.choice ~= 'reject' then
    message.show('the review was withdrawn; nothing was changed', vim.log.levels.WARN)
  end
  close()
  -- Later, so that the rest of a mapping or a command line cannot decide on the next review.
  vim.schedule(advance)
end

---Goes to the review, opening it if it waits.
function M.show()
  if shown then
    tab.enter()
  elseif queue[1] then
    open()
    advance()
  else
    message.show('no review is waiting')
  end
end

---Makes an action that shows a waiting review rather than decide on it unseen.
---@param action fun(...)
---@return fun(...)
local function once_shown(action)
  return function(...)
    (shown and action or M.show)(...)
  end
end

M.accept = once_shown(function()
  decide({ choice = 'accept' })
end)

M.reject = once_shown(function()
  decide({ choice = 'reject' })
end)

M.correct = once_shown(function(feedback)
  local review = shown
  local function send(words)
    if shown == review and vim.trim(words or '') ~= '' then
      decide({ choice = 'correct', feedback = words })
    end
  end
  if feedback ~= '' then
    send(feedback)
  else
    vim.ui.input({ prompt = 'What should the agent do instead? ' }, send)
  end
end)

---@return integer
function M.count()
  return #queue
end

---Answers emend/review, once the user has decided.
---@param review emend.Review
---@param respond fun(verdict: emend.Verdict)
function M.add(review, respond)
  review.respond = respond
  table.insert(queue, review)
  advance()
end

---@param id? string nil for all
function M.withdraw(id)
  for i = #queue, 1, -1 do
    if not id or queue[i].id == id then
      table.remove(queue, i).respond({ choice = 'reject' })
    end
  end
  advance()
end

return M
