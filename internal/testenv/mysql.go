package testenv

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
)

// MySQLOptions adjusts a MySQL server. The zero value flushes its log and its row binlog at every commit.
type MySQLOptions struct {
	// Args are further server options, such as "--innodb-buffer-pool-size=1G". They override the defaults.
	Args []string
}

// MySQLServer is a running MySQL or MariaDB whose root user has no password.
type MySQLServer struct {
	*Process
	// Addr is its host and port, which a restart keeps.
	Addr string
	// Version is the version that it announced.
	Version string
}

var mysqlReady = regexp.MustCompile(`ready for connections\.\s+Version: '([^']+)'`)

// StartMySQL starts the server that [FindMySQL] finds, with no databases.
func StartMySQL(options MySQLOptions) (*MySQLServer, error) {
	mysqld, err := FindMySQL()
	if err != nil {
		return nil, err
	}
	template, err := mysqlTemplate(mysqld)
	if err != nil {
		return nil, err
	}
	addr, err := FreeAddr()
	if err != nil {
		return nil, err
	}
	dir, err := scratchDir()
	if err != nil {
		return nil, err
	}
	data := filepath.Join(dir, "data")
	if err := os.CopyFS(data, os.DirFS(template)); err != nil {
		return nil, err
	}
	args := slices.Concat(mysqlBaseArgs(data), []string{
		"--bind-address=127.0.0.1", "--port=" + portOf(addr), "--socket=mysql.sock", "--loose-mysqlx=OFF",
		"--pid-file=" + filepath.Join(dir, "mysql.pid"), "--tmpdir=" + dir, "--secure-file-priv=" + dir,
		"--max-connections=1000",
		// These are MySQL's defaults, but not MariaDB's.
		"--server-id=1", "--log-bin=binlog", "--binlog-format=ROW", "--sync-binlog=1",
	}, options.Args)
	process, err := startIn(dir, Command{Path: mysqld, Args: args, Ready: mysqlReady})
	if err != nil {
		return nil, err
	}
	return &MySQLServer{Process: process, Addr: addr, Version: process.ReadyLine()[1]}, nil
}

// DSN names the server and no database.
func (s *MySQLServer) DSN() string { return "root@tcp(" + s.Addr + ")/" }

// CreateDatabase makes an empty database and returns its DSN.
func (s *MySQLServer) CreateDatabase() (string, error) { return CreateDatabase(s.DSN()) }

// CreateDatabase makes an empty database with a new name on the server that serverDSN names, and returns its DSN.
func CreateDatabase(serverDSN string) (string, error) {
	config, err := mysql.ParseDSN(serverDSN)
	if err != nil {
		return "", err
	}
	config.DBName = "test_" + strings.ToLower(rand.Text())
	return config.FormatDSN(), execOnServer(config, "CREATE DATABASE "+config.DBName)
}

// DropDatabase removes a database that [CreateDatabase] made.
func DropDatabase(dsn string) error {
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return err
	}
	// A transaction left open would otherwise hold the DROP up for a year.
	config.Params = map[string]string{"lock_wait_timeout": "30"}
	return execOnServer(config, "DROP DATABASE IF EXISTS "+config.DBName)
}

func execOnServer(config *mysql.Config, statement string) error {
	server := config.Clone()
	server.DBName = ""
	connector, err := mysql.NewConnector(server)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	if _, err := db.Exec(statement); err != nil {
		return fmt.Errorf("%s on %s: %w", statement, config.Addr, err)
	}
	return nil
}

// mysqlBaseArgs must come first: the server accepts --no-defaults nowhere else.
func mysqlBaseArgs(data string) []string {
	args := []string{"--no-defaults", "--datadir=" + data}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	return args
}

// mysqlTemplate returns an initialised data folder for this build of the server. Initialising takes many seconds, so
// it is done once and the result is copied for each start.
func mysqlTemplate(mysqld string) (string, error) {
	version, err := output(exec.Command(mysqld, "--no-defaults", "--version"))
	if err != nil {
		return "", err
	}
	dir, err := cached("mysql-data", version, func(dir string) error {
		finished, partial := filepath.Join(dir, "data"), filepath.Join(dir, "partial")
		if _, err := os.Stat(finished); err == nil {
			return nil
		}
		if err := os.RemoveAll(partial); err != nil {
			return err
		}
		initialise := exec.Command(mysqld, append(mysqlBaseArgs(partial), "--initialize-insecure")...)
		if strings.Contains(version, "MariaDB") {
			base := filepath.Dir(filepath.Dir(mysqld))
			initialise = exec.Command(filepath.Join(base, "bin/mariadb-install-db"),
				append(mysqlBaseArgs(partial), "--basedir="+base, "--auth-root-authentication-method=normal", "--skip-test-db")...)
		}
		if _, err := output(initialise); err != nil {
			return err
		}
		// auto.cnf holds the server's UUID, which each copy must make for itself.
		if err := os.RemoveAll(filepath.Join(partial, "auto.cnf")); err != nil {
			return err
		}
		return os.Rename(partial, finished)
	})
	return filepath.Join(dir, "data"), err
}
