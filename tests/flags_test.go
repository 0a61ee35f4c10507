package tests

import (
	"fmt"
	"math/rand"
	"os"
	"strings"
	"testing"

	"github.com/rules-accel/rules_accel/tests/bazeltest"
	"github.com/rules-accel/rules_accel/tools/dev/testbed"
)

// compilers has the flags for each way of compiling a GPU source.
var compilers = [][]string{{"on:h100"}, {"on:mi250x"}, {"on:h100", "with:cuda_compiler=clang"}}

func TestHostCodeGetsTheSameFlags(t *testing.T) {
	bazeltest.Run(t, bazeltest.Bazel7, "flags", func(p *project) {
		p.Need(testbed.CUDA12, testbed.ROCm, testbed.Clang)
		for _, compiler := range compilers {
			p.Flags = compiler
			// The program fails if the two sources saw different things.
			p.Do("run", "-c", "opt", "--cxxopt=-std=c++20", "--copt=-DFROM_COPT=1", "--cxxopt=-DFROM_CXXOPT=2", "--copt=-mavx", "--copt=-funsigned-char",
				"--copt=-Wall", "--copt=-Wextra", "--copt=-Wpedantic", "--copt=-Werror", "--copt=-Wa,--noexecstack", "//flags:main").
				Says("gpu: __cplusplus=202002L __STRICT_ANSI__=1 NDEBUG=1 __OPTIMIZE__=1", "__AVX__=1", "__CHAR_UNSIGNED__=1", "FROM_COPT=1 FROM_CXXOPT=2")
			sanitized := []string{"-c", "dbg", "--cxxopt=-std=gnu++14", "--copt=-fsanitize=address,undefined", "--linkopt=-fsanitize=address,undefined", "--copt=-Werror", "//flags:main"}
			p.Env["ASAN_OPTIONS"] = "detect_leaks=0"
			p.Do("run", sanitized...).Says("gpu: __cplusplus=201402L", "asan").Lacks("__STRICT_ANSI__", "NDEBUG")
			p.Fails("run", append(sanitized, "--", "overflow")...).Says("heap-buffer-overflow", "flags/gpu.cu:4")
		}
	})
}

func TestFlagsThatCannotBePassed(t *testing.T) {
	bazeltest.Run(t, bazeltest.Recent, "flags", func(p *project) {
		p.Need(testbed.CUDA12, testbed.ROCm)
		p.Fails("build", "on:h100", "--cxxopt=-std=c++23", "//flags:gpu").Says("the C++ flag -std=c++23 cannot be passed on", "C++17, C++20")
		p.Fails("build", "on:mi250x", "--copt=-xc++", "//flags:gpu").Says("the C++ flag -xc++ cannot be passed on")
		p.Do("build", "on:mi250x", "--copt=-fconserve-stack", "--copt=-Wno-maybe-uninitialized", "--copt=-Werror", "//flags:gpu").
			Says("clang compiles flags/gpu.cu without gcc's -fconserve-stack")
		p.Fails("build", "on:mi250x", "--copt=-fschedule-fusion", "//flags:gpu").Says("-fschedule-fusion")
	})
}

func TestDefinesArriveExactly(t *testing.T) {
	pieces := []string{",", ",", " ", "  ", `"`, `'`, "$", "$HOME", "$(x)", "`", "`id`", `\`, "=", ";", "#", "*", "%s", "@", "-", "é", "日本", "😀", "a", "&", "|", "(", ")"}
	random := rand.New(rand.NewSource(20260101))
	var values []string
	for range 60 {
		value := ""
		for range 1 + random.Intn(8) {
			value += pieces[random.Intn(len(pieces))]
		}
		values = append(values, value)
	}
	bazeltest.Run(t, bazeltest.Usually(bazeltest.Recent, bazeltest.Bzlmod), "", func(p *project) {
		p.Need(testbed.CUDA12, testbed.ROCm, testbed.Clang)
		escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
		attributes := map[string]string{}
		var source, want string
		for i, value := range values {
			define := fmt.Sprintf(`V%d="%s"`, i, escape(value))
			word := func(text string) string {
				return `"` + escape(strings.ReplaceAll(testbed.ShellQuote(text), "$", "$$")) + `", `
			}
			switch i % 4 {
			case 0:
				attributes["defines"] += word(define)
			case 1:
				attributes["local_defines"] += word(define)
			case 2:
				attributes["copts"] += word("-D" + define)
			default:
				p.Flags = append(p.Flags, "--copt=-D"+define)
			}
			source += fmt.Sprintf("std::puts(V%d);\n", i)
			want += value + "\n"
		}
		p.Write("main.cu", "#include <cstdio>\n__global__ void Kernel() {}\nint main() {\n"+source+"}\n")
		p.Write("BUILD.bazel", fmt.Sprintf("load(\"@rules_accel//rules:gpu.bzl\", \"gpu_binary\")\n"+
			`gpu_binary(name = "main", srcs = ["main.cu"], defines = [%s], local_defines = [%s], copts = [%s])`,
			attributes["defines"], attributes["local_defines"], attributes["copts"]))
		for _, compiler := range compilers {
			if got := p.Do("run", append(compiler, "//:main")...).Stdout; got != want {
				p.Errorf("with %v, the defines read back as\n%s\nwant\n%s", compiler, got, want)
			}
		}
	})
}

func TestUnusualHostToolchains(t *testing.T) {
	bazeltest.NeedFull(t)
	bazeltest.Run(t, bazeltest.Recent, "flags own_toolchain", func(p *project) {
		p.Need(testbed.CUDA12, testbed.ROCm)
		own := "--extra_toolchains=//own:for_anything"
		p.Do("run", "on:h100", own, "//flags:main").Says("FROM_TOOLCHAIN=1", "wrapper: 1")
		p.Do("run", "on:mi250x", own, "//flags:main").Says("FROM_TOOLCHAIN=1")

		// A sysroot whose C library announces itself.
		sysroot := bazeltest.TempDir(p.T)
		symlink(p, "/usr/lib", sysroot+"/usr/lib")
		mirror(p, "/usr/include", sysroot+"/usr/include", os.Symlink)
		p.Append(sysroot+"/usr/include/features.h", "#define FROM_SYSROOT 1\n")
		p.Write("own/BUILD.bazel", strings.Replace(p.Read("own/BUILD.bazel"), `"-isysroot", "/"`, `"--sysroot=`+sysroot+`"`, 1))
		for _, platform := range vendors {
			p.Do("run", platform, own, "//flags:main").Says("FROM_SYSROOT=1")
		}

		p.Need(testbed.Clang)
		p.Env["CC"] = "clang-19"
		for _, compiler := range compilers {
			p.Do("run", append(compiler, "--features=layering_check", "//flags:main")...)
		}
	})
}

func TestAToolchainThatUsesPWDLeavesNoSandboxPath(t *testing.T) {
	bazeltest.Run(t, bazeltest.Recent, "own_toolchain", func(p *project) {
		p.Need(testbed.CUDA12, testbed.ROCm, testbed.Clang)
		p.Write("own/host_cxx.sh", strings.Replace(p.Read("own/host_cxx.sh"), "-DFROM_WRAPPER=1", `-isystem "$PWD/bundled"`, 1))
		p.Write("bundled/where.h", "const char* Where() { return __FILE__; }\n")
		p.Write("kernel.cu", "#include <where.h>\n")
		p.Write("BUILD.bazel", `load("@rules_accel//rules:gpu.bzl", "gpu_library")
gpu_library(name = "kernel", srcs = ["kernel.cu", "bundled/where.h"])`)
		for _, compiler := range compilers {
			p.Do("build", append(compiler, "--extra_toolchains=//own:for_anything", "//:kernel")...)
			p.Tool("strings", "bazel-bin/libkernel.a").Says("bundled/where.h").Lacks("execroot")
		}
	})
}

func TestRejectedHostCompiler(t *testing.T) {
	bazeltest.Run(t, bazeltest.Recent, "flags own_toolchain", func(p *project) {
		p.Need(testbed.CUDA12, testbed.Clang)
		gcc := p.Need(testbed.NewGCC) + "/bin/x86_64-conda-linux-gnu-g++"
		p.Write("own/host_cxx.sh", strings.Replace(p.Read("own/host_cxx.sh"), "/usr/bin/g++", gcc, 1))
		p.Write("own/BUILD.bazel", strings.Replace(p.Read("own/BUILD.bazel"), `"-isysroot", "/", `, "", 1))
		p.Flags = []string{"on:h100", "--extra_toolchains=//own:for_anything"}
		p.Fails("build", "//flags:gpu").Says("CUDA 12.9.", "does not accept the C++ toolchain's compiler, gcc 15.2", "It allows gcc up to 14 and clang up to 19", "CC=gcc-14")
		p.Do("build", "//flags:cc")

		// clang 19 is older than this toolkit.
		p.Env["CUDA_PATH"] = p.Need(testbed.CUDA13)
		p.Flags = []string{"on:h100", "with:cuda_compiler=clang"}
		p.Fails("build", "//flags:gpu").Says("clang's own CUDA headers include cuRAND's")
		p.Configure(pathsTag("cuda", p.Env["CUDA_PATH"], p.Need(testbed.CUDA12)))
		p.Fails("build", "//flags:gpu").Says("this is clang 19.", "with CUDA 13.0")
	})
}
