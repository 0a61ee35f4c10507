"""Runs the helper as the driver of nvcc and clang."""

load("@rules_cc//cc:action_names.bzl", "ACTION_NAMES")
load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("//rules/private:args.bzl", "new_args")

visibility("private")

# Marks where, among the toolchain's flags, a target's defines and include directories belong.
_PLACEHOLDER = "RULES_ACCEL_TARGET_FLAGS"

def _add_preprocessor_flags(args, target):
    context = target.private
    args.add(target.gpu.implicit_include, format = "--implicit-include=%s")
    args.add_all(context.defines, format_each = "--host=-D%s")
    args.add_all(target.local_defines, format_each = "--host=-D%s")
    args.add_all(context.quote_includes, format_each = "--host=-iquote%s")
    args.add_all(context.includes, format_each = "--host=-I%s")
    args.add_all(context.system_includes, before_each = "--host=-isystem", format_each = "--host=%s")
    args.add_all(context.external_includes, before_each = "--host=-isystem", format_each = "--host=%s")

def host_command(ctx, target, compiler, variables = {}, preprocess = False):
    """Names the GPU compiler, and the host compiler with its flags.

    Args:
      ctx: The rule context.
      target: The GpuTargetInfo.
      compiler: One of the GPU toolchain's compilers.
      variables: Further variables for the C++ toolchain's flags.
      preprocess: Whether to pass the target's defines and include directories.

    Returns:
      A struct of the driver's `args`, its `env`, and the compilers' `files`.
    """

    # One position-independent object serves archives and shared libraries alike.
    # cc_library would compile twice, which a GPU source is too slow for.
    variables = cc_common.create_compile_variables(
        cc_toolchain = target.cc_toolchain,
        feature_configuration = target.features,
        user_compile_flags = target.user_flags,
        preprocessor_defines = depset([_PLACEHOLDER]),
        use_pic = target.cc_toolchain.needs_pic_for_dynamic_libraries(feature_configuration = target.features),
        variables_extension = variables | {"rules_accel_gpu_source": ""},
    )
    cxx = dict(feature_configuration = target.features, action_name = ACTION_NAMES.cpp_compile)
    args = new_args(ctx)
    args.add(compiler.description, format = "--sdk=%s")
    args.add(cc_common.get_tool_for_action(**cxx), format = "--host-compiler=%s")

    # The placeholder spares us from flattening the target's depsets in analysis.
    flags = cc_common.get_memory_inefficient_command_line(variables = variables, **cxx)
    if target.ignored_toolchain_flags:
        flags = [flag for flag in flags if flag in target.user_flags or not flag.startswith(target.ignored_toolchain_flags)]
    at = flags.index("-D" + _PLACEHOLDER) if "-D" + _PLACEHOLDER in flags else len(flags)
    args.add_all(flags[:at], format_each = "--host=%s")
    if preprocess:
        _add_preprocessor_flags(args, target)
    args.add_all(flags[at + 1:], format_each = "--host=%s")
    return struct(
        args = args,
        # The driver sets PWD. Actions with no variables of their own share one environment in Bazel's memory.
        env = {name: value for name, value in cc_common.get_environment_variables(variables = variables, **cxx).items() if name != "PWD"},
        files = depset(transitive = [compiler.files, target.cc_toolchain.all_files]),
    )

def _compiler_resources(_os, _inputs):
    # A source that uses Thrust comes close to this.
    return {"memory": 1024}

def run_driver(ctx, gpu, arguments, heavy = True, **action):
    """Adds an action of the driver.

    Args:
      ctx: The rule context.
      gpu: The GPU toolchain.
      arguments: A verb, and Args.
      heavy: Whether it runs a compiler proper, and so must declare its memory.
      **action: For ctx.actions.run.
    """
    ctx.actions.run(
        executable = gpu.helper,
        arguments = arguments,
        use_default_shell_env = True,
        toolchain = gpu.toolchain_type,
        resource_set = _compiler_resources if heavy else None,
        **action
    )
