package testenv

import (
	"regexp"
	"slices"
)

// RedisOptions adjusts a Redis server. The zero value saves nothing unless it is told to SAVE, so a restart empties it.
type RedisOptions struct {
	// Args are further settings, such as "--requirepass", "secret". They override the defaults.
	Args []string
}

// RedisServer is a running Redis.
type RedisServer struct {
	*Process
	// Addr is its host and port, which a restart keeps.
	Addr string
}

var redisReady = regexp.MustCompile(`Ready to accept connections`)

// StartRedis starts the server that [FindRedis] finds.
func StartRedis(options RedisOptions) (*RedisServer, error) {
	path, err := FindRedis()
	if err != nil {
		return nil, err
	}
	addr, err := FreeAddr()
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"--bind", "127.0.0.1", "--port", portOf(addr), "--save", ""}, options.Args)
	process, err := StartProcess(Command{Path: path, Args: args, Ready: redisReady})
	if err != nil {
		return nil, err
	}
	return &RedisServer{Process: process, Addr: addr}, nil
}

// URL returns the server's redis:// URL.
func (s *RedisServer) URL() string { return "redis://" + s.Addr }
