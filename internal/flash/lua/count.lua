-- Stores counts, each "version units". One replaces only an older version, or the very value that its sender saw
-- before it read the database, so it never undoes a later sale. An empty count deletes.
-- KEYS: counts. ARGV: a counter, its count and what was seen, for each.
-- Returns, for each, 1 if it replaced what was seen.
local function version(count)
  return tonumber(string.match(count, '^%d+')) or -1
end
local replaced = {}
for i = 1, #ARGV, 3 do
  local count, stored = ARGV[i + 1], redis.call('HGET', KEYS[1], ARGV[i]) or ''
  local asSeen = stored == ARGV[i + 2]
  if asSeen and count == '' then
    redis.call('HDEL', KEYS[1], ARGV[i])
  elseif asSeen or version(count) > version(stored) then
    redis.call('HSET', KEYS[1], ARGV[i], count)
  end
  replaced[#replaced + 1] = asSeen and 1 or 0
end
return replaced
