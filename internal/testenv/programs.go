package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// FindMySQL returns the path of a MySQL or MariaDB server.
func FindMySQL() (string, error) {
	return find("STOCKLOCK_TEST_MYSQLD", "MySQL 8.0+ (conda-forge: mysql-server) or MariaDB (Debian: mariadb-server)",
		filepath.Join(cacheDir, "mysql-8.4/bin/mysqld"), "mysqld", "mariadbd", "/usr/sbin/mysqld", "/usr/sbin/mariadbd")
}

// FindRedis returns the path of a Redis server.
func FindRedis() (string, error) {
	return find("STOCKLOCK_TEST_REDIS_SERVER", "Redis (Debian or conda-forge: redis-server)",
		"redis-server", filepath.Join(cacheDir, "redis/bin/redis-server"))
}

// FindChromium returns the path of a browser that speaks the DevTools protocol.
func FindChromium() (string, error) {
	return find("STOCKLOCK_TEST_CHROMIUM", "Chromium (Debian: chromium)",
		"chromium", "chromium-browser", "google-chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
}

// find returns the program that the environment variable names, or else the first candidate that exists.
func find(variable, what string, candidates ...string) (string, error) {
	if named := os.Getenv(variable); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("%s: %w", variable, err)
		}
		return filepath.Abs(path)
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("this needs %s: install it (`make servers` tries to), or name the program in %s", what, variable)
}

// output runs cmd to its end. An error quotes what it printed.
func output(cmd *exec.Cmd) (string, error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return string(out), nil
}
