"""Repositories of cheap facts. They need no helper, so a query may fetch them."""

load("//toolchains/common:families.bzl", "SETTINGS")

visibility("private")

_BAZEL_BUILD = """\
load("@bazel_skylib//:bzl_library.bzl", "bzl_library")

package(default_visibility = ["//visibility:public"])

bzl_library(name = "pythons", srcs = ["pythons.bzl"])

bzl_library(name = "version", srcs = ["version.bzl"])
"""

def _bazel_repository_impl(ctx):
    major = native.bazel_version.split(".")[0]
    ctx.file("BUILD.bazel", _BAZEL_BUILD)
    ctx.file("pythons.bzl", "HAS_SEVERAL_PYTHONS = %r\n" % ctx.attr.has_several_pythons)

    # A Bazel built from source has no version, and is newer than any release.
    ctx.file("version.bzl", "BAZEL_MAJOR = %s\n" % (major if major.isdigit() else 999))

bazel_repository = repository_rule(
    doc = "What the rules must know as they load. It is the only repository that a plain build fetches.",
    implementation = _bazel_repository_impl,
    attrs = {"has_several_pythons": attr.bool()},
    local = True,
)

def _configs_repository_impl(ctx):
    features = [ctx.getenv(setting.variable) for setting in SETTINGS.values()]
    name = "_".join([feature for feature in features if feature])
    platform = Label("//platforms:" + name) if name else Label("@platforms//host")
    ctx.file("BUILD.bazel", 'alias(name = "platform", actual = %r, visibility = ["//visibility:public"])\n' % str(platform))

configs_repository = repository_rule(implementation = _configs_repository_impl)
