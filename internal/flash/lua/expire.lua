-- Ends the attempts that nobody gave back, and sums the held units afresh from the rest.
-- KEYS: counts, held, attempts. ARGV: the seconds that an attempt lasts.
local now = tonumber(redis.call('TIME')[1])
local attempts = redis.call('HGETALL', KEYS[3])
redis.call('DEL', KEYS[2])
for a = 1, #attempts, 2 do
  local lines = cmsgpack.unpack(attempts[a + 1])
  -- After a failover, the time may be that of a clock that was ahead.
  if math.abs(now - tonumber(lines[1])) >= tonumber(ARGV[1]) then
    redis.call('HDEL', KEYS[3], attempts[a])
  else
    for i = 2, #lines, 2 do
      redis.call('HINCRBY', KEYS[2], lines[i], lines[i + 1])
    end
  end
end
return 0
