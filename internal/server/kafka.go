package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"regexp"

	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/stocklock/stocklock/internal/cluster"
	"github.com/stocklock/stocklock/internal/flash/queue"
)

// topicPrefix leaves room in Kafka's 249 characters for the rest of each name.
var topicPrefix = regexp.MustCompile(`^[A-Za-z0-9._-]{1,200}$`)

func (c *Config) checkKafka() error {
	switch {
	case len(c.Kafka) > 0 && !topicPrefix.MatchString(c.KafkaPrefix):
		return errors.New("--kafka-prefix must be from 1 to 200 letters, digits, dots, hyphens and underscores")
	case (c.KafkaUser == "") != (c.KafkaPassword == ""):
		return errors.New("--kafka-user and --kafka-password need each other")
	}
	return nil
}

func (f *Flash) kafkaLogin() sasl.Mechanism {
	login := scram.Auth{User: f.KafkaUser, Pass: f.KafkaPassword}
	switch {
	case f.KafkaUser == "":
		return nil
	case f.KafkaSASL == "plain":
		return plain.Auth{User: f.KafkaUser, Pass: f.KafkaPassword}.AsMechanism()
	case f.KafkaSASL == "scram-sha-256":
		return login.AsSha256Mechanism()
	default:
		return login.AsSha512Mechanism()
	}
}

func (s *Server) connectKafka(ctx context.Context) error {
	if len(s.config.Kafka) == 0 {
		return nil
	}
	secure, err := s.config.KafkaTLS.load()
	if err != nil {
		return fmt.Errorf("the TLS files for Kafka: %w", err)
	}
	if secure == nil && s.config.KafkaSecure {
		secure = &tls.Config{}
	}
	instance, err := s.store.Instance(ctx)
	if err != nil {
		return err
	}
	s.queue, err = queue.Open(ctx, queue.Config{
		Brokers: s.config.Kafka, TLS: secure, SASL: s.config.kafkaLogin(), Prefix: s.config.KafkaPrefix, Instance: instance,
		Store: s.store, Coordinator: s.coordinator, Log: s.log,
	})
	if err != nil {
		return fmt.Errorf("--kafka: %w", err)
	}
	s.onStop(s.queue.Close)
	s.probes = append(s.probes, cluster.Probe{Name: "queue", Kind: "kafka", Ping: s.queue.Ping})
	return nil
}
