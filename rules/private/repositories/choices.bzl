"""The repository that leads from a platform to the SDK that it chooses. It needs no helper, so a query may fetch it."""

visibility("private")

_BUILD = """\
load("@rules_accel//toolchains/common:choices.bzl", "choices")

package(default_visibility = ["//visibility:public"])

choices(versions = %r, apart = %r)
"""

choices_repository = repository_rule(
    implementation = lambda ctx: ctx.file("BUILD.bazel", _BUILD % (ctx.attr.versions, json.decode(ctx.attr.apart))),
    attrs = {"apart": attr.string(doc = "As for the macro, in JSON."), "versions": attr.string_list_dict()},
)
