-- Takes all of a cart's sale lines, or none.
-- KEYS: counts, held, attempts. ARGV: the attempt, which is empty to take nothing, then a counter and units for each line.
-- Returns 0 if taken, 1 if a count is short or missing, and 2 if only other attempts are in the way.
local attempt = ARGV[1]
local counts = {}
for i = 2, #ARGV, 2 do
  counts[i] = tonumber(string.match(redis.call('HGET', KEYS[1], ARGV[i]) or '', ' (%d+)$')) or 0
  if counts[i] < tonumber(ARGV[i + 1]) then
    return 1
  end
end
if attempt == '' or redis.call('HEXISTS', KEYS[3], attempt) == 1 then
  return 0
end
for i = 2, #ARGV, 2 do
  if counts[i] - (tonumber(redis.call('HGET', KEYS[2], ARGV[i])) or 0) < tonumber(ARGV[i + 1]) then
    return 2
  end
end
for i = 2, #ARGV, 2 do
  redis.call('HINCRBY', KEYS[2], ARGV[i], ARGV[i + 1])
end
-- The record is the arguments, with the time in place of the attempt.
ARGV[1] = redis.call('TIME')[1]
redis.call('HSET', KEYS[3], attempt, cmsgpack.pack(ARGV))
return 0
