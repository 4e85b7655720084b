-- Numbers one node's writes, and ends the cache's epoch if a delete may have been lost: Redis lacks this node's
-- last write, or another node has fallen silent.
-- KEYS: beats, epoch. ARGV: the node, this write's number, the milliseconds after which a node is silent, and
-- those after which it is forgotten.
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local node, number, last, lost = ARGV[1], tonumber(ARGV[2]), 0, false
local beats = redis.call('HGETALL', KEYS[1])
for i = 1, #beats, 2 do
  local written, at = string.match(beats[i + 1], '^(%d+) (%d+)$')
  local silence = math.abs(now - (tonumber(at) or 0))
  if beats[i] == node then
    last = tonumber(written)
  elseif silence > tonumber(ARGV[3]) then
    lost = true
    if silence > tonumber(ARGV[4]) then
      redis.call('HDEL', KEYS[1], beats[i])
    end
  end
end
if lost or (last ~= number - 1 and last ~= number) then
  redis.call('DEL', KEYS[2])
end
redis.call('HSET', KEYS[1], node, string.format('%d %d', number, now))
return 0
