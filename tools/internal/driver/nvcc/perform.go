package nvcc

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-accel/rules_accel/tools/internal/driver/job"
	"github.com/rules-accel/rules_accel/tools/internal/toolkit"
)

func (j compiler) runStep(s step, st *stage) ([]byte, error) {
	var args []string
	for _, word := range s[1:] {
		args = append(args, strings.ReplaceAll(word, scratchMark, j.Scratch))
	}
	program := s[0]
	if program == hostProgram {
		program, args = st.Host.Compiler, st.Host.args(args)
	} else if !strings.Contains(program, "/") {
		program = j.InSDK(toolkit.Bin + "/" + program)
		if inNVVM := j.InSDK(toolkit.Root + "/nvvm/bin/" + s[0]); job.Exists(inNVVM) {
			program = inNVVM
		}
	}
	return j.Capture(program, args, st.Env)
}

func (j compiler) perform(st *stage) error {
	for name, content := range st.Files {
		if err := os.WriteFile(j.InScratch(name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	for _, s := range st.Steps {
		if s[0] == hostProgram {
			for name, original := range st.Copies {
				if err := os.Link(j.InScratch(original), j.InScratch(name)); err != nil {
					return err
				}
			}
		}
		output, err := j.runStep(s, st)
		if err := j.Report(s.program(), output, err, j.advise); err != nil {
			return err
		}
	}
	return nil
}

// Stage runs the stage in its first input. The other inputs are earlier stages' results.
// The next stage goes to the --parcel, or is itself the output.
func Stage(work *job.Job) error {
	j := compiler{work}
	st, err := j.unpackStage(j.Inputs[0])
	for _, parcel := range j.Inputs[1:] {
		err = errors.Join(err, unpack(parcel, j.Scratch, nil))
	}
	if err != nil {
		return err
	}
	if st.Host != nil {
		err = j.compileHostCode(&st)
	} else if err = j.perform(&st); err == nil && st.Module != nil {
		err = j.renameModule(st.Next.Texts, st.Module.ID, st.Module.Neutral)
	}
	switch {
	case err != nil:
		return err
	case len(j.Parcels) > 0:
		return errors.Join(j.packStage(j.Parcels[0], st.Next), pack(j.Output, j.Scratch, st.Results, nil))
	case st.Next != nil:
		return j.packStage(j.Output, st.Next)
	}
	return pack(j.Output, j.Scratch, st.Results, nil)
}

// compileHostCode lets the compiler write to the last action's outputs, since it records
// their names for coverage and profiles, and then moves what it wrote to the scratch directory.
func (j compiler) compileHostCode(st *stage) error {
	defer j.linkSources(st.Sources)()
	outputs := hostOutputs(st.Steps[len(st.Steps)-1].after("-o"))
	// Outside a sandbox, what the last action made before is there, and must stay.
	for i, output := range outputs {
		if earlier := j.InScratch("earlier." + hostResults[i]); os.Rename(output, earlier) == nil {
			defer os.Rename(earlier, output)
		}
	}
	err := j.perform(st)
	for i, output := range outputs {
		if job.Exists(output) {
			err = errors.Join(err, os.Rename(output, j.InScratch(hostResults[i])))
		}
	}
	return err
}

// linkSources lets the host compiler quote the lines that it warns of. They are
// no inputs, or a comment would rebuild the stage; on a remote worker the quote is missing.
func (j compiler) linkSources(sources []string) (unlink func()) {
	var made []string
	parcel, err := os.Readlink(j.Inputs[0])
	if root, ok := strings.CutSuffix(parcel, j.Inputs[0]); err == nil && ok {
		for _, source := range sources {
			if os.MkdirAll(filepath.Dir(source), 0o755) == nil && os.Symlink(root+source, source) == nil {
				made = append(made, source)
			}
		}
	}
	return func() {
		for _, link := range made {
			os.Remove(link)
		}
	}
}
