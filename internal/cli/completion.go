package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Each script asks the hidden complete command, and offers file names where that has nothing.
var completionScripts = map[string]string{
	"bash": `_stocklock() {
  local IFS=$'\n'
  COMPREPLY=($("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _stocklock stocklock
`,
	"zsh": `_stocklock() {
  local -a found=(${(f)"$(stocklock complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _stocklock stocklock
`,
	"fish": `function __stocklock
  set -l current (commandline -ct)
  stocklock complete -- (commandline -opc)[2..] "$current" 2>/dev/null | string match '*'
  or __fish_complete_path "$current"
end
complete -c stocklock -f -a '(__stocklock)'
`,
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (*completionCommand) Help() string {
	return `Add the line for your shell to its start-up file.

  source <(stocklock completion bash)
  source <(stocklock completion zsh)
  stocklock completion fish | source`
}

func (c *completionCommand) Run() error {
	_, err := fmt.Print(completionScripts[c.Shell])
	return err
}

// completeCommand prints what the last of its words could become.
type completeCommand struct {
	Words []string `arg:""`
}

func (c *completeCommand) Run(ctx *kong.Context) error {
	last := len(c.Words) - 1
	t := newTable()
	for _, word := range candidates(ctx.Model.Node, c.Words[:last], c.Words[last]) {
		if strings.HasPrefix(word, c.Words[last]) {
			t.row(word)
		}
	}
	return t.flush()
}

func candidates(node *kong.Node, before []string, current string) (words []string) {
	previous := ""
	for _, word := range before {
		if i := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word }); i >= 0 {
			node = node.Children[i]
		}
		if word != "=" { // bash splits --flag=value in three
			previous = word
		}
	}
	for _, flag := range slices.Concat(cmp.Or(node.DefaultCmd, node).AllFlags(true)...) {
		if previous == "--"+flag.Name && !flag.IsBool() {
			return choices(flag.Value)
		}
		words = append(words, "--"+flag.Name)
	}
	if strings.HasPrefix(current, "-") {
		return words
	}
	words = nil
	for _, child := range node.Children {
		if !child.Hidden {
			words = append(words, child.Name)
		}
	}
	for _, argument := range node.Positional {
		words = append(words, choices(argument)...)
	}
	return words
}

func choices(value *kong.Value) []string {
	if value.Enum == "" {
		return nil
	}
	return value.EnumSlice()
}
