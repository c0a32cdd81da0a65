"""Partitions models with tacctl, which runs as a persistent worker."""

def _tacctl_repository_impl(ctx):
    program = ctx.attr.path or ctx.which("tacctl")
    if not program or not ctx.path(program).exists:
        fail("cannot find tacctl %s" % ("at " + program if program else "on the PATH"))
    ctx.symlink(program, "tacctl")
    ctx.file("BUILD", 'exports_files(["tacctl"])\n')

tacctl_repository = repository_rule(
    doc = "Makes an installed tacctl an input of the build, so that an upgrade partitions again.",
    implementation = _tacctl_repository_impl,
    attrs = {"path": attr.string(doc = "Absolute. By default, tacctl is looked for on the PATH.")},
    environ = ["PATH"],
    local = True,
)

def _tac_partition_impl(ctx):
    if ctx.attr.profile and ctx.file.profile_file:
        fail("give profile or profile_file, not both")
    outputs = {
        flag: file
        for flag, file in {
            "--output": ctx.outputs.out,
            "--plan": ctx.outputs.plan,
            "--report": ctx.outputs.report,
            "--signatures": ctx.outputs.signatures,
            "--composites": ctx.outputs.composites,
            "--split": ctx.attr.split and ctx.actions.declare_directory(ctx.attr.split),
        }.items()
        if file
    }
    if not outputs:
        fail("name at least one of out, plan, report, signatures, composites and split")

    arguments = ctx.actions.args()
    arguments.add_all(["partition", ctx.file.model, "--quiet"])
    for flag, file in outputs.items():
        arguments.add(flag, file.path)
    if ctx.attr.profile:
        arguments.add("--profile", ctx.attr.profile)
    if ctx.file.profile_file:
        # The slash keeps a file from passing for a built-in profile of the same name.
        arguments.add("--profile", ctx.file.profile_file, format = "./%s")
    if ctx.file.constraints:
        arguments.add("--constraints", ctx.file.constraints)
    arguments.add_joined("--devices", ctx.attr.devices, join_with = ",")
    arguments.add_all([ctx.expand_location(flag, ctx.attr.data) for flag in ctx.attr.flags])

    # A worker's requests are made from this file.
    arguments.use_param_file("@%s", use_always = True)
    arguments.set_param_file_format("multiline")

    ctx.actions.run(
        executable = ctx.executable.tacctl,
        arguments = [arguments],
        inputs = ctx.files.model + ctx.files.profile_file + ctx.files.constraints + ctx.files.data,
        outputs = outputs.values(),
        mnemonic = "TacPartition",
        progress_message = "Partitioning %s" % ctx.file.model.short_path,
        # Lets --action_env set TAC_SERVER and its kin.
        use_default_shell_env = True,
        execution_requirements = {
            "requires-worker-protocol": "proto",
            "supports-multiplex-workers": "1",
            "supports-worker-cancellation": "1",
            "supports-workers": "1",
        },
    )
    files = outputs.values()
    return [DefaultInfo(files = depset(files), runfiles = ctx.runfiles(files = files))]

tac_partition = rule(
    doc = "Runs `tacctl partition`. A failed gate fails the build.",
    implementation = _tac_partition_impl,
    attrs = {
        "model": attr.label(allow_single_file = True, mandatory = True),
        "out": attr.output(doc = "The whole model: .tflite, .onnx, .mlir or .mlirbc."),
        "plan": attr.output(doc = "The plan, as JSON."),
        "report": attr.output(doc = "The explanation, as one HTML page."),
        "signatures": attr.output(doc = "One .tflite with a signature for each partition."),
        "composites": attr.output(doc = "One .tflite with odml.npu_call composites."),
        "split": attr.string(doc = "A folder for one model per partition, and manifest.json."),
        "profile": attr.string(doc = "A built-in profile."),
        "profile_file": attr.label(allow_single_file = True),
        "devices": attr.string_list(doc = "The devices to use; all by default."),
        "constraints": attr.label(allow_single_file = True),
        "flags": attr.string_list(doc = "More flags, one word each. May use $(location) of data."),
        "data": attr.label_list(
            doc = "Other files that are read, such as a profile that profile_file inherits.",
            allow_files = True,
        ),
        "tacctl": attr.label(
            default = "@tacctl//:tacctl",
            allow_single_file = True,
            executable = True,
            cfg = "exec",
        ),
    },
)
