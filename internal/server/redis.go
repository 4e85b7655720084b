package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"

	"github.com/redis/go-redis/v9"
)

// errBadRedisURL does not repeat the parser's own message, which can quote the password.
var errBadRedisURL = errors.New("--redis must be URLs such as redis://user:password@host:6379/0, or rediss:// for TLS")

// redisLog takes go-redis's reports of reconnections, which it would otherwise print.
type redisLog struct{}

func (redisLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, "Redis: "+fmt.Sprintf(format, args...))
}

var quietenRedis = sync.OnceFunc(func() { redis.SetLogger(redisLog{}) })

func (s *Server) connectRedis(context.Context) error {
	quietenRedis()
	for _, address := range s.config.Redis {
		options, err := redis.ParseURL(address)
		if err != nil {
			return errBadRedisURL
		}
		secure, err := s.config.RedisTLS.load()
		if err != nil {
			return fmt.Errorf("the TLS files for Redis: %w", err)
		}
		if secure != nil {
			secure.ServerName, _, _ = net.SplitHostPort(options.Addr)
			options.TLSConfig = secure
		}
		options.ContextTimeoutEnabled = true
		client := redis.NewClient(options)
		s.closeOnStop("Redis", client.Close)
		s.redis = append(s.redis, client)
	}
	return nil
}
