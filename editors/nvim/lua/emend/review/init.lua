---The review that waits for the user, from its arrival to its outcome. The server sends one at a
---time. It is announced, and opens only when the user asks, so that no stray key can answer it.
local announcement = require('emend.review.announcement')
local config = require('emend.config')
local message = require('emend.message')
local proposal = require('emend.review.proposal')
local rescue = require('emend.review.rescue')
local tab = require('emend.review.tab')

local M = {}

---@class emend.Review
---@field id string
---@field title string
---@field agent? string
---@field explanation? string
---@field warnings? string[]
---@field waiting? integer how many more reviews are queued
---@field files emend.ReviewFile[]
---@field respond fun(verdict: emend.Verdict)

---@class emend.Verdict
---@field choice 'accept'|'reject'|'correct'|'cancel'
---@field feedback? string
---@field files? { index: integer, text?: string, dropped?: boolean }[]

local idle_poll_ms = 100

---The review that has no answer yet.
---@type emend.Review?
local pending
---The review in the tab. A withdrawn one stays while the user is in it, since their next keys would
---otherwise go to another buffer.
---@type emend.Review?
local shown
---By id, those whose outcome is still to come.
---@type table<string, emend.Review>
local accepted = {}

---@param review emend.Review?
local function set_pending(review)
  pending = review
  announcement.set(review)
  message.announce('EmendReview', { waiting = M.count(), title = review and review.title })
end

---@param review emend.Review
---@param words? string what became of it
local function report_end(review, words)
  local sentences, hint = { words and (words:gsub('%.$', '')) }, rescue.save(review)
  sentences[#sentences + 1] = hint and 'Your edits to the proposal are kept: ' .. hint
  if sentences[1] then
    message.warn(table.concat(sentences, '. '))
  end
end

---@return emend.Review review the one that was on show
local function close_tab()
  local review = assert(shown, 'no review is on show')
  shown = nil
  proposal.collect_edits(review.files)
  tab.close()
  return review
end

---@param verdict emend.Verdict
local function answer(verdict)
  local review = close_tab()
  if review ~= pending then
    report_end(review, 'the review was withdrawn; nothing was changed')
    return
  end
  if verdict.choice == 'accept' then
    verdict.files, accepted[review.id] = proposal.amendments(review.files), review
  else
    report_end(review)
  end
  review.respond(verdict)
  set_pending(nil)
end

---Goes to the review, opening it if it waits.
function M.show()
  if shown and (shown == pending or not pending) then
    tab.enter()
    return
  elseif shown then
    report_end(close_tab())
  end
  local review = pending
  if not review then
    message.show('no review is waiting')
    return
  end
  shown = review
  local ok, problem = pcall(tab.open, review, {
    accept = M.accept,
    reject = M.reject,
    correct = M.correct,
    drop_file = M.drop,
    closed = function()
      if shown == review then
        answer({ choice = 'reject' })
      end
    end,
  }, announcement.interrupted_terminal())
  if not ok then
    close_tab()
    message.warn('cannot show the review: ' .. message.cause(problem))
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

---@type fun(unseen_too?: boolean)
M.accept = once_shown(function(unseen_too)
  local review = assert(shown, 'no review is on show')
  local unseen = proposal.unseen(review.files)
  if unseen_too or not unseen[1] or review ~= pending then
    answer({ choice = 'accept' })
    return
  end
  local prompt = ('You have not seen %d of the %d files.'):format(#unseen, #review.files)
  vim.ui.select(
    { 'Show the next one', 'Accept them unseen' },
    { prompt = prompt },
    function(_, index)
      if shown == review and index == 1 then
        tab.show_file(unseen[1])
      elseif shown == review and index == 2 then
        answer({ choice = 'accept' })
      end
    end
  )
end)

M.reject = once_shown(function()
  answer({ choice = 'reject' })
end)

---@type fun(feedback?: string)
M.correct = once_shown(function(feedback)
  local review = shown
  local function send(words)
    if shown == review and vim.trim(words or '') ~= '' then
      answer({ choice = 'correct', feedback = words })
    end
  end
  if (feedback or '') ~= '' then
    send(feedback)
  else
    vim.ui.input({ prompt = 'What should the agent do instead? ' }, send)
  end
end)

M.drop = once_shown(tab.toggle_dropped)

---How many reviews wait, those in the server's queue included.
---@return integer
function M.count()
  return pending and 1 + (pending.waiting or 0) or 0
end

---@param review emend.Review
local function open_when_idle(review)
  if review ~= pending or review == shown then
    return
  elseif require('emend.focus').is_idle() then
    M.show()
  else
    vim.defer_fn(function()
      open_when_idle(review)
    end, idle_poll_ms)
  end
end

---@param words string
local function withdraw(words)
  local review = assert(pending, 'no review is waiting')
  review.respond({ choice = 'cancel' })
  set_pending(nil)
  if review == shown and tab.is_current() and vim.v.exiting == vim.NIL then
    tab.mark_withdrawn()
    proposal.collect_edits(review.files)
  elseif review == shown then
    close_tab()
  end
  report_end(review, words)
end

---Answers emend/review, once the user has decided.
---@param review emend.Review
---@param respond fun(verdict: emend.Verdict)
function M.add(review, respond)
  -- The next review can overtake the notice that the last one is withdrawn.
  if pending then
    withdraw('the review was withdrawn; nothing was changed')
  end
  review.respond = respond
  set_pending(review)
  if config.options.auto_open then
    open_when_idle(review)
  end
end

---Takes emend/closeReview.
---@param params { id: string, outcome: 'applied'|'failed'|'withdrawn', message?: string }
function M.close(params)
  local words = (params.message or '') ~= '' and params.message or 'nothing was changed'
  if pending and pending.id == params.id then
    withdraw(words)
  elseif accepted[params.id] and params.outcome ~= 'applied' then
    report_end(accepted[params.id], words)
  end
  accepted[params.id] = nil
end

---Ends every review, as the server or Neovim stops. That is no rejection.
function M.cancel()
  if pending then
    withdraw('the review was cancelled; nothing was changed')
  elseif shown and vim.v.exiting ~= vim.NIL then
    report_end(close_tab())
  end
  for _, review in pairs(accepted) do
    report_end(review, 'the server stopped before it confirmed the accepted review')
  end
  accepted = {}
end

return M
