// Command missing prints those of its arguments (mysql, redis, chromium) that the tests would not find, and on
// stderr why.
package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/stocklock/stocklock/internal/testenv"
)

func main() {
	finders := map[string]func() (string, error){
		"mysql":    testenv.FindMySQL,
		"redis":    testenv.FindRedis,
		"chromium": testenv.FindChromium,
	}
	for name, find := range finders {
		if _, err := find(); err != nil && slices.Contains(os.Args[1:], name) {
			fmt.Println(name)
			fmt.Fprintln(os.Stderr, err)
		}
	}
}
