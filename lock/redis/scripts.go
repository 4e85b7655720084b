package redis

import (
	_ "embed"
	"sync"

	redsyncredis "github.com/go-redsync/redsync/v4/redis"
	"github.com/redis/go-redis/v9"
)

var (
	//go:embed lua/common.lua
	commonLua string
	//go:embed lua/take.lua
	takeLua string
	//go:embed lua/wait.lua
	waitLua string
	//go:embed lua/extend.lua
	extendLua string
	//go:embed lua/unlock.lua
	unlockLua string
	//go:embed lua/drop.lua
	dropLua string
	//go:embed lua/list.lua
	listLua string

	takeScript   = redis.NewScript(commonLua + takeLua)
	waitScript   = redis.NewScript(commonLua + waitLua)
	dropScript   = redis.NewScript(commonLua + dropLua)
	listScript   = redis.NewScript(commonLua + listLua)
	extendScript = &wrapper{body: extendLua}
	unlockScript = &wrapper{body: unlockLua}
)

// wrapper is a script that calls one of Redsync's, which it shows only when it runs it.
type wrapper struct {
	body   string
	once   sync.Once
	script *redis.Script
}

func (w *wrapper) around(inner *redsyncredis.Script) *redis.Script {
	w.once.Do(func() {
		w.script = redis.NewScript("local function redsync(KEYS, ARGV)\n" + inner.Src + "\nend\n" + commonLua + w.body)
	})
	return w.script
}

// withNames returns a script's arguments, followed by names.
func withNames(names []string, args ...any) []any {
	all := append(make([]any, 0, len(args)+len(names)), args...)
	for i := range names {
		all = append(all, &names[i]) // A pointer goes into an interface without an allocation.
	}
	return all
}
