---SHA-256 of any bytes. Neovim 0.11's sha256() refuses NUL, which every UTF-16 file holds.
local bit = require('bit')
local band, bxor, ror, rshift, tobit = bit.band, bit.bxor, bit.ror, bit.rshift, bit.tobit

---The first 32 bits after the point of a root of each of the first primes, as FIPS 180-4 has them.
---@param count integer
---@param degree integer
---@return integer[]
local function constants(count, degree)
  local found, composite = {}, {}
  for number = 2, 311 do
    if not composite[number] and #found < count then
      found[#found + 1] = tobit(math.floor(number ^ (1 / degree) % 1 * 2 ^ 32))
    end
    for multiple = 2 * number, 311, number do
      composite[multiple] = true
    end
  end
  return found
end

---@param bytes string
---@return string hex
local function in_lua(bytes)
  local state, rounds, words = constants(8, 2), constants(64, 3), {}
  local length = vim.text.hexdecode(('%016x'):format(#bytes * 8))
  bytes = bytes .. '\128' .. ('\0'):rep((55 - #bytes) % 64) .. length
  for block = 1, #bytes, 64 do
    local a, b, c, d, e, f, g, h = unpack(state)
    for i = 1, 64 do
      if i <= 16 then
        local b1, b2, b3, b4 = bytes:byte(block + 4 * i - 4, block + 4 * i - 1)
        words[i] = tobit(((b1 * 256 + b2) * 256 + b3) * 256 + b4)
      else
        local x, y = words[i - 15], words[i - 2]
        local mixed = bxor(ror(x, 7), ror(x, 18), rshift(x, 3))
          + bxor(ror(y, 17), ror(y, 19), rshift(y, 10))
        words[i] = tobit(words[i - 16] + words[i - 7] + mixed)
      end
      local choice, majority = bxor(g, band(e, bxor(f, g))), bxor(band(a, bxor(b, c)), band(b, c))
      local sum = h + bxor(ror(e, 6), ror(e, 11), ror(e, 25)) + choice + rounds[i] + words[i]
      h, g, f, e, d, c, b = g, f, e, tobit(d + sum), c, b, a
      a = tobit(sum + bxor(ror(a, 2), ror(a, 13), ror(a, 22)) + majority)
    end
    for i, value in ipairs({ a, b, c, d, e, f, g, h }) do
      state[i] = tobit(state[i] + value)
    end
  end
  return table.concat(vim.tbl_map(bit.tohex, state))
end

---@param bytes string
---@return string hex
return function(bytes)
  return bytes:find('\0', 1, true) and in_lua(bytes) or vim.fn.sha256(bytes)
end
