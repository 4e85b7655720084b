package testenv

import (
	"regexp"
	"slices"
)

// NodeOptions describes a stocklock node.
type NodeOptions struct {
	// Binary is the program. Empty means [BuildBinary]'s.
	Binary string
	// Args follow `serve --listen 127.0.0.1:0`. Relative paths, the default data folder among them, are inside the
	// node's own folder.
	Args []string
	// Env holds further NAME=value settings.
	Env []string
}

// NodeProcess is a running `stocklock serve`.
type NodeProcess struct{ *Process }

var nodeReady = regexp.MustCompile(`(?m)^stocklock is listening on (https?://\S+).*\n`)

// StartNode runs `stocklock serve` with args, and waits until it listens.
func StartNode(args ...string) (*NodeProcess, error) { return StartNodeWith(NodeOptions{Args: args}) }

// StartNodeWith is [StartNode] with a choice of program and environment.
func StartNodeWith(options NodeOptions) (*NodeProcess, error) {
	if options.Binary == "" {
		var err error
		if options.Binary, err = BuildBinary(); err != nil {
			return nil, err
		}
	}
	args := slices.Concat([]string{"serve", "--listen", "127.0.0.1:0"}, options.Args)
	process, err := StartProcess(Command{Path: options.Binary, Args: args, Env: options.Env, Ready: nodeReady})
	if err != nil {
		return nil, err
	}
	return &NodeProcess{process}, nil
}

// URL returns http://host:port, or "" while the node is starting. A restart changes the port, unless the node was
// given a --listen of its own; see [FreeAddr].
func (n *NodeProcess) URL() string {
	if line := n.ReadyLine(); line != nil {
		return line[1]
	}
	return ""
}
