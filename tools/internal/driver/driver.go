// Package driver has the helper's verbs that run a GPU compiler. Each compiler has a package below it.
package driver

import (
	"fmt"
	"io"

	"github.com/rules-accel/rules_accel/tools/internal/driver/clang"
	"github.com/rules-accel/rules_accel/tools/internal/driver/job"
	"github.com/rules-accel/rules_accel/tools/internal/driver/nvcc"
	"github.com/rules-accel/rules_accel/tools/internal/toolkit"
)

// work is one thing that a compiler does with a job.
type work func(*job.Job) error

// compiler has a function for each verb that the rules give it.
type compiler struct{ compile, preprocess, precompile, stage, link work }

var compilers = map[toolkit.Compiler]compiler{
	toolkit.NVCC: {compile: nvcc.Compile, preprocess: nvcc.Preprocess, stage: nvcc.Stage, link: nvcc.Link},
	// nvcc links what clang makes of CUDA.
	toolkit.ClangCUDA: {compile: clang.CUDA.Compile, preprocess: clang.CUDA.Fingerprint, precompile: clang.CUDA.Precompile},
	toolkit.ClangHIP:  {compile: clang.HIP.Compile, preprocess: clang.HIP.Fingerprint, precompile: clang.HIP.Precompile, link: clang.LinkHIP},
}

func run(verb string, args []string, stderr io.Writer, choose func(compiler) work) error {
	// This comes first, because a program that is only asked a question needs it too.
	if err := job.UseAnyRoot(); err != nil {
		return err
	}
	return job.Run(args, stderr, func(j *job.Job) error {
		do := choose(compilers[j.SDK.Compiler])
		if do == nil {
			return fmt.Errorf("%s names the compiler %q, for which the driver has no verb %s.\nIf the helper is prebuilt, use the one from this release of rules_accel", j.DescriptionPath, j.SDK.Compiler, verb)
		}
		return do(j)
	})
}

// ofOneSource checks the job before it does the work.
func (do work) ofOneSource() work {
	if do == nil {
		return nil
	}
	return func(j *job.Job) error {
		if err := j.CheckCompile(); err != nil {
			return err
		}
		return do(j)
	}
}

// Compile compiles one CUDA or HIP source.
func Compile(args []string, stderr io.Writer) error {
	return run("compile", args, stderr, func(c compiler) work { return c.compile.ofOneSource() })
}

// Preprocess writes what stands for a source and its headers, as an input of its later actions.
func Preprocess(args []string, stderr io.Writer) error {
	return run("preprocess", args, stderr, func(c compiler) work { return c.preprocess.ofOneSource() })
}

// Precompile saves the headers that sources start with, for one pass.
func Precompile(args []string, stderr io.Writer) error {
	return run("precompile", args, stderr, func(c compiler) work { return c.precompile })
}

// Stage does one part of a compile that an earlier action has split.
func Stage(args []string, stderr io.Writer) error {
	return run("stage", args, stderr, func(c compiler) work { return c.stage })
}

// DeviceLink links relocatable device code into one host object.
func DeviceLink(args []string, stderr io.Writer) error {
	return run("device-link", args, stderr, func(c compiler) work { return c.link })
}
