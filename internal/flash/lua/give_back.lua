-- Ends attempts. What an order kept is by then missing from the counts.
-- KEYS: counts, held, attempts. ARGV: the attempts.
for _, attempt in ipairs(ARGV) do
  local record = redis.call('HGET', KEYS[3], attempt)
  if record then
    local lines = cmsgpack.unpack(record)
    for i = 2, #lines, 2 do
      if redis.call('HINCRBY', KEYS[2], lines[i], '-' .. lines[i + 1]) <= 0 then
        redis.call('HDEL', KEYS[2], lines[i])
      end
    end
    redis.call('HDEL', KEYS[3], attempt)
  end
end
return 0
