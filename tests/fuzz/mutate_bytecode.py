"""Runs damaged copies of MLIR bytecode through tacctl.

Each run must end soon, with exit status 0, or with 1 and an error that says where. It must
write no file that is far larger than its input. The same seed gives the same inputs.
"""

import argparse
import collections
import itertools
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMANDS = list(itertools.product(["convert", "partition"], ["mlir", "mlirbc", "tflite"]))
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "TAC_SERVER"}
LARGEST_SEED = 64 << 10
LARGEST_OUTPUT = 256 << 20
MOST_SECONDS = 30
MAGIC_SIZE = 4


def make_seeds(tacctl: Path, scratch: Path, most: int | None) -> list[bytes]:
    """The bytecode of the small models in the project, and in TAC_SHARED_DIR if that is set."""
    folders = [ROOT / "examples", ROOT / "tests" / "unit", ROOT / "tests" / "lit"]
    if shared := os.environ.get("TAC_SHARED_DIR"):
        folders += [Path(shared) / name for name in ("hard_cases", "mlir", "models")]
    models = [
        path
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.suffix in (".mlir", ".tflite") and path.stat().st_size < LARGEST_SEED
    ]
    seed = scratch / "seed.mlirbc"
    seeds = []
    for model in models[:most]:
        command: list[str | Path] = [tacctl, "convert", model, "-o", seed]
        # Some of the tests' inputs are invalid on purpose.
        if subprocess.run(command, capture_output=True, env=ENVIRONMENT).returncode == 0:
            seeds.append(seed.read_bytes())
    return seeds


def mutate(seed: bytes, rng: random.Random) -> bytes:
    """Most changes keep the length, since a section of the wrong size is refused at once."""
    data = bytearray(seed)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        at = rng.randrange(MAGIC_SIZE, len(data))
        kind = rng.random()
        if kind < 0.35:
            data[at] ^= 1 << rng.randrange(8)
        elif kind < 0.65:
            # The lowest bit of a one-byte number is a marker, so this gives its neighbours.
            data[at] = (data[at] + rng.choice([-4, -2, 2, 4])) % 256
        elif kind < 0.85:
            data[at] = rng.choice([0, 1, 0x7F, 0x80, 0xFF, rng.randrange(256)])
        elif kind < 0.95:
            size = min(rng.randint(2, 9), len(data) - at)
            source = rng.randrange(len(data) - size + 1)
            data[at : at + size] = data[source : source + size]
        else:
            data[at : at + rng.randint(0, 8)] = rng.randbytes(rng.randint(1, 8))
    return bytes(data)


def limit_file_size() -> None:
    resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_OUTPUT, LARGEST_OUTPUT))


def outcome_of(tacctl: Path, command: str, model: Path, output: Path) -> str:
    """Starts with "fault" if the run broke a rule."""
    output.unlink(missing_ok=True)
    try:
        result = subprocess.run(
            [tacctl, command, model, "-o", output],
            capture_output=True,
            env=ENVIRONMENT,
            timeout=MOST_SECONDS,
            preexec_fn=limit_file_size,
        )
    except subprocess.TimeoutExpired:
        return "fault: a hang"
    error = result.stderr.decode(errors="replace")
    if result.returncode == 0:
        return "accepted" if output.exists() else "fault: no output"
    if result.returncode != 1:
        return f"fault: exit status {result.returncode}"
    if "File too large" in error:
        return "fault: an oversized output"
    if output.exists():
        return "fault: an output despite the error"
    # Once the model has been read, an error names an op's own location.
    if command == "convert" and output.suffix != ".tflite" and model.name not in error:
        return "fault: the error does not name the file"
    if "the file is damaged" in error or "worker" in error or "more memory" in error:
        return "refused, as its worker died"
    return "refused"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tacctl", type=Path)
    parser.add_argument("findings", type=Path, help="a folder for the inputs that break a rule")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--inputs", type=int, default=sys.maxsize, help="stop after this many")
    parser.add_argument("--models", type=int, help="start from only this many models")
    flags = parser.parse_args()

    outcomes: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        seeds = make_seeds(flags.tacctl, scratch, flags.models)
        model = scratch / "mutant.mlirbc"
        deadline = time.monotonic() + 60 * flags.minutes
        for number in range(flags.inputs):
            if time.monotonic() > deadline:
                break
            rng = random.Random(f"{flags.seed}:{number}")
            model.write_bytes(mutate(rng.choice(seeds), rng))
            for command, suffix in COMMANDS:
                outcome = outcome_of(flags.tacctl, command, model, scratch / f"out.{suffix}")
                is_first = (command, suffix) == COMMANDS[0]
                # What the parser refuses for the first command, it refuses for all.
                if outcome.startswith("fault") or (is_first and outcome != "accepted"):
                    break
            else:
                outcome = "read, and run through all commands"
            outcomes[outcome] += 1
            if outcome.startswith("fault"):
                flags.findings.mkdir(parents=True, exist_ok=True)
                kept = flags.findings / f"{flags.seed}-{number}.mlirbc"
                kept.write_bytes(model.read_bytes())
                print(f"{outcome}: tacctl {command} {kept} -o out.{suffix}", flush=True)

    print(f"{outcomes.total()} inputs from {len(seeds)} models")
    for outcome, count in outcomes.most_common():
        print(f"{count:8} {outcome}")
    return any(outcome.startswith("fault") for outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main())
