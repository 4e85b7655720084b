-- Returns each cache entry, after putting a lease in the place of any that is missing or of another epoch.
-- KEYS: the epoch, then the entries. ARGV: a fresh token, and the milliseconds that a lease lasts.
local token, epoch = ARGV[1], redis.call('GET', KEYS[1])
if not epoch or #epoch ~= #token then
  epoch = token
  redis.call('SET', KEYS[1], epoch)
end
local entries = {}
for i = 2, #KEYS do
  local entry = redis.call('GET', KEYS[i])
  if not entry or #entry < 2 * #token or string.sub(entry, 1, #epoch) ~= epoch then
    entry = epoch .. token
    redis.call('SET', KEYS[i], entry, 'PX', ARGV[2])
  end
  entries[i - 1] = entry
end
return entries
