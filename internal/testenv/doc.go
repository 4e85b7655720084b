// Package testenv runs real servers for tests and benchmarks: MySQL, Redis, etcd and stocklock itself, each a child
// process on a free loopback port. On Linux a child dies with its parent, however the parent ends.
//
// The Start functions return errors and leave stopping to the caller. The functions that take a [testing.TB] fail the
// test instead, and clean up after it. Nothing here skips: a missing program is an error that says what to install.
//
// These environment variables are read:
//
//	STOCKLOCK_TEST_MYSQL         DSN of a running server on which tests may create databases
//	STOCKLOCK_TEST_MYSQLD        the mysqld or mariadbd to start
//	STOCKLOCK_TEST_REDIS_SERVER  the redis-server to start
//	STOCKLOCK_TEST_CHROMIUM      the browser
//	STOCKLOCK_TEST_BINARY        a stocklock that is already built
package testenv
