-- Joins the line or stays in it, and tells the holders that they are wanted.
-- ARGV: id, ttl, place, patience, and to join: owner, reason, at, names...
-- Returns nil if it must be called again to join. Otherwise: whether it is this
-- request's turn, whether it is behind a long lock, and the holders in its way.
local ttl, place, patience = ARGV[2], ARGV[3], tonumber(ARGV[4])
if redis.call('EXISTS', gone(id)) == 1 then return { 0, 0, {} } end
if #ARGV > 4 then
  enrol(5)
elseif redis.call('EXISTS', about(id)) == 0 then
  return nil
end
keep(ttl)
redis.call('ZADD', line, place, id)

local order, shared = holders(redis.call('SMEMBERS', names(id)), 1)
local found, long = {}, nil
for i, who in ipairs(order) do
  tell(who, 'wanted')
  found[i] = describe(who, shared[who], {})
  local granted = redis.call('HGET', about(who), 'granted')
  if granted and millis - granted > patience then long = who end
end
if long then redis.call('HSET', about(id), 'behind', long) end
return { #order == 0 and not owesTurn() and 1 or 0, long and 1 or 0, found }
