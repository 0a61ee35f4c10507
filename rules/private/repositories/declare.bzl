"""Declares our repositories. Each is fetched only when a build needs it.

This only hands each repository the tags that concern it. What they mean is for the helper to say.
"""

load("//toolchains/common:choices.bzl", "all_choices", "repository_name")
load("//toolchains/common:cpus.bzl", "CPUS")
load(":choices.bzl", "choices_repository")
load(":command.bzl", "command_repository")
load(":gpus.bzl", "gpus_repository")
load(":helper.bzl", "helper_repository")
load(":machine.bzl", "bazel_repository", "configs_repository")
load(":pins.bzl", "declare_downloads")
load(":present_gpus.bzl", "present_gpus_repository")
load(":sdk.bzl", "sdk_repository")
load(":table.bzl", "PINS", "REPOSITORIES")
load(":tags.bzl", "tags_for", "versions_of")

visibility("//rules/...")

def _declare_helpers(tags, go_sdk):
    for cpu in CPUS:
        named = [tag["values"].get("prebuilt", "") for tag in tags if tag["name"] == "helper" and tag["values"].get("cpu", "x86_64") == cpu]
        if len(named) > 1:
            fail("accel.helper is given %d times for %s. Merge them into one." % (len(named), cpu))
        helper_repository(name = "rules_accel_helper_" + cpu, cpu = cpu, go_sdk = go_sdk, prebuilt = "".join(named))

def _declare_pins(tags, versions):
    """Returns the downloads by the pin's name, and then by choice."""
    pins = {}
    for name, pin in PINS.items():
        targets, own = {row.target: None for row in REPOSITORIES.values() if name in row.pins}, versions.get(pin.family, [""])
        pins[name] = {choice: declare_downloads(name, tags, targets, choice, own[0]) for choice in [""] + own[1:]}
    return pins

def _declare_sdks(tags, versions):
    pins = _declare_pins(tags, versions)
    choices_repository(name = "rules_accel_choices", versions = versions, apart = json.encode({
        pin.family: {"components": pin.manifests.apart.keys(), "pinned": [choice for choice, downloads in pins[name].items() if downloads.apart]}
        for name, pin in PINS.items()
        if pin.manifests
    }))
    for name, row in REPOSITORIES.items():
        for choices in all_choices(row.chosen_by, versions):
            own = [pins[pin][choices.get(PINS[pin].family, "")] for pin in row.pins]
            given = tags_for(tags, row.tags, row.cpu) + [tag for downloads in own for tag in downloads.archives]
            attributes = dict(choices = choices, family = row.family, given = json.encode(given), target = row.target)
            labels = [label for downloads in own for label in downloads.labels[row.target]]
            sdk_repository(name = repository_name(name, choices), downloads = labels, **attributes)
            for downloads in own:
                for component, more in downloads.apart.get(row.target, {}).items():
                    sdk_repository(name = repository_name(name, choices, component), downloads = labels + more, is_one_library = True, **attributes)

# buildifier: disable=unnamed-macro
def declare_repositories(tags, go_sdk):
    """Declares every repository that MODULE.bazel imports.

    Args:
      tags: A list of what new_tag returns.
      go_sdk: The label of a file at the root of rules_go's SDK, or "".
    """
    versions = versions_of(tags)
    bazel_repository(name = "rules_accel_bazel", has_several_pythons = len(versions["python"]) > 1)
    command_repository(name = "rules_accel_command", go_sdk = go_sdk)
    configs_repository(name = "rules_accel_configs")
    gpus_repository(name = "rules_accel_gpus")
    present_gpus_repository(name = "rules_accel_present_gpus")
    _declare_helpers(tags, go_sdk)
    _declare_sdks(tags, versions)
