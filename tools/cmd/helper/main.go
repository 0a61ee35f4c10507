// Helper is the one program behind rules_accel's repository rules and actions.
// Repository rules build it with the go command, so it and all that it imports
// keep to the standard library.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/rules-accel/rules_accel/tools/internal/driver"
	"github.com/rules-accel/rules_accel/tools/internal/driver/job"
	"github.com/rules-accel/rules_accel/tools/internal/driver/nvcc"
	"github.com/rules-accel/rules_accel/tools/internal/driver/relocatable"
	"github.com/rules-accel/rules_accel/tools/internal/launch"
	"github.com/rules-accel/rules_accel/tools/internal/linkcheck"
	"github.com/rules-accel/rules_accel/tools/internal/ship"
	"github.com/rules-accel/rules_accel/tools/internal/toolcheck"
)

// protocol must equal _PROTOCOL in //rules/private/repositories:helper.bzl. Raise
// both when a verb changes, so that a stale prebuilt helper is refused.
const protocol = "rules_accel helper 8"

func main() {
	err := run(os.Args[0], os.Args[1:])
	if err == nil {
		return
	}
	if !errors.Is(err, job.ErrReported) {
		fmt.Fprintf(os.Stderr, "rules_accel: %s.\n", strings.TrimSuffix(err.Error(), "."))
	}
	os.Exit(1)
}

func run(program string, args []string) error {
	// In these roles another program chooses the arguments.
	switch {
	case nvcc.IsStandIn(program):
		return nvcc.StandIn(args)
	case relocatable.IsKeeper(program):
		return relocatable.Keep(args)
	case launch.Named(program) != nil:
		return launch.Named(program)(program, args)
	case linkcheck.IsLinker():
		return linkcheck.Run(args)
	case len(args) == 0:
		return errors.New("this program is run by Bazel. The command for people is accel")
	}
	switch verb, args := args[0], args[1:]; verb {
	case "protocol":
		_, err := fmt.Println(protocol)
		return err
	case "repository":
		return writeRepository(args)
	case "archives":
		return selectArchives(args)
	case "gpus":
		return listGPUs(args)
	case "compile":
		return driver.Compile(args, os.Stderr)
	case "stage":
		return driver.Stage(args, os.Stderr)
	case "preprocess":
		return driver.Preprocess(args, os.Stderr)
	case "precompile":
		return driver.Precompile(args, os.Stderr)
	case "device-link":
		return driver.DeviceLink(args, os.Stderr)
	case "bundle":
		return ship.Bundle(args)
	case "wheel":
		return ship.Wheel(args)
	case "release":
		return ship.Release(args)
	case "digest":
		return driver.Digest(args)
	case "check-tool":
		return toolcheck.Run(args)
	default:
		return fmt.Errorf("the helper has no verb %q. If it is prebuilt, use the one from this release of rules_accel", verb)
	}
}
