package tests

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rules-accel/rules_accel/tests/bazeltest"
	"github.com/rules-accel/rules_accel/tools/dev/testbed"
)

type spawn struct {
	Mnemonic string
	CacheHit bool
	Metrics  struct {
		StartTime         time.Time
		ExecutionWallTime string
	}
	Inputs, ActualOutputs []spawnFile
}

type spawnFile struct {
	Path   string
	Digest struct {
		SizeBytes int64 `json:",string"`
	}
}

// spawns builds, and returns the commands that ran.
func spawns(p *project, args ...string) []spawn {
	p.Helper()
	log := bazeltest.TempDir(p.T) + "/log.json"
	p.Do("build", append(args, "--execution_log_json_file="+log)...)
	var all []spawn
	for decoder := json.NewDecoder(strings.NewReader(p.Read(log))); decoder.More(); {
		var s spawn
		bazeltest.Check(p.T, decoder.Decode(&s))
		if !s.CacheHit {
			all = append(all, s)
		}
	}
	return all
}

// cacheMisses builds, and names the commands that ran though a cache could have had them.
func cacheMisses(p *project, args ...string) (mnemonics []string) {
	p.Helper()
	for _, s := range spawns(p, args...) {
		if s.Mnemonic != "CudaPreprocess" {
			mnemonics = append(mnemonics, s.Mnemonic)
		}
	}
	return mnemonics
}

// compiles builds, and counts the compile actions that ran.
func compiles(p *project, args ...string) string {
	p.Helper()
	counts := map[string]int{}
	for _, s := range spawns(p, args...) {
		if !strings.Contains(s.Mnemonic, "Link") && !strings.Contains(s.Mnemonic, "Archive") {
			counts[s.Mnemonic]++
		}
	}
	return strings.Trim(fmt.Sprint(counts), "map[]")
}

const editsBuild = `load("@rules_accel//rules:gpu.bzl", "gpu_binary", "gpu_library")
gpu_library(name = "headers", hdrs = glob(["first/*", "second/*"], allow_empty = True), includes = ["first", "second"])
gpu_binary(name = "main", srcs = ["a.cu", "b.cu"], deps = [":headers"], local_defines = ["DEFINED=%d"])
`

func writeEditable(p *project) {
	p.Write("BUILD.bazel", fmt.Sprintf(editsBuild, 0))
	p.Write("second/both.h", "constexpr int kBoth = 0;\n")
	p.Write("second/only_a.h", "constexpr int kOnlyA = 0;\n")
	p.Write("second/device.h", "constexpr int kDevice = 0;\n")
	p.Write("a.cu", `#include "both.h"
#include "only_a.h"
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#include "device.h"
#else
constexpr int kDevice = 0;
#endif
__global__ void A(int* x) { *x = kBoth + 3 * kOnlyA + 5 * kDevice + 7 * DEFINED + __LINE__; }
int main() {}
`)
	p.Write("b.cu", "#include \"both.h\"\nnamespace {\n__global__ void B(int* x) { *x = kBoth; }\n}\nvoid Launch() { B<<<1, 1>>>(nullptr); }\n")
}

func TestAnEditRerunsOnlyWhatItTouches(t *testing.T) {
	bazeltest.Run(t, bazeltest.Usually(bazeltest.Recent, bazeltest.Bzlmod), "", func(p *project) {
		// On the shared server, what other tests have built would spare some of these actions.
		p = p.Fresh("")
		p.Need(testbed.CUDA12, testbed.ROCm)
		for _, test := range []struct {
			platform, flag, archs, more string
			header, comment, host, arch string
		}{
			{
				"on:cuda", "with:cuda_archs=", "sm_80", "sm_90",
				"CudaAssemble:1 CudaCompile:1 CudaDeviceCompile:1 CudaFrontEnd:1 CudaHostCompile:1 CudaPreprocess:1", "CudaPreprocess:2",
				"CudaCompile:1 CudaDeviceCompile:1 CudaFrontEnd:1 CudaHostCompile:1 CudaPreprocess:1", "CudaAssemble:2 CudaCompile:2 CudaDeviceCompile:2 CudaHostCompile:2 CudaPreprocess:2",
			},
			{
				"on:rocm", "with:rocm_archs=", "gfx906", "gfx90a",
				"GpuFingerprint:1 HipCompile:1 HipDeviceCompile:1", "GpuFingerprint:2",
				"GpuFingerprint:1 HipCompile:1 HipDeviceCompile:1", "GpuFingerprint:2 GpuPrecompile:1 HipCompile:2 HipDeviceCompile:2",
			},
		} {
			writeEditable(p)
			p.Flags = []string{test.platform, test.flag + test.archs}
			p.Do("build", "//:main")
			expect := func(edit, want string, flags ...string) {
				if got := compiles(p, append(flags, "//:main")...); got != want {
					p.Errorf("%s: %s ran %q, want %q", test.platform, edit, got, want)
				}
			}
			p.Write("second/only_a.h", "constexpr int kOnlyA = 1;\n")
			expect("a header of one source", test.header)
			p.Append("second/both.h", "// A comment.\n")
			expect("a comment", test.comment)
			p.Append("b.cu", "int Host() { return 1; }\n")
			expect("host code", test.host)
			expect("one more architecture", test.arch, test.flag+test.archs+","+test.more)
		}
	})
}

func TestTheSameBytesAndCacheAnywhere(t *testing.T) {
	bazeltest.NeedFull(t)
	const archives = "example:cuda example:rocm example:mkl example:arm stages ship"
	bazeltest.Run(t, bazeltest.Bazel7, archives, func(first *project) {
		first.Need(testbed.CUDA12, testbed.ROCm, testbed.ARM, testbed.Debugger)
		second, dir := first.Fresh(archives), bazeltest.TempDir(first.T)
		moved := func(sdk *testbed.Component) string {
			return mirror(first, first.Need(sdk), dir+"/"+sdk.Name, os.Link)
		}
		first.Env["CUDA_PATH"] = first.Need(testbed.CUDA13)
		second.Env["CUDA_PATH"], second.Env["MKLROOT"], second.Env["USER"] = moved(testbed.CUDA13), moved(testbed.MKL), "nobody"
		first.Configure(fmt.Sprintf(`arm(cpu = "aarch64", paths = [%q])`, first.Need(testbed.CondaARM)))
		second.Configure(fmt.Sprintf(`arm(cpu = "aarch64", paths = [%q])`, moved(testbed.CondaARM)))
		cache := "--disk_cache=" + dir + "/cache"
		builds := []struct{ flags, target, file string }{
			{"on:h100 -c opt with:gpu_copt=-lineinfo", "//stages:main", "stages/main"},
			{"on:h100 -c dbg with:gpu_copt=-G --define=rdc=1", "//stages:main", "stages/main"},
			{"on:mi250x -c dbg", "//stages:main", "stages/main"},
			{"on:mi250x -c opt --define=rdc=1", "//stages:main", "stages/main"},
			{"on:mkl -c dbg", "//mkl:dgemm_test", "mkl/dgemm_test"},
			{"on:raspberry_pi_3 -c dbg", "//arm:sum_test", "arm/sum_test"},
			{"on:h100", "//ship:small", "ship/small.tar.gz"},
			{"on:h100", "//ship:for_ctypes", "ship/for_ctypes/plain-1-py3-none-linux_x86_64.whl"},
			// conda's gcc writes its own directory into each program's rpath.
			{"on:graviton2 -c dbg --output_groups=compilation_outputs", "//arm:sum_test", "arm/_objs/sum_test/sum_test.pic.o"},
		}
		first.Do("clean")
		for _, build := range builds {
			args := append(strings.Fields(build.flags), build.target)
			first.Do("build", append(args, cache)...)
			second.Do("build", append(args, "--sandbox_fake_username", "--sandbox_fake_hostname")...)
			if first.Read("bazel-bin/"+build.file) != second.Read("bazel-bin/"+build.file) {
				first.Errorf("with %s, %s differs between two checkouts", build.flags, build.file)
			}
			if strings.Contains(build.flags, "dbg") && build.target == "//stages:main" {
				second.Tool("gdb", "-batch", "-ex", "list main", "bazel-bin/stages/main").Says("if (argc < 9) return 0;")
			}
		}
		second.Do("clean")
		for _, build := range builds {
			if ran := cacheMisses(second, append(strings.Fields(build.flags), build.target, cache)...); len(ran) > 0 {
				first.Errorf("with %s, the second checkout ran %v", build.flags, ran)
			}
		}

		// Another SDK in the same place.
		for file, build := range map[string]string{
			second.Env["CUDA_PATH"] + targetDir + "/include/cccl/cub/version.cuh":     "on:h100 -c opt with:gpu_copt=-lineinfo //stages:main",
			dir + "/conda-arm/aarch64-conda-linux-gnu/sysroot/usr/include/features.h": builds[len(builds)-1].flags + " //arm:sum_test",
			second.Env["MKLROOT"] + "/include/mkl_version.h":                          "on:mkl -c dbg //mkl:dgemm_test",
		} {
			second.Append(file, "/* Another release. */\n")
			if !strings.Contains(compiles(second, append(strings.Fields(build), cache)...), "Compile") {
				first.Errorf("a change to %s still hit the cache", file)
			}
		}
	})
}

func TestSwitchingPlatformsRecompilesNoPlainCode(t *testing.T) {
	bazeltest.Run(t, bazeltest.Usually(bazeltest.Recent, bazeltest.Every), "example:arm", func(p *project) {
		p.Do("build", "//arm:sum_test")
		for _, flags := range [][]string{{"on:cuda"}, {"on:mkl"}, {"on:cuda_mkl"}, {}} {
			if ran := spawns(p, append(flags, "//arm:sum_test")...); len(ran) > 0 {
				p.Errorf("switching to %v ran %v", flags, ran)
			}
		}
	})
}

func TestHeavyCompilesWaitForMemory(t *testing.T) {
	bazeltest.NeedFull(t)
	bazeltest.Run(t, bazeltest.Bazel7, "", func(p *project) {
		p.Need(testbed.CUDA12)
		writeEditable(p)
		var heavy []spawn
		for _, s := range spawns(p, "on:h100", "--jobs=8", "--local_resources=cpu=8", "--local_resources=memory=1500", "--copt=-DNOT_YET_BUILT", "with:cuda_archs=sm_86,sm_89", "//:main") {
			if s.Mnemonic == "CudaDeviceCompile" {
				heavy = append(heavy, s)
			}
		}
		slices.SortFunc(heavy, func(a, b spawn) int { return a.Metrics.StartTime.Compare(b.Metrics.StartTime) })
		if len(heavy) != 4 {
			p.Fatalf("%d device compiles ran, want 4", len(heavy))
		}
		for i, s := range heavy[1:] {
			took, err := time.ParseDuration(heavy[i].Metrics.ExecutionWallTime)
			bazeltest.Check(p.T, err)
			if s.Metrics.StartTime.Before(heavy[i].Metrics.StartTime.Add(took / 2)) {
				p.Errorf("two compiles of 1 GB each ran at once in 1.5 GB: %v", heavy)
			}
		}
	})
}
