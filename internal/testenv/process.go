package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// patience bounds a start or an orderly exit. It covers MySQL's crash recovery on a busy machine.
	patience = 2 * time.Minute
	// pollInterval is how often a starting process's log is read, or a condition tried.
	pollInterval = 10 * time.Millisecond
	// logTailBytes is how much of a log an error quotes: enough for a stack trace.
	logTailBytes = 8 << 10
)

// Command describes a server to run.
type Command struct {
	Path string
	Args []string
	// Env is added to this process's environment, from which every STOCKLOCK_ setting is removed first, so that a
	// developer's own settings never point a test at a real database.
	Env []string
	// Ready matches the line of output that says that the server takes requests.
	Ready *regexp.Regexp
}

// Process is a child process with a working folder of its own, which outlives restarts and is removed by Stop.
// Its methods are safe for concurrent use.
type Process struct {
	command Command
	dir     string

	mu      sync.Mutex
	current *run
}

// run is one life of a Process.
type run struct {
	process   *os.Process
	logOffset int           // where this life's output begins
	exited    chan struct{} // closed once err is set
	err       error
}

// StartProcess runs command in a new temporary folder and waits until it is ready.
func StartProcess(command Command) (*Process, error) {
	dir, err := scratchDir()
	if err != nil {
		return nil, err
	}
	return startIn(dir, command)
}

// startIn is StartProcess for a folder that the caller has prepared.
func startIn(dir string, command Command) (*Process, error) {
	p := &Process{command: command, dir: dir}
	if err := p.Restart(); err != nil {
		p.Stop()
		return nil, err
	}
	return p, nil
}

// Restart kills the process if it is running, starts it with the same arguments and data, and waits until it is ready.
func (p *Process) Restart() error {
	if err := p.launch(); err != nil {
		return err
	}
	return p.awaitReady()
}

func (p *Process) launch() error {
	p.Kill()
	log, err := os.OpenFile(p.logPath(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "STOCKLOCK_") })
	cmd := exec.Command(p.command.Path, p.command.Args...)
	cmd.Env = slices.Concat(inherited, p.command.Env)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, log, log
	cmd.SysProcAttr = dieWithParent()

	r := &run{logOffset: len(p.Log()), exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The kernel ties the child to the thread that forked it, so that thread must outlive it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			r.err = cmd.Wait()
			close(r.exited)
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	r.process = cmd.Process
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current = r
	return nil
}

func (p *Process) awaitReady() error {
	r := p.latest()
	deadline := time.After(patience)
	for p.ReadyLine() == nil {
		select {
		case <-r.exited:
			return p.failure(fmt.Errorf("exited before it was ready: %w", r.err))
		case <-deadline:
			return p.failure(fmt.Errorf("was not ready after %s", patience))
		case <-time.After(pollInterval):
		}
	}
	return nil
}

// ReadyLine returns what [Command.Ready] and its groups matched since the last start.
func (p *Process) ReadyLine() []string {
	log := p.Log()
	return p.command.Ready.FindStringSubmatch(log[min(p.latest().logOffset, len(log)):])
}

// PID returns the process id since the last start.
func (p *Process) PID() int { return p.latest().process.Pid }

// Dir returns the working folder, which holds the server's data.
func (p *Process) Dir() string { return p.dir }

// Log returns all that the process has written to stdout and stderr, across restarts. It is empty after Stop.
func (p *Process) Log() string {
	log, _ := os.ReadFile(p.logPath())
	return string(log)
}

// Pause freezes the process, as a long garbage collection or a suspended machine would.
func (p *Process) Pause() error { return p.latest().process.Signal(syscall.SIGSTOP) }

// Resume undoes Pause.
func (p *Process) Resume() error { return p.latest().process.Signal(syscall.SIGCONT) }

// Kill ends the process with SIGKILL and waits until it is gone. Its data stays, for Restart.
func (p *Process) Kill() {
	if r := p.latest(); r != nil {
		_ = r.process.Kill() // fails only if it has already exited
		<-r.exited
	}
}

// Terminate sends SIGTERM and waits. It returns an error unless the process exits with status 0.
func (p *Process) Terminate() error {
	r := p.latest()
	if err := r.process.Signal(syscall.SIGTERM); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	select {
	case <-r.exited:
		if r.err != nil {
			return p.failure(fmt.Errorf("did not exit cleanly: %w", r.err))
		}
		return nil
	case <-time.After(patience):
		p.Kill()
		return p.failure(fmt.Errorf("was still running %s after SIGTERM", patience))
	}
}

// Stop kills the process and removes its folder.
func (p *Process) Stop() {
	p.Kill()
	_ = os.RemoveAll(p.dir) // what is left is swept by a later run
}

func (p *Process) latest() *run {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current
}

func (p *Process) logPath() string { return filepath.Join(p.dir, "output.log") }

func (p *Process) logTail() string {
	log := p.Log()
	return log[max(0, len(log)-logTailBytes):]
}

func (p *Process) failure(err error) error {
	return fmt.Errorf("%s %w\n%s", filepath.Base(p.command.Path), err, p.logTail())
}
