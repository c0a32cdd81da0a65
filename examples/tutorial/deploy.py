"""Optimizes, plans and checks encoder.tflite, and fills app/. See docs/tutorial.md."""

import shutil

import tac_partitioner as tac

print(tac.compare("encoder.tflite", profiles=["galaxy_s25", "pixel4"]))

optimized = tac.optimize(
    "encoder.tflite", profile="galaxy_s25", devices="GPU", output="optimized.tflite", verify=True
)
print(optimized)

planned = tac.partition(optimized, profile="galaxy_s25", devices="GPU")
print(f"predicted: {planned.plan.predicted_us / 1000:.1f} ms")

checked = tac.run(planned, original="encoder.tflite", check=True)
print(checked)

planned.save("app/model.tflite", report="report.html")
shutil.copy(tac.library_folder() / "libLiteRtGpuAccelerator.so", "app")
