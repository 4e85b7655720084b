-- Replaces each cache entry that is still as it was seen. An empty value deletes.
-- KEYS: the entries. ARGV: what was seen, the new value and its milliseconds to live, for each.
-- Returns, for each, 1 if it was replaced.
local replaced = {}
for i, key in ipairs(KEYS) do
  local seen, value, ttl = ARGV[3 * i - 2], ARGV[3 * i - 1], ARGV[3 * i]
  replaced[i] = redis.call('GET', key) == seen and 1 or 0
  if replaced[i] == 1 and value == '' then
    redis.call('DEL', key)
  elseif replaced[i] == 1 then
    redis.call('SET', key, value, 'PX', ttl)
  end
end
return replaced
