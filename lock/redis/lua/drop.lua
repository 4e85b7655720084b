-- Removes a holder or a waiter for good, knowing only its id.
-- ARGV: id, ttl
for _, name in ipairs(redis.call('SMEMBERS', names(id))) do
  if redis.call('GET', mutex(name)) == id then redis.call('DEL', mutex(name)) end
end
if redis.call('HEXISTS', about(id), 'granted') == 1 then tell(id, 'lost') end
forget()
return redis.call('SET', gone(id), '', 'PX', ARGV[2])
