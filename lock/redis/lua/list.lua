-- Returns the holders of any of the names, or all holders, each with its waiters.
-- ARGV: an empty id, names...
local found = {}
for _, who in ipairs(#ARGV > 1 and holders(ARGV, 2) or redis.call('ZRANGE', held, 0, -1)) do
  if redis.call('HEXISTS', about(who), 'granted') == 1 then
    local waiters = {}
    for waiter, shared in rivals(who) do waiters[#waiters + 1] = describe(waiter, shared, {}) end
    found[#found + 1] = describe(who, redis.call('SMEMBERS', names(who)), waiters)
  end
end
return found
