"""The repository that leads from a platform to the SDK that it chooses. It needs no helper, so a query may fetch it."""

visibility("private")

_BUILD = """\
load("@bazel_skylib//:bzl_library.bzl", "bzl_library")
load("@rules_accel//toolchains/common:choices.bzl", "choices")

package(default_visibility = ["//visibility:public"])

choices(versions = %r, apart = %r)

bzl_library(name = "pythons", srcs = ["pythons.bzl"])
"""

def _choices_repository_impl(ctx):
    ctx.file("BUILD.bazel", _BUILD % (ctx.attr.versions, json.decode(ctx.attr.apart)))
    ctx.file("pythons.bzl", "HAS_SEVERAL_PYTHONS = %r\n" % (len(ctx.attr.versions["python"]) > 1))

choices_repository = repository_rule(
    implementation = _choices_repository_impl,
    attrs = {"apart": attr.string(doc = "As for the macro, in JSON."), "versions": attr.string_list_dict()},
)
