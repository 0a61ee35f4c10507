package nvcc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rules-accel/rules_accel/tools/internal/argfile"
	"github.com/rules-accel/rules_accel/tools/internal/driver/job"
	"github.com/rules-accel/rules_accel/tools/internal/driver/reading"
)

// nvcc splits host flags at commas, reads some as its own, and passes the rest
// through a shell. So it is given none: it calls this program as its host
// compiler, which adds the flags and becomes the real one.
const (
	standInName    = "c++"
	commandVar     = "ACCEL_HOST_COMMAND"
	ownStandardVar = "ACCEL_HOST_STANDARD"
	// lastSuffix follows the name of the command's file, in that of LastFlags.
	lastSuffix = ".last"
	// sourceVar has the real path of a source that nvcc knows as sourceAlias, beside the stand-in.
	sourceVar   = "ACCEL_SOURCE"
	sourceAlias = "source.cu"
	// reportSuffix follows the name of a preprocessed file, in that of the list of what it read.
	reportSuffix = ".d"
)

type hostCommand struct {
	Compiler string
	// LastFlags take the place of Flags in nvcc's last step, which compiles text that is already preprocessed.
	Flags, LastFlags []string
	// OwnStandard is set when nvcc's -std only approximates the one in Flags, as for gnu++17.
	OwnStandard bool
}

// install puts the stand-in in dir, and returns its path and the environment that it needs.
func (h hostCommand) install(dir string) (path string, env []string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	path, command := filepath.Join(dir, standInName), filepath.Join(dir, "host.params")
	env = []string{commandVar + "=" + command}
	if h.OwnStandard {
		env = append(env, ownStandardVar+"=1")
	}
	// A plain call may follow a dry run.
	os.Remove(path)
	return path, env, errors.Join(os.Symlink(self, path), argfile.Write(command, append([]string{h.Compiler}, h.Flags...)), argfile.Write(command+lastSuffix, h.LastFlags))
}

// IsStandIn reports whether nvcc has called this program as its host compiler.
func IsStandIn(program string) bool {
	return filepath.Base(program) == standInName && os.Getenv(commandVar) != ""
}

// StandIn becomes the real host compiler. It returns only on failure.
func StandIn(nvccArgs []string) error {
	command, err := argfile.Expand([]string{"@" + os.Getenv(commandVar)})
	if err != nil {
		return err
	}
	last, err := argfile.Expand([]string{"@" + os.Getenv(commandVar) + lastSuffix})
	if err != nil {
		return err
	}
	compiler, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	alias := filepath.Join(filepath.Dir(os.Getenv(commandVar)), sourceAlias)
	if i := slices.Index(nvccArgs, alias); i >= 0 {
		nvccArgs[i] = os.Getenv(sourceVar)
	}
	args := hostCommand{command[0], command[1:], last, os.Getenv(ownStandardVar) != ""}.args(nvccArgs)
	// nvcc's shell may have changed PWD.
	if err := job.UseAnyRoot(); err != nil {
		return err
	}
	return syscall.Exec(compiler, append([]string{command[0]}, args...), os.Environ())
}

// args returns the real compiler's arguments for one of nvcc's calls.
func (h hostCommand) args(nvccArgs []string) []string {
	if h.OwnStandard {
		nvccArgs = slices.DeleteFunc(slices.Clone(nvccArgs), isStandard)
	}
	if text := step(nvccArgs).after("-o"); strings.HasSuffix(text, ".ii") {
		return reading.WithReport(slices.Concat(h.Flags, nvccArgs), text+reportSuffix)
	}
	if !slices.Contains(nvccArgs, "-c") {
		return slices.Concat(h.Flags, nvccArgs)
	}
	// The last stage compiles nvcc's rewriting of text that is already
	// preprocessed. Its line markers are not pedantic C++, and the device code
	// in it is assembly that link-time optimisation would merge with its like.
	return slices.Concat(h.LastFlags, nvccArgs, []string{"-Wno-pedantic", "-Wno-missing-include-dirs", "-fno-lto"})
}

// withoutPreprocessing drops the flags that would act on the same text twice. It also drops
// the directories of the target's headers: nothing reports or provides those to the last step.
func withoutPreprocessing(flags, headers []string) []string {
	headerDirs := map[string]bool{}
	for _, header := range headers {
		for dir := filepath.Dir(header); !headerDirs[dir]; dir = filepath.Dir(dir) {
			headerDirs[dir] = true
		}
	}
	var kept []string
	for i := 0; i < len(flags); i++ {
		switch flag := flags[i]; {
		case flag == "-include" || flag == "-imacros" || flag == "-D" || flag == "-I" || flag == "-iquote":
			i++
		case (flag == "-isystem" || flag == "-idirafter") && i+1 < len(flags) && headerDirs[filepath.Clean(flags[i+1])]:
			i++
		case strings.HasPrefix(flag, "-isystem") && flag != "-isystem" && headerDirs[filepath.Clean(flag[len("-isystem"):])]:
		case flag == "-Xclang" && i+1 < len(flags):
			kept = append(kept, flag, flags[i+1])
			i++
		case strings.HasPrefix(flag, "-include") || strings.HasPrefix(flag, "--include=") || strings.HasPrefix(flag, "-imacros"):
		case job.HasAnyPrefix(flag, "-D", "-I", "-iquote") || flag == "-pedantic" || flag == "-pedantic-errors":
		default:
			kept = append(kept, flag)
		}
	}
	return kept
}
