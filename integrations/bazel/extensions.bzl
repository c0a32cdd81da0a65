"""Makes the repository @tacctl for builds that use MODULE.bazel."""

load(":tac.bzl", "tacctl_repository")

def _tacctl_impl(ctx):
    # Only the root module knows the machine that it builds on.
    paths = [tag.path for module in ctx.modules if module.is_root for tag in module.tags.program]
    if len(paths) > 1:
        fail("give tacctl.program once")
    tacctl_repository(name = "tacctl", path = paths[0] if paths else "")

tacctl = module_extension(
    doc = "Finds tacctl on the PATH, unless the root module gives its path.",
    implementation = _tacctl_impl,
    tag_classes = {
        "program": tag_class(attrs = {"path": attr.string(doc = "Absolute.", mandatory = True)}),
    },
)
