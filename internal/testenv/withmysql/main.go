// Command withmysql runs a command with STOCKLOCK_TEST_MYSQL naming a MySQL that lives as long as the command does,
// so that all the packages of a test run share one server. If the variable is already set, it starts none.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"

	"github.com/stocklock/stocklock/internal/testenv"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withmysql:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return errors.New("usage: withmysql COMMAND [ARGUMENT...]")
	}
	// An interrupt reaches the command too. Outlive it, to remove the server's data.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)

	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if os.Getenv(testenv.MySQLVariable) == "" {
		server, err := testenv.StartMySQL(testenv.MySQLOptions{Args: []string{"--innodb-buffer-pool-size=512M"}})
		if err != nil {
			return err
		}
		defer server.Stop()
		fmt.Printf("MySQL %s is listening on %s\n", server.Version, server.Addr)
		cmd.Env = append(os.Environ(), testenv.MySQLVariable+"="+server.DSN())
	}
	return cmd.Run()
}
