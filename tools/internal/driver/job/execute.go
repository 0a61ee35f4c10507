package job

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
)

// ErrReported means that a compiler failed, and has said why.
var ErrReported = errors.New("the compiler failed")

// Adviser explains a failed compiler's diagnostics, or returns "".
type Adviser func(diagnostics string) string

// Execute runs a compiler. advise may be nil.
func (j *Job) Execute(program string, args, env []string, advise Adviser) error {
	diagnostics, err := j.Capture(program, args, env)
	return j.Report(program, diagnostics, err, advise)
}

// AnyRoot is the PWD of every action. As in Bazel's own C++ actions, it keeps the sandbox's path out of what they write.
const AnyRoot = "/proc/self/cwd"

// UseAnyRoot makes AnyRoot the PWD of every program that this process starts or becomes.
func UseAnyRoot() error { return os.Setenv("PWD", AnyRoot) }

// Command returns a program that is ready to run in this job.
func (j *Job) Command(program string, args, env []string) *exec.Cmd {
	// nvcc would add these to every command line, unseen by Bazel's cache.
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "NVCC_") })
	cmd := exec.Command(program, args...)
	cmd.Env = append(append(inherited, "TMPDIR="+j.Scratch), env...)
	return cmd
}

// Capture runs a program, and returns all that it printed.
func (j *Job) Capture(program string, args, env []string) ([]byte, error) {
	return j.Command(program, args, env).CombinedOutput()
}

// SideBySide does count pieces of work, as many at once as the machine can take.
func SideBySide(count int, work func(i int)) {
	turns := make(chan struct{}, runtime.NumCPU()+1)
	var all sync.WaitGroup
	for i := range count {
		all.Add(1)
		turns <- struct{}{}
		go func() {
			defer all.Done()
			work(i)
			<-turns
		}()
	}
	all.Wait()
}

// outOfMemory matches how gcc, clang and nvcc tell of a program of theirs that was killed, or that could not allocate.
var outOfMemory = regexp.MustCompile(`(?m)^[\w+-]+( error| ERROR| fatal)? *: .*(Killed signal terminated|unable to execute command: Killed|died due to signal 9|[Oo]ut of memory|Memory allocation failure)|^(Killed|virtual memory exhausted.*)$`)

// Report passes on what a compiler printed, and returns the error that its run amounts to.
func (j *Job) Report(program string, diagnostics []byte, err error, advise Adviser) error {
	j.Stderr.Write(diagnostics)
	var exit *exec.ExitError
	if !errors.As(err, &exit) {
		return err
	}
	if status, _ := exit.Sys().(syscall.WaitStatus); status.Signal() == syscall.SIGKILL || exit.ExitCode() == 128+int(syscall.SIGKILL) || outOfMemory.Match(diagnostics) {
		return fmt.Errorf("%s was killed or ran out of memory. Linux kills a compiler when too many run at once.\n"+
			"Run fewer with --jobs=N, or give Bazel less memory to share out with --local_resources=memory=MB", filepath.Base(program))
	}
	if advise != nil {
		if advice := advise(string(diagnostics)); advice != "" {
			return errors.New(advice)
		}
	}
	if !exit.Exited() || len(diagnostics) == 0 {
		return fmt.Errorf("%s: %w", program, err)
	}
	return ErrReported
}
