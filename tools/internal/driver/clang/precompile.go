package clang

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/rules-accel/rules_accel/tools/internal/driver/job"
	"github.com/rules-accel/rules_accel/tools/internal/driver/reading"
)

// precompiled is one entry of the record that Precompile writes.
type precompiled struct {
	File string
	// Pass is "host" or an architecture, as -Xarch_ takes it.
	Pass    string
	Prelude prelude
}

// unsuitedFlags begin the options whose output records the files or the order of reading, that have
// precompiled headers of their own, or that would hide job.AnyRoot from runPrecompiled.
var unsuitedFlags = []string{
	"-fsanitize", "-fprofile", "-ftest-coverage", "--coverage", "-fxray", "-fopenmp", "-save-temps", "--save-temps", "-fgpu-rdc", "-fcuda-rdc",
	"-fmodule", "-include-pch",
	"--offload-compress", "-Xcuda-fatbinary", "-ffile-prefix-map=/proc", "-fmacro-prefix-map=/proc",
}

// suitsPrecompiling leaves the options that commentsMatter knows to that.
func (j compiler) suitsPrecompiling() bool {
	return j.Format == job.Object && !j.RDC && !j.Coverage &&
		!slices.ContainsFunc(slices.Concat(j.HostFlags, j.GPUFlags), func(flag string) bool { return job.HasAnyPrefix(flag, unsuitedFlags...) })
}

// Precompile writes what clang includes by itself and by flags to the first --parcel, and to
// a second the runtime's header on top. Its output is the record of those that can be used.
//
// It does not fail with the compiler: a source's own compile will, and can say more.
func (l Language) Precompile(work *job.Job) error {
	j := compiler{work, l}
	notes := j.Stderr
	j.Stderr = io.Discard
	record, obstacle := j.precompile()
	// Only a header that the user has named is worth a note.
	if obstacle != "" && j.OwnHeader != "" {
		fmt.Fprintf(notes, "rules_accel: note: the precompiled_header %s is read as text in this pass, because %s.\n", j.OwnHeader, obstacle)
	}
	for _, file := range j.Parcels[len(record):] {
		if err := os.WriteFile(file, nil, 0o644); err != nil {
			return err
		}
	}
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return os.WriteFile(j.Output, text, 0o644)
}

// precompile gives no obstacle where the flags rule precompiling out.
func (j compiler) precompile() (record []precompiled, obstacle string) {
	c, err := j.newCommand(nil)
	if err != nil || !j.suitsPrecompiling() {
		return nil, ""
	}
	pass, side := j.Architectures[0], "--cuda-device-only"
	if j.ForHost {
		pass, side = job.HostParcel, "--cuda-host-only"
	}
	args := append(j.meaningArgs(c, j.Architectures), side)
	var runtime []string
	if len(j.Parcels) > 1 {
		runtime = []string{"-include", j.language.runtimeHeader}
	}
	// A source will include the runtime's header again, which must then do nothing.
	output, said, err := j.ask(c, "text", reading.WithReport(slices.Concat(args, runtime, runtime, []string{"-E", "-dD"}), "-"))
	passes := make([]reading.Pass, 1)
	passes[0].Text, passes[0].Files = reading.CutReports(output)
	r, readErr := reading.Examine(j.Job, passes)
	p, rest := readPrelude(passes[0].Text, "")
	switch {
	case j.commentsMatter(c, args, passes):
		return nil, ""
	case err != nil || readErr != nil || len(said) > 0:
		return nil, hasDiagnostics
	case r.Doubt != "":
		return nil, r.Doubt
	case len(rest) > 0 || len(p.Headers) < len(j.Parcels) || runtime != nil && bytes.Count(passes[0].Text, []byte("/"+j.language.runtimeHeader+`" 1`)) != 1:
		return nil, "its preprocessed text has a form that we do not know"
	}
	if j.OwnHeader != "" {
		if obstacle := j.unsavedState(c, passes[0].Text, r.ProjectFiles()); obstacle != "" {
			return nil, obstacle
		}
	}
	j.Unused, p.Flags = r.UnreadHeaders(), flagsDigest(j.optionArgs(c, nil))
	var onTop []string
	for i, file := range j.Parcels {
		_, said, err := j.ask(c, "precompile", slices.Concat(args, onTop, []string{"-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-o", file}))
		if err != nil || len(said) > 0 {
			return record, hasDiagnostics
		} else if j.OwnHeader != "" && !j.compilesAlike(c, args, file) {
			return record, "clang would make other code of it"
		}
		entry := precompiled{file, pass, p}
		entry.Prelude.Headers = p.Headers[:len(p.Headers)-len(j.Parcels)+i+1]
		record, onTop = append(record, entry), append([]string{"-include-pch", file}, runtime...)
	}
	return record, ""
}

const hasDiagnostics = "it gives a warning or an error, which each source must show"

// precompiledArgs returns the options that use, for each pass, the first record's longest header that the source starts with.
func (j compiler) precompiledArgs(preludes []prelude) ([]string, error) {
	var args []string
	isServed := map[string]bool{}
	for _, path := range j.Precompiled {
		var record []precompiled
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &record)
		}
		if err != nil {
			return nil, err
		}
		for _, entry := range slices.Backward(record) {
			// The macros that clang defines tell the passes apart.
			if !isServed[entry.Pass] && slices.ContainsFunc(preludes, func(p prelude) bool { return p.startsWith(entry.Prelude) }) {
				args = append(args, "-Xarch_"+entry.Pass, "-Wp,-include-pch,"+entry.File)
				isServed[entry.Pass] = true
			}
		}
	}
	return args, nil
}

// runPrecompiled tries a compile with precompiled headers. Those name their files below job.AnyRoot, which
// holds in any sandbox. It leaves a failure, and anything that shows such a name, to the plain compile.
func (j compiler) runPrecompiled(c command, args []string) (done bool) {
	output, said, err := j.ask(c, "precompiled", args)
	said = append(output, said...)
	result, readErr := os.ReadFile(j.Output)
	if err != nil || readErr != nil || bytes.Contains(said, []byte(job.AnyRoot)) || bytes.Contains(said, []byte(builtInFile)) || bytes.Contains(result, []byte(job.AnyRoot)) {
		return false
	}
	j.Stderr.Write(said)
	return true
}
