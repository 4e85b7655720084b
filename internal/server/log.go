package server

import (
	"io"
	"log/slog"
)

// NewLog returns the log that the flags describe.
func (c *Config) NewLog(out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
