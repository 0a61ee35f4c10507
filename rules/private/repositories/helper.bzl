"""Provides the helper for one CPU: prebuilt, or else built from source."""

load("//toolchains/common:cpus.bzl", "CPUS")
load(":go.bzl", "find_go", "go_version", "run_go", "source_root", "write_missing")

visibility("private")

# What `helper protocol` prints.
_PROTOCOL = "rules_accel helper 8"

_BUILD = """\
load("@rules_accel//toolchains/helper:repository.bzl", "helper_toolchain")

helper_toolchain(name = "toolchain", program = "helper", visibility = ["//visibility:public"])
"""

def host_cpu(ctx):
    """Returns the CPU of the machine that Bazel runs on."""

    # Java names some CPUs as Go does.
    return {row.goarch: cpu for cpu, row in CPUS.items()}.get(ctx.os.arch, ctx.os.arch)

def find_helper(ctx):
    """Returns the helper for this machine.

    Args:
      ctx: The context of another repository rule.

    Returns:
      A struct with either `path` or `problem`.
    """
    cpu = host_cpu(ctx)
    if ctx.os.name != "linux" or cpu not in CPUS:
        return struct(path = None, problem = "rules_accel finds SDKs only on Linux with one of %s, and this is %s on %s.\nBuild in a Linux container." % (", ".join(CPUS), ctx.os.name, cpu))
    problem_file = ctx.path(Label("@rules_accel_helper_%s//:problem.txt" % cpu))
    problem = ctx.read(problem_file, watch = "yes")
    if problem:
        return struct(path = None, problem = problem)
    path = problem_file.dirname.get_child("helper")
    ctx.watch(path)
    return struct(path = path, problem = None)

def ask_helper(ctx, helper, verb, request):
    """Runs one of the helper's verbs for repositories.

    Args:
      ctx: The repository context.
      helper: The result of find_helper.
      verb: The verb.
      request: A dict.

    Returns:
      Its answer, as a dict.
    """

    # In a file, text beyond ASCII is safe from the server's locale.
    ctx.file("request.json", json.encode(request), legacy_utf8 = False)
    result = ctx.execute([helper.path, verb, "request.json", "answer.json"])
    if result.return_code:
        fail("The rules_accel helper failed while it made %s:\n%s" % (ctx.name, result.stderr))
    answer = json.decode(ctx.read("answer.json", watch = "no"))
    ctx.delete("request.json")
    ctx.delete("answer.json")
    return answer

def _use_prebuilt(ctx, path, named_by):
    ctx.watch(path)
    fix = "\nBuild it from this release with `go build ./tools/cmd/helper`, or remove the setting."
    if not path.exists or path.is_dir:
        return "%s names a prebuilt helper, but %s is not a file.%s" % (named_by, path, fix)
    if ctx.attr.cpu == host_cpu(ctx):
        answer = ctx.execute([path, "protocol"], timeout = 30)
        if answer.stdout.strip() != _PROTOCOL:
            return "%s is not this release's helper for %s: it answered %r.%s" % (named_by, ctx.attr.cpu, (answer.stdout + answer.stderr).strip()[:200], fix)
    ctx.symlink(path, "helper")
    return None

def _copy_sources(ctx):
    """Copies the Go files apart from go.mod's requirements, which the helper does not use."""
    root = source_root(ctx)
    pending = ["tools/cmd/helper", "tools/internal"]
    for directory in pending:
        ctx.watch_tree(root.get_child(directory))
    for _ in range(1000):
        if not pending:
            break
        directory = pending.pop()
        for entry in root.get_child(directory).readdir(watch = "no"):
            name = entry.basename
            if name.endswith(".go") and not name.endswith("_test.go"):
                ctx.file("src/%s/%s" % (directory, name), ctx.read(entry, watch = "no"), legacy_utf8 = False)
            elif entry.is_dir and name != "testdata":
                pending.append(directory + "/" + name)
    ctx.file("src/go.mod", "module github.com/rules-accel/rules_accel\n\ngo %s\n" % go_version(ctx))

def _build(ctx):
    go = find_go(
        ctx,
        need = "rules_accel builds its helper with Go, and found no Go and no prebuilt helper.",
        alternative = ", or name a prebuilt helper with ACCEL_HELPER or accel.helper(prebuilt = ...) in MODULE.bazel",
    )
    if go.problem:
        return go.problem
    _copy_sources(ctx)

    # The helper is an action input, so no setting of the user's may change its bytes.
    environment = {name: "" for name in ctx.os.environ if name.startswith("GO") and name not in ("GOCACHE", "GOTMPDIR")}
    environment.update(CGO_ENABLED = "0", GOARCH = CPUS[ctx.attr.cpu].goarch, GOARM = "7", GOENV = "off", GOOS = "linux", GOPROXY = "off", GOTOOLCHAIN = "local", GOWORK = "off")
    ctx.report_progress("Building the rules_accel helper")
    result = run_go(ctx, [go.path, "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w -buildid=", "-o", ctx.path("helper"), "./tools/cmd/helper"], environment, "src")
    ctx.delete("src")
    if result.return_code:
        # Nothing that could be watched would mend this, so the fetch itself must fail.
        fail("%s could not build the rules_accel helper:\n%s\nCorrect that, or name a prebuilt helper with ACCEL_HELPER." % (go.path, result.stderr))
    return None

def _helper_repository_impl(ctx):
    named = ctx.getenv("ACCEL_HELPER") if ctx.attr.cpu == host_cpu(ctx) else None
    released = source_root(ctx).get_child("prebuilt", "helper-" + ctx.attr.cpu)
    if ctx.attr.prebuilt:
        problem = _use_prebuilt(ctx, ctx.path(Label(ctx.attr.prebuilt)), "accel.helper(prebuilt = %r)" % ctx.attr.prebuilt)
    elif named:
        problem = _use_prebuilt(ctx, ctx.path(named) if named.startswith("/") else ctx.workspace_root.get_child(named), "ACCEL_HELPER=" + named)
    elif released.exists:
        problem = _use_prebuilt(ctx, released, "The release archive")
    else:
        problem = _build(ctx)
        if problem:
            # So that installing Go is enough.
            for directory in ctx.getenv("PATH", "").split(":"):
                if directory.startswith("/"):
                    ctx.watch(directory + "/go")
    ctx.file("problem.txt", problem or "", legacy_utf8 = False)
    if problem:
        write_missing(ctx, problem)
    else:
        ctx.file("BUILD.bazel", _BUILD)

helper_repository = repository_rule(
    implementation = _helper_repository_impl,
    attrs = {
        "cpu": attr.string(mandatory = True),
        # Labels are text here, because Bazel fetches every label attribute up front.
        "go_sdk": attr.string(),
        "prebuilt": attr.string(),
    },
)
