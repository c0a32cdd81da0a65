"""The messages of tac.v1 that results hold. Times are microseconds.

Generated from proto/ by python/generate_messages.py. Do not edit.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from ._message import Message


@dataclass(eq=False, repr=False)
class DelegateAdvice(Message):
    """How near a stock delegate comes to the plan on the written .tflite file."""

    # These options give exactly the plan's partitions.
    follows_plan: bool = False
    # The device whose delegate to apply. Empty: apply none.
    device: str = ""
    max_delegated_partitions: int = 0
    predicted_us: float = 0.0
    # The delegate's default options give the same partitions.
    is_default: bool = False
    # Custom ops on the host that stock LiteRT has no kernel for. If there are any, it cannot run
    # the model, and the other fields assume that the app provides the kernels.
    missing_kernels: list[str] = field(default_factory=list)
    # The delegates that must not be applied to the written file with their default options.
    faults: list[DelegateFault] = field(default_factory=list)
    # The delegate has no option `max_delegated_partitions`.
    fixed_partition_count: bool = False
    # Sentences on how to follow this advice.
    notes: list[str] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class DelegateFault(Message):
    """What goes wrong when a device's stock delegate is applied with its default options."""

    device: str = ""
    # The delegate fails to load the model, so nothing is offloaded. Otherwise it gives wrong
    # values.
    fails_to_load: bool = False
    # How many ops give wrong values.
    wrong_ops: int = 0
    # The first op at fault, as indices into the problem. `op` is left out if no one op is.
    graph: int = 0
    op: int | None = None
    description: str = ""


@dataclass(eq=False, repr=False)
class Explanation(Message):
    """Why each op runs where it does, and what would make the model faster. All times are
    predictions, in microseconds.
    """

    @dataclass(eq=False, repr=False)
    class Objection(Message):
        """One rule of a device that an op fails."""

        # What the device's stock delegate does with the op.
        outcome: str = ""
        # With the actual and the allowed value.
        reason: str = ""
        evidence: str = ""
        # What the evidence is about, such as "LiteRT 2.4.1". Empty if the profile does not say.
        runtime: str = ""

    @dataclass(eq=False, repr=False)
    class Choice(Message):
        """One op on one device."""

        device: str = ""
        # For one run of the op, without launch and transfers. Left out if the device cannot run it.
        cost_us: float | None = None
        # Every rule of the device that the op fails, with the actual and the allowed value.
        refusals: list[str] = field(default_factory=list)
        # The rewrite by which the device runs the op despite `refusals`.
        rewrite: str = ""
        # The constraints that keep the op off the device.
        constraints: list[str] = field(default_factory=list)
        # How much slower the whole model is with the op on this device. Left out where the op runs,
        # and where it cannot. Below 0 only if the plan is not the best.
        loss_us: float | None = None
        # `loss_us` is that of the plan found with the op pinned here. If false, it is that of
        # moving the op alone, limits aside, or of another plan that has it here: pinning it may
        # lose less.
        solved: bool = False
        # The same rules as the first entries of `refusals`, with their outcomes and evidence.
        objections: list[Explanation.Objection] = field(default_factory=list)

    @dataclass(eq=False, repr=False)
    class Source(Message):
        """An operator of the .tflite file that was read."""

        subgraph: int = 0
        # As Model Explorer has it: the subgraph's name; else its signature's key; else "main" or
        # "subgraph_N". A name that repeats gets " (2)", " (3)" and so on.
        subgraph_name: str = ""
        index: int = 0

    @dataclass(eq=False, repr=False)
    class Op(Message):
        """The message Op."""

        # As constraints count: from 0 in its graph, constants left out.
        index: int = 0
        # Of its first output.
        name: str = ""
        # Such as "conv_2d".
        type: str = ""
        # Of its first output, at the size for which costs are predicted, such as "1x7x7x320 i8".
        shape: str = ""
        device: str = ""
        # An index into the graph's partitions.
        partition: int = 0
        # For one run, on `device`.
        cost_us: float = 0.0
        # Why it is not on another device, in short. Never empty.
        reason: str = ""
        # In the order of Explanation.devices.
        choices: list[Explanation.Choice] = field(default_factory=list)
        # The ops whose results it reads.
        producers: list[int] = field(default_factory=list)
        # Left out if the op comes from no .tflite file.
        source: Explanation.Source | None = None
        # The operators that are not placed but follow it: those that compute its constants, such as
        # a DEQUANTIZE of fp16 weights, and a composite's body. Each is listed under its first user.
        followers: list[Explanation.Source] = field(default_factory=list)

    @dataclass(eq=False, repr=False)
    class Partition(Message):
        """The terms add up to the partition's time in the plan."""

        function: str = ""
        device: str = ""
        op_count: int = 0
        upload_us: float = 0.0
        launch_us: float = 0.0
        compute_us: float = 0.0
        download_us: float = 0.0

    @dataclass(eq=False, repr=False)
    class Flow(Message):
        """The tensors that one partition passes to another."""

        # Left out: the graph's inputs.
        producer: int | None = None
        # Left out: the graph's outputs.
        consumer: int | None = None
        tensors: int = 0
        bytes: float = 0.0

    @dataclass(eq=False, repr=False)
    class Graph(Message):
        """The message Graph."""

        name: str = ""
        # How often it runs in one inference.
        runs: float = 0.0
        # Of all its ops, listed or not.
        op_count: int = 0
        ops: list[Explanation.Op] = field(default_factory=list)
        # In running order, as in the plan.
        partitions: list[Explanation.Partition] = field(default_factory=list)
        flows: list[Explanation.Flow] = field(default_factory=list)

    @dataclass(eq=False, repr=False)
    class OpAddress(Message):
        """The message OpAddress."""

        # An index into Explanation.graphs.
        graph: int = 0
        index: int = 0

    @dataclass(eq=False, repr=False)
    class Fix(Message):
        """A change that makes the model faster. Its gain comes from making it alone and solving
        again.
        """

        # Such as "if these 3 GATHER ops ran on the GPU".
        description: str = ""
        gain_us: float = 0.0
        # The model's latency after the change.
        predicted_us: float = 0.0
        # For ops that a device refuses: the device, the ops, their types, and the rules that they
        # fail.
        device: str = ""
        ops: list[Explanation.OpAddress] = field(default_factory=list)
        types: list[str] = field(default_factory=list)
        refusals: list[str] = field(default_factory=list)
        # For a constraint to drop: the constraint.
        constraint: str = ""
        # Of `types`: those that the optimizer removes, or repairs for the device. The others need a
        # new export of the model. Both are empty if the model was too large for a preview.
        optimizable_types: list[str] = field(default_factory=list)
        types_to_export: list[str] = field(default_factory=list)

    @dataclass(eq=False, repr=False)
    class Sensitivity(Message):
        """Whether the plan stays good if the predicted costs are wrong."""

        @dataclass(eq=False, repr=False)
        class Error(Message):
            """The message Error."""

            device: str = ""
            # As a share of the time: how far above the prediction its range ends, for this model's
            # work.
            error: float = 0.0
            # The profile states none for such work on the device, so `error` is a guess.
            assumed: bool = False

        @dataclass(eq=False, repr=False)
        class Scenario(Message):
            """Each device's costs are off by its whole error, one way or the other."""

            # Such as "GPU 15% slower, CPU 26% faster".
            description: str = ""
            # Of this plan, and of the best found, under those costs.
            plan_us: float = 0.0
            best_us: float = 0.0

        errors: list[Explanation.Sensitivity.Error] = field(default_factory=list)
        # The one in which the plan falls furthest behind comes first.
        scenarios: list[Explanation.Sensitivity.Scenario] = field(default_factory=list)
        # In no scenario is the plan more than 1% slower than the best.
        holds: bool = False

    @dataclass(eq=False, repr=False)
    class Overflow(Message):
        """An op that a device would compute in fp16, and that reads a constant beyond that range
        or is likely to reach such a value in a sum or a variance.
        """

        op: Explanation.OpAddress | None = None
        device: str = ""
        # The plan puts the op on that device.
        placed: bool = False
        tensor: str = ""
        # The largest finite magnitude among the constant's real values, or an estimate of the sum.
        magnitude: float = 0.0
        description: str = ""

    # Job.model_name.
    model: str = ""
    plan: Plan | None = None
    # The devices in use, the host first.
    devices: list[str] = field(default_factory=list)
    # As in the plan.
    graphs: list[Explanation.Graph] = field(default_factory=list)
    # The greatest gain first.
    fixes: list[Explanation.Fix] = field(default_factory=list)
    sensitivity: Explanation.Sensitivity | None = None
    overflows: list[Explanation.Overflow] = field(default_factory=list)
    # Rises when an older reader would misread the explanation. Now 1, which is also the version of
    # an explanation that leaves it out.
    format_version: int | None = None
    # What the optimizer did, if the job asked for it.
    optimization: Optimization | None = None
    # Otherwise what it would do, if that is anything.
    preview: Optimization | None = None


@dataclass(eq=False, repr=False)
class JobSummary(Message):
    """The message JobSummary."""

    # Left out if Job.convert_only is set.
    plan: Plan | None = None
    # Set when the whole model is written as .tflite.
    delegate_advice: DelegateAdvice | None = None
    warnings: list[str] = field(default_factory=list)
    # Set by Job.optimize.
    optimization: Optimization | None = None
    # Set by Job.preview_optimization, if the optimizer would change the model.
    preview: Optimization | None = None
    # Set when the whole model is written as .onnx.
    session_options: SessionOptions | None = None
    # The files with weights that the written models refer to, relative to the model's folder. A job
    # never opens them, so the caller must put them beside each model that it saves.
    external_files: list[str] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Measurements(Message):
    """What `tacctl tune` found when it ran one model on one machine. Times are microseconds."""

    @dataclass(eq=False, repr=False)
    class Op(Message):
        """The message Op."""

        # Indices into the problem of the whole model.
        graph: int = 0
        op: int = 0
        # For one run of the graph.
        us: float | None = None
        fault: str | None = None
        # For readers only, and only with a fault.
        type: str = ""
        name: str = ""
        detail: str = ""

    @dataclass(eq=False, repr=False)
    class Device(Message):
        """The message Device."""

        name: str = ""
        # Left out, the profile's holds. So does its cost for an op that is not listed.
        launch_us: float | None = None
        ops: list[Measurements.Op] = field(default_factory=list)
        # If set, why the device cannot be used for this model at all.
        unusable: str = ""
        # The ops that have no fault were run together, with right outputs.
        checked: bool = False

    # Rises when an older reader would misread the file. Now 1.
    format_version: int = 0
    # The model's file name, by which `calibrate` finds it. A server never opens it.
    model: str = ""
    # The machine and the settings, such as "this machine, 1 thread".
    source: str = ""
    # Plan.Graph.fingerprint of each graph.
    fingerprints: list[str] = field(default_factory=list)
    devices: list[Measurements.Device] = field(default_factory=list)
    # The plan that was fastest. It is used in place of the search's wherever it meets the job's
    # constraints.
    plan: Plan | None = None
    # Only while tuning is unfinished: a hash of the model and the options, to resume with.
    resume_key: str = ""


@dataclass(eq=False, repr=False)
class Optimization(Message):
    """What the optimizer did, or would do. All times are predictions, in microseconds."""

    @dataclass(eq=False, repr=False)
    class Change(Message):
        """The message Change."""

        # Such as "fold_constants" or "keep_reduced_axes".
        name: str = ""
        count: int = 0
        # For a repair: the device that it is for.
        device: str = ""

    @dataclass(eq=False, repr=False)
    class Delegate(Message):
        """An accelerator's stock delegate, with its default options."""

        device: str = ""
        offloaded_ops: int = 0
        predicted_us: float = 0.0
        fails_to_load: bool = False
        wrong_ops: int = 0

    @dataclass(eq=False, repr=False)
    class Prediction(Message):
        """A model as it is written, with no rewrites and no constraints."""

        ops: int = 0
        # Of the best plan.
        predicted_us: float = 0.0
        offloaded_ops: int = 0
        # The baseline "stock": its time, and whose delegate it applies or else the host.
        stock_us: float = 0.0
        stock_device: str = ""
        delegates: list[Optimization.Delegate] = field(default_factory=list)

    @dataclass(eq=False, repr=False)
    class Leftover(Message):
        """The ops of one type that an accelerator still does not run."""

        device: str = ""
        type: str = ""
        count: int = 0
        # Why it does not run the first of them.
        reason: str = ""

    profile: str = ""
    # In the order in which each was first made.
    changes: list[Optimization.Change] = field(default_factory=list)
    before: Optimization.Prediction | None = None
    after: Optimization.Prediction | None = None
    leftovers: list[Optimization.Leftover] = field(default_factory=list)
    # Sentences on the changes that were asked for and go beyond rounding, such as a fixed input
    # shape.
    notes: list[str] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Plan(Message):
    """Where each op of a Problem runs. All times are predictions, in microseconds."""

    @dataclass(eq=False, repr=False)
    class Partition(Message):
        """The message Partition."""

        device: str = ""
        # Indices into the problem's graph, in running order.
        ops: list[int] = field(default_factory=list)
        # Compute, launch and transfers.
        predicted_us: float = 0.0
        # The outlined function, such as "func_0_GPU_FLOAT". Empty for a bare problem.
        function: str = ""
        inference_type: str = ""
        # Only in a plan stored in a model's file: the operators of that file that stand for the
        # ops.
        operators: list[Plan.Operator] = field(default_factory=list)

    @dataclass(eq=False, repr=False)
    class Operator(Message):
        """The message Operator."""

        subgraph: int = 0
        index: int = 0
        # The op of the problem's graph that this operator is, or that a rewrite made it from.
        op: int | None = None

    @dataclass(eq=False, repr=False)
    class Graph(Message):
        """The message Graph."""

        name: str = ""
        # For one run of the graph.
        predicted_us: float = 0.0
        lower_bound_us: float = 0.0
        optimal: bool = False
        # In running order.
        partitions: list[Plan.Partition] = field(default_factory=list)
        runs: float = 0.0
        # The keys of the model's signatures that run this graph.
        signatures: list[str] = field(default_factory=list)
        # A hash of the graph's op types and edges, which ties the plan to its model.
        fingerprint: str | None = None

    @dataclass(eq=False, repr=False)
    class Baseline(Message):
        """What another strategy achieves on the same problem."""

        # "best", "delegate", "first-fit", "host-only" or "stock". The last is the best that a user
        # gets without a plan: the fastest of the host alone and each accelerator's stock delegate,
        # at its default options, on the model as it came.
        strategy: str = ""
        # Left out if the strategy cannot meet the constraints.
        predicted_us: float | None = None
        # For "stock" and "delegate": the device whose delegate is applied, or the host if none is.
        device: str | None = None
        # For "stock": the plan obeys constraints, which a stock delegate knows nothing of.
        ignores_constraints: bool | None = None

    @dataclass(eq=False, repr=False)
    class Rewrite(Message):
        """An op that the written model has in another form."""

        graph: str = ""
        # Its index in the problem's graph.
        op: int = 0
        # The op's type, such as "pack", and its first output tensor.
        type: str = ""
        name: str = ""
        device: str = ""
        # Such as "pack_to_concatenation". Later ones rewrite what earlier ones made.
        steps: list[str] = field(default_factory=list)
        # Results may differ by more than the rounding of floats.
        inexact: bool = False

    @dataclass(eq=False, repr=False)
    class Signature(Message):
        """One call of a signature, with the bodies that it runs."""

        key: str = ""
        # How often it is counted in the plan's total.
        weight: float = 0.0
        predicted_us: float = 0.0
        predicted_low_us: float = 0.0
        predicted_high_us: float = 0.0
        # The rest is for a language model's prefill and decode signatures. The tokens of one call.
        tokens: int | None = None
        tokens_per_second: float | None = None
        # For a prefill signature: one call of it, and one of decode.
        time_to_first_token_us: float | None = None

    @dataclass(eq=False, repr=False)
    class State(Message):
        """The tensors that signatures pass from one call to the next, such as a key-value cache."""

        # Where they stay between calls.
        device: str = ""
        tensors: int = 0
        bytes: float = 0.0

    @dataclass(eq=False, repr=False)
    class Memory(Message):
        """The predicted peak of one device, without the runtime's own scratch space."""

        device: str = ""
        # The sum of the others.
        peak_bytes: float = 0.0
        weight_bytes: float = 0.0
        activation_bytes: float = 0.0
        state_bytes: float = 0.0

    @dataclass(eq=False, repr=False)
    class Alternative(Message):
        """Another plan for the same problem, in brief."""

        predicted_us: float = 0.0
        # Off the host, in all graphs.
        partitions: int = 0
        # The accelerators that it uses.
        devices: list[str] = field(default_factory=list)
        # A stock delegate gives exactly these partitions, or there are none.
        stock_follows: bool = False

    graphs: list[Plan.Graph] = field(default_factory=list)
    # Sum over the graphs of runs times latency.
    predicted_us: float = 0.0
    # Never above the latency of the best plan.
    lower_bound_us: float = 0.0
    # True only when it is proven that no plan is faster under the predicted costs.
    optimal: bool = False
    strategy: str = ""
    baselines: list[Plan.Baseline] = field(default_factory=list)
    # The profile that gave the costs.
    profile: str = ""
    # What the costs take for granted, such as the size of a dynamic dimension or of a custom op's
    # work.
    assumptions: list[str] = field(default_factory=list)
    # Rises when an older reader would misread the plan. Now 1.
    format_version: int = 0
    rewrites: list[Plan.Rewrite] = field(default_factory=list)
    # The name of the host device. Older plans leave it out.
    host: str = ""
    # XNNPACK is a device of its own, so the host stands for LiteRT's built-in kernels alone.
    builtin_host: bool | None = None
    # The part of `predicted_us` that comes from coefficients which the profile marks as estimates.
    # Left out for a bare problem.
    estimated_us: float | None = None
    # One for each accelerator whose stock delegate fails, or gives wrong values, on the model as it
    # came. A delegate that fails does not count for the baseline "stock", and one that gives wrong
    # values does.
    delegate_faults: list[DelegateFault] = field(default_factory=list)
    # The range that is expected to hold nine measurements in ten. Left out for a bare problem.
    predicted_low_us: float | None = None
    predicted_high_us: float | None = None
    signatures: list[Plan.Signature] = field(default_factory=list)
    # Left out if the model has none.
    state: Plan.State | None = None
    # One for each device that the plan could use.
    memory: list[Plan.Memory] = field(default_factory=list)
    # A simpler plan that is predicted to be nearly as fast, if there is one.
    simpler: Plan.Alternative | None = None
    # The fastest plan found, if PartitionOptions.simplest_within chose this one over it.
    fastest: Plan.Alternative | None = None


@dataclass(eq=False, repr=False)
class RunReport(Message):
    """What `tacctl run --json` prints. Times are microseconds for one run of every signature."""

    @dataclass(eq=False, repr=False)
    class Partition(Message):
        """The message Partition."""

        function: str = ""
        device: str = ""
        # Operators of the file: those in the plan, and those that the device really took.
        planned_ops: int = 0
        taken_ops: int = 0
        predicted_us: float = 0.0
        # Its share of a profiled run, scaled to `median_us`.
        measured_us: float = 0.0

    @dataclass(eq=False, repr=False)
    class Stock(Message):
        """The same model with the plan ignored."""

        # "CPU", "GPU" or "built-in kernels".
        name: str = ""
        outputs_match: bool = False
        # Left out if it does not run.
        median_us: float | None = None
        first_quartile_us: float | None = None
        third_quartile_us: float | None = None
        failure: str | None = None

    followed_plan: bool = False
    outputs_match: bool = False
    median_us: float = 0.0
    first_quartile_us: float = 0.0
    third_quartile_us: float = 0.0
    # How many runs were timed.
    runs: int = 0
    # Left out for a split model, whose manifest holds no prediction.
    predicted_us: float | None = None
    # For the output that is worst against its tolerance: the norm of its difference from the
    # reference, as a share of the reference's norm.
    output_error: float = 0.0
    tolerance: float = 0.0
    partitions: list[RunReport.Partition] = field(default_factory=list)
    stock: list[RunReport.Stock] = field(default_factory=list)
    # Each way in which the run left the plan, or gave other outputs.
    problems: list[str] = field(default_factory=list)
    # The machine and the settings.
    source: str = ""


@dataclass(eq=False, repr=False)
class SessionOptions(Message):
    """The settings with which ONNX Runtime follows the plan in the written .onnx file."""

    @dataclass(eq=False, repr=False)
    class Entry(Message):
        """The message Entry."""

        key: str = ""
        value: str = ""

    # The execution providers to add, in this order, such as "WebGpuExecutionProvider".
    providers: list[str] = field(default_factory=list)
    # For SessionOptions.add_session_config_entry.
    config_entries: list[SessionOptions.Entry] = field(default_factory=list)
