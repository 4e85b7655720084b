-- Runs Redsync's script, given as redsync, on each mutex.
-- ARGV: id, names...
-- Returns a 0, and then Redsync's result for each.
local results = { 0 }
for i = 2, #ARGV do results[i] = redsync({ mutex(ARGV[i]) }, { id }) end
forget()
return results
