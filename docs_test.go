package stocklock_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stocklock/stocklock/internal/testenv"
)

var (
	// An example is a shell block that starts with curl.
	examples = regexp.MustCompile("(?s)```sh\n(curl .*?)```")
	// A command goes on over indented lines, and may be followed by part of its answer.
	commands = regexp.MustCompile(`(?m)^([^#\s].*(?:\n +.*)*)(?:\n# → (.*))?`)
	links    = regexp.MustCompile(`\]\(([^):#]+\.\w+)(?:#[^)]*)?\)`)
	flags    = regexp.MustCompile(`(?m)^ +(--[a-z-]+)`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestExamplesInTheDocs(t *testing.T) {
	for _, page := range []string{"README.md", "docs/recipes.md", "docs/api.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			node, ran := testenv.Node(t), 0
			for _, example := range examples.FindAllStringSubmatch(read(t, page), -1) {
				for _, command := range commands.FindAllStringSubmatch(example[1], -1) {
					runExample(t, strings.ReplaceAll(command[1], "localhost:8080", strings.TrimPrefix(node.URL(), "http://")), command[2])
					ran++
				}
			}
			if ran == 0 {
				t.Error("the page has no examples")
			}
		})
	}
}

// runExample checks the part of the answer that the page shows or, if it shows none, that there was no refusal.
func runExample(t *testing.T, command, shown string) {
	t.Helper()
	answer, err := exec.CommandContext(t.Context(), "sh", "-c", command).Output()
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	if len(answer) == 0 && shown == "" {
		return
	}
	if shown == "" {
		shown = `{"code": null}`
	}
	var got, want any
	if json.Unmarshal(answer, &got) != nil || json.Unmarshal([]byte(shown), &want) != nil || !contains(got, want) {
		t.Fatalf("%s\nanswered %s\nwhich does not have %s", command, answer, shown)
	}
}

func contains(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		object, _ := got.(map[string]any)
		for name, value := range want {
			if !contains(object[name], value) {
				return false
			}
		}
		return true
	case []any:
		list, _ := got.([]any)
		for i := range min(len(list), len(want)) {
			if !contains(list[i], want[i]) {
				return false
			}
		}
		return len(list) == len(want)
	default:
		return reflect.DeepEqual(got, want)
	}
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	top, _ := filepath.Glob("*.md")
	pages, _ := filepath.Glob("docs/*.md")
	readme := read(t, "README.md")
	for _, page := range pages {
		if !strings.Contains(readme, "("+filepath.ToSlash(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
	for _, page := range append(top, pages...) {
		for _, link := range links.FindAllStringSubmatch(read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestEveryFlagOfServeIsDocumented(t *testing.T) {
	help, err := exec.CommandContext(t.Context(), testenv.Binary(t), "serve", "--help").Output()
	if err != nil {
		t.Fatal(err)
	}
	documented, found := read(t, "docs/configuration.md")+read(t, "docs/cli.md"), flags.FindAllStringSubmatch(string(help), -1)
	if len(found) == 0 {
		t.Fatalf("no flags in:\n%s", help)
	}
	for _, flag := range found {
		if !regexp.MustCompile(flag[1] + "[` ]").MatchString(documented) {
			t.Errorf("the docs do not have %s", flag[1])
		}
	}
}
