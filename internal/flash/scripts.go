package flash

import (
	"embed"

	"github.com/redis/go-redis/v9"
)

//go:embed lua
var lua embed.FS

// Every script is safe to run twice, since go-redis sends one again after a network error.
var (
	sources []string

	takeScript     = newScript("take")
	giveBackScript = newScript("give_back")
	expireScript   = newScript("expire")
	countScript    = newScript("count")
	leaseScript    = newScript("lease")
	replaceScript  = newScript("replace")
	beatScript     = newScript("beat")
)

func newScript(name string) *redis.Script {
	source, err := lua.ReadFile("lua/" + name + ".lua")
	if err != nil {
		panic(err)
	}
	sources = append(sources, string(source))
	return redis.NewScript(string(source))
}
