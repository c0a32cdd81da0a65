"""Optimizes, plans and checks resnet18.tflite, and fills app/. See docs/tutorial.md."""

import shutil

import tac_partitioner as tac

print(tac.compare("resnet18.tflite", profiles=["galaxy_s25", "pixel4"]))

optimized = tac.optimize(
    "resnet18.tflite", profile="galaxy_s25", devices="GPU", output="optimized.tflite", verify=True
)
print(optimized)

planned = tac.partition(optimized, profile="galaxy_s25", devices="GPU")
print(f"predicted: {planned.plan.predicted_us / 1000:.1f} ms")

checked = tac.run(planned, original="resnet18.tflite", check=True)
print(checked)

planned.save("app/model.tflite", report="report.html")
shutil.copy(tac.library_folder() / "libLiteRtGpuAccelerator.so", "app")
