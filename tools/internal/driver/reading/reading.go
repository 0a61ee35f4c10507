// Package reading works out, from the compiler's own report, which of an action's inputs a source has read.
package reading

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-accel/rules_accel/tools/internal/driver/job"
)

// reportTarget is the target of the make rules in which we ask compilers to list the files that they read.
const reportTarget = "rules_accel_read"

// WithReport returns a preprocessor's arguments, with those that have it list the files that it reads in report.
func WithReport(args []string, report string) []string {
	// -MMD would win, and leave out the headers that come through -isystem.
	return append(slices.DeleteFunc(slices.Clone(args), func(flag string) bool { return flag == "-MMD" }), "-MD", "-MT", reportTarget, "-MF", report)
}

// Pass is the preprocessor's work for the host or for one architecture.
type Pass struct {
	Text []byte
	// Files are those that the compiler says it read.
	Files []string
}

// Reading is what the passes over a source have read.
type Reading struct {
	// Declared maps the files that are inputs, by the compiler's name for them, to Bazel's.
	Declared map[string]string
	// Doubt says why the compiler may read files after it has preprocessed, or is "".
	Doubt string

	job    *job.Job
	inputs declaredInputs
	all    []string
	// isPartial is set if the report may lack files that the preprocessor read.
	isPartial bool
}

// Examine refuses undeclared headers, and says whether the compiler's report is the whole truth.
func Examine(j *job.Job, passes []Pass) (Reading, error) {
	r := Reading{job: j, inputs: declaredIn(j), isPartial: len(passes) == 0}
	doubts := make([]string, len(passes))
	job.SideBySide(len(passes), func(i int) { doubts[i] = doubtfulAssembly(passes[i].Text) })
	for i, p := range passes {
		// Every GPU source gets a header of the SDK's. A report without one has left system headers out, as with -MMD.
		if !slices.ContainsFunc(p.Files, r.isInDigest) {
			r.isPartial, passes[i].Files = true, append(p.Files, enteredFiles(p.Text)...)
		}
		r.all = append(r.all, passes[i].Files...)
		if len(p.Text) == 0 {
			r.Doubt = "the compiler did not preprocess it"
		} else if r.Doubt == "" {
			r.Doubt = doubts[i]
		}
	}
	slices.Sort(r.all)
	r.all = slices.Compact(r.all)
	if r.Doubt == "" {
		r.Doubt = r.doubtfulFlag()
	}
	var err error
	r.Declared, err = r.declaredAmong(r.all)
	// Outside Bazel, nothing is declared.
	if j.UnusedList == "" {
		return r, nil
	}
	return r, err
}

var enteringMarker = regexp.MustCompile(`(?m)^# 1 (".*") 1`)

// enteredFiles returns the files that the line markers of preprocessed text name.
func enteredFiles(text []byte) []string {
	var files []string
	for _, marker := range enteringMarker.FindAllSubmatch(text, -1) {
		if path, err := strconv.Unquote(string(marker[1])); err == nil && isRegular(path) {
			files = append(files, filepath.Clean(path))
		}
	}
	return files
}

// CutReports takes our make rules out of a compiler's output, in place, and returns their prerequisites.
func CutReports(output []byte) (rest []byte, files []string) {
	rest = output[:0]
	inRule := false
	for line := range bytes.Lines(output) {
		if !inRule {
			// gcc keeps the targets that the user's flags name beside ours.
			targets, prerequisites, isRule := bytes.Cut(line, []byte(reportTarget+":"))
			if !isRule || len(targets) > 0 && targets[len(targets)-1] != ' ' {
				rest = append(rest, line...)
				continue
			}
			line = prerequisites
		}
		line, inRule = bytes.CutSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte(" \\"))
		files = append(files, makeWords(string(line))...)
	}
	return rest, files
}

var makeEscapes = strings.NewReplacer("\x00", " ", `\#`, "#", "$$", "$")

func makeWords(line string) []string {
	words := strings.FieldsFunc(strings.ReplaceAll(line, `\ `, "\x00"), func(r rune) bool { return r == ' ' })
	for i, word := range words {
		words[i] = filepath.Clean(makeEscapes.Replace(word))
	}
	return words
}
