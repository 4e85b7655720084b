-- Runs Redsync's script, given as redsync, on each mutex.
-- ARGV: id, ttl, names...
-- Returns whether anybody waits for them, and then Redsync's result for each.
local ttl, results, whole = ARGV[2], { rivals(id)() and 1 or 0 }, true
for i = 3, #ARGV do
  results[i - 1] = redsync({ mutex(ARGV[i]) }, { id, ttl })
  whole = whole and results[i - 1] == 1
end
if whole then
  keep(ttl)
  redis.call('ZADD', held, millis + ttl, id)
end
return results
