-- Sets every mutex in sorted order, or none. It leaves free names to an older waiter, unless told to jump the line.
-- ARGV: id, ttl, jump, owner, reason, at, names...
-- Returns whether it did, whether anybody waits for them, and the time.
local ttl, jump, firstName = ARGV[2], ARGV[3] == '1', 7
if redis.call('EXISTS', gone(id)) == 1 or #holders(ARGV, firstName) > 0 then return { 0, 0, micros } end

local known = redis.call('EXISTS', about(id)) == 1
enrol(4)
if not jump and redis.call('HEXISTS', about(id), 'granted') == 0 and owesTurn() then
  if not known then redis.call('DEL', about(id), names(id)) end
  return { 0, 0, micros }
end

for i = firstName, #ARGV do redis.call('SET', mutex(ARGV[i]), id, 'PX', ttl) end
redis.call('HSET', about(id), 'granted', millis)
keep(ttl)
redis.call('ZREM', line, id)
redis.call('ZREMRANGEBYSCORE', held, '-inf', millis - ttl)
redis.call('ZADD', held, millis + ttl, id)
return { 1, rivals(id)() and 1 or 0, micros }
