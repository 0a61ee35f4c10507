"""The attributes of the GPU rules."""

load("@rules_accel_bazel//:pythons.bzl", "HAS_SEVERAL_PYTHONS")
load("@rules_cc//cc:find_cc_toolchain.bzl", "use_cc_toolchain")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//toolchains/common:any_python.bzl", "for_any_python_unless_used")
load("//toolchains/common:resolve.bzl", "optional_toolchain")
load(":shared_headers.bzl", "with_own_flags")

visibility("private")

COMPILE_ATTRIBUTES = {
    "additional_compiler_inputs": attr.label_list(allow_files = True, doc = "Further files for the compiler, for `$(location)` in `copts` and `gpu_copts`."),
    "archs": attr.string_list(doc = "[GPU architectures](gpu.md#architectures), in place of the flag's and the platform's. `gpu_*` rules take those of the platform's vendor from the list."),
    "conlyopts": attr.string_list(doc = "As on `cc_library`."),
    "copts": attr.string_list(doc = "Flags for the C++ compiler, as on `cc_library`."),
    "cxxopts": attr.string_list(doc = "As on `cc_library`."),
    "defines": attr.string_list(doc = "As on `cc_library`."),
    "deps": attr.label_list(allow_files = True, providers = [CcInfo], doc = "As on `cc_library`."),
    "gpu_copts": attr.string_list(doc = "Arguments for nvcc or clang. After `$(location)` and make variables, each is passed as written, as one argument."),
    "gpu_srcs": attr.label_list(allow_files = True, doc = "Files to compile for the GPU, whatever their names. Headers among them stay headers."),
    "hdrs": attr.label_list(allow_files = True, doc = "As on `cc_library`."),
    "implementation_deps": attr.label_list(providers = [CcInfo], doc = "As on `cc_library`."),
    "include_prefix": attr.string(doc = "As on `cc_library`."),
    "includes": attr.string_list(doc = "As on `cc_library`."),
    "local_defines": attr.string_list(doc = "As on `cc_library`."),
    "precompiled_header": attr.label(allow_single_file = [".h", ".hh", ".hpp", ".hxx", ".cuh"], doc = "A heavy header that each GPU source gets before its first line. clang [precompiles](precompiled-headers.md) it once for the target."),
    "srcs": attr.label_list(allow_files = True, doc = "`.cu`, `.hip`, `.cu.cc` and `.hip.cc` files are compiled for the GPU. Everything else is treated as by `cc_library`."),
    "strip_include_prefix": attr.string(doc = "As on `cc_library`."),
    "textual_hdrs": attr.label_list(allow_files = True, doc = "As on `cc_library`."),
}

LINK_ATTRIBUTES = {
    "additional_linker_inputs": attr.label_list(allow_files = True, doc = "As on `cc_library`."),
    "alwayslink": attr.bool(doc = "As on `cc_library`. `rdc` implies it."),
    "data": attr.label_list(allow_files = True, doc = "As on `cc_library`."),
    "device_link": attr.bool(doc = "Links the relocatable device code at or below this target that no lower `device_link` target has linked."),
    "device_linkopts": attr.string_list(doc = "Arguments for nvcc or clang in the device link, passed as written."),
    "device_lto": attr.bool(doc = "With `rdc`, keeps CUDA code for optimisation in the device link. It needs nvcc. HIP always does this."),
    "linkopts": attr.string_list(doc = "As on `cc_library`."),
    "linkstatic": attr.bool(doc = "As on `cc_library`. `rdc`, `device_link` and the static CUDA runtime imply it."),
    "rdc": attr.bool(doc = "Compiles relocatable device code, which may call into other sources. A `device_link` target must be at or above this one."),
}

def gpu_rule(vendors, attrs, **kwargs):
    """Defines a cuda_*, hip_* or gpu_* rule.

    Args:
      vendors: The keys of VENDORS that it builds for.
      attrs: Attributes beyond those for compiling.
      **kwargs: For rule().

    Returns:
      The rule.
    """
    return rule(
        attrs = COMPILE_ATTRIBUTES | attrs | {
            # On another platform this is incompatible, which skips the target.
            "_runtime": attr.label(default = "//toolchains/%s:runtime" % vendors[0] if len(vendors) == 1 else ":runtime"),
            "_shared_headers": attr.label(default = ":headers_for_" + "_".join(vendors), cfg = with_own_flags),
            "_vendors": attr.string_list(default = vendors),
        },
        # Even where it changes nothing, a rule's transition slows its analysis.
        cfg = for_any_python_unless_used if HAS_SEVERAL_PYTHONS else None,
        fragments = ["cpp", "platform"],
        toolchains = use_cc_toolchain() + [optional_toolchain(name) for name in vendors],
        **kwargs
    )
