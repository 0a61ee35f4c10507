// Package clang drives clang, for CUDA and for HIP.
package clang

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rules-accel/rules_accel/tools/internal/argfile"
	"github.com/rules-accel/rules_accel/tools/internal/driver/job"
	"github.com/rules-accel/rules_accel/tools/internal/hostcc"
	"github.com/rules-accel/rules_accel/tools/internal/toolkit"
	"github.com/rules-accel/rules_accel/tools/internal/version"
)

// compiler is a job that clang does.
type compiler struct {
	*job.Job
	language Language
}

// command is a clang, set up to see what the host compiler sees.
type command struct {
	program    string
	args       []string
	self, host hostcc.Description
}

// newCommand asks the host compiler about itself, unless an earlier action has.
func (j compiler) newCommand(known *hostcc.Description) (command, error) {
	if known == nil {
		asked, err := j.DescribeHostCompiler()
		if err != nil {
			return command{}, err
		}
		known = &asked
	}
	host := *known
	// A toolchain that is itself clang compiles CUDA as it is.
	if host.Kind == "clang" && j.language.takesHostClang {
		return command{j.HostCompiler, append(HostFlags(j.Job, host), "-isystem", j.InSDK(toolkit.Include)), host, host}, nil
	}
	if j.SDK.ClangVersion == "" {
		return command{}, fmt.Errorf("no clang was found to compile %s with, and the C++ toolchain's compiler is %s.\nInstall clang, or name one with accel.cuda(clang = \"/path/to/clang\") in MODULE.bazel", j.language.title, host.Kind)
	}
	resources := j.InSDK(toolkit.ClangResource)
	args := append(HostFlags(j.Job, host), "--driver-mode=g++", "--target="+host.Triple, "-resource-dir="+resources, "-nostdinc",
		"-isystem", j.InSDK(toolkit.Include), "-isystem", resources+"/include/cuda_wrappers")
	for _, dir := range host.IncludeDirs {
		if hostcc.IsBuiltinDir(dir) {
			// clang needs its own intrinsics, but omp.h and its kin must match the runtime that is linked.
			args = append(args, "-isystem", resources+"/include", "-idirafter", dir)
		} else {
			args = append(args, "-isystem", dir)
		}
	}
	args = append(args, "-isystem", resources+"/include")
	return command{j.InSDK(toolkit.ClangBin + "/clang"), args, hostcc.Description{Kind: "clang", Version: j.SDK.ClangVersion}, host}, nil
}

func (j compiler) run(c command, args ...string) error {
	params := j.InScratch("clang.params")
	if err := argfile.Write(params, args); err != nil {
		return err
	}
	return j.Execute(c.program, []string{"@" + params}, nil, j.adviser(c))
}

func (j compiler) adviser(c command) func(string) string {
	return func(diagnostics string) string { return j.advise(diagnostics, c.self, c.host) }
}

// ask returns clang's output and its diagnostics apart. Calls that run at once need different names.
func (j compiler) ask(c command, name string, args []string) (output, diagnostics []byte, err error) {
	params := j.InScratch(name + ".params")
	if err := argfile.Write(params, args); err != nil {
		return nil, nil, err
	}
	// Megabytes of preprocessed text are much cheaper to read from a file than from a pipe.
	file, err := os.Create(j.InScratch(name + ".stdout"))
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	var said bytes.Buffer
	cmd := j.Command(c.program, []string{"@" + params}, nil)
	cmd.Stdout, cmd.Stderr = file, &said
	if err := cmd.Run(); err != nil {
		return nil, said.Bytes(), err
	}
	output, err = os.ReadFile(file.Name())
	return output, said.Bytes(), err
}

const lastWithOldDriver = 23

// offloadArgs name the SDK and the architectures.
func (j compiler) offloadArgs(c command, architectures []string) []string {
	args := j.language.sdkArgs(j.Job, architectures)
	if j.RDC {
		args = append(args, "-fgpu-rdc")
	}
	// While clang has its old driver, that is the better: a program can hold several of its device links.
	if major := version.Major(c.self.Version); 15 <= major && major <= lastWithOldDriver {
		args = append(args, "--no-offload-new-driver")
	}
	return args
}

// meaningArgs are all that decide what the source means.
func (j compiler) meaningArgs(c command, architectures []string) []string {
	_, input := j.language.sourceArgs(j.Job)
	return append(j.optionArgs(c, architectures), input...)
}

// optionArgs are meaningArgs without the source.
func (j compiler) optionArgs(c command, architectures []string) []string {
	args := slices.Concat(c.args, j.offloadArgs(c, architectures), []string{"-Wno-unused-command-line-argument"})
	// As under nvcc and hipcc, kernels are optimised unless a flag says otherwise.
	if !slices.ContainsFunc(j.HostFlags, func(flag string) bool { return strings.HasPrefix(flag, "-O") }) {
		args = append(args, "-Xarch_device", "-O3")
	}
	before, _ := j.language.sourceArgs(j.Job)
	return slices.Concat(args, before, j.GPUFlags)
}
