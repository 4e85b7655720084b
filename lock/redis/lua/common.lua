-- Every script starts with this. KEYS[1] is the prefix of all keys, which share
-- a slot, and ARGV[1] is the id of a request. A script is safe to run twice.
--
--   mutex:NAME  the Redsync mutex, whose value is the holder's id
--   about:ID    a hash: owner, reason, at; granted for a holder; behind for a waiter
--   names:ID    the set of its names
--   gone:ID     marks a request that has left, so that a late command does nothing
--   held        the holders' ids, by when they expire
--   line        the waiters' ids, by when they came
local prefix, id = KEYS[1], ARGV[1]
local held, line = prefix .. 'held', prefix .. 'line'
local function mutex(name) return prefix .. 'mutex:' .. name end
local function about(who) return prefix .. 'about:' .. who end
local function names(who) return prefix .. 'names:' .. who end
local function gone(who) return prefix .. 'gone:' .. who end

local time = redis.call('TIME')
local micros = time[1] * 1000000 + time[2]
local millis = math.floor(micros / 1000)

-- Lua can unpack about 8,000 values at once.
local chunk = 1000

-- tell sends news to a request's Locker. An ACL may forbid it; then polling finds out.
local function tell(who, news)
  redis.pcall('PUBLISH', prefix .. 'news:' .. string.match(who, '^[^-]*'), news .. ' ' .. who)
end

-- holders returns who else holds any of list from index first on, and which each holds.
local function holders(list, first)
  local order, shared = {}, {}
  for from = first, #list, chunk do
    local keys = {}
    for i = from, math.min(from + chunk - 1, #list) do keys[#keys + 1] = mutex(list[i]) end
    for i, who in ipairs(redis.call('MGET', unpack(keys))) do
      if who and who ~= id then
        if not shared[who] then order[#order + 1], shared[who] = who, {} end
        table.insert(shared[who], list[from + i - 1])
      end
    end
  end
  return order, shared
end

-- enrol records the request: its labels from ARGV[first] on, and then its names.
local function enrol(first)
  redis.call('HSET', about(id), 'owner', ARGV[first], 'reason', ARGV[first + 1], 'at', ARGV[first + 2])
  for from = first + 3, #ARGV, chunk do
    redis.call('SADD', names(id), unpack(ARGV, from, math.min(from + chunk - 1, #ARGV)))
  end
end

local function keep(ttl)
  redis.call('PEXPIRE', about(id), ttl)
  redis.call('PEXPIRE', names(id), ttl)
end

-- rivals iterates over the live waiters that share names with who, oldest first,
-- and gives those names. It stops at the waiter last, if there is one.
local function rivals(who, last)
  local waiters, i = redis.call('ZRANGE', line, 0, -1), 0
  return function()
    while true do
      i = i + 1
      local waiter = waiters[i]
      if not waiter or waiter == last then return nil end
      if redis.call('EXISTS', about(waiter)) == 0 then
        redis.call('ZREM', line, waiter)
      elseif waiter ~= who then
        local shared = redis.call('SINTER', names(who), names(waiter))
        if #shared > 0 then return waiter, shared end
      end
    end
  end
end

-- owesTurn reports an older waiter for the same names. One that is behind a long lock does not count.
local function owesTurn()
  for waiter in rivals(id, id) do
    local behind = redis.call('HGET', about(waiter), 'behind')
    if not behind or redis.call('HEXISTS', about(behind), 'granted') == 0 then return true end
  end
  return false
end

-- forget removes the request's records, and wakes those that waited for its names.
local function forget()
  for waiter in rivals(id) do tell(waiter, 'changed') end
  redis.call('DEL', about(id), names(id))
  redis.call('ZREM', held, id)
  redis.call('ZREM', line, id)
end

-- describe returns a request in the form that parseRecord reads.
local function describe(who, list, waiters)
  local labels = redis.call('HMGET', about(who), 'owner', 'reason', 'at')
  return { who, labels[1] or '', labels[2] or '', tonumber(labels[3] or 0), redis.call('PTTL', about(who)), list, waiters }
end
